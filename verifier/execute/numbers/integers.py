"""Integer arithmetic, conversions and comparisons."""

from __future__ import annotations

import operator
from dataclasses import replace
from typing import Protocol, TypeVar

from verifier.execute import tuning
from verifier.execute.idioms.tile_orders import bound_tile
from verifier.execute.machine import Machine
from verifier.execute.numbers.hashes import are_bits_meant, as_hash, hashed, is_scrambler, is_sure_scrambler
from verifier.execute.numbers.sums import is_bounded
from verifier.execute.numbers.wraps import (
    Use,
    agreement,
    judge,
    overflows,
    passed_limit,
    past_overflow,
    read,
    read_bits,
)
from verifier.frontend import is_bundled
from verifier.results import Arithmetic, Kind
from verifier.terms.atoms import Nature, choose, divide, modulo, recombine, without_remainders
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, at_most, equal, less
from verifier.terms.polynomial import ONE, Poly, constant, level_of
from verifier.terms.positional import note_product, note_sum
from verifier.terms.traversal import Model
from verifier.trace.records import Fault
from verifier.trace.values import (
    SIGNED,
    UNSIGNED,
    Bool,
    Int,
    Loss,
    Reading,
    WrapSite,
    as_int,
    boolean,
    canonical,
    contents_in,
    fitting,
    is_data,
    limits,
    number,
    static_fits,
    union,
)

Integer = Int | int
_IntOrPoly = TypeVar("_IntOrPoly", int, Poly)


class _Operation(Protocol):
    def __call__(self, a: _IntOrPoly, b: _IntOrPoly, /) -> _IntOrPoly: ...


_OPERATIONS: dict[str, _Operation] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_SMALL = 1 << 16  # a constant in [-_SMALL, 0) is taken for a negative number, not for a huge one


def signed_arithmetic(m: Machine, symbol: str, a: Integer, b: Integer, bits: int) -> Integer:
    compute = _OPERATIONS[symbol]
    if type(a) is int and type(b) is int and (result := compute(a, b)) == canonical(result, bits):
        return int(result)
    left, right = read(m, a, bits, True), read(m, b, bits, True)
    if blurred := _too_large(m, symbol, left.actual, right.actual, bits):
        return blurred
    bound_tile(m, left.actual)
    bound_tile(m, right.actual)
    losses = union(left.losses, right.losses)
    actual = _computed(symbol, left.actual, right.actual)
    ideal = recombine(compute(left.ideal, right.ideal)) if losses else actual
    operands, in_range, site = (left.actual, right.actual), fitting(actual, bits, True), m.site()
    if in_range is not TRUE and m.allows(Kind.OVERFLOW, site):
        return number(bits, actual, 0, raw=True)
    if _is_unjudged(actual, bits) and m.look_ahead_level is None and not m.path.proves(in_range):
        wrap_site = WrapSite(Kind.OVERFLOW, site, symbol, operands, actual, bits)
        return Int(bits, actual, ideal, 0, FALSE, (wrap_site,), losses, site)

    def explain(model: Model) -> Fault:
        value = model.value(actual)
        shown = Arithmetic(symbol, tuple(map(model.value, operands)), value, passed_limit(value, bits, True))
        return Fault(f"signed {bits}-bit arithmetic overflows", shown)

    m.oblige(Kind.OVERFLOW, in_range, explain, site=site)
    if m.look_ahead_level is not None:  # the loop's closed form keeps this, in case the value is data
        wrap_site = WrapSite(Kind.OVERFLOW, site, symbol, operands, actual, bits)
        return (
            Int(bits, actual, actual, SIGNED, FALSE, (wrap_site,))
            if actual.top
            else number(bits, actual, SIGNED)
        )
    return number(bits, actual, SIGNED, ideal, losses)


def _is_unjudged(poly: Poly, bits: int) -> bool:
    """Whether it is made of contents that neither a narrower type nor the spec bounds."""
    loads = contents_in(poly)
    return not all(each.function.nature is Nature.INPUT and is_bounded(each, bits) for each in loads)


def _computed(symbol: str, a: Poly, b: Poly) -> Poly:
    (note_product if symbol == "*" else note_sum)(a, -b if symbol == "-" else b)
    return recombine(_OPERATIONS[symbol](a, b))


