"""From a spec to the clauses that its guard lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition, branches
from verifier.engine.instances import Progress
from verifier.engine.sizes import Size, depends_only_on, pin, smallest
from verifier.entry.tensor_calls import signature_of
from verifier.frontend.triton.program import PythonProgram
from verifier.questions.hazards import Survey, survey
from verifier.repair import python, tuning
from verifier.repair.advice import Advice, advice_on
from verifier.repair.cpp import Unwritable, write_clauses
from verifier.repair.search import Proposal, Search
from verifier.repair.separation import formula_of
from verifier.repair.sizes import readable_sizes
from verifier.repair.trial import conjunction, rejects_no_more, stand_ins, try_assert, try_clauses
from verifier.results import Place, Result, Verdict
from verifier.spec import Instance, Spec
from verifier.spec.expressions import root_of
from verifier.spec.python_sources import is_python
from verifier.terms import arena
from verifier.terms.formulas import FALSE, at_most, conjuncts, equal
from verifier.terms.traversal import Model, contained
from verifier.witness.findings import witness_of


class Cure(StrEnum):
    NOT_NEEDED = "not-needed"
    GUARD = "guard"
    NOT_A_GUARD = "not-a-guard"
    NOT_FOUND = "not-found"


@dataclass(frozen=True)
class Repair:
    """Clauses under which the code has been compiled and proved."""

    clauses: tuple[str, ...]  # in the source's language; a size is accepted only if all hold
    function: Place  # where they belong
    goes_first: bool  # before all else in that function
    needs: tuple[str, ...]  # sizes that they read and that the guard does not take
    relies_on_buffers: bool  # they could overflow at sizes whose buffers cannot exist
    is_exact: bool  # proved to reject only sizes that fail
    loses: Size | None = None  # a safe size that they reject


@dataclass(frozen=True)
class Suggestion:
    result: Result
    cure: Cure
    repair: Repair | None = None
    reason: str = ""  # why there is no repair
    size: Size | None = None  # that the reason speaks of
    advice: Sequence[Advice] = field(default_factory=tuple)


@arena.arena()
def suggest(spec: Spec, instance: Instance, report: Progress) -> Suggestion:
    return suggest_for(survey(spec, instance, report), report)[0]


def suggest_for(before: Survey, report: Progress) -> tuple[Suggestion, Survey | None]:
    """Also the check of the repaired code, if there is a repair."""
    result = before.outcome
    if result.verdict is Verdict.PROVED:
        return Suggestion(result, Cure.NOT_NEEDED), None
    if result.verdict is Verdict.VACUOUS:
        return Suggestion(result, Cure.NOT_FOUND, reason="no size is accepted as it is"), None
    repairer = _Repairer(before, lambda status, _: report(status, result))
    suggestion = repairer.hopeless() or repairer.repaired()
    return replace(suggestion, advice=tuple(advice_on(before))), repairer.proof


class _Repairer:
    def __init__(self, before: Survey, report: Progress) -> None:
        self._before, self._report = before, report
        self._run, self._domain, self._spec = before.run, before.run.domain, before.run.domain.spec
        self._guards = [
            signature_of(self._spec, before.instance, before.program, name, "guard")
            for name in self._spec.guards
        ]
        self._goes_first = not self._guards or self._guard_faults()
        position = 0 if self._goes_first else -1
        home = self._guards[position] if self._guards else self._domain.declared
        name = self._spec.guards[position] if self._guards else self._spec.entry
        self._place = replace(home.place, function=name)  # an adapter stands at the user's function
        self._sizes = readable_sizes(self._domain, self._guards, home)
        if isinstance(before.program, PythonProgram):
            self._sizes = {
                size: spelling
                for size, spelling in self._sizes.items()
                if size.name in self._spec.names or root_of(spelling.text) in before.program.lowered.arguments
            }
        self._has_learnt = False
        self.proof: Survey | None = None

    def _refusal(self, cure: Cure, reason: str, size: Size | None = None) -> Suggestion:
        return Suggestion(self._before.outcome, cure, reason=reason, size=size)

    def hopeless(self) -> Suggestion | None:
        for finding in self._before.outcome.findings:
            if finding.clause == "must_accept":
                reason = "the guard rejects a size that must_accept names, and no further clause undoes that"
                return self._refusal(Cure.NOT_A_GUARD, reason, finding.witness)
        clause = self._spec.must_accept
        required = self._domain.translator().condition(clause) if clause else FALSE
        for hazard in self._before.hazards if clause else ():
            if decide(hazard.path.branch(required), hazard.goal, Effort.ROUGH) is PROVED:
                continue
            model = smallest(self._run, hazard.path, required, ~hazard.goal)
            if model and self._before.confirms(hazard, model):
                reason = "the code fails at a size that must_accept names, so no guard may reject it"
                return self._refusal(Cure.NOT_A_GUARD, reason, witness_of(self._run, model))
        if self._run.accepted is None and self._before.outcome.findings:
            return self._refusal(Cure.NOT_A_GUARD, "the code fails at every size that it does not reject")
        return None

    def repaired(self) -> Suggestion:
        accepted = self._run.accepted
        if accepted is None or not self._before.outcome.findings:
            return self._refusal(Cure.NOT_FOUND, "no size is known to fail; see what is undecided")
        self._report("searching for clauses", None)
        search, tried = Search(self._before, accepted, self._sizes), []
        reason = "no short clause was found that rejects every failing size"
        if hidden := [name for name in self._spec.free if self._domain.sizes[name] not in self._sizes]:
            reason += f"; a clause can read {', '.join(hidden)} only if [names] says how"
        failure = self._refusal(Cure.NOT_FOUND, reason)
        for strategy in (search.exact, search.lossy, search.by_limits):
            for _ in range(tuning.TRIALS):
                proposal = strategy()
                if proposal is None or not proposal.clauses or proposal.clauses in tried:
                    break
                tried.append(proposal.clauses)
                found = self._triviality(accepted, proposal) or self._attempt(accepted, search, proposal)
                if found.cure is not Cure.NOT_FOUND:
                    return found
                failure = found
                if not self._has_learnt:
                    break
        return failure

    def _attempt(self, accepted: PathCondition, search: Search, proposal: Proposal) -> Suggestion:
        """A fault that the compiled clauses let through becomes an example for the search."""
        self._report("proving the code under the clauses", None)
        reason, self._has_learnt = "the clauses that were found cannot be written without overflow", False
        for repair, trial in self._trials(accepted, proposal):
            if trial.outcome.verdict is Verdict.PROVED:
                lost = None if repair.is_exact else search.lost_by(proposal.clauses)
                loses = None if lost is None else {each.name: value for each, value in lost.items()}
                self.proof = trial
                return Suggestion(self._before.outcome, Cure.GUARD, replace(repair, loses=loses))
            reason = "clauses were found, but the code could not be proved under them"
            reason += "".join(f": {place.reason}" for place in trial.outcome.undecided[:1])
            for size in (pin(self._run, finding.witness) for finding in trial.outcome.findings):
                self._has_learnt |= search.examine({each: size[each] for each in self._sizes})
        return self._refusal(Cure.NOT_FOUND, reason)

    def _triviality(self, accepted: PathCondition, proposal: Proposal) -> Suggestion | None:
        """`n <= 1` cures most faults, and is no repair."""
        left = accepted.branch(formula_of(proposal.clauses))
        cure = Cure.NOT_A_GUARD if proposal.is_exact else Cure.NOT_FOUND
        subject = "a guard would have to reject" if proposal.is_exact else "the only clauses found reject"
        if (example := decide(left, FALSE, Effort.ROUGH)) is PROVED:
            return self._refusal(cure, f"{subject} every size")
        for variable in self._sizes:
            # `dilation == 1` is a fair demand, where it is exact.
            is_extent = variable in contained(self._domain.total_bytes) or not self._domain.buffers
            bounds = {"<= 1": at_most(variable.poly, 1)} if is_extent or not proposal.is_exact else {}
            if isinstance(example, Model) and not proposal.is_exact:
                value = example.value(variable.poly)
                bounds[f"= {value}"] = equal(variable.poly, value)
            for text, bound in bounds.items() if variable.range[1] > 1 else ():
                is_forced = decide(left, bound, Effort.ROUGH) is PROVED
                if is_forced and isinstance(decide(accepted, bound, Effort.ROUGH), Model):
                    return self._refusal(
                        cure, f"{subject} all but {variable.name} {text}, which is no repair"
                    )
        return None

    def _trials(self, accepted: PathCondition, proposal: Proposal) -> Iterator[tuple[Repair, Survey]]:
        """First written to be safe for any values; then, more simply, for those whose buffers can exist."""
        clauses, guard = proposal.clauses, formula_of(proposal.clauses)
        goes_first, tried, sizes = self._goes_first, set(), self._sizes
        needs = tuple(each.name for each in sizes if each in contained(guard) and not sizes[each].is_at_hand)
        if is_python(self._spec.source):
            written = python.write_clauses(clauses, self._assumed(), sizes)
            trial = try_assert(self._before, python.conjunction(written), self._report)
            is_exact = proposal.is_exact and rejects_no_more(trial, self._before, accepted, guard)
            yield Repair(tuple(written), self._place, True, (), False, is_exact), trial
            return
        for root in (self._assumed(), self._domain.path):
            known = root if goes_first else self._past_guards(root)
            try:
                condition = conjunction(write_clauses(clauses, known, stand_ins(sizes)))
            except Unwritable:
                continue
            if condition not in tried:
                tried.add(condition)
                trial = try_clauses(self._before, condition, sizes, goes_first, self._report)
                is_exact = proposal.is_exact and rejects_no_more(trial, self._before, accepted, guard)
                texts = tuple(write_clauses(clauses, known, sizes))
                yield (
                    Repair(texts, self._place, goes_first, needs, root is self._domain.path, is_exact),
                    trial,
                )

    def _guard_faults(self) -> bool:
        """Whether some fault comes before the guard's answer."""
        names = {guard.place.function for guard in self._guards}
        findings = self._before.outcome.findings
        return any(place.function in names for finding in findings for place in finding.stack[-1:])

    def _assumed(self) -> PathCondition:
        """The domain, but with buffers of any size."""
        path = PathCondition()
        for assumption in self._spec.assume:
            path = path.given(self._domain.translator(path).condition(assumption))
        return path

    def _past_guards(self, path: PathCondition) -> PathCondition:
        for rejection in self._run.trace.rejections:
            for test in conjuncts(~branches(rejection.path.steps())):
                path = path.branch(test) if depends_only_on(test, self._sizes) else path
        return path
