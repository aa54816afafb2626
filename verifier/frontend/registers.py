"""How many registers a thread of an NVIDIA kernel uses, as ptxas counts them."""

import contextlib
import os
import re
import tempfile
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path

from verifier.cache_dir import cache_dir, key_of, mark_used, store
from verifier.frontend import toolchain
from verifier.frontend.clang import ToolOutput, run_clang, run_tool
from verifier.frontend.lone_kernel import lone_kernel
from verifier.targets import MAX_THREAD_REGISTERS, Target, registers_that_fit

_WHEEL, _PROGRAM = "nvidia-cuda-nvcc-cu12", "nvidia/cuda_nvcc/bin/ptxas"
_OLDER_NAMES = {(11, 0): "sm_101"}  # as this ptxas knows them
_OPTIMISE = ("-O3", "-funroll-loops", "-mllvm", "-unroll-threshold=2000")  # nvcc unrolls more than clang does


class Uncounted(Exception):
    """The tools could not compile the kernel."""


@dataclass(frozen=True)
class Registers:
    counted: int
    cap: int = MAX_THREAD_REGISTERS  # from the kernel's attributes or the build's flags

    @property
    def _margin(self) -> int:
        return max(8, self.counted // 6)

    @property
    def least(self) -> int:
        """This and `most` bound what another compiler makes of the kernel."""
        return max(1, self.counted - self._margin)

    @property
    def most(self) -> int:
        return max(self.counted, min(self.counted + self._margin, self.cap))


@cache
def ptxas() -> Path | None:
    """None where NVIDIA has no wheel, as on macOS."""
    with contextlib.suppress(metadata.PackageNotFoundError):
        path = Path(str(metadata.distribution(_WHEEL).locate_file(_PROGRAM + ".exe" * (os.name == "nt"))))
        return path if path.is_file() else None
    return None


@lru_cache(256)
def count_registers(text: str, symbol: str, target: Target, limit: str | None) -> Registers | None:
    """`text` is a unit's IR, and `limit` the build's -maxrregcount. None on AMD, or without ptxas."""
    assembler = None if target.is_amd else ptxas()
    if assembler is None:
        return None
    ir, cap = _capped(lone_kernel(text, symbol), int(limit) if limit else MAX_THREAD_REGISTERS)
    # With the suffix, inline assembly may use every instruction of the architecture.
    plain = _OLDER_NAMES.get(target.version, target.name.removesuffix("a"))
    name = plain + "a" * (target.version >= (9, 0))
    tools = [(str(each), each.stat().st_size) for each in (assembler, toolchain.zig())]
    path = cache_dir() / "registers" / key_of(ir, name, cap, _OPTIMISE, tools)
    with contextlib.suppress(OSError, ValueError):
        count, copy = map(int, path.read_text().split())  # twice, so that damage shows
        if count == copy:
            mark_used(path)
            return Registers(count, cap)
    count = _assemble(assembler, ir, name, cap)
    store(path, f"{count} {count}\n".encode())
    return Registers(count, cap)


def _capped(ir: str, limit: int) -> tuple[str, int]:
    """A kernel's attributes win over the flag. keywords.h spells __maxnreg__ as blocks of no threads."""
    threads, blocks = (re.search(rf'"nvvm\.{name}"="(\d+)"', ir) for name in ("maxntid", "minctasm"))
    if threads:
        return ir, registers_that_fit(int(threads[1]), int(blocks[1]) if blocks else 1)
    if blocks:
        return ir.replace('"nvvm.minctasm"', '"nvvm.maxnreg"'), int(blocks[1])
    return ir, limit


def _assemble(assembler: Path, ir: str, name: str, cap: int) -> int:
    flags = ["-triple", "nvptx64-nvidia-cuda", "-target-cpu", name, "-target-feature", "+ptx88", *_OPTIMISE]
    lowered = _succeeded("clang", run_clang([*flags, "-w", "-S"], "ir", ir.encode("latin-1")))
    limit = [f"-maxrregcount={cap}"] if cap < MAX_THREAD_REGISTERS and "nvvm.max" not in ir else []
    with tempfile.TemporaryDirectory(prefix="guardproof-") as folder:
        ptx, binary = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        ptx.write_bytes(lowered.content)
        try:
            done = _succeeded(
                "ptxas", run_tool([assembler, f"-arch={name}", *limit, "-v", "-o", binary, ptx])
            )
        except OSError as error:
            raise Uncounted(f"ptxas cannot run: {error.strerror}") from None
    if used := re.search(r"Used (\d+) registers", done.messages + done.text):
        return int(used[1])
    raise Uncounted("ptxas gave no count")


def _succeeded(tool: str, done: ToolOutput) -> ToolOutput:
    if done.status:
        cause = re.search(r"(?:error|fatal) *: *(.*)", done.complaint)
        raise Uncounted(cause[1] if cause else f"{tool} stopped with status {done.status}")
    return done
