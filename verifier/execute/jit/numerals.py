"""How `std::to_string` and the printf family write numbers."""

from __future__ import annotations

import re

from verifier.execute.jit import text
from verifier.execute.jit.text import Blank, Letter, Number, Text
from verifier.execute.machine import Machine
from verifier.execute.memory import pointers, taint
from verifier.execute.memory.cells import as_integer, pointer
from verifier.execute.models.registry import Call
from verifier.execute.numbers.wraps import read
from verifier.trace.values import Either, Int, Pointer, Value, number

# How the Itanium ABI spells them.
INTEGER_TYPES = {
    letter: (bits, signed)
    for letters, bits in (("st", 16), ("ij", 32), ("lm", 64), ("xy", 64))
    for letter, signed in zip(letters, (True, False), strict=True)
}
# A width or a precision can pass INT_MAX, and a wide character may have no encoding.
_MAY_FAIL = re.compile(rb"%[-+ #0]*(?:\*|\d*\.\*(?!s)|[\d.]*\d{8}|[\d.*]*(?:l[cs]|[CS]))")
_LONGEST_TEXT = 1 << 30
_CONVERSION = re.compile(rb"%([-+ #0]*\d*(?:\.\d*)?)(hh|h|ll|l|z|j|t|L)?(.?)", re.DOTALL)
_CONVERTED_AS = re.compile(rb"%[-+ #'I$*.\dhlqLjzZt]*(.)", re.DOTALL)
_LONGEST_FLOAT = 320


def integer_text(m: Machine, value: Value, bits: int, signed: bool) -> Text:
    reading = read(m, as_integer(m, value, bits), bits, signed)
    if reading.actual.value is None or reading.losses:
        return [Number(reading)]
    return str(reading.actual.value).encode()


def float_text(value: Value, pattern: str) -> Text:
    return (pattern % value).encode() if isinstance(value, float) else [Number(None)]


def to_string(call: Call) -> Value:
    m, kind, (result, value) = call.m, call.symbol[-1], call.arguments
    written = (
        integer_text(m, value, *INTEGER_TYPES[kind]) if kind in INTEGER_TYPES else float_text(value, "%f")
    )
    text.construct_string(m, result, written)
    return None


def print_to_buffer(call: Call) -> Value:
    """`snprintf` and `sprintf`."""
    m, has_size = call.m, call.symbol == "snprintf"
    size = call.size(1).value if has_size else None
    pattern, *values = call.arguments[1 + has_size :]
    written = _formatted(m, text.letters_at(m, pattern), list(values))
    longest = _longest(m, written)
    if text.is_plain(written):
        if has_size and size is None:
            m.unsupported("formatted text in a buffer of symbolic size")
        elif size != 0:
            text.write_letters(m, call.arguments[0], written[: size - 1] if size else written)
        return len(written)
    if not has_size:
        m.unsupported("sprintf of a symbolic value, whose length is not known; snprintf is modelled")
    elif size is None or longest is None or longest >= size:
        written = [Blank("formatted text that may be cut short")]
    if size != 0:
        text.write_letters(m, call.arguments[0], written[: size - 1] if size else written, veil=True)
    return formatted_length(m, pattern, values)


def formatted_length(m: Machine, pattern: Value, values: list[Value]) -> Int | int:
    """What the printf family returns for text that it can write."""
    refuse_stored_counts(m, pattern, values)
    letters = text.letters_at(m, pattern)
    written = _formatted(m, letters, list(values))
    if (longest := _longest(m, written)) is not None:
        bounds = len(written), longest
    elif letters is None or not text.is_plain(letters) or _MAY_FAIL.search(_as_bytes(letters)):
        bounds = -1, (1 << 31) - 1
    else:
        bounds = 0, _LONGEST_TEXT
    return number(32, m.unknown(bounds, "the length of formatted text"), 0)


def refuse_stored_counts(m: Machine, pattern: Value, values: list[Value]) -> None:
    """`%n` writes through its argument. A format that is not known may have one for any pointer.

    A `va_list` may hold what any function on the stack took for its `...`.
    """
    values = [*values, *(each for frame in (m.frame, *m.frame.callers()) for each in frame.variadic)]
    formats = [text.letters_at(m, each) for each in pointers.targets(pointer(m, taint.plain(pattern)))]
    if any(each and b"n" in _CONVERTED_AS.findall(_as_bytes(each)) for each in formats):
        m.unsupported("%n in a format")
    elif None in formats and any(isinstance(taint.plain(each), Pointer | Either) for each in values):
        m.unsupported("a format that is not known, which may have %n for a pointer")


def _as_bytes(letters: Text) -> bytes:
    return bytes(letter for letter in letters if isinstance(letter, int))


def _formatted(m: Machine, pattern: Text | None, values: list[Value]) -> Text:
    if pattern is None or not text.is_plain(pattern):
        return [Blank("text from a format that is not known")]
    parts = _CONVERSION.split(_as_bytes(pattern))
    written = list[Letter](parts[0])
    for flags, length, kind, following in zip(*(parts[first::4] for first in range(1, 5)), strict=True):
        if kind != b"%" and (not values or kind not in b"diuscfFeEgG" or not kind):
            return [*written, Blank("text from this format")]
        written += (
            b"%" if kind == b"%" else _converted(m, flags.decode(), length, kind.decode(), values.pop(0))
        )
        written += following
    return written


def _converted(m: Machine, flags: str, length: bytes | None, kind: str, value: Value) -> Text:
    if kind in "fFeEgG":
        return float_text(value, f"%{flags}{kind}")
    if kind in "diu" and not flags and length not in (b"h", b"hh"):
        return integer_text(m, value, 64 if length else 32, kind != "u")
    if kind == "c" and isinstance(value, int) and not flags:
        return [value & 0xFF]
    letters = text.letters_at(m, value) if kind == "s" and not flags and not length else None
    return [Blank(f"text from %{flags}{kind}")] if letters is None else letters


def _longest(m: Machine, written: Text) -> int | None:
    total = 0
    for letter in written:
        if isinstance(letter, Blank):
            return None
        if isinstance(letter, Number) and letter.reading:
            total += max(len(str(end)) for end in m.path.range(letter.reading.actual))
        else:
            total += 1 if isinstance(letter, int) else _LONGEST_FLOAT
    return total
