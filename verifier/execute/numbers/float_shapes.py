"""Float expressions as functions of their leaves: exact at concrete values, and otherwise just names."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.numbers.float_math import PRECISION, compares, compute, nearest, rounded_integer
from verifier.terms.atoms import FunctionSymbol, Nature, choose
from verifier.terms.polynomial import Poly, Range
from verifier.trace.control import Definition
from verifier.trace.float_bits import bits_of_float, float_of_bits
from verifier.trace.values import Float, Real

HUGE = 1 << 130  # stands for anything larger, infinity too
PAIR = "pair"  # the operands of a comparison


class Shape(NamedTuple):
    """A float expression without its leaves. A constant is its text in hexadecimal."""

    op: str
    type: str
    parts: tuple[Shape | str, ...]


def forgotten(m: Machine, x: Float) -> Float:
    """An opaque float in place of a long expression. Proofs see little of it, but a witness all."""
    cuts = _cuts_in(x) + 1
    is_needed = cuts < tuning.MAX_FLOAT_CUTS or x.condition is not None
    return Float(x.type, "opaque", (), m.variables, forgotten=x if is_needed else None, cuts=cuts)


def _cuts_in(x: Real) -> int:
    if isinstance(x, float):
        return 0
    if x.op == "opaque":
        return x.cuts if x.forgotten else tuning.MAX_FLOAT_CUTS
    return max(map(_cuts_in, x.operands), default=0)


def measure(m: Machine, x: Float, what: str, bounds: Range) -> Poly:
    """`what` is a mode of rounding, "nan", "inexact" or, for a pair, a predicate."""
    if exact := _measured(x, what, bounds, False):
        return exact
    if what not in x.known:
        name = "a comparison of floats" if x.op == PAIR else "a float's value"
        function = FunctionSymbol(name, bounds, Nature.APPROXIMATE, is_data=True)
        x.known[what] = function(*x.variables)
        if _cuts_in(x) < tuning.MAX_FLOAT_CUTS:
            m.meanings.definitions[function] = Definition(
                x.variables, lambda: _measured(x, what, bounds, True)
            )
    return x.known[what]


def _measured(x: Float, what: str, bounds: Range, remembers: bool) -> Poly | None:
    leaves: list[Poly] = []
    shape = shape_of(x, leaves, remembers)
    return None if shape is None else evaluator(shape, what, bounds)(*leaves)


def shape_of(x: Real, leaves: list[Poly], remembers: bool = False) -> Shape | str | None:
    """The tree with its leaves moved to a list, or None when part of it is opaque.

    With `remembers`, the bits of what was forgotten are a leaf.
    """
    if isinstance(x, float):
        return x.hex()
    if x.op == "opaque":
        if not (remembers and x.forgotten):
            return None
        bits = x.known.get("bits") or _measured(x.forgotten, "bits", (0, (1 << 64) - 1), True)
        assert bits
        leaves.append(x.known.setdefault("bits", bits))
        return Shape("input", x.type, ())
    if x.converted:
        leaves.append(x.converted.reading.actual)
    elif x.pattern:
        leaves.append(x.pattern())
    elif x.condition is not None:
        leaves.append(choose(x.condition, 1, 0))
    parts = [shape_of(operand, leaves, remembers) for operand in x.operands]
    return None if None in parts else Shape(x.op, x.type, tuple(filter(None, parts)))


def evaluate(shape: Shape | str, leaves: Iterator[int]) -> float:
    if isinstance(shape, str):
        return float.fromhex(shape)
    op, name, parts = shape
    if op == "int":
        return nearest(float(rounded_integer(next(leaves), PRECISION.get(name, 53))), name)
    if op == "input":
        return float_of_bits(next(leaves), name)
    first = next(leaves) if op == "choice" else None
    operands = [evaluate(part, leaves) for part in parts]
    return compute(op, name, *operands) if first is None else operands[0 if first else 1]


def whole_of(value: float, what: str) -> int:
    if what in ("nan", "inexact"):
        return int(value != value if what == "nan" else math.isfinite(value) and value != math.floor(value))
    return 0 if value != value else int(max(-HUGE, min(compute(what, "double", value), HUGE)))


@cache
def evaluator(shape: Shape | str, what: str, bounds: Range) -> FunctionSymbol:
    @lru_cache(tuning.REMEMBERED_FLOATS)
    def at(*leaves: int) -> int:
        stream = iter(leaves)
        if isinstance(shape, Shape) and shape.op == PAIR:
            return int(compares(what, *(evaluate(part, stream) for part in shape.parts)))
        if isinstance(shape, Shape) and what == "bits":
            return bits_of_float(evaluate(shape, stream), shape.type)
        return whole_of(evaluate(shape, stream), what)

    return FunctionSymbol(what, bounds, Nature.COMPUTED, at)
