"""One native build of a unit, which then runs any number of cases on the CPU."""

import contextlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Self

from verifier.frontend import toolchain
from verifier.frontend.clang import run_tool
from verifier.replay.native.compiler import compile_checked, lower_for_processor
from verifier.replay.native.library import library_objects
from verifier.replay.native.object_cache import cached_object
from verifier.replay.native.observations import Observation, read_observations
from verifier.replay.native.sites import HARNESS
from verifier.replay.native.unit import NativeUnit, Unrunnable
from verifier.resources import available_memory

_MOST_COMPILED_KERNELS = 32


class CpuProgram:
    """Each case runs in a fork of one process, so none sees another's memory. Close it after use."""

    def __init__(self, unit: NativeUnit, runs_kernels: bool = True) -> None:
        if sys.platform != "linux" or platform.machine() != "x86_64":
            raise Unrunnable("a replay on the CPU needs x86-64 Linux")
        self._environment = os.environ | {
            "GUARDPROOF_RUNS_KERNELS": str(int(runs_kernels)),
            # The other half is for the compilers, for Python, and for what a run touches between two looks.
            "GUARDPROOF_MEMORY_KIB": str(available_memory() // 2 // 1024),
        }
        self._start(unit)

    def _start(self, unit: NativeUnit) -> None:
        self.unit = unit
        with tempfile.TemporaryDirectory(prefix="guardproof-") as folder:
            program = _build(unit, Path(folder))
            try:
                self._process = subprocess.Popen(
                    [program],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=self._environment,
                )
            except OSError as error:
                raise Unrunnable(f"the build cannot start: {error.strerror}") from None
        assert self._process.stdout
        self._observations = read_observations(line.decode(errors="replace") for line in self._process.stdout)

    def run(self, case: str) -> Observation:
        """A case that compiles kernels is built anew with each that it asks for."""
        requests: list[str] = []
        while (seen := self._run(case)).kernel_request and len(requests) < _MOST_COMPILED_KERNELS:
            requests.append(seen.kernel_request)
            self.close()
            self._start(replace(self.unit, kernel_requests=tuple(requests)))
        return seen

    def _run(self, case: str) -> Observation:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(case.encode())
            self._process.stdin.flush()
        return next(self._observations, Observation(reason="the program ended while its globals were built"))

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _build(unit: NativeUnit, folder: Path) -> Path:
    code = compile_checked(unit, for_gpu=False)
    objects = [folder / "host.o", folder / "device.o"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lower_for_processor, (code.host, code.device), objects, [_features()] * 2))
    program, problem = folder / "replay", ""
    for compiler in _compilers():
        # The harness comes first, so that its globals are built before the source's.
        support = {"harness.o": _harness(compiler, folder)}
        support |= library_objects(code.host) if compiler[0] != str(toolchain.zig()) else {}
        for name, content in support.items():
            (folder / name).write_bytes(content)
        inputs = [*(folder / name for name in support), *objects]
        command = [*compiler, "-o", str(program), *map(str, inputs), "-pthread", "-Wl,--gc-sections"]
        done = run_tool(command)
        if done.status == 0:
            return program
        problem = done.complaint
        # Only the bundled libraries have all of libc++, and every conversion of 16-bit floats.
        if not re.search(r"undefined[^\n]*[`' ](?:std::|__(?:trunc|extend|float|fix))", done.messages):
            break
    raise Unrunnable(f"it does not link: {problem}")


def _features() -> list[str]:
    with contextlib.suppress(OSError):
        known = Path("/proc/cpuinfo").read_text().split()
        return [feature for feature in ("f16c", "fma") if feature in known]
    return []


def _compilers() -> Iterator[list[str]]:
    """The system's compiler first: the bundled one spends minutes on its libraries at its first use."""
    if system := shutil.which("c++") or shutil.which("g++") or shutil.which("clang++"):
        yield [system]
    yield [str(toolchain.zig()), "c++", "-w"]


def _harness(compiler: list[str], folder: Path) -> bytes:
    def build() -> bytes:
        source, built = HARNESS / "cpu_harness.cpp", folder / "harness.o"
        done = run_tool([*compiler, "-std=c++17", "-O2", "-c", source, "-o", built])
        if done.status:
            raise Unrunnable(f"{compiler[0]} cannot build the harness: {done.complaint}")
        return built.read_bytes()

    return cached_object(compiler[0], [path.read_bytes() for path in sorted(HARNESS.glob("*.[ch]*"))], build)
