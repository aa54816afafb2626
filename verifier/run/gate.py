"""Decides what passes, by `expect`, waivers and the baseline. It never changes a verdict."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from verifier.results import Verdict
from verifier.run.baseline import Baseline
from verifier.run.outcome import JudgedUndecided, Outcome, Status, split_name
from verifier.run.waivers import places_named
from verifier.spec import Spec, Waiver


def judge(spec: Spec, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Give each instance of one spec its exit status."""
    outcomes = [_waived(outcome, spec.waive) for outcome in outcomes]
    if all(outcome.finished and outcome.verdict is not Verdict.ERROR for outcome in outcomes):
        idle = (
            waiver for waiver in spec.waive if not any(places_named(waiver, o.undecided) for o in outcomes)
        )
        notes = (f'the waiver "{waiver.reason}" matches nothing undecided' for waiver in idle)
        outcomes[0] = replace(outcomes[0], notes=(*outcomes[0].notes, *notes))
    if not spec.expect:
        return [replace(outcome, exit_status=_status(outcome)) for outcome in outcomes]
    refuted = any(outcome.verdict is Verdict.REFUTED for outcome in outcomes)
    return [_against_expectation(spec, outcome, refuted) for outcome in outcomes]


def judge_scan(
    outcomes: Sequence[Outcome],
    baseline: Baseline | None,
    *,
    record: bool = False,
    found: Collection[str] = (),
    specs: Iterable[Spec] = (),
    covered: Collection[str] = (),
) -> list[Outcome]:
    """Give each result of a scan its exit status.

    `found` names every source and every entry, also those not checked now. `specs` are the written ones,
    which stand in for the `covered` entries.
    """
    if baseline:
        if record:
            baseline.forget_gone(found)
            for outcome in outcomes:
                baseline.record(outcome)
                baseline.record_entry(outcome)
            for name, group in _by_spec(each for each in outcomes if each.scanned).items():
                baseline.keep_instances(name, group)
        outcomes = [baseline.apply(baseline.apply_entry(outcome)) for outcome in outcomes]
        broken = {outcome.file for outcome in outcomes if outcome.error and not outcome.entry}
        overlooked = (_overlooked(each, each in covered) for each in baseline.overlooked(found))
        outcomes += [each for each in overlooked if each.file not in broken]
    written = {str(spec.path): spec for spec in specs}
    judged = []
    for name, group in _by_spec(outcomes).items():
        spec = written.get(name)
        judged += judge(spec, group) if spec else [replace(each, exit_status=_status(each)) for each in group]
    return judged


def _by_spec(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.spec, []).append(outcome)
    return groups


def _overlooked(name: str, has_spec: bool) -> Outcome:
    source, entry = split_name(name)
    reason = "a spec is now checked in its place" if has_spec else "it is no longer found as an entry"
    place = JudgedUndecided(source, 0, 0, reason)
    note = "it is in the baseline, and its file still names it; if that is meant, update the baseline"
    outcome = Outcome(name, {}, Verdict.UNKNOWN, entry=entry, source=source, scanned=True)
    return replace(outcome, undecided=(place,), notes=(note,), weakened=True)


def _status(outcome: Outcome) -> Status:
    if outcome.verdict is Verdict.ERROR:
        return Status.PASSED if outcome.excuse else Status.ERROR
    if outcome.has_new_needs or any(finding.excuse is None for finding in outcome.findings):
        return Status.FAILED
    if outcome.weakened:
        return Status.UNDECIDED
    if _is_open(outcome) or outcome.verdict is Verdict.VACUOUS:
        return Status.PASSED if outcome.excuse else Status.UNDECIDED
    return Status.PASSED


def _is_open(outcome: Outcome) -> bool:
    if not outcome.finished or any(place.waiver is None for place in outcome.undecided):
        return True
    # With no accepted size, the waived place may be all that hides a vacuous proof.
    return outcome.verdict is Verdict.UNKNOWN and (outcome.accepted is None or not outcome.undecided)


def _against_expectation(spec: Spec, outcome: Outcome, spec_is_refuted: bool) -> Outcome:
    if outcome.verdict is Verdict.ERROR:
        return replace(outcome, exit_status=Status.ERROR)
    findings = tuple(replace(f, excuse="expect") if f.kind in spec.expect else f for f in outcome.findings)
    expected = f"the spec expects {' or '.join(spec.expect)}"
    notes = []
    if others := dict.fromkeys(finding.kind for finding in findings if finding.excuse is None):
        notes.append(f"{expected}, not {' or '.join(others)}")
    if _is_open(outcome):
        notes.append(f"{expected} and nothing undecided")
    elif not spec_is_refuted:
        notes.append(f"{expected}, but none was found; if the bug is fixed, remove 'expect'")
    otherwise = Status.UNDECIDED if outcome.verdict is Verdict.VACUOUS else Status.PASSED
    status = Status.FAILED if notes else otherwise
    return replace(outcome, findings=findings, exit_status=status, notes=(*outcome.notes, *notes))


def _waived(outcome: Outcome, waivers: Sequence[Waiver]) -> Outcome:
    undecided, notes = outcome.undecided, list(outcome.notes)
    for waiver in waivers:
        named = places_named(waiver, outcome.undecided)
        lines = sorted({(place.file, place.line) for place in named})
        name = f'the waiver "{waiver.reason}"'
        if len(lines) > 1:
            numbers = ", ".join(str(line) for _, line in lines)
            notes.append(f"{name} matches lines {numbers}, so it waives none; add 'function' or 'line'")
        elif len({(place.column, place.kind) for place in named}) > 1:
            notes.append(
                f"{name} matches several places on line {lines[0][1]}, so it waives none; "
                "give each a waiver of its own, with 'code' or 'kind'"
            )
        else:
            undecided = tuple(replace(p, waiver=waiver.reason) if p in named else p for p in undecided)
    if outcome.verdict is Verdict.UNKNOWN and outcome.accepted is None and any(p.waiver for p in undecided):
        notes.append("no size was shown to be accepted, and no waiver covers that")
    return replace(outcome, undecided=undecided, notes=tuple(notes))
