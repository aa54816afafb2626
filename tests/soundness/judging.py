"""Holds a verdict against native runs of the same source."""

import gc
import os
import pickle
import signal
import traceback
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

from verifier.decide.solver import solve
from verifier.entry.run import RunOptions
from verifier.replay.cases import Limits, ReplayCase, cases_for
from verifier.replay.native.observations import Ending, Observation, ObservedFault
from verifier.replay.native.sites import VALUE_CHANGES
from verifier.replay.outcomes import Claim, ReplayOutcome, ReplayRequest, judge
from verifier.replay.subject import Subject
from verifier.results import Finding
from verifier.spec import Spec, bind, evaluate
from verifier.terms.arena import arena

Runner = Callable[[ReplayCase], Observation]
REPLAY = Limits(seconds=20, threads=2**12)
WITHOUT_THREADS = RunOptions(judges_threads=False)  # a race would refute a program, and spare it the sweep


class Agreement(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"
    DISAGREES = "disagrees"
    NOT_RUN = "not run"  # the native side gave no answer


@dataclass(frozen=True)
class Judgement:
    name: str
    group: str
    agreement: Agreement
    detail: str = ""


def isolated(work, seconds: int):
    """Run in a fork, to stop a runaway check. Return the value, or what went wrong as text."""
    solve([], 1)  # loads Z3 once, and not in each fork
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            gc.freeze()
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            try:
                with arena():
                    value = work()
            except Exception as error:
                value = f"{error!r}\n{''.join(traceback.format_tb(error.__traceback__)[-3:])}"
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(value, pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        data = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(data) if data else f"no answer in {seconds} s of CPU"


def can_exist(subject: Subject, size: dict[str, int]) -> bool:
    """Whether every buffer is within the spec's `max_bytes`."""
    spec: Spec = subject.spec
    names = bind(spec, subject.instance, size)
    for parameter in subject.entry.parameters:
        if buffer := spec.buffers.get(parameter.name):
            unit = parameter.type.element.size if buffer.size else 1
            try:
                if evaluate(buffer.size or buffer.bytes, names) * unit > spec.max_bytes:
                    return False
            except ZeroDivisionError:
                continue
    return True


def describe(fault: ObservedFault | Finding) -> str:
    return f"{fault.kind} at line {fault.line}: {fault.message}"


def replayed(
    subject: Subject, run: Runner, findings: Iterable[Finding], limits: Limits = REPLAY
) -> tuple[Agreement, str]:
    """Every finding has to show at its witness. One that cannot run counts only if none can."""
    shown, reason, note = False, "", ""
    for finding in findings:
        request = ReplayRequest("", subject.instance, subject.spec.target, finding.witness, Claim.of(finding))
        replay = judge(request, [run(case) for case in cases_for(subject, finding, limits)])
        reason = f"{describe(finding)}, at {dict(finding.witness)}: {replay.reason}"
        if replay.outcome is ReplayOutcome.NOT_REPRODUCED:
            others = [each.fault for each in replay.also_seen]
            reason += f" ({'; '.join(map(describe, others))})"
            if not any(_is_same_cause(finding, fault) for fault in others):
                return Agreement.DISAGREES, f"false alarm? {reason}"
            note = f"seen on another line: {reason}"
        shown |= replay.outcome is not ReplayOutcome.NOT_RUN
    return (Agreement.REFUTED, note) if shown else (Agreement.NOT_RUN, reason)


def _is_same_cause(finding: Finding, fault: ObservedFault) -> bool:
    """A change of sign leaves no instruction, so the two sides may place it differently."""
    return finding.kind in VALUE_CHANGES and fault.kind in VALUE_CHANGES


@dataclass
class Sweep:
    """What a run of many sizes showed. It ends at the first fault."""

    fault: str = ""
    accepted: int = 0
    not_run: str = ""


def sweep(run: Runner, cases: Iterable[ReplayCase], harmless_lines: Collection[int] | None) -> Sweep:
    """A change of value is a fault on every other line; with None, on no line."""
    result = Sweep()
    for case in cases:
        seen = run(case)
        changes = (
            [] if harmless_lines is None else [f for f in seen.value_changes if f.line not in harmless_lines]
        )
        faults = [*seen.faults, *changes]
        if faults or seen.ending is Ending.CRASHED:
            result.fault = f"{describe(faults[0]) if faults else seen.reason}, at {dict(case.size)}"
            break
        result.accepted += seen.ending is Ending.ACCEPTED
        if seen.ending is Ending.NOT_RUN:
            result.not_run = f"{seen.reason}, at {dict(case.size)}"
    return result
