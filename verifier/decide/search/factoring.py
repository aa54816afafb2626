"""Guesses at the factors of polynomials. Whoever uses one multiplies it out again."""

from __future__ import annotations

from math import gcd, prod

from verifier.terms import arena
from verifier.terms.polynomial import ONE, Poly, constant, polynomial


@arena.memoised
def cofactors(a: Poly, b: Poly) -> tuple[Poly, Poly]:
    """Small `(u, v)` with `u * a == v * b`."""
    if (v := a.exact_quotient(b)) is not None:
        return ONE, v
    if (u := b.exact_quotient(a)) is not None:
        return u, ONE
    shared, others = [], list(b.common_factor())
    for factor in a.common_factor():
        if factor in others:
            others.remove(factor)
            shared.append(factor)
    common = polynomial({tuple(shared): gcd(*a.terms.values(), *b.terms.values())})
    u, v = b.divide(common)[0], a.divide(common)[0]
    scale = gcd(*u.terms.values())
    if scale > 1 and (whole := (v * scale).exact_quotient(u)) is not None:
        return constant(scale), whole
    return u, v


def factors_of(poly: Poly) -> tuple[Poly, ...]:
    """The factors that have an atom to themselves, a constant term and a constant multiple aside."""
    for atom in poly.atoms():
        coefficient, degree, _ = poly.split(atom.id)
        if degree == 1 and coefficient.top:
            others = _primitive(coefficient)
            factor, rest = poly.divide(others)
            inner = factors_of(others)
            if not rest.top:
                return _primitive(factor), *(inner if prod(inner, start=ONE) is others else (others,))
    return (_primitive(poly),) if poly.top else ()


def _primitive(poly: Poly) -> Poly:
    return poly.floor_scaled(gcd(*poly.terms.values()))
