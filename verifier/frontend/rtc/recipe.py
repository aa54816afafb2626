"""What host code asks a run-time compiler for. A hole in its text stands for a symbolic number."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from verifier.errors import InputError
from verifier.flags.command_line import Flags

# Decoding bytes never gives these code points, so no text of the user's is taken for a hole.
_FIRST_HOLE, MOST_HOLES = 0xD800, 1024
HOLE = re.compile("([\ud800-\udbff])([uUlL]{1,3}|\\.0*[fF]?|[fF])?")
_PART_OF_TOKEN = re.compile("[\\w.\ud800-\udbff]")

# Options of run-time compilers that do not change what integers and addresses mean.
_HARMLESS = re.compile(
    r"-cl-(?!std=).*|-m(?:no-)?(?:code-object.*|xnack|sram-?ecc|wavefrontsize64|amdgpu-ieee)|-lineinfo|-dlto"
    r"|--?(?:restrict|dopt.*|use_fast_math|extra-device-vectorization|device-int128|minimal|no-source-include"
    r"|builtin-.*|pch.*|disable-warnings|(?:no-)?display-error-number|brief-diagnostics.*|split-compile.*)"
)
_DEFAULT_DEVICE = ("-default-device", "--device-as-default-execution-space")


class UnsupportedKernel(Exception):
    """The request is not modelled. The message says which part."""


def hole_mark(number: int) -> str:
    return chr(_FIRST_HOLE + number)


def hole_number(match: re.Match[str]) -> int:
    return ord(match[1]) - _FIRST_HOLE


@dataclass(frozen=True)
class Hole:
    suffix: str  # what follows the digits, such as "u" or ".0f"
    macro: str  # the macro that it is part of, if any
    is_whole_macro: bool
    needs_digits: bool  # it is part of a name or a path, so no expression can stand in for it


@dataclass(frozen=True)
class Recipe:
    file: str  # with `source`, only a name for messages
    source: str | None
    headers: tuple[tuple[str, str], ...]  # names and texts
    options: tuple[str, ...]
    kernel: str
    is_binary: bool = False  # loaded as it is, so that only the kernel's name is known

    @classmethod
    def from_words(cls, words: Sequence[str]) -> "Recipe":
        """Read the pairs of key and value that the bundled headers pass to `__guardproof_compile`."""
        values: dict[str, list[str]] = {}
        for key, value in zip(words[::2], words[1::2], strict=True):
            values.setdefault(key, []).append(value)
        try:
            # Both compilers also take "-D NAME" and "-I folder" as one option.
            options = [
                re.sub(r"^(-[DUI])\s+", r"\1", option.strip()) for option in values.get("option", ())
            ] + [word for command in values.get("command", ()) for word in shlex.split(command)]
        except ValueError as error:
            raise UnsupportedKernel(
                f"options that cannot be split into words: {str(error).lower()}"
            ) from None
        headers = tuple(zip(values.get("header", ()), values.get("text", ()), strict=True))
        source = values["source"][0] if "source" in values else None
        file, kernel = values["file"][0], values["kernel"][0]
        return cls(file, source, headers, tuple(filter(None, options)), kernel, "binary" in values)

    @property
    def is_opencl(self) -> bool:
        return self.source is None and self.file.endswith(".cl")

    @property
    def defaults_to_device(self) -> bool:
        return any(option in _DEFAULT_DEVICE for option in self.options)

    def flags(self, folder: Path) -> Flags:
        """Relative paths start at `folder`."""
        kept = (
            each for each in self.options if not _HARMLESS.fullmatch(each) and each not in _DEFAULT_DEVICE
        )
        flags = Flags()
        try:
            flags.read((re.sub(r"^-cl-std=", "-std=", option) for option in kept), folder)
        except InputError as error:
            raise UnsupportedKernel(f"these options: {error}") from None
        if flags.unknown:
            raise UnsupportedKernel(f"the option '{shown(flags.unknown[0])}'")
        if any(re.search(r"[\r\n]|\\\s*$", f"{name} {text}") for name, text in flags.macros.items()):
            raise UnsupportedKernel("a macro that spans several lines")
        return flags

    @cached_property
    def holes(self) -> dict[int, Hole]:
        """Those that the compiler would read."""
        flags, holes = self.flags(Path(os.sep)), dict[int, Hole]()
        paths = (*flags.include, *flags.system_include, *flags.first_headers, *flags.dialect, flags.std or "")
        names = (*map(str, paths), *flags.macros, self.kernel, *(name for name, _ in self.headers))
        for text in (*names, self.file if self.source is None else ""):
            holes |= {hole_number(match): Hole("", "", False, True) for match in HOLE.finditer(text)}
        for macro, value in flags.macros.items():
            holes |= _holes_in(value or "", macro)
        for text in (self.source or "", *(text for _, text in self.headers)):
            for line in filter(HOLE.search, text.splitlines()):
                defined = re.fullmatch(r"\s*#\s*define\s+(\w+)\s(.*)", line)
                holes |= _holes_in(defined[2], defined[1]) if defined else _holes_in(line, "")
        return holes


def _holes_in(text: str, macro: str) -> Iterator[tuple[int, Hole]]:
    for match in HOLE.finditer(text):
        around = text[max(match.start() - 1, 0) : match.start()] + text[match.end() : match.end() + 1]
        is_whole = bool(macro) and text.strip(" \t()") == match[0]
        yield hole_number(match), Hole(match[2] or "", macro, is_whole, bool(_PART_OF_TOKEN.search(around)))


def shown(text: str) -> str:
    return HOLE.sub(lambda match: f"<number>{match[2] or ''}", text)
