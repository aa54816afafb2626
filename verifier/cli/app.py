"""The commands, and what happens to an error that none of them handled."""

import itertools
import os
import sys
from typing import Annotated

import typer

from verifier import __version__
from verifier.cli.check import check
from verifier.cli.diff import diff
from verifier.cli.explain import explain
from verifier.cli.init import init
from verifier.cli.merge import merge
from verifier.cli.output import INTERRUPTED, error_report, finish
from verifier.cli.record import record
from verifier.cli.replay import replay
from verifier.cli.scan import scan
from verifier.cli.suggest import suggest
from verifier.cli.tests import tests
from verifier.errors import InputError
from verifier.report import Format

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (scan, check, init, replay, tests, suggest, diff, merge):
    app.command()(command)
app.command(context_settings={"allow_interspersed_args": False})(record)
# A pasted command has flags of its own, and -h may be one of them.
app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(explain)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"guardproof {__version__}")
        raise typer.Exit


@app.callback()
def _guardproof(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Proves that a GPU library rejects or safely runs every size, or finds the smallest that fails."""


def run_command_line() -> None:
    _open_closed_streams()
    arguments = sys.argv[1:]
    try:
        status = app(arguments or ["--help"], prog_name="guardproof", standalone_mode=False)
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except Exception as error:
        if os.environ.get("GUARDPROOF_DEBUG"):
            raise
        finish(error_report(_cause(error)), _format_in(arguments))
    sys.exit(status if arguments else 2)


def _open_closed_streams() -> None:
    """Put the null device in the place of a closed stream, before a pipe or a report takes its number."""
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
        stream = os.fdopen(number, "w" if number else "r", encoding="utf-8", closefd=False)
        setattr(sys, ("stdin", "stdout", "stderr")[number], stream)
    os.close(number)


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if hasattr(error, "format_message"):  # a usage error, whose class typer does not export
        return f"{error.format_message()} (see --help)"
    if isinstance(error, OSError):
        return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    return f"internal error, {type(error).__name__}: {error} (GUARDPROOF_DEBUG=1 shows where)"


def _format_in(arguments: list[str]) -> Format:
    """The format that was asked for, on a command line that could not be parsed."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    asked = [value for flag, value in itertools.pairwise(words) if flag == "--format"]
    return Format(asked[-1]) if asked and asked[-1] in list(Format) else Format.TEXT
