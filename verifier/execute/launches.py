"""Checks a launch against its target, then runs one arbitrary thread of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.execute import clusters
from verifier.execute.calling_convention import scratch
from verifier.execute.invocation import Invocation
from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.memory import accesses, pointers
from verifier.execute.memory.cells import peek
from verifier.execute.memory.handovers.order import confirm_handovers
from verifier.execute.numbers.choices import choose_int
from verifier.execute.numbers.wraps import Use, used
from verifier.execute.residency import Residency, read_setting, setting
from verifier.frontend import Kernel, Signature
from verifier.ir.layout import round_up
from verifier.ir.types import IntType, PointerType, VoidType
from verifier.results import Kind
from verifier.targets import MAX_AMD_GLOBAL_SIZE, MAX_BLOCK_THREADS, MAX_GRID
from verifier.terms.atoms import Variable, choose, divide, minimum, modulo, new_level
from verifier.terms.formulas import Formula, at_most, equal, less, within
from verifier.terms.polynomial import ZERO, Poly, constant
from verifier.trace.records import Dimensions, Dispatch, explaining
from verifier.trace.regions import Storage, next_serial
from verifier.trace.values import SIGNED, Int, Pointer, Value, number

_DEVICE_CHOICES = "_ZN12__guardproof14device_choicesE"  # of guardproof/device_choice.h
OVER_BOUND = "a block of {} threads is over the kernel's __launch_bounds__ of {}"
_OVER_REGISTERS = (
    "a block of {} threads needs too many registers: at {} a thread, it can have at most {} threads"
)
_OVER_RESIDENT = "a cooperative launch of {} blocks is over the {} that can be resident at once"
_AXES = "xyz"
_WORD, _HALF_WORD = IntType(64, 8, 8), IntType(32, 4, 4)
_POP_CONFIGURATION = ("__cudaPopCallConfiguration", "__hipPopCallConfiguration")


@dataclass(frozen=True)
class Request:
    grid: Dimensions
    block: Dimensions
    shared_bytes: Poly
    counts_threads: bool = False  # `grid` is a global size
    is_cooperative: bool = False
    handle: str = ""  # by which the host sets the kernel's attributes

    @staticmethod
    def of(sizes: list[Poly], shared_bytes: Poly, mode: Value) -> Request:
        """From the arguments of a launch primitive, whose modes primitives.h lists."""
        gx, gy, gz, bx, by, bz = sizes
        return Request((gx, gy, gz), (bx, by, bz), shared_bytes, mode == 1, mode == 2)


@dataclass(frozen=True)
class ArgumentBlock:
    """A kernel's arguments, as the host hands them to the runtime."""

    address: Value
    packed_bytes: Poly | None = None  # else `address` is that of an array of pointers

    def invocation(self, signature: Signature | None, dispatch: Dispatch) -> Invocation:
        table, packed = (self.address, None) if self.packed_bytes is None else (None, self.address)
        return Invocation(signature, VoidType(), table=table, packed=packed, dispatch=dispatch)

    def values(self, m: Machine, kernel: Kernel, dispatch: Dispatch) -> list[Value]:
        formals, addresses, end = kernel.function.arguments, list[Value](), 0
        for formal, position in zip(formals, kernel.host_positions, strict=True):
            if self.packed_bytes is None:
                slot = pointers.offset_by(m, self.address, 8 * position, [])
                addresses.append(accesses.load(m, slot, PointerType(), 8))
            else:
                start = round_up(end, formal.type.align if formal.by_value is None else formal.align)
                end = start + (formal.type.size if formal.by_value is None else formal.by_value)
                addresses.append(pointers.offset_by(m, self.address, start, []))
        if self.packed_bytes is not None:
            explain = explaining(
                "the kernel takes {} bytes of arguments, but is given {}", end, self.packed_bytes
            )
            m.oblige(Kind.LAUNCH, at_most(end, self.packed_bytes), explain, dispatch=dispatch)
        return [
            address if formal.by_value is not None else accesses.move(m, address, formal.type, 1)
            for formal, address in zip(formals, addresses, strict=True)
        ]


def launch_kernel(
    m: Machine,
    kernel: Kernel,
    request: Request,
    arguments: Sequence[Value] | Callable[[Dispatch], Sequence[Value]],
    shared_limit: Poly | None = None,
) -> None:
    """Oblige the launch to be valid, and run one arbitrary thread of the kernel, in its own module.

    `arguments` has a value for each IR argument, or reads them once the launch is known to be valid.
    `shared_limit` bounds the dynamic shared memory, where the host has opted in to more than the default.
    """
    if shared_limit is None:
        shared_limit = constant(m.environment.target.shared_bytes - kernel.static_shared)
    dispatch = configure(m, kernel.function.name, request, kernel, shared_limit)
    values = arguments(dispatch) if callable(arguments) else arguments
    dispatch.path = m.path
    _run_thread(m, dispatch, lambda: m.call(kernel.module, kernel.function, values, dispatch.site))


