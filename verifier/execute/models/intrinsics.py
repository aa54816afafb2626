"""LLVM's intrinsics, and the C math library that shares their meaning."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from verifier.execute.instructions.aggregates import by_lane
from verifier.execute.machine import DeadEnd
from verifier.execute.memory import accesses, spans
from verifier.execute.memory.cells import truth
from verifier.execute.models.registry import Call, CallModel, models
from verifier.execute.numbers import floats, gpu_floats
from verifier.execute.numbers.bit_terms import bit_function
from verifier.execute.numbers.float_math import OPERATIONS, next_after
from verifier.execute.numbers.integers import signed_arithmetic
from verifier.execute.numbers.shifts import shift_right
from verifier.execute.numbers.staircases import by_bit_length
from verifier.execute.numbers.wraps import branch_condition, read, read_bits
from verifier.ir.types import FloatType, IntType, StructType, VectorType
from verifier.results import BAD_INDEX, Kind
from verifier.terms.atoms import choose, extreme, maximum, minimum, modulo
from verifier.terms.formulas import FALSE, at_most, equal
from verifier.terms.polynomial import Poly, constant
from verifier.trace.records import FAILED_ASSERT, Fault
from verifier.trace.values import SIGNED, UNSIGNED, Value, boolean, fitting, limits, number, union

_CHECKS_INDICES = "__guardproof::torch::check_indices"

_REAL_NAMES = {"minnum": "fmin", "maxnum": "fmax", "nearbyint": "rint", "roundeven": "rint", "fmod": "frem"}
_PURE_MATH = (
    "a?(?:sin|cos|tan)h?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|fabs|floor|ceil"
    "|trunc|round|roundeven|rint|nearbyint|fmin|fmax|fdim|fmod|remainder|fma|copysign|ldexp|scalbn|nextafter|[jy][01n]"
)


def lanewise(model: CallModel) -> CallModel:
    def run(call: Call) -> Value:
        if not isinstance(vector := call.type, VectorType):
            return model(call)
        return by_lane(
            lambda *lane: model(Call(call.m, call.symbol, vector.element, list(lane))),
            vector.count,
            call.arguments,
        )

    return run


def _operation(call: Call) -> str:
    return call.symbol.split(".")[1]


@models(
    r"llvm\.(lifetime|dbg|invariant|prefetch|donothing|sideeffect|experimental\.noalias|stackrestore|va_end|var\.annotation).*"
)
def _nothing(call: Call) -> Value:
    return None


@models(
    r"llvm\.(expect|launder|strip|threadlocal|ptr\.annotation|annotation|arithmetic\.fence|canonicalize|ssa\.copy).*"
)
def _first_argument(call: Call) -> Value:
    return call.arguments[0]


@models(r"llvm\.(is\.constant|stacksave).*")
def _zero(call: Call) -> Value:
    return 0


@models(r"llvm\.objectsize.*")
def _unknown_size(call: Call) -> Value:
    return 0 if call.arguments[1] else -1


@models(r"llvm\.(memcpy|memmove).*|memcpy|memmove")
def _copy(call: Call) -> Value:
    to, source = (*call.alignments, 1, 1)[:2]
    spans.copy(call.m, call.arguments[0], call.arguments[1], call.size(2), (to, source))
    return call.arguments[0]


@models(r"llvm\.memset.*|memset")
def _fill(call: Call) -> Value:
    spans.fill(call.m, call.arguments[0], call.arguments[1], call.size(2), (*call.alignments, 1)[0])
    return call.arguments[0]


@models(r"llvm\.assume")
def _assume(call: Call) -> Value:
    condition = branch_condition(call.m, truth(call.m, call.arguments[0]))
    is_index = call.m.frame.function.name == _CHECKS_INDICES
    message = BAD_INDEX if is_index else "what __builtin_assume is told is false"
    call.m.oblige(Kind.ASSERTION, condition, lambda _: Fault(message))
    return None


@models(r"llvm\.(u|s)(min|max)\..*")
@lanewise
def _extreme(call: Call) -> Value:
    name, bits = _operation(call), call.bits
    a, b = (read(call.m, call.integer(position, bits), bits, name[0] == "s") for position in (0, 1))
    sign, fits = 1 if name.endswith("max") else -1, SIGNED if name[0] == "s" else UNSIGNED
    actual, ideal = extreme(sign, a.actual, b.actual), extreme(sign, a.ideal, b.ideal)
    return number(bits, actual, fits, ideal, union(a.losses, b.losses))


@models(r"llvm\.abs\..*|abs|labs|llabs")
@lanewise
def _absolute(call: Call) -> Value:
    m, bits = call.m, call.bits
    value = call.integer(0, bits)
    actual, ideal, losses = read(m, value, bits, True)
    signed_arithmetic(m, "-", 0, value, bits)  # the least value has no negation
    return number(bits, maximum(actual, -actual), 0, maximum(ideal, -ideal), losses)


@models(r"llvm\.(u|s)(add|sub|mul)\.with\.overflow\..*")
def _checked(call: Call) -> Value:
    name, bits = _operation(call), int(call.symbol.rpartition("i")[2])
    if not isinstance(call.type, StructType) or not isinstance(call.type.fields[0], IntType):
        call.m.give_up(f"{call.symbol}, which is on vectors")
    a, b = (read(call.m, call.integer(position, bits), bits, name[0] == "s") for position in (0, 1))
    result = (
        a.actual * b.actual
        if name.endswith("mul")
        else a.actual.plus(b.actual, 1 if name.endswith("add") else -1)
    )
    return number(bits, result, 0, raw=True), boolean(~fitting(result, bits, name[0] == "s"))


@models(r"llvm\.(u|s)(add|sub)\.sat\..*")
@lanewise
def _saturating(call: Call) -> Value:
    name, bits = _operation(call), call.bits
    a, b = (
        read_bits(call.m, call.integer(position, bits), bits, name[0] == "s").actual for position in (0, 1)
    )
    low, high = limits(bits, name[0] == "s")
    return number(
        bits, minimum(maximum(a.plus(b, 1 if name.endswith("add") else -1), low), high), 0, raw=True
    )


def _bits_of(call: Call) -> Poly:
    return read_bits(call.m, call.integer(0, call.bits), call.bits, False).actual


def _check_not_zero(call: Call, value: Poly) -> None:
    if call.arguments[1]:
        call.m.oblige(Kind.ASSERTION, ~equal(value, 0), lambda _: Fault("this bit count is undefined for 0"))


@models(r"llvm\.ctlz\..*")
@lanewise
def _leading_zeros(call: Call) -> Value:
    bits, value = call.bits, _bits_of(call)
    _check_not_zero(call, value)
    return number(bits, by_bit_length(call.m, value, bits, lambda length: bits - length), 0)


@models(r"llvm\.cttz\..*")
@lanewise
def _trailing_zeros(call: Call) -> Value:
    bits, value = call.bits, _bits_of(call)
    _check_not_zero(call, value)
    length = call.m.path.range(value)[1].bit_length()
    result = constant(length - 1 if call.m.path.proves(at_most(1, value)) else bits)
    for count in reversed(range(length)):
        result = choose(equal(modulo(value, 2 << count), 0), result, count)
    return number(bits, result, 0)


def _count(value: int, bits: int) -> int:
    return value.bit_count()


def _reversed(value: int, bits: int) -> int:
    return int(f"{value:0{bits}b}"[::-1], 2)


def _swapped(value: int, bits: int) -> int:
    return int.from_bytes(value.to_bytes(bits // 8, "little"), "big")


_BIT_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "ctpop": _count,
    "bitreverse": _reversed,
    "bswap": _swapped,
}


@models(r"llvm\.(ctpop|bitreverse|bswap)\..*")
@lanewise
def _of_bits(call: Call) -> Value:
    name, bits, value = _operation(call), call.bits, _bits_of(call)
    if name == "ctpop":
        length = max(call.m.path.range(value)[1].bit_length(), 1)
        return number(bits, bit_function(name, length, 0, length, _count)(value), 0)
    return number(
        bits, bit_function(name, bits, 0, (1 << bits) - 1, _BIT_FUNCTIONS[name])(value), 0, raw=True
    )


@models(r"llvm\.fsh(l|r)\..*")
@lanewise
def _funnel(call: Call) -> Value:
    m, bits = call.m, call.bits
    high, low, count = (
        read_bits(m, call.integer(position, bits), bits, False).actual for position in range(3)
    )
    count = modulo(count, bits)
    both = number(2 * bits, high * (1 << bits) + low, UNSIGNED)
    shift = number(2 * bits, count if _operation(call) == "fshr" else bits - count, UNSIGNED)
    shifted = shift_right(m, both, shift, 2 * bits, False)
    return number(bits, read_bits(m, shifted, 2 * bits, False).actual, 0, raw=True)


@models(r"llvm\.(fmuladd|fma)\..*|fmaf?")
@lanewise
def _multiply_add(call: Call) -> Value:
    if not isinstance(call.type, FloatType):
        return call.anything("fma")
    return floats.operate(call.m, "fma", call.type.name, *call.arguments)


@models("__guardproof_estimate", overrides=True)
def _estimate(call: Call) -> Value:
    nearest = call.arguments[0]
    return gpu_floats.estimate(call.m, nearest) if call.m.dispatch else nearest


@cache
def _real_name(symbol: str) -> str:
    name = symbol.split(".")[1] if "." in symbol else symbol
    name = name if re.fullmatch(_PURE_MATH, name) or "." in symbol else name[:-1]
    return _REAL_NAMES.get(name, name)


@models(rf"llvm\.({_PURE_MATH}|powi|m(in|ax)(num|imum|imumnum)|vector\.reduce\.f\w+)\..*|({_PURE_MATH})[fl]?")
@lanewise
def _real(call: Call) -> Value:
    name = _real_name(call.symbol)
    if not isinstance(call.type, FloatType):
        return call.anything(name)
    match name, call.type.name, call.arguments:
        case "nextafter", "float" | "double", [float(value), float(towards)]:
            return next_after(value, towards, call.type.name)
    return gpu_floats.arithmetic(
        call.m, name if name in OPERATIONS else "opaque", call.type.name, *call.arguments
    )


@models(r"llvm\.ll?(round|rint)\..*|ll?(round|rint)[fl]?")
def _to_long(call: Call) -> Value:
    value = call.arguments[0]
    whole = floats.operate(
        call.m, "round" if "round" in call.symbol else "rint", getattr(value, "type", "double"), value
    )
    return floats.to_integer(call.m, whole, call.bits, True)


@models(r"llvm\.is\.fpclass\..*")
@lanewise
def _classify(call: Call) -> Value:
    value, mask = call.arguments[0], call.constant(1)
    if mask == 3:
        return floats.comparison(call.m, "uno", value, value)
    size = floats.operate(call.m, "fabs", getattr(value, "type", "double"), value)
    tests = {516: "oeq", 504: "one", 519: "ueq"}
    return (
        floats.comparison(call.m, tests[mask], size, float("inf"))
        if mask in tests
        else call.anything("a float's class")
    )


@models(r"llvm\.(frexp|modf|sincos)\..*|ilogbf?")
def _parts_of_a_float(call: Call) -> Value:
    return call.anything("part of a float")


@models(r"sincosf?|frexpf?|modff?")
def _parts_by_pointer(call: Call) -> Value:
    size = 8 if call.symbol in ("sincos", "modf") else 4
    type = IntType(8 * size, size, size)
    for address in call.arguments[1:]:
        accesses.store(call.m, address, call.anything("part of a float", type), type, size)
    return call.anything("part of a float")


@models(
    r"llvm\.(trap|debugtrap|ubsantrap)|__assert_fail|__assertfail|abort|exit|_exit|_Exit|quick_exit|_ZSt9terminatev"
)
def _stop(call: Call) -> Value:
    is_assert = "assert" in call.symbol
    if call.m.dispatch:
        message = "an assert fails on the device" if is_assert else "the kernel traps"
        call.m.oblige(Kind.ASSERTION, FALSE, lambda _: Fault(message))
        raise DeadEnd
    call.m.reject(FAILED_ASSERT if is_assert else "an exit" if "xit" in call.symbol else "an abort")
