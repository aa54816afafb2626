"""Eliminates variables from a system of integer conditions, with sympy.

Each variable in turn is solved for in every condition, and its tightest bound is put in its place.
What comes out is a term in the sizes for each, such as the last thread that passes `i < n`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy.solvers.solveset import NonlinearError

from verifier.repair.symbolic import SympyExpression, fraction_in, from_sympy, symbol_of, to_sympy
from verifier.terms import arena
from verifier.terms.atoms import Remainder, Variable
from verifier.terms.formulas import Comparison, Formula, compare, conjuncts
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model, contained

Solution = Mapping[Variable, Poly]


@dataclass(frozen=True)
class _System:
    inequalities: tuple[SympyExpression, ...]  # each is at least 0
    multiples: tuple[
        tuple[SympyExpression, SympyExpression], ...
    ]  # the first of each is a multiple of the second
    fault: tuple[SympyExpression, ...]  # the terms that decide it

    def with_values(self, values: Mapping[SympyExpression, SympyExpression]) -> _System:
        return _System(
            tuple(each.xreplace(values) for each in self.inequalities),
            tuple((a.xreplace(values), b.xreplace(values)) for a, b in self.multiples),
            tuple(each.xreplace(values) for each in self.fault),
        )


def solutions(
    conditions: Iterable[Formula], fault: Iterable[Poly], order: Sequence[Variable], size: Model
) -> Iterator[Solution]:
    """Corners of the conditions, the greatest first. Which bound is the tightest is judged at `size`."""
    inequalities, multiples = [], []
    for part in (part for each in conditions for part in conjuncts(each)):
        if not isinstance(part, Comparison) or part.relation == "!=" or contained(part).isdisjoint(order):
            continue
        remainder = part.varying.atom
        if part.relation == "==" and isinstance(remainder, Remainder):
            pair = remainder.dividend + part.poly.offset, remainder.divisor
            multiples.append((to_sympy(pair[0], order), to_sympy(pair[1], order)))
        else:
            expression = to_sympy(part.poly, order)
            inequalities += [expression, -expression] if part.relation == "==" else [expression]
    system = _System(tuple(inequalities), tuple(multiples), tuple(to_sympy(each, order) for each in fault))
    for values in _corners(system, order, size):
        yield dict(zip(order, map(from_sympy, values), strict=True))


def _corners(
    system: _System, order: Sequence[Variable], size: Model
) -> Iterator[tuple[SympyExpression, ...]]:
    if not order:
        yield ()
        return
    variable, *later = order
    symbol, unknowns = symbol_of(variable), {symbol_of(each) for each in order}
    # A block is bounded by its first thread; the thread is then bounded within that block.
    relaxed = system.with_values({symbol_of(each): sympy.S.Zero for each in later if each.range[0] == 0})
    for is_upper in (True, False) if any(each.has(symbol) for each in system.fault) else (False,):
        value = _tightest(relaxed, variable, unknowns, is_upper, size)
        for rest in _corners(system.with_values({symbol: value}), later, size):
            yield value, *rest


def _tightest(
    system: _System, variable: Variable, unknowns: set[SympyExpression], is_upper: bool, size: Model
) -> SympyExpression:
    symbol, sign = symbol_of(variable), -1 if is_upper else 1
    bounds = []
    for inequality in system.inequalities:
        if inequality.free_symbols & unknowns == {symbol}:
            slope, rest = _linear(_without_floors(inequality, symbol), symbol)
            if sign * size.value(from_sympy(slope)) > 0:
                bounds.append(-sign * sympy.floor(rest / (sign * slope)))
    bounds.append(sympy.Integer(variable.range[is_upper]))
    bound = min(bounds, key=lambda each: (-sign * size.value(from_sympy(each)), each.is_Integer))
    for multiple, modulus in system.multiples:
        is_own = multiple.free_symbols & unknowns == {symbol} and not modulus.free_symbols & unknowns
        slope, rest = _linear(multiple, symbol)
        if is_own and slope == 1 and modulus != 0:
            bound = -sign * modulus * sympy.floor(-sign * (bound + rest) / modulus) - rest
    return bound


def _linear(expression: SympyExpression, symbol: SympyExpression) -> tuple[SympyExpression, SympyExpression]:
    """`(a, b)` where the expression is `a * symbol + b`; zeros where it is not, or divides by zero."""
    if not expression.has(sympy.zoo, sympy.nan):
        try:
            slope, negated = sympy.linear_eq_to_matrix([expression], [symbol])
            return slope[0], -negated[0]
        except NonlinearError:
            pass
    return sympy.S.Zero, sympy.S.Zero


def _without_floors(inequality: SympyExpression, symbol: SympyExpression | None = None) -> SympyExpression:
    """`p / d >= r` as `p >= r * d`, and `p / d <= r` likewise, for quotients that hold the symbol."""
    for term in sympy.Add.make_args(inequality):
        sign, quotient = term.as_coeff_Mul()
        rest = inequality - term
        is_wanted = isinstance(quotient, sympy.floor) and (symbol is None or quotient.has(symbol))
        if is_wanted and abs(sign) == 1 and not rest.has(quotient):
            p, d = fraction_in(quotient)
            return _without_floors(sympy.expand(p + rest * d if sign > 0 else rest * d + d - 1 - p), symbol)
    return inequality


@arena.memoised
def without_quotients(literal: Comparison) -> Formula:
    """The same comparison with its quotients multiplied out. Each divisor is taken to be positive."""
    if literal.relation != ">=":
        return literal
    variables = [each for each in contained(literal) if isinstance(each, Variable)]
    expression = to_sympy(literal.poly, variables)
    plain = _without_floors(expression)
    return literal if plain is expression else compare(">=", from_sympy(plain))
