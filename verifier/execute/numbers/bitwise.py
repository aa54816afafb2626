"""Shifts and bitwise operations, as exact arithmetic wherever there is such a form."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from verifier.execute.idioms.magic_division import plain_quotient
from verifier.execute.machine import Machine
from verifier.execute.numbers.hashes import are_bits_meant, as_hash, hashed, mixes_with_itself
from verifier.execute.numbers.integers import Integer, deferred
from verifier.execute.numbers.wraps import (
    Reading,
    overflows,
    passed_limit,
    past_overflow,
    read,
    read_bits,
    read_in_either_sign,
)
from verifier.results import Arithmetic, Kind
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
    without_remainders,
)
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    equal,
    implies,
    is_table,
    select,
    within,
)
from verifier.terms.polynomial import ONE, ZERO, Poly, constant
from verifier.trace.axioms import Axiom
from verifier.trace.records import Fault
from verifier.trace.values import (
    SIGNED,
    UNSIGNED,
    Bool,
    Int,
    Loss,
    WrapSite,
    as_bool,
    as_int,
    boolean,
    canonical,
    is_data,
    number,
    union,
)

_CONCRETE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_MAX_RUNS = 4
_SMEAR_SHIFTS = (1, 2, 4, 8, 16, 32)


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


def _power_of_two(
    m: Machine, value: Integer, amount: Integer, bits: int, symbol: str
) -> tuple[Poly, tuple[Loss, ...]]:
    if type(amount) is int and 0 <= amount < bits:
        return constant(1 << amount), ()
    count, _, losses = read_bits(m, amount, bits, True)
    in_range, shifted = within(0, count, bits - 1), as_int(value, bits).term
    if is_data(count):
        if not m.path.proves(in_range):
            wrap_site = WrapSite(
                Kind.OVERFLOW, m.site(), symbol, (shifted, count), count + (1 << 2 * bits), bits
            )
            losses = (*losses, Loss(in_range, m.site(), count, bits, True, (wrap_site,), is_hard=True))
    else:

        def explain(model: Any) -> Fault:
            shown = Arithmetic(symbol, (model.value(shifted), model.value(count)))
            return Fault(f"a {bits}-bit value is shifted by {model.value(count)}", shown)

        m.oblige(Kind.OVERFLOW, in_range, explain)
    return staircase(m, count, [(each, 1 << each) for each in range(bits)]), losses


def _shifted(result: Integer, value: Integer) -> Integer:
    if isinstance(result, Int) and isinstance(value, Int):
        return replace(result, shift_of=value.term, is_hashed=value.is_hashed)
    return result


def shift_left(m: Machine, value: Integer, amount: Integer, bits: int, signed: bool) -> Integer:
    return _shifted(_shift_left(m, value, amount, bits, signed), value)


def _shift_left(m: Machine, value: Integer, amount: Integer, bits: int, signed: bool) -> Integer:
    shifted = value << amount if type(value) is int and type(amount) is int and 0 <= amount < bits else None
    if shifted is not None and (not signed or 0 <= shifted < 1 << bits):
        return canonical(shifted, bits)
    factor, losses = _power_of_two(m, value, amount, bits, "<<")
    count = as_int(amount, bits).term
    if not signed:
        base = past_overflow(m, as_int(value, bits))
        term = m.path.settled(base.term) * factor
        if type(value) is int or (base.loose is TRUE and (are_bits_meant(base) or not base.fits & UNSIGNED)):
            return number(bits, term, 0, losses=union(overflows(base.losses), losses), raw=True)
        wrap_site = WrapSite(Kind.WRAP, m.site(), "<<", (base.term, count), term, bits)
        ideal = base.ideal * factor if base.losses else term
        return deferred(m, wrap_site, ideal, base.wrap_sites, union(base.losses, losses))
    actual, ideal, earlier = read(m, value, bits, True)
    term, losses = actual * factor, union(earlier, losses)
    wrap_site = WrapSite(Kind.OVERFLOW, m.site(), "<<", (actual, count), term, bits)
    if not is_data(term):

        def explain(model: Any) -> Fault:
            result, operands = model.value(term), (model.value(actual), model.value(count))
            if result < 0:
                return Fault("a negative value is shifted left", Arithmetic("<<", operands))
            shown = Arithmetic("<<", operands, result, passed_limit(result, bits, True))
            return Fault(f"a signed {bits}-bit shift overflows", shown)

        m.oblige(Kind.OVERFLOW, within(0, term, (1 << bits) - 1), explain)  # the sign bit may be set
    result = deferred(m, wrap_site, ideal * factor, (), losses)
    return (
        replace(result, wrap_sites=(wrap_site,))
        if isinstance(result, Int) and result.fits == UNSIGNED
        else result
    )


def shift_right(m: Machine, value: Integer, amount: Integer, bits: int, signed: bool) -> Integer:
    if type(value) is int and type(amount) is int and 0 <= amount < bits:
        return canonical((value if signed else value & (1 << bits) - 1) >> amount, bits)
    factor, losses = _power_of_two(m, value, amount, bits, ">>")
    actual, ideal, earlier = _read_to_shift(m, value, amount, bits, signed)
    if isinstance(value, Int) and type(amount) is int:
        m.memos.halves.add((m.path.settled(value.term), amount))
    quotient = plain_quotient(m, actual, factor) or divide(actual, factor)
    exact = quotient if ideal is actual else plain_quotient(m, ideal, factor) or divide(ideal, factor)
    result = number(bits, quotient, SIGNED if signed else UNSIGNED, exact, union(earlier, losses))
    return _shifted(result, value)


def _read_to_shift(m: Machine, value: Integer, amount: Integer, bits: int, signed: bool) -> Reading:
    """A right shift divides a number, unless it takes the sign or a field that a left shift put on top."""
    if not isinstance(value, Int) or are_bits_meant(value) or amount == bits - 1:
        return read_bits(m, value, bits, signed)
    last = value.wrap_sites[-1] if value.wrap_sites else None
    if last and last.operator == "<<" and m.path.proves(at_most(last.operands[1], as_int(amount, bits).term)):
        return read_bits(m, value, bits, signed)
    return read(m, value if last else replace(value, loose=TRUE), bits, signed)


def logical(op: str, a: Bool | int, b: Bool | int) -> Bool | int:
    left, right = as_bool(a), as_bool(b)

    def combine(x: Formula, y: Formula) -> Formula:
        return x & y if op == "and" else x | y if op == "or" else select(x, ~y, y)

    losses = union(left.losses, right.losses)
    return boolean(combine(left.formula, right.formula), combine(left.ideal, right.ideal), losses)


def bitwise(m: Machine, op: str, a: Integer, b: Integer, bits: int) -> Integer:
    if type(a) is int and type(b) is int:
        return int(_CONCRETE[op](a, b))
    left, right = as_int(a, bits), as_int(b, bits)
    result = _bitwise(m, op, left, right, bits)
    if (op == "xor" and mixes_with_itself(left, right)) or (op == "or" and _rotates(left, right)):
        return as_hash(result)
    if left.is_hashed or right.is_hashed or not isinstance(result, Int):
        return hashed(result)
    if op == "and":
        return _masked_number(m, result, left, right) or _masked_number(m, result, right, left) or result
    for operand, other in ((left, right), (right, left)):
        if operand.shift_of is not other.term:
            result = _with_lost_bits(m, result, operand)
    is_number = bits > 32 and all(_is_natural(m, each) for each in (left, right)) and not _packs(left, right)
    return replace(result, loose=FALSE) if is_number else result


def _rotates(a: Int, b: Int) -> bool:
    return a.shift_of is b.shift_of is not None and {
        each.wrap_sites[-1].operator if each.wrap_sites else "" for each in (a, b)
    } == {"<<", ""}


def _packs(a: Int, b: Int) -> bool:
    """Whether one fills the upper half of a word, from which a cast then takes the other."""
    return any(each.term.top and common_multiple(each.term) % (1 << 32) == 0 for each in (a, b))


def _is_natural(m: Machine, value: Int) -> bool:
    """Whether it is a number that is made of sizes, and is not negative."""
    return value.loose is FALSE and not are_bits_meant(value) and m.path.proves(at_most(0, value.term))


def _with_lost_bits(m: Machine, result: Int, operand: Int) -> Int:
    """The result of an operation that keeps the operand's upper bits, and so any wrap of it."""
    if not (operand.wrap_sites or operand.losses) or are_bits_meant(operand):
        return result
    actual, ideal, losses = read_in_either_sign(m, operand)
    return replace(result, ideal=result.ideal + (ideal - actual), losses=union(result.losses, losses))


