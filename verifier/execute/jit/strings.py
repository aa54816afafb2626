"""Watches the calls of `std::string` and `std::vector`, whose bodies then run as they are.

To build and copy text is exact, although a symbolic number takes a single byte. Any other use of such
text would see the wrong length, and is reported as not modelled.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from verifier.execute.jit import text
from verifier.execute.jit.shortcuts import shortcut
from verifier.execute.jit.splits import is_splitting, keep_apart
from verifier.execute.jit.text import STRING, TAG
from verifier.execute.machine import Frame, Machine
from verifier.execute.memory.cells import peek
from verifier.execute.models.registry import Call, CallModel
from verifier.trace.values import Either, Pointer, Value

_WHOLE = r"(?:ILi0EE)?E(?:v|c|PKc|RK?S5_|OS5_|RKS4_|RKS5_RKS4_|OS5_RKS4_|PKcRKS4_)"
_SUM = rf"_ZNSt3__1pl{TAG}I.*12basic_string.*"
STRING_CALL = rf"{STRING}.*|{_SUM}"
PREFIXING_CALL = r"_ZNSt3__1plIcNS_11char_traitsIcEENS_9allocatorIcEEEENS_12basic_stringI\w+EEPKS6_RKS9_"
VECTOR_CALL = r"_ZNK?St3__16vectorI.*"
_LIBRARY = ("_ZNSt", "_ZNKSt", "_ZSt", "_ZZNSt", "_ZZNKSt")


class _StringRole(Enum):
    IGNORES = auto()  # the old text, or the place of anything in it
    BUILDS = auto()
    APPENDS = auto()  # a part of its arguments, which it may inspect
    EXPOSES = auto()
    INSPECTS = auto()


_ROLES = {
    _StringRole.IGNORES: rf"{STRING}(?:D[12]|5clear|5empty|4swap|7reserve|13shrink_to_fit).*",
    _StringRole.BUILDS: rf"{STRING}(?:C[12]|aS|pL|6append|6assign|9push_back){TAG}{_WHOLE}|{_SUM}",
    _StringRole.APPENDS: rf"{STRING}(?:pL|6append).*",
    _StringRole.EXPOSES: rf"{STRING}(?:5c_str|4data).*",
    _StringRole.INSPECTS: rf"{STRING}(?!\d+__).*",  # the private members serve these
}


@cache
def _role(symbol: str) -> _StringRole | None:
    plain = symbol.partition("#")[0]
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, plain)), None)


def _library_callers(m: Machine) -> Iterator[Frame]:
    frame: Frame | None = m.frame
    while frame and frame.function.symbol.startswith(_LIBRARY):
        yield frame
        frame = frame.parent


def _is_nested(m: Machine, string: Value = None) -> bool:
    """Whether this call serves one that is exact, or one on the same string that has been judged."""
    for frame in _library_callers(m):
        role = _role(frame.function.symbol)
        if role in (_StringRole.IGNORES, _StringRole.BUILDS, _StringRole.EXPOSES) or (
            role and frame.registers[0] == string
        ):
            return True
    return False


def watch_string(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    _watch(m, symbol, arguments)
    if is_splitting(m) and (model := shortcut(m, symbol, arguments)):
        return model
    is_appending = is_splitting(m) and re.match(rf"{STRING}(?:pL|6append|9push_back)", symbol)
    return _lose_text if is_appending and text.string_extent(m, arguments[0]) is None else None


def _lose_text(call: Call) -> Value:
    """Make the string unknown. With its length not known, the body would take long and learn nothing."""
    text.construct_string(call.m, call.arguments[0], [text.Blank("text that is not tracked")])
    return call.arguments[0] if call.type.size else None


def _watch(m: Machine, symbol: str, arguments: list[Value]) -> None:
    role, has_numbers = _role(symbol), m.memos.text_holds_numbers
    if role in (None, _StringRole.IGNORES) or not arguments or not (has_numbers or is_splitting(m)):
        return
    if not m.frame.module.has_function(symbol) or _is_nested(m, arguments[0]):
        return
    for each in arguments if is_splitting(m) else ():
        if isinstance(each, Pointer | Either):
            text.string_extent(m, each)
    if not has_numbers or role is _StringRole.BUILDS:
        return
    own = arguments[m.frame.module.function(symbol).arguments[0].is_result]
    if role is _StringRole.EXPOSES:
        _veil(m, own)
        return
    inspected = []
    if role is _StringRole.INSPECTS and not re.match(rf"{STRING}C[12]", symbol):
        inspected.append(text.string_extent(m, own))
    if re.search(r"EPKcm$", symbol) and isinstance(arguments[2], int):
        inspected.append((arguments[1], arguments[2]))
    if any(extent is None or text.may_hold_number(m, *extent) for extent in inspected):
        m.unsupported(text.INSPECTED)


def prefixed(call: Call) -> Value:
    """`"text" + string`, whose body is only in the compiled library."""
    m, (result, prefix, string) = call.m, call.arguments
    parts = text.letters_at(m, prefix), text.string_letters(m, string)
    letters = [*parts[0], *parts[1]] if parts[0] is not None and parts[1] is not None else None
    text.construct_string(m, result, [text.Blank("text that is not tracked")] if letters is None else letters)
    return None


def _veil(m: Machine, string: Value) -> None:
    extent, letters = text.string_extent(m, string), text.string_letters(m, string)
    if extent and letters and not text.is_plain(letters):
        text.write_letters(m, extent[0], letters, veil=True)


def watch_vector(m: Machine, symbol: str, arguments: list[Value]) -> None:
    if is_splitting(m) and not any(_library_callers(m)) and not re.search(rf"E[CD][12]{TAG}Ev$", symbol):
        for each in arguments[:2]:
            if isinstance(each, Pointer) and isinstance(each.offset, int):
                contents = m.state.contents(each.region)
                ends = [peek(m, contents, each.offset + field, 8) for field in (0, 8)]
                keep_apart(m, (end for end in ends if isinstance(end, Pointer | Either)))


def length_model(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    """`strlen`, where its result only says how much to copy."""
    letters = text.letters_at(m, arguments[0]) if is_splitting(m) or m.memos.text_holds_numbers else None
    if letters is None or not (text.is_plain(letters) or _is_nested(m)):
        return None
    return lambda call: len(letters)
