"""`std::ostringstream` and `std::stringstream`, as far as text is written to them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from verifier.execute.jit import text
from verifier.execute.jit.numerals import INTEGER_TYPES, float_text, integer_text
from verifier.execute.jit.splits import keep_apart
from verifier.execute.jit.text import TAG, Blank, Letter, Text
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers
from verifier.execute.memory.cells import peek, pointer, truth
from verifier.execute.models.registry import Call, CallModel
from verifier.ir.types import Type, VoidType
from verifier.terms.atoms import choose
from verifier.trace.regions import Contents, Region
from verifier.trace.values import Bool, Packed, Pointer, Slice, Untracked, Value, number

_CLASS = r"_ZNK?[RO]?St3__11[89]basic_o?stringstreamIcNS_11char_traitsIcEENS_9allocatorIcEEE"
OWN_CALL = rf"{_CLASS}(C1|D1|3str){TAG}(.*)"
_MEMBER = rf"_ZNSt3__113basic_ostreamIcNS_11char_traitsIcEEE(ls|5write|3put|5flush){TAG}E(.*)"
_FREE = rf"_ZNSt3__1(ls|4endl|5flush|4ends|24__put_character_sequence){TAG}I\w*?13basic_ostream(.*)"
WRITING_CALL = f"{_MEMBER}|{_FREE}"

# libc++'s layout, from the ostream. A stringstream has an istream before that.
_ISTREAM_BYTES, _TEXT, _IOS, _IOS_BYTES = 16, 8, 112, 152
_FLAGS, _PRECISION, _WIDTH, _STATE = _IOS + 8, _IOS + 16, _IOS + 24, _IOS + 32
_BOOLALPHA, _DECIMAL, _FIXED, _SCIENTIFIC, _SKIPWS = 0x1, 0x2, 0x4, 0x100, 0x1000
_NOT_FOR_NUMBERS = _BOOLALPHA | _SKIPWS | 0x10 | 0x20 | 0x80 | 0x2000  # alignment and buffering too
_AT_END = 0x1 | 0x2
_VIRTUAL_BASE = 24  # its offset stands this far before the address in a virtual table
_TABLE = "the virtual table of a string stream"
_INSIDE = Untracked("the inside of a string stream")


@dataclass(frozen=True, eq=False)
class _StreamText:
    letters: tuple[Letter, ...]

    def __call__(self, offset: int, type: Type) -> Value:
        return _INSIDE


def _table(m: Machine, distance: int) -> Pointer:
    key = (False, f"{_TABLE} {distance}")
    if key not in m.objects.globals:
        contents = Contents()
        contents.put(0, 8, distance)
        contents.put(8, 64, _INSIDE)
        m.objects.globals[key] = Region(_TABLE, 72, 8, key=_TABLE, initial=cache(lambda: contents))
    return Pointer(m.objects.globals[key], _VIRTUAL_BASE)


def _field(m: Machine, stream: Pointer, offset: int, size: int) -> Value:
    assert isinstance(stream.offset, int)
    return peek(m, m.state.contents(stream.region), stream.offset + offset, size)


def _put(m: Machine, stream: Pointer, offset: int, size: int, value: Value) -> None:
    accesses.write_bytes(m, pointers.offset_by(m, stream, offset, []), size, 1, value)


def _is_string_stream(m: Machine, stream: Pointer) -> bool:
    table = _field(m, stream, 0, 8) if isinstance(stream.offset, int) else None
    return isinstance(table, Pointer) and table.region.key == _TABLE


def _written(m: Machine, stream: Pointer) -> Text:
    cell = _field(m, stream, _TEXT, 8) if _is_string_stream(m, stream) else None
    if isinstance(cell, Slice) and isinstance(cell.fetch, _StreamText):
        return cell.fetch.letters
    keep_apart(m, [cell])
    return [Blank("text from a stream that differs between paths, or that a loop fills")]


def _keep(m: Machine, stream: Pointer, letters: Text) -> None:
    _put(m, stream, _TEXT, 8, Slice(_StreamText(tuple(letters)), 0, m.variables))


def own_call(call: Call) -> Value:
    """A constructor, the destructor or `str`."""
    m, found = call.m, re.fullmatch(OWN_CALL, call.symbol)
    assert found
    name, parameters = found.groups()
    is_getter = name == "3str" and parameters == "Ev"
    before = _ISTREAM_BYTES if "18basic_stringstream" in call.symbol else 0

    def act(whole: Pointer) -> None:
        stream = pointers.offset_by(m, whole, before, [])
        if name == "C1":
            if before:
                _put(m, whole, 0, before, Packed(((0, 8, _table(m, before + _IOS)), (8, 8, 0))))
            _construct(m, stream)
        if is_getter:
            text.construct_string(m, call.arguments[0], _written(m, stream))
        elif name != "D1":
            _keep(m, stream, _first_text(m, parameters, call.arguments[1:]))

    pointers.through(m, call.arguments[is_getter], act, VoidType())
    return None


def _construct(m: Machine, stream: Pointer) -> None:
    _put(m, stream, 0, _IOS + _IOS_BYTES, _INSIDE)
    _put(m, stream, 0, 8, _table(m, _IOS))
    for offset, size, value in (
        (_FLAGS, 4, _SKIPWS | _DECIMAL),
        (_PRECISION, 8, 6),
        (_WIDTH, 8, 0),
        (_STATE, 8, 0),
    ):
        _put(m, stream, offset, size, value)


def _first_text(m: Machine, parameters: str, arguments: list[Value]) -> Text:
    if parameters in ("Ev", "Ej"):
        return []
    letters = text.string_letters(m, arguments[0]) if "12basic_string" in parameters else None
    appends = len(arguments) == 2 and isinstance(arguments[1], int) and arguments[1] & _AT_END
    if letters is not None and (appends or not letters):
        return letters
    return [Blank("text from a stream that overwrites its first text")]


def writing_model(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    """None for any other kind of stream."""
    streams = pointers.targets(pointer(m, arguments[0]))
    return _write if any(_is_string_stream(m, each) for each in streams) else None


def _write(call: Call) -> Value:
    m, found = call.m, re.fullmatch(WRITING_CALL, call.symbol)
    assert found
    name, parameters = found[1] or found[3], found[2] or found[4]
    if parameters.startswith("PF") or re.search(r"__iom_t[12356]E$", parameters):
        module = m.frame.module  # a manipulator sets the stream's fields by itself
        return m.call(module, module.function(call.symbol), call.arguments, m.site())

    def append(stream: Pointer) -> None:
        if _is_string_stream(m, stream) and name != "5flush" and "__iom_t4" not in parameters:
            letters = _operand(m, stream, name, parameters, call.arguments[1:], is_member=bool(found[1]))
            if letters is None or _field(m, stream, _WIDTH, 8) != 0:
                letters = [Blank("text that a stream formats in this way")]
            _keep(m, stream, [*_written(m, stream), *letters])
            _put(m, stream, _WIDTH, 8, 0)

    pointers.through(m, call.arguments[0], append, VoidType())
    return call.arguments[0]


def _operand(
    m: Machine, stream: Pointer, name: str, parameters: str, values: list[Value], is_member: bool
) -> Text | None:
    if name in ("4endl", "4ends"):
        return b"\n" if name == "4endl" else b"\0"
    if name == "ls" and is_member:
        return _number(m, stream, parameters, values[0])
    if name in ("5write", "24__put_character_sequence") or "17basic_string_view" in parameters:
        keep_apart(m, values)
        letters = (
            text.letters_at(m, values[0], values[1])
            if len(values) == 2 and isinstance(values[1], int)
            else None
        )
        return letters if letters is not None and text.is_plain(letters) else None
    if "12basic_string" in parameters:
        return (
            text.string_letters(m, values[0])
            if re.search(r"_RKNS_12basic_stringI\w+EE$", parameters)
            else None
        )
    if re.search(r"_PK[cah]$", parameters):
        return text.letters_at(m, values[0])
    keep_apart(m, values[:1])
    is_letter = re.search(r"(?:^|_)[cah]$", parameters)
    return [values[0] & 0xFF] if is_letter and isinstance(values[0], int) else None


def _number(m: Machine, stream: Pointer, kind: str, value: Value) -> Text | None:
    flags, precision = _field(m, stream, _FLAGS, 4), _field(m, stream, _PRECISION, 8)
    if not isinstance(flags, int) or not isinstance(precision, int):
        return None
    style, base = flags & (_FIXED | _SCIENTIFIC), flags & ~(_NOT_FOR_NUMBERS | _FIXED | _SCIENTIFIC)
    if base != _DECIMAL:
        return None
    if kind in INTEGER_TYPES:
        return integer_text(m, value, *INTEGER_TYPES[kind])
    if kind in "fd" and style != _FIXED | _SCIENTIFIC and 0 <= precision < 100:
        if not style and not isinstance(value, float):
            m.caveats.assumptions[
                "a float that a stream writes into a kernel's text is read as a float there"
            ] = None
        return float_text(value, f"%.{precision}{'f' if style == _FIXED else 'e' if style else 'g'}")
    if kind != "b":
        return None
    flag: Value = truth(m, value)
    if isinstance(flag, Bool):
        if flags & _BOOLALPHA and m.path.proves(flag.formula) != m.path.proves(~flag.formula):
            return b"true" if m.path.proves(flag.formula) else b"false"
        flag = number(32, choose(flag.formula, 1, 0), 0)
    if not flags & _BOOLALPHA:
        return integer_text(m, flag, 32, True)
    keep_apart(m, [flag])
    return (b"true" if flag else b"false") if isinstance(flag, int) else None
