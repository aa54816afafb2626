"""The report for a terminal, laid out as a compiler would."""

import re
import unicodedata
from collections.abc import Iterator

from verifier.report import wording
from verifier.report.marking import Mark
from verifier.report.wording import Detail, printable
from verifier.results import Verdict
from verifier.run.outcome import JudgedFinding, JudgedUndecided, Outcome, Report, Status

_PLAIN, _BOLD, _DIM, _RED, _GREEN, _YELLOW = "", "1", "2", "1;31", "1;32", "1;33"
_COLOURS = {Status.PASSED: _GREEN, Status.FAILED: _RED, Status.ERROR: _RED, Status.UNDECIDED: _YELLOW}
_CI_COMMAND = re.compile(r"^\s*:(?=:)|##(?=(?:vso)?\[)")  # CI systems obey these in a log
_LABEL_WIDTH = 13
_CONTEXT = 100  # characters of a long line to show on each side of the mark

Line = list[tuple[str, str]]  # pieces of text, each with its style


def render(report: Report, *, colour: bool = False) -> str:
    lines: list[Line] = []
    crowded = len(report.results) > 1
    explained: set[tuple[str, str]] = set()
    # What fails comes last, where it is still on the screen.
    for outcome in sorted(report.results, key=lambda outcome: outcome.exit_status is not Status.PASSED):
        brief = crowded and outcome.exit_status is Status.PASSED
        if not brief and outcome.findings:
            # The instances of a matrix often share their faults, which need explaining only once.
            faults = {(outcome.spec, finding.fingerprint) for finding in outcome.findings}
            brief = faults <= explained
            explained |= faults
        if lines and lines[-1] and not brief:
            lines.append([])
        lines += _outcome(outcome, brief)
        if lines[-1] and not brief:
            lines.append([])
    if crowded and any(outcome.verdict is Verdict.PROVED for outcome in report.results):
        lines += [[]] if lines[-1] else []
        lines.append([(f"No proof covers {', '.join(wording.NEVER_CHECKED)}.", _DIM)])
    if crowded or not report.results or report.unchanged or report.shard or report.interrupted:
        cached = f" ({report.cached} from the cache)" if report.cached else ""
        lines.append([(wording.summary(report), _COLOURS[report.exit_status]), (cached, _DIM)])
    return _joined(lines, colour)


def render_outcome(outcome: Outcome) -> str:
    return _joined(list(_outcome(outcome, brief=False)), colour=False)


def _joined(lines: list[Line], colour: bool) -> str:
    def painted(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text

    texts = ("".join(painted(printable(text), style) for text, style in line) for line in lines)
    return "\n".join(_CI_COMMAND.sub(r"\g<0> ", text).rstrip() for text in texts).rstrip("\n") + "\n"


def _outcome(outcome: Outcome, brief: bool) -> Iterator[Line]:
    title = wording.title(outcome.spec, outcome.instance)
    if outcome.verdict is Verdict.ERROR:
        cause, *rest = (outcome.error or "").split("\n")
        named = not outcome.spec or (outcome.spec in cause and not outcome.instance)
        yield [("error: ", _RED), (cause if named else f"{title}: {cause}", _PLAIN)]
        yield from ([(f"  {line}", _DIM)] for line in rest)
        return
    yield [(wording.verdict(outcome), _COLOURS[outcome.exit_status]), (f": {title}", _BOLD)]
    details = wording.outcome_details(outcome)
    if brief:
        yield from _brief(outcome, details)
        return
    for finding in outcome.findings:
        yield []
        yield from _finding(finding)
    for place in outcome.undecided:
        yield []
        yield from _undecided(place)
    if details and (outcome.findings or outcome.undecided):
        yield []
    yield from _details(details)


def _brief(outcome: Outcome, details: list[Detail]) -> Iterator[Line]:
    """One of many: a line for each finding, and all that qualifies the verdict."""
    for finding in outcome.findings:
        yield [
            (f"  {wording.location(finding)}: {finding.kind}", _PLAIN),
            (f" at {wording.assignments(finding.witness)}" if finding.witness else "", _DIM),
        ]
    for place in outcome.undecided:
        yield [(f"  {wording.location(place)}: undecided: {wording.undecided_text(place)}", _PLAIN)]
    shown: list[Detail] = []
    if outcome.verdict is not Verdict.REFUTED and outcome.assumptions:
        shown.append(("assuming", "; ".join(outcome.assumptions)))
    label = ""
    for detail in details:
        label = detail[0] or label
        if label in ("limits", "fixed", "note"):
            shown.append(detail)
    yield from ([(f"  {text}", _DIM)] for text in wording.flattened(shown))


def _finding(finding: JudgedFinding) -> Iterator[Line]:
    style = _YELLOW if finding.excuse else _RED
    excuse = f" ({wording.excuse(finding)})" if finding.excuse else ""
    heading = [(f"{wording.location(finding)}: ", _BOLD), (finding.kind.value, style)]
    yield [*heading, (f": {finding.message}", _BOLD), (excuse, _DIM)]
    yield from _excerpt(finding.line, finding.source_line, wording.finding_mark(finding), style)
    yield from _details(wording.finding_details(finding))


def _undecided(place: JudgedUndecided) -> Iterator[Line]:
    heading = [(f"{wording.location(place)}: ", _BOLD), ("undecided", _YELLOW)]
    yield [*heading, (f": {wording.undecided_text(place)}", _PLAIN)]
    yield from _excerpt(place.line, place.source_line, wording.undecided_mark(place), _YELLOW)


def _excerpt(number: int, line: str, marked: Mark | None, style: str) -> Iterator[Line]:
    if not line.strip():
        return
    gutter = f"{number:5} | "
    if marked is None:
        yield [(gutter, _DIM), (_head(line.strip()), _PLAIN)]
        return
    before = line[: marked.start].lstrip()
    before = before if len(before) <= _CONTEXT else "..." + before[-_CONTEXT:]
    left, right = line[marked.start : marked.point], line[marked.point : marked.end]
    yield [(gutter, _DIM), (before, _PLAIN), (left + right, style), (_head(line[marked.end :]), _PLAIN)]
    underline = "~" * _width(left) + "^" + "~" * (_width(right) - 1)
    yield [("| ".rjust(len(gutter)), _DIM), (" " * _width(before), _PLAIN), (underline, style)]


def _head(text: str) -> str:
    return text if len(text) <= 2 * _CONTEXT else text[: 2 * _CONTEXT] + "..."


def _width(text: str) -> int:
    shown = (character for character in printable(text) if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in shown)


def _details(details: list[Detail]) -> Iterator[Line]:
    for label, text in details:
        yield [(f"  {label:{_LABEL_WIDTH}}  ", _DIM), (text, _BOLD if label == "smallest size" else _PLAIN)]
