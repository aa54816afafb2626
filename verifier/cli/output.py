"""Where a report goes: standard output, and files in other formats."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NoReturn, TextIO

import typer

from verifier.errors import InputError, nearest
from verifier.report import Format, render
from verifier.report.paths import relative_to
from verifier.report.size_map import Maps
from verifier.run.outcome import Report, failure

INTERRUPTED = 130

FormatOption = Annotated[Format, typer.Option("--format", help="What to print on standard output.")]
OutputOption = Annotated[
    list[str] | None,
    typer.Option(
        "--output", "-o", metavar="FORMAT=FILE", help="Also write this format to a file. Repeatable."
    ),
]
AllOption = Annotated[
    bool, typer.Option("--all", help="In a scan's text, list every need and every place that is not decided.")
]


@dataclass(frozen=True)
class OutputFile:
    style: Format
    path: Path


def output_files(requests: Iterable[str] | None) -> list[OutputFile]:
    """Read `--output`, and refuse now what would fail only after a long run."""
    files: list[OutputFile] = []
    for request in requests or ():
        name, _, file = request.partition("=")
        if not file:
            raise InputError(f"--output takes FORMAT=FILE, such as sarif=report.sarif, not {request!r}")
        if name not in list(Format):
            raise InputError(f"--output: unknown format {name!r}{nearest(name, map(str, Format))}")
        path = Path(os.path.expanduser(file))
        if os.path.isdir(path):
            raise InputError(f"--output: {path} is a folder")
        if any(earlier.path == path for earlier in files):
            raise InputError(f"--output: {path} is named twice")
        files.append(OutputFile(Format(name), path))
    return files


def error_report(error: Exception | str) -> Report:
    return Report((failure("", str(error)),))


def finish(
    report: Report,
    style: Format,
    files: Iterable[OutputFile] = (),
    maps: Maps | None = None,
    *,
    whole: bool = False,
) -> NoReturn:
    """Write the report everywhere that it was asked for, and exit with its status. `whole` is `--all`."""
    report = relative_to(Path.cwd(), report)
    status = INTERRUPTED if report.interrupted else report.exit_status.value
    for file in files:
        try:
            file.path.parent.mkdir(parents=True, exist_ok=True)
            file.path.write_text(render(report, file.style, maps, whole=whole), encoding="utf-8")
        except OSError as error:
            _show(error_report(f"cannot write {file.path}: {error.strerror}"), Format.TEXT)
            status = 2
    _show(report, style, maps, whole)
    raise SystemExit(status)


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def _show(report: Report, style: Format, maps: Maps | None = None, whole: bool = False) -> None:
    only_errors = bool(report.results) and all(result.error for result in report.results)
    stream = sys.stderr if style is Format.TEXT and only_errors else sys.stdout
    content = render(report, style, maps, colour=wants_colour(stream), whole=whole)
    write(stream, content, stream.encoding if style is Format.TEXT else "utf-8")


def write(stream: TextIO, content: str, encoding: str) -> None:
    try:
        stream.buffer.write(content.encode(encoding, "backslashreplace"))
        stream.flush()
    except BrokenPipeError:  # the reader has seen enough; the exit status still carries the verdict
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