def _masked_number(m: Machine, result: Int, value: Int, mask: Int) -> Int | None:
    """`value & mask` with the value's wraps. None where it has none to keep, or is itself the mask."""
    if not value.term.top or are_bits_meant(value) or value.may_overflow:
        return None
    term, pattern = m.path.settled(value.term), m.path.settled(mask.term)
    low, high = m.path.range(pattern)
    rounds_down = m.shows(at_most(pattern, -1)) if pattern.top else low < 0 and (-low).bit_count() == 1
    exact = _masked(m, m.path.settled(value.ideal), pattern, value.bits)
    if rounds_down and exact is not None:
        return replace(
            result,
            ideal=exact,
            loose=value.loose,
            wrap_sites=value.wrap_sites,
            losses=union(value.losses, result.losses),
            site=value.site,
            fits=value.fits,
        )
    if rounds_down:
        kept = _with_lost_bits(m, result, value)
        return replace(kept, loose=FALSE) if _is_natural(m, value) else kept
    if low < 0 and not pattern.top:
        return None
    is_wide = high >= 1 << 32 and _is_natural(m, value) and not are_bits_meant(mask)
    if value.ideal is value.term:
        return replace(result, loose=FALSE) if is_wide else None
    if exact is None:
        exact = result.term + modulo(m.path.settled(value.ideal) - term, 1 << high.bit_length())
    return replace(
        result, ideal=exact, losses=union(value.losses, result.losses), loose=FALSE if is_wide else TRUE
    )


