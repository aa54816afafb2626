"""From a spec to its result."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from verifier.checks.coverage.claims import Coverage
from verifier.decide.ladder import counterexample, easy_counterexample, problem_at
from verifier.decide.path import PathCondition
from verifier.decide.smtlib import standalone
from verifier.decide.solver import Answer
from verifier.engine import instances, statements
from verifier.engine.scheduler import UNSOLVED, Obligations
from verifier.entry import statics
from verifier.entry.caller import Run, RunOptions, compile_spec, run_program
from verifier.errors import InputError
from verifier.execute.machine import Check
from verifier.results import Kind, Result, Undecided, Verdict
from verifier.spec import Instance, Spec
from verifier.terms.formulas import FALSE, TRUE, Formula
from verifier.terms.traversal import Model
from verifier.trace.sites import Site, fixed_site
from verifier.witness.collector import Cause, Witnesses
from verifier.witness.findings import witness_of
from verifier.witness.trials import renew_allowance, trials
from verifier.witness.uncovered import Refuter, seen_uncovered, uncovered_finding
from verifier.witness.validation import objection_to

Progress = Callable[[str, Result | None], None]


def verify(
    spec: Spec,
    instance: Instance,
    *,
    smt_dir: Path | None = None,
    on_progress: Progress | None = None,
    exhaustive: bool = False,
) -> tuple[Result, tuple[Path, ...]]:
    """The result, and the source files that it depends on, with the folders of run-time includes.

    With `exhaustive`, no failed obligation is assumed, and each call stack has a finding of its own.
    """
    report = on_progress or (lambda text, result: None)
    report("compiling", None)
    program = compile_spec(spec, instance)

    def decide(spec: Spec, report: Progress) -> Result:
        unassumed = frozenset[Check]() if exhaustive else None
        while True:
            report("executing", None)
            options = RunOptions(unassumed, lambda name: report(f"executing {name}", None))
            verification = Verification(run_program(spec, instance, program, options), instance, report)
            if smt_dir:
                verification.write_obligations(smt_dir / instances.label(spec))
            result = verification.decide()
            if unassumed is None or verification.failed <= unassumed:
                return result
            unassumed |= verification.failed

    if spec.instances:
        count = len(program.instances(spec.entry))
        return instances.verify_each(spec, count, decide, report, exhaustive), (
            *program.dependencies,
            *program.searched,
        )
    return decide(spec, report), (*program.dependencies, *program.searched)


class Verification:
    def __init__(self, run: Run, instance: Instance, report: Progress = lambda *_: None) -> None:
        self._run, self._instance, self._report = run, instance, report
        self._log, self._witnesses = run.machine.log, Witnesses(run, instance)
        self._findings, self._obligations = self._witnesses.findings, Obligations(run, self._witnesses)
        self._undecided: dict[Cause, Undecided] = {}
        self._proved = self._obligations.proved
        self._accepted: dict[str, int] | None = None
        self._is_vacuous = False
        self._after_a_call: Result | None = None
        self._failed_later = frozenset[Check]()
        self._smt_dir: Path | None = None
        self._written = 0

    def decide(self) -> Result:
        for unsupported in self._log.unsupported:
            if counterexample(unsupported.path, FALSE, thorough=False) is not Answer.NONE:
                self._leave_open(unsupported.site, None, f"not modelled: {unsupported.reason}")
        has_unsupported = bool(self._undecided)
        self._obligations.decide(lambda text: self._report(text, self.result(is_final=False)))
        for cause, (obligation, objection) in self._obligations.undecided.items():
            self._leave_open(obligation.site, obligation.kind, objection.reason, cause.rule)
        for name, buffer in self._run.domain.buffers.items() if self._run.accepted else ():
            for is_write in [True] * buffer.declaration.written + [False] * buffer.declaration.read:
                self._report(f"deciding the coverage of {name}", self.result(is_final=False))
                self._cover(
                    Coverage(self._run, buffer, is_write, self._obligations.is_hopeless), has_unsupported
                )
        if not self._findings:
            self._find_accepted()
        if self._run.domain.earlier is None and self._changed_statics():
            self._after_a_call = self._decide_after_a_call()
        return self.result(is_final=True)

    def _changed_statics(self) -> list[str]:
        run = self._run
        return statics.changed(run.machine, run.before, run.after) if run.before and run.after else []

    def _decide_after_a_call(self) -> Result:
        """Check again from what one call leaves, forgetting more of that until it covers every history."""
        environment, spec = self._run.machine.environment, self._run.domain.spec
        self._report("executing after an earlier call", self.result(is_final=False))
        options = RunOptions(environment.unassumed, environment.on_progress, frozenset())
        while True:
            assert options.forgotten is not None
            run = run_program(spec, self._instance, environment.program, options)
            later = Verification(run, self._instance)
            later._findings.update(self._findings)
            result = later.decide()
            self._failed_later |= later.failed
            new = {cause: each for cause, each in later._findings.items() if cause not in self._findings}
            self._findings.update(new)
            self._undecided = later._undecided | self._undecided
            if new or not (run.first_state and run.before and run.after):
                return result
            states = run.first_state, run.before, run.after
            cells = statics.unsettled(run.machine, run.domain, states, options.forgotten)
            if cells is None:
                return result
            if not cells:
                names = ", ".join(self._changed_statics())
                reason = f"not modelled: what more than one earlier call leaves in {names}"
                self._leave_open(fixed_site(run.domain.entry.place), None, reason)
                return replace(result, verdict=Verdict.UNKNOWN)
            options = options._replace(forgotten=options.forgotten | cells)

    @property
    def failed(self) -> frozenset[Check]:
        """The checks that were not proved."""
        return self._failed_later | frozenset(
            (each.kind, each.site.user_frames())
            for each in [
                *self._obligations.failing,
                *(claim.use.obligation for claim in self._obligations.open_claims),
            ]
        )

    def _leave_open(self, site: Site, kind: Kind | None, reason: str, rule: str = "") -> None:
        place = site.user_frames()[0]
        undecided = Undecided(place.file, place.line, place.column, reason, kind, place.function)
        self._undecided.setdefault(self._witnesses.cause_at(kind, site, rule), undecided)

    def _cover(self, coverage: Coverage, has_unsupported: bool) -> None:
        site = coverage.accesses[0].site if coverage.accesses else fixed_site(self._run.domain.entry.place)
        assumes = self._run.machine.environment.assumes
        excuses = [each for each in self._obligations.failing if assumes(each.kind, each.site)]
        overruns = any(each.kind is Kind.OUT_OF_BOUNDS for each in self._findings.values())
        path, goal = coverage.obligation(coverage.beside if overruns and excuses else ())
        if proof := _proof_by_axes(coverage, path, goal):
            self._write(Kind.UNCOVERED, site, *proof)
            self._proved[Kind.UNCOVERED] += 1
            return
        self._write(Kind.UNCOVERED, site, path, goal)
        found = (
            easy_counterexample(path, goal)
            if coverage.is_low_effort
            else counterexample(path, goal, patient=self._obligations.is_patient)
        )
        refuter = Refuter(coverage, excuses)
        if found is not Answer.NONE and not has_unsupported:
            if model := refuter.witness(path, goal, found if isinstance(found, Model) else None):
                self._witnesses.add(uncovered_finding(coverage, self._instance, model, site))
                return
            renew_allowance(self._run)
            if not refuter.is_excused and (finding := seen_uncovered(coverage, self._instance, site)):
                self._witnesses.add(finding)
                return
        if found is Answer.NONE or refuter.is_excused:
            self._proved[Kind.UNCOVERED] += 1
        else:
            claim = f"every element of '{coverage.buffer.name}' is {coverage.verb}"
            self._leave_open(
                site, Kind.UNCOVERED, f"no proof was found that {claim}, and no size at which one is not"
            )

    def _find_accepted(self) -> None:
        run, entry = self._run, fixed_site(self._run.domain.entry.place)
        found = counterexample(run.accepted, FALSE) if run.accepted else Answer.NONE
        if found is Answer.NONE or run.accepted is None:
            self._is_vacuous = True
            return
        problem, reason = problem_at(run.accepted), UNSOLVED.reason
        launching = [problem.restricted(*each.path.facts()).probe(1) for each in self._log.dispatches[:4]]
        for model in filter(
            None, (*launching, found if isinstance(found, Model) else None, *problem.samples(4))
        ):
            if (objection := objection_to(run.accepted, TRUE, model, run.machine.meanings)) is None:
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
        undecided = [each for key, each in self._undecided.items() if key not in self._findings]
        if not is_final:
            undecided += self._still_open()
        findings = sorted(
            self._findings.values(), key=lambda each: (each.memory_bytes, each.file, each.line, each.column)
        )
        verdict = Verdict.VACUOUS if self._is_vacuous else Verdict.PROVED
        return Result(
            str(spec.path),
            self._instance,
            Verdict.REFUTED if findings else Verdict.UNKNOWN if undecided else verdict,
            tuple(findings),
            tuple(undecided),
            tuple(statements.assumptions(run)),
            tuple(statements.limits(run)),
            {str(kind): self._proved[kind] for kind in Kind if self._proved[kind]},
            tuple(dict.fromkeys(each.kernel for each in self._log.dispatches)),
            self._accepted,
            spec.entry,
            spec.target,
            spec.expect,
        )

    def _still_open(self) -> Iterator[Undecided]:
        left = [*(each for each, _ in self._obligations.undecided.values()), *self._obligations.waiting[:20]]
        settled = {*self._findings, *self._undecided}
        causes = {self._witnesses.cause_of(each): (each.kind, each.site) for each in left}
        waiting: list[tuple[Kind | None, Site]] = [each for key, each in causes.items() if key not in settled]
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

    def write_obligations(self, folder: Path) -> None:
        self._smt_dir = folder
        for each in self._log.obligations:
            self._write(
                each.kind, each.site, self._obligations.stores.informed(each.path, each.goal), each.goal
            )

    def _write(self, kind: Kind, site: Site, path: PathCondition, goal: Formula) -> None:
        if self._smt_dir is None or goal is TRUE:
            return
        place = site.user_frames()[0]
        self._written += 1
        stem = re.sub(r"[^\w.-]", "_", Path(place.file).name)
        title = f"{kind} at {place.file}:{place.line}:{place.column}\nunsat means that it holds"
        try:
            self._smt_dir.mkdir(parents=True, exist_ok=True)
            target = self._smt_dir / f"{self._written:04}-{kind}-{stem}-{place.line}.smt2"
            target.write_text(standalone(path.facts(), goal, title), encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write to {self._smt_dir}: {error.strerror}") from None


def _proof_by_axes(
    coverage: Coverage, path: PathCondition, goal: Formula
) -> tuple[PathCondition, Formula] | None:
    """A restated obligation that holds, where the flat one is not plainly true."""
    finer = None if goal is TRUE or coverage.is_low_effort else coverage.by_axes()
    if finer is None or easy_counterexample(path, goal) is Answer.NONE:
        return None
    restated = finer.obligation()
    return restated if counterexample(*restated, patient=False) is Answer.NONE else None