def launch(m: Machine, symbol: str, request: Request, arguments: ArgumentBlock) -> None:
    """Launch the kernel that the host knows by this symbol, or apply what stands in for it."""
    program = m.environment.program
    if m.dispatch:
        m.unsupported("a launch from a kernel")
        return
    request = replace(request, handle=symbol)
    kernel = program.kernel(symbol) if program.has_kernel(symbol) else None
    name, limit = kernel.function.name if kernel else program.kernel_name(symbol), shared_limit_of(m, symbol)
    if kernel and not m.environment.contract_for(name):
        launch_kernel(m, kernel, request, partial(arguments.values, m, kernel), limit)
        return
    dispatch = configure(m, name, request, kernel, limit)
    signature = program.kernel_signature(symbol) if m.environment.contracts else None
    stand_in(m, arguments.invocation(signature, dispatch))


def launch_declared(m: Machine, stub: str, call: Invocation) -> None:
    """A launch with <<<>>> of a kernel that is only declared, so that its stub has no body either."""
    host = m.frame.module
    pop = host.function(next(filter(host.has_function, _POP_CONFIGURATION)))
    slots = [scratch(m, "a launch's configuration", 16) for _ in pop.arguments]
    m.call(host, pop, slots, m.site())

    def size(slot: int, offset: int, type: IntType) -> Poly:
        return used(
            m,
            accesses.load_integer(m, Pointer(slots[slot].region, offset), type, 1),
            type.bits,
            False,
            Use.LAUNCH,
        )

    grid, block = (
        (size(at, 0, _HALF_WORD), size(at, 4, _HALF_WORD), size(at, 8, _HALF_WORD)) for at in (0, 1)
    )
    request, program = Request(grid, block, size(2, 0, _WORD)), m.environment.program
    handle = program.kernel_handle(stub)
    dispatch = configure(m, program.kernel_name(stub), request, None, shared_limit_of(m, handle))
    stand_in(m, replace(call, dispatch=dispatch))


def stand_in(m: Machine, call: Invocation) -> None:
    """Apply the contract of a kernel that is not run. With none, it is skipped or unsupported."""
    assert call.dispatch
    name = call.dispatch.kernel
    if contract := m.environment.contract_for(name):
        contract(m, call)
    elif m.environment.program.host_only:
        m.caveats.skipped[name] = None
    else:
        m.unsupported(f"the kernel {name} has no source")


def _is_device_chosen(m: Machine) -> bool:
    choices = m.objects.globals.get((False, _DEVICE_CHOICES))
    count = peek(m, m.state.contents(choices), 0, 4) if choices else 0
    return (
        m.path.proves(less(0, count.term)) if isinstance(count, Int) else isinstance(count, int) and count > 0
    )


