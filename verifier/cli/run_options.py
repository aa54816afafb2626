"""The options that `check` and `scan` share, on how to run and what to let pass."""

from pathlib import Path
from typing import Annotated

import typer

_PANEL = "For CI"

Since = Annotated[
    str | None,
    typer.Option(
        metavar="REV", help="Check only what changed since this git revision.", rich_help_panel=_PANEL
    ),
]
Baseline = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Let what this file records pass.", rich_help_panel=_PANEL)
]
UpdateBaseline = Annotated[
    bool,
    typer.Option("--update-baseline", help="Write today's findings to the baseline.", rich_help_panel=_PANEL),
]
Shard = Annotated[
    str | None, typer.Option(metavar="I/N", help="Check one of N equal parts.", rich_help_panel=_PANEL)
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.", rich_help_panel=_PANEL)
]
JudgeAll = Annotated[
    bool,
    typer.Option(
        "--judge-all",
        help="Answer unknown where a race, a barrier or a loop is not judged.",
        rich_help_panel=_PANEL,
    ),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write cached results.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", help="Instances to check at once. Default: the usable cores."),
]
