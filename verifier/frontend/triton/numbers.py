"""Stand-ins for Python's int and float, whose values are terms.

They claim the class of the real thing, so `isinstance` passes them. Code that needs a real int gets one
by branching on each value. A comparison branches at once, and so gives a real bool.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from verifier.frontend.triton import tuning
from verifier.frontend.triton.paths import Explorer, branch, unmodelled
from verifier.terms import powers
from verifier.terms.atoms import Application, Quotient, arms, divide, modulo, recombine
from verifier.terms.formulas import Formula, any_of, at_most, equal, less, within
from verifier.terms.polynomial import ATOMS, ONE, Poly, constant

_EXACT_IN_FLOAT = 2**48  # below it, a rounded quotient or logarithm is whole only if the true one is
_RELATIONS: dict[str, Callable[[Poly, Poly], Formula]] = {
    "eq": equal,
    "ne": lambda a, b: ~equal(a, b),
    "lt": less,
    "le": at_most,
    "gt": lambda a, b: less(b, a),
    "ge": lambda a, b: at_most(b, a),
}


def relation(name: str, a: Poly, b: Poly) -> Formula:
    return _RELATIONS[name](a, b)


def term_of(value: Any) -> Poly:
    return value.term if type(value) is Size else constant(operator.index(value))


def integer(term: Poly) -> Any:
    """A real int where the term is constant."""
    return Size(term) if term.value is None else term.value


def is_symbolic(value: object) -> bool:
    return type(value) in (Size, Real)


def pinned(value: Any) -> Any:
    """A real int where the path leaves the value no choice."""
    if type(value) is not Size:
        return value
    low, high = Explorer.current.path.range(value.term)
    return low if low == high else value


def is_power(term: Poly) -> bool:
    """Whether by its form it is 0 or a power of two."""
    if term.value is not None:
        return term.value >= 0 and term.value.bit_count() <= 1
    if len(term.terms) != 1:
        return False
    ((monomial, factor),) = term.terms.items()
    return is_power(constant(factor)) and all(_is_power_atom(ATOMS[each]) for each in monomial)


def _is_power_atom(atom: Any) -> bool:
    if isinstance(atom, Application):
        return atom.function.name == powers.NEXT_POWER
    if isinstance(atom, Quotient):
        return is_power(atom.dividend) and is_power(atom.divisor)
    cases = arms(atom)
    return cases is not None and is_power(cases[1]) and is_power(cases[2])


def candidates(term: Poly) -> list[int] | range:
    """All values that the term may have here, and perhaps more."""
    low, high = Explorer.current.path.range(term)
    if is_power(term):
        return [each for each in (1 << k >> 1 for k in range(high.bit_length() + 1)) if low <= each <= high]
    return range(low, min(high, low + tuning.MAX_VALUES) + 1)


def next_power_of_2(value: Any) -> Any:
    """Triton's, which gives 0 below 1."""
    term = term_of(value)
    return integer(powers.next_power(term, (1, term.range[1]))) if branch(at_most(1, term)) else 0


def _floor_division(a: Poly, b: Poly) -> tuple[Poly, Poly]:
    if branch(at_most(1, b)):
        return divide(a, b), modulo(a, b)
    if branch(equal(b, 0)):
        raise ZeroDivisionError("integer division or modulo by zero")
    return divide(-a, -b), -modulo(-a, -b)


def _power_of_two(exponent: Poly) -> Poly:
    atom = (exponent - exponent.offset).atom
    number = (
        atom.arguments[0]
        if isinstance(atom, Application) and atom.function.name == powers.BIT_LENGTH
        else None
    )
    if number is not None and branch(at_most(0, exponent) & at_most(0, number)):
        power, shift = term_of(next_power_of_2(integer(number + 1))), exponent.offset
        return power * (1 << shift) if shift >= 0 else divide(power, 1 << -shift)
    return constant(1 << int(integer(exponent)))


def _power(a: Poly, b: Poly) -> Any:
    if branch(less(b, 0)):
        return real_power(integer(a), -1.0)
    if a.value == 2:
        return _power_of_two(b)
    return math.prod([a] * int(integer(b)), start=ONE)


