"""The bundled clang, and the flags that make it read CUDA and HIP with no SDK.

All flags are for `clang -cc1`.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from verifier.errors import InputError
from verifier.frontend.sdk import DEFAULT_VERSIONS
from verifier.targets import MAX_BLOCK_THREADS, MAX_GRID, Target

HEADERS = Path(__file__).resolve().parent / "include"
FORWARDERS = HEADERS / "forwarders.yaml"
# Puts our headers on the search path, under all their names.
OUR_HEADERS = ("-ivfsoverlay", str(FORWARDERS), f"-I{HEADERS}")
PRELUDE = "guardproof/prelude.h"
LIBRARY_PRELUDE = "guardproof/library_prelude.h"
TORCH_PRELUDE = "guardproof/torch_prelude.h"
C_PRELUDE = HEADERS / "guardproof" / "uncompiled.h"
# clang registers the kernels, and names each stub's, only when there is a binary to register.
REGISTER_KERNELS = ("-fcuda-include-gpubinary", os.devnull)

# The bundled libc++ needs it.
OLDEST_CLANG = 20

# Host code is always read as x86-64 Linux, so that a verdict does not depend on who asks.
HOST_TRIPLE = "x86_64-unknown-linux-gnu"

_SYSTEM_FOLDERS = (
    "libcxx/include",
    "libcxxabi/include",
    "include",
    "libc/include/x86-linux-gnu",
    "libc/include/generic-glibc",
    "libc/include/x86-linux-any",
    "libc/include/any-linux-any",
)

# The wheel's libc++ has no __config_site.
_LIBRARY_SETTINGS: dict[str, int | str] = {
    "_GNU_SOURCE": 1,
    "__GLIBC_MINOR__": 31,
    "__NO_INLINE__": 1,
    "_LIBCPP_ABI_VERSION": 1,
    "_LIBCPP_ABI_NAMESPACE": "__1",
    "_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS": 1,
    # The vendors' compilers use libstdc++, which keeps what the standard has removed.
    "_LIBCPP_ENABLE_CXX17_REMOVED_AUTO_PTR": 1,
    "_LIBCPP_ENABLE_CXX17_REMOVED_BINDERS": 1,
    "_LIBCPP_ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION": 1,
    "_LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS": 1,
    "_LIBCPP_HAS_FILESYSTEM": 1,
    "_LIBCPP_HAS_LOCALIZATION": 1,
    "_LIBCPP_HAS_MONOTONIC_CLOCK": 1,
    "_LIBCPP_HAS_MUSL_LIBC": 0,
    "_LIBCPP_HAS_RANDOM_DEVICE": 1,
    "_LIBCPP_HAS_TERMINAL": 1,
    "_LIBCPP_HAS_THREADS": 1,
    "_LIBCPP_HAS_TIME_ZONE_DATABASE": 1,
    "_LIBCPP_HAS_UNICODE": 1,
    "_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS": 0,
    "_LIBCPP_HAS_WIDE_CHARACTERS": 1,
    "_LIBCPP_PSTL_BACKEND_SERIAL": 1,
    "_LIBCPP_HARDENING_MODE": "_LIBCPP_HARDENING_MODE_NONE",
    "_LIBCPP_ASSERTION_SEMANTIC_DEFAULT": "_LIBCPP_ASSERTION_SEMANTIC_IGNORE",
}


@cache
def _wheel() -> Path:
    spec = find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise InputError("the ziglang package, which holds clang, is not installed")
    return Path(spec.origin).resolve().parent


@cache
def cccl_folders() -> tuple[Path, ...]:
    """NVIDIA's cub and libcu++, on the systems for which it has a wheel."""
    spec = find_spec("nvidia")
    roots = (spec and spec.submodule_search_locations) or ()
    folders = (Path(root, "cu13", "include", "cccl").resolve() for root in roots)
    return tuple(folder for folder in folders if folder.is_dir())[:1]


def zig() -> Path:
    return _wheel() / ("zig.exe" if sys.platform == "win32" else "zig")


def clang(own: Path | None = None) -> list[str]:
    """The command for clang's front end, without its driver: the bundled one, or the user's own."""
    return [str(zig()), "clang", "-cc1"] if own is None else [_checked_clang(own), "-cc1"]