def _too_large(m: Machine, symbol: str, a: Poly, b: Poly, bits: int) -> Integer | None:
    """Stop tracking a term that has grown past any use."""
    size = len(a.terms) * len(b.terms) if symbol == "*" else len(a.terms) + len(b.terms)
    huge = symbol == "*" and max(map(abs, (*a.range, *b.range))).bit_length() > 16 * bits + 512
    is_count = symbol != "*" and max(map(abs, (*a.range, *b.range))) < _SMALL
    if (size <= tuning.MAX_DATA_TERMS or is_count) and not huge:
        return None
    if is_data(a) or is_data(b):
        poly = m.unknown(
            (-(1 << 2 * bits), 1 << 2 * bits), "a long computation on buffer contents", data=True
        )
        return Int(bits, poly, poly, site=m.site())
    if size > tuning.MAX_TERMS:
        m.give_up("this expression is too large to follow")
    return None


def _unsigned_operand(m: Machine, value: Integer, bits: int, may_be_negative: bool) -> Int:
    if not isinstance(value, Int):
        poly = constant(value if may_be_negative and value >= -_SMALL else value & (1 << bits) - 1)
        return Int(bits, poly, poly)
    value = past_overflow(m, value)
    if value.loose is TRUE and not value.fits & SIGNED:
        actual, ideal, losses = read(m, value, bits, False)
        return Int(bits, actual, ideal, losses=losses, is_hashed=value.is_hashed)
    term = m.path.settled(value.term)
    ideal = term if value.ideal is value.term else m.path.settled(value.ideal)
    return value if term is value.term and ideal is value.ideal else replace(value, term=term, ideal=ideal)


def unsigned_arithmetic(m: Machine, symbol: str, a: Integer, b: Integer, bits: int) -> Integer:
    compute = _OPERATIONS[symbol]
    if type(a) is int and type(b) is int:
        exact = compute(a, b)
        if (a >= 0 and b >= 0 and 0 <= exact < 1 << bits) or is_bundled(m.site().place.file):
            return canonical(exact, bits)
    left, right = _unsigned_operand(m, a, bits, symbol != "-"), _unsigned_operand(m, b, bits, True)
    if blurred := _too_large(m, symbol, left.term, right.term, bits):
        return blurred
    bound_tile(m, left.term)
    bound_tile(m, right.term)
    losses = union(left.losses, right.losses)
    term = _computed(symbol, left.term, right.term)
    ideal = recombine(compute(left.ideal, right.ideal)) if losses else term
    wrap_site = WrapSite(Kind.WRAP, m.site(), symbol, (left.term, right.term), term, bits)
    result = deferred(m, wrap_site, ideal, union(left.wrap_sites, right.wrap_sites), losses)
    constants = [each.term.offset for each in (left, right) if not each.term.top]
    is_hash = symbol == "*" and any(map(is_sure_scrambler, constants))
    if is_hash and isinstance(result, Int) and not result.fits & UNSIGNED:
        return as_hash(result)
    return hashed(result, left.is_hashed or right.is_hashed or any(map(is_scrambler, constants)))


