"""Compiles a source again and again, each time mending what clang's errors point at.

The user's files are never changed: clang reads a mended copy under the original's name.
"""

import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from verifier.frontend import hipify, nvcc_dialect, toolchain
from verifier.frontend.clang import ToolOutput
from verifier.frontend.omissions import POISONED, Omission, Omissions
from verifier.frontend.tuning import MOST_COMPILE_TRIES, MOST_ERRORS
from verifier.frontend.vendor_declarations import VendorDeclarations
from verifier.targets import Target

# A guess at a misspelt name would be compiled in its place, and bring errors of its own.
FLAGS = ("-ferror-limit", str(MOST_ERRORS), "-fno-spell-checking")
_MISSING_HEADER = re.compile(r"'(\w[\w/-]*\.\w+)' file not found")
_TORCH_FOLDERS = ("ATen/", "c10/", "torch/", "THC/", "pybind11/")
_OLDER_DISPATCH = "#include <guardproof/torch/older_dispatch.h>\n"

Compile = Callable[[str, Mapping[Path, bytes]], ToolOutput]  # a main file, and the mended texts


@dataclass(frozen=True)
class Repaired:
    output: ToolOutput
    omissions: tuple[Omission, ...]


def compile_repaired(
    compile: Compile,
    text: str,
    target: Target,
    needed: Collection[str] = (),
    is_c: bool = False,
    replaced: Mapping[Path, bytes] | None = None,
) -> Repaired:
    """An error in a function with a `needed` name is not mended by leaving the function out."""
    files = dict(replaced or {})
    omissions, declarations = Omissions(files, needed), VendorDeclarations()
    output = telling = compile(text, files)
    for _ in range(MOST_COMPILE_TRIES):
        if not output.status:
            return Repaired(output, tuple(omissions.made))
        if POISONED not in output.messages:
            telling = output
        is_mended = _supply_header(files, output, target)
        if "::detail::scalar_type" in output.messages and not text.startswith(_OLDER_DISPATCH):
            text, is_mended = _OLDER_DISPATCH + text, True
        if target.is_amd:
            is_mended |= hipify.mend(files, output, target)
        else:
            is_mended |= nvcc_dialect.mend(files, output.messages)
            is_mended |= not is_c and declarations.learn(output.errors, lambda text: compile(text, {}).errors)
        if not (is_mended or omissions.learn(output.diagnostics)):
            break
        poison = "".join(f"#pragma GCC poison {name}\n" for name in omissions.poisoned)
        output = compile(declarations.text + poison + text, files)
    return Repaired(telling, ())


def _supply_header(files: dict[Path, bytes], output: ToolOutput, target: Target) -> bool:
    names = (name for each in output.errors for name in _MISSING_HEADER.findall(each.text))
    texts = {toolchain.HEADERS / name: _stand_in_for(name, target) for name in names}
    new = {path: os.fsencode(text) for path, text in texts.items() if text and path not in files}
    files.update(new)
    return bool(new)


def _stand_in_for(header: str, target: Target) -> str | None:
    """All of ours for one of PyTorch's thousands of headers, and NVIDIA's own for one of the toolkit's."""
    if header.startswith(_TORCH_FOLDERS):
        is_for_gpu = bool(re.search("cuda|hip|THC", header, re.IGNORECASE))
        return "#include <torch/extension.h>\n" + "#include <ATen/cuda/CUDAContext.h>\n" * is_for_gpu
    originals = (each.parent / header for each in toolchain.cccl_folders() if not target.is_amd)
    return next((toolchain.include_line(each) + "\n" for each in originals if each.is_file()), None)
