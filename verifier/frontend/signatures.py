"""A host function's parameters, and how the x86-64 calling convention spreads them over IR arguments."""

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.frontend.c_types import VOID, CType, read_type
from verifier.ir.model import Argument
from verifier.ir.module import Module
from verifier.ir.types import IntType
from verifier.results import Place


@dataclass(frozen=True)
class Parameter:
    name: str
    type: CType
    positions: tuple[int, ...] = ()  # its IR arguments: none for an empty struct, two for some small ones
    offsets: tuple[int, ...] = ()  # where in the value each of those starts, in bytes
    by_address: bool = False  # its one IR argument points to the value
    is_free: bool = False  # it is one of the spec's `free` sizes, which the function takes too


@dataclass(frozen=True)
class Signature:
    symbol: str
    name: str
    place: Place
    parameters: tuple[Parameter, ...]
    result: CType

    def __str__(self) -> str:
        return f"{self.name}({', '.join(parameter.type.spelling for parameter in self.parameters)})"


def read_signature(module: Module, symbol: str) -> Signature:
    unit, function = module.home(symbol), module.head(symbol)
    node = unit.debug_node(symbol)
    prototype = node.child("type") if node else None
    if node is None or prototype is None:
        return Signature(symbol, function.name, function.place, (), VOID)
    result, *declared = prototype.children("types") or [None]
    variables = {each.integer("arg"): each for each in node.children("retainedNodes") if each}
    position = sum(argument.is_result for argument in function.arguments)
    parameters = []
    for number, declared_type in enumerate(filter(None, declared), start=1):
        type = read_type(unit.metadata, declared_type)
        name = variables[number].text("name") if number in variables else ""
        offsets, by_address = _passing(type, function.arguments[position:])
        positions = tuple(range(position, position + len(offsets)))
        parameters.append(Parameter(name or f"arg{number}", type, positions, offsets, by_address))
        position += len(offsets)
    return Signature(
        symbol, function.name, function.place, tuple(parameters), read_type(unit.metadata, result)
    )


def _passing(type: CType, remaining: tuple[Argument, ...]) -> tuple[tuple[int, ...], bool]:
    """The offsets of the pieces that a value travels in, and whether it goes by address instead."""
    if not type.is_trivial or type.size > 16:
        return (0,), True
    words = sorted({offset // 8 * 8 for offset in _data_bytes(type, 0)})
    if not words or not remaining:
        return (), False
    first = remaining[0]
    if first.by_value is not None:
        return (0,), True
    is_whole = first.type.size >= type.size and (type.size > 8 or not isinstance(first.type, IntType))
    return ((0,) if is_whole else tuple(words)), False


def _data_bytes(type: CType, start: int) -> Iterator[int]:
    if type.kind == "struct":
        for member in type.fields:
            yield from _data_bytes(member.type, start + member.offset)
    else:
        yield from range(start, start + type.size)
