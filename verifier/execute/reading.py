"""Reads bits as numbers, and judges wrapped and narrowed values where they are used."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from verifier.execute.hashing import are_bits_meant
from verifier.execute.machine import Machine
from verifier.execute.records import Fault
from verifier.execute.values import (
    SIGNED,
    UNSIGNED,
    Bool,
    Doubt,
    Int,
    Suspect,
    fitting,
    is_content,
    is_unbounded,
    limits,
    wrapped,
)
from verifier.results import Arithmetic, Kind
from verifier.terms.atoms import choose
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, equal, within
from verifier.terms.polynomial import Poly, constant, level_of
from verifier.terms.traversal import Model, Rewriter

_LIMIT_NAMES = {8: "INT8", 16: "INT16", 32: "INT", 64: "INT64"}


class Use(StrEnum):
    ADDRESS = "an address"
    LAUNCH = "a launch parameter"
    ALLOCATION = "a size in bytes"
    DIVISOR = "a divisor"
    CONDITION = "a condition"
    LOOP = "a loop's condition"
    RESULT = "the result"
    OUTPUT = "an output"
    FLOAT = "a float"


class Reading(NamedTuple):
    actual: Poly
    ideal: Poly
    doubts: tuple[Doubt, ...] = ()


def read(m: Machine, value: Int | int, bits: int, signed: bool) -> Reading:
    if not isinstance(value, Int):
        poly = constant(value if signed else value & (1 << bits) - 1)
        return Reading(poly, poly)
    if not signed:
        value = past_overflow(m, value)
    term = m.path.settled(value.term)
    ideal = term if value.ideal is value.term else m.path.settled(value.ideal)
    doubts = value.doubts
    if doubts:
        doubts = tuple(d for d in doubts if (d.is_hard or ideal is not term) and not m.path.proves(d.fine))
    if value.fits & (SIGNED if signed else UNSIGNED):
        return Reading(term, ideal if doubts else term, doubts)
    if m.guessing_from is not None and level_of(term.top) >= m.guessing_from:
        return Reading(term, term)
    in_range = fitting(term, bits, signed)
    if m.path.proves(in_range) if value.loose is TRUE else m.shows(in_range):
        return Reading(term, ideal if doubts else term, doubts)
    actual, site = wrapped(term, bits, signed), value.site or m.site()
    if value.loose is TRUE:
        return Reading(actual, actual + (ideal - term) if doubts else actual, doubts)
    if _is_intended(m, value, signed):
        return Reading(actual, actual, overflows(doubts))

    doubt = Doubt(
        in_range | value.loose, site, term, bits, signed, value.suspects, _may_have_overflowed(value)
    )
    return Reading(actual, choose(value.loose, actual, ideal), (*doubts, doubt))


def _may_have_overflowed(value: Int) -> bool:
    """Signed arithmetic on data is not obliged where it happens. A shift may set the sign bit."""
    return any(each.kind is Kind.OVERFLOW and each.operator != "<<" for each in value.suspects)


def past_overflow(m: Machine, value: Int) -> Int:
    """The same value, with a signed overflow as a doubt that no unsigned reading can excuse."""
    if value.fits & SIGNED or m.guessing_from is not None or not _may_have_overflowed(value):
        return value
    actual, ideal, doubts = read(m, value, value.bits, True)
    return Int(value.bits, actual, ideal, SIGNED, doubts=doubts)


def _is_intended(m: Machine, value: Int, signed: bool) -> bool:
    """Whether the value is the low half of a split, a byte of contents, or an allowed change of sign."""
    last = value.suspects[-1] if value.suspects else None
    if last and last.kind is Kind.NARROWING and last.result is value.term:
        is_byte_of_data = value.bits <= 16 and is_unbounded(value.term)
        return is_byte_of_data or (not signed and (last.result, last.bits) in m.halves)
    if last:
        return False
    if is_content(value.term) and (value.bits == 8 or (value.bits == 16 and is_unbounded(value.term))):
        return True
    return any(m.allows(Kind.NARROWING, site) for site in (value.site, m.site()) if site)


def overflows(doubts: tuple[Doubt, ...]) -> tuple[Doubt, ...]:
    """The doubts that outlast a bitwise operation."""
    return tuple(doubt for doubt in doubts if doubt.is_hard)


def read_bits(m: Machine, value: Int | int, bits: int, signed: bool) -> Reading:
    """Read an operand whose bits are what is meant."""
    actual, _, doubts = read(m, value, bits, signed)
    return Reading(actual, actual, overflows(doubts))


def all_fine(doubts: tuple[Doubt, ...]) -> Formula:
    return all_of(doubt.fine for doubt in doubts)


def agreement(reading: Reading) -> Formula:
    """Where the value is the unbounded one."""
    soft = [doubt for doubt in reading.doubts if not doubt.is_hard]
    if not soft or reading.actual is reading.ideal:
        return TRUE
    only = soft[0]
    if len(soft) == 1 and not only.is_float:
        difference = wrapped(only.number, only.bits, only.signed) - only.number
        if (scale := (reading.actual - reading.ideal).exact_quotient(difference)) is not None and scale.value:
            return only.fine
    return equal(reading.actual, reading.ideal)


def judge(m: Machine, reading: Reading, use: Use) -> Poly:
    """Oblige the value to be the unbounded one, and return that."""
    if not reading.doubts:
        return reading.actual
    for doubt in overflows(reading.doubts):
        _oblige(m, doubt.fine, doubt.causes or (doubt,), use)
    soft = tuple(doubt for doubt in reading.doubts if not doubt.is_hard)
    if soft:
        _oblige(m, agreement(reading), soft, use)
    return reading.ideal


def used(m: Machine, value: Int | int, bits: int, signed: bool, use: Use) -> Poly:
    return judge(m, read(m, value, bits, signed), use)


def judge_output(m: Machine, value: Int, signed: bool | None) -> None:
    """Oblige a value that is stored for the caller to be the unbounded one. `signed` is None if not known."""
    if are_bits_meant(value):
        return
    may_be_lost = value.suspects or (signed and value.fits == UNSIGNED)
    reading = (
        read(m, value, value.bits, signed)
        if may_be_lost and signed is not None
        else read_in_either_sign(m, value)
    )
    doubts = tuple(each for each in reading.doubts if not is_unbounded(each.number))
    judge(m, reading._replace(doubts=doubts), Use.OUTPUT)


def read_in_either_sign(m: Machine, value: Int) -> Reading:
    """The unsigned reading. It is in doubt only where the signed one is not the unbounded value either."""
    actual, term = (
        read_bits(m, replace(value, loose=TRUE), value.bits, False).actual,
        m.path.settled(value.term),
    )
    doubts = value.doubts
    if value.suspects and not value.fits:
        low, high = limits(value.bits, True)[0], limits(value.bits, False)[1]
        fine = within(low, term, high) | value.loose
        doubts = (*doubts, Doubt(fine, value.site or m.site(), term, value.bits, False, value.suspects))
    doubts = tuple(each for each in doubts if not m.path.proves(each.fine))
    soft = tuple(each for each in doubts if not each.is_hard)
    return Reading(actual, choose(all_fine(soft), actual, m.path.settled(value.ideal)), doubts)


def _is_on_contents(doubt: Doubt) -> bool:
    return all(is_content(each.number) for each in doubt.causes or (doubt,))


def decide(m: Machine, value: Bool | int, use: Use = Use.CONDITION) -> Formula:
    """The condition that a branch takes."""
    if not isinstance(value, Bool):
        return TRUE if value else FALSE
    judged = [d for d in value.doubts if use is not Use.CONDITION or not _is_on_contents(d)]
    for doubt in judged:
        _oblige(m, doubt.fine, doubt.causes or (doubt,), use)
    formula = value.ideal if len(judged) == len(value.doubts) else value.formula
    return _Settler(m).formula(formula)


class _Settler(Rewriter):
    def __init__(self, m: Machine) -> None:
        super().__init__()
        self._path = m.path

    def poly(self, poly: Poly) -> Poly:
        return self._path.settled(poly)


def _oblige(m: Machine, goal: Formula, doubts: tuple[Doubt, ...], use: Use) -> None:
    suspects = [suspect for doubt in doubts for suspect in doubt.suspects]
    kind = suspects[0].kind if suspects else Kind.NARROWING
    easier = all_fine(doubts)
    m.oblige(kind, goal, lambda model: _blame(model, doubts, use), None if easier is goal else easier)


def passed_limit(value: int, bits: int, signed: bool) -> str:
    low, high = limits(bits, signed)
    name = _LIMIT_NAMES.get(bits)
    if value < low:
        return f"< {name}_MIN" if signed and name else f"< {low}"
    return f"> {'' if signed else 'U'}{name}_MAX" if name else f"> {high}"


def _failed(model: Model, doubts: tuple[Doubt, ...]) -> Iterator[Doubt]:
    for doubt in doubts:
        if not model.holds(doubt.fine):
            yield from _failed(model, doubt.causes)
            yield doubt


def _blame(model: Model, doubts: tuple[Doubt, ...], use: Use) -> Fault:
    doubt = next(_failed(model, doubts), doubts[0])
    for suspect in doubt.suspects:
        signed = doubt.signed if suspect.kind is Kind.NARROWING else suspect.kind is Kind.OVERFLOW
        is_outside = model.holds(suspect.when & ~fitting(suspect.result, suspect.bits, signed))
        if is_outside and (suspect.kind is not Kind.WRAP or not _only_changes_sign(model, suspect, doubt)):
            return _suspect_fault(model, suspect, signed, use)
    value = model.value(doubt.number)
    if doubt.is_float:
        message = f"{value} is rounded on its way to a float, and is then used as {use}"
        arithmetic = Arithmetic("convert", (value,), value, f"> 2^{doubt.bits}")
    else:
        now = model.value(wrapped(doubt.number, doubt.bits, doubt.signed))
        message = (
            f"{value} becomes {now} as {_type_name(doubt.bits, doubt.signed)}, and is then used as {use}"
        )
        arithmetic = Arithmetic("convert", (value,), value, passed_limit(value, doubt.bits, doubt.signed))
    return Fault(message, arithmetic, kind=Kind.NARROWING, site=doubt.site)


def _only_changes_sign(model: Model, suspect: Suspect, doubt: Doubt) -> bool:
    """A negative result that a signed reading would have taken back is not what went wrong."""
    return doubt.signed and model.holds(fitting(suspect.result, suspect.bits, True))


def _suspect_fault(model: Model, suspect: Suspect, signed: bool, use: Use) -> Fault:
    result, operands = model.value(suspect.result), tuple(map(model.value, suspect.operands))
    now, name = model.value(wrapped(suspect.result, suspect.bits, signed)), _type_name(suspect.bits, signed)
    if suspect.kind is Kind.NARROWING:
        message = f"{result} becomes {now} as {name}, and is then used as {use}"
    elif suspect.kind is Kind.WRAP:
        message = f"{suspect.bits}-bit unsigned arithmetic wraps to {now}, which is then used as {use}"
    else:
        message = f"the result does not fit {name}, and is then used as {use}"
    arithmetic = Arithmetic(suspect.operator, operands, result, passed_limit(result, suspect.bits, signed))
    return Fault(message, arithmetic, kind=suspect.kind, site=suspect.site)


def _type_name(bits: int, signed: bool) -> str:
    return f"a {'signed' if signed else 'unsigned'} {bits}-bit integer".replace("a unsigned", "an unsigned")
