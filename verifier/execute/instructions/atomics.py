"""Atomic updates, as a load and a store of what the operation gives."""

from __future__ import annotations

from verifier.execute.instructions.arithmetic import integer_operation
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, taint
from verifier.execute.memory.cells import as_integer, typed
from verifier.execute.merge import merge
from verifier.execute.numbers.wraps import read_bits
from verifier.ir.model import Instruction
from verifier.ir.types import IntType, StructType, Type
from verifier.terms.atoms import choose, maximum, minimum
from verifier.terms.formulas import at_most, equal
from verifier.trace.values import Bool, Untracked, Value, as_bool, boolean, number

_ATOMIC = "an operand of an atomic operation"


def read_modify_write(m: Machine, type: Type, operation: str, address: Value, operand: Value) -> Value:
    operand = taint.used(m, operand, _ATOMIC)

    def update(old: Value) -> Value:
        if operation == "xchg":
            return operand
        if not isinstance(type, IntType):
            return typed(m, Untracked("the result of an atomic"), type)
        a, b = as_integer(m, old, type.bits), as_integer(m, operand, type.bits)
        if operation in ("add", "sub", "and", "or", "xor"):
            return integer_operation(m, operation, a, b, type.bits)
        x, y = (read_bits(m, each, type.bits, operation[0] != "u").actual for each in (a, b))
        if operation in ("min", "max", "umin", "umax"):
            return number(type.bits, (minimum if operation.endswith("min") else maximum)(x, y), 0, raw=True)
        if operation == "uinc_wrap":
            return number(type.bits, choose(at_most(y, x), 0, x + 1), 0, raw=True)
        if operation == "udec_wrap":
            return number(type.bits, choose(equal(x, 0) | at_most(y + 1, x), y, x - 1), 0, raw=True)
        return typed(m, Untracked("the result of an atomic"), type)

    return accesses.atomic(m, address, type, operation, operand, update)


def atomicrmw(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    return read_modify_write(m, instruction.type, instruction.detail_as(str), *operands)


def cmpxchg(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    inner, compared = instruction.type_as(StructType).fields[0], taint.used(m, tuple(operands[1:]), _ATOMIC)
    assert isinstance(compared, tuple)  # it only loses its origins
    expected, new = compared

    def matches(old: Value) -> Bool:
        a, b = (
            read_bits(m, as_integer(m, each, 8 * inner.size), 8 * inner.size, False)
            for each in (old, expected)
        )
        return as_bool(boolean(equal(a.actual, b.actual)))

    old = accesses.atomic(
        m, operands[0], inner, "cmpxchg", new, lambda old: merge(m, matches(old).formula, new, old, inner)
    )
    return old, matches(old)
