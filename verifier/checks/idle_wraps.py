"""Takes out of a goal the wraps that cannot matter, such as a narrowed stride on an axis of length 1."""

from __future__ import annotations

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.terms import arena
from verifier.terms.atoms import Remainder
from verifier.terms.formulas import Comparison, Formula, compare, equal, map_comparisons, within

_TYPE_MODULI = (1 << 8, 1 << 16, 1 << 32, 1 << 64)


@arena.memoised
def without_idle_wraps(path: PathCondition, goal: Formula) -> Formula:
    """The same goal on this path. `k * (x mod 2^w)` is `k * x` if always x fits or k is 0."""

    def unwrapped(comparison: Comparison) -> Formula:
        poly = comparison.poly
        for atom in poly.atoms():
            if isinstance(atom, Remainder) and atom.divisor.value in _TYPE_MODULI:
                factor, degree, rest = poly.split(atom.id)
                is_idle = within(0, atom.dividend, atom.divisor - 1) | equal(factor, 0)
                if degree == 1 and factor.top and decide(path, is_idle, Effort.ROUGH) is PROVED:
                    poly = factor * atom.dividend + rest
        return compare(comparison.relation, poly)

    return map_comparisons(goal, unwrapped)
