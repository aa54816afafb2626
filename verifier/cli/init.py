"""`guardproof init`."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from verifier.cli.options import (
    CallsOption,
    CompileCommandsOption,
    DefineOption,
    GuardOption,
    IncludeOption,
    RunPythonOption,
    TargetOption,
    macros,
)
from verifier.errors import InputError
from verifier.report.sentences import count, printable
from verifier.spec import Spec, for_source
from verifier.spec.document import absolute
from verifier.spec.python_sources import is_python

if TYPE_CHECKING:
    from verifier.frontend import Signature
    from verifier.scan.entries import Entry
    from verifier.scan.tree import Settings


def init(
    source: Annotated[Path, typer.Argument(help="A CUDA, HIP or Python source file.", readable=False)],
    entry: Annotated[
        str | None, typer.Option(metavar="FUNCTION", help="Needed when several functions launch kernels.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Default: ENTRY.toml beside the source. '-' prints it."
        ),
    ] = None,
    guard: GuardOption = None,
    target: TargetOption = None,
    include: IncludeOption = None,
    define: DefineOption = None,
    compile_commands: CompileCommandsOption = None,
    calls: CallsOption = None,
    run_python: RunPythonOption = False,
) -> None:
    """List the functions that launch kernels, and infer a spec for one. Never overwrites a file."""
    if calls or is_python(source):
        from verifier.scan.tree import Settings

        if guard:
            raise InputError("--guard goes with neither --calls nor a Python source")
        settings = Settings(tuple(include or ()), macros(define), None, target, compile_commands)
        _infer(source, entry, output, calls or (), settings)
        return
    spec = for_source(
        source,
        entry or "",
        guards=guard or (),
        target=target,
        include=include or (),
        defines=macros(define),
        compile_commands=compile_commands,
    )
    from verifier.scan.named import named_entry

    name = entry or _only_launcher(spec, sys.stderr if output == Path("-") else sys.stdout)
    if name:
        _write_spec(named_entry(replace(spec, entry=name)), source, output)


def _only_launcher(spec: Spec, stream: TextIO) -> str | None:
    """List the functions that launch kernels. Return the name of one, if it is the plain choice."""
    from verifier.entry.builds import build_of
    from verifier.frontend import compile_program
    from verifier.scan.tree import with_project_headers

    launchers = compile_program(build_of(replace(with_project_headers(spec), guards=()), {})).launchers()
    if not launchers:
        raise InputError(
            f"no function in {spec.source} launches a kernel; name any host function with --entry"
        )
    print(_listing(Path(os.path.relpath(spec.source)), launchers), file=stream)
    # A template's instances are mostly the helpers of one plain function.
    launchers = [launcher for launcher in launchers if "<" not in launcher.name] or launchers
    if len(launchers) > 1:
        print("To draft a spec for one of them, add --entry FUNCTION.", file=stream)
    return launchers[0].name if len(launchers) == 1 else None


def _infer(
    source: Path, name: str | None, output: Path | None, logs: Sequence[Path], settings: "Settings"
) -> None:
    from verifier.scan.first_specs import entries_in

    entries, to_screen = entries_in(source, name, logs, settings), output == Path("-")
    stream = sys.stderr if to_screen else sys.stdout
    if len(entries) > 1:
        lines = [f"{source} has {count(len(entries), 'function')} that can launch a kernel:"]
        lines += [f"  {os.path.basename(x.place.file)}:{x.place.line}: {x.name}" for x in entries]
        lines.append("To draft a spec for one of them, add --entry FUNCTION.")
        print("\n".join(map(printable, lines)), file=stream)
        return
    _write_spec(entries[0], source, output)


def _write_spec(entry: "Entry", source: Path, output: Path | None) -> None:
    """Write the spec that a scan would infer."""
    from verifier.scan.first_specs import first_spec
    from verifier.scan.saved import file_stem

    to_screen = output == Path("-")
    stream = sys.stderr if to_screen else sys.stdout
    path = output or source.with_name(f"{file_stem(entry.name)}.toml")
    text, others = first_spec(entry, absolute(path).parent)
    if to_screen:
        print(text, end="")
    else:
        _create(path, text)
        flag = " --run-python" * is_python(source)
        print(printable(f"Wrote {path}. Read it, then run: guardproof check{flag} {shlex.quote(str(path))}"))
    if others:
        print(
            f"This call has {count(others, 'more form')}; 'scan --write-specs' saves all.",
            file=stream,
        )


def _listing(source: Path, launchers: "list[Signature]") -> str:
    lines = [f"{source} has {count(len(launchers), 'function')} that can launch a kernel:"]
    for launcher in launchers:
        parameters = ", ".join(f"{p.type.spelling} {p.name}" for p in launcher.parameters)
        lines.append(
            f"  {os.path.basename(launcher.place.file)}:{launcher.place.line}: {launcher.name}({parameters})"
        )
    return "\n".join(map(printable, lines))


def _create(path: Path, text: str) -> None:
    try:
        content = text.encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise InputError(f"{path} exists already; name another file with --output") from None
    except UnicodeEncodeError:
        raise InputError("a spec is UTF-8 text, and cannot name a path that is not") from None
