"""The primitives that compile a kernel at run time, and that launch it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from verifier.execute import launches
from verifier.execute.invocation import Invocation
from verifier.execute.jit import text
from verifier.execute.jit.cases import Splitter
from verifier.execute.jit.text import Blank, Number
from verifier.execute.launches import Request
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers
from verifier.execute.memory.cells import opaque_float, pointer
from verifier.execute.memos import CompiledKernel
from verifier.execute.models.registry import Call, CallModel
from verifier.execute.numbers import floats
from verifier.execute.numbers.wraps import Use
from verifier.frontend import Kernel, Module, Signature
from verifier.frontend.rtc.kernels import Built
from verifier.frontend.rtc.recipe import MOST_HOLES, Recipe, UnsupportedKernel, hole_mark, shown
from verifier.ir.layout import round_up
from verifier.ir.types import PointerType, VoidType
from verifier.results import Kind
from verifier.terms.atoms import choose, minimum
from verifier.terms.formulas import all_of, at_most, equal
from verifier.terms.polynomial import Poly
from verifier.trace.records import Dispatch, Fault
from verifier.trace.regions import Region, Storage, next_serial
from verifier.trace.values import SIGNED, UNSIGNED, Pointer, Reading, Value, number


@dataclass(frozen=True)
class _Arguments:
    address: Value
    packed_bytes: Poly | None = None  # else `address` is that of an array of pointers

    def invocation(self, signature: Signature | None, dispatch: Dispatch) -> Invocation:
        table, packed = (self.address, None) if self.packed_bytes is None else (None, self.address)
        return Invocation(signature, VoidType(), table=table, packed=packed, dispatch=dispatch)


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
    return _launch_each(call, request, _Arguments(call.arguments[8]))


def launch_with(call: Call) -> Value:
    request, is_packed = _request(call, 64), call.arguments[10]
    return _launch_each(
        call, request, _Arguments(call.arguments[8], call.size(11, Use.LAUNCH) if is_packed else None)
    )


def _request(call: Call, bits: int) -> Request:
    sizes = [call.size(position, Use.LAUNCH, bits) for position in range(1, 7)]
    return Request.of(sizes, call.size(7, Use.LAUNCH), call.arguments[9])


def _launch_each(call: Call, request: Request, arguments: _Arguments) -> Value:
    m = call.m

    def launch(handle: Pointer) -> int:
        symbol = handle.region.key
        if handle.region in m.memos.compiled_kernels and not m.dispatch:
            _launch_compiled(m, m.memos.compiled_kernels[handle.region], symbol, request, arguments)
        elif arguments.packed_bytes is not None and not m.dispatch:
            _launch_packed(m, symbol, request, arguments)
        else:
            launches.launch(m, symbol, request, arguments.address)
        return 0

    return pointers.through(m, call.arguments[0], launch, call.type)


def _launch_packed(m: Machine, symbol: str, request: Request, arguments: _Arguments) -> None:
    program = m.environment.program
    kernel = program.kernel(symbol) if program.has_kernel(symbol) else None
    name = kernel.function.name if kernel else program.kernel_name(symbol)
    dispatch = launches.configure(m, name, request, kernel, launches.shared_limit_of(m, symbol))
    if kernel is None or m.environment.contract_for(name):
        signature = program.kernel_signature(symbol) if m.environment.contracts else None
        launches.stand_in(m, arguments.invocation(signature, dispatch))
    else:
        _run(m, dispatch, program.device, kernel, arguments)


def _launch_compiled(
    m: Machine, compiled: CompiledKernel, symbol: str, request: Request, arguments: _Arguments
) -> None:
    if m.look_ahead_level is not None:  # a kernel changes nothing that a loop of the host carries
        return
    recipe, target, asked = compiled.recipe, m.environment.target, launches.shared_limit_of(m, symbol)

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
        dispatch = launches.configure(m, built.kernel.function.name, request, built.kernel, limit)
        if (bound := marks.get(built.kernel.function.max_threads or 0)) is not None:
            threads = dispatch.block[0] * dispatch.block[1] * dispatch.block[2]
            explain = _explaining(launches.OVER_BOUND, threads, bound)
            m.oblige(Kind.LAUNCH, at_most(threads, bound), explain, dispatch=dispatch)
        if required := [marks.get(size, size) for size in built.required_block]:
            message = "the kernel's reqd_work_group_size is {} x {} x {}, but its block is {} x {} x {}"
            explain = _explaining(message, *required, *request.block)
            m.oblige(Kind.LAUNCH, all_of(map(equal, request.block, required)), explain, dispatch=dispatch)
        m.memos.running_kernel = compiled
        _run(m, dispatch, built.module, built.kernel, arguments)

    try:
        if isinstance(recipe, str):
            raise UnsupportedKernel(recipe)
        if m.variables[: len(compiled.variables)] != compiled.variables:
            raise UnsupportedKernel("a kernel that is compiled in a loop and launched after it")
        Splitter(m, recipe, compiled.numbers, run, skip).launch()
    except UnsupportedKernel as problem:
        m.unsupported(str(problem))
        skip()


def _explaining(message: str, *numbers: Poly | int) -> Callable[..., Fault]:
    return lambda model: Fault(
        message.format(*(n if isinstance(n, int) else model.value(n) for n in numbers)), rule=message
    )


def _run(m: Machine, dispatch: Dispatch, module: Module, kernel: Kernel, arguments: _Arguments) -> None:
    formals, addresses, end = kernel.function.arguments, [], 0
    for position, formal in enumerate(formals):
        if arguments.packed_bytes is None:
            addresses.append(
                accesses.load(m, pointers.offset_by(m, arguments.address, 8 * position, []), PointerType(), 8)
            )
        else:
            start = round_up(end, formal.type.align if formal.by_value is None else formal.align)
            end = start + (formal.type.size if formal.by_value is None else formal.by_value)
            addresses.append(pointers.offset_by(m, arguments.address, start, []))
    if arguments.packed_bytes is not None:
        explain = _explaining(
            "the kernel takes {} bytes of arguments, but is given {}", end, arguments.packed_bytes
        )
        m.oblige(Kind.LAUNCH, at_most(end, arguments.packed_bytes), explain, dispatch=dispatch)
    values = [
        address if formal.by_value is not None else accesses.move(m, address, formal.type, 1)
        for formal, address in zip(formals, addresses, strict=True)
    ]
    dispatch.path = m.path
    launches.run_thread(m, dispatch, partial(m.call, module, kernel.function, values, dispatch.site))
