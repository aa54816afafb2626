"""Moves parameters between their leaves and the IR arguments that carry them."""

from __future__ import annotations

from collections.abc import Callable, Collection

from verifier.execute.machine import Machine
from verifier.execute.memory import accesses
from verifier.frontend import CType, Parameter
from verifier.frontend.leaves import Leaf, leaves, object_of
from verifier.ir.model import Function
from verifier.ir.types import FloatType, IntType, PointerType, Type
from verifier.trace.regions import Contents, Region
from verifier.trace.values import Pointer, Value

_FLOAT_NAMES = {2: "half", 4: "float", 8: "double"}
_WORD = 8


def float_name(type: CType) -> str:
    return "bfloat" if type.size == 2 and "bf" in type.spelling else _FLOAT_NAMES.get(type.size, "")


def stored_type(type: CType) -> Type:
    if type.kind == "float":
        return FloatType(float_name(type), type.size, 1)
    return PointerType() if type.kind == "pointer" else IntType(8 * type.size, type.size, 1)


def scratch(m: Machine, name: str, size: int) -> Pointer:
    region = Region(name, size, 256)
    m.state.memory[region] = Contents(m.state.token)
    return Pointer(region)


def passed(
    m: Machine,
    function: Function,
    parameter: Parameter,
    opened: Collection[str],
    value: Callable[[Leaf], Value],
) -> list[Value]:
    """The IR arguments for one parameter."""
    whole, parts = object_of(parameter, opened), leaves(parameter, opened)
    if whole is None:
        return [value(parts[0])]
    is_address = parameter.by_address or whole is not parameter.type
    address = scratch(m, f"'{parameter.name}'", whole.size + (0 if is_address else _WORD))
    for leaf in parts:
        accesses.store(m, Pointer(address.region, leaf.offset), value(leaf), stored_type(leaf.type), 1)
    if is_address:
        return [address]
    return [
        accesses.load(m, Pointer(address.region, offset), function.arguments[position].type, 1)
        for position, offset in zip(parameter.positions, parameter.offsets, strict=True)
    ]


def received(m: Machine, parameter: Parameter, arguments: list[Value], types: list[Type]) -> Value:
    """The address of a parameter that a call passes."""
    if parameter.by_address:
        return arguments[parameter.positions[0]]
    address = scratch(m, f"'{parameter.name}'", parameter.type.size + _WORD)
    for position, offset in zip(parameter.positions, parameter.offsets, strict=True):
        accesses.store(m, Pointer(address.region, offset), arguments[position], types[position], 1)
    return address
