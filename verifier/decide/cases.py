"""Splits a goal into cases, and proves each by bounds."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from verifier.decide import tuning
from verifier.decide.reasoner import Reasoner, alternatives
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.decide.search.splits import what_to_split
from verifier.decide.simplifier import Simplifier
from verifier.terms.atoms import arms
from verifier.terms.formulas import Choice, Formula, equal, table_rows
from verifier.terms.polynomial import Atom

Assumptions = tuple[Formula, ...]


class Cases:
    """Splits a goal on disjunctions, choices and small ranges, and proves the cases by bounds."""

    def __init__(self, reasoner: Reasoner, facts: Sequence[Formula], limit: int = tuning.MAX_CASES) -> None:
        self._reasoner, self._facts = reasoner, facts
        self._remaining, self._last_step = limit, reasoner.steps + limit * tuning.STEPS_A_CASE

    def unproved(
        self, scope: Scope, goal: Formula, case: Assumptions = (), depth: int = 0
    ) -> list[Assumptions]:
        """The cases in which the goal may still fail."""
        reasoner = self._reasoner
        self._remaining -= 1
        if reasoner.steps > self._last_step:
            return [case]
        if case and reasoner.proves(scope, goal, tuning.CASE_STEPS):
            return []
        scope, simple = self._simplify(scope, goal)
        if reasoner.proves(scope, simple, tuning.CASE_STEPS):
            return []
        failing = reasoner.assume(scope, ~simple)
        if failing is IMPOSSIBLE:
            return []
        may_split = self._remaining > 0 and depth < tuning.MAX_SPLIT_DEPTH
        subject = what_to_split(failing, simple, partial(reasoner.resolve, failing)) if may_split else None
        sides = cases_of(failing, subject) if subject else ()
        if not sides:
            return [case]
        found: list[Assumptions] = []
        for side in sides:
            inner = reasoner.assume(scope, side)
            if found and len(sides) == 2 and depth:
                found.append((*case, side))  # the solver is needed anyway
            elif inner is not IMPOSSIBLE:
                found += self.unproved(inner, simple, (*case, side), depth + 1)
        return found

    def _simplify(self, scope: Scope, goal: Formula) -> tuple[Scope, Formula]:
        """Restate the goal, and the facts too, so that they speak of the same simpler atoms."""
        simplifier = Simplifier(self._reasoner, scope)
        restated = [new for fact in self._facts if (new := simplifier.formula(fact)) is not fact]
        for fact in restated:
            scope = self._reasoner.assume(scope, fact)
        return scope, simplifier.formula(goal)


def cases_of(scope: Scope, subject: Formula | Atom) -> Sequence[Formula]:
    """Conditions of which one holds: a fact's alternatives, a choice's rows or arms, or an atom's values."""
    if isinstance(subject, Formula):
        return alternatives(subject) if subject in scope.open else ()
    if isinstance(subject, Choice) and subject.is_table:
        return [condition for condition, _ in table_rows(subject)]
    if cases := arms(subject):
        return cases[0], ~cases[0]
    low, high = scope.atom_range(subject.id)
    return [equal(subject.poly, value) for value in range(low, high + 1)]
