"""A report as a flat list of located messages, for the formats that annotate source."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from verifier.report import chain, sentences
from verifier.report.marks import Mark
from verifier.results import Place, Verdict
from verifier.run.excerpts import squeezed
from verifier.run.outcome import Outcome, Report, Status


@dataclass(frozen=True)
class Diagnostic:
    rule: str  # a kind of fault, or undecided, vacuous, error or note
    file: str
    line: int
    lines: tuple[str, ...]  # the message
    fails: bool
    fingerprint: str
    marked: Mark | None = None
    excuse: str | None = None
    stack: tuple[Place, ...] = ()


def diagnostics(report: Report) -> Iterator[Diagnostic]:
    for outcome in report.results:
        yield from _of_outcome(outcome)
    for path, why in report.missing.items():
        yield Diagnostic("note", "", 0, (sentences.missing_text(path, why),), fails=False, fingerprint="")


def _of_outcome(outcome: Outcome) -> Iterator[Diagnostic]:
    title = sentences.title(outcome.spec, outcome.instance)
    fails = outcome.exit_status is not Status.PASSED

    def fingerprint(*parts: object) -> str:
        return hashlib.sha256(ascii((title, *parts)).encode()).hexdigest()[:20]

    def about_spec(rule: str, lines: list[str], fails: bool) -> Diagnostic:
        return Diagnostic(rule, outcome.spec, 0, tuple(lines), fails, fingerprint(rule, lines[0]))

    earlier: Counter[str] = Counter()  # findings at the same place
    for finding in outcome.findings:
        others = [finding.identity] * earlier[finding.fingerprint]
        earlier[finding.fingerprint] += 1
        excuse, head = sentences.excuse(finding), chain.head(finding)
        details = [*chain.calls(finding), *chain.other_details(finding)]
        details.append(("spec", f"{title} ({excuse})" if excuse else title))
        yield Diagnostic(
            finding.kind.value,
            head.file,
            head.line,
            (finding.message, *sentences.flattened(details)),
            excuse is None,
            fingerprint(finding.fingerprint, *others),
            None if finding.system_frames else sentences.finding_mark(finding),
            excuse,
            finding.stack,
        )
    for place in outcome.undecided:
        yield Diagnostic(
            "undecided",
            place.file,
            place.line,
            (sentences.undecided_text(place), f"spec: {title}"),
            place.waiver is None,
            fingerprint(place.kind and place.kind.value, place.function, squeezed(place.source_line)),
            sentences.undecided_mark(place),
            place.waiver,
        )
    if outcome.verdict is Verdict.ERROR:
        yield about_spec("error", (outcome.error or "").split("\n"), fails=True)
    if outcome.verdict is Verdict.VACUOUS:
        yield about_spec("vacuous", [f"{title}: {sentences.why_vacuous(outcome)}"], fails)
    for note in outcome.notes:
        yield about_spec("note", [f"{title}: {note}"], fails)
    for limit in outcome.limits:
        yield about_spec("note", [f"{title}: {limit}"], fails=False)
    for entry in outcome.fixed:
        yield about_spec("note", [f"{title}: fixed: {sentences.fixed_text(entry)}"], fails=False)
