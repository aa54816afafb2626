"""Guesses the greatest value of a quotient, for the prover to check."""

from __future__ import annotations

from verifier.decide.scope import Bound
from verifier.terms.polynomial import ZERO, Poly, level_of, polynomial


def end_of_quotient(poly: Poly, coefficient: Poly, bound: Bound) -> Poly | None:
    """A guess for `i / 4` under `i < 4 * n`, where a loop's constant stride has left the division."""
    scale = bound.coefficient.exact_quotient(-coefficient)
    if scale is None or scale.top or scale.offset < 2:
        return None
    scaled = poly * scale + bound.poly
    fixed = polynomial({m: c for m, c in scaled.terms.items() if not m or not level_of(m[0])})
    whole, rest = (fixed - fixed.offset).divide(scale)
    return whole - -fixed.offset // scale.offset if whole.top and rest is ZERO else None
