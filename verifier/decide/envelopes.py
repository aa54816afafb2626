"""Proves that a long index fits its type, by an envelope: a polynomial in the sizes that is no less.

There is no search. Each digit is replaced by its greatest value, and each product of sizes by its limit. That
suits the offsets of a tiled kernel, which are too many and too long for the prover.
"""

from __future__ import annotations

from collections import Counter
from math import prod
from typing import NamedTuple

from verifier.decide import tuning
from verifier.decide.scope import Scope
from verifier.terms.atoms import Division, Quotient, Variable
from verifier.terms.formulas import Comparison, Formula, is_table
from verifier.terms.polynomial import (
    ATOMS,
    LAST_OF_THE_SIZES,
    ONE,
    ZERO,
    Monomial,
    Poly,
    constant,
    level_of,
    polynomial,
)


class Ratio(NamedTuple):
    """`above / below`. Their atoms are never negative, and `below` is one term that is at least 1."""

    above: Poly
    below: Poly = ONE

    def plus(self, other: Ratio) -> Ratio:
        if self.below is other.below:
            return Ratio(self.above + other.above, self.below)
        return Ratio(self.above * other.below + other.above * self.below, self.below * other.below)

    def times(self, other: Ratio) -> Ratio:
        return Ratio(self.above * other.above, self.below * other.below)


def fits_its_envelope(scope: Scope, goal: Formula) -> bool:
    """limit - p >= 0, where p is at most an envelope that is at most the limit."""
    if not isinstance(goal, Comparison) or goal.relation != ">=":
        return False
    limit = goal.poly.offset
    if limit < tuning.LEAST_MAGNITUDE_LIMIT or max(map(len, goal.poly.terms)) < 2:
        return False
    return greatest(scope, -goal.varying) <= limit


def greatest(scope: Scope, poly: Poly) -> int:
    """A number that the polynomial does not exceed where the facts hold."""
    return sum(_greatest_term(scope, term) for term in _terms(_tightened(scope, poly)))


def _terms(poly: Poly) -> list[Poly]:
    return [polynomial({monomial: coefficient}) for monomial, coefficient in poly.terms.items()]


