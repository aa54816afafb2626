"""What float operations give on concrete values."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from verifier.trace.float_bits import bits_of_float, float_of_bits, is_ieee

PRECISION = {"half": 11, "bfloat": 8, "float": 24, "double": 53}


def _divide(a: float, b: float) -> float:
    return a / b if b else math.nan if a == 0 or a != a else math.copysign(math.inf, a) * math.copysign(1, b)


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: float(rounding(x)) if math.isfinite(x) else x


def _logarithm(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: function(x) if x else -math.inf


def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError) as error:
        if base and isinstance(error, ValueError):
            raise
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def _round_away(x: float) -> int:
    whole = math.trunc(x)
    return whole + (0 if abs(x - whole) < 0.5 else 1 if x > 0 else -1)


def _fused(a: float, b: float, c: float) -> Fraction | float:
    return Fraction(a) * Fraction(b) + Fraction(c) if all(map(math.isfinite, (a, b, c))) else a * b + c


def _rounded_once(exact: Fraction | float, name: str) -> float:
    """A double that lies on a tie of the narrower type is moved towards the exact value first."""
    value = float(exact)
    if isinstance(exact, Fraction) and name != "double" and exact != value:
        beside = math.nextafter(value, math.inf if exact > value else -math.inf)
        value = value if bits_of_float(value, "double") % 2 else beside
    return nearest(value, name)


def _neighbour(value: float, steps: float) -> float:
    """The float so many places away. The hardware's estimate of a power of two is exact."""
    if not math.isfinite(value) or abs(math.frexp(value)[0]) in (0, 0.5):
        return value
    return float_of_bits(bits_of_float(value, "float") + int(steps), "float")


class Product(float):
    """A rounded product that remembers its factors, in case a sum is fused with it."""

    factors: tuple[float, float]


OPERATIONS: dict[str, Callable[..., Fraction | float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _divide,
    "fma": _fused,
    "estimate": _neighbour,
    "frem": math.fmod,
    "fneg": operator.neg,
    "convert": float,
    "fabs": abs,
    "floor": _whole(math.floor),
    "ceil": _whole(math.ceil),
    "trunc": _whole(math.trunc),
    "round": _whole(_round_away),
    "rint": _whole(round),
    "fmin": lambda a, b: a if b != b or a < b else b,
    "fmax": lambda a, b: a if b != b or a > b else b,
    "sqrt": math.sqrt,
    "log": _logarithm(math.log),
    "log2": _logarithm(math.log2),
    "log10": _logarithm(math.log10),
    "exp": math.exp,
    "exp2": math.exp2,
    "pow": _power,
    "cbrt": math.cbrt,
}
# No proof rests on these, since libraries round them differently. A witness takes the nearest float.
INEXACT_OPERATIONS = {"sin": math.sin, "cos": math.cos, "tan": math.tan, "tanh": math.tanh, "atan": math.atan}
OPERATIONS |= INEXACT_OPERATIONS


def nearest(value: float, name: str) -> float:
    return float_of_bits(bits_of_float(value, name), name) if name != "double" and is_ieee(name) else value


def next_after(value: float, towards: float, name: str) -> float:
    beside = math.nextafter(value, towards)
    if name == "double" or value == towards or beside != beside:
        return beside
    if value == 0:
        return math.copysign(float_of_bits(1, name), towards)
    return float_of_bits(bits_of_float(value, name) + (1 if abs(beside) > abs(value) else -1), name)


def compute(op: str, name: str, *operands: float) -> float:
    try:
        return _rounded_once(OPERATIONS[op](*operands), name)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan


def rounded_integer(value: int, precision: int) -> int:
    """The nearest integer with so many significant bits; ties go to the even one."""
    excess = abs(value).bit_length() - precision
    if excess <= 0:
        return value
    whole, rest = divmod(value, 1 << excess)
    half = 1 << excess - 1
    return whole + (rest > half or (rest == half and whole % 2 == 1)) << excess


def compares(predicate: str, a: float, b: float) -> bool:
    if predicate in ("true", "false"):
        return predicate == "true"
    if a != a or b != b:
        return predicate[0] == "u"
    if predicate in ("ord", "uno"):
        return predicate == "ord"
    return bool(getattr(operator, predicate[1:])(a, b))
