"""Picks the prelude that has most of what a source includes, by a look at its text."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from verifier.frontend import toolchain
from verifier.frontend.clang import ToolOutput
from verifier.frontend.tuning import MOST_PREVIEWED_HEADERS

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"]([^>"\0\n]+)[>"]')
_TORCH = re.compile(r"(?:torch|ATen|c10|THC)/")
_SLOW = re.compile(
    r"functional|iostream|map|memory|numeric|optional|sstream|stdexcept|string|tuple|unordered_map|vector"
    r"|guardproof/jit.h|hip/hiprtc.h|nvrtc.h"
)
_GPU_API = re.compile(
    r"(?:^|/)(?:cu(?:da|blas|rand|sparse|solver|dnn|fft|Complex)\w*\.h|hip\w*/hip\w*\.h|nvrtc\.h)$"
)
_NOT_FOUND = re.compile(r"'(.*)' file not found")
_TORCH_HEADERS = str(toolchain.HEADERS / "guardproof" / "torch")
_TORCH_FOLDERS = tuple(str(toolchain.HEADERS / each) for each in ("torch", "ATen", "c10", "THC"))


def choose_prelude(files: Sequence[Path], folders: Sequence[Path]) -> str:
    chosen = toolchain.PRELUDE
    for name in _included(files, folders):
        if _TORCH.match(name):
            return toolchain.TORCH_PRELUDE
        if _SLOW.fullmatch(name):
            chosen = toolchain.LIBRARY_PRELUDE
    return chosen


def has_torch(headers: Iterable[str]) -> bool:
    """Whether the headers that clang met bear out the choice of PyTorch's prelude."""
    return any(each.startswith((_TORCH_HEADERS, *_TORCH_FOLDERS)) for each in headers)


def has_gpu_api(output: ToolOutput) -> bool:
    """Whether clang looked for a header of CUDA or HIP, and found a vendor's or none."""
    missing = (found[1] for each in output.errors if (found := _NOT_FOUND.match(each.text)))
    return any(map(_GPU_API.search, (*missing, *output.headers)))


def _included(files: Sequence[Path], folders: Sequence[Path]) -> Iterator[str]:
    """The names that these files and the user's headers include, under any condition."""
    waiting = [each for each in files if each.is_file()]
    for file in waiting:
        try:
            text = file.read_bytes()
        except OSError:  # clang will say so
            continue
        for name in (each.decode(errors="replace") for each in _INCLUDE.findall(text)):
            yield name
            found = (each / name for each in (file.parent, *folders))
            header = next((each.resolve() for each in found if os.path.isfile(each)), None)
            if header and header not in waiting and len(waiting) < MOST_PREVIEWED_HEADERS:
                waiting.append(header)
