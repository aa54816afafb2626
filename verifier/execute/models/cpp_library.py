"""The C++ runtime and library: exceptions, static locals, streams and locks."""

from __future__ import annotations

from verifier.execute import access
from verifier.execute.divisors import greatest_divisor
from verifier.execute.models.registry import Call, models
from verifier.execute.reading import Use, used
from verifier.execute.values import Value, number
from verifier.ir.types import IntType, PointerType
from verifier.terms.atoms import maximum

_BYTE = IntType(8, 1, 1)
_STD = r"St3__\d\w*?"  # libc++'s inline namespace


@models(rf"__clang_call_terminate|__cxa_pure_virtual|_ZN{_STD}__libcpp_verbose_abort.*", overrides=True)
def _abort(call: Call) -> Value:
    call.m.reject("an abort")


@models(r"__cxa_guard_acquire")
def _first_time(call: Call) -> Value:
    return 1  # the caller has just seen that the guard is clear


@models(r"__cxa_guard_release")
def _initialised(call: Call) -> Value:
    access.store(call.m, call.arguments[0], 1, _BYTE, 1)
    return None


@models("__cxa_guard_abort")
@models(rf"_ZN{_STD}(mutex|ios_base4Init).*|pthread_mutex_\w+")
def _harmless(call: Call) -> Value:
    return 0 if call.type.size else None


@models(
    rf"_ZN{_STD}(ls|endl|flush)\w*?13basic_ostream.*|_ZN{_STD}13basic_ostreamI\w+?E(ls|5write|3put|5flush).*"
    rf"|_ZN{_STD}ls\w*?__iom_t.*",
    overrides=True,
)
def _write_to_stream(call: Call) -> Value:
    return call.arguments[0] if isinstance(call.type, PointerType) else None


@models(rf"_ZN{_STD}(3gcd|5__gcd)(B\w+?)?I.*", overrides=True)
def _gcd(call: Call) -> Value:
    m, values = call.m, []
    kinds = call.symbol.rpartition("gcd")[2].partition("I")[2]
    for position in (0, 1):
        kind = kinds[position] if kinds[position] in _INTEGER_TYPES else kinds[0]
        bits, signed = _INTEGER_TYPES.get(kind, (call.type.bits, True))
        value = used(m, call.integer(position, bits), bits, signed, Use.DIVISOR)
        values.append(value if m.path.range(value)[0] >= 0 else maximum(value, -value))
    result, known = greatest_divisor(*values)
    m.assume(known)
    return number(call.type.bits, result, 0)


# How the Itanium ABI spells them.
_INTEGER_TYPES = {
    letter: (bits, signed)
    for letters, bits in (("ah", 8), ("st", 16), ("ij", 32), ("lm", 64), ("xy", 64))
    for letter, signed in zip(letters, (True, False), strict=True)
}
