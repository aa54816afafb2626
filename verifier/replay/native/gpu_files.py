"""The files that build and run cases on a machine with a GPU and its vendor's toolkit."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from verifier.replay.native.compiled_kernels import COMPILE
from verifier.replay.native.compiler import compile_checked, lower_for_processor, lower_to_ptx
from verifier.replay.native.cpu_program import CpuProgram
from verifier.replay.native.library import library_objects
from verifier.replay.native.sites import HARNESS
from verifier.replay.native.unit import NativeUnit, Unrunnable
from verifier.targets import TARGETS

RESULT_FILE = "result.jsonl"
LOG_FILE = "run.log"
SCRIPT = "run.sh"

_CPU_ONLY = ("blocks", "cpu")


def has_gpu() -> bool:
    has_nvidia = os.path.exists("/dev/nvidiactl") or os.path.exists("/dev/dxg")
    return bool(
        (has_nvidia and shutil.which("nvcc")) or (os.path.exists("/dev/kfd") and shutil.which("hipcc"))
    )


def harness_files() -> dict[str, bytes]:
    paths = (path for path in sorted(HARNESS.rglob("*")) if path.is_file())
    return {
        SCRIPT
        if path.name == SCRIPT
        else f"harness/{path.relative_to(HARNESS).as_posix()}": path.read_bytes()
        for path in paths
        if not path.name.startswith(_CPU_ONLY)
    }


def vendor_files(unit: NativeUnit, cases: str, spell: Callable[[Path], str]) -> dict[str, bytes]:
    """The files of one instance's folder. `spell` gives the path to a user's file from there."""
    mode = unit.float_mode
    rounding = {
        "-fmad=false": not mode.fuses,
        "-prec-div=false": mode.estimates_quotients,
        "-prec-sqrt=false": mode.estimates_roots,
    }
    texts = {
        "nvcc_flags.txt": " ".join(flag for flag, is_set in rounding.items() if is_set) + "\n",
        "cases.txt": cases,
    }
    for position, source in enumerate(unit.sources):
        folder = f"linked-{position}/" if position else ""
        texts |= {folder + name: text for name, text in _source_files(source, spell).items()}
    return {name: os.fsencode(text) for name, text in texts.items()}


def _source_files(source: NativeUnit, spell: Callable[[Path], str]) -> dict[str, str]:
    folders = [spell(folder) for folder in source.include]
    if any("\n" in folder for folder in folders) or not re.fullmatch(r"(?:c|gnu)\+\+\w+", source.cpp_std):
        raise Unrunnable("an include folder or the standard has a name that the run script cannot pass on")
    language = "hip" if TARGETS[source.target].is_amd else "cuda"
    texts = {
        "include.txt": "".join(f"{folder}\n" for folder in folders),
        "dialect.txt": f"{source.cpp_std.replace('gnu', 'c')} {language}\n",
    }
    if source.is_c:
        return texts | {"driver.c": source.c_driver(spell)}
    return texts | {"driver.cu": source.driver('#include "vendor.h"\n#include "call.h"', spell)}


def checked_files(unit: NativeUnit, cases: Sequence[str] = ()) -> dict[str, bytes]:
    """The same source with its checks, as assembly for the host and PTX for the device."""
    code = compile_checked(unit, for_gpu=True)
    if f"{COMPILE}(" in code.host and cases:
        code = compile_checked(_with_kernels(unit, cases), for_gpu=True)
    with tempfile.TemporaryDirectory(prefix="guardproof-") as name:
        folder = Path(name)
        lower_for_processor(code.host, folder / "host.s")
        lower_to_ptx(code, folder / "device.ptx")
        # The GNU assembler does not know these two directives, which only help a linker to merge code.
        host = re.sub(rb"(?m)^\s*\.addrsig.*\n", b"", (folder / "host.s").read_bytes())
        return {
            "host.s": host,
            "device.ptx": (folder / "device.ptx").read_bytes(),
            "maths.cu": code.maths.encode(),
        } | library_objects(code.host)


def _with_kernels(unit: NativeUnit, cases: Sequence[str]) -> NativeUnit:
    """Run the host here, to learn which kernels it compiles: the GPU's machine may have no clang."""
    requests: dict[str, None] = {}
    with CpuProgram(unit, runs_kernels=False) as program:
        for case in cases:
            program.run(case)
            requests |= dict.fromkeys(program.unit.kernel_requests)
    return replace(unit, kernel_requests=tuple(requests))


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / SCRIPT).chmod(0o755)


def run_folder(folder: Path) -> None:
    """Leaves the result file, which also records a build that failed."""
    subprocess.run(["sh", str(folder.absolute() / SCRIPT)], stdin=subprocess.DEVNULL, capture_output=True)
