"""Decides the obligations of a run. All get the cheap methods before any gets the dear ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from enum import IntEnum, auto

from verifier.checks.coverage.exclusions import is_excluded
from verifier.checks.histograms.bounds import Histograms
from verifier.checks.idle_wraps import without_idle_wraps
from verifier.checks.initialisation.claims import Initialisation, LoadClaim
from verifier.checks.loaded_values import Stores
from verifier.checks.precedence import Precedence
from verifier.checks.stored_wraps import stored_wraps
from verifier.decide import audit
from verifier.decide.ladder import Effort, decide, probed
from verifier.decide.outcomes import PROVED, UNKNOWN
from verifier.decide.path import PathCondition, branches
from verifier.decide.slices import sliced
from verifier.engine import tuning
from verifier.entry.run import Run
from verifier.results import ARITHMETIC_KINDS, FaultyPlace, Kind, Verdict
from verifier.targets import TARGETS
from verifier.terms.formulas import TRUE, Formula, all_of
from verifier.terms.traversal import Model
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.records import Obligation
from verifier.witness.collector import Cause, Witnesses
from verifier.witness.first_iterations import in_first_iterations
from verifier.witness.small_sizes import small_sizes
from verifier.witness.trials import renew_allowance
from verifier.witness.tuning import LAST_SEARCH, LONG_SEARCH, SHORT_SEARCH
from verifier.witness.uncovered import Refuter
from verifier.witness.validation import Objection, objection_to

UNSOLVED = Objection("the solver could neither prove this nor find a size that breaks it")
_CUT_SHORT = Objection("the search was cut short, as there are findings; mend those and check again")
_NO_STORE = Objection(
    "no proof was found that a store comes before this read, and no size at which none does"
)


class _Round(IntEnum):
    PROBES = auto()  # concrete points alone, so that a plain bug waits for no proof
    EASY = auto()
    ROUGH = auto()
    THOROUGH = auto()


class Scheduler:
    def __init__(self, run: Run, witnesses: Witnesses) -> None:
        self._run, self._witnesses, self._findings = run, witnesses, witnesses.findings
        self.initialisation = Initialisation(run)
        precedence = Precedence(run.trace, TARGETS[run.domain.spec.target])
        self.stores, recorded = (
            Stores(run.trace, precedence, self.initialisation.where_written),
            run.trace.obligations,
        )
        buffers = [each.region for each in run.domain.buffers.values()]
        self._histograms = Histograms(run.trace, precedence, buffers, self.initialisation.is_written)
        self.proved = Counter(each.kind for each in recorded if each.is_proved)
        self.waiting = [each for each in recorded if not each.is_proved]
        self.waiting += self.initialisation.of_variables()
        self.waiting += stored_wraps(run.trace, self.stores)
        self.waiting.sort(key=lambda each: each.dispatch is not None and each.kind is not Kind.LAUNCH)
        self.failing: list[Obligation] = []  # refuted or undecided
        self.undecided: dict[Cause, tuple[Obligation, Objection]] = {}
        self.open_claims: list[LoadClaim] = []  # refuted or undecided
        self._causes: list[Obligation] = []
        self._setbacks = 0  # attempts that decided nothing
        self._failures = 0  # of the cheap methods, since the first finding

    @property
    def most_effort(self) -> Effort:
        """The longest searches are worth it only while the spec may still be proved."""
        may_pass = not self._findings and (not self.undecided or bool(self._run.domain.spec.waive))
        return Effort.PATIENT if may_pass else Effort.THOROUGH

    @property
    def is_hopeless(self) -> bool:
        """A long search has failed, and nothing more can change the verdict or let the spec pass."""
        is_open = any(
            why is UNSOLVED and key not in self._witnesses and not self._fails_elsewhere(obligation)
            for key, (obligation, why) in self.undecided.items()
        )
        is_open |= self._run.options.hurries
        return bool(self._findings) and is_open and not self._run.domain.spec.waive

    @property
    def _has_open_place(self) -> bool:
        return bool(self._run.trace.unsupported) or any(key not in self._witnesses for key in self.undecided)

    def settle(self, report: Callable[[str], None]) -> None:
        count, has_run = len(self.waiting), False
        for round_ in _Round:
            for obligation in list(self.waiting):
                function = obligation.site.user_frames()[0].function
                report(f"deciding {count - len(self.waiting) + 1} of {count}{function and ', in '}{function}")
                self._attempt(obligation, round_)
                if self._setbacks >= tuning.SETBACKS_BEFORE_RUNNING and not self._findings and not has_run:
                    report("running small sizes")
                    has_run = True
                    self._run_small_sizes(map(self._witnesses.cause_of, self.waiting))
            if round_ is _Round.EASY:
                report("deciding what is written before it is read")
                with audit.purpose(audit.Purpose.COVERAGE):
                    for claim in self.initialisation.of_loads(self._is_open):
                        self._attempt_claim(claim)
                if self.waiting and not self._findings and not has_run:
                    report("running small sizes")
                    self._run_small_sizes(map(self._witnesses.cause_of, self.waiting), tuning.FIRST_SIZES)
        places = [key for key, (each, _) in self.undecided.items() if not self._fails_elsewhere(each)]
        if any(key not in self._witnesses for key in places):
            report("running small sizes")
            self._run_small_sizes(places)

    def _fails_elsewhere(self, obligation: Obligation) -> bool:
        """Whether the verdict stands, and another instance has a finding at this place."""
        place = FaultyPlace.of(obligation.kind, obligation.site.user_frames()[0])
        return bool(self._findings) and place in self._run.options.fails_elsewhere

    def _attempt(self, obligation: Obligation, round_: _Round) -> None:
        earlier = self.waiting[: self.waiting.index(obligation)]
        pending = [each for each in earlier if self._may_cause(each, obligation)]
        path = obligation.path
        for cause in (*(each for each in self._causes if self._may_cause(each, obligation)), *pending):
            assert cause.easier
            path = path.given(cause.easier)
        if round_ > _Round.EASY and any(self._moves(each, obligation) for each in self._causes):
            wraps = (each for each in self._run.trace.obligations if self._moves(each, obligation))
            path = path.given(all_of(each.easier or each.goal for each in wraps))
        if self._fails_without_the_solver(obligation, path, round_):
            self._record(obligation, Verdict.REFUTED)
            return
        if round_ is _Round.PROBES:
            return
        is_idle = self.is_hopeless or self._fails_elsewhere(obligation)
        if round_ is not _Round.EASY and is_idle:
            outcome: Verdict | Objection = _CUT_SHORT
        else:
            is_refuted = round_ is _Round.ROUGH and self._findings
            round_ = _Round.THOROUGH if is_refuted else round_
            with audit.purpose(audit.Purpose.OBLIGATION):
                outcome = self._settle(obligation, path, round_)
            self._setbacks += isinstance(outcome, Objection)
            self._failures += outcome is UNSOLVED and bool(self._findings)
        is_final = round_ is _Round.THOROUGH or outcome is _CUT_SHORT
        is_last_try = is_final or outcome is not UNSOLVED
        if isinstance(outcome, Objection) and (is_last_try or self._findings):
            is_long = is_last_try and not self.is_hopeless and not is_idle
            is_last = is_long and self._run.options.groups_faults and not self._has_open_place
            searches = (LONG_SEARCH, *[LAST_SEARCH] * is_last) if is_long else (SHORT_SEARCH,)
            if self._witnesses.follows(obligation) or any(
                self._witnesses.search(obligation, path, each) for each in searches
            ):
                outcome = Verdict.REFUTED
        if outcome is Verdict.REFUTED or (not pending and (outcome is not UNSOLVED or is_final)):
            self._record(obligation, outcome)

    def _fails_without_the_solver(self, obligation: Obligation, path: PathCondition, round_: _Round) -> bool:
        """Code with one integer that is too narrow mostly has more, which the solver is slow to find."""
        witnesses = self._witnesses
        if round_ is _Round.PROBES:
            return witnesses.shares_sizes(obligation, path) or self._fails_at_a_probe(obligation, path)
        if witnesses.joins_its_place(obligation):
            return True
        if round_ is _Round.EASY and witnesses.shares_sizes(obligation, path):
            return True
        return (
            obligation.kind in ARITHMETIC_KINDS
            and any(each.kind in ARITHMETIC_KINDS for each in self._findings)
            and (round_ is _Round.EASY or not (self.is_hopeless or self._fails_elsewhere(obligation)))
            and not path.proves(obligation.easier or obligation.goal, tuning.STEPS_BEFORE_A_SEARCH)
            and witnesses.search(obligation, path, SHORT_SEARCH if round_ is _Round.EASY else LONG_SEARCH)
        )

    def _fails_at_a_probe(self, obligation: Obligation, path: PathCondition) -> bool:
        model = probed(path, obligation.goal)
        if model is None or objection_to(path, ~obligation.goal, model, self._run.trace):
            return False
        return not self._witnesses.confirm(obligation, path, model)

    def _attempt_claim(self, claim: LoadClaim | None) -> None:
        if claim and self._is_open(claim.use.obligation):
            self.open_claims.append(claim)
            return
        outcome = self._settle_claim(claim) if claim else Verdict.PROVED
        if outcome is Verdict.PROVED or claim is None:
            self.proved[Kind.UNINITIALISED] += 1
            return
        self.open_claims.append(claim)
        if isinstance(outcome, Objection):
            obligation = claim.use.obligation
            self.undecided.setdefault(self._witnesses.cause_of(obligation), (obligation, outcome))

    def _is_open(self, obligation: Obligation) -> bool:
        cause = self._witnesses.cause_of(obligation)
        return cause in self._witnesses or cause in self.undecided

    def _settle_claim(self, claim: LoadClaim) -> Verdict | Objection:
        covering, path = claim.covering, self.stores.informed(claim.path, claim.goal)
        found = decide(path, claim.goal, Effort.EASY if self._findings else Effort.THOROUGH)
        if found is PROVED:
            return Verdict.PROVED
        refuter = Refuter(covering, ())
        model = refuter.witness(claim.path, claim.goal, found if isinstance(found, Model) else None)
        if model and claim.use.may_be_dropped and self._witnesses.runs_clean(model):
            return _NO_STORE
        if model and not self._run.trace.unsupported:
            self._witnesses.add_at(claim.use.obligation, model)
            return Verdict.REFUTED
        if is_excluded(claim.path, claim.goal, refuter.exclusions):
            return Verdict.PROVED
        is_seen = isinstance(found, Model) and self._witnesses.confirm_by_running(
            claim.use.obligation, [found]
        )
        return Verdict.REFUTED if is_seen else _NO_STORE

    def _record(self, obligation: Obligation, outcome: Verdict | Objection) -> None:
        self.waiting.remove(obligation)
        if outcome is Verdict.PROVED:
            self.proved[obligation.kind] += 1
            return
        self.failing.append(obligation)
        if isinstance(outcome, Objection):
            self.undecided.setdefault(self._witnesses.cause_of(obligation), (obligation, outcome))
        else:
            self._causes.append(obligation)

    def _settle(self, obligation: Obligation, path: PathCondition, round_: _Round) -> Verdict | Objection:
        """Proved, refuted, or why it is neither."""
        easier, goal = obligation.easier, obligation.goal
        side_effort, effort = self._efforts(obligation, round_)
        if self._holds_on_a_slice(path, easier or goal) or (
            easier and decide(path, easier, side_effort) is PROVED
        ):
            return Verdict.PROVED
        if self._holds_by_counting(path, easier or goal, side_effort):
            return Verdict.PROVED
        goal = without_idle_wraps(path, goal)
        if self._fails_in_first_iterations(obligation, path, goal):
            return Verdict.REFUTED
        if (informed := self.stores.informed(path, goal)) is not path:
            rough = decide(path, goal, side_effort)
            if rough is not PROVED and self.stores.holds_for_each_store(path, easier or goal, side_effort):
                return Verdict.PROVED
            exact = rough if rough is PROVED else decide(informed, goal, side_effort)
            if exact is UNKNOWN and decide(self.stores.bounded(path, goal), goal, side_effort) is PROVED:
                return Verdict.PROVED
            if exact is PROVED:
                return Verdict.PROVED
            if self._witnesses.add_if_late_in_a_queue(obligation):
                return Verdict.REFUTED
            is_open = exact is UNKNOWN and round_ is not _Round.EASY
            if is_open and isinstance(rough, Model) and not self._witnesses.confirm(obligation, path, rough):
                return Verdict.REFUTED
            path = informed
        objection: Objection | None = UNSOLVED
        for _ in range(tuning.MAX_LEMMAS):
            found = decide(path, goal, effort)
            if found is PROVED:
                return Verdict.PROVED
            if not isinstance(found, Model):
                return objection if objection and round_ is _Round.THOROUGH else UNSOLVED
            objection = self._witnesses.confirm(obligation, path, found)
            if objection is None or objection.skipped_exit is None:
                break
            path = path.given(by_axiom(Axiom.LOOP_HISTORY, path.went_round(*objection.skipped_exit)))
        return objection or Verdict.REFUTED

    def _efforts(self, obligation: Obligation, round_: _Round) -> tuple[Effort, Effort]:
        """For the side questions, and for the goal."""
        if self._witnesses.cause_of(obligation) in self._witnesses:  # it can only add a smaller witness
            return Effort.SEARCH, Effort.SEARCH
        if round_ is _Round.EASY and self._failures >= tuning.FAILURES_AFTER_A_FINDING:
            return Effort.PROBES, Effort.PROBES
        if self._findings and self._run.options.hurries:
            return Effort.PROBES, Effort.EASY
        if round_ is _Round.EASY:
            return Effort.EASY, Effort.RESTATED
        return Effort.ROUGH, Effort.ROUGH if round_ is _Round.ROUGH else self.most_effort

    def _holds_on_a_slice(self, path: PathCondition, goal: Formula) -> bool:
        short = sliced(path, goal)
        return bool(short and decide(self.stores.informed(short, goal), goal, Effort.EASY) is PROVED)

    def _holds_by_counting(self, path: PathCondition, goal: Formula, effort: Effort) -> bool:
        counted = self._histograms.informed(path, goal)
        return bool(counted and decide(counted, counted.simplified(goal), effort) is PROVED)

    def _fails_in_first_iterations(self, obligation: Obligation, path: PathCondition, goal: Formula) -> bool:
        if (short := in_first_iterations(path)) is None:
            return False
        found = decide(short, goal, Effort.SEARCH)
        return isinstance(found, Model) and not self._witnesses.confirm(obligation, short, found)

    def _run_small_sizes(self, places: Iterable[Cause], most: int | None = None) -> None:
        wanted = [key for key in dict.fromkeys(places) if key not in self._witnesses]
        sizes = small_sizes(self._run, self._run.accepted or self._run.domain.path)
        sizes = sizes[: tuning.SIZES_AFTER_A_FINDING if self._findings else most]
        renew_allowance(self._run)
        while wanted and self._witnesses.find_by_running(wanted, sizes):
            left = [key for key in wanted if key not in self._findings]
            wanted = left if left != wanted else []  # a wrap is filed under its origin

    def _may_cause(self, earlier: Obligation, later: Obligation) -> bool:
        """Once a wrap is a finding, what comes after it is judged where that wrap does not happen."""
        is_wrap = earlier.easier is not None and earlier.kind is not Kind.OUT_OF_BOUNDS
        is_assumed = self._run.trace.assumes(earlier.kind, earlier.site)
        return is_wrap and is_assumed and earlier.path.leads_to(later.path)

    def _moves(self, wrap: Obligation, access: Obligation) -> bool:
        """Likewise an access, whose bounds are obliged before the wraps in its own address."""
        return (
            access.kind is Kind.OUT_OF_BOUNDS
            and wrap.kind in ARITHMETIC_KINDS
            and self._run.trace.assumes(wrap.kind, wrap.site)
            and wrap.site.user_frames() == access.site.user_frames()
            and access.path.leads_to(wrap.path)
            and branches(wrap.path.steps(access.path)) is TRUE
            and wrap.path.iterations() == access.path.iterations()
        )
