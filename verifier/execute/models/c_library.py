"""The C library: the heap, strings whose bytes are known, and output."""

from __future__ import annotations

import re
from math import gcd

from verifier.execute import tuning
from verifier.execute.jit.numerals import formatted_length, refuse_stored_counts
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers, spans
from verifier.execute.memory.bounds import locate
from verifier.execute.memory.cells import pointer
from verifier.execute.models.registry import Call, models
from verifier.execute.numbers.integers import comparison
from verifier.execute.numbers.wraps import branch_condition
from verifier.ir.types import IntType, VoidType
from verifier.terms.atoms import choose, minimum
from verifier.terms.formulas import Formula, all_of, equal
from verifier.terms.polynomial import ZERO, Poly, constant
from verifier.trace.regions import NULL, Storage
from verifier.trace.values import SIGNED, Int, Pointer, Value, as_int, number

_BYTE = IntType(8, 1, 1)
_VA_LIST_BYTES = 24  # on x86-64


def known_bytes(m: Machine, address: Value, count: int | None = None) -> bytes | None:
    """So many bytes, or those before a terminating zero. None unless all of them are concrete."""
    start, found = pointer(m, address), bytearray()
    if (
        not isinstance(start, Pointer)
        or start.region.storage is not Storage.CELLS
        or not isinstance(start.offset, int)
    ):
        return None
    while len(found) < (tuning.MAX_C_STRING if count is None else count):
        byte = accesses.load(m, Pointer(start.region, start.offset + len(found)), _BYTE, 1)
        if not isinstance(byte, int):
            return None
        if byte == 0 and count is None:
            break
        found.append(byte & 0xFF)
    return bytes(found)


@models(r"strlen")
def _length(call: Call) -> Value:
    text = known_bytes(call.m, call.arguments[0])
    return (
        number(64, call.m.unknown((0, 1 << 30), "the length of a string"), 0) if text is None else len(text)
    )


def _positive(m: Machine) -> Poly:
    return m.unknown((1, (1 << 31) - 1), "a result of which C promises only the sign")


def _nonzero(m: Machine) -> Poly:
    size = _positive(m)
    return choose(equal(m.unknown((0, 1), "the order of two blocks of memory"), 1), -size, size)


def _order(call: Call, a: bytes, b: bytes) -> Value:
    if a == b:
        return 0
    sign = 1 if a > b else -1
    return number(32, _nonzero(call.m) if call.symbol == "bcmp" else _positive(call.m) * sign, 0)


@models(r"strcmp|strncmp")
def _compare_text(call: Call) -> Value:
    count = call.arguments[2] if len(call.arguments) > 2 else None
    if count is None or isinstance(count, int):
        a, b = (known_bytes(call.m, each) for each in call.arguments[:2])
        if a is not None and b is not None:
            return _order(call, a[:count], b[:count])
    return call.anything("a comparison of strings")


@models(r"memcmp|bcmp")
def _compare_memory(call: Call) -> Value:
    """`==` on arrays and vectors of integers comes here."""
    m, (*addresses, count) = call.m, call.arguments
    if isinstance(count, int):
        a, b = (known_bytes(m, each, count) for each in addresses)
        if a is not None and b is not None:
            return _order(call, a, b)
        if count <= tuning.MAX_COMPARED_BYTES and (same := _same_words(m, addresses, count)) is not None:
            return number(32, choose(same, 0, _nonzero(m)), 0)
    for address in addresses:
        spans.read_span(m, address, call.size(2))
    return call.anything("a comparison of memory")


def _same_words(m: Machine, addresses: list[Value], count: int) -> Formula | None:
    """None unless both blocks hold only integers. Words are as wide as they were stored."""
    starts = [pointer(m, each) for each in addresses]
    own = [each for each in starts if isinstance(each, Pointer) and each.region.storage is Storage.CELLS]
    places = [(each.region, each.offset) for each in own if isinstance(each.offset, int)]
    if len(places) < len(starts):
        return None
    widths = [
        width
        for region, start in places
        for _, width, value in m.state.contents(region).overlapping(start, count)
        if isinstance(value, Int)
    ]
    width, tests = gcd(count, 8, *widths), []
    for offset in range(0, count, width):
        a, b = (
            accesses.load(m, pointers.offset_by(m, each, offset, []), IntType(8 * width, width, 1), 1)
            for each in own
        )
        if not isinstance(a, Int | int) or not isinstance(b, Int | int):
            return None
        tests.append(branch_condition(m, comparison(m, "eq", a, b)))
    return all_of(tests)


