"""`guardproof record`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from verifier.errors import InputError
from verifier.report.sentences import count, printable


def record(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND...", help="Such as: pytest tests/ops")
    ] = None,
    log: Annotated[Path, typer.Option("--output", "-o", metavar="LOG", help="Append the calls here.")] = Path(
        "calls.jsonl"
    ),
    script: Annotated[
        bool, typer.Option("--script", help="Print the recorder, for a machine without guardproof.")
    ] = False,
) -> None:
    """Run a command, and log the shapes in each call of a Triton wrapper or an extension's operator.

    Exits with the command's status. `scan --calls LOG` and `init --calls LOG` read the log.
    """
    from verifier.record import recorder

    if script:
        sys.stdout.write(Path(recorder.__file__).read_text(encoding="utf-8"))
        return
    if not command:
        raise InputError("name a command to run, as in: guardproof record -- pytest tests")
    before = log.read_bytes() if log.is_file() else b""
    if before.strip() and not before.removeprefix(b"\xef\xbb\xbf").startswith(b'{"format"'):
        raise InputError(f"{log} exists and is no log of calls; name another file with --output")
    status = recorder.record(str(log), command)
    added = log.read_bytes()[len(before) :].count(b'{"format"')
    print(printable(f"guardproof: {count(added, 'call')} added to {log}"), file=sys.stderr)
    raise SystemExit(status)
