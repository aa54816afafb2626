"""Compiles a source again and again, each time mending what clang's errors point at.

The user's files are never changed: clang reads a mended copy under the original's name.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from verifier.frontend import nvcc_dialect
from verifier.frontend.clang import ToolOutput
from verifier.frontend.omissions import POISONED, Omission, Omissions
from verifier.frontend.tuning import MOST_COMPILE_TRIES, MOST_ERRORS
from verifier.targets import Target

# A guess at a misspelt name would be compiled in its place, and bring errors of its own.
FLAGS = ("-ferror-limit", str(MOST_ERRORS), "-fno-spell-checking")

Compile = Callable[[str, Mapping[Path, bytes]], ToolOutput]  # a main file, and the mended texts


@dataclass(frozen=True)
class Repaired:
    output: ToolOutput
    omissions: tuple[Omission, ...]


def compile_repaired(compile: Compile, text: str, target: Target, needed: Collection[str] = ()) -> Repaired:
    """An error in a function with a `needed` name is not mended by leaving the function out."""
    files = dict[Path, bytes]()
    omissions = Omissions(files, needed)
    output = telling = compile(text, files)
    for _ in range(MOST_COMPILE_TRIES):
        if not output.status:
            return Repaired(output, tuple(omissions.made))
        if POISONED not in output.messages:
            telling = output
        is_mended = not target.is_amd and nvcc_dialect.mend(files, output.messages)
        if not (is_mended or omissions.learn(output.diagnostics)):
            break
        poison = "".join(f"#pragma GCC poison {name}\n" for name in omissions.poisoned)
        output = compile(poison + text, files)
    return Repaired(telling, ())
