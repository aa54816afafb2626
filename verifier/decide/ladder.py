"""Decides one obligation, cheapest method first: bounds, probes, the solver, and cases of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from verifier.decide.path import Path
from verifier.decide.reasoner import Reasoner, Simplifier, alternatives
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.decide.search import Problem
from verifier.decide.solver import Answer
from verifier.terms.atoms import Variable, arms
from verifier.terms.formulas import Choice, Formula, all_of, conjuncts, equal, table_rows
from verifier.terms.polynomial import level_of
from verifier.terms.traversal import Model, atoms_in, contained

_DEEP_STEPS = 400
_CASE_STEPS = 200
_PROBES = 24
_MAX_CASES = 150
_QUICK_CASES = 8
_STEPS_A_CASE = 50
_MAX_SPLIT_DEPTH = 5
_SMALL_RANGE = 64

# Each rung: the solver's effort, its way of searching, and whether it is asked once for each case.
_QUICK_EFFORT = 50_000
_RUNGS = ((60_000, 0, True), (400_000, 1, False), (600_000, 2, False), (400_000, 1, True))
_LAST_RUNGS = ((4_000_000, 0, False), (4_000_000, 1, False))


def problem_at(path: Path, *formulas: Formula) -> Problem:
    """The values that reach a path and meet the formulas."""
    scope = path.scope if level_of(max(path.scope.facts)) else path.reasoner.refreshed(path.scope)
    for iteration in path.iterations():
        scope = path.reasoner.assume(scope, iteration.history)
    return Problem(path.reasoner, scope, path.facts()).restricted(*formulas)


def counterexample(path: Path, goal: Formula, thorough: bool = True, patient: bool = True) -> Model | Answer:
    """Values that reach the path and break the goal. `Answer.NONE` is a proof that there are none."""
    reasoner, problem, unknown = path.reasoner, problem_at(path), False
    for part in conjuncts(goal):
        if reasoner.proves(problem.scope, part):
            continue
        found = _counterexample(
            problem, part, (*_RUNGS, *_LAST_RUNGS[: 2 * patient]) if thorough else _RUNGS[:1]
        )
        if isinstance(found, Model):
            return found
        unknown |= found is Answer.UNKNOWN
    return Answer.UNKNOWN if unknown else Answer.NONE


def holds_by_cases(path: Path, goal: Formula) -> bool:
    """A second try with no solver, for a question that is asked while the code is executed."""
    reasoner, scope, key = path.reasoner, path.scope, ("cases", goal)
    if key not in scope.cache:
        problem = Problem(reasoner, scope, path.facts())
        parts = [part for part in conjuncts(goal) if not reasoner.proves(scope, part)]
        limit = _QUICK_CASES + 3 * sum(isinstance(atom, Choice) and atom.is_table for atom in contained(goal))
        scope.cache[key] = not any(problem.narrowed(~part).probe(_PROBES // 2) for part in parts) and all(
            not _Cases(reasoner, problem.formulas, limit).unproved(scope, part) for part in parts
        )
    return bool(scope.cache[key])


def _counterexample(
    problem: Problem, goal: Formula, rungs: Sequence[tuple[int, int, bool]]
) -> Model | Answer:
    if model := problem.narrowed(~goal).probe(_PROBES // 2):
        return model
    if problem.reasoner.proves(problem.scope, goal, _DEEP_STEPS):
        return Answer.NONE
    failing = problem.restricted(~goal)
    if failing.scope is IMPOSSIBLE:
        return Answer.NONE
    if model := failing.probe(_PROBES):
        return model
    if (found := failing.solve(_QUICK_EFFORT)) is not Answer.UNKNOWN:
        return found
    cases = _Cases(problem.reasoner, problem.formulas).unproved(problem.scope, goal)
    if not cases:
        return Answer.NONE
    parts = [failing.restricted(*case) for case in cases]
    for part in parts if cases != [()] else ():
        if model := part.probe(_PROBES // 3):
            return model
    for effort, attempt, by_case in rungs:
        if not by_case:
            found = failing.solve(effort, attempt=attempt)
            if found is not Answer.UNKNOWN:
                return found
        else:
            for part in list(parts):
                found = _simplified(part).solve(effort, attempt=attempt)
                if isinstance(found, Model) and failing.is_met(found):
                    return found
                if found is not Answer.NONE:
                    break
                parts.remove(part)
            if not parts:
                return Answer.NONE
        if effort == _RUNGS[0][0] and (model := failing.probe(10 * _PROBES)):
            return model
    return Answer.UNKNOWN


def _simplified(problem: Problem) -> Problem:
    """The same problem, without the choices that it decides. Conditions that decide them stay."""
    if problem.scope is IMPOSSIBLE:
        return problem
    formulas, scope = [], problem.reasoner.root
    ordered = sorted(problem.formulas, key=lambda formula: formula.top)
    for formula in ordered:
        formulas.append(Simplifier(problem.reasoner, scope).formula(formula))
        scope = problem.reasoner.assume(scope, formulas[-1])
        if scope is IMPOSSIBLE:
            break
    return Problem(problem.reasoner, scope, formulas)


Case = tuple[Formula, ...]


class _Cases:
    """Splits a goal on disjunctions, choices and small ranges, and proves the cases by bounds."""

    def __init__(self, reasoner: Reasoner, facts: Sequence[Formula], limit: int = _MAX_CASES) -> None:
        self._reasoner, self._facts = reasoner, facts
        self._remaining, self._last_step = limit, reasoner.steps + limit * _STEPS_A_CASE

    def unproved(self, scope: Scope, goal: Formula, case: Case = (), depth: int = 0) -> list[Case]:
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
        found: list[Case] = []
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


def satisfiable(path: Path, *formulas: Formula) -> Model | Answer:
    return counterexample(path, ~all_of(formulas))
