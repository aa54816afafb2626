"""Proves polynomial inequalities: applies rules to a goal until intervals settle what is left.

Every step is an implication, so a search that fails shows nothing.
"""

from __future__ import annotations

from abc import abstractmethod
from functools import partial

from verifier.decide import tuning
from verifier.decide.bounds import Bounds, is_known_bound
from verifier.decide.rules import Case, Equation, Known, Move, OneOf, Row, Subgoal
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.decide.search import ordering, samples
from verifier.decide.steps import OutOfSteps
from verifier.terms.formulas import Comparison, Connective, Formula, equal
from verifier.terms.polynomial import Poly, lowest_terms


class Prover(Bounds):
    def __init__(self) -> None:
        super().__init__()
        self.root = Scope()
        self.root.shows = self._regardless
        self._proved: dict[Poly, list[Scope]] = {}

    def forget(self) -> None:
        self._proved.clear()
        self.root.children.clear()
        self.root.cache.narrowed.clear()
        self.root.cache.refreshed = None

    @abstractmethod
    def assume(self, scope: Scope, formula: Formula) -> Scope: ...

    def _regardless(self, scope: Scope, poly: Poly) -> bool:
        return self._apart(tuning.SIDE_QUERY_STEPS, lambda: self.nonnegative(scope, poly))

    def holds(self, scope: Scope, formula: Formula) -> bool:
        """Whether the facts imply the formula. `a or b` holds if `b` does wherever `a` does not."""
        if scope is IMPOSSIBLE or scope.states(formula):
            return True
        if isinstance(formula, Comparison):
            poly = formula.poly
            if formula.relation == ">=":
                return self.nonnegative(scope, poly)
            if formula.relation == "==":
                return self.nonnegative(scope, poly) and self.nonnegative(scope, -poly)
            return self.nonnegative(scope, poly - 1) or self.nonnegative(scope, -poly - 1)
        assert isinstance(formula, Connective)
        if formula.is_and:
            return all(self.holds(scope, part) for part in formula.parts)
        if any(self.holds(scope, part) for part in formula.parts):
            return True
        bits, valid = samples.truths(scope, formula)
        if valid & ~bits or not formula.parts:
            return False
        *others, last = sorted(formula.parts, key=lambda part: part.top)
        for part in others:
            scope = self.assume(scope, ~part)
        return self.holds(scope, last) or self.assume(scope, ~last) is IMPOSSIBLE

    def nonnegative(self, scope: Scope, goal: Poly) -> bool:
        """Whether the facts imply `goal >= 0`."""
        low, high = goal.range
        if low >= 0 or scope is IMPOSSIBLE:
            return True
        if high < 0:
            return False
        goal = lowest_terms(goal)
        scope = scope.owner(goal.top)
        goals = scope.cache.goals
        known = goals.get(goal)
        if known is not None:
            return known
        low, high = scope.range(goal)
        if low >= 0 or any(scope.extends(earlier) for earlier in self._proved.get(goal, ())):
            goals[goal] = True
            return True
        if high >= 0 and self.steps >= self._limit:  # not even the samples are worth their cost then
            self.steps += 1
            raise OutOfSteps
        goals[goal] = False  # also ends a search that comes back to this goal
        if high < 0 or len(goal.terms) > tuning.MAX_GOAL_TERMS or samples.fails(scope, goal):
            return False
        try:
            self.steps += 1 + len(goal.terms) // tuning.TERMS_A_STEP
            if self.steps > self._limit:
                raise OutOfSteps
            proved = self._search(scope, goal)
        except OutOfSteps:
            del goals[goal]
            raise
        if proved:
            goals[goal] = True
            self._proved.setdefault(goal, []).append(scope)
        return proved

    def _search(self, scope: Scope, goal: Poly) -> bool:
        """Try each move with a share of the steps, so that a poor one cannot use them all up."""
        unfinished = []
        for move in ordering.moves(self, scope, goal):
            attempt = partial(self._follows, scope, goal, move)
            outcome = self._attempt(max((self._limit - self.steps) * 2 // 3, tuning.LEAST_SHARE), attempt)
            if outcome:
                return True
            if outcome is None:
                unfinished.append(attempt)
        return any(attempt() for attempt in unfinished)

    def _follows(self, scope: Scope, goal: Poly, move: Move) -> bool:
        return all(map(partial(self._shows, scope), move.subgoals(goal)))

    def _shows(self, scope: Scope, subgoal: Subgoal) -> bool:
        match subgoal:
            case Poly():
                return self.nonnegative(scope, subgoal)
            case Known():
                return is_known_bound(scope, subgoal.bound)
            case Equation():
                return self.resolve(scope, subgoal.atom) is subgoal.value
            case Row():
                return self.nonnegative(scope.with_only(subgoal.condition), subgoal.poly)
            case Case():
                return self._shows_case(scope, subgoal)
            case OneOf():
                return any(self.nonnegative(scope, poly) for poly in subgoal.polys)

    def _shows_case(self, scope: Scope, case: Case) -> bool:
        """Try without the case's premises, then with each more: assuming them is the costly part."""
        if self.nonnegative(scope, case.poly):
            return True
        is_side_question = self._detours or self._side_limit is not None
        inner = scope.with_only(case.condition) if is_side_question else self.assume(scope, case.condition)
        if self.nonnegative(inner, case.poly):
            return True
        if is_side_question or not scope.facts_on(case.atom.id):
            return False
        return self.nonnegative(self.assume(inner, equal(case.atom.poly, case.value)), case.poly)

    def is_digit(self, scope: Scope, radix: Poly, room: Poly) -> bool:
        """Whether `radix >= 1` and `room >= 0`, by a search with steps of its own."""
        digits, key = scope.cache.digits, (radix, room)
        if key not in digits:
            digits[key] = False  # also ends a search that comes back to this digit
            digits[key] = self._apart(
                tuning.DIGIT_STEPS,
                lambda: self.nonnegative(scope, radix - 1) and self.nonnegative(scope, room),
            )
        return digits[key]
