"""The compiled cases of a program's recipes, each built once."""

import re
from dataclasses import dataclass
from math import prod
from pathlib import Path
from weakref import WeakKeyDictionary

from verifier.errors import nearest
from verifier.frontend import ClangProgram, Kernel, Module
from verifier.frontend.program import kernel_in
from verifier.frontend.rtc.compiler import KEEPER, Error, KernelSource, Output, is_on_disk
from verifier.frontend.rtc.recipe import Recipe, UnsupportedKernel
from verifier.frontend.rtc.specialisation import NUMBER_CALL, Specialisation
from verifier.ir.float_mode import FloatMode
from verifier.ir.syntax import NAME, plain_name

_KERNEL = re.compile(rf"^define [^@\n]*_kernel void @({NAME})\((.*)", re.MULTILINE)
_built: WeakKeyDictionary[ClangProgram, dict[object, "Built | Error"]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Built:
    kernel: Kernel
    required_block: tuple[int, ...]  # OpenCL's reqd_work_group_size, or nothing
    files: tuple[str, ...]


def source_of(program: ClangProgram, recipe: Recipe, case: Specialisation) -> KernelSource:
    return KernelSource(program.build, recipe, case, program.dependencies)


def build_case(program: ClangProgram, recipe: Recipe, case: Specialisation) -> Built | Error:
    known, key = _built.setdefault(program, {}), (recipe, case.key)
    if key not in known:
        source = source_of(program, recipe, case)
        output = source.compile()
        read = (Path(file) for file in output.files if is_on_disk(file))
        program.dependencies = tuple(dict.fromkeys((*program.dependencies, *read)))
        program.searched.extend([folder for folder in source.folders if folder not in program.searched])
        known[key] = output.error or _read(output, source.kernel, source.float_mode)
    return known[key]


def holes_read(program: ClangProgram, recipe: Recipe, case: Specialisation) -> set[int]:
    """The holes that reach the compiler proper, if only for their type."""
    return set(map(int, NUMBER_CALL.findall(source_of(program, recipe, case).preprocess().text)))


def kernel_symbol(ir: str, module: Module, name: str) -> str | Error:
    """The kernel that a symbol, a plain name or a C++ expression names."""
    symbols = [plain_name(symbol) for symbol, _ in _KERNEL.findall(ir)]
    found = [each for each in symbols if each == name or each in module.references(KEEPER)]
    found = found or [each for each in symbols if module.source_name(each) == name]
    if len(found) == 1:
        return found[0]
    hint = nearest(name, map(module.source_name, symbols))
    return Error(f"there is no single kernel named '{name}'{hint}", None, ())


def _read(output: Output, name: str, float_mode: FloatMode) -> Built | Error:
    module = Module(output.text)
    module.float_mode = float_mode
    symbol = kernel_symbol(output.text, module, name)
    if isinstance(symbol, Error):
        return symbol
    if "ptr addrspace(3)" in _head(output.text, symbol):
        raise UnsupportedKernel("a __local pointer among a kernel's parameters")
    kernel, required = kernel_in(module, symbol), required_block(output.text, symbol)
    if required and kernel.function.max_threads == prod(required) % 2**32:
        kernel.function.max_threads = None  # clang's own product, which is meaningless for marks
    return Built(kernel, required, output.files)


def _head(ir: str, symbol: str) -> str:
    return str(next(rest for name, rest in _KERNEL.findall(ir) if plain_name(name) == symbol))


def required_block(ir: str, symbol: str) -> tuple[int, ...]:
    node = re.search(r"!reqd_work_group_size (!\d+)", _head(ir, symbol))
    sizes = node and re.search(rf"^{node[1]} = !{{i\d+ (\d+), i\d+ (\d+), i\d+ (\d+)}}", ir, re.MULTILINE)
    return tuple(map(int, sizes.groups())) if sizes else ()
