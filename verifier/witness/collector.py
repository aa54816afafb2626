"""Turns a model that breaks an obligation into a finding with a small, confirmed witness."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from verifier.decide.ladder import problem_at
from verifier.decide.outcomes import Proved, Unknown
from verifier.decide.path import PathCondition
from verifier.decide.problem import Problem
from verifier.entry.run import Run
from verifier.results import ARITHMETIC_KINDS, Finding, Kind, Place
from verifier.spec import Instance
from verifier.terms.formulas import Formula, all_of, at_most, less
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model, atoms_in, contained
from verifier.trace.records import Obligation
from verifier.trace.sites import Site
from verifier.witness import tuning
from verifier.witness.findings import Scene, memory_cost, witness_of
from verifier.witness.followers import Followers, are_kin, as_one_cause
from verifier.witness.local.failures import Failures
from verifier.witness.queues import late_witness
from verifier.witness.shrinker import minimise
from verifier.witness.trials import shrunk, trials
from verifier.witness.validation import Dependence, Objection, objection_to


class Cause(NamedTuple):
    """Faults with the same cause are reported once."""

    kind: Kind | None
    file: str
    line: int
    column: int
    rule: str = ""
    stack: tuple[Place, ...] = ()  # only in an exhaustive check


def size_of(memory_bytes: int, witness: Sequence[int]) -> tuple[int, ...]:
    return memory_bytes, *(2 * abs(value) + (value < 0) for value in witness)


class Witnesses:
    """Keeps the smallest finding at each place."""

    def __init__(self, run: Run, instance: Instance) -> None:
        self._run, self._instance = run, instance
        self.findings: dict[Cause, Finding] = {}
        self._is_exhaustive = run.trace.unassumed is not None
        self._needs_only_places = run.options.groups_faults and not self._is_exhaustive
        self._beneath: dict[Cause, tuple[Cause, Finding]] = {}  # with the finding that each follows
        self._failed: dict[Obligation, Cause] = {}
        self._failures, self._searched = Failures(run), dict[Obligation, int]()

    def __contains__(self, cause: Cause) -> bool:
        """Whether the place is known to fail."""
        return cause in self.findings or cause in self._beneath

    def grouped(self) -> list[Finding]:
        """The findings, each with the places that follow it."""
        groups = {cause: [finding] for cause, finding in self.findings.items()}
        for cause, (leader, finding) in self._beneath.items():
            if cause not in self.findings and leader in groups:
                groups[leader].append(finding)
        return [each for group in groups.values() for each in as_one_cause(self._run, group)]

    def adopt_followers(self, other: Witnesses) -> None:
        """Those of a check after an earlier call, whose findings are already here."""
        self._beneath = other._beneath | self._beneath

    def shares_sizes(self, obligation: Obligation, path: PathCondition) -> bool:
        """List a narrow integer beneath a finding at whose sizes it fails, unless far less shows it."""
        if obligation.kind not in ARITHMETIC_KINDS or self.cause_of(obligation) in self.findings:
            return False
        if not self._run.trace.assumes(obligation.kind, obligation.site):
            return False  # a baseline compares this place's own smallest sizes
        shared = self._at_a_witness(obligation)
        if shared is None:
            return False
        cost, most = memory_cost(self._run, path), self.findings[shared[0]].memory_bytes
        smaller = problem_at(path, less(2 * cost, most)).narrowed(~obligation.goal)
        if smaller.probe(4 * tuning.CANDIDATE_PROBES) or isinstance(
            smaller.solve(tuning.CANDIDATE_EFFORT), Model
        ):
            return False
        self._put_beneath(obligation, *shared)
        return True

    def joins_its_place(self, obligation: Obligation) -> bool:
        """In a scan, leave an obligation to its place if that is known to fail. A baseline asks for more."""
        cause = self.cause_of(obligation)
        if cause not in self or not self._needs_only_places:
            return False
        self._failed[obligation] = cause if cause in self.findings else self._beneath[cause][0]
        return True

    def follows(self, obligation: Obligation) -> bool:
        """List an undecided place beneath a finding, if it fails where that does."""
        cause = self.cause_of(obligation)
        twin = next((each for each in self._failed if self.cause_of(each) == cause), None)
        if twin and self._needs_only_places:  # a wrap that is used here has been filed under its origin
            self._failed[obligation] = self._failed[twin]
            return True
        if cause in self or (found := self._at_a_witness(obligation)) is None:
            return False
        leader, model = found
        is_compared = not self._run.trace.assumes(obligation.kind, obligation.site)  # with a baseline
        path = Followers(self._run, self._failed).unchecked(obligation.path) if is_compared else None
        if path is None or self.confirm(obligation, path, model):
            self._put_beneath(obligation, leader, model)
        return True

    def search(self, obligation: Obligation, path: PathCondition, limits: tuning.Search) -> bool:
        """Whether the local search finds it to fail. No search is made twice."""
        if self._searched.get(obligation, 0) >= limits.work or self.cause_of(obligation) in self:
            return False
        self._searched[obligation] = limits.work
        groups = self._run.options.groups_faults
        leaders = [each for each in self._failed if groups and are_kin(each.kind, obligation.kind)]
        if (failure := self._failures.of(obligation, path, leaders, limits)) is None:
            return False
        plain = Model(failure.model.variables, failure.model.points)
        if failure.leader:
            self._put_beneath(obligation, self._failed[failure.leader], failure.model)
        elif self._needs_no_approximation(path, ~obligation.goal, plain):  # so the solver can shrink it
            self.confirm(obligation, path, plain)
        else:
            self.add_at(obligation, failure.model)
        return True

    def _needs_no_approximation(self, path: PathCondition, bad: Formula, model: Model) -> bool:
        return (
            problem_at(path, bad).is_met(model)
            and not Dependence(model).of_formula(all_of([bad, *path.facts()]))
            and not objection_to(path, bad, model, self._run.trace)
        )

    def _kin_of(self, obligation: Obligation) -> list[Cause]:
        kin = (
            x for x in self.findings if self._run.options.groups_faults and are_kin(x.kind, obligation.kind)
        )
        return sorted(kin, key=lambda each: finding_size(self.findings[each]))

    def _at_a_witness(self, obligation: Obligation) -> tuple[Cause, Model] | None:
        if not (kin := self._kin_of(obligation)):
            return None
        followers = Followers(self._run, self._failed)
        for cause in kin:
            if model := followers.fails_at(obligation, self.findings[cause].witness):
                return cause, model
        return None

    def _put_beneath(self, obligation: Obligation, leader: Cause, model: Model) -> None:
        self._failed[obligation] = leader
        if (cause := self.cause_of(obligation)) not in self._beneath:
            self._beneath[cause] = leader, _finding(Scene(self._run, self._instance, model), obligation)

    def cause_at(self, kind: Kind | None, site: Site, rule: str = "") -> Cause:
        return self._cause(kind, site.user_frames(), rule)

    def cause_of(self, obligation: Obligation) -> Cause:
        has_rules = obligation.kind in (Kind.LAUNCH, Kind.INVALID_CALL)
        rule = obligation.explain(Model()).rule if has_rules else ""
        return self.cause_at(obligation.kind, obligation.site, rule)

    def _cause(self, kind: Kind | None, stack: tuple[Place, ...], rule: str) -> Cause:
        place = stack[0]
        return Cause(kind, place.file, place.line, place.column, rule, stack if self._is_exhaustive else ())

    def add(self, finding: Finding) -> Cause:
        key = self._cause(finding.kind, finding.stack, finding.rule)
        if finding.access and finding.kind is Kind.UNCOVERED:
            key = Cause(finding.kind, f"{finding.access.mode} {finding.access.buffer}", 0, 0)
        self.findings[key] = min(self.findings.get(key, finding), finding, key=finding_size)
        return key

    def confirm(self, obligation: Obligation, path: PathCondition, model: Model) -> Objection | None:
        """Add the finding, or say why the model shows none."""
        run, bad = self._run, ~obligation.goal
        problem, model = self._preferred(problem_at(path, bad), model)
        cost, fault = memory_cost(run, path), obligation.explain(model)
        cause = self.cause_at(fault.kind or obligation.kind, fault.site or obligation.site, fault.rule)
        if earlier := self.findings.get(cause):
            self._failed[obligation] = cause
            problem = problem.restricted(at_most(cost, earlier.memory_bytes))
            # The same cause again is worth shrinking only if it has a smaller witness.
            other: Model | Proved | Unknown | None = problem.probe(tuning.CANDIDATE_PROBES)
            if not isinstance(other, Model) or self._size_at(other, cost) >= finding_size(earlier):
                other = problem.solve(tuning.CANDIDATE_EFFORT, [less(cost, earlier.memory_bytes)])
            if not isinstance(other, Model):
                return None
            model = other
        smallest = minimise(problem, model, cost, run.domain.chosen)
        first = objection_to(path, bad, smallest, run.trace)
        if first is None:
            self.add_at(obligation, smallest)
            return None
        others = problem.samples(tuning.OTHER_CANDIDATES)
        if self.confirm_by_running(obligation, [smallest]):
            return None
        for candidate in sorted((model, *others), key=lambda each: each.value(cost)):
            if objection_to(path, bad, candidate, run.trace) is None:
                self.add_at(obligation, candidate)
                return None
        if self.confirm_by_running(obligation, others):
            return None
        sizes = ", ".join(f"{name}={value}" for name, value in witness_of(run, smallest).items())
        return first._replace(reason=f"this may fail{sizes and ' at '}{sizes}, but {first.reason}")

    def _preferred(self, problem: Problem, model: Model) -> tuple[Problem, Model]:
        """The part of the problem that needs no approximation and no unaligned base, if it has a model."""
        atoms = set(atoms_in(problem.formulas))
        for preferences in (self._run.trace.preferences, self._run.domain.bases_at({})):
            wishes = [each for each in preferences if contained(each) <= atoms]
            narrower = problem.restricted(*wishes) if wishes else problem
            found = (
                model
                if narrower.is_met(model) or not wishes
                else narrower.probe(4 * tuning.CANDIDATE_PROBES)
                or narrower.solve(8 * tuning.CANDIDATE_EFFORT)
            )
            problem, model = (narrower, found) if isinstance(found, Model) else (problem, model)
        return problem, model

    def runs_clean(self, model: Model) -> bool:
        """Whether every thread could be run at the model's sizes, and none failed."""
        trial = next(trials(self._run, self._instance, model, lambda _: True), None)
        return trial is not None and trial.wanted is None

    def add_at(self, obligation: Obligation, model: Model) -> None:
        """For a witness that has been confirmed."""
        self._failed[obligation] = self.add(_finding(Scene(self._run, self._instance, model), obligation))

    def add_if_late_in_a_queue(self, obligation: Obligation) -> bool:
        model = late_witness(self._run, obligation)
        if model:
            self.add_at(obligation, model)
        return model is not None

    def _size_at(self, model: Model, cost: Poly) -> tuple[int, ...]:
        return size_of(model.value(cost), [*witness_of(self._run, model).values()])

    def confirm_by_running(self, obligation: Obligation, candidates: Sequence[Model]) -> bool:
        return self.find_by_running({self.cause_of(obligation)}, candidates)

    def find_by_running(self, wanted: Collection[Cause], candidates: Sequence[Model]) -> bool:
        """Run every thread at each candidate's sizes, until one of these faults shows."""
        distinct = {tuple(witness_of(self._run, each).values()): each for each in candidates}
        for number, candidate in enumerate(distinct.values()):
            runs = trials(self._run, self._instance, candidate, lambda x: self.cause_of(x) in wanted)
            for trial in islice(runs, None if number < tuning.CANDIDATES_WITH_EVERY_FILLING else 1):
                if trial.wanted:
                    least = shrunk(trial, self._instance, partial(self._is_like, trial.wanted))
                    assert least.wanted
                    self.add(_finding(Scene(least.run, self._instance, least.model), least.wanted))
                    return True
        return False

    def _is_like(self, a: Obligation, b: Obligation) -> bool:
        return self.cause_of(a) == self.cause_of(b)


def finding_size(finding: Finding) -> tuple[int, ...]:
    return size_of(finding.memory_bytes, [*finding.witness.values()])


def _finding(scene: Scene, obligation: Obligation) -> Finding:
    fault = obligation.explain(scene.model)
    return scene.finding(obligation.kind, obligation.site, fault, obligation.path, obligation.dispatch)
