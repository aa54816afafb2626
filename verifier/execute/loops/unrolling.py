"""Runs a loop iteration by iteration."""

from __future__ import annotations

from verifier.decide.path import PathCondition, branches
from verifier.execute import tuning
from verifier.execute.loops.body import Pending, RunBody
from verifier.execute.machine import Machine
from verifier.execute.merge import Edge, merge_edges
from verifier.ir.geometric import is_geometric
from verifier.ir.model import Loop
from verifier.trace.values import Int, is_data


def unroll(m: Machine, loop: Loop, entry: Edge, run_body: RunBody, is_wanted: bool) -> Pending | None:
    """The edges that leave the loop. None, with nothing recorded, unless all paths leave within the limit."""
    mark, types = m.log.mark(), [phi.type for phi in loop.header.phis]
    edge, exits, symbolic, launching = (entry[0].fork(), entry[1]), Pending(), 0, 0
    for iterations in range(1, tuning.MAX_HOST_ITERATIONS):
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
        if symbolic >= tuning.MAX_SYMBOLIC_ITERATIONS or launching > tuning.MAX_HOST_LAUNCHES * (
            1 + is_geometric(loop)
        ):
            break
        if is_wanted or is_geometric(loop):
            if iterations > (
                tuning.MAX_SYMBOLIC_ITERATIONS if m.dispatch or not is_counted else tuning.MAX_HOST_ITERATIONS
            ):
                break
        elif not is_counted or (m.dispatch and iterations > tuning.MAX_DEVICE_ITERATIONS):
            break
    m.log.roll_back(mark)
    return None


def run_concretely(loop: Loop, edge: Edge, run_body: RunBody) -> Pending:
    """The edges that leave a loop whose every test is constant."""
    while loop.header in (pending := run_body(edge)):
        (edge,) = pending[loop.header]
    return pending


def _is_search(edge: Edge, start: PathCondition) -> bool:
    """Its bounds close in on each other, in terms that grow with each iteration."""
    longest = max((len(each.term.terms) for each in edge[1] if isinstance(each, Int)), default=0)
    return is_data(branches(edge[0].path.steps(start))) or longest > tuning.MAX_UNROLLED_TERMS
