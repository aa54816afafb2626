"""Runs a costly loop's body once, from numbers that may be those of any iteration.

It shows what the body asks and launches, at a third of a summary's cost. Only a guess may rest on it.
"""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute.loops.body import LoopBody, Pending
from verifier.execute.loops.carried import Carried
from verifier.execute.machine import Machine
from verifier.trace.values import SIGNED, Value, limits, number


def glance(m: Machine, body: LoopBody, is_costly: Callable[[], bool]) -> Pending | None:
    """The edges that leave the loop. None, with nothing recorded, if it is cheap or leaves memory changed."""
    mark = m.log.mark()
    start, _, pending = body.run(body.entry.path, lambda each: _arbitrary(m, each))
    back = body.go_round(pending)
    if is_costly() and not (back and any(each.is_tracked for each in body.add_cells(start, back))):
        return pending
    m.log.roll_back(mark)
    m.state = body.entry
    return None


def _arbitrary(m: Machine, each: Carried) -> Value:
    if each.regions or not each.is_tracked or not each.start:
        return each.initial
    low, high = limits(each.bits, True)
    least = 0 if m.path.range(each.start.term)[0] >= 0 else low
    return number(each.bits, m.unknown((least, high), f"{each.name}, which a loop changes"), SIGNED)
