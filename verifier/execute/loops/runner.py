"""Runs a loop: unrolled while that is sure to end soon, else as one arbitrary iteration."""

from __future__ import annotations

import math
from collections.abc import Callable

from verifier.execute import tuning
from verifier.execute.loops.body import LoopBody, Pending, RunBody
from verifier.execute.loops.guesses.look_ahead import look_ahead
from verifier.execute.loops.guesses.strategy import expected_iterations, is_better_unrolled
from verifier.execute.loops.summary import Summary
from verifier.execute.loops.unrolling import run_concretely, unroll
from verifier.execute.machine import Machine
from verifier.execute.memos import Strategy
from verifier.execute.merge import Edge, merge_edges
from verifier.ir.model import Loop
from verifier.terms.polynomial import ATOMS


def run_loop(
    m: Machine,
    loop: Loop,
    entry: Edge,
    run_body: RunBody,
    shortcut: Callable[[Loop, Edge], Pending | None] | None = None,
    may_peel: bool = True,
) -> Pending:
    """The edges that leave the loop. `shortcut` is offered one whose count depends on the sizes."""
    if m.concrete_memory:
        return run_concretely(loop, entry, run_body)
    strategy = m.memos.loops[loop].strategy
    if strategy is not Strategy.UNROLL and (iterations := expected_iterations(m, loop, entry)) is not None:
        is_open = iterations == math.inf
        if shortcut and is_open and (exits := shortcut(loop, entry)) is not None:
            return exits
        is_short = iterations <= (tuning.MAX_DEVICE_ITERATIONS if m.dispatch else tuning.MAX_HOST_ITERATIONS)
        strategy = None if is_short else Strategy.SUMMARISE
    if strategy is not Strategy.SUMMARISE:
        if (exits := unroll(m, loop, entry, run_body, strategy is Strategy.UNROLL)) is not None:
            return exits
        m.memos.loops[loop].strategy = Strategy.SUMMARISE
    body = LoopBody(m, loop, entry, run_body)
    atoms = len(ATOMS)
    forecast = look_ahead(m, body)
    if (
        not is_better_unrolled(m, forecast, len(ATOMS) - atoms)
        or (exits := unroll(m, loop, entry, run_body, True)) is None
    ):
        if may_peel and forecast.settles:
            return _peel(m, loop, entry, run_body)
        return Summary(m, body, forecast.invariants, forecast.rehearsal).run()
    if forecast.most_iterations >= 2 and forecast.is_concrete:
        m.memos.loops[loop].strategy = Strategy.UNROLL
    return exits


def _peel(m: Machine, loop: Loop, entry: Edge, run_body: RunBody) -> Pending:
    """Run the first iteration by itself, and the others as a loop of their own."""
    exits = run_body((entry[0].fork(), entry[1]))
    if backs := exits.pop(loop.header, None):
        second = merge_edges(m, backs, [phi.type for phi in loop.header.phis])
        m.state = second[0]
        for block, edges in run_loop(m, loop, second, run_body, may_peel=False).items():
            exits.setdefault(block, []).extend(edges)
    return exits
