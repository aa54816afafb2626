"""The options that say how to compile a source."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from verifier.spec.python_sources import allow_python

PANEL = "For a source with no spec"

GuardOption = Annotated[
    list[str] | None,
    typer.Option(
        "--guard",
        metavar="FUNCTION",
        help="A bool function that accepts or rejects a size.",
        rich_help_panel=PANEL,
    ),
]
TargetOption = Annotated[
    str | None,
    typer.Option(
        "--target",
        metavar="GPU",
        help="Default: the build's, or sm_90 for .cu, else gfx942.",
        rich_help_panel=PANEL,
    ),
]
IncludeOption = Annotated[
    list[Path] | None,
    typer.Option("-I", metavar="DIR", help="Search this folder for headers.", rich_help_panel=PANEL),
]
DefineOption = Annotated[
    list[str] | None,
    typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.", rich_help_panel=PANEL),
]


CompileCommandsOption = Annotated[
    Path | None,
    typer.Option(
        "--compile-commands", metavar="FILE", help="Take its flags from this database.", rich_help_panel=PANEL
    ),
]
ClangOption = Annotated[
    Path | None, typer.Option("--clang", metavar="PATH", help="Use this clang instead of the bundled one.")
]
CallsOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--calls", metavar="LOG", help="Take shapes from what 'record' logged. Repeatable.", readable=False
    ),
]
RunPythonOption = Annotated[
    bool,
    typer.Option(
        "--run-python",
        help="Import Python sources, which executes their code.",
        callback=lambda is_wanted: is_wanted and allow_python(),
    ),
]


def macros(definitions: Iterable[str] | None) -> dict[str, int | str]:
    """Read `-D` as a compiler does: with no value, a macro is 1."""
    values: dict[str, int | str] = {}
    for definition in definitions or ():
        name, equals, value = definition.partition("=")
        values[name] = (
            1 if not equals else int(value) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value) else value
        )
    return values
