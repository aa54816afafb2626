"""Inline assembly: binds its operands, and runs what is known of its text."""

from __future__ import annotations

import re

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import typed
from verifier.execute.models.ptx import RESULT, blurred
from verifier.execute.models.ptx_hopper import HopperPtx
from verifier.execute.models.registry import Call
from verifier.ir.model import Assembly
from verifier.ir.ptx import Unmodelled, unescaped
from verifier.ir.types import StructType
from verifier.trace.control import Group
from verifier.trace.float_bits import bits_of_float
from verifier.trace.values import Value, canonical

_PTX_FLOATS = {"f": ("float", 32), "d": ("double", 64)}
_WAITS = re.compile(r"s_(wait\w*|barrier\w*|nop|setprio|sleep|sched\w*|delay_alu)|pause|nop|[lms]fence")
_VECTOR_ARITHMETIC = re.compile(r"v_(?!cmpx|movrel|swap)\w+")


def is_ptx(m: Machine) -> bool:
    return bool(m.dispatch) and not m.environment.target.is_amd


def inline_assembly(call: Call, assembly: Assembly) -> Value:
    m = call.m
    constraints = [each for each in assembly.constraints.split(",") if each and not each.startswith("~")]
    outputs = sum(each.startswith("=") for each in constraints)
    text = unescaped(assembly.text)
    try:
        if any("*" in each for each in constraints):
            raise Unmodelled("with an operand in memory")
        registers, sizes = _bind(constraints, outputs, call.arguments), dict[str, int]()
        if is_ptx(m):
            HopperPtx(m, registers, sizes).run(text)
        else:  # a semicolon starts a comment for AMD, and the next instruction on the host
            _run_opaque(m, text if m.dispatch else text.replace(";", "\n"), registers, outputs)
    except Unmodelled as instruction:
        m.unsupported(f"inline assembly '{instruction}'")
        return call.anything(RESULT.reason)
    types = call.type.fields if outputs > 1 and isinstance(call.type, StructType) else [call.type] * outputs
    left = [registers.get(f"${at}", RESULT) for at in range(outputs)]
    results = tuple(
        typed(m, value if sizes.get(f"${at}") in (None, type.size) else blurred(value), type)
        for at, (value, type) in enumerate(zip(left, types, strict=True))
    )
    return results if outputs > 1 else results[0] if outputs else None


def _bind(constraints: list[str], outputs: int, arguments: list[Value]) -> dict[str, Value]:
    """An input whose constraint is a number shares that output's register."""
    registers = {}
    for position, (constraint, value) in enumerate(
        zip(constraints[outputs:], arguments, strict=True), outputs
    ):
        shared = int(constraint) if constraint.isdigit() else position
        if isinstance(value, float) and (real := _PTX_FLOATS.get(constraints[shared][-1])):
            value = canonical(bits_of_float(value, real[0]), real[1])
        registers[f"${shared}"] = registers[f"${position}"] = value
    return registers


def _run_opaque(m: Machine, text: str, registers: dict[str, Value], outputs: int) -> None:
    """AMD's and the host's assembly may wait, or compute in registers."""
    for line in text.splitlines():
        words = re.sub(r"(;|//).*", "", line).split()
        if words[:1] in (["s_barrier"], ["s_barrier_wait"]):
            m.synchronise(Group.BLOCK)
        if not words or _WAITS.fullmatch(words[0]):
            continue
        if not _VECTOR_ARITHMETIC.fullmatch(words[0]):
            raise Unmodelled(words[0])
        registers.update((f"${position}", RESULT) for position in range(outputs))
