"""`guardproof check`."""

from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.options import (
    PANEL,
    ClangOption,
    CompileCommandsOption,
    DefineOption,
    GuardOption,
    IncludeOption,
    RunPythonOption,
    TargetOption,
    macros,
)
from verifier.cli.output import FormatOption, OutputFile, OutputOption, error_report, finish, output_files
from verifier.cli.progress import progress
from verifier.cli.run_options import JudgeAll
from verifier.cli.size_maps import MapOption, MapRequest, size_maps
from verifier.errors import InputError
from verifier.report import Format
from verifier.run import shards
from verifier.run.bounds import DEFAULT_MEMORY, DEFAULT_TIMEOUT
from verifier.run.inputs import Input
from verifier.run.runner import Options, run
from verifier.spec import for_source

_GATE = "For CI"


def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH", help="Specs, folders of specs, or one source with --entry.", readable=False
        ),
    ],
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help=f"CPU time for one instance, which is then unknown. Default: {DEFAULT_TIMEOUT:g}.",
        ),
    ] = None,
    max_memory: Annotated[
        float | None,
        typer.Option(
            metavar="GIB",
            help=f"Memory for one instance, which is then unknown. Default: {DEFAULT_MEMORY:g}.",
        ),
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither read nor write cached results.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", metavar="N", help="Instances to check at once. Default: the usable cores."
        ),
    ] = None,
    smt: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the obligations here as SMT-LIB.")
    ] = None,
    clang: ClangOption = None,
    axes: MapOption = None,
    entry: Annotated[
        str | None,
        typer.Option(metavar="FUNCTION", help="The host function to check.", rich_help_panel=PANEL),
    ] = None,
    guard: GuardOption = None,
    target: TargetOption = None,
    include: IncludeOption = None,
    define: DefineOption = None,
    compile_commands: CompileCommandsOption = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="REV", help="Check only what changed since this git revision.", rich_help_panel=_GATE
        ),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Let the findings in this file pass.", rich_help_panel=_GATE),
    ] = None,
    update_baseline: Annotated[
        bool,
        typer.Option(
            "--update-baseline", help="Write today's findings to the baseline.", rich_help_panel=_GATE
        ),
    ] = False,
    judge_all: JudgeAll = False,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Check one of N equal parts.", rich_help_panel=_GATE)
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.", rich_help_panel=_GATE)
    ] = None,
    run_python: RunPythonOption = False,
) -> None:
    """Prove every size safe, or find the smallest that fails.

    Exits with 0 if proved, 1 if refuted, 2 on wrong input, and 3 if unknown or vacuous.
    """
    files: list[OutputFile] = []
    maps = None
    try:
        files = output_files(output)
        request = None if axes is None else MapRequest.parse(axes, [style, *(file.style for file in files)])
        inputs: list[Input] = list(paths)
        if entry is not None:
            if len(paths) > 1 or paths[0].suffix == ".toml":
                raise InputError("--entry goes with one source file; a spec names its own entry")
            inputs = [
                for_source(
                    paths[0],
                    entry,
                    guards=guard or (),
                    target=target,
                    include=include or (),
                    defines=macros(define),
                    compile_commands=compile_commands,
                )
            ]
        elif guard or target or include or define or compile_commands:
            raise InputError(
                "--guard, --target, -I, -D and --compile-commands go with --entry; a spec has keys for them"
            )
        with progress() as observer:
            options = Options(
                timeout=timeout,
                jobs=jobs,
                cache=not no_cache,
                smt_dir=smt,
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
            report = run(inputs, options)
            if request:
                report, maps = size_maps(report, inputs, request, options)
    except InputError as error:
        report = error_report(error)
    finish(report, style, files, maps)
