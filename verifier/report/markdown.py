"""Markdown for a pull request or a job summary.

A user's text appears only inside code, where it makes no link, mention or markup.
"""

import re

from verifier.report import sentences
from verifier.report.text import render_outcome
from verifier.run.outcome import Outcome, Report, Status

_MOST_BYTES = 900_000  # GitHub drops a job summary of more than 1 MiB whole


def render(report: Report) -> str:
    failing = [outcome for outcome in report.results if outcome.exit_status is not Status.PASSED]
    passing = [outcome for outcome in report.results if outcome.exit_status is Status.PASSED]
    qualified = [o for o in passing if o.undecided or o.not_judged or o.limits or o.fixed or o.notes]
    plain = [o for o in passing if not (o.undecided or o.not_judged or o.limits or o.fixed or o.notes)]
    sections = [code(sentences.missing_text(*each)) for each in report.missing.items()]
    sections += [_section(outcome) for outcome in failing + qualified]
    sections += [_section(outcome, fold=True) for outcome in plain]
    return within_limit([f"## guardproof {sentences.summary(report)}", *sections])


def within_limit(sections: list[str]) -> str:
    blocks, size = [], 0
    for shown, section in enumerate(sections):
        size += len(section.encode())
        if size > _MOST_BYTES:
            blocks.append(f"{len(sections) - shown} more results do not fit; the other formats have all.")
            break
        blocks.append(section)
    return "\n\n".join(blocks) + "\n"


def code(text: str) -> str:
    text = sentences.printable(text)
    return f"{_fence(text, 1)} {text} {_fence(text, 1)}"


def code_block(body: str) -> str:
    return f"{_fence(body, 3)}text\n{body}{_fence(body, 3)}"


def folded(block: str) -> str:
    return f"<details><summary>Details</summary>\n\n{block}\n\n</details>"


def _section(outcome: Outcome, *, fold: bool = False) -> str:
    title, block = sentences.title(outcome.spec, outcome.instance), code_block(render_outcome(outcome))
    return f"**{sentences.verdict(outcome)}** {code(title)}\n\n{folded(block) if fold else block}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
