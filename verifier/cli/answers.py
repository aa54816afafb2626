"""What `suggest`, `explain` and `diff` share: their options, and how an answer is printed."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from verifier.cli.output import wants_colour, write
from verifier.report.sentences import title
from verifier.report.text import BOLD, YELLOW, StyledLine, joined
from verifier.run.outcome import Status, worst

if TYPE_CHECKING:
    from verifier.questions.replies import Reply


class Style(StrEnum):
    TEXT = "text"
    JSON = "json"


SpecArgument = Annotated[Path, typer.Argument(metavar="SPEC", help="A spec file.", readable=False)]
StyleOption = Annotated[Style, typer.Option("--format", help="What to print on standard output.")]
TimeoutOption = Annotated[
    float | None, typer.Option("--timeout", metavar="SECONDS", help="CPU time for one instance.")
]


def heading(word: str, style: str, reply: "Reply[Any]") -> StyledLine:
    return [(word, style), (f": {title(str(reply.spec.path), reply.instance)}", BOLD)]


def stopped_lines(reply: "Reply[Any]") -> list[StyledLine]:
    return [heading("unknown", YELLOW, reply), [(f"  {reply.stopped}", "")]]


def record(reply: "Reply[Any]", answer: Any) -> dict[str, Any]:
    found = {"stopped": reply.stopped} if answer is None else asdict(answer)
    return {"spec": str(reply.spec.path), "instance": reply.instance, **found}


def conclude(
    style: Style, statuses: Iterable[Status], blocks: Iterable[Iterable[StyledLine]], data: Mapping[str, Any]
) -> NoReturn:
    status = worst(statuses).value
    if style is Style.JSON:
        content = json.dumps({"format": 1, "exit_status": status, **_relative(data)}, indent=2) + "\n"
    else:
        lines = [_relative(line) for block in blocks for line in (*block, [])]
        content = joined(lines, wants_colour(sys.stdout))
    write(sys.stdout, content, sys.stdout.encoding)
    raise SystemExit(status)


def _relative(value: Any) -> Any:
    """Paths under the working folder are given relative to it, as in `check`'s reports."""
    if isinstance(value, str):
        return re.sub(rf"(?<![\w./-]){re.escape(os.path.join(Path.cwd(), ''))}", "", value)
    if isinstance(value, Mapping):
        return {key: _relative(item) for key, item in value.items()}
    return [_relative(item) for item in value] if isinstance(value, list | tuple) else value
