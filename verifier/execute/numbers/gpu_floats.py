"""Float arithmetic as a GPU's compiler emits it: fused by default, and estimated under fast-math."""

from __future__ import annotations

import math

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import opaque_float
from verifier.execute.numbers.float_math import Product
from verifier.execute.numbers.floats import operate
from verifier.frontend import is_bundled
from verifier.terms.atoms import FunctionSymbol, Nature, choose
from verifier.terms.formulas import equal
from verifier.trace.values import Converted, Float, Reading, Real, Value


def arithmetic(m: Machine, op: str, name: str, *operands: Value) -> Real:
    """An operation as the GPU does it. The runtime's own, such as `__fmul_rn`, round as written."""
    if not m.dispatch or name not in ("float", "double"):
        return operate(m, op, name, *operands)
    mode, is_own = m.frame.module.float_mode, not is_bundled(m.frame.function.place.file)
    if op == "fdiv" and mode.estimates_quotients and is_own and name == "float":
        return operate(m, "fmul", name, operands[0], estimate(m, operate(m, "fdiv", name, 1.0, operands[1])))
    if (
        op == "sqrt"
        and mode.estimates_roots
        and name == "float"
        and not m.frame.function.name.endswith("_rn")
    ):
        return estimate(m, operate(m, op, name, *operands))
    if (
        op in ("fadd", "fsub")
        and mode.fuses
        and is_own
        and (fused := _fused(m, op, name, *operands)) is not None
    ):
        return fused
    result = operate(m, op, name, *operands)
    return _fusable(result, operands) if op == "fmul" and is_own else result


def _fusable(product: Real, factors: tuple[Value, ...]) -> Real:
    if isinstance(product, Float):
        product.is_fusable = product.op == "fmul"
        return product
    a, b = factors
    assert isinstance(a, float) and isinstance(b, float)
    remembering = Product(product)
    remembering.factors = a, b
    return remembering


def _fused(m: Machine, op: str, name: str, a: Value, b: Value) -> Real | None:
    def signed(value: Value) -> Value:
        return operate(m, "fneg", name, value) if op == "fsub" else value

    if factors := _factors(a):
        return operate(m, "fma", name, *factors, signed(b))
    if factors := _factors(b):
        return operate(m, "fma", name, signed(factors[0]), factors[1], a)
    return None


def _factors(value: Value) -> tuple[Real, ...]:
    if isinstance(value, Product):
        return value.factors
    return value.operands if isinstance(value, Float) and value.is_fusable else ()


def estimate(m: Machine, nearest: Value) -> Real:
    """The nearest float or a neighbour. A proof covers all three, and a witness takes the nearest."""
    if not isinstance(nearest, Float | float):
        return opaque_float(m, "float")
    if m.concrete_memory or (isinstance(nearest, float) and abs(math.frexp(nearest)[0]) == 0.5):
        return nearest
    is_nearest = equal(FunctionSymbol("whether an estimate is off", (0, 1), Nature.INPUT)(), 0)
    m.log.preferences.append(is_nearest)
    steps = choose(is_nearest, 0, m.unknown((-1, 1), "the error of the hardware's estimate"))
    error = Float("float", "int", (), m.variables, converted=Converted(Reading(steps, steps), steps))
    return operate(m, "estimate", "float", nearest, error)
