"""Reads bits as numbers, and judges wrapped and narrowed values where they are used."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum

from verifier.execute.idioms.magic_division import is_reciprocal
from verifier.execute.machine import Machine
from verifier.execute.numbers.hashes import are_bits_meant
from verifier.results import Arithmetic, Kind
from verifier.terms.atoms import choose
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, equal, within
from verifier.terms.polynomial import Poly, constant, level_of
from verifier.terms.traversal import Model, Rewriter
from verifier.trace.records import Fault
from verifier.trace.values import (
    SIGNED,
    UNSIGNED,
    Bool,
    Int,
    Loss,
    Reading,
    WrapSite,
    fitting,
    is_content,
    is_unbounded,
    limits,
    wrapped,
)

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


def read(m: Machine, value: Int | int, bits: int, signed: bool) -> Reading:
    if not isinstance(value, Int):
        poly = constant(value if signed else value & (1 << bits) - 1)
        return Reading(poly, poly)
    if not signed:
        value = past_overflow(m, value)
    term = m.path.settled(value.term)
    ideal = term if value.ideal is value.term else m.path.settled(value.ideal)
    losses = value.losses
    if losses:
        losses = tuple(
            loss for loss in losses if (loss.is_hard or ideal is not term) and not m.path.proves(loss.fine)
        )
        if not losses and ideal is not term and m.path.proves(equal(term, ideal)):
            term = ideal  # it has none of the terms of a wrap
    if value.fits & (SIGNED if signed else UNSIGNED):
        return Reading(term, ideal if losses else term, losses)
    if m.look_ahead_level is not None and level_of(term.top) >= m.look_ahead_level:
        return Reading(term, term)
    in_range = fitting(term, bits, signed)
    if m.path.proves(in_range) if value.loose is TRUE else m.shows(in_range):
        if is_reciprocal(term) and not m.concrete_memory:  # intervals will need it
            m.state.path = m.path if m.path.scope.states(in_range) else m.path.given(in_range)
        return Reading(term, ideal if losses else term, losses)
    actual, site = wrapped(term, bits, signed), value.site or m.site()
    if value.loose is TRUE:
        return Reading(actual, actual + (ideal - term) if losses else actual, losses)
    if _is_intended(m, value, signed):
        return Reading(actual, actual, overflows(losses))

    loss = Loss(
        in_range | value.loose, site, term, bits, signed, value.wrap_sites, _may_have_overflowed(value)
    )
    return Reading(actual, choose(value.loose, actual, ideal), (*losses, loss))


def _may_have_overflowed(value: Int) -> bool:
    """Whether signed arithmetic on data, which is not obliged where it happens, made it. Shifts aside."""
    return any(each.kind is Kind.OVERFLOW and each.operator != "<<" for each in value.wrap_sites)


def past_overflow(m: Machine, value: Int) -> Int:
    """The same value, with a signed overflow as a loss that no unsigned reading can excuse."""
    if value.fits & SIGNED or m.look_ahead_level is not None or not _may_have_overflowed(value):
        return value
    actual, ideal, losses = read(m, value, value.bits, True)
    return Int(value.bits, actual, ideal, SIGNED, losses=losses)


def _is_intended(m: Machine, value: Int, signed: bool) -> bool:
    """Whether the value is the low half of a split, a byte of contents, or an allowed change of sign."""
    last = value.wrap_sites[-1] if value.wrap_sites else None
    if last and last.kind is Kind.NARROWING and last.result is value.term:
        is_byte_of_data = value.bits <= 16 and is_unbounded(value.term)
        return is_byte_of_data or (not signed and (last.result, last.bits) in m.memos.halves)
    if last:
        return False
    if is_content(value.term) and (value.bits == 8 or (value.bits == 16 and is_unbounded(value.term))):
        return True
    return any(m.allows(Kind.NARROWING, site) for site in (value.site, m.site()) if site)


def overflows(losses: tuple[Loss, ...]) -> tuple[Loss, ...]:
    """The losses that outlast a bitwise operation."""
    return tuple(loss for loss in losses if loss.is_hard)


def read_bits(m: Machine, value: Int | int, bits: int, signed: bool) -> Reading:
    """Read an operand whose bits are what is meant."""
    actual, _, losses = read(m, value, bits, signed)
    return Reading(actual, actual, overflows(losses))


def all_fine(losses: tuple[Loss, ...]) -> Formula:
    return all_of(loss.fine for loss in losses)


def agreement(reading: Reading) -> Formula:
    """Where the value is the unbounded one, or differs only by an overflow, which is judged apart."""
    soft = [loss for loss in reading.losses if not loss.is_hard]
    if not soft or reading.actual is reading.ideal:
        return TRUE
    only = soft[0]
    if len(soft) == 1 and not only.is_float:
        difference = wrapped(only.number, only.bits, only.signed) - only.number
        if (scale := (reading.actual - reading.ideal).exact_quotient(difference)) is not None and scale.value:
            return only.fine
    is_same = equal(reading.actual, reading.ideal)
    return is_same if len(soft) == len(reading.losses) else is_same | all_fine(tuple(soft))


def judge(m: Machine, reading: Reading, use: Use) -> Poly:
    """Oblige the value to be the unbounded one, and return that."""
    if not reading.losses:
        return reading.actual
    for loss in overflows(reading.losses):
        _oblige(m, loss.fine, loss.causes or (loss,), use)
    soft = tuple(loss for loss in reading.losses if not loss.is_hard)
    if soft:
        _oblige(m, agreement(reading), soft, use)
    return reading.ideal


def used(m: Machine, value: Int | int, bits: int, signed: bool, use: Use) -> Poly:
    return judge(m, read(m, value, bits, signed), use)


def judge_output(m: Machine, value: Int, signed: bool | None) -> None:
    """Oblige a value that is stored for the caller to be the unbounded one. `signed` is None if not known."""
    if are_bits_meant(value):
        judge_sizes_in(m, value, Use.OUTPUT)
        return
    if (
        m.concrete_memory
        and value.term.range[1] < 0
        and all(each.operator != "-" for each in value.wrap_sites)
    ):
        return  # a run takes a number near the top of its type for a negative one
    may_be_lost = value.wrap_sites or (signed and value.fits == UNSIGNED)
    reading = (
        read(m, value, value.bits, signed)
        if may_be_lost and signed is not None
        else read_in_either_sign(m, value)
    )
    losses = tuple(each for each in reading.losses if not is_unbounded(each.number))
    judge(m, reading._replace(losses=losses), Use.OUTPUT)


def judge_sizes_in(m: Machine, value: Int | int, use: Use) -> None:
    """Judge the sizes that had lost their value before they met unbounded contents."""
    if isinstance(value, Int) and not value.is_hashed:
        losses = (each for each in value.losses if not each.is_float and not is_unbounded(each.number))
        if open_losses := tuple(each for each in losses if not m.path.proves(each.fine)):
            _oblige(m, all_fine(open_losses) | equal(value.term, value.ideal), open_losses, use)


def read_in_either_sign(m: Machine, value: Int) -> Reading:
    """The unsigned reading. It has a loss only where the signed one is not the unbounded value either."""
    actual, term = (
        read_bits(m, replace(value, loose=TRUE), value.bits, False).actual,
        m.path.settled(value.term),
    )
    losses = value.losses
    if value.wrap_sites and not value.fits:
        low, high = limits(value.bits, True)[0], limits(value.bits, False)[1]
        fine = within(low, term, high) | value.loose
        losses = (*losses, Loss(fine, value.site or m.site(), term, value.bits, False, value.wrap_sites))
    losses = tuple(each for each in losses if not m.path.proves(each.fine))
    soft = tuple(each for each in losses if not each.is_hard)
    return Reading(actual, choose(all_fine(soft), actual, m.path.settled(value.ideal)), losses)


def _is_on_contents(loss: Loss) -> bool:
    return all(is_content(each.number) for each in loss.causes or (loss,))


def branch_condition(m: Machine, value: Bool | int, use: Use = Use.CONDITION) -> Formula:
    """The condition that a branch takes."""
    if not isinstance(value, Bool):
        return TRUE if value else FALSE
    judged = [loss for loss in value.losses if use is not Use.CONDITION or not _is_on_contents(loss)]
    for loss in judged:
        _oblige(m, loss.fine, loss.causes or (loss,), use)
    formula = value.ideal if len(judged) == len(value.losses) else value.formula
    return _Settler(m).formula(formula)


class _Settler(Rewriter):
    def __init__(self, m: Machine) -> None:
        super().__init__()
        self._path = m.path

    def poly(self, poly: Poly) -> Poly:
        return self._path.settled(poly)


def _oblige(m: Machine, goal: Formula, losses: tuple[Loss, ...], use: Use) -> None:
    wrap_sites = [wrap_site for loss in losses for wrap_site in loss.wrap_sites]
    kind = wrap_sites[0].kind if wrap_sites else Kind.NARROWING
    easier = all_fine(losses)
    m.oblige(kind, goal, lambda model: _blame(model, losses, use), None if easier is goal else easier)


def passed_limit(value: int, bits: int, signed: bool) -> str:
    low, high = limits(bits, signed)
    name = _LIMIT_NAMES.get(bits)
    if value < low:
        return f"< {name}_MIN" if signed and name else f"< {low}"
    return f"> {'' if signed else 'U'}{name}_MAX" if name else f"> {high}"


def _failed(model: Model, losses: tuple[Loss, ...]) -> Iterator[Loss]:
    for loss in losses:
        if not model.holds(loss.fine):
            yield from _failed(model, loss.causes)
            yield loss


def _blame(model: Model, losses: tuple[Loss, ...], use: Use) -> Fault:
    loss = next(_failed(model, losses), losses[0])
    for wrap_site in loss.wrap_sites:
        signed = loss.signed if wrap_site.kind is Kind.NARROWING else wrap_site.kind is Kind.OVERFLOW
        is_outside = model.holds(wrap_site.when & ~fitting(wrap_site.result, wrap_site.bits, signed))
        if is_outside and (wrap_site.kind is not Kind.WRAP or not _only_changes_sign(model, wrap_site, loss)):
            return _wrap_fault(model, wrap_site, signed, use)
    value = model.value(loss.number)
    if loss.is_float:
        message = f"{value} is rounded on its way to a float, and is then used as {use}"
        arithmetic = Arithmetic("convert", (value,), value, f"> 2^{loss.bits}")
    else:
        now = model.value(wrapped(loss.number, loss.bits, loss.signed))
        message = f"{value} becomes {now} as {_type_name(loss.bits, loss.signed)}, and is then used as {use}"
        arithmetic = Arithmetic("convert", (value,), value, passed_limit(value, loss.bits, loss.signed))
    return Fault(message, arithmetic, kind=Kind.NARROWING, site=loss.site)


def _only_changes_sign(model: Model, wrap_site: WrapSite, loss: Loss) -> bool:
    """Whether a signed reading takes the negative result back, so that it is not what went wrong."""
    return loss.signed and model.holds(fitting(wrap_site.result, wrap_site.bits, True))


def _wrap_fault(model: Model, wrap_site: WrapSite, signed: bool, use: Use) -> Fault:
    result, operands = model.value(wrap_site.result), tuple(map(model.value, wrap_site.operands))
    now, name = (
        model.value(wrapped(wrap_site.result, wrap_site.bits, signed)),
        _type_name(wrap_site.bits, signed),
    )
    if wrap_site.kind is Kind.NARROWING:
        message = f"{result} becomes {now} as {name}, and is then used as {use}"
    elif wrap_site.kind is Kind.WRAP:
        message = f"{wrap_site.bits}-bit unsigned arithmetic wraps to {now}, which is then used as {use}"
    else:
        message = f"the result does not fit {name}, and is then used as {use}"
    arithmetic = Arithmetic(
        wrap_site.operator, operands, result, passed_limit(result, wrap_site.bits, signed)
    )
    return Fault(message, arithmetic, kind=wrap_site.kind, site=wrap_site.site)


def _type_name(bits: int, signed: bool) -> str:
    return f"a {'signed' if signed else 'unsigned'} {bits}-bit integer".replace("a unsigned", "an unsigned")
