"""What to build: the user's files, and the driver that calls into them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from verifier.frontend.toolchain import configures_library, source_line
from verifier.ir.float_mode import FloatMode
from verifier.replay.native.sites import DRIVER_FILE
from verifier.results import Kind


class Unrunnable(Exception):
    """This machine cannot build or run the code. The message says why."""


@dataclass(frozen=True)
class NativeUnit:
    files: tuple[Path, ...]  # included in this order
    target: str
    std: str
    include: tuple[Path, ...]
    macros: Mapping[str, str | None]  # None undefines
    dialect: tuple[str, ...]
    calls: str  # C++ that defines the functions which harness/call.h declares
    allowed: tuple[tuple[Kind, str], ...]
    kernel_requests: tuple[str, ...] = ()  # the kernels that a run has asked to compile
    float_mode: FloatMode = field(default_factory=FloatMode)  # of device code
    tracks_writes: bool = True  # finds the use of what nothing wrote, and slows every access
    watches_threads: bool = False  # finds races, divergence and hangs, and slows every access too
    renamed: tuple[tuple[Path, str], ...] = ()  # names that a file defines, as an earlier one does

    @property
    def library_macros(self) -> dict[str, str | None]:
        """Those that must precede the standard headers."""
        return {name: text for name, text in self.macros.items() if configures_library(name)}

    def driver(self, first_lines: str, spell: Callable[[Path], str] = str) -> str:
        """Return the main file. `spell` gives the path under which it includes one of the user's."""
        lines = self.preamble(first_lines)
        for position, path in enumerate(self.files):
            lines += _definitions(
                {name: f"{name}_{position}_" for file, name in self.renamed if file == path}
            )
            lines.append(source_line(spell(path)))
        lines += _definitions({name: None for _, name in self.renamed})
        return "\n".join([*lines, f'#line 1 "{DRIVER_FILE}"', self.calls])

    def preamble(self, first_lines: str) -> list[str]:
        late = {name: text for name, text in self.macros.items() if name not in self.library_macros}
        macros = [*_definitions(self.library_macros), first_lines, *_definitions(late)]
        return [*macros, "#define main guardproof_unused_main"]


def _definitions(macros: Mapping[str, str | None]) -> list[str]:
    return [
        f"#undef {name}" + ("" if text is None else f"\n#define {name} {text}")
        for name, text in macros.items()
    ]
