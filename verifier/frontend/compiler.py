"""Runs clang on both sides of each source, for IR that keeps what C++ knows about its arithmetic."""

import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from verifier.errors import InputError
from verifier.flags.command_line import MAX_REGISTERS, Flags
from verifier.flags.compile_commands import read_flags
from verifier.frontend import cast_alignment, toolchain
from verifier.frontend.build import DEFAULT_STD, Build
from verifier.frontend.clang import LIST_HEADERS, ClangMessage, ToolOutput
from verifier.frontend.prelude import Prelude
from verifier.frontend.repairs import Repairs
from verifier.frontend.sdk import find_sdk
from verifier.ir.float_mode import FloatMode
from verifier.paths import absolute_name
from verifier.resources import available_cpus
from verifier.targets import TARGETS, target_problem

KEEP_PREFIX = "__guardproof_keep_"
_KEPT_NAMES = "<kept names>"
_INSTANCES = "<instances>"
INSTANCE_WORD = re.compile(r"\bInstance\b")
_DEFINES = "<defines>"
_MOST_TRIES = 16

# verifier.ir.markers reads these checks and removes them.
_MARKERS = "signed-integer-overflow,shift-base,shift-exponent,integer-divide-by-zero"

# Optimisers exploit the overflows that we look for, so none runs. -O1 only makes clang emit the
# bodies of functions that a library also holds.
_IR_FLAGS = (
    "-O1",
    "-disable-llvm-passes",
    "-disable-llvm-verifier",
    "-disable-lifetime-markers",
    "-disable-free",
    "-discard-value-names",
    "-funroll-loops",  # or else every loop is marked as `#pragma unroll 1` marks it
    "-ffp-contract=off",
    "-dwarf-version=5",
    *("-ferror-limit", "5"),
    f"-fsanitize={_MARKERS}",
    f"-fsanitize-recover={_MARKERS}",
    "-fsanitize-undefined-strip-path-components=-1",
)
DEVICE_IR_FLAGS = (*_IR_FLAGS, cast_alignment.FLAG, "-debug-info-kind=constructor")
# Only `standalone` tells a struct that is incomplete from one that is merely not used.
_HOST_IR_FLAGS = (*_IR_FLAGS, "-relaxed-aliasing", "-debug-info-kind=standalone")

_SLOW_INCLUDE = re.compile(
    rb"#\s*include\s*<(?:functional|iostream|map|memory|numeric|optional|sstream|stdexcept|string|tuple"
    rb"|unordered_map|vector|guardproof/jit.h|hip/hiprtc.h|nvrtc.h)>|#\s*include\s*[<\"](?:torch|ATen|c10)/"
)
_MACRO = re.compile(r"[A-Za-z_]\w*(?:\([\w, .]*\))?")


@dataclass(frozen=True)
class Compiled:
    host: tuple[str, ...]  # the IR of each source file
    device: tuple[str, ...]
    dependencies: tuple[Path, ...]
    kept: tuple[str, ...]  # the function KEEP_PREFIX + str(i), if there is one, returns &kept[i]
    repairs: Repairs
    host_only: bool = False
    has_instances: bool = False
    folders: Mapping[Path, bool] = field(default_factory=dict)  # whether each is a system include
    register_limits: tuple[str | None, ...] = ()  # the -maxrregcount of each source file
    float_mode: FloatMode = field(default_factory=FloatMode)


@dataclass(frozen=True)
class _Compilation:
    """One side of one source file."""

    source: Path
    flags: Flags
    device: bool
    keep: dict[int, str]
    emit_all: bool
    appended: str = ""
    instances: str = ""


