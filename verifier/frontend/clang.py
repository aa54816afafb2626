"""Runs clang, and reads what it says. Every compilation goes through `run_clang`."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from verifier.errors import InputError
from verifier.frontend import toolchain

LIST_HEADERS = ("-H", "-sys-header-deps")  # fills `ToolOutput.headers`

_INCLUDED = re.compile(r"^\.+ (.*)\n", re.MULTILINE)
_DIAGNOSTIC = re.compile(r"^(?:(.+?):(\d+):(\d+): )?(?:fatal )?(error|note): (.*)", re.MULTILINE)


@dataclass(frozen=True)
class ClangMessage:
    """An error, or a note on the error before it."""

    is_error: bool
    text: str
    file: str  # empty if it has no place
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.text}" if self.file else self.text


@dataclass(frozen=True)
class ToolOutput:
    status: int
    content: bytes  # the standard output
    messages: str
    headers: tuple[str, ...]  # each as often as it was entered

    @property
    def text(self) -> str:
        return self.content.decode("latin-1")

    @property
    def diagnostics(self) -> list[ClangMessage]:
        return [
            ClangMessage(level == "error", text, file, int(line or 0), int(column or 0))
            for file, line, column, level, text in _DIAGNOSTIC.findall(self.messages)
        ]

    @property
    def errors(self) -> list[ClangMessage]:
        return [each for each in self.diagnostics if each.is_error]

    @property
    def complaint(self) -> str:
        """The line that best tells why a compiler or a linker failed, whatever its format."""
        lines = os.fsencode(self.messages).decode(errors="replace").strip().splitlines() or ["no message"]
        return next(
            (line for line in lines if re.search("error|fatal|undefined", line, re.I)), lines[0]
        ).strip()


def run_clang(
    flags: Sequence[str],
    language: str,
    source: bytes | Path,
    *,
    own_clang: Path | None = None,
    replaced: Mapping[Path, bytes] | None = None,
) -> ToolOutput:
    """Compile a text or a file with `-cc1` flags. clang reads `replaced` in place of the files it names."""
    command = [*toolchain.clang(own_clang), *flags]
    with ExitStack() as stack:
        if replaced:
            folder = stack.enter_context(TemporaryDirectory(prefix="guardproof-"))
            for number, (file, content) in enumerate(replaced.items()):
                copy = Path(folder, str(number))
                copy.write_bytes(content)
                command += ["-remap-file", f"{file};{copy}"]
        name, text = ("-", source) if isinstance(source, bytes) else (str(source), b"")
        try:
            return run_tool([*command, "-o", "-", "-x", language, name], text)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot run clang: {error}") from None


def run_tool(command: Sequence[str | Path], text: bytes = b"") -> ToolOutput:
    """Run a compiler, an assembler or a linker. Raises OSError if it cannot start."""
    done = subprocess.run(command, input=text, capture_output=True)
    said = os.fsdecode(done.stderr)
    headers = tuple(re.sub(r"\\(.)", r"\1", file) for file in _INCLUDED.findall(said))
    return ToolOutput(done.returncode, done.stdout, _INCLUDED.sub("", said), headers)
