"""Gives a comparison the shape in which a person would write it: `(n - 1) * stride < length`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from verifier.repair.symbolic import SympyExpression, atom_of, from_sympy, to_sympy
from verifier.terms import arena
from verifier.terms.formulas import Comparison
from verifier.terms.polynomial import Atom, Poly, constant, polynomial


@dataclass(frozen=True)
class SumShape:
    added: tuple[Shape, ...]
    subtracted: tuple[Shape, ...]


@dataclass(frozen=True)
class ProductShape:
    factors: tuple[Shape, ...]


Shape = int | Atom | SumShape | ProductShape


_MIRRORED = {">=": "<=", ">": "<", "==": "==", "!=": "!="}


def sides(literal: Comparison) -> tuple[Poly, str, Poly]:
    """Sizes on both sides where the comparison has no limit in it; else the limit is on the right."""
    poly, operator = literal.poly, literal.relation
    positive = polynomial({m: c for m, c in poly.terms.items() if m and c > 0})
    negative = positive - (poly - poly.offset)
    if positive.top and negative.top and poly.offset in (0, -1 * (operator == ">=")):
        plain = positive, ">" if poly.offset else operator, negative
        return min([plain, *_isolations(literal)], key=lambda each: _length(each[0]) + _length(each[2]))
    leading = max(poly.terms, key=lambda m: (len(m), poly.terms[m] * poly.offset < 0))
    if poly.terms[leading] < 0:
        return negative - positive, _MIRRORED[operator], constant(poly.offset)
    limit = -poly.offset
    if operator == ">=" and limit > 0 and (limit - 1).bit_count() <= limit.bit_count():
        return positive - negative, ">", constant(limit - 1)
    return positive - negative, operator, constant(limit)


def _isolations(literal: Comparison) -> Iterator[tuple[Poly, str, Poly]]:
    """The sizes that stand alone go to one side, which lets the other be factored."""
    uses = Counter(factor for monomial in literal.poly.terms for factor in monomial)
    alone = {m: c for m, c in literal.poly.terms.items() if len(m) == 1 and uses[m[0]] == 1}
    for sign, operators in ((1, ("<=", "<")), (-1, (">=", ">"))) if literal.relation == ">=" else ():
        right = polynomial({m: c * sign for m, c in alone.items() if c * sign > 0})
        for strictness, operator in enumerate(operators) if right.top else ():
            yield right - (literal.poly + strictness) * sign, operator, right


def _length(part: Poly | Shape) -> int:
    """A size counts for more than a number does."""
    if isinstance(part, Poly):
        return _length(shape_of(part))
    if isinstance(part, SumShape):
        return sum(map(_length, (*(part.added or (0,)), *part.subtracted)))
    if isinstance(part, ProductShape):
        return sum(map(_length, part.factors))
    return 1 if isinstance(part, int) else 2 + sum(map(_length, part.operands()))


def factors_of(poly: Poly) -> list[Poly]:
    return [from_sympy(factor) for factor, _ in sympy.factor_list(to_sympy(poly))[1]]


@arena.memoised
def shape_of(poly: Poly) -> Shape:
    if poly.value is not None or poly.atom:
        return poly.atom or poly.offset
    return _shape(_shortest(to_sympy(poly)))


def _shortest(expression: SympyExpression) -> SympyExpression:
    """The least of three: as it is, factored, and with the commonest symbol collected."""
    if not expression.is_Add:
        return expression
    forms = [sympy.factor(expression)]
    symbol = max(
        sorted(expression.free_symbols, key=str), key=lambda x: sum(term.has(x) for term in expression.args)
    )
    rest, others = expression.as_independent(symbol, as_Add=True)
    if others.is_Add:
        forms.insert(0, symbol * _shortest(sympy.expand(others / symbol)) + _shortest(rest))
    return min([*forms, expression], key=sympy.count_ops)


def _shape(expression: SympyExpression) -> Shape:
    if expression.is_Integer:
        return int(expression)
    if expression.is_Symbol:
        return atom_of(expression)
    if expression.is_Pow:
        return ProductShape((_shape(expression.base),) * int(expression.exp))

    def ordered(parts: SympyExpression) -> list[SympyExpression]:
        """As the parameters are declared, and a number last."""
        return sorted(parts, key=lambda x: (x.is_number, sorted(atom_of(each).id for each in x.free_symbols)))

    if expression.is_Mul and not _is_negative(expression):
        shapes = (_shape(part) for part in ordered(expression.args))
        return ProductShape(
            tuple(f for s in shapes for f in (s.factors if isinstance(s, ProductShape) else (s,)))
        )
    terms = ordered(expression.args) if expression.is_Add else [expression]
    return SumShape(
        tuple(_shape(term) for term in terms if not _is_negative(term)),
        tuple(_shape(-term) for term in terms if _is_negative(term)),
    )


def _is_negative(term: SympyExpression) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)
