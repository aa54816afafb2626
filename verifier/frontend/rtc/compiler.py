"""Runs clang on one case of a recipe."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from verifier.errors import InputError, nearest
from verifier.frontend import Build, cast_alignment, toolchain
from verifier.frontend.build import DEFAULT_STD
from verifier.frontend.clang import LIST_HEADERS, ClangMessage, ToolOutput
from verifier.frontend.compiler import DEVICE_IR_FLAGS
from verifier.frontend.prelude import Prelude
from verifier.frontend.rtc.directives import logical_line, split_lines
from verifier.frontend.rtc.recipe import Recipe, UnsupportedKernel
from verifier.frontend.rtc.specialisation import NUMBER_CALL, Line, Specialisation
from verifier.paths import absolute_name
from verifier.targets import TARGETS

KEEPER = "__guardproof_chosen_kernel"

# Text that is only in memory appears to clang as files in a folder that exists and holds no header.
_MEMORY = Path(__file__).resolve().parent
_OPTIONS = str(_MEMORY / "<options>")
_NUMBERS, _OPENCL = "guardproof/numbers.h", "guardproof/opencl_library.h"
_OPENCL_STD = re.compile(r"CL[123]\.[012]", re.IGNORECASE)
# Run-time compilers have no <stdint.h>, so kernels define its 64-bit types. Ours have the same width.
_LONG = r"(?:(?:un)?signed +)?long +long(?: +(?:un)?signed)?(?: +int)?"
_OWN_INTEGER = re.compile(rf"\b(?:typedef +{_LONG} +u?int64_t|using +u?int64_t *= *{_LONG}) *;")
_SHORTEST_TELLING_LINE = 20
_AMBIGUOUS = re.compile(r"call to (?:member function )?'(\w+)' is ambiguous")
# Elsewhere a vendor may have an overload that ours lack, which would settle the call.
FULLY_OVERLOADED_IN_OPENCL = ("min", "max", "clamp", "mul24", "mad24")


@dataclass(frozen=True)
class Error:
    """The first that clang reports. Later ones may only follow from it."""

    message: str
    line: Line | None
    holes: tuple[int, ...]  # those that it points at
    is_ambiguity: bool = False  # of a call, and with the vendor's headers too


@dataclass(frozen=True)
class Output:
    text: str
    error: Error | None
    files: tuple[str, ...]  # each as often as it was entered


class KernelSource:
    """The files of one case, as clang is to see them."""

    def __init__(
        self, build: Build, recipe: Recipe, case: Specialisation, host_files: Sequence[Path] = ()
    ) -> None:
        self._build, self._recipe, self._case, self._host_files = build, recipe, case, host_files
        self._target = TARGETS[build.target]
        options = tuple(map(case.spell, recipe.options))
        self._flags = replace(recipe, options=options).flags(build.source.parent)
        self.folders = (build.source.parent, *self._flags.include, *self._flags.system_include)
        self.float_mode = self._flags.float_mode
        self.kernel = case.spell(recipe.kernel).strip().removeprefix("&")

    @cached_property
    def main_file(self) -> Path:
        if self._recipe.source is not None:
            return _MEMORY / "<source>"
        name = self._case.spell(self._recipe.file)
        folders = (self._build.source.parent, *self._build.include)
        for folder in folders:
            if os.path.isfile(folder / name):
                return Path(absolute_name(folder / name))
        known = [each for folder in folders if os.path.isdir(folder) for each in os.listdir(folder)]
        raise InputError(
            f"the kernel file {name!r} is neither beside {self._build.source.name} "
            f"nor in a folder of 'include'{nearest(name, known)}"
        )

    @cached_property
    def _in_memory(self) -> dict[str, str]:
        recipe, spell = self._recipe, self._case.spell
        macros = {**self._flags.macros, **self._case.macros}.items()
        texts = {_OPTIONS: "".join(f"#undef {n}\n" if t is None else f"#define {n} {t}\n" for n, t in macros)}
        named = [(_MEMORY / spell(name), spell(name), text) for name, text in recipe.headers]
        if recipe.source is not None:
            named.append((self.main_file, recipe.file or "kernel", recipe.source))
        for path, name, text in named:
            texts[os.path.normpath(path)] = f"{self._origin(name, text)}\n{spell(text)}"
        return texts

    def _origin(self, name: str, text: str) -> str:
        """A `#line` that leads to the host's string literal, where the text stands in one."""
        lines = [line.strip() for line in split_lines(text)]
        longest = max(lines, key=lambda line: len(line) * line.isascii())
        file, first = self._build.source.parent / os.path.basename(name), 1
        for path in self._host_files if len(longest) >= _SHORTEST_TELLING_LINE else ():
            found = [n for n, line in enumerate(split_lines(_read(path)), 1) if longest in line]
            if len(found) == 1 and found[0] > lines.index(longest):
                file, first = path, found[0] - lines.index(longest)
                break
        quoted = "".join(f"\\{byte:03o}" for byte in str(file).encode(errors="replace"))
        return f'#line {first} "{quoted}"'

    def lines(self, file: str) -> list[str]:
        """Before any is rewritten."""
        return split_lines(self._in_memory[file] if file in self._in_memory else _read(Path(file)))

    def place(self, line: Line) -> tuple[str, int]:
        """The file and line that the user knows."""
        if line.file not in self._in_memory:
            return line
        origin = re.match(r'#line (\d+) "(.*)"', self._in_memory[line.file])
        if origin is None:
            return str(self.main_file), 0
        name = bytes(int(byte, 8) for byte in origin[2].split("\\")[1:])
        return os.fsdecode(name), int(origin[1]) + line.number - 2

    def _texts(self) -> dict[str, str]:
        texts = dict(self._in_memory)
        for file in {line.file for line in self._case.lines}:
            lines = self.lines(file)
            for line, text in self._case.lines.items():
                if line.file == file:
                    span, _ = logical_line(lines, line.number)
                    lines[span.start : span.stop] = [text, *[""] * (len(span) - 1)]
            texts[file] = "\n".join(lines)
        if not self._recipe.is_opencl:
            main = str(self.main_file)
            for file, text in {main: texts.get(main) or _read(self.main_file), **texts}.items():
                if _OWN_INTEGER.search(text):
                    texts[file] = _OWN_INTEGER.sub(lambda match: " " * len(match[0]), text)
        return texts

    def compile(self, ir_flags: Sequence[str] = DEVICE_IR_FLAGS, warp: int | None = None) -> Output:
        output = self._run(ir_flags, ["-emit-llvm"], warp)
        return replace(output, text=cast_alignment.restore(output.text))

    def preprocess(self) -> Output:
        return self._run(DEVICE_IR_FLAGS, ["-E", "-P"], None)

    def _run(self, ir_flags: Sequence[str], action: list[str], warp: int | None) -> Output:
        texts, prelude = self._texts(), self._prelude(ir_flags, warp)
        for file in texts:
            if ";" in file:
                raise UnsupportedKernel(f"a semicolon in the path {file}")
        folders = (_MEMORY, *self._flags.include, *self._build.include)
        flags = [*toolchain.search_flags(folders, self._flags.system_include), *LIST_HEADERS, *action]
        flags += ["-fno-diagnostics-use-presumed-location", "-fmacro-backtrace-limit=0"]
        replaced = {Path(file): os.fsencode(text) for file, text in texts.items()}
        done = prelude.compile(self._driver(), flags, replaced, errors=["vla"])
        error = _first_error(done, texts, self._recipe.is_opencl) if done.status else None
        return Output(done.text, error, tuple(map(absolute_name, done.headers)))

    def _prelude(self, ir_flags: Sequence[str], warp: int | None) -> Prelude:
        target, std = replace(self._target, warp=warp or self._target.warp), self._flags.std
        if self._recipe.is_opencl:
            if std and not _OPENCL_STD.fullmatch(std):
                raise UnsupportedKernel(f"the OpenCL dialect {std}")
            language, header = "cl", _OPENCL
            flags = ["-triple", toolchain.device_triple(target), "-target-cpu", target.name, *ir_flags]
            flags += [f"-cl-std={(std or 'CL2.0').upper()}", "-w", *toolchain.OUR_HEADERS]
        else:
            language, header = toolchain.language(target), toolchain.PRELUDE
            dialect = [*self._flags.dialect, *ir_flags]
            flags = toolchain.gpu_source_flags(target, True, std or DEFAULT_STD, dialect)
        if self._flags.macros.get("NDEBUG") is not None:
            flags.append("-DNDEBUG=1")
        return Prelude(header, language, flags, self._build.clang)

    def _driver(self) -> str:
        files = [
            toolchain.include_line(file)
            for file in (Path(_OPTIONS), *self._flags.first_headers, self.main_file)
        ]
        if self._recipe.defaults_to_device:
            files.insert(0, "#pragma clang force_cuda_host_device begin")
            files.append("#pragma clang force_cuda_host_device end")
        if not self._recipe.is_opencl and re.fullmatch(r".*(?:<|::).*", self.kernel):
            files.append(f'extern "C" __device__ void* {KEEPER}() {{ return (void*)&{self.kernel}; }}')
        if not self._recipe.is_opencl and not self._target.is_amd:
            files.insert(0, "#undef __NVCC__\n#define __CUDACC_RTC__ 1")
        return "\n".join([f"#include <{_NUMBERS}>", *files, ""])


