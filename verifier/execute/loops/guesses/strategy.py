"""Guesses whether a loop is better unrolled or summarised. Either way is sound."""

from __future__ import annotations

import math

from verifier.execute import calls, tuning
from verifier.execute.constants import constant_value
from verifier.execute.instructions.table import execute
from verifier.execute.loops.guesses.look_ahead import Forecast
from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.merge import Edge
from verifier.ir.geometric import is_geometric
from verifier.ir.model import Block, Instruction, IntConstant, Loop
from verifier.trace.values import Int, Pointer

_NO_PLACEHOLDERS = 1 << 30  # a level above any


def is_better_unrolled(m: Machine, forecast: Forecast, atoms_an_iteration: int) -> bool:
    if forecast.most_iterations < 2 or forecast.may_end_soon:
        return True
    if (
        m.dispatch
        and not forecast.is_concrete
        and forecast.most_iterations * atoms_an_iteration > tuning.MAX_UNROLLED_ATOMS
    ):
        return False
    if forecast.is_exact:
        return forecast.has_picks and forecast.most_iterations < tuning.FEW_ITERATIONS
    is_symbolic = m.dispatch or not forecast.is_concrete
    return forecast.most_iterations < (
        tuning.MAX_SYMBOLIC_ITERATIONS if is_symbolic else tuning.MAX_HOST_ITERATIONS
    )


def _leading_to(test: Instruction, block: Block) -> list[Instruction]:
    """What the test of a `do` loop is computed from, without the rest of the body."""
    needed, found = {x for x in test.args if isinstance(x, int)}, []
    for each in reversed(block.instructions):
        if each.result in needed:
            found.append(each)
            needed.update(x for x in each.args if isinstance(x, int))
    return found[::-1]


def expected_iterations(m: Machine, loop: Loop, entry: Edge) -> float | None:
    """A guess from the first test of a plain counting loop. It only picks the method."""
    header = loop.header
    last = header.instructions[-1]
    made = {each.result: each for block in loop.blocks for each in block.instructions}
    test = made.get(last.args[0]) if last.op == "br" and last.args and isinstance(last.args[0], int) else None
    if test is None or test.op != "icmp" or all(each in loop.blocks for each in header.targets):
        return None
    if is_geometric(loop):
        return None
    mark, outer, registers = m.log.mark(), m.look_ahead_level, m.frame.registers
    m.state, m.look_ahead_level = entry[0].fork(), outer or _NO_PLACEHOLDERS
    try:
        for phi, value in zip(header.phis, entry[1], strict=True):
            registers[phi.result] = value
        for instruction in (
            _leading_to(test, header) if header in header.targets else header.instructions[:-1]
        ):
            operands = [
                registers[x] if isinstance(x, int) else constant_value(m, m.frame.module, x)
                for x in instruction.args[instruction.op == "call" :]
            ]
            result = (calls.call if instruction.op == "call" else execute)(m, instruction, operands)
            if instruction.result >= 0:
                registers[instruction.result] = result
    except DeadEnd:
        return None
    finally:
        m.look_ahead_level = outer
        m.log.roll_back(mark)
    a, b = (registers[x] if isinstance(x, int) else getattr(x, "value", None) for x in test.args)
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        return math.inf if isinstance(a.offset, Int) or isinstance(b.offset, Int) else None
    if isinstance(a, Int) or isinstance(b, Int):
        return math.inf
    for phi in (each for each in header.phis if each.result in test.args):
        for update in (made.get(x) for x in phi.incoming.values() if isinstance(x, int)):
            step = update.args[1] if update and update.op in ("add", "sub") else None
            if isinstance(step, IntConstant) and step.value and isinstance(a, int) and isinstance(b, int):
                return abs(a - b) / abs(step.value)
    return None
