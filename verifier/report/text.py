"""The report for a terminal, laid out as a compiler would."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from verifier.report import chain, sentences
from verifier.report.marks import Mark
from verifier.report.sentences import DetailRow, printable
from verifier.results import Verdict
from verifier.run.outcome import JudgedFinding, JudgedUndecided, Outcome, Report, Status

PLAIN, BOLD, DIM, RED, GREEN, YELLOW = "", "1", "2", "1;31", "1;32", "1;33"
COLOURS = {Status.PASSED: GREEN, Status.FAILED: RED, Status.ERROR: RED, Status.UNDECIDED: YELLOW}
_CI_COMMAND = re.compile(r"^\s*:(?=:)|##(?=(?:vso)?\[)")  # CI systems obey these in a log
_LABEL_WIDTH = 13
_CONTEXT = 100  # characters of a long line to show on each side of the mark

StyledLine = list[tuple[str, str]]  # pieces of text, each with its style


def render(report: Report, *, colour: bool = False) -> str:
    lines: list[StyledLine] = []
    crowded = len(report.results) > 1
    explained: set[tuple[str, str, str]] = set()
    # What fails comes last, where it is still on the screen.
    for outcome in sorted(report.results, key=lambda outcome: outcome.exit_status is not Status.PASSED):
        brief = crowded and outcome.exit_status is Status.PASSED
        if not brief and outcome.findings:
            # The instances of a matrix often share their faults, which need explaining only once.
            faults = {(outcome.spec, finding.fingerprint, finding.identity) for finding in outcome.findings}
            brief = faults <= explained
            explained |= faults
        if lines and lines[-1] and not brief:
            lines.append([])
        lines += outcome_lines(outcome, brief=brief)
        if lines[-1] and not brief:
            lines.append([])
    if crowded and any(outcome.verdict is Verdict.PROVED for outcome in report.results):
        lines += [[]] if lines[-1] else []
        lines.append([(f"No proof covers {', '.join(sentences.NEVER_CHECKED)}.", DIM)])
    lines += [[(sentences.missing_text(*each), YELLOW)] for each in report.missing.items()]
    if (
        crowded
        or not report.results
        or report.missing
        or report.unchanged
        or report.shard
        or report.interrupted
    ):
        cached = f" ({report.cached} from the cache)" if report.cached else ""
        lines.append([(sentences.summary(report), COLOURS[report.exit_status]), (cached, DIM)])
    return joined(lines, colour)


def render_outcome(outcome: Outcome) -> str:
    return joined(list(outcome_lines(outcome)), colour=False)


def joined(lines: list[StyledLine], colour: bool) -> str:
    def painted(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text

    texts = ("".join(painted(printable(text), style) for text, style in line) for line in lines)
    return "\n".join(_CI_COMMAND.sub(r"\g<0> ", text).rstrip() for text in texts).rstrip("\n") + "\n"


def outcome_lines(outcome: Outcome, *, brief: bool = False) -> Iterator[StyledLine]:
    title = sentences.title(outcome.spec, outcome.instance)
    if outcome.verdict is Verdict.ERROR:
        cause, *rest = (outcome.error or "").split("\n")
        named = not outcome.spec or (outcome.spec in cause and not outcome.instance)
        yield [("error: ", RED), (cause if named else f"{title}: {cause}", PLAIN)]
        yield from ([(f"  {line}", DIM)] for line in rest)
        yield from ([(f"  note: {note}", PLAIN)] for note in outcome.notes)
        return
    yield [(sentences.verdict(outcome), COLOURS[outcome.exit_status]), (f": {title}", BOLD)]
    details = sentences.outcome_details(replace(outcome, kernels=tuple(map(chain.abridged, outcome.kernels))))
    if brief:
        yield from _brief(outcome, details)
        return
    for finding in outcome.findings:
        yield []
        yield from finding_lines(finding)
    for first, *others in _undecided_groups(outcome):
        yield []
        yield from undecided_lines(first)
        if others:
            yield from details_lines([("likewise", ", ".join(f"{x.line}:{x.column}" for x in others))])
    if details and (outcome.findings or outcome.undecided):
        yield []
    yield from details_lines(details)


def _undecided_groups(outcome: Outcome) -> list[list[JudgedUndecided]]:
    """Beside findings, places of one file that are open for one reason need to be explained only once."""
    groups: dict[object, list[JudgedUndecided]] = {}
    for place in dict.fromkeys(outcome.undecided):
        key = (place.file, place.kind, place.reason, place.waiver) if outcome.findings else place
        groups.setdefault(key, []).append(place)
    return list(groups.values())


def _brief(outcome: Outcome, details: list[DetailRow]) -> Iterator[StyledLine]:
    """One of many: a line for each finding, and all that qualifies the verdict."""
    for finding in outcome.findings:
        yield [
            (f"  {sentences.location(chain.head(finding))}: {finding.kind}", PLAIN),
            (f" at {sentences.assignments(finding.witness)}" if finding.witness else "", DIM),
        ]
    for place in outcome.undecided:
        yield [(f"  {sentences.location(place)}: undecided: {sentences.undecided_text(place)}", PLAIN)]
    shown: list[DetailRow] = []
    if outcome.verdict is not Verdict.REFUTED and outcome.assumptions:
        shown.append(("assuming", "; ".join(outcome.assumptions)))
    label = ""
    for detail in details:
        label = detail[0] or label
        if label in ("needs", "not judged", "limits", "fixed", "note"):
            shown.append(detail)
    yield from ([(f"  {text}", DIM)] for text in sentences.flattened(shown))


def finding_lines(finding: JudgedFinding, details: list[DetailRow] | None = None) -> Iterator[StyledLine]:
    """`details` stands in for the usual ones, and for the calls from other files."""
    style = YELLOW if finding.excuse else RED
    excuse = f" ({sentences.excuse(finding)})" if finding.excuse else ""
    heading = [(f"{sentences.location(chain.head(finding))}: ", BOLD), (finding.kind.value, style)]
    yield [*heading, (f": {finding.message}", BOLD), (excuse, DIM)]
    excerpt = excerpt_lines(finding.line, finding.source_line, sentences.finding_mark(finding), style)
    calls = details_lines(chain.calls(finding) if details is None or finding.system_frames else [])
    # The excerpt shows the operation that fails, so it stays next to that operation's place.
    yield from (*calls, *excerpt) if finding.system_frames else (*excerpt, *calls)
    yield from details_lines(chain.other_details(finding) if details is None else details)


def undecided_lines(place: JudgedUndecided) -> Iterator[StyledLine]:
    heading = [(f"{sentences.location(place)}: ", BOLD), ("undecided", YELLOW)]
    yield [*heading, (f": {sentences.undecided_text(place)}", PLAIN)]
    yield from excerpt_lines(place.line, place.source_line, sentences.undecided_mark(place), YELLOW)


def excerpt_lines(number: int, line: str, marked: Mark | None, style: str) -> Iterator[StyledLine]:
    if not line.strip():
        return
    gutter = f"{number:5} | "
    if marked is None:
        yield [(gutter, DIM), (_head(line.strip()), PLAIN)]
        return
    before = line[: marked.start].lstrip()
    before = before if len(before) <= _CONTEXT else "..." + before[-_CONTEXT:]
    left, right = line[marked.start : marked.point], line[marked.point : marked.end]
    yield [(gutter, DIM), (before, PLAIN), (left + right, style), (_head(line[marked.end :]), PLAIN)]
    underline = "~" * _width(left) + "^" + "~" * (_width(right) - 1)
    yield [("| ".rjust(len(gutter)), DIM), (" " * _width(before), PLAIN), (underline, style)]


def _head(text: str) -> str:
    return text if len(text) <= 2 * _CONTEXT else text[: 2 * _CONTEXT] + "..."


def _width(text: str) -> int:
    shown = (character for character in printable(text) if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in shown)


def details_lines(details: list[DetailRow]) -> Iterator[StyledLine]:
    for label, text in details:
        yield [(f"  {label:{_LABEL_WIDTH}}  ", DIM), (text, BOLD if label.endswith(" size") else PLAIN)]