def _greatest_term(scope: Scope, term: Poly) -> int:
    """t / (c*a*b) <= t / c, where t >= 0 and a, b >= 1."""
    scope = scope.owner(term.top)
    if term not in scope.cache.greatest:
        above, below = _of_term(scope, term)
        ((divisors, scale),) = below.terms.items()
        sizes = scope.owner(LAST_OF_THE_SIZES)
        most = sum(
            coefficient * _limit_of(sizes, tuple((Counter(monomial) - Counter(divisors)).elements()))
            for monomial, coefficient in above.terms.items()
            if coefficient > 0
        )
        scope.cache.greatest[term] = min(most // scale, scope.range(term)[1])
    return scope.cache.greatest[term]


def _tightened(scope: Scope, poly: Poly) -> Poly:
    """p <= p + c*f, for a fact f >= 0 and c >= 0. It takes those that put sizes for whole parts of p."""
    for atom in poly.atoms():
        times, degree, _ = poly.split(atom.id)
        if not atom.level or degree != 1 or level_of(times.top) or scope.range(times)[0] < 0:
            continue
        for fact in scope.inequalities(atom.id):
            if fact.split(atom.id)[0].value == -1 and fact.offset < tuning.TYPE_LIMIT:
                rest = poly + fact * times
                is_symbolic = len(_moving(fact)) < len(fact.terms) - (fact.offset != 0)
                if is_symbolic and len(_moving(rest)) <= len(_moving(poly)) - len(_moving(fact)):
                    poly = rest
                    break
    return poly


def _moving(poly: Poly) -> list[Monomial]:
    return [monomial for monomial in poly.terms if monomial and level_of(monomial[0])]


def _of_poly(scope: Scope, poly: Poly) -> Ratio:
    envelope = Ratio(ZERO)
    for term in _terms(_tightened(scope, poly)):
        envelope = envelope.plus(_of_term(scope, term))
    return envelope


def _of_term(scope: Scope, term: Poly) -> Ratio:
    """c*a*b <= c*A*B, where 0 <= a <= A, 0 <= b <= B and c >= 0."""
    ((monomial, coefficient),) = term.terms.items()
    if coefficient < 0 or any(scope.atom_range(factor)[0] < 0 for factor in monomial):
        return Ratio(constant(scope.range(term)[1]))
    envelope = Ratio(constant(coefficient))
    for factor in monomial:
        envelope = envelope.times(_of_atom(scope.owner(factor), factor))
    return envelope


def _of_atom(scope: Scope, atom_id: int) -> Ratio:
    """a / d <= A / d, where a <= A and d >= 1. The atom is not negative."""
    if atom_id not in scope.cache.envelopes:
        atom, most = ATOMS[atom_id], scope.atom_range(atom_id)[1]
        found = Ratio(constant(most))
        if not atom.level and isinstance(atom, Variable):
            found = Ratio(atom.poly)
        elif most <= tuning.SMALL_RANGE or (isinstance(atom, Quotient) and is_table(atom.dividend)):
            pass
        elif (tighter := _tightened(scope, atom.poly)) is not atom.poly:
            found = _of_poly(scope, tighter)
        elif end := _end_of(scope, atom.poly):
            found = _of_poly(scope, end - 1)
        elif isinstance(atom, Quotient) and (least := scope.range(atom.divisor)[0]) >= 1:
            divisor = atom.divisor if _is_plain_product(scope, atom.divisor) else constant(least)
            found = _of_poly(scope, atom.dividend).times(Ratio(ONE, divisor))
        scope.cache.envelopes[atom_id] = found
    return Ratio(*scope.cache.envelopes[atom_id])


def _end_of(scope: Scope, digit: Poly) -> Poly | None:
    """a % d < d, and a / d < e where a < d*e, given d >= 1."""
    atom = digit.atom
    if not isinstance(atom, Division) or scope.range(atom.divisor)[0] < 1:
        return None
    if not isinstance(atom, Quotient):
        return atom.divisor
    end = _end_of(scope, atom.dividend)
    return end and end.exact_quotient(atom.divisor)


def _is_plain_product(scope: Scope, poly: Poly) -> bool:
    is_size = (isinstance(each, Variable) and not each.level for each in poly.atoms())
    return len(poly.terms) == 1 and all(is_size) and all(scope.atom_range(x)[0] >= 1 for x in poly.atom_ids())


def _limit_of(sizes: Scope, monomial: Monomial) -> int:
    """a*b <= (limit / least c) * (most b), where a*c <= limit, c >= 1 and nothing is negative."""
    own = Counter(monomial)

    def end(factors: Counter[int], side: int) -> int:
        return prod(sizes.atom_range(factor)[side] for factor in factors.elements())

    limits = (
        limit // least * end(own - other, 1)
        for other, limit in _stated_limits(sizes)
        if (least := end(other - own, 0)) >= 1
    )
    return min((end(own, 1), *limits))


def _stated_limits(sizes: Scope) -> list[tuple[Counter[int], int]]:
    """rest - c*m >= 0 gives m <= (most rest) / c, for a product m of atoms that are never negative."""
    if sizes.cache.product_limits is None:
        facts = (fact for top in sizes.facts for fact in sizes.inequalities(top))
        sizes.cache.product_limits = [
            (Counter(monomial), sizes.range(fact - polynomial({monomial: coefficient}))[1] // -coefficient)
            for fact in facts
            if len(fact.terms) <= tuning.MAX_MAGNITUDE_TERMS
            for monomial, coefficient in fact.terms.items()
            if coefficient < 0 and len(monomial) > 1 and all(sizes.atom_range(x)[0] >= 0 for x in monomial)
        ]
    return sizes.cache.product_limits
