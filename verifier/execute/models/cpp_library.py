"""The C++ runtime and library: static locals, streams, locks and hash tables."""

from __future__ import annotations

import re
import zlib
from itertools import count
from math import isqrt

from verifier.execute.idioms.gcd import greatest_divisor
from verifier.execute.memory import accesses
from verifier.execute.models.c_library import known_bytes
from verifier.execute.models.registry import Call, models
from verifier.execute.numbers.wraps import Use, used
from verifier.ir.types import IntType, PointerType
from verifier.terms.atoms import maximum
from verifier.trace.axioms import Axiom
from verifier.trace.values import Value, number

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
    accesses.store(call.m, call.arguments[0], 1, _BYTE, 1)
    return None


@models("__cxa_guard_abort")
@models(
    rf"_ZN{_STD}(mutex|mutex_base|ios_base4Init)(C|D|\d+(un)?lock).*|pthread_mutex_\w+|__cxa_thread_atexit"
)
@models(rf"_ZN{_STD}__shared_(weak_)?count(D\dEv|14__release_weakEv)")  # the block is only never freed
def _harmless(call: Call) -> Value:
    return 0 if call.type.size else None


@models(rf"_ZN{_STD}11__call_onceERVm.*")
def _call_once(call: Call) -> Value:
    m, (flag, argument, _) = call.m, call.arguments
    module = m.frame.module
    # The caller saw the flag clear.
    m.call(module, module.function(call.region(2).key), [argument], m.site())
    accesses.store(m, flag, -1, IntType(64, 8, 8), 8)
    return None


@models(
    rf"_ZN{_STD}13random_device[CD]\d.*|_ZN{_STD}23mersenne_twister_engineI.*E(C\d|4seed|7discard)\w+",
    overrides=True,
)
def _seed(call: Call) -> Value:
    return None  # each draw is any number, so no state is kept


@models(
    rf"_ZN{_STD}(13random_device|23mersenne_twister_engineI[jmy]L[jmy]\d+E.*E)cl(B\w+)?Ev", overrides=True
)
def _draw(call: Call) -> Value:
    word = re.search(r"engineI.L.(\d+)E", call.symbol)
    bits = int(word[1]) if word else 32
    return number(call.bits, call.m.unknown((0, (1 << bits) - 1), "a random number", data=True), 0, raw=True)


@models(rf"_ZN{_STD}12__next_primeEm")
def _next_prime(call: Call) -> Value:
    least = call.arguments[0]
    if not isinstance(least, int) or not 0 <= least < 1 << 32:
        call.m.give_up("a hash table whose number of buckets depends on the sizes")
    candidates = count(max(least, 2))
    return least and next(n for n in candidates if all(n % d for d in range(2, isqrt(n) + 1)))


@models(rf"_ZN{_STD}13__hash_memoryEPKvm")
def _hash(call: Call) -> Value:
    """Any hash will do, since the standard fixes none."""
    address, size = call.arguments
    text = known_bytes(call.m, address, size) if isinstance(size, int) else None
    return call.anything("a hash of bytes that are not known") if text is None else zlib.crc32(text)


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
        bits, signed = _INTEGER_TYPES.get(kind, (call.bits, True))
        value = used(m, call.integer(position, bits), bits, signed, Use.DIVISOR)
        values.append(value if m.path.range(value)[0] >= 0 else maximum(value, -value))
    result, known = greatest_divisor(*values)
    m.assume(Axiom.GCD, known)
    return number(call.bits, result, 0)


# How the Itanium ABI spells them.
_INTEGER_TYPES = {
    letter: (bits, signed)
    for letters, bits in (("ah", 8), ("st", 16), ("ij", 32), ("lm", 64), ("xy", 64))
    for letter, signed in zip(letters, (True, False), strict=True)
}
