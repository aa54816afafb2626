"""Runs clang on both sides of each source, for IR that keeps what C++ knows about its arithmetic."""

import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from verifier.cache_dir import key_of
from verifier.errors import InputError
from verifier.flags.command_line import MAX_REGISTERS, Flags
from verifier.flags.compile_commands import read_flags
from verifier.flags.includes import IncludeSearch, reachable, text_of
from verifier.frontend import cast_alignment, ir_cache, repairs, toolchain
from verifier.frontend.build import DEFAULT_STD, Build
from verifier.frontend.clang import LIST_HEADERS, ClangMessage, ToolOutput, run_clang
from verifier.frontend.empty_kernels import without_kernel_bodies
from verifier.frontend.omissions import Omission
from verifier.frontend.prelude import Prelude, fingerprint
from verifier.frontend.prelude_choice import choose_prelude, has_gpu_api, has_torch
from verifier.frontend.repairs import Compile, Repaired, compile_repaired
from verifier.frontend.sdk import find_sdk, take_chosen_version
from verifier.frontend.tuning import MOST_SHOWN_ERRORS
from verifier.ir.float_mode import FloatMode
from verifier.paths import absolute_name
from verifier.resources import available_cpus
from verifier.targets import TARGETS, target_problem

KEEP_PREFIX = "__guardproof_keep_"
_KEPT_NAMES = "<kept names>"
_INSTANCES = "<instances>"
INSTANCE_WORD = re.compile(r"\bInstance\b")
_DEFINES = "<defines>"
_OBJECT_BUILDERS = toolchain.HEADERS / "guardproof" / "torch" / "arguments.cpp"
_HOST_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")
_OWN_MIN_MAX = re.compile(r"error: __host__ function '(min|max)' cannot overload __host__ __device__")
_KERNEL_OR_LAUNCH = re.compile(rb"__global__|<\s*<\s*<|\b(?:cuda|cu|hip)\w*Launch\w*\s*\(")
_REGISTERS = re.compile(rb"@__(?:cuda|hip)_register_globals")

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
    *repairs.FLAGS,
    f"-fsanitize={_MARKERS}",
    f"-fsanitize-recover={_MARKERS}",
    "-fsanitize-undefined-strip-path-components=-1",
)
DEVICE_IR_FLAGS = (*_IR_FLAGS, cast_alignment.FLAG, "-debug-info-kind=constructor")
# Only `standalone` tells a struct that is incomplete from one that is merely not used.
_HOST_IR_FLAGS = (*_IR_FLAGS, "-relaxed-aliasing", "-debug-info-kind=standalone")

_ALIGNMENT_RULES = fingerprint(Path(cast_alignment.__file__))  # the cache holds what they make of the IR
_C_STD = re.compile(r"(?:c|gnu)\d\w")
_MACRO = re.compile(r"[A-Za-z_]\w*(?:\([\w, .]*\))?")


@dataclass(frozen=True)
class Compiled:
    host: tuple[str, ...]  # the IR of each source file
    device: tuple[str, ...]
    dependencies: tuple[Path, ...]
    kept: tuple[str, ...]  # the function KEEP_PREFIX + str(i), if there is one, returns &kept[i]
    omissions: tuple[Omission, ...]  # the functions that do not compile, on either side
    host_only: bool = False
    has_instances: bool = False
    folders: Mapping[Path, bool] = field(default_factory=dict)  # whether each is a system include
    register_limits: tuple[str | None, ...] = ()  # the -maxrregcount of each source file
    float_mode: FloatMode = field(default_factory=FloatMode)


@dataclass(frozen=True)
class _Job:
    """One source file."""

    source: Path
    flags: Flags
    keep: dict[int, str]
    emit_all: bool
    appended: str = ""
    instances: str = ""
    hides_nvcc: bool = False


_NO_DEVICE_SIDE = Repaired(ToolOutput(0, b"", "", ()), ())


