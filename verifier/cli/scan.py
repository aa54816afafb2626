"""`guardproof scan`."""

from pathlib import Path
from typing import Annotated

import typer

from verifier.cli import run_options
from verifier.cli.options import (
    PANEL,
    CallsOption,
    ClangOption,
    CompileCommandsOption,
    DefineOption,
    IncludeOption,
    RunPythonOption,
    TargetOption,
    macros,
)
from verifier.cli.output import (
    AllOption,
    FormatOption,
    OutputFile,
    OutputOption,
    error_report,
    finish,
    output_files,
)
from verifier.cli.progress import progress
from verifier.errors import InputError
from verifier.report import Format
from verifier.run import shards
from verifier.run.runner import Options
from verifier.scan import tuning


def scan(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", help="Folders and files of a library.", readable=False)
    ],
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    whole: AllOption = False,
    memory: Annotated[
        float | None,
        typer.Option(
            metavar="GIB", help="What an entry's tensors may take together. Default: the target's card."
        ),
    ] = None,
    write_specs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the inferred specs here. Overwrites none.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave out these files or folders. Repeatable.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--entry", metavar="GLOB", help="Check only these entries. Repeatable."),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help=f"CPU time for one file or instance. Default: {tuning.TIMEOUT:g}."
        ),
    ] = None,
    max_memory: Annotated[
        float | None, typer.Option(metavar="GIB", help=f"Memory for one worker. Default: {tuning.MEMORY:g}.")
    ] = None,
    calls: CallsOption = None,
    run_python: RunPythonOption = False,
    no_cache: run_options.NoCache = False,
    jobs: run_options.Jobs = None,
    clang: ClangOption = None,
    target: TargetOption = None,
    include: IncludeOption = None,
    define: DefineOption = None,
    std: Annotated[
        str | None,
        typer.Option(
            metavar="DIALECT", help="Such as c++20. Default: the project's, or c++17.", rich_help_panel=PANEL
        ),
    ] = None,
    compile_commands: CompileCommandsOption = None,
    since: run_options.Since = None,
    baseline: run_options.Baseline = None,
    update_baseline: run_options.UpdateBaseline = False,
    judge_all: run_options.JudgeAll = False,
    shard: run_options.Shard = None,
    scheduler: run_options.Scheduler = None,
) -> None:
    """Check a whole library with no spec: find its entries, infer what they need, and list the faults.

    Exits with 0 if all is proved, 1 for a finding, 2 for a file that does not compile, and 3 if unknown.
    """
    from verifier.scan import runner
    from verifier.scan.tree import Settings

    files: list[OutputFile] = []
    try:
        files = output_files(output)
        settings = Settings(
            tuple(include or ()), macros(define), std, target, compile_commands, tuple(exclude or ())
        )
        with progress() as observer:
            options = Options(
                timeout=timeout,
                jobs=jobs,
                cache=not no_cache,
                since=since,
                baseline=baseline,
                update_baseline=update_baseline,
                shard=None if shard is None else shards.parse_shard(shard),
                scheduler=scheduler,
                observer=observer,
                clang=clang,
                max_memory=max_memory,
                judge_all=judge_all,
            )
            report = runner.scan(
                runner.Request(paths, settings, memory, write_specs, tuple(only or ()), calls or ()), options
            )
    except InputError as error:
        report = error_report(error)
    finish(report, style, files, whole=whole)