def is_on_disk(file: str) -> bool:
    return not toolchain.is_bundled(file) and not Path(file).is_relative_to(_MEMORY) and os.path.isfile(file)


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _first_error(done: ToolOutput, texts: dict[str, str], is_opencl: bool) -> Error:
    group: list[ClangMessage] = []  # the error and its notes
    for each in done.diagnostics:
        if group and each.is_error:
            break
        if group or each.is_error:
            group.append(each)
    if not group:
        return Error(f"clang stopped: {done.messages.strip()[:200]}", None, ())
    places = [(absolute_name(each.file), each.line, each.column) for each in group if each.file]
    holes = [
        int(call[1])
        for file, number, column in places
        for line in split_lines(texts.get(file, ""))[number - 1 : number]
        for call in NUMBER_CALL.finditer(line)
        if line.rfind("({", 0, call.start()) < column <= line.find("})", call.end()) + 2
    ]
    is_placed = group[0].file and not group[0].file.startswith("<")
    message, line = group[0].text, Line(*places[0][:2]) if is_placed else None
    is_ambiguity = _is_ambiguity(message, [toolchain.is_bundled(file) for file, *_ in places], is_opencl)
    return Error(message, line, tuple(dict.fromkeys(holes)), is_ambiguity)


def _is_ambiguity(message: str, bundled: Sequence[bool], is_opencl: bool) -> bool:
    """`bundled` speaks of the call's place, then of each candidate's."""
    call = _AMBIGUOUS.fullmatch(message)
    if call is None or not bundled or bundled[0]:
        return False
    return not any(bundled) or (is_opencl and call[1] in FULLY_OVERLOADED_IN_OPENCL)
