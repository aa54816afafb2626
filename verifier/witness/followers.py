"""Finds places that fail where a finding does, such as `row * cols + col` after `row * cols`.

A check takes each fault to end its thread, so it asks whether the sum overflows where the product just fits.
That is hard to decide, and a GPU does not stop there.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from verifier.decide.ladder import problem_at
from verifier.decide.path import PathCondition
from verifier.entry.run import Run
from verifier.results import ARITHMETIC_KINDS, Finding, Kind, Place
from verifier.terms.formulas import TRUE, Connective, Formula, all_of, any_of, conjuncts
from verifier.terms.traversal import Model
from verifier.trace.records import Obligation
from verifier.witness import tuning
from verifier.witness.findings import pinned_at
from verifier.witness.validation import objection_to


def are_kin(a: Kind | None, b: Kind | None) -> bool:
    return a is b or {a, b} <= ARITHMETIC_KINDS


def as_one_cause(run: Run, findings: Sequence[Finding]) -> list[Finding]:
    """The first, with the others' places beneath it.

    An exhaustive check keeps them all, each naming the others, since a baseline compares each one's sizes.
    """
    places = dict.fromkeys(place for each in findings for place in (place_of(each), *each.related))
    kept = findings[:1] if run.trace.unassumed is None else findings
    return [replace(each, related=tuple(x for x in places if x != place_of(each))) for each in kept]


def place_of(finding: Finding) -> Place:
    return Place(finding.file, finding.line, finding.column, finding.function)


class Followers:
    def __init__(self, run: Run, failed: Collection[Obligation]) -> None:
        """`failed` are the obligations that are known to fail."""
        self._run = run
        self._waived = {part for each in failed for part in conjuncts(each.goal)}
        self._weaker: dict[Formula, Formula] = {}
        self._rebuilt: dict[PathCondition, PathCondition] = {}

    def fails_at(self, obligation: Obligation, witness: Mapping[str, int], effort: int = 0) -> Model | None:
        """A thread in which it fails at these sizes, if no fault before it ends the run.

        With an effort, the solver is asked where the probes miss.
        """
        path, bad, pinned = self.unchecked(obligation.path), ~obligation.goal, pinned_at(self._run, witness)
        problem = problem_at(path).narrowed(bad)
        model = problem.probe(tuning.FOLLOWER_PROBES, pinned) or (
            effort and problem.solve(effort, (), pinned)
        )
        return (
            model
            if isinstance(model, Model) and not objection_to(path, bad, model, self._run.trace)
            else None
        )

    def unchecked(self, path: PathCondition) -> PathCondition:
        """The same path, on which the failed obligations are not taken to hold."""
        steps = path.steps()
        rebuilt = (steps[0].parent if steps else None) or path
        for step in steps:
            if step not in self._rebuilt:
                fact = step.fact if step.is_branch else self._weak(step.fact)
                if rebuilt is step.parent and fact is step.fact:
                    self._rebuilt[step] = step
                elif step.iteration:
                    self._rebuilt[step] = PathCondition(rebuilt, iteration=step.iteration)
                else:
                    self._rebuilt[step] = rebuilt.step(fact, step.is_branch)
            rebuilt = self._rebuilt[step]
        return rebuilt

    def _weak(self, fact: Formula) -> Formula:
        if fact in self._waived:
            return TRUE
        if isinstance(fact, Connective) and fact not in self._weaker:
            self._weaker[fact] = (all_of if fact.is_and else any_of)(map(self._weak, fact.parts))
        return self._weaker.get(fact, fact)
