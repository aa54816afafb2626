"""Chooses how to run a loop: pass by pass while that is sure to end soon, else as one arbitrary pass."""

from __future__ import annotations

import math

from verifier.decide.path import PathCondition, branches
from verifier.execute import calls
from verifier.execute.constants import constant_value
from verifier.execute.instructions import execute
from verifier.execute.loops.summary import Pending, RunBody, Summary
from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.memos import Strategy
from verifier.execute.merge import Edge, merge_edges
from verifier.ir.geometric import is_geometric
from verifier.ir.model import IntConstant, Loop
from verifier.terms.polynomial import ATOMS
from verifier.trace.values import Int, Pointer, is_data

_MAX_SYMBOLIC_ITERATIONS = 66  # enough to halve or double any 64-bit value
_MAX_DEVICE_ITERATIONS = 1  # beyond this, a summary is tried first
_MAX_HOST_ITERATIONS = 5000
_MAX_HOST_LAUNCHES = 16
_FEW = 9
_MAX_UNROLLED_TERMS = 10
_MAX_UNROLLED_ATOMS = 2000
_NO_PLACEHOLDERS = 1 << 30  # a level above any


def run_loop(m: Machine, loop: Loop, entry: Edge, run_body: RunBody) -> Pending:
    """The edges that leave the loop."""
    if m.concrete_memory:
        return _run_concretely(m, loop, entry, run_body)
    strategy = m.memos.loops[loop].strategy
    if strategy is not Strategy.UNROLL and (iterations := _expected_iterations(m, loop, entry)) is not None:
        is_short = iterations <= (_MAX_DEVICE_ITERATIONS if m.dispatch else _MAX_HOST_ITERATIONS)
        strategy = None if is_short else Strategy.SUMMARISE
    if strategy is not Strategy.SUMMARISE:
        if (exits := _unroll(m, loop, entry, run_body, strategy is Strategy.UNROLL)) is not None:
            return exits
        m.memos.loops[loop].strategy = Strategy.SUMMARISE
    summary = Summary(m, loop, entry, run_body)
    atoms = len(ATOMS)
    summary.look_ahead()
    if (
        not _is_better_unrolled(m, summary, len(ATOMS) - atoms)
        or (exits := _unroll(m, loop, entry, run_body, True)) is None
    ):
        return summary.run()
    if summary.most_iterations >= 2 and summary.is_concrete:
        m.memos.loops[loop].strategy = Strategy.UNROLL
    return exits


def _is_better_unrolled(m: Machine, summary: Summary, atoms_an_iteration: int) -> bool:
    if summary.most_iterations < 2 or summary.may_end_soon:
        return True
    if (
        m.dispatch
        and not summary.is_concrete
        and summary.most_iterations * atoms_an_iteration > _MAX_UNROLLED_ATOMS
    ):
        return False
    if summary.is_exact:
        return summary.has_picks and summary.most_iterations < _FEW
    is_symbolic = m.dispatch or not summary.is_concrete
    return summary.most_iterations < (_MAX_SYMBOLIC_ITERATIONS if is_symbolic else _MAX_HOST_ITERATIONS)


def _run_concretely(m: Machine, loop: Loop, edge: Edge, run_body: RunBody) -> Pending:
    while loop.header in (pending := run_body(edge)):
        (edge,) = pending[loop.header]
    return pending


def _expected_iterations(m: Machine, loop: Loop, entry: Edge) -> float | None:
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
        for instruction in header.instructions[:-1]:
            operands = [
                registers[x] if isinstance(x, int) else constant_value(m, m.frame.module, x)
                for x in instruction.args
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


def _is_search(edge: Edge, start: PathCondition) -> bool:
    """Its bounds close in on each other, in terms that grow with each pass."""
    longest = max((len(each.term.terms) for each in edge[1] if isinstance(each, Int)), default=0)
    return is_data(branches(edge[0].path.steps(start))) or longest > _MAX_UNROLLED_TERMS


def _unroll(m: Machine, loop: Loop, entry: Edge, run_body: RunBody, is_wanted: bool) -> Pending | None:
    """None, with nothing recorded, unless every path leaves the loop within the limit."""
    mark, types = m.log.mark(), [phi.type for phi in loop.header.phis]
    edge, exits, symbolic, launching = (entry[0].fork(), entry[1]), Pending(), 0, 0
    for iterations in range(1, _MAX_HOST_ITERATIONS):
        m.memos.loops[loop].exit_test_was_constant = False
        rejections, dispatches, start = len(m.log.rejections), len(m.log.dispatches), edge[0].path
        pending = run_body(edge)
        backs = pending.pop(loop.header, None)
        for block, edges in pending.items():
            exits.setdefault(block, []).extend(edges)
        if not backs:
            return exits
        edge = merge_edges(m, backs, types)
        if not is_wanted and pending and _is_search(edge, start):
            break
        symbolic += bool(pending) or len(m.log.rejections) > rejections
        launching += len(m.log.dispatches) > dispatches
        is_counted = m.memos.loops[loop].exit_test_was_constant
        if symbolic >= _MAX_SYMBOLIC_ITERATIONS or launching > _MAX_HOST_LAUNCHES * (1 + is_geometric(loop)):
            break
        if is_wanted or is_geometric(loop):
            if iterations > (
                _MAX_SYMBOLIC_ITERATIONS if m.dispatch or not is_counted else _MAX_HOST_ITERATIONS
            ):
                break
        elif not is_counted or (m.dispatch and iterations > _MAX_DEVICE_ITERATIONS):
            break
    m.log.roll_back(mark)
    return None
