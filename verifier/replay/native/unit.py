"""What to build: the user's files, and the driver that calls into them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from verifier.frontend.build import DEFAULT_STD
from verifier.frontend.toolchain import configures_library, include_line, source_line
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
    launched: tuple[str, ...] | None = None  # the kernels that `check` saw launched, if that is known
    linked: tuple["NativeUnit", ...] = ()  # further sources, each compiled alone with its own flags

    @property
    def sources(self) -> tuple["NativeUnit", ...]:
        return (self, *self.linked)

    @property
    def is_c(self) -> bool:
        """A C file that the driver calls into is read as C++."""
        return not self.calls and self.files[-1].suffix == ".c"

    @property
    def cpp_std(self) -> str:
        return self.std if "++" in self.std else DEFAULT_STD

    @property
    def library_macros(self) -> dict[str, str | None]:
        """Those that must precede the standard headers."""
        return {name: text for name, text in self.macros.items() if configures_library(name)}

    def driver(self, first_lines: str, spell: Callable[[Path], str] = str) -> str:
        """Return the main file. `spell` gives the path under which it includes one of the user's."""
        late = {name: text for name, text in self.macros.items() if name not in self.library_macros}
        lines = [*_definitions(self.library_macros), first_lines, *_definitions(late)]
        lines.append("#define main guardproof_unused_main")
        lines += (source_line(spell(path)) for path in self.files)
        return "\n".join([*lines, f'#line 1 "{DRIVER_FILE}"', self.calls])

    def c_driver(self, spell: Callable[[Path], str]) -> str:
        lines = [*_definitions(self.macros), "#define main guardproof_unused_main"]
        return "\n".join([*lines, *(include_line(spell(path)) for path in self.files), ""])


def _definitions(macros: Mapping[str, str | None]) -> list[str]:
    return [
        f"#undef {name}" + ("" if text is None else f"\n#define {name} {text}")
        for name, text in macros.items()
    ]
