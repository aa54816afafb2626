"""Puts origins on values, takes them off, and records their uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from verifier.execute.machine import Machine
from verifier.terms.formulas import FALSE, TRUE, Formula, equal
from verifier.trace.origins import Flow, Origin, Sink, Unset
from verifier.trace.regions import Region
from verifier.trace.values import UNDEFINED, Int, Packed, Tainted, Value

_MAY_HOLD_TAINT = (Tainted, Packed, tuple)


def unset(m: Machine, value: Value = UNDEFINED, region: Region | None = None) -> Tainted:
    return Tainted(value, Unset(m.path, m.variables, region))


def joined(origins: Iterable[Origin | None]) -> Origin | None:
    distinct = tuple(dict.fromkeys(filter(None, origins)))
    return Flow(tuple((TRUE, each) for each in distinct)) if len(distinct) > 1 else next(iter(distinct), None)


def picked(condition: Formula, a: Origin | None, b: Origin | None) -> Origin | None:
    sides = ((condition, a), (~condition, b))
    parts = tuple((guard, origin) for guard, origin in sides if origin and guard is not FALSE)
    return a if a is b else Flow(parts) if parts else None


def tainted(value: Value, origin: Origin | None, is_copy: bool = False) -> Value:
    """The value, with this origin on each of its parts as well."""
    if origin is None or value is None:
        return value
    if isinstance(value, tuple):
        return tuple(tainted(each, origin, is_copy) for each in value)
    if isinstance(value, Packed):
        return replace(
            value, pieces=tuple((at, size, tainted(each, origin, is_copy)) for at, size, each in value.pieces)
        )
    if isinstance(value, Tainted):
        return Tainted(value.value, joined((value.origin, origin)) or origin, is_copy and value.is_copy)
    return Tainted(value, origin, is_copy)


def stripped(value: Value, found: list[Tainted]) -> Value:
    """The value without its origins, which are added to `found`."""
    if type(value) is Tainted:
        found.append(value)
        return value.value
    if not isinstance(value, (Packed, tuple)):
        return value
    before = len(found)
    if isinstance(value, Packed):
        pieces = tuple((at, size, stripped(each, found)) for at, size, each in value.pieces)
        return replace(value, pieces=pieces) if len(found) > before else value
    items = tuple(stripped(each, found) for each in value)
    return items if len(found) > before else value


def plain(value: Value) -> Value:
    return stripped(value, [])


def split(value: Value) -> tuple[Value, Origin | None]:
    found: list[Tainted] = []
    return stripped(value, found), joined(each.origin for each in found)


def origin_of(m: Machine, operands: list[Value]) -> Origin | None:
    """Strip the operands in place, and return the origin of what is computed from them here."""
    found: list[Tainted] = []
    for position, value in enumerate(operands):
        if value is UNDEFINED:
            found.append(unset(m))
        elif type(value) in _MAY_HOLD_TAINT:
            operands[position] = stripped(value, found)
    origins = [each.origin for each in found if not _is_excluded(m, each.origin)] if found else ()
    return Flow(tuple((TRUE, each) for each in dict.fromkeys(origins)), m.site()) if origins else None


def nonzero_factors(factors: list[Value]) -> Formula:
    """Where an integer product depends on its unwritten factor: the written one is not 0."""
    a, b = factors
    written = (
        b if type(a) is Tainted or a is UNDEFINED else a if type(b) is Tainted or b is UNDEFINED else None
    )
    if isinstance(written, Int):
        return ~equal(written.term, 0)
    return FALSE if written == 0 else TRUE


def _is_excluded(m: Machine, origin: Origin) -> bool:
    return isinstance(origin, Flow) and all(g is not TRUE and m.path.proves(~g) for g, _ in origin.parts)


def propagating(m: Machine, compute: Callable[..., Value], *operands: Value) -> Value:
    values = list(operands)
    origin = origin_of(m, values)
    return tainted(compute(*values), origin)


def used(m: Machine, value: Value, use: str, is_sure: bool = True, is_final: bool = True) -> Value:
    """Oblige the value to have been written, and return it without its origins."""
    if value is not UNDEFINED and type(value) not in _MAY_HOLD_TAINT:
        return value
    values = [value]
    if origin := origin_of(m, values):
        m.sink(Sink(origin, m.path, m.site(), m.dispatch, use, is_sure, is_sure and is_final))
    return values[0]
