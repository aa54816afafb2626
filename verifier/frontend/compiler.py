"""Runs clang on both sides of a source, for IR that keeps what C++ knows about its arithmetic."""

import os
import re
import subprocess
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.frontend import toolchain
from verifier.frontend.build import Build
from verifier.frontend.precompiled import precompiled
from verifier.targets import TARGETS

KEEP_PREFIX = "__guardproof_keep_"
_KEPT_NAMES = "<kept names>"
_DEFINES = "<defines>"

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
    "-relaxed-aliasing",
    "-ffp-contract=off",
    "-dwarf-version=5",
    *("-ferror-limit", "5"),
    f"-fsanitize={_MARKERS}",
    f"-fsanitize-recover={_MARKERS}",
    "-fsanitize-undefined-strip-path-components=-1",
)

_SLOW_INCLUDE = re.compile(
    rb"#\s*include\s*<(?:functional|iostream|map|memory|numeric|optional|sstream|stdexcept|string|tuple"
    rb"|unordered_map|vector)>"
)
_ERROR = re.compile(r"^(?:(.+?):\d+:\d+: )?(?:fatal )?error: .*", re.MULTILINE)
_INCLUDED = re.compile(r"^\.+ (.*)\n", re.MULTILINE)


@dataclass(frozen=True)
class Compiled:
    host: tuple[str, ...]  # the IR of each source file
    device: tuple[str, ...]
    dependencies: tuple[Path, ...]
    kept: tuple[str, ...]  # the function KEEP_PREFIX + str(i) returns the address of kept[i]


@dataclass(frozen=True)
class _Output:
    status: int
    ir: str
    messages: str
    headers: list[str]


def compile_sides(build: Build) -> Compiled:
    build = _checked(build)
    host, device = _run_both(build)
    error = _ERROR.search(host.messages + device.messages)
    if error and error[1] == _KEPT_NAMES:
        # A name is unknown or overloaded. Emit everything, so that the lookup can say which.
        build = replace(build, keep=())
        host, device = _run_both(build)
    for output in (host, device):
        if output.status:
            raise InputError(_explain(output, build))
    headers = (os.path.abspath(file) for file in (str(build.source), *host.headers, *device.headers))
    dependencies = dict.fromkeys(Path(file) for file in headers if not toolchain.is_bundled(file))
    return Compiled((host.ir,), (device.ir,), tuple(dependencies), build.keep)


def split_overload(name: str) -> tuple[str, str | None]:
    """Split `f(int, float*)` into the name and its parameter types, which are None if not written."""
    plain, opened, types = name.strip().partition("(")
    return (plain.strip(), types[:-1]) if opened and types.endswith(")") else (name.strip(), None)


def _checked(build: Build) -> Build:
    if build.target not in TARGETS:
        raise InputError(f"unknown target '{build.target}'{nearest(build.target, TARGETS)}")
    if not build.source.is_file():
        raise InputError(f"source file not found: {build.source}")
    if not os.access(build.source, os.R_OK):
        raise InputError(f"source file cannot be read: {build.source}")
    for name, value in build.defines.items():
        if "\n" in f"{name}{value}":
            raise InputError(f"the define {name!r} spans several lines")
    return replace(
        build,
        source=Path(os.path.abspath(build.source)),
        include=tuple(Path(os.path.abspath(folder)) for folder in build.include),
    )


def _run_both(build: Build) -> tuple[_Output, _Output]:
    device: list[_Output] = []
    worker = threading.Thread(target=lambda: device.append(_run_side(build, device=True)), daemon=True)
    worker.start()
    host = _run_side(build, device=False)
    worker.join()
    return host, device[0]


def _run_side(build: Build, device: bool) -> _Output:
    target = TARGETS[build.target]
    language = toolchain.language(target)
    settings = {name: value for name, value in build.defines.items() if _configures_library(name)}
    flags = [
        *toolchain.side_flags(target, device),
        *toolchain.language_flags(target, build.std),
        *_IR_FLAGS,
        # Only `standalone` tells a struct that is incomplete from one that is merely not used.
        f"-debug-info-kind={'constructor' if device else 'standalone'}",
        *toolchain.header_flags(target),
        *toolchain.define_flags(settings),
    ]
    uses_library = _SLOW_INCLUDE.search(build.source.read_bytes())
    prelude = toolchain.LIBRARY_PRELUDE if uses_library else toolchain.PRELUDE
    image = None if _hides_system_header(build) else precompiled(flags, language, prelude)

    flags += [f"-I{folder}" for folder in build.include]
    if not device and not build.keep:
        flags.append("-femit-all-decls")
    if not device and not target.is_amd:
        # clang names each stub's kernel only when there is a binary to register.
        flags += ["-fcuda-include-gpubinary", str(toolchain.HEADERS / "cuda_runtime_api.h")]
    flags += ["-emit-llvm", "-H", "-sys-header-deps", "-o", "-", "-x", language, "-"]
    if image is not None:
        output = _run(["-include-pch", str(image), "-fno-validate-pch", *flags], _main_file(build))
        if output.status == 0 or image.exists():  # another run may have pruned it
            return output
    return _run(flags, f"#include <{prelude}>\n{_main_file(build)}")


def _configures_library(name: str) -> bool:
    """Whether a define must precede the prelude. The others follow it, and so share its image."""
    return name == "NDEBUG" or name.startswith("_")


def _hides_system_header(build: Build) -> bool:
    """Whether one of the user's folders has a header that the prelude might have read instead."""
    for folder in filter(Path.is_dir, build.include):
        for name in os.listdir(folder):
            if any((system / name).exists() for system in toolchain.system_folders()):
                return True
    return False


def _main_file(build: Build) -> str:
    lines = [f'#line 1 "{_DEFINES}"']
    for name, value in build.defines.items():
        if not _configures_library(name):
            lines.append(f"#define {name} {toolchain.macro_text(value)}")
    quoted = f"<{build.source}>" if '"' in str(build.source) else f'"{build.source}"'
    lines += [f"#include {quoted}", f'#line 1 "{_KEPT_NAMES}"']
    for number, name in enumerate(build.keep):
        lines.append(f'extern "C" void* {KEEP_PREFIX}{number}() {{ return (void*)&{name}; }}')
    return "\n".join(lines) + "\n"


def _run(flags: list[str], main_file: str) -> _Output:
    try:
        done = subprocess.run([*toolchain.clang(), *flags], input=os.fsencode(main_file), capture_output=True)
    except OSError as error:
        return _Output(1, "", f"error: cannot run clang: {error}", [])
    messages = os.fsdecode(done.stderr)
    headers = [re.sub(r"\\(.)", r"\1", file) for file in _INCLUDED.findall(messages)]
    return _Output(done.returncode, done.stdout.decode("latin-1"), _INCLUDED.sub("", messages), headers)


def _explain(output: _Output, build: Build) -> str:
    """Put clang's first error on the first line, and all that it said below."""
    messages = re.sub(rf"^In file included from (?:{_DEFINES}|<stdin>).*\n", "", output.messages, flags=re.M)
    error = _ERROR.search(messages)
    if error is None:
        return f"clang stopped with status {output.status} on {build.source}\n{messages}".rstrip()
    cause = error[0].replace("fatal error: ", "", 1).replace("error: ", "", 1)
    return f"{build.source.name} does not compile: {cause}\n{messages}".rstrip()
