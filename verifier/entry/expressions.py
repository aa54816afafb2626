"""Turns a spec's expressions into terms."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.spec import Expression
from verifier.spec.expressions import error_in, name_of
from verifier.terms.atoms import choose, divide, maximum, minimum, modulo
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    at_most,
    equal,
    implies,
    less,
    select,
    within,
)
from verifier.terms.polynomial import ONE, Poly, constant

_MAX_SYMBOLIC_EXPONENT = 128
_MAX_TERMS = 5000
_COMPARISONS: dict[type[ast.cmpop], Callable[[Poly, Poly], Formula]] = {
    ast.Eq: equal,
    ast.NotEq: lambda a, b: ~equal(a, b),
    ast.Lt: less,
    ast.LtE: at_most,
    ast.Gt: lambda a, b: less(b, a),
    ast.GtE: lambda a, b: at_most(b, a),
}


class PartialNumber(NamedTuple):
    value: Poly
    is_defined: Formula = TRUE  # false where it divides by zero


class _TooLarge(Exception):
    pass


class Translator:
    """What the path proves makes the terms simpler, so they are right only on that path."""

    def __init__(
        self, path: PathCondition, names: Mapping[str, Poly], lets: Mapping[str, Expression]
    ) -> None:
        self._path, self._names, self._lets = path, names, lets
        self._defined: dict[str, PartialNumber] = {}
        self.used: set[str] = set()

    def number(self, expression: Expression) -> PartialNumber:
        try:
            return self._number(expression.tree)
        except _TooLarge as error:
            raise error_in(expression, str(error)) from None

    def condition(self, expression: Expression) -> Formula:
        """It does not hold where it is undefined."""
        try:
            holds, is_defined = self._condition(expression.tree)
        except _TooLarge as error:
            raise error_in(expression, str(error)) from None
        return is_defined & holds

    def _condition(self, node: ast.expr) -> tuple[Formula, Formula]:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                holds, is_defined = self._condition(operand)
                return ~holds, is_defined
            case ast.BoolOp(op, values):
                return _in_turn(list(map(self._condition, values)), isinstance(op, ast.And))
            case ast.Compare(first, comparisons, rest):
                numbers = [self._number(each) for each in (first, *rest)]
                pairs = zip(comparisons, numbers, numbers[1:], strict=False)
                tests = [
                    (_COMPARISONS[type(op)](a.value, b.value), a.is_defined & b.is_defined)
                    for op, a, b in pairs
                ]
                return _in_turn(tests, True)
        value, is_defined = self._number(node)
        return ~equal(value, 0), is_defined

    def _number(self, node: ast.expr) -> PartialNumber:
        match node:
            case ast.Constant(value=int(literal)):
                return PartialNumber(constant(literal))
            case ast.Name() | ast.Attribute():
                return self._name(name_of(node))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as op, operand):
                value, is_defined = self._number(operand)
                return PartialNumber(-value if isinstance(op, ast.USub) else value, is_defined)
            case ast.BinOp(left, op, right):
                a, b = self._number(left), self._number(right)
                value, is_defined = self._arithmetic(op, a.value, b.value)
                return PartialNumber(value, all_of((a.is_defined, b.is_defined, is_defined)))
            case ast.IfExp(test, body, other):
                (holds, is_defined), a, b = self._condition(test), self._number(body), self._number(other)
                return PartialNumber(
                    choose(holds, a.value, b.value), is_defined & select(holds, a.is_defined, b.is_defined)
                )
            case ast.Call(ast.Name(id=function), arguments):
                numbers = list(map(self._number, arguments))
                value, is_defined = self._call(function, [each.value for each in numbers])
                return PartialNumber(value, all_of((is_defined, *(each.is_defined for each in numbers))))
        holds, is_defined = self._condition(node)
        return PartialNumber(choose(holds, 1, 0), is_defined)

    def _name(self, name: str) -> PartialNumber:
        self.used.add(name)
        if name in self._names:
            return PartialNumber(self._names[name])
        if name not in self._defined:
            self._defined[name] = self._number(self._lets[name].tree)
        return self._defined[name]

    def _call(self, function: str, values: list[Poly]) -> PartialNumber:
        if function == "cdiv":
            a, b = values
            return self._divide(choose(self._decided(at_most(1, b)), a + b - 1, a + b + 1), b, False)
        if function == "abs":
            function, values = "max", [values[0], -values[0]]

        def pick(a: Poly, b: Poly) -> Poly:
            for winner, loser in ((a, b), (b, a)):
                if self._path.proves(at_most(loser, winner) if function == "max" else at_most(winner, loser)):
                    return winner
            return maximum(a, b) if function == "max" else minimum(a, b)

        return PartialNumber(reduce(pick, values))

    def _decided(self, formula: Formula) -> Formula:
        return TRUE if self._path.proves(formula) else FALSE if self._path.proves(~formula) else formula

    def _arithmetic(self, op: ast.operator, a: Poly, b: Poly) -> PartialNumber:
        match op:
            case ast.Add():
                return PartialNumber(a + b)
            case ast.Sub():
                return PartialNumber(a - b)
            case ast.Mult():
                return PartialNumber(_product(a, b))
            case ast.Pow():
                return self._power(a, b)
        return self._divide(a, b, isinstance(op, ast.Mod))

    def _divide(self, a: Poly, b: Poly, is_remainder: bool) -> PartialNumber:
        if self._decided(at_most(1, b)) is TRUE:
            return PartialNumber(modulo(a, b) if is_remainder else divide(a, b))
        arms = (modulo(a, b), -modulo(-a, -b)) if is_remainder else (divide(a, b), divide(-a, -b))
        return PartialNumber(choose(self._decided(at_most(0, b)), *arms), ~equal(b, 0))

    def _power(self, base: Poly, exponent: Poly) -> PartialNumber:
        low, high = self._path.range(exponent)
        if exponent.value is None and high > _MAX_SYMBOLIC_EXPONENT:
            raise _TooLarge(f"first bound this exponent in 'assume', to at most {_MAX_SYMBOLIC_EXPONENT}")
        if base.value is not None and low == high >= 0:
            return PartialNumber(constant(base.value**low))
        result = power = ONE
        for each in range(1, high + 1):
            power = _product(power, base)
            result = choose(self._decided(at_most(each, exponent)), power, result)
        return PartialNumber(result, self._decided(within(0, exponent, high)))


def _product(a: Poly, b: Poly) -> Poly:
    if len(a.terms) * len(b.terms) > _MAX_TERMS:
        raise _TooLarge(f"multiplied out, it has more than {_MAX_TERMS} terms")
    return a * b


def _in_turn(parts: list[tuple[Formula, Formula]], is_and: bool) -> tuple[Formula, Formula]:
    """A part is evaluated, and so can be undefined, only if those before it leave the answer open."""
    is_open, is_defined = TRUE, TRUE
    for holds, defined in parts:
        is_defined &= implies(is_open, defined)
        is_open &= holds if is_and else ~holds
    return is_open if is_and else ~is_open, is_defined
