"""Compiles a source again and again, each time mending what clang's errors point at.

The user's files are never changed: clang reads a mended copy under the original's name.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from verifier.frontend import hipify, nvcc_dialect
from verifier.frontend.clang import ToolOutput
from verifier.frontend.omissions import POISONED, Omission, Omissions
from verifier.frontend.tuning import MOST_COMPILE_TRIES, MOST_ERRORS
from verifier.frontend.vendor_declarations import VendorDeclarations
from verifier.targets import Target

# A guess at a misspelt name would be compiled in its place, and bring errors of its own.
FLAGS = ("-ferror-limit", str(MOST_ERRORS), "-fno-spell-checking")

Compile = Callable[[str, Mapping[Path, bytes]], ToolOutput]  # a main file, and the mended texts


@dataclass(frozen=True)
class Repaired:
    output: ToolOutput
    omissions: tuple[Omission, ...]


def compile_repaired(compile: Compile, text: str, target: Target, needed: Collection[str] = (), is_c: bool = False) -> Repaired:
    """An error in a function with a `needed` name is not mended by leaving the function out."""
    files = dict[Path, bytes]()
    omissions, declarations = Omissions(files, needed), VendorDeclarations()
    output = telling = compile(text, files)
    for _ in range(MOST_COMPILE_TRIES):
        if not output.status:
            return Repaired(output, tuple(omissions.made))
        if POISONED not in output.messages:
            telling = output
        if target.is_amd:
            is_mended = hipify.mend(files, output, target)
        else:
            is_mended = nvcc_dialect.mend(files, output.messages)
            is_mended |= not is_c and _declare(declarations, output, compile)
        if not (is_mended or omissions.learn(output.diagnostics)):
            break
        poison = "".join(f"#pragma GCC poison {name}\n" for name in omissions.poisoned)
        output = compile(declarations.text + poison + text, files)
    return Repaired(telling, ())


def _declare(declarations: VendorDeclarations, output: ToolOutput, compile: Compile) -> bool:
    """Take the missing names from NVIDIA, and then those that their declarations miss."""
    is_new = declarations.learn(output.errors)
    while is_new and declarations.learn(compile(declarations.text, {}).errors):
        pass
    return is_new
