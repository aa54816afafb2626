"""What the host can ask about a kernel: its attributes, its occupancy and its best block."""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute import launches
from verifier.execute.memory import accesses, pointers
from verifier.execute.models.registry import Call, models
from verifier.execute.numbers.wraps import Use
from verifier.execute.residency import WORD, Residency, cache_preference, device_fact
from verifier.targets import MAX_BLOCK_THREADS
from verifier.terms.atoms import ceiling_divide, choose, maximum, minimum
from verifier.terms.formulas import FALSE, TRUE, Formula, at_most, equal, less
from verifier.terms.polynomial import Poly, as_poly, constant
from verifier.trace.values import SIGNED, Pointer, Value, number

_STATIC_SHARED, _MAX_DYNAMIC_SHARED, _MAX_THREADS = range(3)  # as in primitives.h; the last is registers
_MOST_REGISTERS = 512


def _answer(call: Call, ask: Callable[[Residency, str], Poly | int]) -> Value:
    m, program = call.m, call.m.environment.program

    def about(handle: Pointer) -> Value:
        symbol = handle.region.key
        kernel = program.kernel(symbol) if program.has_kernel(symbol) else None
        return number(32, as_poly(ask(Residency(m, kernel), symbol)), SIGNED)

    return pointers.through(m, call.arguments[0], about, call.type)


def _has_room(kernel: Residency, symbol: str, dynamic: Poly) -> Formula:
    """An opt-in to less than the default does not lower the occupancy."""
    default = kernel.m.environment.target.shared_bytes - kernel.static_shared
    return at_most(dynamic, maximum(launches.shared_limit_of(kernel.m, symbol), default))


def _or_zero(call: Call, fits: Formula, value: Poly) -> Poly:
    return choose(TRUE if call.m.path.proves(fits) else fits, value, 0)


@models("__guardproof_kernel_fact")
def _kernel_fact(call: Call) -> Value:
    m, which, target = call.m, call.arguments[1], call.m.environment.target

    def ask(kernel: Residency, symbol: str) -> Poly | int:
        is_known, reason = kernel.kernel is not None, "an attribute of a kernel"
        if which == _STATIC_SHARED:
            return kernel.static_shared if is_known else m.unknown((0, target.shared_bytes), reason)
        if which == _MAX_DYNAMIC_SHARED:
            limit = launches.shared_limit_of(m, symbol)
            return limit if is_known else minimum(limit, m.unknown((0, target.opt_in_shared_bytes), reason))
        if which == _MAX_THREADS:
            return _max_threads(kernel) if is_known else m.unknown((1, MAX_BLOCK_THREADS), reason)
        counted = kernel.registers
        return m.unknown((counted.least, counted.most) if counted else (1, _MOST_REGISTERS), reason)

    return _answer(call, ask)


def _max_threads(kernel: Residency) -> int:
    if kernel.bound < MAX_BLOCK_THREADS or not (registers := kernel.registers):
        return kernel.bound
    if kernel.threads_with(registers.least) != kernel.threads_with(registers.most):
        kernel.assume_count()
    return kernel.threads_with(registers.counted)


@models("__guardproof_occupancy")
def _occupancy(call: Call) -> Value:
    threads, dynamic = call.size(1, Use.LAUNCH, 32, signed=True), call.size(2, Use.LAUNCH)

    def ask(kernel: Residency, symbol: str) -> Poly:
        fits = _has_room(kernel, symbol, dynamic) & at_most(threads, kernel.most_threads(threads))
        return constant(0) if fits is FALSE else _or_zero(call, fits, kernel.occupancy(threads, dynamic))

    return _answer(call, ask)


@models("__guardproof_best_block")
def _best_block(call: Call) -> Value:
    m, warp = call.m, call.m.environment.target.warp
    dynamic, limit = call.size(1, Use.LAUNCH), call.size(2, Use.LAUNCH, 32, signed=True)

    def on_amd(kernel: Residency, symbol: str) -> Poly:
        """HIP rounds the limit up to whole wavefronts, and does not look at __launch_bounds__."""
        most = choose(
            less(0, limit), minimum(ceiling_divide(limit, warp) * warp, MAX_BLOCK_THREADS), MAX_BLOCK_THREADS
        )
        if kernel.bound == MAX_BLOCK_THREADS:
            return most
        return minimum(most, device_fact(m, "resident_blocks") * (-(-kernel.bound // warp) * warp))

    def on_nvidia(kernel: Residency, symbol: str) -> Poly:
        registers = kernel.registers
        most = min(kernel.bound, kernel.threads_with(registers.least) if registers else MAX_BLOCK_THREADS)
        largest = choose(equal(limit, 0), most, minimum(limit, most))
        low, high = 1, MAX_BLOCK_THREADS // warp
        if (
            registers
            and (largest.value or 0) > 0
            and dynamic.value is not None
            and kernel.has_all_shared_memory() is TRUE
        ):
            counts = range(registers.least, registers.most + 1)
            choices = [_fullest(kernel, largest.offset, dynamic, count) for count in counts]
            low, high = min(choices), max(choices)
        warps = (
            constant(low) if low == high else m.unknown((low, high), "the block that the runtime suggests")
        )
        return _or_zero(
            call, _has_room(kernel, symbol, dynamic) & at_most(0, limit), minimum(warps * warp, largest)
        )

    return _answer(call, on_amd if m.environment.target.is_amd else on_nvidia)


def _fullest(kernel: Residency, largest: int, dynamic: Poly, registers: int) -> int:
    """The warps of the largest block that keeps the most threads resident."""
    warp, largest = kernel.m.environment.target.warp, min(largest, kernel.threads_with(registers))

    def resident(warps: int) -> int:
        threads = min(warps * warp, largest)
        return threads * kernel.limit(constant(threads), dynamic, registers).offset

    return max(range(-(-largest // warp), 0, -1), key=resident)


@models("__guardproof_prefer_cache")
def _prefer_cache(call: Call) -> Value:
    accesses.store(call.m, cache_preference(call.m), 1, WORD, 8)
    return None
