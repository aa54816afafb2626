"""A scan as one page: an index of findings and entries, which can be filtered."""

import base64
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files

from verifier.report import chain, sentences
from verifier.report.html import definitions, escaped, page, preformatted, source, undecided
from verifier.report.scan.causes import Cause, causes
from verifier.report.scan.entries import Entry, State, entries, is_bad_input
from verifier.report.scan.shares import obstacles, shares, unreached
from verifier.report.scan.summary import summary
from verifier.results import Kind, Verdict
from verifier.run.outcome import JudgedNeed, Outcome, Report, Status

_STYLES = {
    State.REFUTED: "failed",
    State.OPEN: "undecided",
    State.UNDER_NEEDS: "passed",
    State.PROVED: "passed",
}
_ORDINARY, _FAILS, _BROKEN = "ordinary shapes", "fails the gate", "does not compile"
_FILTERS = (_FAILS, _ORDINARY, *State, _BROKEN)


@dataclass(frozen=True)
class _Row:
    style: str
    label: str
    name: str
    remark: str
    place: str
    tags: tuple[str, ...]  # the filters that show it
    body: str
    opened: bool = False

    def markup(self) -> str:
        cells = (
            f"<b>{escaped(self.label)}</b><code>{escaped(self.name)}</code>"
            f"<span>{escaped(self.remark)}</span><small>{escaped(self.place)}</small>"
        )
        attributes = f'class="row {self.style}" data-tags="{"|".join(self.tags)}"{" open" * self.opened}'
        return f"<details {attributes}><summary>{cells}</summary>{self.body}</details>"


def render(report: Report) -> str:
    found = causes(report.results)
    scanned = sorted(entries(report.results), key=lambda e: (list(State).index(e.state), e.file, e.name))
    sections = {
        "Findings": [_cause(cause, opened=cause is found[0] and not cause.finding.excuse) for cause in found],
        "Errors": [_error(outcome) for outcome in report.results if is_bad_input(outcome)],
        "Entries": list(map(_entry, scanned)),
    }
    script = files("verifier.report").joinpath("scan/filter.js").read_text()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    body = [
        *_shares(report),
        *_obstacles(report),
        *_unreached(report),
        *_filters([row for rows in sections.values() for row in rows]),
        *(part for title, rows in sections.items() if rows for part in _section(title, rows)),
        f"<script>{script}</script>",
    ]
    return page(
        report, summary(report), body, ("page.css", "scan/index.css"), f"script-src 'sha256-{digest}'"
    )


def _section(title: str, rows: list[_Row]) -> Iterator[str]:
    yield f"<section><h2>{title} <output>{len(rows)}</output></h2>"
    yield from map(_Row.markup, rows)
    yield "</section>"


def _shares(report: Report) -> Iterator[str]:
    yield '<div class="shares">'
    for share in shares(report):
        yield f"<div><b>{share.percent}%</b> of {share.noun} decided, {share.decided} of {share.total}"
        yield f'<progress max="100" value="{share.percent}"></progress><small>{share.remark}</small></div>'
    yield "</div>"


def _obstacles(report: Report) -> Iterator[str]:
    if found := obstacles(report.results):
        yield f'<details class="undecided"><summary>Not decided, by cause ({len(found)})</summary><table>'
        for each in found:
            yield f"<tr><th>{each.amount}</th><td>{escaped(each.reason)}</td>"
            yield f"<td><small>{escaped(each.example)}</small></td></tr>"
        yield "</table></details>"


def _unreached(report: Report) -> Iterator[str]:
    if found := unreached(report):
        yield '<details class="undecided"><summary>Kernels that no checked call reaches</summary><table>'
        for file, names in found.items():
            yield f"<tr><th>{escaped(file)}</th><td>{escaped(', '.join(names))}</td></tr>"
        yield "</table></details>"


def _filters(rows: list[_Row]) -> Iterator[str]:
    yield '<form><input type="search" name="words" aria-label="Filter" placeholder="Filter by any text">'
    yield '<label><input type="radio" name="tag" value="" checked>all</label>'
    for tag in _FILTERS:
        if any(tag in row.tags for row in rows):
            yield f'<label><input type="radio" name="tag" value="{tag}">{tag}</label>'
    yield "</form>"


