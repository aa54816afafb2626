"""Kernels that the host compiles at run time. A run asks for each, and the next build then holds it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from verifier.errors import InputError
from verifier.frontend.build import Build
from verifier.frontend.rtc.compiler import Error, KernelSource
from verifier.frontend.rtc.directives import is_refusal
from verifier.frontend.rtc.kernels import kernel_symbol, required_block
from verifier.frontend.rtc.recipe import Recipe, UnsupportedKernel
from verifier.frontend.rtc.specialisation import Specialisation
from verifier.ir.float_mode import FloatMode
from verifier.ir.module import Module
from verifier.replay.native.debug_info import DebugInfo
from verifier.replay.native.ir_text import GLOBAL, LOCAL, ModuleText
from verifier.replay.native.renaming import own_name, set_apart
from verifier.replay.native.sites import UNMODELLED, CheckSite, is_users
from verifier.replay.native.unit import NativeUnit
from verifier.results import Kind, Place

COMPILE = "@__guardproof_compile"

_DEFINED = re.compile(rf"^(?:define [^@\n]*({GLOBAL})\(|({GLOBAL}) = (?!external )|({LOCAL}) = type )", re.M)
_HEADER_SUFFIXES = (".h", ".hpp", ".cuh")


@dataclass(frozen=True)
class RequestedKernel:
    request: str  # the words of its recipe, as the harness spells them
    ir: str = ""
    symbol: str = ""
    required_block: tuple[int, ...] = ()
    failure: CheckSite | None = None
    float_mode: FloatMode = field(default_factory=FloatMode)


def compile_requests(
    unit: NativeUnit, host: ModuleText, ir_flags: Sequence[str], warp: int
) -> Iterator[RequestedKernel]:
    source = next((each for each in unit.files if each.suffix not in _HEADER_SUFFIXES), Path.cwd() / "host")
    folders = [file.parent for each in unit.sources for file in each.files]
    folders += [folder for each in unit.sources for folder in each.include]
    build = Build(source, unit.target, include=tuple(dict.fromkeys(folders)))
    for number, request in enumerate(unit.kernel_requests, 1):
        try:
            recipe = Recipe.from_words(
                [os.fsdecode(word) for word in bytes.fromhex(request).split(b"\0")[:-1]]
            )
            if recipe.is_binary:
                raise UnsupportedKernel(f"the kernel {recipe.kernel} has no source")
            yield _compiled(
                request,
                KernelSource(build, recipe, Specialisation(), _files_of(host)),
                number,
                ir_flags,
                warp,
            )
        except (UnsupportedKernel, InputError) as problem:
            yield RequestedKernel(request, failure=CheckSite(Place("", 0), UNMODELLED, _plain(str(problem))))


def _compiled(
    request: str, source: KernelSource, number: int, ir_flags: Sequence[str], warp: int
) -> RequestedKernel:
    output = source.compile(ir_flags, warp)
    found = output.error or kernel_symbol(output.text, Module(output.text), source.kernel)
    if isinstance(found, Error):
        text = source.lines(found.line.file)[found.line.number - 1] if found.line else ""
        kind = Kind.ASSERTION if found.is_ambiguity or is_refusal(text, found.message) else UNMODELLED
        place = Place(*source.place(found.line)) if found.line else Place("", 0)
        return RequestedKernel(
            request, failure=CheckSite(place, kind, _plain(f"it does not compile: {found.message}"))
        )
    ir = set_apart(output.text, number, {"".join(names) for names in _DEFINED.findall(output.text)})
    symbol = own_name(f"@{found}", number)[1:]
    return RequestedKernel(
        request, ir, symbol, required_block(output.text, found), float_mode=source.float_mode
    )


def _plain(message: str) -> str:
    return message.partition("\n")[0].replace("%", "% ")


def _files_of(host: ModuleText) -> list[Path]:
    debug = DebugInfo(host.metadata)
    nodes = (node for node, text in host.metadata.items() if text.startswith("!DIFile("))
    paths = (os.path.join(debug.field(node, "directory"), debug.field(node, "filename")) for node in nodes)
    return [
        Path(path)
        for path in dict.fromkeys(map(os.path.abspath, paths))
        if is_users(path) and os.path.isfile(path)
    ]
