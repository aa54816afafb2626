"""Path conditions: the conditions under which a place is reached, in the order in which they arose."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.decide import audit, tuning
from verifier.decide.reasoner import Reasoner
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.decide.simplifier import Simplifier
from verifier.terms import arena
from verifier.terms.atoms import Variable
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Formula,
    all_of,
    at_most,
    conjuncts,
    either,
    equal,
    implies,
    select,
    within,
)
from verifier.terms.polynomial import Poly, constant
from verifier.terms.traversal import Substitution

_serials = arena.Counter()


@dataclass(eq=False)
class Iteration:
    """Marks the start of an arbitrary iteration of a loop. It is filled in once the body is known."""

    counter: Variable
    steps: list[PathCondition] = field(default_factory=list)  # from this mark to the next iteration
    history: Formula = TRUE  # what the earlier iterations imply
    tests: Formula = TRUE  # those of its branches at which it may leave the loop; only witnesses rest on this


class PathCondition:
    """A step and those before it.

    A branch decides whether the place is reached. Any other step is known to hold once the branches
    before it are taken: an assumed obligation, or something that the spec promises.
    """

    __slots__ = (
        "_children",
        "_scope",
        "_scoped",
        "depth",
        "fact",
        "is_branch",
        "iteration",
        "parent",
        "reasoner",
        "serial",
    )

    def __init__(
        self,
        parent: PathCondition | None = None,
        fact: Formula = TRUE,
        is_branch: bool = False,
        iteration: Iteration | None = None,
    ) -> None:
        self.parent, self.fact, self.is_branch, self.iteration = parent, fact, is_branch, iteration
        self.reasoner: Reasoner = parent.reasoner if parent else Reasoner()
        self.serial = _serials.next()
        self.depth: int = parent.depth + 1 if parent else 0
        self._scope: Scope | None = None if parent else self.reasoner.root
        self._scoped: list[PathCondition] = parent._scoped if parent else []
        self._children: dict[tuple[Formula, bool], PathCondition] = {}

    def step(self, fact: Formula, is_branch: bool) -> PathCondition:
        if fact is TRUE:
            return self
        found = self._children.get((fact, is_branch))
        if found is None:
            found = self._children[fact, is_branch] = PathCondition(self, fact, is_branch)
        return found

    def branch(self, condition: Formula) -> PathCondition:
        return self.step(condition, True)

    def given(self, fact: Formula) -> PathCondition:
        return self.step(fact, False)

    @property
    def scope(self) -> Scope:
        waiting, path = [], self
        while path._scope is None and path.parent:
            waiting.append(path)
            path = path.parent
        scope = path._scope
        assert scope is not None
        for path in reversed(waiting):
            scope = path._scope = self.reasoner.assume(scope, path.fact)
            self._scoped.append(path)
        return scope

    def forget_scopes(self) -> None:
        """Free what was worked out on all paths from the same start. It is worked out again on demand."""
        for path in self._scoped:
            path._scope = None
        self._scoped.clear()
        self.reasoner.forget()

    @property
    def is_impossible(self) -> bool:
        return self.scope is IMPOSSIBLE and self._audited(FALSE)

    def proves(self, formula: Formula, steps: int = tuning.QUICK_STEPS) -> bool:
        return formula is TRUE or (
            (self._was_plain(formula) or self.reasoner.proves(self.scope, formula, steps))
            and self._audited(formula)
        )

    def _was_plain(self, formula: Formula) -> bool:
        """Whether intervals showed it before the last steps, whose consequences then need not be drawn."""
        path = self
        while path._scope is None and path.parent:
            path = path.parent
        scope = path.scope
        return path is not self and all(
            isinstance(each, Comparison) and each.relation == ">=" and scope.range(each.poly)[0] >= 0
            for each in conjuncts(formula)
        )

    def range(self, poly: Poly) -> tuple[int, int]:
        low, high = found = self.scope.range(poly)
        if audit.is_recording() and found != poly.range:
            self._audited(within(low, poly, high))
        return found

    def simplified(self, formula: Formula) -> Formula:
        """A formula that says the same here, without the choices and divisions that the facts decide."""
        if self.is_impossible:
            return formula
        simpler = Simplifier(self.reasoner, self.scope).formula(formula)
        if simpler is not formula and audit.is_recording():
            self._audited(select(formula, simpler, ~simpler))
        return simpler

    def settled(self, poly: Poly) -> Poly:
        """An equal polynomial, without the choices and wraps that the path decides."""
        if not self.reasoner.may_settle(poly):
            return poly
        simpler = self.reasoner.settled(self.scope, poly)
        if simpler is not poly and audit.is_recording():
            self._audited(equal(poly, simpler))
        return simpler

    def _audited(self, goal: Formula) -> bool:
        if audit.is_recording():
            audit.record((step.fact for step in self.steps()), goal)
        return True

    def steps(self, since: PathCondition | None = None) -> list[PathCondition]:
        """The steps after an ancestor, oldest first."""
        found, path = [], self
        while path is not since and path.parent:
            found.append(path)
            path = path.parent
        return found[::-1]

    def facts(self) -> list[Formula]:
        facts = (step.iteration.history if step.iteration else step.fact for step in self.steps())
        return [fact for fact in dict.fromkeys(facts) if fact is not TRUE]

    def iterations(self) -> list[Iteration]:
        return [step.iteration for step in self.steps() if step.iteration]

    def went_round(self, loop: Iteration, number: int) -> Formula:
        """That an iteration after this one is reached only if this one goes round. It is true on the path."""
        if loop not in self.iterations() or number < 0:
            return TRUE
        tests = Substitution({loop.counter: constant(number)}).formula(branches(loop.steps))
        return at_most(loop.counter.poly, number) | tests

    def leads_to(self, other: PathCondition) -> bool:
        """Whether the other is this path, or goes on from it."""
        return self.common_ancestor(other) is self

    def common_ancestor(self, other: PathCondition) -> PathCondition:
        a, b = self, other
        while a is not b:
            if a.depth < b.depth:
                a, b = b, a
            assert a.parent
            a = a.parent
        return a


def branches(steps: list[PathCondition]) -> Formula:
    return all_of(step.fact for step in steps if step.is_branch)


def join(a: PathCondition, b: PathCondition) -> tuple[PathCondition, Formula]:
    """The path that either of two exclusive paths leads to, and a condition that tells the first."""
    ancestor = a.common_ancestor(b)
    sides = a.steps(ancestor), b.steps(ancestor)
    taken = [branches(side) for side in sides]
    forks = [next((step.fact for step in side if step.is_branch), TRUE) for side in sides]
    shorter = taken[0] if len(sides[0]) <= len(sides[1]) else ~taken[1]
    first = forks[0] if forks[0] is ~forks[1] else shorter
    reached = either(*taken)
    path = ancestor if ancestor.fact is reached else ancestor.branch(reached)
    known = [dict.fromkeys(step.fact for step in side if not step.is_branch) for side in sides]
    for own, other, condition in ((known[0], known[1], first), (known[1], known[0], ~first)):
        path = path.given(all_of(fact for fact in own if fact in other))
        path = path.given(implies(condition, all_of(fact for fact in own if fact not in other)))
    return path, first
