"""Chooses the sizes to replay for a spec, and runs them on the CPU."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import verifier
from verifier.errors import InputError
from verifier.replay.cases import Limits, ReplayCase, case_text, cases_for, lone_cases
from verifier.replay.native.cpu_program import CpuProgram
from verifier.replay.native.observations import Observation
from verifier.replay.native.sites import JUDGED_BY_USE
from verifier.replay.native.unit import NativeUnit, Unrunnable
from verifier.replay.outcomes import Claim, Replay, ReplayOutcome, ReplayRequest, judge
from verifier.replay.subject import Subject, load_subject
from verifier.results import THREAD_KINDS, Finding, Kind, Result, Verdict
from verifier.spec import Spec, instances


@dataclass
class Plan:
    """What to run in one build of one instance."""

    subject: Subject
    limits: Limits = field(default_factory=Limits)
    runs: list[tuple[ReplayRequest, list[ReplayCase]]] = field(default_factory=list)
    launched: tuple[str, ...] | None = None  # the kernels in the instance's result

    def add_finding(self, finding: Finding) -> None:
        request = self._request(finding.witness, Claim.of(finding))
        request = replace(request, earlier_call=finding.earlier_call)
        self.runs.append((request, cases_for(self.subject, finding, self.limits)))

    def add_size(self, case: ReplayCase, findings: Sequence[Finding] = ()) -> None:
        """`findings` are the instance's own, and say which changes of value matter."""
        harmful = tuple((finding.kind, finding.line) for finding in findings if finding.kind in JUDGED_BY_USE)
        self.runs.append((replace(self._request(case.size, None), harmful_changes=harmful), [case]))

    @property
    def unit(self) -> NativeUnit:
        """Following writes and watching threads are slow, so findings of other kinds do without."""
        claims = [request.claim for request, _ in self.runs]
        is_needed = any(claim is None or claim.kind is Kind.UNINITIALISED for claim in claims)
        watches = any(claim is None or claim.kind in THREAD_KINDS for claim in claims)
        return replace(
            self.subject.unit, tracks_writes=is_needed, watches_threads=watches, launched=self.launched
        )

    def _request(self, size: Mapping[str, int], claim: Claim | None) -> ReplayRequest:
        spec = self.subject.spec
        return ReplayRequest(str(spec.path), self.subject.instance, spec.target, dict(size), claim)


def checked_results(spec: Spec) -> list[Result]:
    results: list[Result] = list(verifier.check(spec).results)
    for result in results:
        if result.verdict is Verdict.ERROR:
            raise InputError(result.error)
    return results


def plan_findings(spec: Spec, results: Sequence[Result], limits: Limits) -> list[Plan]:
    plans = []
    for result in results:
        if result.findings:
            plans.append(Plan(load_subject(spec, result.instance), limits, launched=result.kernels))
            for finding in result.findings:
                plans[-1].add_finding(finding)
    return plans


def plan_size(
    spec: Spec, size: Mapping[str, int], limits: Limits, results: Sequence[Result] = ()
) -> list[Plan]:
    plans = []
    for instance in instances(spec):
        plans.append(Plan(load_subject(spec, instance), limits))
        plans[-1].subject.check_size(size)
        findings = [
            finding for result in results if result.instance == instance for finding in result.findings
        ]
        plans[-1].add_size(ReplayCase(size, limits=limits, watches_threads=True), findings)
    return plans


def run_on_cpu(plan: Plan) -> list[Replay]:
    try:
        program = CpuProgram(plan.unit)
    except Unrunnable as problem:
        return [Replay(request, ReplayOutcome.NOT_RUN, reason=str(problem)) for request, _ in plan.runs]

    def observe(cases: list[ReplayCase]) -> Iterator[Observation]:
        for case in cases:
            try:
                seen = program.run(case_text(plan.subject, case))
            except Unrunnable as problem:
                seen = Observation(reason=str(problem))
            yield seen
            if seen.fell_short:  # so would the others
                return

    def replayed(request: ReplayRequest, cases: list[ReplayCase]) -> Replay:
        seen = list(observe(cases))
        replay = judge(request, seen)
        if replay.outcome is ReplayOutcome.REPRODUCED or not seen[-1].fell_short:
            return replay
        lone = judge(request, list(observe(lone_cases(cases))))
        return lone if lone.outcome is ReplayOutcome.REPRODUCED else replay

    with program:
        return [replayed(request, cases) for request, cases in plan.runs]
