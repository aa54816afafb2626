"""Constant operands, and the globals that they name."""

from __future__ import annotations

from functools import cache, partial

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import members, scalars
from verifier.execute.memory.dynamic_shared import dynamic_alignment
from verifier.frontend import Module
from verifier.frontend.static_shared import shared_alignment
from verifier.ir import model as ir
from verifier.ir.types import FloatType, IntType, PointerType, Type
from verifier.terms.polynomial import Poly
from verifier.trace.regions import NULL, Contents, Region, Space, Storage
from verifier.trace.values import UNDEFINED, Pointer, Untracked, Value


def constant_value(m: Machine, module: Module, operand: ir.Constant) -> Value:
    match operand:
        case ir.IntConstant(_, value):
            return value
        case ir.Symbol(name, offset):
            return Pointer(global_region(m, module, name), offset)
        case ir.FloatConstant(_, number):
            return number
        case ir.Zero(type):
            return _filled(type, 0, 0.0, Pointer(NULL))
        case ir.Undefined(type):
            return _filled(type, UNDEFINED, UNDEFINED, UNDEFINED)
        case ir.AggregateConstant(_, items):
            return tuple(constant_value(m, module, item) for item in items)
    return Untracked("a constant that is not modelled")


def _filled(type: Type, integer: Value, real: Value, address: Value) -> Value:
    if isinstance(type, IntType | FloatType | PointerType):
        return integer if isinstance(type, IntType) else real if isinstance(type, FloatType) else address
    return tuple(_filled(member, integer, real, address) for _, member in members(type))


def global_region(m: Machine, module: Module, symbol: str) -> Region:
    program = m.environment.program
    # A kernel that is compiled at run time has a module, and so globals, of its own.
    on_device = module is program.device or (module is not program.host and module)
    region = m.objects.globals.get((on_device, symbol))
    if region is None:
        twin = None if on_device else program.device_symbol(symbol)
        if twin and program.device.variable(twin):
            region = global_region(m, program.device, twin)
        elif twin and symbol in program.device_variables and (shadow := module.variable(symbol)):
            region = Region(
                f"'{shadow.name}'", shadow.type.size, max(shadow.align, 1), Storage.FOREIGN, symbol
            )
        else:
            region = _new_region(m, module, symbol, bool(twin))
        m.objects.globals[on_device, symbol] = region
    return region


def _new_region(m: Machine, module: Module, symbol: str, is_kernel: bool) -> Region:
    variable = module.variable(symbol)
    if variable is None or is_kernel or symbol in m.environment.program.declared_kernels:
        # HIP names a kernel by a variable that holds its stub, which a launch through a pointer reads.
        stub = partial(_initial_contents, m, module, variable) if variable and variable.initializer else None
        # An odd address would mark a pointer to a member as virtual.
        return Region(symbol, 0, 2, Storage.CODE, symbol, stub)
    name, size = f"'{variable.name}'" if variable.name else "a constant", variable.type.size
    if variable.shared:
        if variable.initializer is None and m.dispatch:
            return _dynamic_shared(m, module)
        return Region(
            f"shared memory {name}",
            size,
            _shared_alignment(m, module, variable),
            Storage.SHARED,
            symbol,
            variables=_block(m),
        )
    if variable.initializer is None:
        known = size if isinstance(variable.type, PointerType) else None  # such as `stderr`
        return Region(name, known, max(variable.align, 1), Storage.FOREIGN, symbol)
    storage = Storage.WORKSPACE if symbol in m.environment.changing else Storage.CELLS
    initial = cache(partial(_initial_contents, m, module, variable))
    if not variable.constant and not symbol.startswith(("_ZN12__guardproof", "_ZGV")):
        m.caveats.mutable_globals[symbol] = variable.name
    space = Space.HOST if module is m.environment.program.host else Space.ANY
    return Region(name, size, max(variable.align, 1), storage, symbol, initial, serial=-1, space=space)


def _block(m: Machine) -> tuple[Poly, ...]:
    return (*m.dispatch.host_variables, *(m.dispatch.block_index or ())) if m.dispatch else ()


def _shared_alignment(m: Machine, module: Module, variable: ir.Global) -> int:
    return shared_alignment(module, _kernel(m, module), variable)


def _kernel(m: Machine, module: Module) -> str:
    return [each for each in (m.frame, *m.frame.callers()) if each.module is module][-1].function.symbol


def _dynamic_shared(m: Machine, module: Module) -> Region:
    """Every `extern __shared__` array of a launch starts at the same address."""
    assert m.dispatch
    key = (True, "extern __shared__")
    if key not in m.objects.globals:
        size, align = m.dispatch.shared_bytes, dynamic_alignment(module, _kernel(m, module))
        m.objects.globals[key] = Region(
            "dynamic shared memory", size, align, Storage.SHARED, key[1], variables=_block(m)
        )
    return m.objects.globals[key]


def _initial_contents(m: Machine, module: Module, variable: ir.Global) -> Contents:
    contents = Contents()

    def fill(value: ir.Constant, type: Type, offset: int) -> None:
        if isinstance(value, ir.Zero | ir.Undefined):  # what a `__device__` variable leaves out is zero too
            if type.size:
                contents.put(offset, type.size, 0)
        elif isinstance(value, ir.AggregateConstant):
            for item, (start, member) in zip(value.items, members(value.type), strict=True):
                fill(item, member, offset + start)
        else:
            for cell in scalars(constant_value(m, module, value), type, offset):
                contents.put(*cell)

    assert variable.initializer
    fill(variable.initializer(), variable.type, 0)
    return contents
