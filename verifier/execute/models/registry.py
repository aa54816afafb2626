"""Finds the model of a function by its symbol."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import as_integer, typed
from verifier.execute.numbers.wraps import Use, used
from verifier.ir.types import FloatType, IntType, Type, VectorType
from verifier.terms.polynomial import Poly
from verifier.trace.regions import Region
from verifier.trace.values import Int, Pointer, Untracked, Value


@dataclass
class Call:
    m: Machine
    symbol: str
    type: Type  # of the result
    arguments: list[Value]
    alignments: tuple[int, ...] = ()

    @property
    def bits(self) -> int:
        """The width of the result, which is an integer."""
        if not isinstance(self.type, IntType):
            self.m.give_up(f"a call of {self.symbol} that returns no integer")
        return self.type.bits

    def constant(self, position: int) -> int:
        """An argument that the model needs to be the same on every path."""
        if not isinstance(value := self.arguments[position], int):
            self.m.give_up(f"a call of {self.symbol} whose argument {position + 1} is no constant")
        return value

    def region(self, position: int) -> Region:
        """The one object that an argument points into."""
        if not isinstance(value := self.arguments[position], Pointer):
            self.m.give_up(f"a call of {self.symbol} whose argument {position + 1} is not tracked")
        return value.region

    def integer(self, position: int, bits: int) -> Int | int:
        return as_integer(self.m, self.arguments[position], getattr(self.arguments[position], "bits", bits))

    def size(self, position: int, use: Use = Use.ALLOCATION, bits: int = 64, signed: bool = False) -> Poly:
        value = self.integer(position, bits)
        return used(self.m, value, getattr(value, "bits", bits), signed, use)

    @staticmethod
    def type_named(suffix: str) -> Type:
        """The type that ends an intrinsic's name, such as `v4f32`."""
        found = re.fullmatch(r"(?:v(\d+))?(i|f|bf)(\d+)", suffix)
        assert found
        count, bits = int(found[1] or 0), int(found[3])
        name = "bfloat" if found[2] == "bf" else {16: "half", 32: "float"}.get(bits, "double")
        element = IntType(bits, bits // 8, 1) if found[2] == "i" else FloatType(name, bits // 8, 1)
        return VectorType(element, count, count * element.size, 1) if count else element

    def anything(self, reason: str, type: Type | None = None) -> Value:
        type = type or self.type
        return typed(self.m, Untracked(reason), type) if type.size else None


CallModel = Callable[[Call], Value]
_models: list[tuple[re.Pattern[str], CallModel, bool]] = []


def models(pattern: str, overrides: bool = False) -> Callable[[CallModel], CallModel]:
    """Model the symbols that match. With `overrides`, even those that have a body."""

    def register(model: CallModel) -> CallModel:
        _models.append((re.compile(pattern), model, overrides))
        return model

    return register


@cache
def find(symbol: str, has_body: bool) -> CallModel | None:
    matching = (
        model
        for pattern, model, overrides in _models
        if (overrides or not has_body) and pattern.fullmatch(symbol)
    )
    return next(matching, None)