def _and(a: Poly, b: Poly) -> Any:
    if b is a - 1 or a is b - 1:
        return _LowerBits(a if b is a - 1 else b)
    for number, mask in ((a, b.value), (b, a.value)):
        if mask is not None and mask >= 0 and is_power(constant(mask + 1)):
            return modulo(number, mask + 1)
        if mask is not None and mask < 0 and is_power(constant(-mask)):
            return number - modulo(number, -mask)
    return int(integer(a)) & int(integer(b))


_OPERATORS: dict[str, Callable[[Poly, Poly], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "floordiv": lambda a, b: _floor_division(a, b)[0],
    "mod": lambda a, b: _floor_division(a, b)[1],
    "divmod": lambda a, b: tuple(map(integer, _floor_division(a, b))),
    "pow": _power,
    "lshift": lambda a, b: a * _power_of_two(b),
    "rshift": lambda a, b: divide(a, _power_of_two(b)),
    "and": _and,
    "or": lambda a, b: int(integer(a)) | int(integer(b)),
    "xor": lambda a, b: int(integer(a)) ^ int(integer(b)),
}


class _Number:
    """What both stand-ins do alike."""

    __array_ufunc__ = None

    def __format__(self, style: str) -> str:
        return repr(self)

    def __bool__(self) -> bool:
        return bool(_apply("ne", self, 0))

    def __pos__(self) -> Any:
        return self

    def __neg__(self) -> Any:
        return _apply("mul", self, -1)

    def __abs__(self) -> Any:
        return -self if _apply("lt", self, 0) else self

    def __copy__(self) -> Any:
        return self

    def __deepcopy__(self, memo: object) -> Any:
        return self


class Size(_Number):
    __class__ = int  # type: ignore[assignment]
    is_never_one = False  # set while Triton matches shapes, where a block of 1 needs no case of its own

    def __init__(self, term: Poly) -> None:
        self.term = term

    def __repr__(self) -> str:
        return f"<{self.term}>"

    def __index__(self) -> int:
        values = candidates(self.term)
        for value in values[: tuning.SAMPLED_VALUES] if len(values) > tuning.MAX_VALUES else values:
            if branch(equal(self.term, value)):
                return value
        unmodelled(f"code that needs the exact value of a size, which has over {tuning.MAX_VALUES} values")

    __int__ = __index__

    def __hash__(self) -> int:
        return hash(int(self))

    def __float__(self) -> float:
        return float(int(self))

    def __invert__(self) -> Any:
        return integer(-self.term - 1)

    def __round__(self, digits: int | None = None) -> Any:
        return self if digits is None else round(int(self), digits)

    def __ceil__(self) -> Any:
        return self

    __floor__ = __trunc__ = __ceil__

    def bit_length(self) -> Any:
        return integer(powers.bit_length(self.term))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not hasattr(0, name):
            raise AttributeError(f"'int' object has no attribute {name!r}")
        return getattr(int(self), name)


class _LowerBits:
    """`n & (n - 1)`, of which code asks only whether it is 0."""

    def __init__(self, term: Poly) -> None:
        self._term = term

    def __bool__(self) -> bool:
        values = (1 << k >> 1 for k in range(max(self._term.range[1], 0).bit_length() + 1))
        return not (is_power(self._term) or branch(any_of(equal(self._term, each) for each in values)))

    def __eq__(self, other: object) -> bool:
        if other != 0:
            unmodelled("the value of `n & (n - 1)`")
        return not self


@dataclass(frozen=True)
class Computation:
    """A double, as the engine is to compute it."""

    op: str  # "input", "constant", "integer", "unknown", "log2", "sqrt", or an instruction such as "fadd"
    operands: tuple[Any, ...]


class Comparison(NamedTuple):
    predicate: str
    a: Computation
    b: Computation


class Rounding(NamedTuple):
    direction: str  # "ceil", "floor", "trunc" or "rint"
    value: Computation


class Real(_Number):
    __class__ = float  # type: ignore[assignment]
    is_never_negative = False  # while Triton asks that of a scalar, only to type an unsigned integer

    def __init__(self, op: str, *operands: Any) -> None:
        self.computation = Computation(op, operands)

    def __repr__(self) -> str:
        return "<a float>"

    def __float__(self) -> NoReturn:
        unmodelled("code that needs the exact value of a float")

    __hash__ = __float__

    def __ceil__(self) -> Any:
        return self._rounded("ceil")

    def __floor__(self) -> Any:
        return self._rounded("floor")

    def __trunc__(self) -> Any:
        return self._rounded("trunc")

    def __int__(self) -> int:
        return int(self._rounded("trunc"))

    def __round__(self, digits: int | None = None) -> Any:
        return self._rounded("rint") if digits is None else unknown_real("a rounded float")

    def _rounded(self, direction: str) -> Any:
        op, operands = self.computation.op, self.computation.operands
        whole = [_whole(each) for each in operands] if op in ("fdiv", "log2") else [None]
        terms = [each for each in whole if each is not None]
        if direction != "rint" and len(terms) == len(whole):
            is_up, least = direction == "ceil", [0, 1] if op == "fdiv" else [1]
            if all(branch(within(low, x, _EXACT_IN_FLOAT)) for low, x in zip(least, terms, strict=True)):
                if op == "fdiv":
                    return integer(divide(terms[0] + (terms[1] - 1) * is_up, terms[1]))
                return integer(powers.bit_length(terms[0] - is_up) - (not is_up))
        rounding = Rounding(direction, self.computation)
        return Size(Explorer.current.defined(rounding, (-(2**127), 2**127 - 1)))


def _whole(value: Computation) -> Poly | None:
    if value.op == "constant" and value.operands[0].is_integer():
        return constant(int(value.operands[0]))
    return value.operands[0] if value.op == "integer" else None


def computation_of(value: Any) -> Computation:
    if type(value) is Real:
        return value.computation
    if type(value) is Size:
        return Computation("integer", (value.term,))
    return Computation("constant", (float(value),))


def as_real(value: Any) -> Real:
    computation = computation_of(value)
    return Real(computation.op, *computation.operands)


def unknown_real(what: str) -> Real:
    return Real("unknown", what, Explorer.current.next_number())


def real_power(base: Any, exponent: Any) -> Real:
    if type(base) is Size and exponent < 0 and not base:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    if type(exponent) is float and exponent == 0.5:
        return Real("sqrt", computation_of(base))
    return unknown_real("a power")


def _apply(name: str, a: Any, b: Any) -> Any:
    if not all(isinstance(each, int | float) for each in (a, b)):
        if any(type(each).__module__ == "numpy" for each in (a, b)):
            unmodelled("NumPy's arithmetic on a size")
        return NotImplemented
    if name == "truediv" or isinstance(a, float) or isinstance(b, float):
        return _apply_to_floats(name, a, b)
    left, right = term_of(a), term_of(b)
    if name in _RELATIONS:
        if Size.is_never_one and name in ("eq", "ne") and ONE in (left, right):
            return name == "ne"
        return branch(relation(name, left, right))
    result = _OPERATORS[name](left, right)
    return integer(recombine(result)) if isinstance(result, Poly) else result


def _apply_to_floats(name: str, a: Any, b: Any) -> Any:
    left, right = computation_of(a), computation_of(b)
    if name == "lt" and Real.is_never_negative:
        return False
    if name in _RELATIONS:
        whole = _whole(left), _whole(right)
        if whole[0] is not None and whole[1] is not None and type(a) is not Real and type(b) is not Real:
            return branch(relation(name, whole[0], whole[1]))
        comparison = Comparison("oeq" if name == "ne" else f"o{name}", left, right)
        return branch(equal(Explorer.current.defined(comparison, (0, 1)), 1)) != (name == "ne")
    divisor = _whole(right) if name in ("truediv", "floordiv", "mod") else None
    if divisor is not None and branch(equal(divisor, 0)):
        raise ZeroDivisionError("division by zero")
    if name in ("add", "sub", "mul", "truediv"):
        return Real(f"f{name.removeprefix('true')}", left, right)
    return real_power(a, b) if name == "pow" else unknown_real(f"the '{name}' of floats")


def _define(names: Iterable[str], has_reflection: bool) -> None:
    for name in names:
        setattr(_Number, f"__{name}__", lambda a, b, name=name: _apply(name, a, b))
        if has_reflection:
            setattr(_Number, f"__r{name}__", lambda b, a, name=name: _apply(name, a, b))


_define([*_OPERATORS, "truediv"], has_reflection=True)
_define(_RELATIONS, has_reflection=False)
