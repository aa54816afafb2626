"""The primitives that compile a kernel at run time, and that launch it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby

from verifier.execute import clusters, launches
from verifier.execute.jit import text
from verifier.execute.jit.cases import Splitter
from verifier.execute.jit.text import Blank, Number
from verifier.execute.launches import ArgumentBlock, Request
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers
from verifier.execute.memory.cells import opaque_float, pointer
from verifier.execute.memos import CompiledKernel
from verifier.execute.models.registry import Call, CallModel
from verifier.execute.numbers import floats
from verifier.execute.numbers.wraps import Use
from verifier.frontend import ClangProgram
from verifier.frontend.rtc.kernels import Built
from verifier.frontend.rtc.recipe import MOST_HOLES, Recipe, UnsupportedKernel, hole_mark, shown
from verifier.ir.types import PointerType
from verifier.results import Kind
from verifier.terms.atoms import choose, minimum
from verifier.terms.formulas import all_of, at_most, equal
from verifier.terms.polynomial import Poly
from verifier.trace.records import Dispatch, explaining
from verifier.trace.regions import Region, Storage, next_serial
from verifier.trace.values import SIGNED, UNSIGNED, Pointer, Reading, Value, number


def compile_kernel(call: Call) -> Value:
    m, numbers = call.m, dict[int, Reading | None]()
    recipe: Recipe | str
    try:
        if not isinstance(count := call.arguments[1], int):
            raise UnsupportedKernel("a number of options that differs between paths")
        slots = (pointers.offset_by(m, call.arguments[0], 8 * position, []) for position in range(count))
        recipe = Recipe.from_words(
            [_word(m, accesses.load(m, slot, PointerType(), 8), numbers) for slot in slots]
        )
    except UnsupportedKernel as problem:
        recipe = str(problem)
    handle = Region("a kernel that is compiled at run time", 0, 1, Storage.CODE, f"kernel {next_serial()}")
    m.memos.compiled_kernels[handle] = CompiledKernel(recipe, numbers, m.variables)
    return Pointer(handle)


def _word(m: Machine, address: Value, numbers: dict[int, Reading | None]) -> str:
    letters = text.letters_at(m, address)
    if letters is None:
        raise UnsupportedKernel("a kernel whose name, source or options are text that is not tracked")
    parts = []
    for is_plain, run in groupby(letters, lambda letter: isinstance(letter, int)):
        group = list(run)
        if is_plain:
            parts.append(os.fsdecode(bytes(letter for letter in group if isinstance(letter, int))))
        for letter in group:
            if isinstance(letter, Blank):
                raise UnsupportedKernel(f"a kernel that is compiled from {letter.reason}")
            if isinstance(letter, Number):
                if len(numbers) == MOST_HOLES:
                    raise UnsupportedKernel(f"more than {MOST_HOLES} symbolic numbers in one kernel")
                parts.append(hole_mark(len(numbers)))
                numbers[len(numbers)] = letter.reading
    return "".join(parts)


def number_in_kernel(call: Call) -> Value:
    m = call.m
    assert m.memos.running_kernel
    reading = m.memos.running_kernel.numbers[call.constant(0)]
    if reading is None:
        return opaque_float(m, "double")
    if call.symbol.endswith("double"):
        whole = number(128, reading.actual, SIGNED, reading.ideal, reading.losses)
        return floats.from_integer(m, whole, 128, True, "double")
    # A negative number with the suffix `u` wraps, as any unsigned value does.
    fits = SIGNED if "unsigned" not in call.symbol else UNSIGNED * m.path.proves(at_most(0, reading.actual))
    return number(call.bits, reading.actual, fits, reading.ideal, reading.losses)


def launch_model(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    """None where `__guardproof_launch` is given a kernel of the source itself."""
    return (
        _launch
        if any(each.region in m.memos.compiled_kernels for each in pointers.targets(pointer(m, arguments[0])))
        else None
    )


def _launch(call: Call) -> Value:
    request = _request(call, 32)
    return _launch_each(call, request, ArgumentBlock(call.arguments[8]))


def launch_with(call: Call) -> Value:
    request, is_packed = _request(call, 64), call.arguments[10]
    return _launch_each(
        call, request, ArgumentBlock(call.arguments[8], call.size(11, Use.LAUNCH) if is_packed else None)
    )


def _request(call: Call, bits: int) -> Request:
    sizes = [call.size(position, Use.LAUNCH, bits) for position in range(1, 7)]
    return Request.of(sizes, call.size(7, Use.LAUNCH), call.arguments[9])


def _launch_each(call: Call, request: Request, arguments: ArgumentBlock) -> Value:
    m = call.m

    def launch(handle: Pointer) -> int:
        symbol = handle.region.key
        if handle.region in m.memos.compiled_kernels and not m.dispatch:
            _launch_compiled(
                m, m.memos.compiled_kernels[handle.region], replace(request, handle=symbol), arguments
            )
        else:
            launches.launch(m, symbol, request, arguments)
        return 0

    return pointers.through(m, call.arguments[0], launch, call.type)


def _launch_compiled(
    m: Machine, compiled: CompiledKernel, request: Request, arguments: ArgumentBlock
) -> None:
    if m.look_ahead_level is not None:  # a kernel changes nothing that a loop of the host carries
        clusters.clear_next(m)
        return
    recipe, target, asked = compiled.recipe, m.environment.target, launches.shared_limit_of(m, request.handle)

    name = "a kernel" if isinstance(recipe, str) else shown(recipe.kernel)
    skip = partial(launches.configure, m, name, request, None, asked)
    is_binary = isinstance(recipe, Recipe) and recipe.is_binary
    if is_binary or m.environment.program.host_only or m.environment.contract_for(name):
        launches.stand_in(m, arguments.invocation(None, skip()))
        return

    def run(built: Built, marks: Mapping[int, Poly]) -> None:
        static = built.kernel.static_shared
        opted_in = minimum(asked, target.opt_in_shared_bytes - static)
        limit = choose(equal(asked, target.shared_bytes), target.shared_bytes - static, opted_in)
        launches.launch_kernel(m, built.kernel, request, partial(values, built, marks), limit)

    def values(built: Built, marks: Mapping[int, Poly], dispatch: Dispatch) -> list[Value]:
        """Oblige the block to meet the kernel's attributes, and read the arguments."""
        if (bound := marks.get(built.kernel.function.max_threads or 0)) is not None:
            threads = dispatch.block[0] * dispatch.block[1] * dispatch.block[2]
            explain = explaining(launches.OVER_BOUND, threads, bound)
            m.oblige(Kind.LAUNCH, at_most(threads, bound), explain, dispatch=dispatch)
        if required := [marks.get(size, size) for size in built.required_block]:
            message = "the kernel's reqd_work_group_size is {} x {} x {}, but its block is {} x {} x {}"
            explain = explaining(message, *required, *request.block)
            m.oblige(Kind.LAUNCH, all_of(map(equal, request.block, required)), explain, dispatch=dispatch)
        m.memos.running_kernel = compiled
        return arguments.values(m, built.kernel, dispatch)

    try:
        if isinstance(recipe, str):
            raise UnsupportedKernel(recipe)
        if m.variables[: len(compiled.variables)] != compiled.variables:
            raise UnsupportedKernel("a kernel that is compiled in a loop and launched after it")
        if not isinstance(program := m.environment.program, ClangProgram):
            raise UnsupportedKernel("C++ that is compiled at run time by a program in another language")
        Splitter(m, program, recipe, compiled.numbers, run, skip).launch()
    except UnsupportedKernel as problem:
        m.unsupported(str(problem))
        skip()
