"""Compiles both sides of a unit with the bundled clang, and adds the checks."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.frontend import toolchain
from verifier.frontend.clang import run_clang
from verifier.ir.float_mode import FloatMode
from verifier.replay.native import (
    amd_buffers,
    call_checks,
    float_casts,
    float_rounding,
    inline_ptx,
    kernel_needs,
    linking,
    member_checks,
    memory_checks,
    retarget,
    symbols,
    thread_checks,
    unwritten_checks,
)
from verifier.replay.native.arithmetic_checks import check_arithmetic
from verifier.replay.native.compiled_kernels import RequestedKernel, compile_requests
from verifier.replay.native.debug_info import DebugInfo
from verifier.replay.native.ir_text import ModuleText, string_constant
from verifier.replay.native.shared_layout import shared_skews
from verifier.replay.native.signedness import Signs
from verifier.replay.native.sites import CHECK_DEFINITION, Checker, Sites
from verifier.replay.native.sources import UNOPTIMISED_IR, built, compile_sources
from verifier.replay.native.subscript_checks import check_subscripts
from verifier.replay.native.unit import NativeUnit
from verifier.targets import MAX_BLOCK_THREADS, MAX_GRID, TARGETS

_NVIDIA_WARP = 32
# Every later card takes this PTX, and so does every toolkit since 11.8.
_PORTABLE_PTX = ("-target-cpu", "sm_80", "-target-feature", "+ptx78")


@dataclass(frozen=True)
class CheckedCode:
    host: str  # IR, as is the next
    device: str
    maths: str = ""  # CUDA source that the PTX must be linked with
    ptx_flags: tuple[str, ...] = _PORTABLE_PTX


@dataclass(frozen=True)
class _Side:
    on_host: bool
    on_processor: bool
    tracks_writes: bool
    watches_threads: bool
    native_prefix: str | None = None  # of the intrinsics that run as they are
    float_modes: Mapping[str, FloatMode] | None = None  # for each function of the device


def compile_checked(unit: NativeUnit, for_gpu: bool) -> CheckedCode:
    target = TARGETS[unit.target]
    compiled_for = replace(target, warp=_NVIDIA_WARP) if for_gpu else target
    sources = linking.named_apart(compile_sources(unit, compiled_for))
    host = linking.linked([each.host for each in sources])
    compiled = list(compile_requests(unit, host, UNOPTIMISED_IR, compiled_for.warp))
    device_irs = [(each.device, source) for each, source in zip(sources, unit.sources, strict=True)]
    device_irs += [(each.ir, unit) for each in compiled]
    device = linking.linked([ir for ir, _ in device_irs if ir])
    symbols.drop_unreachable(host, device)
    if not target.is_amd:
        inline_ptx.lower_assembly(device, for_gpu)

    debug = DebugInfo(device.metadata)
    names = {name: debug.field(function.subprogram, "name") for name, function in device.functions.items()}
    kernels = retarget.kernels_of(device, names)
    skews = shared_skews(device, (device.reachable([kernel.symbol]) & device.shared for kernel in kernels))
    modes = dict.fromkeys(device.functions, unit.float_mode)
    for each in compiled:
        modes |= dict.fromkeys(device.reachable([f"@{each.symbol}"]), each.float_mode)
    sites, tracks_writes = Sites(unit.allowed), unit.tracks_writes
    _add_checks(host, sites, _Side(True, True, tracks_writes, unit.watches_threads))
    is_native = for_gpu and not target.is_amd
    memory_checks.align_locals(device, target)
    prefix = "@llvm.nvvm." if is_native else None
    _add_checks(
        device,
        sites,
        _Side(
            False,
            not for_gpu,
            tracks_writes and not for_gpu,
            unit.watches_threads and not for_gpu,
            prefix,
            modes,
        ),
    )
    host.globals["@__guardproof_program"] = string_constant(
        _describe(unit, device, kernels, sites, compiled, skews, device_irs)
    )
    host_code = retarget.for_host(host, retarget.variables_of(device))

    if not for_gpu:
        return CheckedCode(host_code, retarget.device_for_cpu(device, kernels, skews, tracks_writes))
    ir, maths = retarget.device_for_ptx(device, skews)
    needs_own_card = is_native and re.search(r" asm |@llvm\.nvvm\.", ir)
    own = ("-target-cpu", target.name, "-target-feature", f"+ptx{target.ptx_version}")
    return CheckedCode(host_code, ir, maths, own if needs_own_card else _PORTABLE_PTX)


def lower_for_processor(ir: str, output: Path, features: Iterable[str] = ()) -> None:
    """Write assembly if `output` ends in `.s`, and otherwise an object file."""
    flags = ["-triple", toolchain.HOST_TRIPLE, "-mrelocation-model", "pic", "-funwind-tables=2"]
    flags += [word for feature in features for word in ("-target-feature", f"+{feature}")]
    _lower(ir, output, [*flags, "-S" if output.suffix == ".s" else "-emit-obj"])


def lower_to_ptx(code: CheckedCode, output: Path) -> None:
    _lower(code.device, output, ["-triple", "nvptx64-nvidia-cuda", *code.ptx_flags, "-S"])


def _lower(ir: str, output: Path, flags: list[str]) -> None:
    output.write_bytes(built(run_clang([*flags, "-O1", "-w"], "ir", ir.encode("latin-1"))).content)


def _add_checks(module: ModuleText, sites: Sites, side: _Side) -> None:
    on_host, on_processor, tracks_writes = side.on_host, side.on_processor, side.tracks_writes
    checkers = [Checker(module, function, sites) for function in module.functions.values()]
    # Signs are read from callees too, so all come before any function is changed.
    signs = [Signs(module, checker.function) for checker in checkers]
    for checker in checkers:
        if on_processor:
            amd_buffers.lower_buffer_accesses(checker)
        if tracks_writes:
            unwritten_checks.check_unwritten(checker)
    if side.float_modes:
        rounded = [(checker, side.float_modes[checker.function.name]) for checker in checkers]
        float_rounding.round_floats(rounded, follows_calls=on_processor)
    member_checks.check_members(checkers, follows_calls=on_processor)
    undefined = symbols.undefined_variables(module)
    waiting = thread_checks.waiting_functions(module) if side.watches_threads and not on_host else set()
    for checker, its_signs in zip(checkers, signs, strict=True):
        if side.watches_threads:
            thread_checks.count_rounds(checker)
            if not on_host:
                thread_checks.watch_accesses(checker)
                thread_checks.track_call_paths(checker, waiting)
        symbols.check_undefined_variables(checker, undefined)
        check_arithmetic(checker, its_signs)
        if on_processor and not on_host:
            float_casts.saturate_casts(checker)
        check_subscripts(checker)
        memory_checks.check_memory(checker, on_host)
        call_checks.check_assumptions(checker)
        call_checks.check_bit_counts(checker)
        if not on_host:
            call_checks.check_device_calls(checker, side.native_prefix)
        if on_processor:
            memory_checks.pad_local_arrays(checker)
            call_checks.record_callers(checker)
    symbols.define_missing(module, sites)
    if side.watches_threads:
        module.other.append(thread_checks.DECLARATIONS)
    if tracks_writes:
        module.other.append(unwritten_checks.DEFINITIONS)
    module.other += [CHECK_DEFINITION, memory_checks.MEMORY_DECLARATIONS, call_checks.CALL_DECLARATIONS]
    if on_processor:
        module.other += [memory_checks.PROCESSOR_DECLARATIONS, call_checks.CALLER_DECLARATION]
        module.other.extend(
            [amd_buffers.BUFFER_DECLARATIONS, member_checks.DEFINITIONS, float_rounding.DEFINITIONS]
        )


def _describe(
    unit: NativeUnit,
    device: ModuleText,
    kernels: list[retarget.NativeKernel],
    sites: Sites,
    compiled: list[RequestedKernel],
    skews: dict[str, int],
    unchecked_ir: list[tuple[str, NativeUnit]],
) -> str:
    """The text that harness/checked.cpp reads: one record a line, with tabs between its fields."""
    target = TARGETS[unit.target]
    limits = (
        target.shared_bytes,
        target.opt_in_shared_bytes,
        MAX_BLOCK_THREADS,
        *target.max_block,
        *MAX_GRID,
    )
    records: list[tuple[object, ...]] = [("target", target.name, int(target.is_amd), target.warp, *limits)]
    records.append(("memory", target.memory_gib << 30, int(unit.tracks_writes)))
    for each in compiled:
        failure = sites.add(each.failure) if each.failure else 0
        records.append(("compiled", each.request, each.symbol, failure, *(each.required_block or (0, 0, 0))))
    for site in sites.table:
        place = (site.place.file, site.place.function, site.place.line, site.place.column)
        records.append(("site", site.kind, site.message, *place, int(site.certain), int(site.in_runtime)))
    for kernel in kernels:
        needs = (kernel.max_threads, kernel.shared_bytes, int(kernel.synchronises))
        records.append(("kernel", kernel.symbol.strip('@"'), kernel.name, *needs, *kernel.layout))
    records += kernel_needs.records(unit, [kernel.symbol.strip('@"') for kernel in kernels], unchecked_ir)
    records += [("variable", name.strip('@"')) for name in retarget.variables_of(device)]
    for name in sorted(device.shared):
        if size := device.size(device.global_type(name)):
            records.append(
                (
                    "shared",
                    memory_checks.source_name(name),
                    retarget.shared_address(device, name, skews),
                    size,
                )
            )
    return "".join(
        "\t".join(re.sub(r"[\0-\x1f]", " ", str(field)) for field in record) + "\n" for record in records
    )
