"""Local objects, and the addresses of members and elements."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from verifier.execute.machine import Machine
from verifier.execute.memory import pointers
from verifier.execute.memory.cells import as_integer, pointer, width_of
from verifier.execute.memory.subscripts import with_subscript, with_window
from verifier.execute.numbers.wraps import Use, used
from verifier.execute.state import EMPTY
from verifier.frontend import is_bundled
from verifier.ir.model import Extent, Function, Instruction, Slot
from verifier.terms import arena
from verifier.terms.polynomial import Poly
from verifier.trace.regions import Region, Space, Storage
from verifier.trace.values import Either, Int, Pointer, Value


def alloca(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    slot = instruction.detail_as(Slot)
    size: Poly | int = slot.size
    for count in operands:
        elements = used(m, as_integer(m, count, 64), width_of(count) or 64, True, Use.ALLOCATION)
        size = elements * slot.size if elements.value is None else elements.value * slot.size
    region = new_local(m, f"'{slot.name}'" if slot.name else "a temporary", size, slot.align)
    region.is_aligned_on_demand = m.environment.target.aligns_local(slot.is_array, slot.align)
    return Pointer(region)


def new_local(m: Machine, name: str, size: Poly | int, align: int) -> Region:
    key = _key(m.dispatch is not None, m.frame.function, name)
    region = Region(
        name, size, align, Storage.WORKSPACE if key in m.environment.changing else Storage.CELLS, key
    )
    region.variables = m.variables
    region.space = Space.ANY if m.dispatch else Space.HOST
    m.state.memory[region] = EMPTY
    m.frame.locals.append(region)
    return region


@arena.memoised  # a symbol may have thousands of letters
def _key(is_on_device: bool, function: Function, name: str) -> str:
    return f"{'device' if is_on_device else 'host'} {function.symbol}:{name}"


def gep(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    return _moved(m, instruction.numbers, operands)


def _moved(m: Machine, strides: tuple[int, ...], operands: list[Value]) -> Pointer | Either:
    base, step, symbolic = operands[0], strides[0], []
    for position in range(1, len(strides)):
        index = as_integer(m, operands[position], 64)
        if isinstance(index, Int):
            symbolic.append((index, strides[position]))
        else:
            step += index * strides[position]
    moved = pointers.offset_by(m, base, step, symbolic)
    if type(base) is Pointer and base.subscripts and not symbolic and isinstance(moved, Pointer):
        # It is a member of the element.
        return replace(moved, subscripts=tuple(each for each in base.subscripts if 0 <= step < each.stride))
    return moved


def subscript(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    extent, index = instruction.detail_as(Extent), as_integer(m, operands[1], 64)

    def element_of(array: Pointer) -> Value:
        element = _moved(m, (0, extent.stride), [array, index])
        assert isinstance(element, Pointer)  # since the array is
        element = replace(element, subscripts=array.subscripts)
        return with_subscript(m, element, index, extent.stride, extent.count) if extent.count else element

    return _in_each(m, operands[0], element_of)


def decay(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    size, is_own = instruction.detail_as(int), not is_bundled(m.frame.function.place.file)
    return _in_each(m, operands[0], lambda array: with_window(array, size) if is_own else array)


def _in_each(m: Machine, base: Value, move: Callable[[Pointer], Value]) -> Value:
    array = pointer(m, base)
    if isinstance(array, Either):
        return Either(array.condition, _in_each(m, array.then, move), _in_each(m, array.otherwise, move))
    return move(array)
