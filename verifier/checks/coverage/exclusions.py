"""Checks that particular threads account for every size at which a proof of coverage fails.

The search for a witness proposes them: at each size that it tried, a thread touched the element or had
another fault.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verifier.checks import tuning
from verifier.decide import audit
from verifier.decide.ladder import problem_at
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition, branches
from verifier.terms.atoms import Application, Nature, Variable
from verifier.terms.formulas import FALSE, Formula, any_of
from verifier.terms.polynomial import constant
from verifier.terms.traversal import Substitution, atoms_in


class Exclusion(NamedTuple):
    """A thread in its first iterations, and an event that it may meet on a path."""

    path: PathCondition
    event: Formula
    thread: Mapping[Variable, int]

    def sizes(self) -> Formula:
        """Where this very thread surely meets the event."""
        formula = branches(self.path.steps()) & self.event
        is_exact = all(
            each.function.nature is Nature.COMPUTED
            for each in atoms_in([formula])
            if isinstance(each, Application)
        )
        is_first = all(self.thread.get(each.counter, 0) == 0 for each in self.path.iterations())
        is_in_range = all(
            variable.range[0] <= value <= variable.range[1] for variable, value in self.thread.items()
        )
        if not (is_exact and is_first and is_in_range):
            return FALSE
        return Substitution({variable: constant(value) for variable, value in self.thread.items()}).formula(
            formula
        )


def is_excluded(path: PathCondition, goal: Formula, exclusions: Sequence[Exclusion]) -> bool:
    """Whether the goal holds wherever none of these threads meets its event."""
    excused = goal | any_of(each.sizes() for each in exclusions)
    if not exclusions or problem_at(path, ~excused).solve(tuning.EXCLUSION_EFFORT) is not PROVED:
        return False
    if audit.is_recording():
        audit.record(path.facts(), excused, by_solver=True)
    return True
