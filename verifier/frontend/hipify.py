"""Gives the CUDA runtime's names their HIP spelling, as hipify does before a build for AMD."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from verifier.frontend import toolchain
from verifier.frontend.clang import ToolOutput, run_clang
from verifier.targets import Target

_CUDA_NAME = re.compile(rb"\b(?:cuda[A-Z]|cublas[A-Z]|CUBLAS_)\w*")
_PREFIXES = {"hipDeviceAttribute": "cudaDevAttr", "hipblas": "cublas", "HIPBLAS_": "CUBLAS_", "hip": "cuda"}
_IRREGULAR = {
    "cudaDeviceProp": "hipDeviceProp_t",
    "cudaDeviceAttr": "hipDeviceAttribute_t",
    "cudaHostAlloc": "hipHostMalloc",
    "cudaHostAllocDefault": "hipHostMallocDefault",
}
_BLAS_INCLUDE = re.compile(rb'(#\s*include\s*)[<"]cublas(?:_v2)?\.h[>"]')


def mend(files: dict[Path, bytes], output: ToolOutput, target: Target) -> bool:
    """If an error speaks of a CUDA name, respell all the user's files into `files`. True if one changed."""
    if not any(_CUDA_NAME.search(each.text.encode(errors="replace")) for each in output.errors):
        return False
    spellings, is_mended = _spellings(target), False
    named = {*output.headers, *(each.file for each in output.diagnostics)}
    for path in {Path(file).resolve() for file in named if not toolchain.is_bundled(file)}:
        text = files.get(path) or (path.read_bytes() if path.is_file() else b"")
        respelt = _CUDA_NAME.sub(lambda name: spellings.get(name[0], name[0]), text)
        respelt = _BLAS_INCLUDE.sub(rb"\1<hipblas/hipblas.h>", respelt)
        if respelt != text:
            files[path], is_mended = respelt, True
    return is_mended


@cache
def _spellings(target: Target) -> Mapping[bytes, bytes]:
    """The HIP name in our headers for each CUDA name. A function of the user's keeps its name."""
    flags = [*toolchain.gpu_source_flags(target, False, "c++17", ()), "-E", "-dD"]
    source = f"#include <{toolchain.PRELUDE}>\n#include <hipblas/hipblas.h>\n"
    text = run_clang(flags, "hip", source.encode()).text
    spellings = {}
    for name in set(re.findall(r"\b(?:hip|HIPBLAS_)\w+", text)):
        prefix = next(filter(name.startswith, _PREFIXES))
        spellings[_PREFIXES[prefix] + name.removeprefix(prefix)] = name
    attributes = (toolchain.HEADERS / "guardproof" / "device_queries.h").read_text()
    for cuda, hip in re.findall(r"\brow\((\w+), (\w+),", attributes):
        spellings[f"cudaDevAttr{cuda}"] = f"hipDeviceAttribute{hip}"
    return {cuda.encode(): hip.encode() for cuda, hip in (spellings | _IRREGULAR).items()}
