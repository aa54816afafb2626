"""`guardproof replay`."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.options import RunPythonOption
from verifier.cli.output import wants_colour
from verifier.errors import InputError


class Device(StrEnum):
    CPU = "cpu"
    GPU = "gpu"


class ReplayStyle(StrEnum):
    TEXT = "text"
    JSON = "json"


def replay(
    path: Annotated[
        Path,
        typer.Argument(metavar="SPEC|DIR", help="A spec, or a replay folder that has run.", readable=False),
    ],
    on: Annotated[
        Device | None, typer.Option(help="Default: the GPU if there is one or with --out, else the CPU.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a folder that builds and runs on any GPU machine."),
    ] = None,
    size: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Run this size, not the findings. Repeat it, or use commas."),
    ] = None,
    timeout: Annotated[int, typer.Option(metavar="SECONDS", min=1, max=86400, help="For each run.")] = 120,
    style: Annotated[
        ReplayStyle, typer.Option("--format", help="What to print on standard output.")
    ] = ReplayStyle.TEXT,
    run_python: RunPythonOption = False,
) -> None:
    """Run the real source at each finding's witness, or at a given size. This executes the code.

    Exits with 0 if all is reproduced, rejected or clean, 1 if not, 2 on wrong input, and 3 if not run.
    """
    from verifier.replay import folder, formats
    from verifier.replay.cases import Limits
    from verifier.replay.outcomes import exit_status
    from verifier.replay.runner import has_gpu_for, replay_specs
    from verifier.run.inputs import load_forms

    try:
        if path.is_dir():
            if on or out or size:
                raise InputError("--on, --out and --size go with a spec; a folder's result is only read")
            replays = folder.read_folder(path)
        else:
            specs = load_forms(path)
            on_gpu = on is Device.GPU if on else out is not None or has_gpu_for(specs[0])
            replays = replay_specs(specs, parse_size(size) if size else None, on_gpu, out, Limits(timeout))
    except InputError as error:
        if style is ReplayStyle.TEXT:
            raise
        print(formats.as_json([], str(error)), end="")
        raise SystemExit(2) from None
    if style is ReplayStyle.JSON:
        text = formats.as_json(replays)
    else:
        text = formats.as_text(replays, wants_colour(sys.stdout))
        text = text or "Nothing to replay: `check` has no finding. --size runs a size of your choice.\n"
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
    raise SystemExit(exit_status(replays))


def parse_size(options: Iterable[str]) -> dict[str, int]:
    from verifier.spec import evaluate
    from verifier.spec.expressions import parse

    size = {}
    for assignment in (part.strip() for option in options for part in option.split(",")):
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not name:
            raise InputError(f"--size takes NAME=VALUE, such as n=65, not {assignment!r}")
        if name in size:
            raise InputError(f"--size gives '{name}' twice")
        try:
            size[name] = evaluate(parse({"true": "1", "false": "0"}.get(text, text), f"--size {name}"), {})
        except ZeroDivisionError:
            raise InputError(f"--size {assignment} has no value") from None
    return size
