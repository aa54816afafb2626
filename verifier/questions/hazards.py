"""What a check could not prove, kept as terms so that it can be asked about at any size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from verifier.checks.coverage.claims import Coverage, Covering
from verifier.checks.idle_wraps import without_idle_wraps
from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED, UNKNOWN, Proved, Unknown
from verifier.decide.path import PathCondition
from verifier.engine.instances import Progress
from verifier.engine.sizes import Pinned, reaches
from verifier.engine.verification import Verification
from verifier.entry.builds import compile_spec
from verifier.entry.run import Run, RunOptions, run_program
from verifier.results import Kind
from verifier.spec import Instance, Spec
from verifier.terms.formulas import FALSE, Formula
from verifier.terms.traversal import Model
from verifier.trace.records import Dispatch, Obligation
from verifier.witness.validation import objection_to


@dataclass(eq=False)
class Hazard:
    """The code is safe at a size unless some hazard's path is taken with its goal false."""

    path: PathCondition
    goal: Formula
    dispatch: Dispatch | None = None
    coverage: Covering | None = None  # then a false goal says only that the element may be missed
    is_unsupported: bool = False  # code that is not modelled
    is_rough: bool = False  # its goal may also be false where nothing fails


@dataclass(frozen=True)
class Failure:
    hazard: Hazard
    model: Model


class Survey(Verification):
    """A finished check of one instance."""

    def __init__(self, run: Run, instance: Instance, report: Progress) -> None:
        super().__init__(run, instance, report)
        self.run, self.instance, self.program = run, instance, run.program
        self._asked = list(self._scheduler.waiting)
        self.outcome = self.conclude()

    @cached_property
    def hazards(self) -> list[Hazard]:
        hazards = [
            Hazard(self._scheduler.stores.informed(each.path, each.goal), each.goal, each.dispatch)
            for each in self._asked
            if each in self._scheduler.failing or self._was_excused(each)
        ]
        hazards += self._coverage_hazards()
        for claim in self._scheduler.open_claims:
            hazards.append(Hazard(claim.path, claim.goal, claim.use.obligation.dispatch, claim.covering))
        hazards += (
            Hazard(each.joint_path, each.goal, dispatch) for each, dispatch in self._threads.confirmed
        )
        hazards += (
            Hazard(each.joint_path, each.goal, is_rough=True) for each in self._threads.other_situations()
        )
        if self._depends_on_history:
            hazards.append(Hazard(self.run.domain.path, FALSE, is_unsupported=True))
        if any(place.kind is None for place in self.outcome.undecided):
            hazards += (
                Hazard(unsupported.path, FALSE, is_unsupported=True)
                for unsupported in self.run.trace.unsupported
            )
        return hazards

    def _was_excused(self, obligation: Obligation) -> bool:
        """After a wrap that is a finding, the check looks only at sizes where it does not happen."""
        if not any(each.easier for each in self._scheduler.failing):
            return False
        goal = without_idle_wraps(obligation.path, obligation.goal)
        return decide(obligation.path, goal, Effort.ROUGH) is not PROVED

    def _coverage_hazards(self) -> Iterator[Hazard]:
        kinds = [each.kind for each in self.outcome.findings] + [each.kind for each in self.outcome.undecided]
        for buffer in self.run.domain.buffers.values() if Kind.UNCOVERED in kinds else ():
            for is_write in buffer.declaration.owed:
                coverage = Coverage(self.run, buffer, is_write)
                path, goal = coverage.obligation()
                if decide(path, goal, Effort.ROUGH) is not PROVED:
                    dispatch = next(
                        (access.dispatch for access in coverage.accesses if access.dispatch), None
                    )
                    yield Hazard(path, goal, dispatch, coverage)

    def failure_at(self, pinned: Pinned) -> Failure | Proved | Unknown:
        """A confirmed fault at this size. `PROVED` is a proof that there is none."""
        answer: Proved | Unknown = PROVED
        for hazard in self.hazards:
            found = reaches(hazard.path, pinned, ~hazard.goal)
            if isinstance(found, Model) and self.confirms(hazard, found):
                return Failure(hazard, found)
            if found is not PROVED:
                answer = UNKNOWN
        return answer

    def confirms(self, hazard: Hazard, model: Model) -> bool:
        if (
            hazard.is_unsupported
            or hazard.is_rough
            or objection_to(hazard.path, ~hazard.goal, model, self.run.trace)
        ):
            return False
        coverage = hazard.coverage
        if coverage is None:
            return True
        pinned = {each: model.value(each.poly) for each in (*self.run.domain.chosen, *coverage.coordinates)}
        return not self.has_unsupported and all(
            reaches(access.path, pinned, coverage.overlap(access)) is PROVED for access in coverage.accesses
        )

    @property
    def has_unsupported(self) -> bool:
        return any(hazard.is_unsupported for hazard in self.hazards)


def survey(
    spec: Spec, instance: Instance, report: Progress = lambda *_: None, *, exhaustive: bool = False
) -> Survey:
    """`exhaustive` is as in `verify`."""
    report("compiling", None)
    program = compile_spec(spec, instance)
    options = RunOptions(frozenset() if exhaustive else None, lambda name: report(f"executing {name}", None))
    while True:
        report("executing", None)
        found = Survey(run_program(spec, instance, program, options), instance, report)
        if options.unassumed is None or found.failed <= options.unassumed:
            return found
        options = options._replace(unassumed=options.unassumed | found.failed)
