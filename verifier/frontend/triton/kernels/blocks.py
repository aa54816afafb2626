"""Block pointers and tensor descriptors, restated as pointers and masks with 64-bit products.

A block pointer is the vector of its 32-bit offsets, so that a loop carries it like any other integers.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from verifier.frontend.triton.kernels.graph import Check, Type, Value, integer_type
from verifier.frontend.triton.paths import Explorer, unmodelled
from verifier.results import Kind

_DESCRIPTOR_ALIGNMENT = 16
_LONG, _BOOL = integer_type(64), integer_type(1)


@dataclass(frozen=True, eq=False)
class Window:
    base: Value
    shape: Sequence[Value]
    strides: Sequence[Value]
    block: tuple[Any, ...]


def _new(op: str, type: Type, *operands: Value, detail: Any = None) -> Value:
    return Value(op, operands, type, Explorer.current.locate(), detail, is_typed=True)


def _constant(number: int) -> Value:
    return _new("constant", _LONG, detail=number)


def block_pointer(window: Window | None, offsets: Sequence[Value]) -> Value:
    return _new("vector", integer_type(32).shaped([len(offsets)]), *offsets, detail=window)


def advanced(pointer: Value, offsets: Sequence[Value]) -> Value:
    step = block_pointer(None, offsets)
    return _new("add", step.type, pointer, step)


def window_of(value: Value) -> Window | None:
    """None where it depends on a branch. The lowering checks that no loop carries another."""
    while value.op in ("copy", "add", "carried", "final"):
        value = value.operands[0] if value.operands else value.detail[0].firsts[value.detail[1]]
    if value.op == "select":
        then, otherwise = map(window_of, value.operands[1:])
        return then if then is otherwise else None
    return value.detail if isinstance(value.detail, Window) else None


def lanes_of_pointer(pointer: Value, checked: Iterable[int]) -> tuple[Value, Value | None]:
    """Triton binds a helper's parameters only later, so the window is looked up when it is needed."""
    return _lanes(pointer, lambda axis: _new("item", integer_type(32), pointer, detail=axis), checked)


def lanes_of_descriptor(descriptor: Value, offsets: Sequence[Value]) -> tuple[Value, Value | None]:
    return _lanes(descriptor, offsets.__getitem__, range(len(offsets)))


def _lanes(owner: Value, offset: Any, checked: Iterable[int]) -> tuple[Value, Value | None]:
    block: Type | None = owner.type.pointee
    if block is None:
        unmodelled("a block pointer of an unknown type")
    wide, truth = _LONG.shaped(block.shape), _BOOL.shaped(block.shape)
    pointer_type = Type("ptr", 8, shape=block.shape, pointee=block.shaped(()))

    def part(name: str, type: Type, axis: int = 0) -> Value:
        return _new("splat", type, _new("part", type.shaped(()), owner, detail=(name, axis)))

    pointer, tests = part("base", pointer_type), []
    for axis in range(len(block.shape)):
        start = _new("splat", wide, _new("int_cast", _LONG, offset(axis), detail=True))
        position = _new("add", wide, start, _new("lane", wide, detail=axis))
        pointer = _new(
            "addptr", pointer_type, pointer, _new("mul", wide, position, part("strides", wide, axis))
        )
        if axis in checked:
            tests.append(_new("icmpSGE", truth, position, _new("splat", wide, _constant(0))))
            tests.append(_new("icmpSLT", truth, position, part("shape", wide, axis)))
    return pointer, reduce(lambda a, b: _new("and", truth, a, b), tests) if tests else None


def resolve(part: Value) -> None:
    """Make a part of a window the value that it stands for, once the whole kernel is there."""
    (name, axis), window = part.detail, window_of(part.operands[0])
    if window is None:
        unmodelled("a block pointer or a descriptor whose tensor depends on a branch or a loop")
    if name == "base":
        part.become("copy", window.base)
    else:
        part.become("int_cast", getattr(window, name)[axis], detail=True)


def alignment_checks(window: Window) -> Iterator[Check]:
    assert window.base.type.pointee
    size, place = _constant(window.base.type.pointee.size), Explorer.current.locate()
    numbers = [("base", _new("ptr_to_int", _LONG, window.base))]
    numbers += [("stride", _new("mul", _LONG, stride, size)) for stride in window.strides[:-1]]
    for name, number in numbers:
        rest = _new("and", _LONG, number, _constant(_DESCRIPTOR_ALIGNMENT - 1))
        message = f"the {name} of a tensor descriptor is no multiple of {_DESCRIPTOR_ALIGNMENT} bytes"
        yield Check(place, _new("icmpEQ", _BOOL, rest, _constant(0)), Kind.MISALIGNED, message)
