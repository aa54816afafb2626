"""Compiles each source of a unit alone, with the bundled clang."""

import os
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from verifier.flags.command_line import Flags
from verifier.frontend import cast_alignment, repairs, toolchain
from verifier.frontend.clang import LIST_HEADERS, ToolOutput, run_clang
from verifier.frontend.prelude import Prelude
from verifier.frontend.prelude_choice import choose_prelude, has_gpu_api, has_torch
from verifier.replay.native.arithmetic_checks import SANITIZERS
from verifier.replay.native.linking import Sides
from verifier.replay.native.sites import HARNESS
from verifier.replay.native.unit import NativeUnit, Unrunnable
from verifier.resources import available_cpus
from verifier.targets import Target

UNOPTIMISED_IR = (
    *("-O1", "-disable-llvm-passes", "-disable-lifetime-markers", "-discard-value-names", "-funroll-loops"),
    *(cast_alignment.FLAG, "-ffp-contract=off", "-debug-info-kind=constructor", "-dwarf-version=5"),
    *(f"-fsanitize={SANITIZERS}", f"-fsanitize-recover={SANITIZERS}"),
)

_GPU_SUFFIXES = (".cu", ".hip")
_REGISTERS = re.compile(r"@__(?:cuda|hip)_register_globals")


def compile_sources(unit: NativeUnit, target: Target) -> list[Sides]:
    with ThreadPoolExecutor(max(2, available_cpus())) as pool:
        hosts = [pool.submit(_host_ir, each, target) for each in unit.sources]

        def device_ir(position: int) -> str:
            source = unit.sources[position]
            has_code = (
                not position or _looks_like_gpu_code(source) or _REGISTERS.search(hosts[position].result())
            )
            return _gpu_ir(source, target, device=True) if has_code else ""

        devices = list(pool.map(device_ir, range(len(hosts))))
        return [Sides(host.result(), device) for host, device in zip(hosts, devices, strict=True)]


def built(done: ToolOutput) -> ToolOutput:
    if done.status:
        raise Unrunnable(f"clang cannot build it: {done.complaint}")
    return done


def _looks_like_gpu_code(source: NativeUnit) -> bool:
    file = source.files[-1]
    return file.suffix in _GPU_SUFFIXES or (file.is_file() and b"__device__" in file.read_bytes())


def _host_ir(source: NativeUnit, target: Target) -> str:
    # Our GPU headers are C++, so a C file that includes one is read as C++ too.
    if source.is_c and not has_gpu_api(as_c := _compiled_as_c(source, target)):
        return cast_alignment.restore(built(as_c).text)
    return _gpu_ir(source, target, device=False)


def _compiled_as_c(source: NativeUnit, target: Target) -> ToolOutput:
    flags = [*toolchain.search_flags(source.include), *toolchain.c_source_flags(source.std), *source.dialect]
    flags += [*UNOPTIMISED_IR, *Flags(macros=dict(source.macros)).spelled(), *repairs.FLAGS, *LIST_HEADERS]
    flags += ["-emit-llvm", "-include", str(toolchain.C_PRELUDE)]

    def compile_c(text: str, replaced: Mapping[Path, bytes]) -> ToolOutput:
        return run_clang(flags, "c", os.fsencode(text), replaced=replaced)

    text = "".join(toolchain.include_line(each) + "\n" for each in source.files)
    return repairs.compile_repaired(compile_c, text, target, is_c=True).output


def _gpu_ir(source: NativeUnit, target: Target, device: bool) -> str:
    shared = toolchain.gpu_source_flags(target, device, source.cpp_std, [*source.dialect, *UNOPTIMISED_IR])
    shared += Flags(macros=source.library_macros).spelled()
    flags = [*toolchain.search_flags(source.include), *(() if device else toolchain.REGISTER_KERNELS)]
    flags += [*repairs.FLAGS, *LIST_HEADERS, "-fshow-skipped-includes", "-emit-llvm"]
    text = source.driver(toolchain.include_line(HARNESS / "call.h"))

    def after(header: str) -> ToolOutput:
        prelude = Prelude(header, toolchain.language(target), shared)
        return repairs.compile_repaired(
            lambda text, replaced: prelude.compile(text, flags, replaced), text, target
        ).output

    if "<guardproof/torch/" in source.calls:
        output = after(toolchain.TORCH_PRELUDE)
    elif choose_prelude(source.files, source.include) != toolchain.TORCH_PRELUDE:
        output = after(toolchain.PRELUDE)
    elif not has_torch((output := after(toolchain.TORCH_PRELUDE)).headers):
        output = after(toolchain.PRELUDE)  # the includes stand under a condition that is false
    return cast_alignment.restore(built(output).text)