def compile_sides(build: Build) -> Compiled:
    jobs, repairs = _jobs(build), Repairs()
    for _ in range(_MOST_TRIES):
        outputs = _run_all(build, jobs, repairs)
        messages = "".join(output.messages for output in outputs)
        if unresolved := _unresolved_names([each for out in outputs for each in out.errors], jobs[0].keep):
            # A name is unknown or overloaded. Emit everything, so that the lookup can say which.
            keep = {number: name for number, name in jobs[0].keep.items() if number not in unresolved}
            jobs = [replace(job, emit_all=True, keep=job.keep and keep) for job in jobs]
        elif not TARGETS[build.target].is_amd and repairs.learn(messages):
            continue
        elif {
            job.emit_all and not job.device for job, out in zip(jobs, outputs, strict=True) if out.status
        } == {True}:
            # An inline function that only the device uses may have no host code. Do without the unused.
            jobs = [replace(job, emit_all=False) for job in jobs]
        else:
            break
    read: list[str | Path] = []
    for job, output in zip(jobs, outputs, strict=True):
        if output.status:
            raise InputError(_explain(output, job.source))
        read += [job.source, *job.flags.files, *output.headers]
    read += toolchain.clang(build.clang)[:1] if build.clang else []
    files = dict.fromkeys(map(absolute_name, read))
    host, device = (
        tuple(output.text for job, output in zip(jobs, outputs, strict=True) if job.device == side)
        for side in (False, True)
    )
    dependencies = tuple(Path(file) for file in files if not toolchain.is_bundled(file))
    device = tuple(map(cast_alignment.restore, device)) or ("",) * len(host)
    folders = {folder: False for job in jobs for folder in (job.source.parent, *job.flags.include)}
    folders |= {folder: True for job in jobs for folder in job.flags.system_include}
    limits = tuple(job.flags.macros.get(MAX_REGISTERS) for job in jobs if job.device)
    return Compiled(
        host,
        device,
        dependencies,
        build.keep,
        repairs,
        build.host_only,
        bool(build.instances),
        folders,
        limits,
        jobs[0].flags.float_mode,
    )


def split_overload(name: str) -> tuple[str, str | None]:
    """Split `f(int, float*)` into the name and its parameter types, which are None if not written."""
    plain, opened, types = name.strip().partition("(")
    return (plain.strip(), types[:-1]) if opened and types.endswith(")") else (name.strip(), None)


def source_flags(build: Build, source: Path) -> Flags:
    """All that a build says about one source. Of two settings, the one nearer the spec wins."""
    database = build.compile_commands
    companions = build.more_sources if source == Path(absolute_name(build.source)) else ()
    flags = read_flags(database, source, companions, build.database_entry) if database else Flags()
    flags.read(build.flags, build.source.parent)
    if flags.unknown:
        raise InputError(f"the flag '{flags.unknown[0]}' is not supported")
    if build.target in flags.architectures.targets:  # sm_90, where sm_90a is built too
        flags.macros.pop(f"__GUARDPROOF_{build.target.upper()}A", None)
    flags.include[:0] = [Path(absolute_name(folder)) for folder in build.include]
    flags.macros.update((name, toolchain.macro_text(value)) for name, value in build.defines.items())
    folders = [*flags.include, *flags.system_include, *(root / "include" for root in flags.sdk_roots)]
    if sdk := find_sdk(folders, TARGETS[build.target].is_amd):
        flags.macros.update(sdk.macros)
        flags.files.append(sdk.header)
    if flags.std is None or build.std != DEFAULT_STD:
        flags.std = build.std
    for name, text in flags.macros.items():
        if not _MACRO.fullmatch(name):
            raise InputError(f"the define {name!r} is not a macro name")
        if re.search(r"[\r\n]|\\\s*$", text or ""):
            raise InputError(f"the define {name!r} spans several lines")
    return flags


def _jobs(build: Build) -> list[_Compilation]:
    if problem := target_problem(build.target):
        raise InputError(problem)
    names = (build.stand_ins.get(name, name) for name in build.keep)
    keep = {number: name for number, name in enumerate(names) if name.isprintable()}
    jobs, appended = [], build.appended
    for source in dict.fromkeys(Path(absolute_name(path)) for path in (build.source, *build.more_sources)):
        if not source.is_file():
            raise InputError(f"source file not found: {source}")
        if not os.access(source, os.R_OK):
            raise InputError(f"source file cannot be read: {source}")
        flags = source_flags(build, source)
        sides = (False,) if build.host_only else (False, True)
        jobs += [
            _Compilation(source, flags, device, keep, not build.keep, appended, build.instances)
            for device in sides
        ]
        keep, appended = {}, ""
    return jobs


