"""Stands in for a value in some other thread, by the bounds that it has in every thread that gets here."""

from __future__ import annotations

from verifier.decide.uniform_bounds import uniform_bounds
from verifier.execute.machine import Machine
from verifier.terms.formulas import at_most
from verifier.trace.axioms import Axiom
from verifier.trace.values import Int, number


def within_its_bounds(m: Machine, value: Int, reason: str) -> Int | int | None:
    """None for a value that may have wrapped."""
    if value.losses or not value.fits:
        return None
    other = m.unknown(m.path.range(value.term), reason, data=True)
    for limit in uniform_bounds(m.path, value.term):
        m.assume(Axiom.SHUFFLE_BOUND, at_most(other, limit))
    return number(value.bits, other, value.fits)
