"""Conversions between types."""

from __future__ import annotations

from dataclasses import replace

from verifier.execute.idioms.votes import check_vote_kept
from verifier.execute.machine import Machine
from verifier.execute.memory.cells import (
    as_integer,
    cut,
    integer,
    pack,
    pointer,
    scalar,
    scalars,
    truth,
    typed,
)
from verifier.execute.numbers import floats, integers
from verifier.ir.model import Instruction
from verifier.ir.types import FloatType, IntType, VectorType
from verifier.terms.formulas import TRUE
from verifier.trace.values import UNDEFINED, Int, Untracked, Value, canonical


def _widened(m: Machine, value: Value, bits: int, wanted: int, signed: bool) -> Int | int:
    if bits == 1:
        return integers.extend(m, truth(m, value), bits, wanted, signed)
    whole = as_integer(m, value, bits)
    return whole if wanted == bits else integers.extend(m, whole, bits, wanted, signed)


def extend(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    source, type = instruction.detail_as(IntType), instruction.type_as(IntType)
    return _widened(m, operands[0], source.bits, type.bits, instruction.op == "sext")


def trunc(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    value, source, type = operands[0], instruction.detail_as(IntType), instruction.type_as(IntType)
    if not isinstance(value, int | Int) and type.bits == 8 * type.size:  # the first fields of a small struct
        return typed(m, cut(m, value, source.size, 0, type.size), type)
    if isinstance(value, Int):
        check_vote_kept(m, value, type.bits)
    return integers.truncate(m, as_integer(m, value, source.bits), source.bits, type.bits)


def low_part(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    value, bits = operands[0], instruction.type_as(IntType).bits
    if isinstance(value, int):
        return canonical(value, bits)
    if not isinstance(value, Int):
        return trunc(m, instruction, operands)
    return integers.truncate(m, replace(value, loose=TRUE), instruction.detail_as(IntType).bits, bits)


def to_float(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    bits, signed = instruction.detail_as(IntType).bits, instruction.op == "sitofp"
    value = _widened(m, operands[0], bits, max(bits, 8), signed)
    return floats.from_integer(m, value, max(bits, 8), signed, instruction.type_as(FloatType).name)


def from_float(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    return floats.to_integer(m, operands[0], instruction.type_as(IntType).bits, instruction.op == "fptosi")


def to_pointer(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    return pointer(m, operands[0])


def from_pointer(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    return scalar(m, integer(m, operands[0], 64), instruction.type_as(IntType).bits)


def bitcast(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    value, source, type = operands[0], instruction.source, instruction.type
    if any(isinstance(each, VectorType) and getattr(each.element, "bits", 0) == 1 for each in (type, source)):
        return typed(m, Untracked("a vector of bits"), type)
    return value if type == source else typed(m, pack(list(scalars(value, source)), type.size), type)


def freeze(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    value = operands[0]
    return typed(m, Untracked("an undefined value"), instruction.type) if value is UNDEFINED else value