def configure(m: Machine, name: str, request: Request, kernel: Kernel | None, shared_limit: Poly) -> Dispatch:
    """Oblige the launch to be one that the target runs in full."""
    target, site = m.environment.target, m.site()
    dispatch = Dispatch(name, site, m.path, request.grid, request.block, request.shared_bytes, m.variables)
    dispatch.is_device_chosen = _is_device_chosen(m)

    def require(goal: Formula, message: str, *numbers: Poly) -> None:
        m.oblige(Kind.LAUNCH, goal, explaining(message, *numbers), dispatch=dispatch)

    grid, block = list(request.grid), list(request.block)
    for axis, letter in enumerate(_AXES):
        what = "global size" if request.counts_threads else "grid"
        require(at_most(1, grid[axis]), f"the {what} is empty: its {letter} is 0")
        require(at_most(1, block[axis]), f"the block is empty: its {letter} is 0")
        if request.counts_threads:
            size = grid[axis]
            if not m.shows(at_most(block[axis], size)):
                block[axis] = minimum(block[axis], size)
            grid[axis] = divide(size, block[axis])
            dispatch.grid, dispatch.block = (grid[0], grid[1], grid[2]), (block[0], block[1], block[2])
            message = (
                f"the global size {letter} = {{}} is no multiple of the block's {{}}, so its tail may be lost"
            )
            require(
                less(size, request.block[axis]) | equal(modulo(size, request.block[axis]), 0),
                message,
                size,
                block[axis],
            )
    for axis, letter in enumerate(_AXES):
        for what, size, limit in (
            ("block", block[axis], target.max_block[axis]),
            ("grid", grid[axis], MAX_GRID[axis]),
        ):
            require(
                at_most(size, limit),
                f"{what} {letter} = {{}} is over the limit of {limit} on {target.name}",
                size,
            )
    threads = block[0] * block[1] * block[2]
    require(
        at_most(threads, MAX_BLOCK_THREADS),
        f"a block of {{}} threads is over the limit of {MAX_BLOCK_THREADS}",
        threads,
    )
    if kernel and (bound := kernel.function.max_threads):
        require(at_most(threads, bound), OVER_BOUND.format("{}", bound), threads)
    elif kernel and m.look_ahead_level is None:  # with a bound, the compiler makes the registers fit
        residency = Residency(m, kernel)
        if (most := residency.most_threads(threads)) < MAX_BLOCK_THREADS and residency.registers:
            require(
                at_most(threads, most),
                _OVER_REGISTERS,
                threads,
                constant(residency.registers.counted),
                constant(most),
            )
    for axis, letter in enumerate(_AXES if target.is_amd else ""):
        total = grid[axis] * block[axis]
        message = f"grid * block = {{}} threads along {letter} is over the limit of 2^32 - 1 on {target.name}"
        require(at_most(total, MAX_AMD_GLOBAL_SIZE), message, total)
    static = kernel.static_shared if kernel else 0
    message = f"{{}} bytes of shared memory are over the limit of {{}} for this kernel on {target.name}"
    shared = request.shared_bytes
    require(at_most(shared, shared_limit), message, shared + static, shared_limit + static)
    if request.is_cooperative:
        # A query knows nothing of a kernel that is compiled at run time, so neither does this limit.
        own = kernel if kernel and kernel.module is m.environment.program.device else None
        blocks = grid[0] * grid[1] * grid[2]
        resident = Residency(m, own).cooperating_blocks(blocks, threads, shared)
        require(at_most(blocks, resident), _OVER_RESIDENT, blocks, resident)
    clusters.configure(m, dispatch, request.handle)
    dispatch.path, dispatch.is_cooperative = m.path, request.is_cooperative
    m.log.dispatches.append(dispatch)
    return dispatch


def _run_thread(m: Machine, dispatch: Dispatch, body: Callable[[], Value]) -> None:
    host, outer, level = m.state, m.variables, new_level()
    path, indices = host.path, []
    for name, sizes in (("blockIdx", dispatch.grid), ("threadIdx", dispatch.block)):
        for letter, size in reversed(list(zip(_AXES, sizes, strict=True))):
            most = min(host.path.range(size)[1], 1 << 31) - 1
            index = Variable(f"{name}.{letter}", (0, most), level).poly if most > 0 else ZERO
            path = path.branch(less(index, size))
            indices.append(index)
    dispatch.block_index, dispatch.thread_index = (
        (indices[2], indices[1], indices[0]),
        (indices[5], indices[4], indices[3]),
    )
    dispatch.first_local = next_serial()
    m.objects.globals = {
        key: region for key, region in m.objects.globals.items() if region.storage is not Storage.SHARED
    }
    m.state, m.dispatch = host.fork(path), dispatch
    m.variables = dispatch.variables
    try:
        body()
    except DeadEnd:
        pass  # every thread faults, which has been recorded
    finally:
        m.state, m.dispatch, m.variables = host, None, outer
    confirm_handovers(m, dispatch)


def _static_shared(m: Machine, symbol: str) -> int:
    program = m.environment.program
    return program.kernel(symbol).static_shared if program.has_kernel(symbol) else 0


def _limit_cell(m: Machine, symbol: str) -> Pointer:
    default = m.environment.target.shared_bytes - _static_shared(m, symbol)
    return setting(m, f"shared memory limit of {symbol}", default)


def shared_limit_of(m: Machine, symbol: str) -> Poly:
    return read_setting(m, _limit_cell(m, symbol))


def allow_shared(m: Machine, symbol: str, size: Poly) -> Value:
    target, cell = m.environment.target, _limit_cell(m, symbol)
    fits = within(0, size, target.opt_in_shared_bytes - _static_shared(m, symbol))
    if not target.is_amd:
        old = accesses.load_integer(m, cell, _WORD, 8)
        accesses.store(m, cell, choose_int(fits, number(64, size, SIGNED), old, 64), _WORD, 8)
    return number(32, choose(fits, 0, 1), SIGNED)
