"""One page that needs no other file."""

import html
import os
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files

from verifier import __version__
from verifier.report import sentences
from verifier.report.marks import Mark
from verifier.report.sentences import DetailRow
from verifier.report.size_map import SizeMap, SizeState
from verifier.results import Verdict
from verifier.run.excerpts import read_lines
from verifier.run.outcome import JudgedFinding, JudgedUndecided, Outcome, Report, Status

_CONTEXT_LINES = 4
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_GLYPHS = {SizeState.FAILING: "&times;", SizeState.UNKNOWN: "?", SizeState.REJECTED: "&middot;"}


def render(report: Report, maps: Mapping[int, SizeMap] | None = None) -> str:
    """`maps` gives a map of sizes for some results, by their positions in `report.results`."""
    maps = maps or {}
    ordered = sorted(enumerate(report.results), key=lambda pair: pair[1].exit_status is Status.PASSED)
    alone = len(ordered) == 1
    body = (part for number, outcome in ordered for part in _outcome(outcome, maps.get(number), alone))
    return page(report, sentences.summary(report), body)


def page(
    report: Report, summary: str, body: Iterable[str], styles: Iterable[str] = ("page.css",), allow: str = ""
) -> str:
    """`allow` is a further directive for the page's content security policy."""
    summary = escaped(summary)
    style = "".join(files("verifier.report").joinpath(name).read_text() for name in styles)
    parts = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{"; ".join(filter(None, (_POLICY, allow)))}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>guardproof {summary}</title>",
        f"<style>{style}</style></head><body>",
        f'<h1 class="{report.exit_status.name.lower()}">guardproof <span>{summary}</span></h1>',
        *(f"<p>{escaped(sentences.missing_text(*each))}</p>" for each in report.missing.items()),
        *body,
        f"<footer>No proof covers {', '.join(sentences.NEVER_CHECKED)}. guardproof {__version__}</footer>",
        "</body></html>\n",
    ]
    return "\n".join(parts)


def escaped(text: object) -> str:
    return html.escape(sentences.printable(str(text)))


def preformatted(text: str) -> str:
    return "<pre>{}</pre>".format("\n".join(map(escaped, text.split("\n"))))


def undecided(place: JudgedUndecided) -> str:
    heading = _heading(place, "undecided", sentences.undecided_text(place))
    return f"{heading}\n{source(place, sentences.undecided_mark(place))}"


def _outcome(outcome: Outcome, size_map: SizeMap | None, alone: bool) -> Iterator[str]:
    has_remarks = any((outcome.undecided, outcome.fixed, outcome.not_judged, size_map))
    notable = has_remarks or outcome.exit_status is not Status.PASSED
    yield f'<details class="{outcome.exit_status.name.lower()}"{" open" if alone or notable else ""}>'
    title = sentences.title(outcome.spec, outcome.instance)
    yield f"<summary><b>{escaped(sentences.verdict(outcome))}</b> <code>{escaped(title)}</code></summary>"
    if outcome.error:
        yield preformatted(outcome.error)
    for finding in outcome.findings:
        excuse = sentences.excuse(finding)
        yield _heading(finding, finding.kind, f"{finding.message} ({excuse})" if excuse else finding.message)
        yield source(finding, sentences.finding_mark(finding))
        yield definitions(sentences.finding_details(finding))
    yield from map(undecided, outcome.undecided)
    details = sentences.outcome_details(outcome)
    if outcome.verdict is Verdict.REFUTED:
        details = sentences.obligations(outcome) + details
    yield definitions(details)
    if size_map:
        yield from _size_map(size_map)
    yield "</details>"


def _heading(place: JudgedFinding | JudgedUndecided, kind: str, message: str) -> str:
    style = "failed" if isinstance(place, JudgedFinding) else "undecided"
    where = escaped(sentences.location(place))
    return f'<h2 class="{style}"><code>{where}</code> <b>{escaped(kind)}</b> {escaped(message)}</h2>'


def source(place: JudgedFinding | JudgedUndecided, marked: Mark | None) -> str:
    line = place.source_line
    if not line.strip():
        return ""
    rows = {number: escaped(text) for number, text in _neighbours(place).items()}
    rows[place.line] = escaped(line)
    if marked:
        before, inside, after = line[: marked.start], line[marked.start : marked.end], line[marked.end :]
        rows[place.line] = f"{escaped(before)}<mark>{escaped(inside)}</mark>{escaped(after)}"
    shown = (
        f'<span class="{"at" if number == place.line else "near"}"><i>{number}</i>{rows[number]}</span>'
        for number in sorted(rows)
    )
    return f'<pre class="source">{"".join(shown)}</pre>'


def _neighbours(place: JudgedFinding | JudgedUndecided) -> dict[int, str]:
    """The lines around a place, if the file is here and still as it was checked."""
    lines = read_lines(os.path.abspath(place.file))
    if lines[place.line - 1 : place.line] != [place.source_line]:
        return {}
    first = max(place.line - _CONTEXT_LINES, 1)
    return dict(enumerate(lines[first - 1 : place.line + _CONTEXT_LINES], first))


def definitions(details: list[DetailRow]) -> str:
    rows = ((f"<dt>{label}</dt>" if label else "") + f"<dd>{escaped(text)}</dd>" for label, text in details)
    return f"<dl>{''.join(rows)}</dl>" if details else ""


def _size_map(size_map: SizeMap) -> Iterator[str]:
    x, y = size_map.x, size_map.y
    held = f", with {sentences.assignments(size_map.held)}" if size_map.held else ""
    yield f"<h2>{escaped(f'Sizes: {x.name} across, {y.name} up{held}')}</h2>"
    yield '<div class="map"><table>'
    for y_value, row in reversed(list(zip(y.values, size_map.states, strict=True))):
        cells = (
            _cell("td", state, f"{x.name} = {x_value}, {y.name} = {y_value}: {state}")
            for x_value, state in zip(x.values, row, strict=True)
        )
        yield f'<tr><th scope="row">{y_value}</th>{"".join(cells)}</tr>'
    columns = "".join(f'<th scope="col"><span>{value}</span></th>' for value in x.values)
    yield f"<tr><th></th>{columns}</tr></table></div>"
    present = [state for state in SizeState if any(state in row for row in size_map.states)]
    yield f'<p class="legend">{" ".join(_cell("span", state, state) + state for state in present)}</p>'


def _cell(tag: str, state: SizeState, hint: str) -> str:
    return f'<{tag} class="size-{state}" title="{escaped(hint)}">{_GLYPHS.get(state, "")}</{tag}>'
