"""Checks that barriers keep every other store away from a load whose value was handed over.

It goes by the form of the paths alone, since execution cannot wait for the proofs of `checks.threads`.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.decide.path import PathCondition
from verifier.execute.machine import Machine, Restart
from verifier.execute.memory.handovers.writers import common_variables, rivals
from verifier.execute.recorder import Handover
from verifier.terms.traversal import contained
from verifier.trace.control import Barrier, Group, SummarisedLoop
from verifier.trace.records import Access, Dispatch
from verifier.trace.regions import Region, Storage


def confirm_handovers(m: Machine, dispatch: Dispatch) -> None:
    """At the end of a kernel, when all its stores are known. The next run follows no cell that fails."""
    own = (each for each in m.log.handovers if each.load.dispatch is dispatch)
    if broken := {key_of(each.load.region) for each in own if not is_undisturbed(m, each)}:
        m.environment.changing |= broken
        raise Restart


def key_of(region: Region) -> str:
    """What the environment lists once a handover in the region has failed."""
    return f"handovers in {region.key}"


def is_undisturbed(m: Machine, handover: Handover) -> bool:
    """By the stores, barriers and loops that have been recorded so far."""
    load, dispatch = handover.load, handover.load.dispatch
    assert dispatch
    if load.region.storage is not Storage.SHARED:  # no barrier holds the other blocks back
        return all(store.dispatch is not dispatch for store, _ in rivals(m.log.accesses, load))
    barriers = [x for x in m.log.barriers if x.dispatch is dispatch and x.group is not Group.WARP]
    loops = [each for each in m.log.loops if each.dispatch is dispatch]
    thread_variables = len(dispatch.variables)
    needed = list[Barrier | None]()
    for store, writer in rivals(m.log.accesses, load):
        common, is_writers = common_variables(store, load), writer and writer.thread == handover.thread
        if common > (handover.depth if is_writers else thread_variables):
            return False  # it may have come last, in an earlier iteration
        if not (is_writers and handover.is_own):
            first, second = sorted((store, load), key=lambda each: each.order)
            needed.append(_barrier(barriers, first.order, second.order, second.path))
            around = (x for x in loops if x.variables == load.variables[: min(common, len(x.variables))])
            needed += (_barrier_round(barriers, each, first, second) for each in around)
    if not all(needed):
        return False
    last = max((each.order for each in needed if each), default=-1)
    return _are_in_step(dispatch, [each for each in barriers if each.order <= last], barriers, loops)


def _barrier(barriers: Sequence[Barrier], after: float, before: float, to: PathCondition) -> Barrier | None:
    """One that every thread on this path has passed."""
    return next((x for x in barriers if after < x.order < before and x.path.leads_to(to)), None)


def _barrier_round(
    barriers: Sequence[Barrier], loop: SummarisedLoop, first: Access, second: Access
) -> Barrier | None:
    """One between `second` and the `first` of the next iteration."""
    inside = [each for each in barriers if loop.iteration in each.path.iterations()]
    return _barrier(inside, -1, first.order, first.path) or _barrier(
        inside, second.order, float("inf"), loop.back
    )


def _are_in_step(
    dispatch: Dispatch, early: Sequence[Barrier], barriers: Sequence[Barrier], loops: Sequence[SummarisedLoop]
) -> bool:
    """Whether each thread passes a prefix of one sequence of the `early` barriers and those in their loops.

    A branch on the way to one is the same for all threads, or else lies in no loop and before all later ones.
    """
    iterations = {x for each in early for x in each.path.iterations()} - {*dispatch.path.iterations()}
    relevant = [x for x in barriers if x in early or not iterations.isdisjoint(x.path.iterations())]
    if any(each.group is Group.SOME for each in relevant):
        return False
    paths = [*(each.path for each in relevant), *(x.back for x in loops if x.iteration in iterations)]
    threads = {each.atom for each in dispatch.thread_index or ()}
    forks = {
        step
        for path in paths
        for step in path.steps(dispatch.path)
        if step.is_branch and not threads.isdisjoint(contained(step.fact))
    }
    for fork in (each for each in forks if not (each.parent and each.parent.proves(each.fact))):
        behind = [fork.leads_to(each.path) for each in relevant]
        if behind != sorted(behind) or not iterations.isdisjoint(fork.iterations()):
            return False
    return True