def _cause(cause: Cause, opened: bool) -> _Row:
    finding, excuse = cause.finding, sentences.excuse(cause.finding)
    # All overflows have one message, so their code tells them apart.
    remark = (finding.kind is Kind.OVERFLOW and finding.source_line.strip()) or finding.message
    head = chain.head(finding)
    details = [("at", sentences.location(head)), *cause.reached_by()[:1]]
    details += [*chain.other_details(finding), *chain.calls(finding)]
    details += [("also from", ", ".join(cause.entries[1:]))] * (len(cause.entries) > 1)
    return _Row(
        "undecided" if excuse else "failed",
        finding.kind,
        sentences.some(cause.entries, 1),
        f"{remark} ({excuse})" if excuse else remark,
        sentences.location(replace(head, file=os.path.basename(head.file), column=0)),
        (State.REFUTED, *[_ORDINARY] * finding.ordinary, *[_FAILS] * (not excuse)),
        source(finding, sentences.finding_mark(finding)) + definitions(details),
        opened,
    )


def _error(outcome: Outcome) -> _Row:
    tags = (*[_BROKEN] * outcome.scanned, *[_FAILS] * (outcome.exit_status is not Status.PASSED))
    reason = next((obstacle.reason for obstacle in obstacles([outcome])), "")
    body = preformatted(outcome.error or "") + definitions([("note", note) for note in outcome.notes])
    return _Row("failed", sentences.verdict(outcome), outcome.file, reason, "", tags, body)


def _entry(entry: Entry) -> _Row:
    needs, outcomes = entry.needs, entry.outcomes
    findings = [cause.finding for cause in causes(outcomes)]
    new = sum(need.is_new for need in needs)
    remarks = [
        *dict.fromkeys(finding.kind for finding in findings),
        *[sentences.count(len(needs), "need") + f" ({new} new)" * bool(new)] * bool(needs),
        *[f"{len(entry.not_judged)} not judged"] * bool(entry.not_judged),
        *(obstacle.reason for obstacle in obstacles(outcomes)[:1]),
    ]
    kernels = dict.fromkeys(chain.abridged(kernel) for outcome in outcomes for kernel in outcome.kernels)
    rows = {
        "findings": [f"{sentences.location(chain.head(f))}: {f.kind}: {f.message}" for f in findings],
        "instances": [
            f"{sentences.assignments(o.instance)}: {sentences.verdict(o)}" for o in outcomes if o.instance
        ],
        "kernels": [", ".join(kernels)] * bool(kernels),
        "why": [sentences.why_vacuous(each) for each in outcomes if each.verdict is Verdict.VACUOUS][:1],
        "assuming": list(dict.fromkeys(text for outcome in outcomes for text in outcome.assumptions)),
        "not judged": [sentences.not_judged_text(each) for each in entry.not_judged],
        "limits": entry.limits,
        "fixed": list(dict.fromkeys(sentences.fixed_text(k) for outcome in outcomes for k in outcome.fixed)),
        "note": entry.notes,
    }
    body = [
        *map(preformatted, dict.fromkeys(outcome.error for outcome in outcomes if outcome.error)),
        *map(_need, needs),
        *map(undecided, entry.undecided),
        definitions([row for label, texts in rows.items() for row in sentences.listed(label, texts)]),
    ]
    tags = {entry.state, *[State.OPEN] * (not entry.decided), *[_FAILS] * (entry.status is not Status.PASSED)}
    style = "failed" if new else _STYLES[entry.state]
    return _Row(
        style, entry.state, entry.name, ", ".join(remarks), entry.file, tuple(sorted(tags)), "\n".join(body)
    )


def _need(need: JudgedNeed) -> str:
    style, label = ("failed", "new need") if need.is_new else ("undecided", "needs")
    rows = [
        ("relied on at", sentences.location(need)),
        *[("", need.source_line.strip())] * bool(need.source_line),
    ]
    rows += sentences.listed("check", need.check.splitlines())
    return f'<h2 class="{style}"><b>{label}</b> <code>{escaped(need.text)}</code></h2>{definitions(rows)}'