def _bitwise(m: Machine, op: str, left: Int, right: Int, bits: int) -> Integer:
    """The result as bits alone."""
    losses = overflows(
        union(*(read(m, x, bits, True).losses if x.may_overflow else x.losses for x in (left, right)))
    )
    x, y = m.path.settled(left.term), m.path.settled(right.term)
    if op == "and" and without_remainders(x + y, 1 << bits) is ZERO:
        return number(
            bits, _lowest_bit(m, max(x, y, key=m.path.range), bits), UNSIGNED, losses=losses, raw=True
        )
    both, fits = _masked(m, x, y, bits) or _masked(m, y, x, bits), left.fits & right.fits
    if both is None:
        x, y = (read_bits(m, value, bits, False).actual for value in (left, right))
        smeared = op == "or" and (_smear(m, x, y, bits) or _smear(m, y, x, bits))
        if smeared:
            return number(bits, smeared, UNSIGNED, losses=losses, raw=True)
        both, fits = _conjunction(m, x, y), UNSIGNED
    if op == "and" and y.value is not None and y.value > 0:
        both = low_bits(m, x, y + 1) or both
    result = both if op == "and" else x + y - both * (1 if op == "or" else 2)
    if op == "or" and len(result.terms) > 1 and (pair := _first_smear(m, x, y)):
        m.memos.smears[result] = pair
    if op == "or":
        operands = m.memos.or_operands
        operands[result] = (*operands.get(x, (x,)), *operands.get(y, (y,)))
    return number(bits, result, fits, losses=losses, raw=True)


