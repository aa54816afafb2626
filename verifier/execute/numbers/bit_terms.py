"""Terms for `&` and the idioms around it: exact where there is such a form, else a function with a law."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.numbers.staircases import by_bit_length
from verifier.terms.atoms import (
    Application,
    FunctionSymbol,
    Nature,
    Quotient,
    choose,
    common_multiple,
    divide,
    map_table,
    maximum,
    modulo,
)
from verifier.terms.formulas import Formula, all_of, any_of, at_most, equal, implies, is_table, select, within
from verifier.terms.polynomial import ONE, ZERO, Poly, constant
from verifier.trace.axioms import Axiom

_SMEAR_SHIFTS = (1, 2, 4, 8, 16, 32)


def lowest_bit(m: Machine, value: Poly, bits: int) -> Poly:
    """`value & -value`, the largest power of two that divides it."""
    low, high = m.path.range(value)
    length = min(max(-low, high).bit_length(), bits)
    result = constant(1 << length - 1) if low > 0 and high < 1 << bits else ZERO
    for count in reversed(range(length)):
        result = choose(equal(modulo(value, 2 << count), 0), result, 1 << count)
    m.assume(Axiom.LOWEST_BIT, implies(at_most(0, value), at_most(result, value)))
    return result


def low_bits(m: Machine, value: Poly, modulus: Poly) -> Poly | None:
    """Of `a | b`, in a form that shows them to be zero just when those of both are."""
    parts = m.memos.or_operands.get(value)
    if parts is None or modulus.top or modulus.offset.bit_count() != 1 or m.path.range(value)[1] < 1 << 16:
        return None
    if not any(isinstance(atom, Application) and atom.function.name == "and" for atom in value.atoms()):
        return None
    are_zero = all_of(equal(modulo(part, modulus), 0) for part in parts)
    return choose(are_zero, 0, maximum(modulo(value, modulus), 1))


def masked(m: Machine, value: Poly, mask: Poly, bits: int) -> Poly | None:
    """`value & mask` over unbounded integers, where the mask is a constant or picks among some."""
    if mask.value is not None:
        return _masked_by_constant(value, mask.value, bits)
    if not is_table(mask):
        return None
    for size, keeps_low in ((mask + 1, True), (-mask, False)):
        if map_table(size, lambda each: int(each > 0 and each.bit_count() == 1)) is ONE:
            return modulo(value, size) if keeps_low else value - modulo(value, size)
    if map_table(mask, lambda each: int(each >= 0 and each.bit_count() <= 1)) is ONE:
        return modulo(divide(value, map_table(mask, lambda each: each or 1)), 2) * mask
    return None


def _masked_by_constant(value: Poly, mask: int, bits: int) -> Poly | None:
    if is_table(value):
        return map_table(value, lambda each: each & mask)
    if mask < 0:
        cleared = _masked_by_constant(value, ~mask, bits)
        return None if cleared is None else value - cleared
    runs = list(re.finditer("1+", f"{mask:b}"[::-1]))
    if len(runs) > tuning.MAX_MASK_RUNS:
        return None
    parts = (modulo(divide(value, 1 << run.start()), 1 << len(run[0])) * (1 << run.start()) for run in runs)
    return sum(parts, ZERO)


def conjunction(m: Machine, x: Poly, y: Poly) -> Poly:
    """`x & y` for two values that are not negative."""
    if x is y:
        return x
    lengths = [m.path.range(poly)[1].bit_length() for poly in (x, y)]
    if modulo(x, 1 << lengths[1]) is ZERO or modulo(y, 1 << lengths[0]) is ZERO:
        return ZERO
    for a, b in ((x, y), (y, x)):
        if (step := common_multiple(b) & -common_multiple(b)) > 1:  # low zeros in one are zeros in both
            return conjunction(m, divide(a, step), divide(b, step)) * step
    if max(lengths) == 1:
        return choose(equal(x, 1) & equal(y, 1), 1, 0)
    if max(lengths) > min(lengths) and (x - y).top:  # only the low bits of the longer one matter
        x, y = (
            modulo(each, 1 << min(lengths)) if n > min(lengths) else each
            for each, n in zip((x, y), lengths, strict=True)
        )
        return conjunction(m, x, y)
    if (x - y).value in (1, -1):
        m.rely_on(Axiom.WITHOUT_LOWEST_BIT)
        return _without_lowest_bit(max(lengths))(x if (x - y).value == 1 else y)
    m.rely_on(Axiom.AND_BOUNDS)
    return _and(max(lengths))(*sorted((x, y), key=hash))


@cache
def _and(length: int) -> FunctionSymbol:
    top = (1 << length) - 1

    def law(result: Poly, x: Poly, y: Poly) -> Formula:
        return _law_of_and(result, x, y, top)

    return FunctionSymbol(
        "and", (0, top), Nature.COMPUTED, lambda x, y: min(max(x, 0), top) & min(max(y, 0), top), law
    )


def _law_of_and(result: Poly, x: Poly, y: Poly, top: int) -> Formula:
    return implies(within(0, x, top) & within(0, y, top), within(x + y - top, result, x) & at_most(result, y))


@cache
def _without_lowest_bit(length: int) -> FunctionSymbol:
    top = (1 << length) - 1

    def law(result: Poly, x: Poly) -> Formula:
        is_power = any_of(equal(x, 1 << each) for each in range(length))
        return implies(
            within(1, x, top), at_most(result, x - 1) & select(is_power, equal(result, 0), at_most(1, result))
        )

    return FunctionSymbol("and", (0, top), Nature.COMPUTED, lambda x: x & x - 1 & top, law)


def first_smear(m: Machine, x: Poly, y: Poly) -> tuple[Poly, int] | None:
    for whole, shifted in ((x, y), (y, x)):
        source, shifts = m.memos.smears.get(whole, (whole, 1))
        for count in _SMEAR_SHIFTS if isinstance(next(iter(shifted.atoms()), None), Quotient) else ():
            if divide(whole, 1 << count) is shifted:
                return source, shifts | shifts << count
    return None


def smear(m: Machine, whole: Poly, shifted: Poly, bits: int) -> Poly | None:
    """The last step of `x |= x >> 1; x |= x >> 2; ...` in any order, which fills all lower bits."""
    found = first_smear(m, whole, shifted)
    if found is None or ~found[1] % (1 << m.path.range(found[0])[1].bit_length()):
        return None
    return by_bit_length(m, found[0], bits, lambda length: (1 << length) - 1)


@cache
def bit_function(
    name: str, bits: int, low: int, high: int, compute: Callable[[int, int], int]
) -> FunctionSymbol:
    return FunctionSymbol(name, (low, high), Nature.COMPUTED, lambda x: compute(x & (1 << bits) - 1, bits))
