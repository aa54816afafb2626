"""Turns float expressions into integer terms: exact ones where rounding cannot matter, else bounded ones."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.numbers.float_math import PRECISION, rounded_integer
from verifier.execute.numbers.float_shapes import (
    HUGE,
    Shape,
    evaluate,
    evaluator,
    measure,
    shape_of,
    whole_of,
)
from verifier.execute.numbers.staircases import staircase
from verifier.terms.atoms import FunctionSymbol, Nature, ceiling_divide, choose, divide, extreme
from verifier.terms.formulas import FALSE, TRUE, Formula, at_most, equal, implies, less, select, within
from verifier.terms.polynomial import ONE, Poly, constant
from verifier.trace.axioms import Axiom
from verifier.trace.values import Float, Real

_ROUNDINGS = ("floor", "ceil", "trunc", "round", "rint")
_INCREASING = (*_ROUNDINGS, "convert", "sqrt", "log", "log2", "log10", "exp", "exp2", "cbrt")


class Enclosure(NamedTuple):
    """`low / scale <= value <= high / scale`, with a positive scale. With either bound, it is no NaN."""

    low: Poly | None
    high: Poly | None
    scale: Poly = ONE

    @property
    def is_exact(self) -> bool:
        return self.low is self.high and self.low is not None


class _Bounded(NamedTuple):
    """An enclosure that has both bounds."""

    low: Poly
    high: Poly
    scale: Poly

    @property
    def is_exact(self) -> bool:
        return self.low is self.high


_ANYTHING = Enclosure(None, None)


@cache
def rounding(precision: int, bits: int) -> FunctionSymbol:
    """An integer as the nearest float."""

    def law(result: Poly, value: Poly) -> Formula:
        limit = 1 << precision
        error, size = (result - value) * limit, extreme(1, value, -value)
        keeps_order = implies(at_most(limit, value), at_most(limit, result))
        return (
            within(-size, error, size)
            & implies(within(-limit, value, limit), equal(result, value))
            & keeps_order
        )

    top = 1 << bits
    return FunctionSymbol(
        "float",
        (-top, top),
        Nature.COMPUTED,
        lambda x: max(-top, min(rounded_integer(x, precision), top)),
        law,
    )


class Integers:
    """With `ideal` set, conversions from integers are taken to lose nothing."""

    def __init__(self, m: Machine, ideal: bool = False) -> None:
        self._m, self._ideal = m, ideal

    def whole(self, x: Real, mode: str, recalls: bool = True) -> Poly:
        """The value rounded to an integer by `mode`. It is 0 for a NaN."""
        if isinstance(x, float):
            return constant(whole_of(x, mode))
        if _keeps_whole_part(x):
            return self.whole(x.operands[0], x.op if x.op in _ROUNDINGS else mode, recalls)
        if recalls and (clamp := _forgotten_choice(x)):
            return self.whole(clamp, mode, False)
        if x.condition is not None:
            return choose(x.condition, *(self.whole(arm, mode, recalls) for arm in x.operands))
        box = self._quotient(x) if mode in ("floor", "ceil", "trunc") else None
        box = box or self.enclosure(x)
        if box.is_exact and box.low is not None and (exact := self._exactly(box.low, box.scale, mode)):
            return exact
        if table := self._table(x, mode):
            return table
        if mode in ("ceil", "trunc"):
            floor = self.whole(x, "floor")
            square = self._exact_square(x)
            up = (
                choose(less(floor * floor, square), 1, 0)
                if square
                else measure(self._m, x, "inexact", (0, 1))
            )
            result = floor + (up if mode == "ceil" else choose(less(floor, 0), up, 0))
            if mode == "trunc" and self._m.path.proves(at_most(0, floor)):
                return floor
        else:
            result = measure(self._m, x, mode, (-HUGE, HUGE))
        self._m.assume(
            Axiom.FLOAT_ENCLOSURE, self._bounds_on(result, box, mode) & self._root(x, result, mode)
        )
        return result

    def is_nan(self, x: Real, recalls: bool = True) -> Formula:
        if isinstance(x, float):
            return TRUE if x != x else FALSE
        if _keeps_whole_part(x):
            return self.is_nan(x.operands[0], recalls)
        if recalls and (clamp := _forgotten_choice(x)):
            return self.is_nan(clamp, False)
        if x.condition is not None:
            return select(x.condition, *(self.is_nan(arm, recalls) for arm in x.operands))
        if self.enclosure(x)[:2] != (None, None) or self._table(x, "nan") is constant(0):
            return FALSE
        return equal(measure(self._m, x, "nan", (0, 1)), 1)

    def _exactly(self, numerator: Poly, scale: Poly, mode: str) -> Poly | None:
        if scale is ONE:
            return numerator
        if mode in ("floor", "ceil"):
            return (divide if mode == "floor" else ceiling_divide)(numerator, scale)
        if mode == "rint":
            return None
        bias = scale if mode == "round" else 0
        plain = TRUE if self._m.path.proves(at_most(0, numerator)) else at_most(0, numerator)
        return choose(
            plain, divide(numerator * 2 + bias, scale * 2), -divide(bias - numerator * 2, scale * 2)
        )

    def _quotient(self, x: Float) -> Enclosure | None:
        """A quotient as exact, if its dividend fits the significand: rounding then crosses no integer."""
        if x.op != "fdiv":
            return None
        a, b = map(self.enclosure, x.operands)
        if not (a.is_exact and b.is_exact and a.low and b.low):
            return None
        dividend, divisor, limit = a.low * b.scale, b.low * a.scale, 1 << PRECISION.get(x.type, 0)
        if self._m.shows(at_most(1, divisor)) and (
            self._ideal or self._m.shows(within(-limit, dividend, limit))
        ):
            return Enclosure(dividend, dividend, divisor)
        return None

    def _exact_square(self, x: Float) -> Poly | None:
        """The integer under a root, where it is too small for the root to round to a whole number."""
        box = self.enclosure(x.operands[0]) if x.op == "sqrt" else _ANYTHING
        limit = 1 << PRECISION.get(x.type, 2) - 2
        is_small = box.is_exact and box.low and box.scale is ONE and self._m.shows(within(0, box.low, limit))
        return box.low if is_small else None

    def _root(self, x: Float, result: Poly, mode: str) -> Formula:
        if x.op != "sqrt" or mode != "floor":
            return TRUE
        if square := self._exact_square(x):
            most = math.isqrt(self._m.path.range(square)[1])
            return within(0, result, most) & within(result * result, square, result * (result + 2))
        low, high, scale = self.enclosure(x.operands[0])
        if low is None or high is None or not self._m.path.proves(at_most(0, low)):
            return TRUE
        unit = 1 << PRECISION[x.type] - 2
        is_above = at_most(low * (unit - 1), (result + 1) * (result + 1) * scale * unit)
        return at_most(result * result * scale * unit, high * (unit + 1)) & is_above

    def _bounds_on(self, result: Poly, box: Enclosure, mode: str) -> Formula:
        low, high, scale = box
        below, above = {"floor": (2, 0), "ceil": (0, 2), "trunc": (2, 2)}.get(mode, (1, 1))  # in halves
        facts, proves = TRUE, self._m.path.proves
        if low is not None:
            is_clamped = FALSE if proves(less(low, scale * HUGE)) else at_most(HUGE, result)
            facts &= at_most(low * 2 + (below == 2), (result * 2 + below) * scale) | is_clamped
        if high is not None:
            is_clamped = FALSE if proves(less(-scale * HUGE, high)) else at_most(result, -HUGE)
            facts &= at_most((result * 2 - above) * scale, high * 2 - (above == 2)) | is_clamped
        return facts

    def enclosure(self, x: Real) -> Enclosure:
        if isinstance(x, float):
            if not math.isfinite(x) or (x and not 2**-40 < abs(x) < 2**70):
                return _ANYTHING
            ratio = Fraction(x)
            return Enclosure(
                constant(ratio.numerator), constant(ratio.numerator), constant(ratio.denominator)
            )
        if x.type not in ("float", "double"):
            return _ANYTHING
        if x.converted:
            value = x.converted.reading.ideal if self._ideal else x.converted.stored
            return Enclosure(value, value)
        if x.op in _ROUNDINGS:
            if self.is_nan(x.operands[0]) is not FALSE:
                return _ANYTHING
            value = self.whole(x.operands[0], x.op)
            return (
                Enclosure(value, value)
                if self._m.path.proves(within(1 - HUGE, value, HUGE - 1))
                else _ANYTHING
            )
        if x.pattern and x.op == "input":  # the spec's `values` may bound it
            floor, is_nan = floor_of_bits(x.type, x.pattern())
            least, most = self._m.path.range(floor)
            is_bounded = max(-least, most) < 1 << 64 and self._m.path.proves(~is_nan)
            return Enclosure(constant(least), constant(most + 1)) if is_bounded else _ANYTHING
        if x.op == "sqrt":
            low, high, scale = self.enclosure(x.operands[0])
            if low is None or high is None or not self._m.path.proves(at_most(0, low)):
                return _ANYTHING
            most = self._m.path.range(high)[1] // max(self._m.path.range(scale)[0], 1)
            return Enclosure(constant(0), constant(2 * math.isqrt(most + 1) + 2))
        if x.op in ("fmin", "fmax", "choice"):
            return self._one_of(x)
        if x.op == "fma":  # rounding the product as well only widens the bounds
            product = Float(x.type, "fmul", x.operands[:2], x.variables)
            return self.enclosure(Float(x.type, "fadd", (product, x.operands[2]), x.variables))
        if x.op == "estimate":
            return self._rounded(
                self.enclosure(x.operands[0]), PRECISION[x.type] - 1, False, is_estimate=True
            )
        if x.op not in ("fadd", "fsub", "fmul", "fdiv", "fneg", "convert", "fabs"):
            return _ANYTHING
        boxes = [self.enclosure(operand) for operand in x.operands]
        if x.op in ("fneg", "fsub"):
            low, high, scale = boxes[-1]
            boxes[-1] = Enclosure(high and -high, low and -low, scale)
        if x.op == "fneg" or (x.op == "convert" and _widens(x)):
            return boxes[0]
        bounded = [_Bounded(each.low, each.high, each.scale) for each in boxes if each.low and each.high]
        box = self._combined(x.op, bounded) if len(bounded) == len(boxes) else _ANYTHING
        factors = x.operands[1:] if x.op == "fdiv" else x.operands if x.op == "fmul" else ()
        only_scales = any(isinstance(each, float) and abs(math.frexp(each)[0]) == 0.5 for each in factors)
        return self._rounded(box, PRECISION[x.type], only_scales)

    def _one_of(self, x: Float) -> Enclosure:
        a, b = map(self.enclosure, x.operands)
        scale = a.scale if a.scale is b.scale else a.scale * b.scale
        ends = [[end and end * scale.divide(box.scale)[0] for end in box[:2]] for box in (a, b)]

        def end(side: int) -> Poly | None:
            p, q = ends[0][side], ends[1][side]
            if x.condition is not None:
                return p and q and choose(x.condition, p, q)
            sign = 1 if x.op == "fmax" else -1
            return extreme(sign, p, q) if p and q else p or q if (side == 0) == (sign > 0) else None

        return Enclosure(end(0), end(1), scale)

    def _combined(self, op: str, boxes: list[_Bounded]) -> Enclosure:
        a, b, proves = boxes[0], boxes[-1], self._m.path.proves
        if op == "convert":
            return Enclosure(*a)
        if op == "fabs":
            size = extreme(1, a.high, -a.low)
            return Enclosure(size if a.is_exact else constant(0), size, a.scale)
        if op in ("fadd", "fsub"):
            if a.scale is b.scale:
                return Enclosure(a.low + b.low, a.high + b.high, a.scale)
            return Enclosure(
                a.low * b.scale + b.low * a.scale, a.high * b.scale + b.high * a.scale, a.scale * b.scale
            )
        if op == "fdiv":
            if not proves(at_most(1, b.low)):
                return _ANYTHING
            b = (
                _Bounded(b.scale, b.scale, b.low)
                if b.is_exact
                else _Bounded(b.scale * b.low, b.scale * b.high, b.low * b.high)
            )
        for p, q in ((a, b), (b, a)):
            if p.is_exact and q.is_exact:
                return Enclosure(p.low * q.low, p.low * q.low, p.scale * q.scale)
            if proves(at_most(0, q.low)) and (q.is_exact or proves(at_most(0, p.low))):
                return Enclosure(p.low * q.low, p.high * q.high, p.scale * q.scale)
        return _ANYTHING

    def _rounded(
        self, box: Enclosure, precision: int, only_scales: bool, is_estimate: bool = False
    ) -> Enclosure:
        low, high, scale = box
        proves, unit = self._m.path.proves, 1 << precision
        if low is None or high is None or len(low.terms) > 40:
            return _ANYTHING
        if (
            box.is_exact
            and not is_estimate
            and (scale.value or 0).bit_count() == 1
            and scale.offset < 1 << 100
        ):
            significand = low.floor_scaled(_power_of_two_in(low))
            if self._ideal or only_scales or proves(within(-unit, significand, unit)):
                return box if proves(within(-scale * (1 << 126), low, scale * (1 << 126))) else _ANYTHING
        if not proves(within(-scale * (1 << 120), low, high) & at_most(high, scale * (1 << 120))):
            return _ANYTHING
        sizes = [each if proves(at_most(0, each)) else extreme(1, each, -each) for each in (low, high)]
        if proves(at_most(scale, 1 << 125)):  # nothing but zero is small enough to underflow
            return Enclosure(low * unit - sizes[0], high * unit + sizes[1], scale * unit)
        tiny = 1 << 125
        floor = low * tiny * unit - sizes[0] * tiny - scale * unit
        floor = extreme(1, floor, constant(0)) if sizes[0] is low else floor
        return Enclosure(floor, (high * unit + sizes[1]) * tiny + scale * unit, scale * unit * tiny)

    def _table(self, x: Float, what: str) -> Poly | None:
        """An increasing function of one integer that takes few values, such as `ceil(log2(n))`."""
        leaves: list[Poly] = []
        shape = shape_of(x, leaves)
        if shape is None or len(leaves) != 1 or not _increases(x):
            return None
        at = evaluator(shape, what, (-HUGE, HUGE)).compute
        low, high = self._m.path.range(leaves[0])
        assert at
        if any(math.isnan(evaluate(shape, iter([end]))) for end in (low, high)):
            return None
        steps = _steps(at, low, high)
        return staircase(self._m, leaves[0], steps) if steps else None


def floor_of_bits(name: str, bits: Poly) -> tuple[Poly, Formula]:
    """A float that is an input, rounded down, and whether it is a NaN: the terms that `Integers` gives."""
    shape = Shape("input", name, ())
    return evaluator(shape, "floor", (-HUGE, HUGE))(bits), equal(evaluator(shape, "nan", (0, 1))(bits), 1)


def _forgotten_choice(x: Float) -> Float | None:
    """An index must meet the float that its tests did, though a clamp has made that too long."""
    return x.forgotten if x.forgotten and x.forgotten.condition is not None else None


def _power_of_two_in(poly: Poly) -> int:
    common = math.gcd(*poly.terms.values()) or 1
    return common & -common


def _keeps_whole_part(x: Float) -> bool:
    """Whether it only rounds to an integer or widens, so that its operand can be asked instead."""
    return x.op in _ROUNDINGS or (x.op == "convert" and isinstance(x.operands[0], Float) and _widens(x))


def _widens(x: Float) -> bool:
    source = getattr(x.operands[0], "type", x.type)
    return PRECISION.get(source, 999) <= PRECISION.get(x.type, 0) and x.type in ("float", "double")


@lru_cache(tuning.REMEMBERED_FLOATS)
def _steps(function: Callable[[int], int], low: int, high: int) -> list[tuple[int, int]] | None:
    count = tuning.MAX_STAIRCASE_STEPS + 2
    if len({function(low + (high - low) * part // count) for part in range(count + 1)}) >= count:
        return None
    steps = [(low, function(low))]
    while steps[-1][1] != function(high):
        if len(steps) > tuning.MAX_STAIRCASE_STEPS:
            return None
        same, other = steps[-1][0], high
        while other - same > 1:
            middle = (same + other) // 2
            same, other = (middle, other) if function(middle) == steps[-1][1] else (same, middle)
        steps.append((other, function(other)))
    return steps


def _increases(x: Real) -> bool:
    if isinstance(x, float) or x.op == "int":
        return True
    if not x.operands:
        return False
    a, b = x.operands[0], x.operands[-1]
    if x.op == "fma":
        return _increases(b) and _increases(Float(x.type, "fmul", x.operands[:2], x.variables))
    if x.op in (*_INCREASING, "fadd", "fmin", "fmax"):
        return all(map(_increases, x.operands))
    if x.op in ("fsub", "fmul", "fdiv") and isinstance(b, float):
        return (x.op == "fsub" or b > 0) and _increases(a)
    return x.op in ("fmul", "pow") and isinstance(a, float) and a > (x.op == "pow") and _increases(b)
