"""Splits a goal into cases, and proves each by bounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from verifier.decide.reasoner import Reasoner, Simplifier, alternatives
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.terms.atoms import Variable, arms
from verifier.terms.formulas import Choice, Formula, equal, table_rows
from verifier.terms.traversal import atoms_in, contained

_CASE_STEPS = 200
_MAX_CASES = 150
_STEPS_A_CASE = 50
_MAX_SPLIT_DEPTH = 5
_SMALL_RANGE = 64

Assumptions = tuple[Formula, ...]


class Cases:
    """Splits a goal on disjunctions, choices and small ranges, and proves the cases by bounds."""

    def __init__(self, reasoner: Reasoner, facts: Sequence[Formula], limit: int = _MAX_CASES) -> None:
        self._reasoner, self._facts = reasoner, facts
        self._remaining, self._last_step = limit, reasoner.steps + limit * _STEPS_A_CASE

    def unproved(
        self, scope: Scope, goal: Formula, case: Assumptions = (), depth: int = 0
    ) -> list[Assumptions]:
        reasoner = self._reasoner
        self._remaining -= 1
        if reasoner.steps > self._last_step:
            return [case]
        if case and reasoner.proves(scope, goal, _CASE_STEPS):
            return []
        scope, simple = self._simplify(scope, goal)
        if reasoner.proves(scope, simple, _CASE_STEPS):
            return []
        failing = reasoner.assume(scope, ~simple)
        if failing is IMPOSSIBLE:
            return []
        sides = self._split(failing, simple) if self._remaining > 0 and depth < _MAX_SPLIT_DEPTH else ()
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

    def _split(self, scope: Scope, goal: Formula) -> Sequence[Formula]:
        inside = contained(goal)
        near = set(inside)
        for atom in sorted(inside, key=hash, reverse=True):
            for fact in scope.facts.get(atom.id, ()) if atom.level else ():
                near |= contained(fact)
        opened = [fact for fact in scope.open if fact.top in {atom.id for atom in near}]
        if loops := [fact for fact in opened if fact.top in {atom.id for atom in inside if atom.level}]:
            return alternatives(max(loops, key=lambda fact: fact.top))
        for atoms in (inside, near):
            picks = [
                a for a in sorted(atoms, key=hash) if arms(a) and self._reasoner.resolve(scope, a) is None
            ]
            if tables := [atom for atom in picks if isinstance(atom, Choice) and atom.is_table]:
                return [condition for condition, _ in table_rows(tables[-1])]
            if picks:
                votes = Counter(cases[0] for atom in picks if (cases := arms(atom)))
                condition = votes.most_common(1)[0][0]
                return condition, ~condition
        if opened := opened or [fact for fact in scope.open if contained(fact) & near]:
            return alternatives(max(opened, key=lambda fact: fact.top))
        for atom in atoms_in([goal]):
            low, high = scope.atom_range(atom.id)
            if isinstance(atom, Variable) and 0 < high - low < _SMALL_RANGE and _multiplies(atom, goal):
                return [equal(atom.poly, value) for value in range(low, high + 1)]
        return ()


def _multiplies(variable: Variable, goal: Formula) -> bool:
    polys = [operand for atom in contained(goal) for operand in atom.operands()]
    return any(variable.id in poly.atom_ids() for poly in polys) or not variable.level
