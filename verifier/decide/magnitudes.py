"""Proves that a polynomial is far below a limit, by the sizes that bound each of its factors.

This ignores signs and cancellation, so it suits a 64-bit product that is no larger than some buffer.
"""

from __future__ import annotations

from functools import cache

from verifier.decide import tuning
from verifier.decide.reasoner import Reasoner
from verifier.decide.scope import Scope
from verifier.terms.atoms import Quotient, Remainder, Variable, arms
from verifier.terms.formulas import Comparison, Formula
from verifier.terms.polynomial import Atom, Monomial, Poly, constant, polynomial


def is_far_below(reasoner: Reasoner, scope: Scope, goal: Formula) -> bool:
    """p + limit >= 0, where |p| <= limit."""
    if not isinstance(goal, Comparison) or goal.relation != ">=":
        return False
    limit = goal.poly.offset
    return (
        limit >= tuning.LEAST_MAGNITUDE_LIMIT
        and scope.range(Magnitudes(reasoner, scope).of_poly(goal.varying))[1] <= limit
    )


class Magnitudes:
    """Bounds on absolute values. Each has no negative coefficient, and no atom that can be negative."""

    def __init__(self, reasoner: Reasoner, scope: Scope) -> None:
        self._reasoner, self._scope = reasoner, scope
        self.of_poly, self.of_atom = cache(self._of_poly), cache(self._of_atom)

    def _of_poly(self, poly: Poly) -> Poly:
        """|a + b| <= |a| + |b| and |a*b| == |a|*|b|."""
        terms = without_negative_terms(self._reasoner, self._scope, poly)
        result = polynomial({m: abs(c) for m, c in terms.items()}).replace(self.of_atom)
        is_short = len(result.terms) <= tuning.MAX_MAGNITUDE_TERMS
        return result if is_short else constant(self._scope.range(result)[1])

    def _of_atom(self, atom: Atom) -> Poly:
        """|a / d| <= |a|, |a % d| <= |d| and |a if c else b| <= max(|a|, |b|)."""
        low, high = self._scope.atom_range(atom.id)
        if max(-low, high) > tuning.SMALL_MAGNITUDE:
            if isinstance(atom, Variable) and low >= 0 and not atom.level:
                return atom.poly
            if isinstance(atom, Quotient | Remainder):
                return self.of_poly(atom.dividend if isinstance(atom, Quotient) else atom.divisor)
            if cases := arms(atom):
                return termwise_maximum(self.of_poly(cases[1]), self.of_poly(cases[2]))
        return constant(max(-low, high))


def without_negative_terms(reasoner: Reasoner, scope: Scope, poly: Poly) -> dict[Monomial, int]:
    """|a + b| <= |a|, where a + b >= 0 and b <= 0."""
    if len(poly.terms) > 1 and reasoner.quickly_nonnegative(scope, poly):
        return {m: c for m, c in poly.terms.items() if scope.range(polynomial({m: c}))[1] > 0}
    return poly.terms


def termwise_maximum(a: Poly, b: Poly) -> Poly:
    """max(s*x + t*y, u*x + v*y) <= max(s, u)*x + max(t, v)*y, where nothing is negative."""
    return polynomial({m: max(a.terms.get(m, 0), b.terms.get(m, 0)) for m in a.terms | b.terms})
