"""Chooses how to run a loop: pass by pass while that is sure to end soon, else as one arbitrary pass."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from verifier.execute.machine import Machine
from verifier.execute.merging import Edge, merge_edges
from verifier.execute.summary import Pending, RunBody, Summary
from verifier.ir.model import Instruction, IntConstant, Loop, Operand, Phi

_MAX_SYMBOLIC_PASSES = 66  # enough to halve or double any 64-bit value
_MAX_DEVICE_PASSES = 4  # beyond this, a summary is tried first
_MAX_HOST_PASSES = 5000
_MAX_HOST_LAUNCHES = 16
_SCALING = ("mul", "shl", "lshr", "ashr", "sdiv", "udiv")


class _Habit(Enum):
    SUMMARISE = auto()
    UNROLL = auto()


def run_loop(m: Machine, loop: Loop, entry: Edge, run_body: RunBody) -> Pending:
    """The edges that leave the loop."""
    habit = m.notes.get(loop)
    if habit is not _Habit.SUMMARISE:
        if (exits := _unroll(m, loop, entry, run_body, habit is _Habit.UNROLL)) is not None:
            return exits
        m.notes[loop] = _Habit.SUMMARISE
    summary = Summary(m, loop, entry, run_body)
    summary.study()
    limit = _MAX_SYMBOLIC_PASSES if m.dispatch or not summary.is_concrete else _MAX_HOST_PASSES
    if (not summary.is_exact or summary.most_passes < 2) and summary.most_passes < limit:
        if (exits := _unroll(m, loop, entry, run_body, True)) is not None:
            if summary.most_passes >= 2:
                m.notes[loop] = _Habit.UNROLL if summary.is_concrete else _Habit.SUMMARISE
            return exits
    return summary.run()


def _unroll(m: Machine, loop: Loop, entry: Edge, run_body: RunBody, is_wanted: bool) -> Pending | None:
    """None, with nothing recorded, unless every path leaves the loop within the limit."""
    mark, types = m.log.mark(), [phi.type for phi in loop.header.phis]
    edge, exits, symbolic = (entry[0].fork(), entry[1]), Pending(), 0
    for passes in range(1, _MAX_HOST_PASSES):
        m.notes["decided", loop] = False
        rejections = len(m.log.rejections)
        pending = run_body(edge)
        backs = pending.pop(loop.header, None)
        for block, edges in pending.items():
            exits.setdefault(block, []).extend(edges)
        if not backs:
            return exits
        edge = merge_edges(m, backs, types)
        symbolic += bool(pending) or len(m.log.rejections) > rejections
        is_counted = m.notes["decided", loop]
        if (
            symbolic >= _MAX_SYMBOLIC_PASSES
            or len(m.log.dispatches) - mark["dispatches"] > _MAX_HOST_LAUNCHES
        ):
            break
        if is_wanted or _is_geometric(loop):
            if passes > (_MAX_SYMBOLIC_PASSES if m.dispatch or not is_counted else _MAX_HOST_PASSES):
                break
        elif not is_counted or (m.dispatch and passes > _MAX_DEVICE_PASSES):
            break
    m.log.roll_back(mark)
    return None


@cache
def _is_geometric(loop: Loop) -> bool:
    """Whether an exit depends on a value that each pass scales, so that few passes are possible."""
    made: dict[Operand, Instruction | Phi] = {
        item.result: item for block in loop.blocks for item in (*block.phis, *block.instructions)
    }

    def sources(operands: list[Operand], through_header: bool) -> Iterator[Instruction | Phi]:
        seen = set()
        while operands:
            item = made.get(operand) if isinstance(operand := operands.pop(), int) else None
            if item is not None and item not in seen:
                seen.add(item)
                yield item
                if isinstance(item, Instruction):
                    operands += item.args if item.op not in ("load", "call") else ()
                elif through_header or item not in loop.header.phis:
                    operands += item.incoming.values()

    tests = [
        b.instructions[-1] for b in loop.blocks if any(target not in loop.blocks for target in b.targets)
    ]
    feeding = list(sources([operand for test in tests if test.op == "br" for operand in test.args], False))
    if any(
        isinstance(x, Instruction) and x.op in ("shl", "lshr", "ashr") and x.args[1] in made for x in feeding
    ):
        return True
    for phi in (item for item in feeding if isinstance(item, Phi) and item in loop.header.phis):
        chain = list(sources([value for block, value in phi.incoming.items() if block in loop.blocks], False))
        if any(item in loop.header.phis and item is not phi for item in chain):
            continue
        for item in (each for each in chain if isinstance(each, Instruction)):
            scales = item.op in _SCALING and any(isinstance(operand, IntConstant) for operand in item.args)
            if (scales or (item.op == "add" and item.args[0] == item.args[1])) and phi in sources(
                [*item.args], False
            ):
                return True
    return False
