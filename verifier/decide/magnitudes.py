"""Proves that a polynomial is far below a limit, by the sizes that bound each of its factors.

This ignores signs and cancellation, so it suits a 64-bit product that is no larger than some buffer.
"""

from __future__ import annotations

from functools import cache

from verifier.decide.reasoner import Reasoner
from verifier.decide.scope import Scope
from verifier.terms.atoms import Quotient, Remainder, Variable, arms
from verifier.terms.formulas import Comparison, Formula
from verifier.terms.polynomial import Atom, Poly, constant, polynomial

_LEAST_LIMIT = 1 << 30
_SMALL = 1 << 10
_MAX_TERMS = 400


def is_far_below(reasoner: Reasoner, scope: Scope, goal: Formula) -> bool:
    if not isinstance(goal, Comparison) or goal.relation != ">=" or goal.poly.offset < _LEAST_LIMIT:
        return False

    @cache
    def of_poly(poly: Poly) -> Poly:
        """No less than its absolute value, and with no negative part."""
        terms = poly.terms
        if len(terms) > 1 and reasoner.quickly_nonnegative(scope, poly):
            terms = {m: c for m, c in terms.items() if scope.range(polynomial({m: c}))[1] > 0}
        result = polynomial({m: abs(c) for m, c in terms.items()}).replace(of_atom)
        return result if len(result.terms) <= _MAX_TERMS else constant(scope.range(result)[1])

    @cache
    def of_atom(atom: Atom) -> Poly:
        low, high = scope.atom_range(atom.id)
        if max(-low, high) > _SMALL:
            if isinstance(atom, Variable) and low >= 0 and not atom.level:
                return atom.poly
            if isinstance(atom, Quotient | Remainder):
                return of_poly(atom.dividend if isinstance(atom, Quotient) else atom.divisor)
            if cases := arms(atom):
                return _either(of_poly(cases[1]), of_poly(cases[2]))
        return constant(max(-low, high))

    return scope.range(of_poly(goal.varying))[1] <= goal.poly.offset


def _either(a: Poly, b: Poly) -> Poly:
    return polynomial({m: max(a.terms.get(m, 0), b.terms.get(m, 0)) for m in a.terms | b.terms})
