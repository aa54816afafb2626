"""A report as a flat list of located messages, for the formats that annotate source."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from verifier.report import chain, sentences
from verifier.report.marks import Mark
from verifier.report.scan.causes import causes
from verifier.report.sentences import DetailRow
from verifier.results import Place, Verdict
from verifier.run.excerpts import code_of, squeezed
from verifier.run.outcome import JudgedFinding, Outcome, Report, Status


@dataclass(frozen=True)
class Diagnostic:
    rule: str  # a kind of fault, or undecided, not-judged, need, vacuous, error or note
    file: str
    line: int
    lines: tuple[str, ...]  # the message
    fails: bool
    fingerprint: str
    marked: Mark | None = None
    excuse: str | None = None
    stack: tuple[Place, ...] = ()
    related: tuple[Place, ...] = ()


def diagnostics(report: Report) -> Iterator[Diagnostic]:
    if report.is_scan:
        yield from _of_scan(report)
    else:
        for outcome in report.results:
            title = sentences.title(outcome.spec, outcome.instance)
            yield from _findings(outcome, title)
            yield from _remarks(outcome, title)
    for path, why in report.missing.items():
        yield Diagnostic("note", "", 0, (sentences.missing_text(path, why),), fails=False, fingerprint="")


def _of_scan(report: Report) -> Iterator[Diagnostic]:
    """One message for each cause, and one for what the instances of an entry share."""
    found = causes(report.results)
    fingerprints, copies = {}, Counter[str]()
    for finding in sorted((cause.finding for cause in found), key=lambda f: (f.line, f.column)):
        place = _digest(
            finding.kind.value, finding.rule, chain.head(finding).file, code_of(finding.source_line)
        )
        fingerprints[id(finding)] = _digest(place, copies[place])
        copies[place] += 1
    for cause in found:
        excuse = sentences.excuse(cause.finding)
        context = [*cause.reached_by(), *[("passes", excuse or "")] * bool(excuse)]
        yield _finding(cause.finding, context, fingerprints[id(cause.finding)])
    yield from dict.fromkeys(each for outcome in report.results for each in _remarks(outcome, outcome.spec))


def _findings(outcome: Outcome, title: str) -> Iterator[Diagnostic]:
    earlier: Counter[str] = Counter()  # findings at the same place
    for finding in outcome.findings:
        others = [finding.identity] * earlier[finding.fingerprint]
        earlier[finding.fingerprint] += 1
        excuse = sentences.excuse(finding)
        context = [("spec", f"{title} ({excuse})" if excuse else title)]
        yield _finding(finding, context, _digest(title, finding.fingerprint, *others))


def _finding(finding: JudgedFinding, context: list[DetailRow], fingerprint: str) -> Diagnostic:
    excuse, head = sentences.excuse(finding), chain.head(finding)
    details = [*chain.calls(finding), *chain.other_details(finding), *context]
    return Diagnostic(
        finding.kind.value,
        head.file,
        head.line,
        (finding.message, *sentences.flattened(details)),
        excuse is None,
        fingerprint,
        None if finding.system_frames else sentences.finding_mark(finding),
        excuse,
        finding.stack,
        (*finding.related, *filter(None, [finding.other.place if finding.other else None])),
    )


def _remarks(outcome: Outcome, title: str) -> Iterator[Diagnostic]:
    """All that a result says besides its findings."""
    fails = outcome.exit_status is not Status.PASSED
    owner = f"{'entry' if outcome.scanned else 'spec'}: {title}"

    def about_whole(rule: str, lines: list[str], fails: bool, excuse: str | None = None) -> Diagnostic:
        return Diagnostic(
            rule, outcome.file, 0, tuple(lines), fails, _digest(title, rule, lines[0]), None, excuse
        )

    for place in outcome.undecided:
        excuse = place.waiver or outcome.excuse
        yield Diagnostic(
            "undecided",
            place.file,
            place.line,
            (sentences.undecided_text(place), owner),
            excuse is None,
            _digest(title, place.kind and place.kind.value, place.function, squeezed(place.source_line)),
            sentences.undecided_mark(place),
            excuse,
        )
    for each in outcome.not_judged:
        # It is a notice, and no alert that someone would have to dismiss.
        lines, fingerprint = (f"{each.kind}: {each.reason}", owner), _digest(title, each.kind, each.function)
        yield Diagnostic("not-judged", each.file, each.line, lines, False, fingerprint, excuse="not judged")
    for need in outcome.needs:
        verdict = "proved under needs" if outcome.verdict is Verdict.PROVED else "checked under needs"
        check = sentences.flattened(sentences.listed("check", need.check.splitlines()))
        yield Diagnostic(
            "need",
            need.file or outcome.file,
            need.line,
            (f"{'new need' if need.is_new else verdict}: {need.text}", *check, owner),
            need.is_new,
            _digest(title, "need", need.text),
            excuse="baseline" if need.known else None if outcome.scanned or need.is_new else "spec",
        )
    if outcome.verdict is Verdict.ERROR:
        yield about_whole("error", (outcome.error or "").split("\n"), not outcome.excuse, outcome.excuse)
    if outcome.verdict is Verdict.VACUOUS:
        yield about_whole("vacuous", [f"{title}: {sentences.why_vacuous(outcome)}"], fails, outcome.excuse)
    for note in outcome.notes:
        yield about_whole("note", [f"{title}: {note}"], fails)
    for limit in outcome.limits:
        yield about_whole("note", [f"{title}: {limit}"], fails=False)
    for entry in outcome.fixed:
        yield about_whole("note", [f"{title}: fixed: {sentences.fixed_text(entry)}"], fails=False)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
