"""Upper bounds on a term that hold in every thread and iteration that takes a path."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.decide import tuning
from verifier.decide.path import PathCondition
from verifier.decide.search.uniform_limits import uniform_limits
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import Poly


def uniform_bounds(path: PathCondition, term: Poly) -> Iterator[Poly]:
    """The guessed limits that can be proved."""
    for limit in uniform_limits(path.scope, term)[: tuning.MAX_UNIFORM_BOUNDS]:
        if path.proves(at_most(term, limit), tuning.UNIFORM_BOUND_STEPS):
            yield limit