def _lowest_bit(m: Machine, value: Poly, bits: int) -> Poly:
    """`value & -value`, the largest power of two that divides it."""
    low, high = m.path.range(value)
    length = min(max(-low, high).bit_length(), bits)
    result = constant(1 << length - 1) if low > 0 and high < 1 << bits else ZERO
    for count in reversed(range(length)):
        result = choose(equal(modulo(value, 2 << count), 0), result, 1 << count)
    m.assume(Axiom.LOWEST_BIT, implies(at_most(0, value), at_most(result, value)))
    return result


def is_union(m: Machine, value: Integer) -> bool:
    """Whether `|` made the value."""
    return isinstance(value, Int) and value.term in m.memos.or_operands


def low_bits(m: Machine, value: Poly, modulus: Poly) -> Poly | None:
    """Of `a | b`, in a form that shows them to be zero just when those of both are."""
    parts = m.memos.or_operands.get(value)
    if parts is None or modulus.top or modulus.offset.bit_count() != 1 or m.path.range(value)[1] < 1 << 16:
        return None
    if not any(isinstance(atom, Application) and atom.function.name == "and" for atom in value.atoms()):
        return None
    are_zero = all_of(equal(modulo(part, modulus), 0) for part in parts)
    return choose(are_zero, 0, maximum(modulo(value, modulus), 1))


def _masked(m: Machine, value: Poly, mask: Poly, bits: int) -> Poly | None:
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
    if len(runs) > _MAX_RUNS:
        return None
    parts = (modulo(divide(value, 1 << run.start()), 1 << len(run[0])) * (1 << run.start()) for run in runs)
    return sum(parts, ZERO)


def _conjunction(m: Machine, x: Poly, y: Poly) -> Poly:
    """`x & y` for two values that are not negative."""
    if x is y:
        return x
    lengths = [m.path.range(poly)[1].bit_length() for poly in (x, y)]
    if modulo(x, 1 << lengths[1]) is ZERO or modulo(y, 1 << lengths[0]) is ZERO:
        return ZERO
    for a, b in ((x, y), (y, x)):
        if (step := common_multiple(b) & -common_multiple(b)) > 1:  # low zeros in one are zeros in both
            return _conjunction(m, divide(a, step), divide(b, step)) * step
    if max(lengths) == 1:
        return choose(equal(x, 1) & equal(y, 1), 1, 0)
    if max(lengths) > min(lengths) and (x - y).top:  # only the low bits of the longer one matter
        x, y = (
            modulo(each, 1 << min(lengths)) if n > min(lengths) else each
            for each, n in zip((x, y), lengths, strict=True)
        )
        return _conjunction(m, x, y)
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


def _first_smear(m: Machine, x: Poly, y: Poly) -> tuple[Poly, int] | None:
    for whole, shifted in ((x, y), (y, x)):
        source, shifts = m.memos.smears.get(whole, (whole, 1))
        for count in _SMEAR_SHIFTS if isinstance(next(iter(shifted.atoms()), None), Quotient) else ():
            if divide(whole, 1 << count) is shifted:
                return source, shifts | shifts << count
    return None


def _smear(m: Machine, whole: Poly, shifted: Poly, bits: int) -> Poly | None:
    """The last step of `x |= x >> 1; x |= x >> 2; ...` in any order, which fills all lower bits."""
    found = _first_smear(m, whole, shifted)
    if found is None or ~found[1] % (1 << m.path.range(found[0])[1].bit_length()):
        return None
    return by_bit_length(m, found[0], bits, lambda length: (1 << length) - 1)


@cache
def bit_function(
    name: str, bits: int, low: int, high: int, compute: Callable[[int, int], int]
) -> FunctionSymbol:
    return FunctionSymbol(name, (low, high), Nature.COMPUTED, lambda x: compute(x & (1 << bits) - 1, bits))