def _run_all(build: Build, jobs: Sequence[_Compilation], repairs: Repairs) -> list[ToolOutput]:
    with ThreadPoolExecutor(max(2, available_cpus())) as pool:
        return list(pool.map(lambda job: _run_job(build, job, repairs), jobs))


def _unresolved_names(errors: Sequence[ClangMessage], keep: dict[int, str]) -> set[int]:
    """The kept names that clang could not look up, if nothing before them was wrong."""
    if not errors or errors[0].file != _KEPT_NAMES:
        return set()
    return {error.line - 1 for error in errors if error.file == _KEPT_NAMES} & set(keep) or set(keep)


def _run_job(build: Build, job: _Compilation, repairs: Repairs) -> ToolOutput:
    target = TARGETS[build.target]
    early = {name: text for name, text in job.flags.macros.items() if toolchain.configures_library(name)}
    dialect = [*job.flags.dialect, *(DEVICE_IR_FLAGS if job.device else _HOST_IR_FLAGS)]
    shared = toolchain.gpu_source_flags(target, job.device, job.flags.std or DEFAULT_STD, dialect)
    prelude = Prelude(
        toolchain.LIBRARY_PRELUDE if _SLOW_INCLUDE.search(job.source.read_bytes()) else toolchain.PRELUDE,
        toolchain.language(target),
        [*shared, *Flags(macros=early).spelled()],
        build.clang,
        may_precompile=not _hides_system_header(job.flags),
    )
    flags = [
        *toolchain.search_flags(job.flags.include, job.flags.system_include),
        *LIST_HEADERS,
        "-emit-llvm",
    ]
    if not job.device and job.emit_all:
        flags.append("-femit-all-decls")
    if not job.device and not target.is_amd:
        flags += toolchain.REGISTER_KERNELS
    return prelude.compile(_main_file(job), flags, repairs.files)


def _hides_system_header(flags: Flags) -> bool:
    """Whether one of the user's folders has a header that the prelude might have read instead."""
    systems = toolchain.system_folders()
    for folder in flags.include:
        names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
        if any((system / name).exists() for name in names for system in systems):
            return True
    return False


def _main_file(job: _Compilation) -> str:
    lines = [f'#line 1 "{_DEFINES}"']
    for name, text in job.flags.macros.items():
        if not toolchain.configures_library(name):
            lines.append(f"#undef {name}" if text is None else f"#define {name} {text}")
    lines += map(toolchain.include_line, (*job.flags.first_headers, job.source))
    lines.append(job.appended)
    for number, name in job.keep.items():
        plain, types = split_overload(name)
        address = f"&{plain}" if types is None else f"::__guardproof::overload<void({types})>::of(&{plain})"
        if job.instances and INSTANCE_WORD.search(name):
            lines += [f'#line 1 "{_INSTANCES}"', _table(number, address)]
            address = f"__guardproof_table_{number}(static_cast<{job.instances}*>(nullptr))"
        else:
            lines.append(f'#line {number + 1} "{_KEPT_NAMES}"')
        lines.append(f'extern "C" void* {KEEP_PREFIX}{number}() {{ return (void*){address}; }}')
    return "\n".join(lines) + "\n"


def _table(number: int, address: str) -> str:
    """A function that lists the address for each `Instance` of a list of types."""
    return (
        "template <template <class...> class __List, class... Instance>\n"
        f"void* const* __guardproof_table_{number}(__List<Instance...>*) {{\n"
        f"  static void* const table[] = {{(void*){address}..., nullptr}};\n"
        "  return table;\n}"
    )


def _explain(output: ToolOutput, source: Path) -> str:
    """Put clang's first error on the first line, and all that it said below."""
    messages = re.sub(rf"^In file included from (?:{_DEFINES}|<stdin>).*\n", "", output.messages, flags=re.M)
    if not output.errors:
        return f"clang stopped with status {output.status} on {source}\n{messages}".rstrip()
    return f"{source.name} does not compile: {output.errors[0]}\n{messages}".rstrip()