def compile_sides(build: Build, in_turn: bool = False) -> Compiled:
    """`in_turn` runs one clang at a time, which halves the memory."""
    jobs, threads = _jobs(build), 1 if in_turn else max(2, available_cpus())
    sides = _compile_all(build, jobs, threads)
    if unresolved := _unresolved_names(
        [each for side in sides[0] for each in side.output.errors], jobs[0].keep
    ):
        # A name is unknown or overloaded. Emit everything, so that the lookup can say which.
        keep = {number: name for number, name in jobs[0].keep.items() if number not in unresolved}
        jobs = [replace(job, emit_all=True, keep=job.keep and keep) for job in jobs]
        sides = _compile_all(build, jobs, threads)
    read: list[str | Path] = []
    for job, pair in zip(jobs, sides, strict=True):
        for side in pair:
            if side.output.status:
                raise InputError(_explain(side.output, job.source))
            read += [job.source, *job.flags.files, *side.output.headers]
    read += toolchain.clang(build.clang)[:1] if build.clang else []
    files = dict.fromkeys(map(absolute_name, read))
    folders = {folder: False for job in jobs for folder in (job.source.parent, *job.flags.include)}
    folders |= {folder: True for job in jobs for folder in job.flags.system_include}
    return Compiled(
        tuple(host.output.text for host, _ in sides),
        tuple(device.output.text for _, device in sides),
        tuple(Path(file) for file in files if not toolchain.is_bundled(file)),
        build.keep,
        tuple(dict.fromkeys(each for host, device in sides for each in _omissions(host, device))),
        build.host_only,
        bool(build.instances),
        folders,
        tuple(job.flags.macros.get(MAX_REGISTERS) for job in jobs),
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
    flags.macros.update(take_chosen_version(flags.macros))
    if flags.std is None or build.std != DEFAULT_STD:
        flags.std = build.std
    for name, text in flags.macros.items():
        if not _MACRO.fullmatch(name):
            raise InputError(f"the define {name!r} is not a macro name")
        if re.search(r"[\r\n]|\\\s*$", text or ""):
            raise InputError(f"the define {name!r} spans several lines")
    return flags


def _jobs(build: Build) -> list[_Job]:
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
        emit_all = build.with_unused and not build.keep
        jobs.append(_Job(source, source_flags(build, source), keep, emit_all, appended, build.instances))
        keep, appended = {}, ""
    if build.with_tensors:
        jobs.append(
            _Job(_OBJECT_BUILDERS, Flags(std=jobs[0].flags.std, dialect=jobs[0].flags.dialect), {}, False)
        )
    return jobs


def _compile_all(build: Build, jobs: Sequence[_Job], threads: int) -> list[tuple[Repaired, Repaired]]:
    """The host's and the device's side of each source."""
    with ThreadPoolExecutor(threads) as pool:
        hosts = [pool.submit(_compile_host, build, job) for job in jobs]

        def compile_device(number: int) -> Repaired:
            job = jobs[number]
            if build.host_only or (_looks_host_only(job) and not _has_device_code(hosts[number].result())):
                return _NO_DEVICE_SIDE
            return _compile_side(build, job, device=True)

        devices = list(pool.map(compile_device, range(len(jobs))))
        return [(host.result(), device) for host, device in zip(hosts, devices, strict=True)]


def _omissions(host: Repaired, device: Repaired) -> list[Omission]:
    return [*(each for each in host.omissions if not each.is_for_device), *device.omissions]


def _looks_host_only(job: _Job) -> bool:
    return job.source.suffix in _HOST_SUFFIXES and b"__device__" not in job.source.read_bytes()


def _has_device_code(host: Repaired) -> bool:
    return bool(_REGISTERS.search(host.output.content))


def _may_launch(job: _Job, read: Sequence[str]) -> bool:
    """Whether it, or a header of the user's, has a kernel or a launch on whatever condition."""
    return any(_KERNEL_OR_LAUNCH.search(text_of(each)) for each in _users_files(job, read))


def _users_files(job: _Job, read: Sequence[str] = ()) -> frozenset[str]:
    systems = (each for each in job.flags.system_include if not toolchain.is_stood_in_for(each))
    search = IncludeSearch((job.source, *job.flags.first_headers), (*job.flags.include, *systems))
    return reachable(search, (each for each in read if not toolchain.is_bundled(each))).paths


def _compile_host(build: Build, job: _Job) -> Repaired:
    compiled = _compile_side(build, job, device=False)
    errors = compiled.output.errors
    if job.emit_all and errors and all(not each.file or toolchain.is_bundled(each.file) for each in errors):
        # An inline function that only the device uses may have no host code. Do without the unused.
        return _compile_side(build, replace(job, emit_all=False), device=False)
    if errors and _looks_host_only(job) and not _may_launch(job, compiled.output.headers):
        # It may rely on being read by the host's compiler.
        plain = _compile_side(build, replace(job, hides_nvcc=True), device=False)
        return compiled if plain.output.status or _has_device_code(plain) else plain
    return compiled


def _unresolved_names(errors: Sequence[ClangMessage], keep: dict[int, str]) -> set[int]:
    """The kept names that clang could not look up, if nothing before them was wrong."""
    if not errors or errors[0].file != _KEPT_NAMES:
        return set()
    return {error.line - 1 for error in errors if error.file == _KEPT_NAMES} & set(keep) or set(keep)


def _compile_side(build: Build, job: _Job, device: bool) -> Repaired:
    target, folders = TARGETS[build.target], [*job.flags.include, *job.flags.system_include]
    early = {name: text for name, text in job.flags.macros.items() if toolchain.configures_library(name)}
    dialect = [*job.flags.dialect, *(DEVICE_IR_FLAGS if device else _HOST_IR_FLAGS)]
    dialect += Flags(macros=early).spelled()
    flags = [
        *toolchain.search_flags(job.flags.include, job.flags.system_include),
        *LIST_HEADERS,
        "-fshow-skipped-includes",  # for `has_torch`
        "-emit-llvm",
    ]
    if not device and job.emit_all:
        flags.append("-femit-all-decls")
    needed = {split_overload(name)[0].partition("<")[0].rpartition("::")[2] for name in build.keep}

    if not job.appended and job.source.suffix == ".c":
        c_flags = [
            *flags,
            *toolchain.c_source_flags(job.flags.std),
            *dialect,
            "-include",
            str(toolchain.C_PRELUDE),
        ]

        def compile_c(text: str, replaced: Mapping[Path, bytes]) -> ToolOutput:
            return run_clang(c_flags, "c", os.fsencode(text), own_clang=build.clang, replaced=replaced)

        as_c = compile_repaired(
            _remembering(compile_c, build, job, c_flags),
            _main_file(job, is_c=True),
            target,
            needed,
            is_c=True,
        )
        if not has_gpu_api(as_c.output):  # our GPU headers are C++, so such a file is read as C++ too
            return as_c

    if not device and not target.is_amd:
        flags += toolchain.REGISTER_KERNELS
    std = job.flags.std if job.flags.std and not _C_STD.fullmatch(job.flags.std) else DEFAULT_STD
    shared = [*toolchain.gpu_source_flags(target, device, std, ()), *dialect]
    emptied = without_kernel_bodies(_users_files(job)) if build.empties_kernels else {}

    def after(header: str, *defines: str) -> Repaired:
        may_precompile, first = not _hides_system_header(job.flags), [*shared, *defines]
        prelude = Prelude(header, toolchain.language(target), first, build.clang, may_precompile)

        def compile(text: str, replaced: Mapping[Path, bytes]) -> ToolOutput:
            output = prelude.compile(text, flags, replaced)
            return _aligned(output) if device else output

        remembering = _remembering(compile, build, job, [header, *first, *flags])
        compiled = compile_repaired(remembering, _main_file(job), target, needed, replaced=emptied)
        has_own = job.source.suffix in _HOST_SUFFIXES and _OWN_MIN_MAX.search(compiled.output.messages)
        return after(header, "-DGUARDPROOF_OWN_HOST_MIN_MAX") if has_own and not defines else compiled

    header = choose_prelude([*job.flags.first_headers, job.source], folders)
    compiled = after(header)
    if header == toolchain.TORCH_PRELUDE and not has_torch(compiled.output.headers):
        return after(toolchain.LIBRARY_PRELUDE)  # the includes stand under a condition that is false
    return compiled


def _aligned(output: ToolOutput) -> ToolOutput:
    return replace(output, content=cast_alignment.restore(output.text).encode("latin-1"))


def _remembering(compile: Compile, build: Build, job: _Job, flags: Sequence[str]) -> Compile:
    folders = (*job.flags.include, *job.flags.system_include)
    first = (folder / header for header in job.flags.first_headers for folder in (Path.cwd(), *folders))
    search = IncludeSearch((job.source, *first), folders, macros=tuple(job.flags.macros.items()))
    tools = fingerprint(toolchain.clang(build.clang)[0])

    def remembered(text: str, replaced: Mapping[Path, bytes]) -> ToolOutput:
        key = key_of(tools, _ALIGNMENT_RULES, list(flags), text, dict(replaced), search.roots)
        return ir_cache.remembered(key, search, lambda: compile(text, replaced))

    return remembered


def _hides_system_header(flags: Flags) -> bool:
    """Whether one of the user's folders has a header that the prelude might have read instead."""
    systems = toolchain.system_folders()
    for folder in flags.include:
        names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
        if any((system / name).exists() for name in names for system in systems):
            return True
    return False


def _main_file(job: _Job, is_c: bool = False) -> str:
    lines = [f'#line 1 "{_DEFINES}"', *["#undef __CUDACC__"] * job.hides_nvcc]
    for name, text in job.flags.macros.items():
        if not toolchain.configures_library(name):
            lines.append(f"#undef {name}" if text is None else f"#define {name} {text}")
    lines += map(toolchain.include_line, job.flags.first_headers)
    lines.append(toolchain.include_line(job.source) if is_c else toolchain.source_line(job.source))
    lines.append(job.appended)
    for number, name in job.keep.items():
        plain, types = split_overload(name)
        address = f"&{plain}" if types is None else f"::__guardproof::overload<void({types})>::of(&{plain})"
        if job.instances and INSTANCE_WORD.search(name):
            lines += [f'#line 1 "{_INSTANCES}"', _table(number, address)]
            address = f"__guardproof_table_{number}(static_cast<{job.instances}*>(nullptr))"
        else:
            lines.append(f'#line {number + 1} "{_KEPT_NAMES}"')
        linkage = "" if is_c else 'extern "C" '
        lines.append(f"{linkage}void* {KEEP_PREFIX}{number}() {{ return (void*){address}; }}")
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
    later = [each.start() for each in re.finditer(r"^.*\berror: ", messages, flags=re.M)][MOST_SHOWN_ERRORS:]
    messages = messages[: later[0]] if later else messages
    if not output.errors:
        return f"clang stopped with status {output.status} on {source}\n{messages}".rstrip()
    return f"{source.name} does not compile: {output.errors[0]}\n{messages}".rstrip()
