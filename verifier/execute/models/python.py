"""The primitives that the IR of Python wrappers and Triton kernels is built on."""

from __future__ import annotations

import math
from collections.abc import Callable

from verifier.execute import launches
from verifier.execute.memory import spans, taint
from verifier.execute.memory.cells import truth
from verifier.execute.models.registry import Call, models
from verifier.execute.numbers.wraps import Use, branch_condition
from verifier.results import Kind
from verifier.targets import MAX_AMD_GLOBAL_SIZE
from verifier.terms.atoms import divide, maximum, minimum, modulo, recombine
from verifier.terms.formulas import at_most, less, within
from verifier.terms.polynomial import ONE, ZERO, Poly
from verifier.terms.positional import note_product, note_sum
from verifier.terms.powers import bit_length, next_power
from verifier.trace.axioms import Axiom
from verifier.trace.records import Dispatch, Fault, explaining
from verifier.trace.values import SIGNED, UNSIGNED, Value, number

_PREFIX = "__guardproof_python_"
_MOST_PROGRAMS = 2**31 - 1


def _sum(a: Poly, b: Poly) -> Poly:
    note_sum(a, b)
    return recombine(a + b)


def _product(a: Poly, b: Poly) -> Poly:
    note_product(a, b)
    return recombine(a * b)


_EXACT: dict[str, Callable[..., Poly]] = {
    "add": _sum,
    "sub": lambda a, b: _sum(a, -b),
    "mul": _product,
    "divide": divide,
    "modulo": modulo,
    "min": minimum,
    "max": maximum,
    "bit_length": bit_length,
    "signed": lambda a: a,
}


def _term(call: Call, position: int) -> Poly:
    return call.size(position, Use.LAUNCH, 128, signed=True)


def _text(call: Call, position: int) -> str:
    return call.m.environment.program.texts[call.constant(position)]


@models(f"{_PREFIX}exact_({'|'.join(_EXACT)})")
def _exact(call: Call) -> Value:
    """The front end knows that the result fits, or needs it only as an unbounded number."""
    terms = [_term(call, position) for position in range(len(call.arguments))]
    return number(call.bits, _EXACT[call.symbol.removeprefix(f"{_PREFIX}exact_")](*terms), SIGNED)


@models(f"{_PREFIX}exact_unsigned")
def _unsigned(call: Call) -> Value:
    return number(call.bits, _term(call, 0), UNSIGNED)


@models(f"{_PREFIX}exact_next_power_of_2")
def _next_power(call: Call) -> Value:
    m, size = call.m, _term(call, 0)
    power = next_power(size, m.path.range(size))
    is_close = less(power, size * 2) if m.shows(at_most(1, size)) else at_most(1, power)
    m.assume(Axiom.NEXT_POWER, at_most(size, power) & is_close)
    return number(call.bits, power, SIGNED)


@models(f"{_PREFIX}unknown")
def _unknown(call: Call) -> Value:
    m, what = call.m, _text(call, 0)
    if len(call.arguments) == 1:
        return call.anything(what)
    low, high = _term(call, 1), _term(call, 2)
    value = m.unknown((m.path.range(low)[0], m.path.range(high)[1]), what)
    m.assume(Axiom.UNCOMPUTED_RESULT, within(low, value, high))
    return number(call.bits, value, SIGNED)


@models(f"{_PREFIX}unmodelled")
def _unmodelled(call: Call) -> Value:
    call.m.give_up(_text(call, 0))


@models(f"{_PREFIX}reject")
def _reject(call: Call) -> Value:
    call.m.reject(_text(call, 0))


@models(f"{_PREFIX}require")
def _require(call: Call) -> Value:
    holds, message = branch_condition(call.m, truth(call.m, call.arguments[0])), _text(call, 2)
    call.m.oblige(Kind(_text(call, 1)), holds, lambda _: Fault(message, rule=message))
    return None


@models(f"{_PREFIX}read")
def _read(call: Call) -> Value:
    """Read some bytes for a result that is not computed. The last argument is `is_sure`, as in a Sink."""
    spans.read_span(call.m, call.arguments[0], _term(call, 1), call.constant(2), bool(call.constant(3)))
    return None


@models(f"{_PREFIX}launch")
def _launch(call: Call) -> Value:
    """The kernel's name, a grid with no empty axis, the threads of a program, and the arguments."""
    m, target = call.m, call.m.environment.target
    kernel = m.environment.program.kernel(_text(call, 0))
    x, y, z, threads = (_term(call, position) for position in range(1, 5))

    def arguments(dispatch: Dispatch) -> list[Value]:
        if target.is_amd:
            message = f"grid * block = {{}} threads along x is over the limit of 2^32 - 1 on {target.name}"
            explain = explaining(message, x * threads)
            m.oblige(Kind.LAUNCH, at_most(x * threads, MAX_AMD_GLOBAL_SIZE), explain, dispatch=dispatch)
        programs = math.prod((x, y, z), start=ONE)
        message = "a grid of {} programs overflows the 32-bit count of Triton's launcher, which may skip it"
        explain = explaining(message, programs)
        m.oblige(Kind.LAUNCH, at_most(programs, _MOST_PROGRAMS), explain, dispatch=dispatch)
        return [taint.plain(each) for each in call.arguments[5:]]

    launches.launch_kernel(m, kernel, launches.Request((x, y, z), (ONE, ONE, ONE), ZERO), arguments)
    return None
