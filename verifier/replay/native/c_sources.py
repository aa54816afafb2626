"""C files, which cannot be included in the driver: each is compiled apart, and its IR joins the host's."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from verifier.flags.command_line import Flags
from verifier.frontend import cast_alignment, repairs, toolchain
from verifier.frontend.clang import LIST_HEADERS, ToolOutput, run_clang
from verifier.frontend.prelude_choice import has_gpu_api
from verifier.replay.native.compiled_kernels import set_apart
from verifier.replay.native.ir_text import GLOBAL, LOCAL, ModuleText
from verifier.replay.native.unit import NativeUnit, Unrunnable
from verifier.targets import TARGETS

_FIRST_NUMBER = 100  # past those of the kernels that are compiled at run time
_OWN = re.compile(
    rf"^(?:define internal [^@\n]*({GLOBAL})\(|({GLOBAL}) = (?:internal|private) |({LOCAL}) = type )", re.M
)


def split_off(unit: NativeUnit, ir_flags: Sequence[str]) -> tuple[NativeUnit, list[str]]:
    """The unit without its C files, and their IR. A file that the driver calls into stays, as C++."""
    first = next((each for each in unit.files if each.suffix not in (".h", ".hpp", ".cuh")), None)
    apart: dict[Path, str] = {}
    for file in (each for each in unit.files if each.suffix == ".c" and each != first):
        output = _compiled(unit, file, ir_flags)
        if has_gpu_api(output):
            continue
        if output.status:
            raise Unrunnable(f"clang cannot build it: {output.complaint}")
        if "@llvm.global_ctors" in output.text:
            raise Unrunnable(f"{file.name} has a constructor function")
        ir = cast_alignment.restore(output.text)
        apart[file] = set_apart(ir, _FIRST_NUMBER + len(apart), {"".join(each) for each in _OWN.findall(ir)})
    return replace(unit, files=tuple(each for each in unit.files if each not in apart)), list(apart.values())


def linked(host_ir: str, others: Sequence[str]) -> ModuleText:
    text = "\n".join([host_ir, *others])
    defined = set(re.findall(rf"^({GLOBAL}) = (?!external )", text, re.M))
    text = re.sub(
        rf"^({GLOBAL}) = external .*", lambda line: "" if line[1] in defined else line[0], text, flags=re.M
    )
    module = ModuleText(text)
    module.declarations = {
        name: each for name, each in module.declarations.items() if name not in module.functions
    }
    return module


def _compiled(unit: NativeUnit, file: Path, ir_flags: Sequence[str]) -> ToolOutput:
    flags = [*toolchain.search_flags(unit.include), *toolchain.c_source_flags(None), *unit.dialect, *ir_flags]
    flags += [*Flags(macros=dict(unit.macros)).spelled(), *repairs.FLAGS, *LIST_HEADERS, "-emit-llvm"]
    flags += ["-include", str(toolchain.C_PRELUDE)]

    def compile_c(text: str, replaced: Mapping[Path, bytes]) -> ToolOutput:
        return run_clang(flags, "c", os.fsencode(text), replaced=replaced)

    text = toolchain.include_line(file) + "\n"
    return repairs.compile_repaired(compile_c, text, TARGETS[unit.target], is_c=True).output
