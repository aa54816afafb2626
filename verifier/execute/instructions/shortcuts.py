"""The commonest forms of a few instructions, at a fraction of their handlers' cost.

A library of templates runs these by the million, on its own objects. Each gives what its handler would.
"""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute.instructions.addresses import alloca
from verifier.execute.instructions.table import execute
from verifier.execute.machine import Machine
from verifier.execute.memory.accesses import note_own_write
from verifier.execute.memory.bounds import is_plain_cell
from verifier.execute.memory.cells import place
from verifier.ir.model import Instruction
from verifier.ir.types import IntType, PointerType
from verifier.trace.values import Int, Pointer, Value, canonical


def _member(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    base = operands[0]
    if type(base) is Pointer and len(operands) == 1 and type(base.offset) is int and not base.subscripts:
        return Pointer(base.region, base.offset + instruction.numbers[0], (), base.window)
    return execute(m, instruction, operands)


def _load(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    address, wanted = operands[0], instruction.type
    if type(address) is Pointer and type(address.offset) is int and not address.region.is_blurred:
        size, value = m.state.contents(address.region).cells.get(address.offset, (0, None))
        if size == wanted.size and is_plain_cell(m, address, size, instruction.detail_as(int)):
            if type(wanted) is PointerType and type(value) is Pointer:
                return value
            if type(wanted) is IntType and type(value) is int:
                return canonical(value, wanted.bits)
            if type(wanted) is IntType and type(value) is Int and value.bits == wanted.bits:
                return value
    return execute(m, instruction, operands)


def _store(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    (value, address), size = operands, instruction.type.size
    if (
        type(value) in (int, Int, Pointer)
        and type(address) is Pointer
        and type(address.offset) is int
        and is_plain_cell(m, address, size, instruction.detail_as(int))
    ):
        note_own_write(m, address.region, address.offset, size)
        place(m, m.state.writable(address.region), address.offset, size, value)
        return None
    return execute(m, instruction, operands)


SHORTCUTS: dict[str, Callable[[Machine, Instruction, list[Value]], Value]] = {
    "gep": _member,
    "load": _load,
    "store": _store,
    "alloca": alloca,
}