@models(r"memchr|strchr")
def _search(call: Call) -> Value:
    address, wanted, *count = call.arguments
    limits = [each for each in count if isinstance(each, int)]
    text = known_bytes(call.m, address, *limits) if isinstance(wanted, int) and limits == count else None
    if text is None or not isinstance(wanted, int):
        return call.anything("a search in a string")
    at = (text if count else text + b"\0").find(wanted & 0xFF)  # the terminator is part of a string
    return Pointer(NULL) if at < 0 else pointers.offset_by(call.m, address, at, [])


@models(r"strstr")
def _find(call: Call) -> Value:
    text, wanted = (known_bytes(call.m, each) for each in call.arguments)
    if text is None or wanted is None:
        return call.anything("a search in a string")
    return (
        pointers.offset_by(call.m, call.arguments[0], text.find(wanted), [])
        if wanted in text
        else Pointer(NULL)
    )


@models(r"atoi|atol|atoll")
def _parse_integer(call: Call) -> Value:
    text = known_bytes(call.m, call.arguments[0])
    digits = None if text is None else re.match(rb"\s*([-+]?\d+)?", text)
    if digits and abs(value := int(digits[1] or 0)) < 1 << (call.bits - 1):
        return value
    return call.anything("a number that is read from text")


@models(r"to(lower|upper)|is(alnum|alpha|digit|lower|space|upper)")
def _character(call: Call) -> Value:
    code = call.arguments[0]
    if not isinstance(code, int) or not 0 <= code < 128:
        return call.anything("the class of a character")
    result = getattr(bytes([code]), call.symbol.removeprefix("to"))()
    if isinstance(result, bytes):
        return result[0]
    return number(32, _positive(call.m), 0) if result else 0


@models(r"v?f?printf|f?puts|putchar|f?putc|fwrite")
def _printed(call: Call) -> Value:
    if "printf" in call.symbol and not call.m.dispatch:
        pattern, *values = call.arguments["fprintf" in call.symbol :]
        refuse_stored_counts(call.m, pattern, [] if call.symbol.startswith("v") else values)
    return call.anything("how much was printed")


@models(r"fflush|perror|srand(om)?|usleep|__ockl_printf.*|__cxa_atexit|atexit")
def _output(call: Call) -> Value:
    return 0 if call.type.size else None


@models(r"v?snprintf")
def _format(call: Call) -> Value:
    m, (buffer, _, pattern, *values) = call.m, call.arguments
    length = formatted_length(m, pattern, values if call.symbol == "snprintf" else [])
    room = call.size(1)
    if room is not ZERO:
        # All of the room must exist, but only the text and its terminator are written.
        pointers.through(m, buffer, lambda start: _require_room(m, start, room), VoidType())
    written = room if m.concrete_memory else minimum(room, as_int(length, 32).term + 1)
    spans.fill(m, buffer, call.anything("formatted text", _BYTE), written)
    return length


def _require_room(m: Machine, start: Pointer, room: Poly) -> None:
    locate(m, start, room, 1, True)


@models(r"llvm\.va_(start|copy).*")
def _argument_list(call: Call) -> Value:
    """It serves the printf family. What `va_arg` takes from it is not tracked."""
    spans.fill(
        call.m, call.arguments[0], call.anything("variable arguments", _BYTE), constant(_VA_LIST_BYTES)
    )
    return None


@models(r"(secure_)?getenv")
def _environment(call: Call) -> Value:
    name = known_bytes(call.m, call.arguments[0])
    shown = name.decode(errors="replace") if name else "that the code reads"
    call.m.caveats.unset_variables.setdefault(shown, call.m.site())
    return Pointer(NULL)


@models(r"rand|random")
def _random(call: Call) -> Value:
    return number(call.bits, call.m.unknown((0, (1 << 31) - 1), "a random number", data=True), 0)


@models(r"sysconf|getpagesize|getpid")
def _system_fact(call: Call) -> Value:
    least = -1 if call.symbol == "sysconf" else 1
    return number(
        call.bits, call.m.unknown((least, (1 << call.bits - 1) - 1), "a fact about the host"), SIGNED
    )


@models(r"time|clock|_ZNSt3__\w+6chrono\w+clock3nowEv")
def _clock(call: Call) -> Value:
    return call.anything("the time")


@models(r"gettimeofday|clock_gettime")
def _store_clock(call: Call) -> Value:
    target = call.arguments[call.symbol == "clock_gettime"]
    for offset, limit in ((0, 1 << 32), (8, 10**9 if call.symbol == "clock_gettime" else 10**6)):
        part = number(64, call.m.unknown((0, limit - 1), "the time"), 0)
        accesses.store(call.m, pointers.offset_by(call.m, target, offset, []), part, IntType(64, 8, 8), 1)
    return 0
