"""Finds the model of a function by its symbol."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from verifier.execute.instructions import as_integer
from verifier.execute.machine import Machine
from verifier.execute.memory.cells import typed
from verifier.execute.numbers.wraps import Use, used
from verifier.ir.types import FloatType, IntType, Type, VectorType
from verifier.terms.polynomial import Poly
from verifier.trace.values import Untracked, Value


@dataclass
class Call:
    m: Machine
    symbol: str
    type: Any  # of the result
    arguments: list[Value]
    alignments: tuple[int, ...] = ()

    def integer(self, position: int, bits: int) -> Any:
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
