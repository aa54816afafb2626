"""Finds the version of the CUDA toolkit or of ROCm that a build uses.

The bundled headers stand in for the SDK's, whose functions have no bodies to run. They take on its
version, so that `#if CUDA_VERSION >= 13000` picks the code that the build picks.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from verifier.errors import InputError

_CUDA_HEADER, _HIP_HEADER = "cuda_runtime_api.h", "hip/hip_version.h"
_HIP_PARTS = ("MAJOR", "MINOR", "PATCH")


@dataclass(frozen=True)
class Sdk:
    header: Path  # the file that gives the version
    macros: dict[str, str]


def _cuda_macros(version: int) -> dict[str, str]:
    parts = {"CUDART": version, "CUDA_MAJOR": version // 1000, "CUDA_MINOR": version % 1000 // 10}
    return {f"__GUARDPROOF_{name}": str(value) for name, value in parts.items()}


def _hip_macros(*version: int) -> dict[str, str]:
    return {f"__GUARDPROOF_HIP_{part}": str(value) for part, value in zip(_HIP_PARTS, version, strict=True)}


DEFAULT_VERSIONS = _cuda_macros(12080) | _hip_macros(7, 0, 0)


def find_sdk(folders: Iterable[Path], is_amd: bool) -> Sdk | None:
    """The first of these include folders that is an SDK's."""
    for folder in folders:
        header = folder / (_HIP_HEADER if is_amd else _CUDA_HEADER)
        defined = _numbers_defined(header)
        if "CUDART_VERSION" in defined:
            return Sdk(header, _cuda_macros(defined["CUDART_VERSION"]))
        if "HIP_VERSION_MAJOR" in defined:
            return Sdk(header, _hip_macros(*(defined.get(f"HIP_VERSION_{part}", 0) for part in _HIP_PARTS)))
    return None


def take_chosen_version(macros: dict[str, str | None]) -> dict[str, str]:
    """Remove a define such as `CUDA_VERSION=13000`, and give the macros that set that version."""
    chosen = dict[str, str]()
    for name in ("CUDA_VERSION", "CUDART_VERSION", "HIP_VERSION"):
        if (text := macros.get(name)) is None:
            continue
        if not re.fullmatch(r"[1-9]\d{7,8}" if name == "HIP_VERSION" else r"[1-9]\d{3,4}", text):
            example = "70100000 for ROCm 7.1" if name == "HIP_VERSION" else "13000 for CUDA 13.0"
            raise InputError(f"the define {name}={text} is no version; write one such as {example}")
        number = int(text)
        if name == "HIP_VERSION":
            chosen |= _hip_macros(number // 10**7, number // 10**5 % 100, number % 10**5)
        else:
            chosen |= _cuda_macros(number)
        del macros[name]
    return chosen


def _numbers_defined(header: Path) -> dict[str, int]:
    try:
        text = header.read_text(encoding="latin-1")
    except (OSError, ValueError):
        return {}
    defined = re.findall(r"^#\s*define\s+(\w+)\s+(\d{1,9})\s*$", text, re.MULTILINE)
    return {name: int(value) for name, value in defined}
