"""From a spec to its result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from verifier.checks.coverage.claims import Coverage
from verifier.checks.coverage.exclusions import is_excluded
from verifier.decide import audit
from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.engine import instances, statements
from verifier.engine.instances import Progress
from verifier.engine.scheduler import UNSOLVED, Scheduler
from verifier.engine.smt_export import SmtExport
from verifier.engine.threads import ThreadChecks
from verifier.entry.builds import compile_spec
from verifier.entry.run import PLAIN, Run, RunOptions, after_a_call, run_program
from verifier.entry.statics import History
from verifier.frontend import Program
from verifier.results import Kind, Result, Undecided, Verdict
from verifier.spec import Instance, Spec
from verifier.terms import arena
from verifier.terms.formulas import FALSE, TRUE, Formula
from verifier.terms.traversal import Model
from verifier.trace.records import Check
from verifier.trace.sites import Site, fixed_site
from verifier.witness.collector import Cause, Witnesses
from verifier.witness.findings import witness_of
from verifier.witness.trials import renew_allowance, trials
from verifier.witness.uncovered import Refuter, seen_uncovered, uncovered_finding
from verifier.witness.validation import objection_to


@arena.arena()
def verify(
    spec: Spec,
    instance: Instance,
    *,
    smt_dir: Path | None = None,
    on_progress: Progress | None = None,
    exhaustive: bool = False,
    options: RunOptions = PLAIN,
    compiled: Program | None = None,
    refine: Callable[[Run, Result], Result] = lambda run, result: result,
) -> tuple[Result, tuple[Path, ...]]:
    """The result, and the source files that it depends on, with the folders of run-time includes.

    With `exhaustive`, no failed obligation is assumed, and each call stack has a finding of its own.
    `compiled` takes the place of the spec's own build. `refine` adds to a result what only its run shows.
    """
    report = on_progress or (lambda text, result: None)
    report("compiling", None)
    program = compiled or compile_spec(spec, instance)

    def check(spec: Spec, report: Progress) -> Result:
        unassumed = frozenset[Check]() if exhaustive else None
        while True:
            report("executing", None)
            own = options._replace(
                unassumed=unassumed, on_progress=lambda name: report(f"executing {name}", None)
            )
            with SmtExport(smt_dir and smt_dir / instances.label(spec)) as export:
                run = run_program(spec, instance, program, own)
                verification = Verification(run, instance, report, export)
                result = verification.conclude()
            if unassumed is None or verification.failed <= unassumed:
                report("concluding", result)
                return refine(run, result)
            unassumed |= verification.failed

    if spec.instances:
        result = instances.verify_each(spec, len(program.instances(spec.entry)), check, report, exhaustive)
    else:
        result = check(spec, report)
    return result, (*program.dependencies, *program.searched)


class Verification:
    def __init__(
        self,
        run: Run,
        instance: Instance,
        report: Progress = lambda *_: None,
        export: SmtExport | None = None,
    ) -> None:
        self._export = export or SmtExport(None)
        self._run, self._instance, self._report = run, instance, report
        self._trace, self._witnesses = run.trace, Witnesses(run, instance)
        self._findings, self._scheduler = self._witnesses.findings, Scheduler(run, self._witnesses)
        self._undecided: dict[Cause, Undecided] = {}
        self._proved = self._scheduler.proved
        self._threads = ThreadChecks(run, instance, self._witnesses)
        self._accepted: dict[str, int] | None = None
        self._is_vacuous = False
        self._depends_on_history = False  # a size that is safe at first may fail after another call
        self._failed_later = frozenset[Check]()
        self._assumed_later: list[str] = []

    def conclude(self) -> Result:
        """Decide everything that the trace claims."""
        for each in self._trace.obligations if self._export.is_on else ():
            self._export.claim(
                each.kind, each.site, self._scheduler.stores.informed(each.path, each.goal), each.goal
            )
        for unsupported in self._trace.unsupported:
            if decide(unsupported.path, FALSE, Effort.ROUGH) is not PROVED:
                self._leave_open(unsupported.site, None, f"not modelled: {unsupported.reason}")
        has_unsupported = bool(self._undecided)
        self._scheduler.settle(lambda text: self._report(text, self.result(is_final=False)))
        for cause, (obligation, objection) in self._scheduler.undecided.items():
            self._leave_open(obligation.site, obligation.kind, objection.reason, cause.rule)
        for name, buffer in self._run.domain.buffers.items() if self._run.accepted else ():
            for is_write in buffer.declaration.owed:
                self._report(f"deciding the coverage of {name}", self.result(is_final=False))
                with audit.purpose(audit.Purpose.COVERAGE, lambda: self._run.domain.entry.place):
                    self._cover(
                        Coverage(self._run, buffer, is_write, self._scheduler.is_hopeless), has_unsupported
                    )
        if not self._findings:
            self._find_accepted()
        if self._run.options.judges_threads:
            failing = self._scheduler.failing
            self._threads.judge(lambda text: self._report(text, self.result(is_final=False)), failing)
            self._proved.update(self._threads.proved)
        statics = self._run.statics if self._run.domain.earlier is None else None
        if statics and self._findings and self._trace.unassumed is None:
            self._depends_on_history = True
        elif statics and not self._covers_every_history():
            reason = f"not modelled: what earlier calls may leave in {', '.join(statics.names)}"
            self._leave_open(fixed_site(self._run.domain.entry.place), None, reason)
            self._depends_on_history = True
        return self.result(is_final=True)

    def _covers_every_history(self) -> bool:
        """Check again from what one call leaves, forgetting more of that until a second adds nothing."""
        self._report("executing after an earlier call", self.result(is_final=False))
        history = History()
        while run := after_a_call(self._run, self._instance, history):
            later = Verification(run, self._instance, export=self._export)
            later._findings.update(self._findings)
            later.conclude()
            new = {cause: each for cause, each in later._findings.items() if cause not in self._findings}
            self._findings.update(new)
            self._witnesses.adopt_followers(later._witnesses)
            self._assumed_later += statements.met_on_the_way(run.trace)
            self._undecided = later._undecided | self._undecided
            self._failed_later |= later.failed
            self._threads.not_judged |= later._threads.not_judged
            self._threads.needs |= later._threads.needs
            self._depends_on_history |= bool(new or later._undecided)
            left = run.statics
            if new or left is None or decide(left.path, left.is_settled, Effort.THOROUGH) is PROVED:
                return True
            growing = {
                cell
                for cell, goal in left.by_cell.items()
                if decide(left.path, goal, Effort.THOROUGH) is not PROVED
            }
            if not growing and history.mixes_latches:
                break
            history = History(history.forgotten | growing, history.mixes_latches or not growing)
        return False

    @property
    def failed(self) -> frozenset[Check]:
        """The checks that were not proved."""
        return self._failed_later | frozenset(
            (each.kind, each.site.user_frames())
            for each in [
                *self._scheduler.failing,
                *(claim.use.obligation for claim in self._scheduler.open_claims),
            ]
        )

    def _leave_open(self, site: Site, kind: Kind | None, reason: str, rule: str = "") -> None:
        place = site.user_frames()[0]
        undecided = Undecided(place.file, place.line, place.column, reason, kind, place.function)
        self._undecided.setdefault(self._witnesses.cause_at(kind, site, rule), undecided)

    def _cover(self, coverage: Coverage, has_unsupported: bool) -> None:
        site = coverage.accesses[0].site if coverage.accesses else fixed_site(self._run.domain.entry.place)
        assumes = self._run.trace.assumes
        excuses = [each for each in self._scheduler.failing if assumes(each.kind, each.site)]
        overruns = any(each.kind is Kind.OUT_OF_BOUNDS for each in self._findings.values())
        path, goal = coverage.obligation(coverage.beside if overruns and excuses else ())
        if proof := _proof_by_axes(coverage, path, goal):
            self._export.claim(Kind.UNCOVERED, site, *proof)
            self._proved[Kind.UNCOVERED] += 1
            return
        self._export.claim(Kind.UNCOVERED, site, path, goal)
        found = decide(path, goal, Effort.EASY if coverage.is_low_effort else self._scheduler.most_effort)
        refuter = Refuter(coverage, excuses)
        is_proved = found is PROVED
        if not is_proved and not has_unsupported:
            if model := refuter.witness(path, goal, found if isinstance(found, Model) else None):
                self._witnesses.add(uncovered_finding(coverage, self._instance, model, site))
                return
            renew_allowance(self._run)
            is_proved = is_excluded(path, goal, refuter.exclusions)
            if not is_proved and (finding := seen_uncovered(coverage, self._instance, site)):
                self._witnesses.add(finding)
                return
        if is_proved:
            self._proved[Kind.UNCOVERED] += 1
        else:
            claim = f"every element of '{coverage.buffer.name}' is {coverage.verb}"
            self._leave_open(
                site, Kind.UNCOVERED, f"no proof was found that {claim}, and no size at which one is not"
            )

    def _find_accepted(self) -> None:
        run, entry = self._run, fixed_site(self._run.domain.entry.place)
        found = decide(run.accepted, FALSE) if run.accepted else PROVED
        if found is PROVED or run.accepted is None:
            self._is_vacuous = True
            return
        problem, reason = problem_at(run.accepted), UNSOLVED.reason
        launching = [problem.restricted(*each.path.facts()).probe(1) for each in self._trace.dispatches[:4]]
        for model in filter(
            None, (*launching, found if isinstance(found, Model) else None, *problem.samples(4))
        ):
            if (objection := objection_to(run.accepted, TRUE, model, run.trace)) is None:
                self._accepted = witness_of(run, model)
                return
            reason = objection.reason
            if any(trial.run.accepted for trial in trials(run, self._instance, model, lambda _: True)):
                self._accepted = witness_of(run, model)
                return
        if not self._undecided:
            self._leave_open(entry, None, f"no size was found that is surely accepted: {reason}")

    def result(self, is_final: bool) -> Result:
        run, spec = self._run, self._run.domain.spec
        undecided = [each for key, each in self._undecided.items() if key not in self._witnesses]
        not_judged = [each for key, each in self._threads.not_judged.items() if key not in self._findings]
        if spec.judge_all:
            undecided, not_judged = undecided + not_judged, []
        if not is_final:
            undecided += self._still_open()
        findings = sorted(
            self._witnesses.grouped(), key=lambda each: (each.memory_bytes, each.file, each.line, each.column)
        )
        verdict = Verdict.VACUOUS if self._is_vacuous else Verdict.PROVED
        return Result(
            str(spec.path),
            self._instance,
            Verdict.REFUTED if findings else Verdict.UNKNOWN if undecided else verdict,
            tuple(findings),
            tuple(undecided),
            tuple(dict.fromkeys((*statements.assumptions(run), *self._assumed_later))),
            tuple(statements.limits(run)),
            {str(kind): self._proved[kind] for kind in Kind if self._proved[kind]},
            tuple(dict.fromkeys(each.kernel for each in self._trace.dispatches)),
            self._accepted,
            spec.entry,
            spec.target,
            spec.expect,
            needs=tuple(self._threads.needs.values()),
            not_judged=tuple(not_judged),
        )

    def _still_open(self) -> Iterator[Undecided]:
        left = [*(each for each, _ in self._scheduler.undecided.values()), *self._scheduler.waiting[:20]]
        causes = {self._witnesses.cause_of(each): (each.kind, each.site) for each in left}
        waiting: list[tuple[Kind | None, Site]] = [
            each for key, each in causes.items() if key not in self._witnesses and key not in self._undecided
        ]
        for kind, site in waiting or [(None, fixed_site(self._run.domain.entry.place))]:
            place = site.user_frames()[0]
            yield Undecided(
                place.file,
                place.line,
                place.column,
                "the check was stopped before this was decided",
                kind,
                place.function,
            )


def _proof_by_axes(
    coverage: Coverage, path: PathCondition, goal: Formula
) -> tuple[PathCondition, Formula] | None:
    """A restated obligation that holds, where the flat one is not plainly true."""
    finer = None if goal is TRUE or coverage.is_low_effort else coverage.by_axes()
    if finer is None or decide(path, goal, Effort.EASY) is PROVED:
        return None
    restated = finer.obligation()
    return restated if decide(*restated, Effort.THOROUGH) is PROVED else None