@cache
def _checked_clang(own: Path) -> str:
    program = shutil.which(own)
    if program is None:
        raise InputError(f"clang not found: {own}")
    try:
        said = subprocess.run([program, "--version"], capture_output=True, stdin=subprocess.DEVNULL).stdout
    except OSError as error:
        raise InputError(f"cannot run {own}: {error.strerror}") from None
    version = re.search(rb"clang version (\d+)", said)
    if version is None:
        raise InputError(f"{own} is not clang")
    if int(version[1]) < OLDEST_CLANG:
        raise InputError(f"{own} is clang {int(version[1])}; version {OLDEST_CLANG} or later is needed")
    return os.path.abspath(program)


def system_folders() -> list[Path]:
    """Where the C and C++ libraries' headers are, in search order."""
    return [_wheel() / "lib" / folder for folder in _SYSTEM_FOLDERS]


@cache
def is_bundled(file: str) -> bool:
    """Whether a file is one of our headers, NVIDIA's, clang's, libc++'s or libc's."""
    folders = (HEADERS, *(each.parent for each in cccl_folders()), _wheel())
    return file.startswith(tuple(f"{folder}{os.sep}" for folder in folders))


def is_stood_in_for(folder: Path) -> bool:
    """Whether an include folder is an SDK's or PyTorch's, whose headers ours replace."""
    return any((folder / each).exists() for each in ("cuda_runtime.h", "hip/hip_runtime.h", "ATen/ATen.h"))


def standard_header(file: str) -> str | None:
    """A header of CCCL or of the C or C++ library as `<name>`, which is the same on every machine."""
    folders = (*system_folders(), *cccl_folders())
    folder = next((folder for folder in folders if Path(file).is_relative_to(folder)), None)
    return f"<{Path(file).relative_to(folder).as_posix()}>" if folder else None


def language(target: Target) -> str:
    """The target decides the language, not the suffix: hipified projects keep `.cu`."""
    return "hip" if target.is_amd else "cuda"


def device_triple(target: Target) -> str:
    return "amdgcn-amd-amdhsa" if target.is_amd else "nvptx64-nvidia-cuda"


def gpu_source_flags(target: Target, device: bool, std: str, more: Iterable[str]) -> list[str]:
    """All that clang needs to read one side of a CUDA or HIP source with our headers."""
    return [*side_flags(target, device), *language_flags(target, std), *more, *header_flags(target)]


def c_source_flags(std: str | None) -> list[str]:
    """All that clang needs to read a C source. A `std` of C++ is passed over."""
    std = std if std and "++" not in std else "gnu17"
    flags = ["-triple", HOST_TRIPLE, "-target-cpu", "x86-64", f"-std={std}", "-fgnuc-version=4.2.1", "-w"]
    flags += ["-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion"]
    flags += ["-Wno-incompatible-pointer-types", "-fno-builtin-printf", "-nostdsysteminc", "-nobuiltininc"]
    folders = [each for each in system_folders() if not each.parent.name.startswith("libcxx")]
    settings = {name: _LIBRARY_SETTINGS[name] for name in ("__GLIBC_MINOR__", "__NO_INLINE__")}
    return flags + search_flags((), folders) + define_flags(settings)


def search_flags(include: Iterable[Path], system_include: Iterable[Path] = ()) -> list[str]:
    """Put the user's folders on the search path."""
    system = (word for folder in system_include for word in ("-isystem", str(folder)))
    return [*(f"-I{folder}" for folder in include), *system]


def side_flags(target: Target, device: bool) -> list[str]:
    """The flags that select the host's or the device's half of a source."""
    if not device:
        return ["-triple", HOST_TRIPLE, "-aux-triple", device_triple(target), "-target-cpu", "x86-64"]
    return [
        *("-triple", device_triple(target), "-aux-triple", HOST_TRIPLE, "-aux-target-cpu", "x86-64"),
        *("-target-cpu", target.name, "-fcuda-is-device"),
        *(() if target.is_amd else ("-target-feature", f"+ptx{target.ptx_version}")),
    ]


def language_flags(target: Target, std: str) -> list[str]:
    """The dialect that the bundled headers are written for."""
    return [
        f"-std={std}",
        "-fhip-new-launch-api" if target.is_amd else "-target-sdk-version=12.8",
        "-fgnuc-version=4.2.1",
        "-fcxx-exceptions",
        "-fexceptions",
        "-fdeclspec",
        "-fcuda-allow-variadic-functions",
        "-fno-builtin-printf",
        "-fno-threadsafe-statics",
        # nvcc only warns of these, and real code relies on that.
        "-Wno-c++11-narrowing",
        "-Wno-missing-template-arg-list-after-template-kw",
        "-Wno-invalid-specialization",
        "-w",
    ]


