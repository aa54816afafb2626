"""Step functions of an integer, as chains of choices."""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute.machine import Machine
from verifier.terms.atoms import choose, map_table
from verifier.terms.formulas import at_most, is_table
from verifier.terms.polynomial import Poly, constant


def staircase(m: Machine, poly: Poly, steps: list[tuple[int, int]]) -> Poly:
    """The value of the last `(threshold, value)` step that the polynomial reaches, or of the first."""
    low, high = m.path.range(poly)
    first = max((i for i, (threshold, _) in enumerate(steps) if threshold <= low), default=0)
    steps = [step for step in steps[first:] if step[0] <= high] or steps[first : first + 1]
    if is_table(poly):
        return map_table(poly, lambda x: next((v for t, v in reversed(steps) if t <= x), steps[0][1]))
    result = constant(steps[-1][1])
    for (_, value), (threshold, _) in zip(reversed(steps[:-1]), reversed(steps[1:]), strict=True):
        result = choose(at_most(threshold, poly), result, value)
    return result


def by_bit_length(m: Machine, poly: Poly, bits: int, value: Callable[[int], int]) -> Poly:
    return staircase(m, poly, [(1 << length >> 1, value(length)) for length in range(bits + 1)])
