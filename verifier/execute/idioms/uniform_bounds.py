"""Stands in for a value in some other thread, by the bounds that it has in every thread that gets here."""

from __future__ import annotations

from verifier.decide.search.uniform_limits import uniform_limits
from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.terms.formulas import at_most
from verifier.trace.axioms import Axiom
from verifier.trace.values import Int, number


def within_its_bounds(m: Machine, value: Int, reason: str) -> Int | int | None:
    """None for a value that may have wrapped."""
    if value.losses or not value.fits:
        return None
    other = m.unknown(m.path.range(value.term), reason, data=True)
    for limit in uniform_limits(m.path.scope, value.term)[: tuning.MAX_UNIFORM_BOUNDS]:
        if m.path.proves(at_most(value.term, limit), tuning.UNIFORM_BOUND_STEPS):
            m.assume(Axiom.SHUFFLE_BOUND, at_most(other, limit))
    return number(value.bits, other, value.fits)
