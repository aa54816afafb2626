"""Turns a situation that was not ruled out into a finding, by running its threads at its smallest size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from verifier.checks.threads.situations import Situation
from verifier.decide.problem import Problem
from verifier.entry.run import Run
from verifier.results import Finding, Kind, Triple
from verifier.spec import Instance
from verifier.terms.atoms import Application
from verifier.terms.formulas import Formula, all_of, implies, within
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model, atoms_in
from verifier.trace.contents import promised
from verifier.trace.control import Group
from verifier.trace.records import Dimensions, Dispatch
from verifier.witness import tuning
from verifier.witness.findings import Scene, memory_cost
from verifier.witness.shrinker import minimise
from verifier.witness.small_sizes import small_sizes
from verifier.witness.thread_simulator import ThreadSimulator, Watch
from verifier.witness.thread_watch import Crew, Suspicion
from verifier.witness.trials import DISTINCT, PLAIN, Trial, run_at


class ThreadFaults:
    def __init__(self, run: Run, instance: Instance) -> None:
        self._run, self._instance = run, instance
        self._written = {each.region.key for each in run.trace.accesses if each.is_write and each.dispatch}
        self._budget = [tuning.MAX_WATCHED_INSTRUCTIONS]

    def smallest(self, situation: Situation) -> Model | None:
        run, problem, found = self._run, situation.problem, situation.outcome
        problem = problem.narrowed(all_of(self._promises(problem)))
        if isinstance(found, Model) and not problem.is_met(found):
            found = problem.solve(4 * tuning.CANDIDATE_EFFORT)
        if not isinstance(found, Model):  # with the sizes fixed, little is left that is not linear
            sizes = small_sizes(run, situation.path)[: tuning.PINNED_THREAD_SIZES]
            pinnings = ({v: each.value(v.poly) for v in run.domain.sizes.values()} for each in sizes)
            answers = (problem.solve(tuning.CANDIDATE_EFFORT, pinned=each) for each in pinnings)
            found = next((each for each in answers if isinstance(each, Model)), found)
        if not isinstance(found, Model) or self._budget[0] <= 0:
            return None
        return minimise(problem, found, memory_cost(run, situation.path), run.domain.chosen)

    def _promises(self, problem: Problem) -> Iterator[Formula]:
        """What the spec says of each element in the problem. A path has that only for its own loads."""
        for buffer in self._run.domain.buffers.values():
            elements = buffer.region.elements
            first = elements.readers.get(elements.size) if elements and elements.is_integer else None
            for atom in atoms_in(problem.formulas) if first else ():
                if isinstance(atom, Application) and atom.function is first:
                    (offset,) = atom.arguments
                    yield implies(
                        within(0, offset, buffer.size - 1), promised(buffer.region, offset, atom.poly, True)
                    )

    def confirmed(
        self,
        suspicion: Suspicion,
        situation: Situation,
        dispatch: Dispatch | None,
        model: Model,
        accepts: Callable[[Trial], bool] = lambda _: True,
    ) -> Finding | None:
        """More threads are run only where those that were left out might have mattered."""
        for crew in _crews(suspicion, situation, dispatch, model):
            for filling in (PLAIN, DISTINCT):
                watch = Watch(suspicion, crew, self._written, self._budget)
                trial = run_at(
                    self._run, self._instance, model, partial(ThreadSimulator, watch=watch), filling
                )
                if trial and (failed := trial.wanted) and (seen := watch.seen):
                    if not accepts(trial):
                        return None
                    scene, fault = Scene(trial.run, self._instance, trial.model), failed.explain(trial.model)
                    finding = scene.finding(failed.kind, failed.site, fault, failed.path, failed.dispatch)
                    return replace(finding, thread=seen.thread, other=seen.other)
                if not watch.saw_equal_stores:
                    break
            if not watch.is_blurred or self._budget[0] <= 0:
                break
        return None


def _crews(
    suspicion: Suspicion, situation: Situation, dispatch: Dispatch | None, model: Model
) -> Iterator[Crew | None]:
    """The two threads, their blocks, and then all."""
    if dispatch is None or dispatch.block_index is None or dispatch.thread_index is None:
        yield from ({}, None)
        return

    def at(indices: Dimensions, rename: Callable[[Poly], Poly] = lambda each: each) -> Triple:
        x, y, z = (model.value(rename(each)) for each in indices)
        return x, y, z

    own, theirs = (
        (at(dispatch.block_index, rename), at(dispatch.thread_index, rename))
        for rename in (lambda each: each, lambda each: situation.second.get(each, each))
    )
    if suspicion.kind is Kind.DIVERGENCE and suspicion.group is Group.GRID and own[0] != theirs[0]:
        yield {theirs[0]: [theirs[1]], own[0]: None}  # all of a block must be seen to exit
    else:
        yield {block: [t for b, t in (own, theirs) if b == block] for block in (own[0], theirs[0])}
    yield dict.fromkeys((own[0], theirs[0]))
    yield None
