"""A scan for a pull request or a job summary: what fails is open, and the rest is folded."""

from collections.abc import Iterable, Iterator

from verifier.report import sentences, text
from verifier.report.markdown import code, code_block, folded, within_limit
from verifier.report.scan.causes import causes
from verifier.report.scan.entries import entries, is_bad_input
from verifier.report.scan.shares import obstacles, shares
from verifier.report.scan.summary import summary
from verifier.report.scan.text import (
    cause_lines,
    is_open,
    need_lines,
    not_judged_lines,
    open_lines,
    remarks,
    unreached_lines,
)
from verifier.report.text import StyledLine
from verifier.run.outcome import Report, Status


def render(report: Report) -> str:
    head = [
        f"## guardproof {summary(report)}",
        "\n".join(f"- **{share.noun}** {share.text}" for share in shares(report)),
        f"No proof covers {', '.join(sentences.NEVER_CHECKED)}.",
    ]
    sections = sorted(_sections(report), key=lambda section: not section[0])
    return within_limit([*head, *(body for _, body in sections)])


def _sections(report: Report) -> Iterator[tuple[bool, str]]:
    """Each with whether it fails the gate."""

    def section(fails: bool, kind: str, name: str, lines: Iterable[StyledLine]) -> tuple[bool, str]:
        block = code_block(text.joined(list(lines), colour=False))
        return fails, f"**{kind}** {code(name)}\n\n{block if fails else folded(block)}"

    found = entries(report.results)
    for cause in causes(report.results):
        finding = cause.finding
        kind = f"{finding.kind} ({sentences.excuse(finding)})" if finding.excuse else finding.kind
        yield section(not finding.excuse, kind, sentences.location(finding), cause_lines(cause))
    if rows := [f"- {o.amount}: {code(o.reason)} at {code(o.example)}" for o in obstacles(report.results)]:
        yield False, "**Not decided, by cause**\n\n" + folded("\n".join(rows))
    if lines := list(not_judged_lines(found, whole=True)):
        yield False, "**Not judged**\n\n" + folded(code_block(text.joined(lines, colour=False)))
    if lines := list(unreached_lines(report, whole=True)):
        yield False, "**Never reached**\n\n" + folded(code_block(text.joined(lines, colour=False)))
    if lines := list(remarks(report)):
        yield False, code_block(text.joined(lines, colour=False))
    for outcome in filter(is_bad_input, report.results):
        fails = outcome.exit_status is not Status.PASSED
        yield section(fails, sentences.verdict(outcome), outcome.file or "-", text.outcome_lines(outcome))
    for entry in filter(is_open, found):
        fails = any(o.weakened or not (o.conclusive or o.excuse) for o in entry.outcomes)
        yield section(fails, entry.state, entry.name, open_lines(entry))
    for entry in found:
        if (needs := entry.needs) or (entry.limits and not is_open(entry)):
            yield section(any(n.is_new for n in needs), entry.state, entry.name, need_lines(entry, needs))
