"""Decides what a replay showed, from what its detectors saw."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from verifier.replay.native.observations import Ending, Observation, ObservedFault
from verifier.replay.native.sites import CHANGES_SIGN
from verifier.results import Finding, Kind
from verifier.targets import TARGETS

_UNCHECKED_CLAUSES = ("requires", "values")
_SANITIZERS = ("initcheck", "racecheck", "synccheck")
# How a finding names a local or a static shared variable.
_VARIABLE = re.compile(r"'|a temporary|shared memory")


class ReplayOutcome(StrEnum):
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not reproduced"
    NOT_RUN = "not run"
    # For a size that comes with no finding.
    REJECTED = "rejected"
    CLEAN = "clean"
    FAULT = "fault"


@dataclass(frozen=True)
class Claim:
    """As much of a finding as a replay must confirm."""

    kind: Kind
    file: str
    line: int
    message: str
    buffer: str = ""
    mode: str = ""  # "read" or "write"
    clause: str = ""

    @classmethod
    def of(cls, finding: Finding) -> "Claim":
        buffer, mode = (finding.access.buffer, finding.access.mode) if finding.access else ("", "")
        return cls(
            finding.kind, finding.file, finding.line, finding.message, buffer, mode, finding.clause or ""
        )

    def is_shown_by(self, fault: ObservedFault) -> bool:
        if fault.kind is not self.kind or fault.clause != self.clause:
            return False
        if self.kind is Kind.UNCOVERED:
            return self.buffer in ("", fault.buffer)
        # A change of sign leaves no instruction, so `check` places it where the value is made or is used.
        if self.kind is Kind.NARROWING and fault.message.startswith(
            f"{self.message.partition(' ')[0]} {CHANGES_SIGN}"
        ):
            return True
        same_file = os.path.basename(fault.file) == os.path.basename(self.file)
        return not fault.line or (fault.line == self.line and same_file)


@dataclass(frozen=True)
class ReplayRequest:
    """One size to replay, and the finding that it is the witness of, if any."""

    spec: str
    instance: Mapping[str, int | str]
    target: str
    size: Mapping[str, int]
    claim: Claim | None = None
    # The lines where `check` found a wrapped or narrowed value, or a stray address, that matters.
    harmful_changes: Collection[tuple[Kind, int]] = ()
    earlier_call: Mapping[str, int] | None = None  # the size of a call that runs first


@dataclass(frozen=True)
class Evidence:
    detector: str
    fault: ObservedFault


@dataclass(frozen=True)
class Replay:
    request: ReplayRequest
    outcome: ReplayOutcome
    device: str = ""
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()
    also_seen: tuple[Evidence, ...] = ()  # reports that the outcome does not rest on
    emulated: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()


def exit_status(replays: Collection[Replay]) -> int:
    outcomes = {replay.outcome for replay in replays}
    return (
        1
        if outcomes & {ReplayOutcome.NOT_REPRODUCED, ReplayOutcome.FAULT}
        else 3
        if ReplayOutcome.NOT_RUN in outcomes
        else 0
    )


def judge(request: ReplayRequest, observations: Sequence[Observation]) -> Replay:
    # The checks name a line, so where they have run, the hardware can only bear them out.
    checked = [
        seen for seen in observations if seen.detector == "checks" and seen.ending is not Ending.NOT_RUN
    ]
    deciding = checked or list(observations)
    # A sanitizer reports only the sought line, and only the vendor's build has a real barrier of the grid.
    waits = request.claim is not None and request.claim.kind in (Kind.DIVERGENCE, Kind.HANG)
    placed = [seen for seen in observations if seen.detector in _SANITIZERS or waits]
    reports = list(
        dict.fromkeys(Evidence(seen.detector, fault) for seen in observations for fault in seen.reports)
    )
    if request.claim is None:
        evidence = [each for each in reports if _is_fault(request, each, bool(checked))]
        outcome, reason = (ReplayOutcome.FAULT, "") if evidence else _without_fault(deciding)
    elif any(request.claim.is_shown_by(fault) for seen in deciding + placed for fault in seen.reports):
        evidence = [each for each in reports if request.claim.is_shown_by(each.fault)]
        outcome, reason = ReplayOutcome.REPRODUCED, ""
    else:
        evidence = []
        outcome, reason = _not_shown(request, request.claim, deciding, bool(checked))

    left_out = [text for seen in observations for text in seen.left_out]
    if not checked and outcome is ReplayOutcome.CLEAN:
        left_out.append(f"{_no_checks(observations)}; the hardware misses overflows and most stray reads")
    if checked:
        unfinished = (seen for seen in observations if seen.ending in (Ending.NOT_RUN, Ending.CRASHED))
        left_out += [f"the vendor's build: {seen.reason}" for seen in unfinished if seen.detector != "checks"]
    return Replay(
        request,
        outcome,
        next((seen.device for seen in observations if seen.device), ""),
        reason,
        tuple(evidence),
        tuple(
            each
            for each in reports
            if each not in evidence and (each.fault.certain or each.fault.kind is Kind.RACE)
        ),
        tuple(dict.fromkeys(text for seen in observations for text in seen.emulated)),
        tuple(dict.fromkeys(left_out)),
    )


def _is_fault(request: ReplayRequest, report: Evidence, has_checks: bool) -> bool:
    kind = report.fault.kind
    if kind in (Kind.WRAP, Kind.NARROWING) or not report.fault.certain:
        return (kind, report.fault.line) in request.harmful_changes
    # Poison also stays where a kernel adds zero to it, and this card's limits may not be the target's.
    is_inexact = report.detector != "checks" and kind in (Kind.UNCOVERED, Kind.LAUNCH)
    return not (is_inexact and has_checks)


def _without_fault(observations: Sequence[Observation]) -> tuple[ReplayOutcome, str]:
    for seen in observations:
        if seen.ending is Ending.CRASHED:
            return ReplayOutcome.FAULT, f"it crashed: {seen.reason}"
    for seen in observations:
        if seen.ending is Ending.REJECTED:
            return ReplayOutcome.REJECTED, seen.reason
        if seen.ending is Ending.ACCEPTED:
            return ReplayOutcome.CLEAN, ""
    return ReplayOutcome.NOT_RUN, observations[0].reason if observations else "the result has no record of it"


def _not_shown(
    request: ReplayRequest, claim: Claim, observations: Sequence[Observation], has_checks: bool
) -> tuple[ReplayOutcome, str]:
    ran = [seen for seen in observations if seen.ending is not Ending.NOT_RUN]
    if not ran:
        return _without_fault(observations)
    seen = ran[0]
    if claim.clause in _UNCHECKED_CLAUSES:
        return ReplayOutcome.NOT_RUN, f"a replay does not check the spec's '{claim.clause}'"
    if not has_checks and not hardware_shows(request.target, claim):
        return ReplayOutcome.NOT_RUN, f"the hardware may not show this fault, and {_no_checks(observations)}"
    if seen.ending is Ending.CRASHED:
        return ReplayOutcome.NOT_REPRODUCED, f"it crashed for another reason: {seen.reason}"
    if seen.device != "CPU" and claim.kind is Kind.UNINITIALISED:
        return ReplayOutcome.NOT_RUN, "only the CPU follows an unwritten value through a kernel"
    if seen.device != "CPU" and claim.kind in (Kind.RACE, Kind.DIVERGENCE):
        return ReplayOutcome.NOT_RUN, f"a GPU may hide a {claim.kind}, which the CPU's detector shows"
    if seen.faults:
        return ReplayOutcome.NOT_REPRODUCED, "another fault was seen"
    if seen.ending is Ending.REJECTED:
        return ReplayOutcome.NOT_REPRODUCED, seen.reason
    if seen.left_out and claim.kind is Kind.UNCOVERED:
        return ReplayOutcome.NOT_RUN, "coverage needs the whole grid, which is too large for the CPU"
    if seen.device != "CPU" and needs_cpu(claim):
        return ReplayOutcome.NOT_RUN, "only the CPU follows a pointer to a local or shared array"
    if other_warps := [text for text in seen.emulated if text.startswith("warps of ")]:
        return ReplayOutcome.NOT_RUN, f"this card has {other_warps[0]}"
    return ReplayOutcome.NOT_REPRODUCED, "it ran without this fault"


def _no_checks(observations: Sequence[Observation]) -> str:
    why = next((f" ({seen.reason})" for seen in observations if seen.detector == "checks"), "")
    return f"the build with checks did not run{why}"


def needs_cpu(claim: Claim) -> bool:
    """Whether the checks on a GPU may miss the fault."""
    is_in_variable = claim.kind is Kind.OUT_OF_BOUNDS and _VARIABLE.match(claim.buffer) is not None
    return is_in_variable or claim.kind in (Kind.UNINITIALISED, Kind.RACE, Kind.DIVERGENCE)


def hardware_shows(target: str, claim: Claim) -> bool:
    """Whether silence from the vendor's build speaks against the claim."""
    if claim.kind is Kind.HANG:
        return True
    if claim.kind is Kind.LAUNCH:
        return target in TARGETS and not TARGETS[target].is_amd
    return (
        claim.kind is Kind.ASSERTION
        if claim.clause
        else (claim.kind, claim.mode) == (Kind.UNCOVERED, "write")
    )
