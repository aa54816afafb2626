"""Does the commonest calls of `std::string` in one step, where its length is known.

A host is run once for each path of its options, and libc++'s bodies would take most of that time.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from verifier.execute.jit import text
from verifier.execute.jit.text import SHORT_CAPACITY, STRING_BYTES
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers, spans
from verifier.execute.memory.cells import peek
from verifier.execute.models.registry import CallModel
from verifier.terms.formulas import TRUE
from verifier.terms.polynomial import constant
from verifier.trace.values import Pointer, Value


class _Letters(NamedTuple):
    start: Pointer
    size: int
    capacity: int = 0


def _at(m: Machine, start: Pointer, step: int) -> Pointer:
    return pointers.offset_by(m, start, step, [])


def _of_string(m: Machine, string: Value) -> _Letters | None:
    if not text.is_at_known_place(string):
        return None
    assert isinstance(string.offset, int)
    contents = m.state.contents(string.region)
    head = peek(m, contents, string.offset, 1)
    if isinstance(head, int) and not head & 1:
        return _Letters(_at(m, string, 1), (head & 0xFF) >> 1, SHORT_CAPACITY)
    room, size, start = (peek(m, contents, string.offset + field, 8) for field in (0, 8, 16))
    if isinstance(room, int) and isinstance(size, int) and text.is_at_known_place(start):
        return _Letters(start, size, (room & ~1) - 1)
    return None


def _of_literal(m: Machine, start: Value) -> _Letters | None:
    letters = text.letters_at(m, start)
    return _Letters(start, len(letters)) if letters is not None and isinstance(start, Pointer) else None


def _write(m: Machine, start: Pointer, parts: Sequence[_Letters]) -> None:
    for part in parts:
        spans.copy(m, start, part.start, constant(part.size))
        start = _at(m, start, part.size)
    accesses.write_bytes(m, start, 1, 1, 0)


def _set_size(m: Machine, string: Pointer, size: int, is_long: bool) -> None:
    accesses.write_bytes(
        m, _at(m, string, 8 * is_long), 8 if is_long else 1, 1, size if is_long else size << 1
    )


def _construct(m: Machine, string: Pointer, *parts: _Letters) -> None:
    size = sum(part.size for part in parts)
    if size <= SHORT_CAPACITY:
        accesses.write_bytes(m, string, STRING_BYTES, 1, 0)
        _write(m, _at(m, string, 1), parts)
    else:
        room = (2 * size | 7) + 1
        _write(m, block := text.new_block(m, room), parts)  # before a part that lies in the string is lost
        accesses.write_bytes(m, string, 8, 1, room | 1)
        accesses.write_bytes(m, _at(m, string, 16), 8, 1, block)
    _set_size(m, string, size, size > SHORT_CAPACITY)


def _destroy(m: Machine, string: Pointer, own: _Letters) -> None:
    spans.read_span(m, string, constant(STRING_BYTES))
    if own.start.region is not string.region:
        m.state.writable(own.start.region).freed = TRUE


def _append(m: Machine, string: Pointer, own: _Letters, more: _Letters) -> Value:
    if own.size + more.size > own.capacity:
        _construct(m, string, own, more)
        _destroy(m, string, own)
    else:
        _write(m, _at(m, own.start, own.size), [more])
        _set_size(m, string, own.size + more.size, own.start.region is not string.region)
    return string


def _move(m: Machine, string: Pointer, source: Value) -> None:
    spans.copy(m, string, source, constant(STRING_BYTES))
    spans.fill(m, source, 0, constant(STRING_BYTES))


def _move_over(m: Machine, string: Pointer, own: _Letters, source: Value) -> Value:
    _destroy(m, string, own)
    _move(m, string, source)
    return string


def _place(m: Machine, value: Value) -> Value:
    return value if text.is_at_known_place(value) else None


# Each symbol's action, and how its operands are read: by which function, from which argument.
_OWN = ((_place, 0), (_of_string, 0))
_ACTIONS: dict[str, tuple[Callable[..., Value], Sequence[tuple[Callable[[Machine, Value], object], int]]]] = {
    "{string}D[12]Ev": (_destroy, _OWN),
    "{string}C[12]{tag}EOS5_": (_move, ((_place, 0), (_place, 1))),
    "{string}aS{tag}EOS5_": (_move_over, (*_OWN, (_place, 1))),
    "{string}C[12]{tag}ERKS5_": (_construct, ((_place, 0), (_of_string, 1))),
    "{string}C[12]{tag}(?:ILi0EE)?EPKc": (_construct, ((_place, 0), (_of_literal, 1))),
    "{string}(?:pL|6append){tag}ERKS5_": (_append, (*_OWN, (_of_string, 1))),
    "{string}(?:pL|6append){tag}EPKc": (_append, (*_OWN, (_of_literal, 1))),
    r"_ZNSt3__1pl{tag}Ic\w+12basic_stringIT_T0_T1_EERKS9_SB_": (
        _construct,
        ((_place, 0), (_of_string, 1), (_of_string, 2)),
    ),
}


@cache
def _pattern_of(symbol: str) -> str | None:
    spelled = {pattern: pattern.format(string=text.STRING, tag=text.TAG) for pattern in _ACTIONS}
    return next((pattern for pattern in _ACTIONS if re.fullmatch(spelled[pattern], symbol)), None)


def shortcut(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    """None where the body must run."""
    if (pattern := _pattern_of(symbol)) is None:
        return None
    action, readers = _ACTIONS[pattern]
    operands = [read(m, arguments[position]) for read, position in readers]
    is_known = all(each is not None for each in operands)
    return (lambda _: action(m, *operands)) if is_known else None