def deferred(
    m: Machine, wrap_site: WrapSite, ideal: Poly, earlier: tuple[WrapSite, ...], losses: tuple[Loss, ...]
) -> Integer:
    """The result of an operation that is judged only where it is used."""
    term, bits = wrap_site.result, wrap_site.bits
    fits = static_fits(term, bits)
    if term.value is not None and ideal is term and not losses and fits & UNSIGNED:
        return canonical(term.value, bits)
    if fits & UNSIGNED:
        return Int(bits, term, ideal, fits, FALSE, (), losses, wrap_site.site)
    if m.allows(wrap_site.kind, wrap_site.site):
        return number(bits, term, 0, losses=overflows(losses), raw=True)
    wrap_sites = (
        *earlier[: tuning.MAX_WRAP_SITES // 2],
        *earlier[tuning.MAX_WRAP_SITES // 2 :][-tuning.MAX_WRAP_SITES // 2 :],
        wrap_site,
    )
    return Int(bits, term, ideal, fits, FALSE, wrap_sites, losses, wrap_site.site)


def division(m: Machine, a: Integer, b: Integer, bits: int, signed: bool, is_remainder: bool) -> Integer:
    if type(a) is int and type(b) is int and a >= 0 and b > 0:
        return a % b if is_remainder else a // b
    reads = read_bits if is_remainder and not signed and are_bits_meant(a) else read
    symbol, dividend = "%" if is_remainder else "/", reads(m, a, bits, signed)
    divisor = judge(m, read(m, b, bits, signed), Use.DIVISOR)

    def shown(model: Model, result: int | None = None, limit: str = "") -> Arithmetic:
        return Arithmetic(symbol, (model.value(dividend.actual), model.value(divisor)), result, limit)

    m.oblige(Kind.DIV_ZERO, ~equal(divisor, 0), lambda model: Fault("the divisor is zero", shown(model)))
    positive = at_most(1, divisor)
    if divisor.range[0] < 1 and (m.shows(positive) or (not signed and m.look_ahead_level is not None)):
        positive = TRUE
    if signed and positive is not TRUE:
        least = limits(bits, True)[0]
        safe = ~equal(divisor, -1) | less(least, dividend.actual)
        limit = passed_limit(-least, bits, True)
        m.oblige(
            Kind.OVERFLOW, safe, lambda model: Fault("the quotient overflows", shown(model, -least, limit))
        )
    compute = modulo if is_remainder else divide
    if not signed:
        actual, ideal = (compute(poly, divisor) for poly in dividend[:2])
        result = number(bits, actual, UNSIGNED, ideal, dividend.losses)
        return replace(result, site=m.site()) if isinstance(result, Int) else result

    def truncating(poly: Poly) -> Poly:
        if divisor is ONE:
            return compute(poly, ONE)
        is_guess = m.look_ahead_level is not None and level_of(poly.top) >= m.look_ahead_level
        is_plain = TRUE if is_guess else at_most(0, poly)
        is_plain = TRUE if m.shows(is_plain) else FALSE if m.path.proves(at_most(poly, 0)) else is_plain

        def by(magnitude: Poly) -> Poly:
            if is_plain is TRUE:
                return compute(poly, magnitude)
            return choose(is_plain, compute(poly, magnitude), -compute(-poly, magnitude))

        if positive is TRUE:
            return by(divisor)
        return choose(positive, by(divisor), by(-divisor) * (1 if is_remainder else -1))

    actual = truncating(dividend.actual)
    ideal = actual if dividend.ideal is dividend.actual else truncating(dividend.ideal)
    return number(bits, actual, SIGNED, ideal, dividend.losses)


def exact_division(m: Machine, a: Integer, b: Integer, bits: int) -> Integer:
    """A difference of pointers, in elements."""
    actual, ideal, losses = read(m, a, bits, True)
    assert type(b) is int
    return number(bits, divide(actual, b), SIGNED, divide(ideal, b), losses)


def extend(m: Machine, value: Integer | Bool, bits: int, wider: int, signed: bool) -> Integer:
    if bits == 1:
        one = -1 if signed else 1
        if not isinstance(value, Bool):
            return one if value else 0
        return number(wider, choose(value.formula, one, 0), SIGNED, choose(value.ideal, one, 0), value.losses)
    assert not isinstance(value, Bool)
    if not isinstance(value, Int):
        return value if signed else value & (1 << bits) - 1
    actual, ideal, losses = read(m, value, bits, signed)
    result = hashed(
        number(wider, actual, SIGNED if signed else SIGNED | UNSIGNED, ideal, losses), value.is_hashed
    )
    # If it is later read as unsigned, this is where it was converted.
    return replace(result, site=m.site()) if isinstance(result, Int) and actual.range[0] < 0 else result


def truncate(m: Machine, value: Integer, bits: int, narrower: int) -> Integer | Bool:
    if narrower == 1:
        if not isinstance(value, Int):
            return value & 1
        formulas = (equal(modulo(m.path.settled(poly), 2), 1) for poly in (value.term, value.ideal))
        return boolean(next(formulas), next(formulas), overflows(value.losses))
    if not isinstance(value, Int):
        low, high = limits(narrower, True)
        if low <= value <= 2 * high + 1 or is_bundled(m.site().place.file):
            return canonical(value, narrower)
        value = replace(as_int(value, bits), loose=FALSE)
    value = past_overflow(m, value)
    term = m.path.settled(value.term)
    ideal = term if value.ideal is value.term else value.ideal
    if value.loose is TRUE or value.is_hashed:
        low_bits = without_remainders(term, 1 << narrower)
        result = number(narrower, low_bits, 0, low_bits + (ideal - term), value.losses, raw=True)
        return as_hash(result) if value.is_hashed else result
    wrap_site = WrapSite(Kind.NARROWING, m.site(), "convert", (term,), term, narrower)
    earlier = (each for each in value.wrap_sites if each.kind is not Kind.OVERFLOW or not value.fits & SIGNED)
    return deferred(m, wrap_site, ideal, tuple(earlier), value.losses)


_CONCRETE = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le}
_CONCRETE |= {"gt": operator.gt, "ge": operator.ge}


def relation(name: str, a: Poly, b: Poly) -> Formula:
    match name:
        case "eq":
            return equal(a, b)
        case "ne":
            return ~equal(a, b)
        case "lt" | "gt":
            return less(a, b) if name == "lt" else less(b, a)
    return at_most(a, b) if name == "le" else at_most(b, a)


def comparison(m: Machine, predicate: str, a: Integer, b: Integer) -> Bool | int:
    name = predicate[-2:]
    if not isinstance(a, Int) and not isinstance(b, Int):
        if predicate[0] == "u" and (a < 0) != (b < 0):
            a, b = b, a
        return int(_CONCRETE[name](a, b))
    bits = a.bits if isinstance(a, Int) else as_int(b, 64).bits
    signed = predicate[0] == "s" if len(predicate) == 3 else _equality_is_signed(m, a, b, bits)
    left, right = read(m, a, bits, signed), read(m, b, bits, signed)
    if m.look_ahead_level is not None and predicate[0] == "u":
        m.memos.ordered_unsigned |= {left.actual, right.actual}
    formula = relation(name, left.actual, right.actual)
    if not left.losses and not right.losses:
        return boolean(formula)
    hard = overflows(union(left.losses, right.losses))
    if name in ("eq", "ne") and left.ideal is right.ideal:  # a test for the very loss, as in `(int)x == x`
        return boolean(formula, formula, hard)
    ideal, goals = relation(name, left.ideal, right.ideal), [agreement(left), agreement(right)]
    if name in ("eq", "ne") and signed and (is_unsigned := _may_both_be_unsigned(a, b, bits)) is not FALSE:
        goals = [goal | is_unsigned for goal in goals]
        ideal = ideal if all(as_int(each, bits).loose is FALSE for each in (a, b)) else formula
    for side, (index, bound) in enumerate(((left, right), (right, left))):
        if predicate[0] == "u" and goals[side] is not TRUE and _may_be_excluded(index, bound, side, name):
            is_above = name in (("gt", "ge") if side == 0 else ("lt", "le"))
            negative = less(index.ideal, 0)
            plain = index.actual is _wrapped_ideal(index, bits)
            beyond = index.ideal + (1 << bits) if plain else index.actual
            outcome = relation(name, *((beyond, bound.ideal) if side == 0 else (bound.ideal, beyond)))
            excluded = outcome if is_above else ~outcome
            if plain:
                goals[side] = less(index.ideal, 1 << bits) & (~negative | excluded)
            else:
                goals[side] |= negative & excluded
            ideal = ideal | negative if is_above else ideal & ~negative
            break
    checks = tuple(
        _check(goal, side) for goal, side in zip(goals, (left, right), strict=True) if goal is not TRUE
    )
    return Bool(formula, ideal, (*hard, *checks)) if hard or checks else boolean(ideal)


def _may_both_be_unsigned(a: Integer, b: Integer, bits: int) -> Formula:
    """Where both fit as unsigned. Neither a cast nor an equality says which sign is meant."""
    values = [as_int(each, bits) for each in (a, b)]
    if any(each.losses or each.fits == SIGNED or each.may_overflow for each in values):
        return FALSE
    return all_of(each.loose | fitting(each.term, bits, False) for each in values)


def _wrapped_ideal(reading: Reading, bits: int) -> Poly:
    return modulo(reading.ideal, 1 << bits)


def _may_be_excluded(index: Reading, bound: Reading, side: int, name: str) -> bool:
    """Whether an unsigned comparison reads as an upper bound on an index that may be negative."""
    if index.ideal.range[0] >= 0:
        return False
    if (depth := level_of(index.ideal.top) - level_of(bound.ideal.top)) != 0:
        return depth > 0  # an index varies with the thread or the iteration, more than its bound does
    has_wrapped = any(wrap_site.kind is Kind.WRAP for loss in index.losses for wrap_site in loss.wrap_sites)
    return side == 0 or (name in ("gt", "le") and not has_wrapped)


def _check(goal: Formula, reading: Reading) -> Loss:
    soft = tuple(loss for loss in reading.losses if not loss.is_hard)
    return replace(soft[0], fine=goal, is_hard=True, causes=soft)


def _equality_is_signed(m: Machine, a: Integer, b: Integer, bits: int) -> bool:
    """Whether the signed reading suits the operands. Equality itself has no sign."""
    values = [value for value in (a, b) if isinstance(value, Int)]
    for signed, flag in ((True, SIGNED), (False, UNSIGNED)):
        if all(value.fits & flag for value in values):
            return signed
    for signed, flag in ((True, SIGNED), (False, UNSIGNED)):
        if all(value.fits & flag or m.path.proves(fitting(value.term, bits, signed)) for value in values):
            return signed
    if any(value.fits == UNSIGNED for value in values):
        return False
    is_wrap = any(wrap_site.kind is Kind.WRAP for value in values for wrap_site in value.wrap_sites[-1:])
    return not is_wrap or any(m.path.range(value.term)[0] < 0 for value in values)
