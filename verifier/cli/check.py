"""`guardproof check`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from verifier.cli import run_options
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
from verifier.run.inputs import Input, with_clang
from verifier.run.outcome import Outcome, Report
from verifier.run.runner import Options, run
from verifier.spec import for_source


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
    no_cache: run_options.NoCache = False,
    jobs: run_options.Jobs = None,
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
    since: run_options.Since = None,
    baseline: run_options.Baseline = None,
    update_baseline: run_options.UpdateBaseline = False,
    judge_all: JudgeAll = False,
    shard: run_options.Shard = None,
    scheduler: run_options.Scheduler = None,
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
        named = None
        if entry is not None:
            if len(paths) > 1 or paths[0].suffix == ".toml":
                raise InputError("--entry goes with one source file; a spec names its own entry")
            named = for_source(
                paths[0],
                entry,
                guards=guard or (),
                target=target,
                include=include or (),
                defines=macros(define),
                compile_commands=compile_commands,
            )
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
            inputs, left_out = list[Input](paths), list[Outcome]()
            if named:
                from verifier.scan.named import specs_for

                inputs[:], options, left_out = specs_for(with_clang(named, clang), options)
            report = run(inputs, options) if inputs else Report(())
            report = replace(report, results=(*report.results, *left_out))
            if request:
                report, maps = size_maps(report, inputs, request, options)
    except InputError as error:
        report = error_report(error)
    finish(report, style, files, maps)
