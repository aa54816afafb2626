"""Searches for clauses under which no hazard is left, learning from each size that they get wrong."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED, UNKNOWN, Proved, Unknown
from verifier.decide.path import PathCondition, branches
from verifier.engine.sizes import Pinned, depends_only_on, is_accepted, pin, shrunk, smallest
from verifier.questions.hazards import Failure, Survey
from verifier.repair import tuning
from verifier.repair.legibility import can_be_written, weight
from verifier.repair.literals import divisibilities, round_limits, suggested_by
from verifier.repair.powers import is_power_of_two
from verifier.repair.regions import failing_region
from verifier.repair.separation import Clause, Examples, formula_of, separate
from verifier.terms.atoms import Variable
from verifier.terms.formulas import FALSE, Comparison, Formula, any_of, conjuncts
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model


@dataclass(frozen=True)
class Proposal:
    clauses: Sequence[Clause]
    is_exact: bool

    @property
    def weight(self) -> int:
        return sum(weight(literal) for clause in self.clauses for literal in clause)


class Search:
    def __init__(self, survey: Survey, accepted: PathCondition, visible: Collection[Variable]) -> None:
        """`visible` are the sizes that a guard can read."""
        self._survey, self._accepted, self._visible = survey, accepted, visible
        self._domain = domain = survey.run.domain
        self._examples = Examples()
        self._regions: list[Formula] = []  # every size in these fails
        self._unexplained = 0  # failing sizes that gave no such region
        self._offers_edges = True
        clause = domain.spec.must_accept
        self._required = domain.translator().condition(clause) if clause else FALSE
        tests = conjuncts(branches(accepted.steps()))
        self._context = domain.path
        for test in tests:
            self._context = self._context.branch(test) if depends_only_on(test, visible) else self._context
        witnesses = (Model(pin(survey.run, each.witness)) for each in survey.outcome.findings)
        for model in (*problem_at(accepted).samples(tuning.SAMPLES), *witnesses):
            self.examine(self._pinned(model))

    def exact(self) -> Proposal | None:
        """Clauses that lose no safe size that is known, if there are any."""
        plain = self._lossless()
        found = [plain] if plain else []
        if not plain or not plain.is_exact or len(plain.clauses) > tuning.FEW_CLAUSES:
            # Tried apart, since such a test fits a few examples too easily.
            powers = [is_power_of_two(size) for size in self._visible if self._seems_a_power(size)]
            found += self._lossless_with([*self._examples.literals, *powers]) if powers else ()
        if plain and any(weight(each) > tuning.EASY_WEIGHT for clause in plain.clauses for each in clause):
            found += self._lossless_with(
                [each for each in self._examples.literals if weight(each) <= tuning.EASY_WEIGHT]
            )
        return min(found, key=lambda each: (not each.is_exact, each.weight), default=None)

    def _lossless_with(self, literals: Iterable[Formula]) -> list[Proposal]:
        kept, self._examples.literals = self._examples.literals, dict.fromkeys(literals)
        self._offers_edges = False
        proposal = self._lossless(looks_further=False)
        self._examples.literals, self._offers_edges = kept, True
        return [proposal] if proposal else []

    def _lossless(self, looks_further: bool = True) -> Proposal | None:
        best, unseen = None, self._survey.hazards[: tuning.MAX_REGIONS * looks_further]
        for _ in range(tuning.EXACT_ROUNDS):
            clauses = separate(self._examples, may_lose=False)
            while clauses is None and unseen:  # another fault may have the simpler edge
                hazard = unseen.pop()
                if isinstance(model := decide(hazard.path, hazard.goal, Effort.ROUGH), Model):
                    self._add_failure(Failure(hazard, model))
                    clauses = separate(self._examples, may_lose=False)
            if clauses is None or len(clauses) > tuning.MAX_CLAUSES:
                return None
            if self._learns_from(clauses, shrink=False):
                continue
            best = Proposal(clauses, is_exact=False)
            found = self._rejected_without_cause(clauses)
            if found is PROVED:
                return Proposal(clauses, is_exact=True)
            if not isinstance(found, Model) or not self.examine(self._pinned(found)):
                break
            if self._unexplained > tuning.MAX_UNEXPLAINED:
                break
        return best

    def _seems_a_power(self, size: Variable) -> bool:
        safe, failing = (
            {model.value(size.poly) for model in models}
            for models in (self._examples.safe, self._examples.failing)
        )
        has_others = any(value > 1 and value.bit_count() > 1 for value in failing)
        return has_others and all(value > 0 and value.bit_count() == 1 for value in safe)

    def by_limits(self) -> Proposal | None:
        """The last resort, and the easiest to prove: nothing but round limits."""
        self._examples.literals.clear()
        self._offers_edges = False
        return self.lossy()

    def lossy(self) -> Proposal | None:
        for model in self._examples.failing:
            self._offer(round_limits(self._measures(), model))
        sound: list[list[Clause]] = []
        for _ in range(tuning.LOSSY_ROUNDS):
            clauses = separate(self._examples, may_lose=True)
            if clauses is None or clauses in sound:
                break
            if not self._learns_from(clauses, shrink=True):
                sound.append(clauses)
                for clause in clauses:  # what it loses may speak for another choice
                    for model in problem_at(self._accepted, ~any_of(clause)).samples(tuning.SAMPLES // 2):
                        self.examine(self._pinned(model))
        short = [clauses for clauses in sound if len(clauses) <= tuning.MAX_CLAUSES]
        return Proposal(min(reversed(short), key=self._losses), is_exact=False) if short else None

    def _losses(self, clauses: Sequence[Clause]) -> int:
        guard = formula_of(clauses)
        return sum(not model.holds(guard) for model in self._examples.safe)

    def examine(self, pinned: Pinned) -> bool:
        """Make a size an example, if it can be told whether it fails."""
        model = Model(pinned)
        if any(map(model.holds, self._regions)):
            self._examples.failing.append(model)
            return True
        found = self._survey.failure_at(pinned)
        if isinstance(found, Failure):
            self._add_failure(found)
        elif found is PROVED and is_accepted(self._survey.run, pinned):
            self._examples.safe.append(model)
        else:
            return False
        return True

    def lost_by(self, clauses: Sequence[Clause]) -> Pinned | None:
        """A small size that is accepted and safe today, and that the clauses reject."""
        run, guard = self._survey.run, formula_of(clauses)
        path = self._accepted.branch(~guard)
        least = smallest(run, path, ~any_of(self._regions))
        known = [model for model in self._examples.safe if not model.holds(guard)]
        candidates = [*filter(None, [least]), *known, *problem_at(path).samples(tuning.SAMPLES)]
        candidates.sort(key=lambda model: model.value(self._domain.total_bytes))
        safe = (each for each in map(self._pinned, candidates) if self._survey.failure_at(each) is PROVED)
        return next(safe, None)

    def _learns_from(self, clauses: Sequence[Clause], shrink: bool) -> bool:
        """Whether the clauses let a hazard through or reject what must be accepted."""
        guard, is_wrong = formula_of(clauses), False
        for hazard in self._survey.hazards:
            path = hazard.path.branch(guard)
            found: Model | Proved | Unknown = decide(
                path, hazard.goal, Effort.ROUGH if clauses else Effort.PATIENT
            )
            if isinstance(found, Model):
                if shrink:
                    found = shrunk(self._survey.run, problem_at(path, ~hazard.goal), found)
                    self._offer(round_limits(self._measures(), found))
                is_wrong = True
                if not any(found.holds(region) for region in self._regions):
                    self._add_failure(Failure(hazard, found))
                else:
                    self._examples.failing.append(Model(self._pinned(found)))
        if is_wrong or self._required is FALSE:
            return is_wrong
        found = decide(self._domain.path.branch(self._required), guard, Effort.ROUGH)
        if isinstance(found, Model):
            self._examples.required.append(Model(self._pinned(found)))
        return isinstance(found, Model)

    def _rejected_without_cause(self, clauses: Sequence[Clause]) -> Model | Proved | Unknown:
        answer: Proved | Unknown = PROVED
        for clause in clauses:
            path = self._accepted.branch(~any_of(clause))
            found = decide(path, any_of(self._regions))
            if isinstance(found, Model):
                return found
            answer = found if found is UNKNOWN else answer
        return answer

    def _add_failure(self, failure: Failure) -> None:
        size = Model(self._pinned(failure.model))
        self._examples.failing.append(size)
        has_room = len(self._regions) < tuning.MAX_REGIONS and self._unexplained < tuning.MAX_REGIONS
        region = failing_region(self._survey, failure, self._visible) if has_room else None
        if region and self._offers_edges:
            dispatch = failure.hazard.dispatch
            self._offer(
                (*suggested_by(region.formula, size), *divisibilities(dispatch.grid if dispatch else ()))
            )
        if region is None or not region.is_sure:
            self._unexplained += 1
            return
        self._regions.append(region.formula)
        samples = problem_at(self._domain.path, region.formula).samples(tuning.REGION_SAMPLES)
        self._examples.failing += (Model(self._pinned(model)) for model in samples)

    def _offer(self, literals: Iterable[Formula]) -> None:
        known = self._examples.literals
        for literal in literals:
            if literal in known or not depends_only_on(literal, self._visible):
                continue
            if can_be_written(literal, self._context):
                known |= {each: None for each in (literal, ~literal) if isinstance(each, Comparison)}

    def _measures(self) -> list[Poly]:
        """Each size, and each buffer's length."""
        lengths = (each.declaration.size or each.declaration.bytes for each in self._domain.buffers.values())
        translator = self._domain.translator(self._context)
        return [
            *(each.poly for each in self._visible),
            *(translator.number(each).value for each in lengths if each),
        ]

    def _pinned(self, model: Model) -> Pinned:
        return {variable: model.value(variable.poly) for variable in self._visible}
