"""Follows the path to an access as one guessed thread would, proving each test on the way."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.decide.ladder import Effort, decide, holds_by_cases
from verifier.decide.outcomes import PROVED
from verifier.decide.path import Iteration, PathCondition
from verifier.terms.atoms import Application, Variable, new_level
from verifier.terms.formulas import (
    FALSE,
    Comparison,
    Formula,
    all_of,
    at_most,
    conjuncts,
    implies,
    less,
    within,
)
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Model, Substitution, contained
from verifier.trace.values import is_data


@dataclass
class Cover:
    """Where `conditions` hold, an access touches the element. `known` is true in any case."""

    conditions: list[Formula] = field(default_factory=list)
    known: list[Formula] = field(default_factory=list)


class Follower:
    def __init__(
        self,
        path: PathCondition,
        values: dict[Variable, Poly],
        samples: list[Model],
        is_low_effort: bool = False,
    ) -> None:
        self._path, self._samples, self._cover = path, samples, Cover()
        self._is_shown = _is_plain if is_low_effort else _is_shown
        self._waiting = dict(values)
        self._substitution = Substitution(values)

    def cover(self, steps: list[PathCondition], digits: Formula, overlap: Formula) -> Cover:
        """`digits` is what the guess takes for granted, which makes the later tests easier to prove."""
        for position, step in enumerate(steps):
            mentioned = {step.iteration.counter} if step.iteration else contained(step.fact)
            for variable in [each for each in self._waiting if each in mentioned]:
                self._introduce(variable, digits)
            if step.iteration:
                self._reach(step.iteration, steps[position + 1 :])
            elif step.is_branch:
                self._require(self._substitution.formula(step.fact))
            else:
                self._know(self._substitution.formula(step.fact))
            if FALSE in self._cover.conditions:
                return self._cover
        for variable in list(self._waiting):
            self._introduce(variable, digits)
        self._require(self._substitution.formula(overlap))
        return self._cover

    def _introduce(self, variable: Variable, digits: Formula) -> None:
        """Terms were simplified with the variable's range, so its value has to lie there."""
        self._require(digits)
        self._require(within(variable.range[0], self._waiting.pop(variable), variable.range[1]))

    def _know(self, fact: Formula) -> None:
        fact = self._path.simplified(fact)
        self._path = self._path.given(fact)
        self._cover.known.append(implies(all_of(self._cover.conditions), fact))
        self._samples = [each for each in self._samples if each.holds(fact)]

    def _require(self, formula: Formula) -> None:
        for part in conjuncts(formula):
            meeting = [each for each in self._samples if each.holds(part)]
            may_hold = len(meeting) == len(self._samples) or any(
                isinstance(a, Application) for a in contained(part)
            )
            if may_hold and self._path.proves(part):
                continue
            simple = self._path.simplified(part)
            if not may_hold or not self._is_shown(self._path, simple):
                self._path, self._samples = self._path.branch(simple), meeting
                self._cover.conditions.append(FALSE if self._path.is_impossible else simple)

    def _reach(self, iteration: Iteration, later: list[PathCondition]) -> None:
        """No earlier iteration may leave the loop. That its tests hold in this one usually implies it."""
        counter = self._substitution.poly(iteration.counter.poly)
        if counter is ZERO:
            return
        own = {part for step in later if step.is_branch for part in conjuncts(step.fact)}
        previous = Substitution({iteration.counter: iteration.counter.poly - 1})
        for test in (part for step in iteration.steps if step.is_branch for part in conjuncts(step.fact)):
            if test in own:
                self._require(self._substitution.formula(test))
            elif isinstance(test, Comparison) and not is_data(test):
                self._require(at_most(counter, 0) | self._substitution.formula(previous.formula(test)))
        earlier = Variable("earlier iteration", iteration.counter.range, new_level())
        at_earlier = Substitution({iteration.counter: earlier.poly})
        path = self._path.branch(less(earlier.poly, counter))
        for step in iteration.steps:
            fact = self._substitution.formula(at_earlier.formula(step.fact))
            if step.is_branch and not path.proves(fact) and not self._is_shown(path, path.simplified(fact)):
                self._require(at_most(counter, 0))
                return
            path = path.given(fact)


def _is_plain(path: PathCondition, formula: Formula) -> bool:
    return path.proves(formula) or holds_by_cases(path, formula)


def _is_shown(path: PathCondition, formula: Formula) -> bool:
    return _is_plain(path, formula) or decide(path, formula, Effort.ROUGH) is PROVED
