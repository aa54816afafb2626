"""Shifts, as products and quotients by a power of two."""

from __future__ import annotations

from dataclasses import replace

from verifier.execute.idioms.magic_division import plain_quotient
from verifier.execute.machine import Machine
from verifier.execute.numbers import flag_words
from verifier.execute.numbers.hashes import are_bits_meant
from verifier.execute.numbers.integers import Integer, deferred
from verifier.execute.numbers.staircases import staircase
from verifier.execute.numbers.wraps import overflows, passed_limit, past_overflow, read, read_bits
from verifier.results import Arithmetic, Kind
from verifier.terms.atoms import divide
from verifier.terms.formulas import TRUE, at_most, within
from verifier.terms.polynomial import Poly, constant, level_of
from verifier.terms.traversal import Model
from verifier.trace.records import Fault
from verifier.trace.values import (
    SIGNED,
    UNSIGNED,
    Int,
    Loss,
    Reading,
    WrapSite,
    as_int,
    canonical,
    is_data,
    number,
    union,
)


def _power_of_two(
    m: Machine, value: Integer, amount: Integer, bits: int, symbol: str
) -> tuple[Poly, tuple[Loss, ...]]:
    if type(amount) is int and 0 <= amount < bits:
        return constant(1 << amount), ()
    count, _, losses = read_bits(m, amount, bits, True)
    in_range, shifted = within(0, count, bits - 1), as_int(value, bits).term
    if m.dispatch and m.look_ahead_level is not None and level_of(count.top) >= m.look_ahead_level:
        m.log.blurs.append(m.site())  # the bits of a word are an array that the counter indexes
    if is_data(count):
        if not m.path.proves(in_range):
            wrap_site = WrapSite(
                Kind.OVERFLOW, m.site(), symbol, (shifted, count), count + (1 << 2 * bits), bits
            )
            losses = (*losses, Loss(in_range, m.site(), count, bits, True, (wrap_site,), is_hard=True))
    else:

        def explain(model: Model) -> Fault:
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

        def explain(model: Model) -> Fault:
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
    flags = flag_words.shifted_right(actual, amount) if type(amount) is int and not factor.top else None
    quotient = flags or plain_quotient(m, actual, factor) or divide(actual, factor)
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
