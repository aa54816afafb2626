"""`guardproof merge`."""

from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.output import (
    AllOption,
    FormatOption,
    OutputFile,
    OutputOption,
    error_report,
    finish,
    output_files,
)
from verifier.errors import InputError
from verifier.report import Format
from verifier.report.json import read
from verifier.run import shards


def merge(
    reports: Annotated[list[Path], typer.Argument(metavar="REPORT", help="JSON reports.", readable=False)],
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    whole: AllOption = False,
) -> None:
    """Join the JSON reports of shards, or show one in another format. A missing shard is an error."""
    files: list[OutputFile] = []
    try:
        files = output_files(output)
        report = shards.merge([read(path) for path in reports])
    except InputError as error:
        report = error_report(error)
    finish(report, style, files, whole=whole)
