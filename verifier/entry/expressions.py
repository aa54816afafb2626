"""Turns a spec's expressions into terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.entry import tuning
from verifier.spec import Expression
from verifier.spec.expressions import FUNCTIONS, error_in
from verifier.spec.fold import Fold, SyntaxTree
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

_COMPARISONS: dict[str, Callable[[Poly, Poly], Formula]] = {
    "==": equal,
    "!=": lambda a, b: ~equal(a, b),
    "<": less,
    "<=": at_most,
    ">": lambda a, b: less(b, a),
    ">=": lambda a, b: at_most(b, a),
}


class PartialNumber(NamedTuple):
    value: Poly
    is_defined: Formula = TRUE  # false where it divides by zero


class _PartialCondition(NamedTuple):
    holds: Formula
    is_defined: Formula


class _TooLarge(Exception):
    pass


class Translator(Fold[PartialNumber | _PartialCondition]):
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

    def _condition(self, tree: SyntaxTree) -> _PartialCondition:
        meaning = self.fold(tree)
        if isinstance(meaning, PartialNumber):
            return _PartialCondition(~equal(meaning.value, 0), meaning.is_defined)
        return meaning

    def _number(self, tree: SyntaxTree) -> PartialNumber:
        meaning = self.fold(tree)
        if isinstance(meaning, _PartialCondition):
            return PartialNumber(choose(meaning.holds, 1, 0), meaning.is_defined)
        return meaning

    def constant(self, value: int) -> PartialNumber:
        return PartialNumber(constant(value))

    def apply(self, operator: str, operands: Sequence[SyntaxTree]) -> PartialNumber:
        numbers = list(map(self._number, operands))
        values, defined = [each.value for each in numbers], [each.is_defined for each in numbers]
        if operator in ("neg", "pos"):
            return PartialNumber(-values[0] if operator == "neg" else values[0], defined[0])
        if operator in FUNCTIONS:
            value, is_defined = self._call(operator, values)
            return PartialNumber(value, all_of((is_defined, *defined)))
        value, is_defined = self._arithmetic(operator, *values)
        return PartialNumber(value, all_of((*defined, is_defined)))

    def compare(self, relations: Sequence[str], operands: Sequence[SyntaxTree]) -> _PartialCondition:
        pairs = zip(relations, pairwise(list(map(self._number, operands))), strict=True)
        tests = [
            _PartialCondition(_COMPARISONS[relation](a.value, b.value), a.is_defined & b.is_defined)
            for relation, (a, b) in pairs
        ]
        return _in_turn(tests, True)

    def connect(self, is_and: bool, operands: Sequence[SyntaxTree]) -> _PartialCondition:
        return _in_turn(list(map(self._condition, operands)), is_and)

    def negate(self, operand: SyntaxTree) -> _PartialCondition:
        holds, is_defined = self._condition(operand)
        return _PartialCondition(~holds, is_defined)

    def choose(self, test: SyntaxTree, body: SyntaxTree, other: SyntaxTree) -> PartialNumber:
        (holds, is_defined), a, b = self._condition(test), self._number(body), self._number(other)
        return PartialNumber(
            choose(holds, a.value, b.value), is_defined & select(holds, a.is_defined, b.is_defined)
        )

    def name(self, name: str) -> PartialNumber:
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

    def _arithmetic(self, operator: str, a: Poly, b: Poly) -> PartialNumber:
        match operator:
            case "+":
                return PartialNumber(a + b)
            case "-":
                return PartialNumber(a - b)
            case "*":
                return PartialNumber(_product(a, b))
            case "**":
                return self._power(a, b)
        return self._divide(a, b, operator == "%")

    def _divide(self, a: Poly, b: Poly, is_remainder: bool) -> PartialNumber:
        if self._decided(at_most(1, b)) is TRUE:
            return PartialNumber(modulo(a, b) if is_remainder else divide(a, b))
        arms = (modulo(a, b), -modulo(-a, -b)) if is_remainder else (divide(a, b), divide(-a, -b))
        return PartialNumber(choose(self._decided(at_most(0, b)), *arms), ~equal(b, 0))

    def _power(self, base: Poly, exponent: Poly) -> PartialNumber:
        low, high = self._path.range(exponent)
        if exponent.value is None and high > tuning.MAX_SYMBOLIC_EXPONENT:
            raise _TooLarge(
                f"first bound this exponent in 'assume', to at most {tuning.MAX_SYMBOLIC_EXPONENT}"
            )
        if base.value is not None and low == high >= 0:
            return PartialNumber(constant(base.value**low))
        result = power = ONE
        for each in range(1, high + 1):
            power = _product(power, base)
            result = choose(self._decided(at_most(each, exponent)), power, result)
        return PartialNumber(result, self._decided(within(0, exponent, high)))


def _product(a: Poly, b: Poly) -> Poly:
    if len(a.terms) * len(b.terms) > tuning.MAX_EXPRESSION_TERMS:
        raise _TooLarge(f"multiplied out, it has more than {tuning.MAX_EXPRESSION_TERMS} terms")
    return a * b


def _in_turn(parts: list[_PartialCondition], is_and: bool) -> _PartialCondition:
    """A part is evaluated, and so can be undefined, only if those before it leave the answer open."""
    is_open, is_defined = TRUE, TRUE
    for holds, defined in parts:
        is_defined &= implies(is_open, defined)
        is_open &= holds if is_and else ~holds
    return _PartialCondition(is_open if is_and else ~is_open, is_defined)
