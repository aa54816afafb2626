"""Finds the handler of an instruction, and runs it on each lane with the origins of its operands."""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute.instructions import addresses, aggregates, arithmetic, atomics, casts
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, taint
from verifier.execute.memory.cells import typed
from verifier.execute.numbers.wraps import Use
from verifier.ir.model import Instruction
from verifier.ir.types import Type, VectorType
from verifier.terms.formulas import TRUE
from verifier.trace.values import Packed, Untracked, Value

Handler = Callable[[Machine, Instruction, list[Value]], Value]


def _load(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    if instruction.qualifier and not m.qualifier:
        with m.qualified(instruction.qualifier):
            return _load(m, instruction, operands)
    return accesses.move(m, operands[0], instruction.type, instruction.detail_as(int))


def _store(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    if instruction.qualifier and not m.qualifier:
        with m.qualified(instruction.qualifier):
            return _store(m, instruction, operands)
    accesses.store(m, operands[1], operands[0], instruction.type, instruction.detail_as(int))
    return None


def _unsupported(m: Machine, type: Type, what: str) -> Value:
    m.unsupported(what)
    return typed(m, Untracked(what), type) if type.size else None


_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor"), arithmetic.binary),
    **dict.fromkeys(("sdiv", "udiv", "srem", "urem"), arithmetic.binary),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "fpext", "fptrunc"), arithmetic.real),
    "clear_field": arithmetic.clear_field,
    "icmp": arithmetic.icmp,
    "fcmp": arithmetic.fcmp,
    "select": arithmetic.choice,
    "trunc": casts.trunc,
    "low_part": casts.low_part,
    "zext": casts.extend,
    "sext": casts.extend,
    "sitofp": casts.to_float,
    "uitofp": casts.to_float,
    "fptosi": casts.from_float,
    "fptoui": casts.from_float,
    "ptrtoint": casts.from_pointer,
    "inttoptr": casts.to_pointer,
    "bitcast": casts.bitcast,
    "freeze": casts.freeze,
    "alloca": addresses.alloca,
    "gep": addresses.gep,
    "subscript": addresses.subscript,
    "decay": addresses.decay,
    "load": _load,
    "store": _store,
    "atomicrmw": atomics.atomicrmw,
    "cmpxchg": atomics.cmpxchg,
    "extractvalue": aggregates.extract_value,
    "insertvalue": aggregates.insert_value,
    "extractelement": aggregates.extract_element,
    "insertelement": aggregates.insert_element,
    "shufflevector": aggregates.shuffle,
    "unsupported": lambda m, instruction, _: _unsupported(m, instruction.type, instruction.detail_as(str)),
}

# These hand the origins of their operands on themselves.
_COPYING = frozenset(
    ("load", "store", "atomicrmw", "cmpxchg", "alloca", "bitcast", "select", "clear_field", "shufflevector")
) | {"extractvalue", "insertvalue", "extractelement", "insertelement"}
_DIVIDING = ("sdiv", "udiv", "srem", "urem")
_WHOLE_VECTORS = {
    "load",
    "store",
    "bitcast",
    "insertelement",
    "shufflevector",
    "extractvalue",
    "unsupported",
    "atomicrmw",
}


def execute(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    op, type = instruction.op, instruction.type
    handler = _HANDLERS.get(op)
    if handler is None:
        return _unsupported(m, type, f"the instruction '{op}'")
    if isinstance(type, VectorType) and op not in _WHOLE_VECTORS:
        detail = (
            instruction.detail.element if isinstance(instruction.detail, VectorType) else instruction.detail
        )
        one = Instruction(op, instruction.result, type.element, instruction.args, detail)
        return aggregates.by_lane(lambda *lane: execute(m, one, list(lane)), type.count, operands)
    if op in _COPYING or (op == "trunc" and isinstance(operands[0], Packed)):
        return handler(m, instruction, operands)
    if op in _DIVIDING:
        operands[1] = taint.used(m, operands[1], Use.DIVISOR)
    matters = taint.nonzero_factors(operands) if op == "mul" else TRUE
    origin = taint.origin_of(m, operands)
    if origin is not None and matters is not TRUE:
        origin = taint.picked(matters, origin, None)
    result = handler(m, instruction, operands)
    return result if origin is None else taint.tainted(result, origin)