def header_flags(target: Target) -> list[str]:
    """The search path and the macros that the headers need. Ours hide an installed SDK's."""
    flags = ["-nostdsysteminc", "-nobuiltininc", *OUR_HEADERS]
    vendor = HEADERS / "guardproof" / ("amd" if target.is_amd else "nvidia")
    flags += search_flags((vendor, *cccl_folders()), system_folders())
    return flags + define_flags({**_LIBRARY_SETTINGS, **DEFAULT_VERSIONS, **_target_macros(target)})


def include_line(file: str | Path) -> str:
    """A header's name has no escapes, so some paths cannot be written in one."""
    name = str(file)
    if "\n" in name or "\r" in name or ('"' in name and ">" in name):
        raise InputError(f"no #include can name {name!r}; rename the file or its folder")
    return f"#include <{name}>" if '"' in name else f'#include "{name}"'


def source_line(file: str | Path) -> str:
    """Includes a source in C++. What a C source defines keeps its plain name."""
    return f'extern "C" {{\n{include_line(file)}\n}}' if str(file).endswith(".c") else include_line(file)


def define_flags(defines: Mapping[str, int | str]) -> list[str]:
    return [f"-D{name}={macro_text(value)}" for name, value in defines.items()]


def configures_library(name: str) -> bool:
    """Whether a define must precede the prelude. The others follow it, and so share its image."""
    return name == "NDEBUG" or name.startswith("_")


def macro_text(value: int | str) -> str:
    return value if isinstance(value, str) else str(int(value))


def _target_macros(target: Target) -> dict[str, int | str]:
    major, minor = target.version
    vendor: dict[str, int | str]
    if target.is_amd:
        vendor = {"__HIP_PLATFORM_AMD__": 1, "__HIPCC__": 1, "__AMDGCN_WAVEFRONT_SIZE": target.warp}
    else:
        vendor = {
            "__CUDACC__": 1,
            "__NVCC__": 1,
            "__CUDACC_DEVICE_ATOMIC_BUILTINS__": 1,
            "__NVCC_DIAG_PRAGMA_SUPPORT__": 1,
            "__CUDA_API_VER_MAJOR__": "__GUARDPROOF_CUDA_MAJOR",
            "__CUDA_API_VER_MINOR__": "__GUARDPROOF_CUDA_MINOR",
            "__CUDACC_VER_MAJOR__": "__GUARDPROOF_CUDA_MAJOR",
            "__CUDACC_VER_MINOR__": "__GUARDPROOF_CUDA_MINOR",
            "__CUDACC_VER_BUILD__": 0,
            "__CUDACC_RELAXED_CONSTEXPR__": 1,
            "__CUDACC_EXTENDED_LAMBDA__": 1,
            "__CUDA_ARCH_LIST__": f"{major}{minor}0",
            **({f"__GUARDPROOF_{target.name.upper()}": 1} if target.is_specific else {}),
        }
    return vendor | {
        "GUARDPROOF_TARGET": f'"{target.name}"',
        "GUARDPROOF_MAJOR": major,
        "GUARDPROOF_MINOR": minor,
        "GUARDPROOF_WARP": target.warp,
        "GUARDPROOF_SHARED_BYTES": target.shared_bytes,
        "GUARDPROOF_OPT_IN_SHARED_BYTES": target.opt_in_shared_bytes,
        "GUARDPROOF_RESERVED_SHARED_BYTES": target.reserved_shared_bytes,
        "GUARDPROOF_RESIDENT_THREADS": target.resident_threads,
        "GUARDPROOF_RESIDENT_BLOCKS": target.resident_blocks,
        "GUARDPROOF_MEMORY_GIB": target.memory_gib,
        "GUARDPROOF_MAX_THREADS": MAX_BLOCK_THREADS,
        "GUARDPROOF_MAX_BLOCK_Z": target.max_block[2],
        "GUARDPROOF_MAX_GRID_X": MAX_GRID[0],
        "GUARDPROOF_MAX_GRID_Y": MAX_GRID[1],
        "GUARDPROOF_MAX_GRID_Z": MAX_GRID[2],
    }
