"""The members of structs and the lanes of vectors, in registers."""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute.machine import Machine
from verifier.execute.memory import bounds
from verifier.execute.memory.cells import as_integer, width_of
from verifier.execute.merge import merge
from verifier.execute.numbers.wraps import Use, used
from verifier.ir.model import Instruction
from verifier.ir.types import VectorType
from verifier.terms.formulas import at_most, equal
from verifier.terms.polynomial import Poly
from verifier.trace.regions import Region
from verifier.trace.values import UNDEFINED, Pointer, Value, number


def _items(m: Machine, value: Value) -> tuple[Value, ...]:
    if not isinstance(value, tuple):
        m.give_up("a struct or a vector whose parts are not tracked")
    return value


def _inserted(m: Machine, value: Value, item: Value, path: tuple[int, ...]) -> Value:
    if not path:
        return item
    items, at = _items(m, value), path[0]
    return (*items[:at], _inserted(m, items[at], item, path[1:]), *items[at + 1 :])


def insert_value(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    return _inserted(m, operands[0], operands[1], instruction.numbers)


def extract_value(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    value = operands[0]
    for index in instruction.numbers:
        value = _items(m, value)[index]
    return value


def extract_element(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    vector, index = _items(m, operands[0]), operands[1]
    if isinstance(index, int) and 0 <= index < len(vector):
        return vector[index]
    at, result = _lane(m, index, len(vector)), vector[-1]
    for lane in reversed(range(len(vector) - 1)):
        result = merge(m, at_most(at, lane), vector[lane], result, instruction.type)
    return result


def insert_element(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    vector, item, index = _items(m, operands[0]), operands[1], operands[2]
    if isinstance(index, int) and 0 <= index < len(vector):
        return _inserted(m, vector, item, (index,))
    at, element = _lane(m, index, len(vector)), instruction.type_as(VectorType).element
    return tuple(merge(m, equal(at, lane), item, old, element) for lane, old in enumerate(vector))


def shuffle(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    lanes = (*_items(m, operands[0]), *_items(m, operands[1]))
    return tuple(lanes[lane] if lane >= 0 else UNDEFINED for lane in instruction.numbers)


def _lane(m: Machine, index: Value, count: int) -> Poly:
    index = as_integer(m, index, 32)
    at = used(m, index, width_of(index) or 32, True, Use.ADDRESS)
    lanes = Region("a vector", count)
    bounds.locate(m, Pointer(lanes, number(64, at, 1)), 1, 1, False)
    return at


def by_lane(compute: Callable[..., Value], count: int, operands: list[Value]) -> tuple[Value, ...]:
    return tuple(
        compute(*(x[lane] if isinstance(x, tuple) else x for x in operands)) for lane in range(count)
    )
