"""A state of one or two threads that would be a fault, and the ways to rule it out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from verifier.checks.threads import tuning
from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED, UNKNOWN, Proved, Unknown
from verifier.decide.path import PathCondition
from verifier.decide.problem import Problem
from verifier.terms.formulas import FALSE, Comparison, Formula, all_of, comparisons_in, conjuncts
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model, Substitution, contained


@dataclass
class Situation:
    """The first thread takes the path, and all the formulas hold."""

    path: PathCondition
    core: Sequence[Formula]  # what a proof will surely need
    background: Sequence[Formula] = ()  # the rest of what is known
    second: Mapping[Poly, Poly] = field(default_factory=dict)  # each index of the second thread
    goal: Formula = FALSE  # one more that does not hold, in a form that bounds may prove
    merge: Substitution = field(default_factory=lambda: Substitution({}))  # what the two threads share

    @property
    def joint_path(self) -> PathCondition:
        return self.path.given(all_of(self.background)).branch(all_of(self.core))

    @cached_property
    def problem(self) -> Problem:
        return problem_at(self.path).narrowed(all_of([*self.core, *self.background, ~self.goal]))

    @cached_property
    def outcome(self) -> Model | Proved | Unknown:
        """Values that show it, or a proof that there are none."""
        if all_of(self.core) is FALSE or self._is_refuted_nearby():
            return PROVED
        found = self.problem.probe(tuning.THREAD_PROBES) or self.problem.solve(tuning.THREAD_EFFORT)
        if found is not UNKNOWN:
            return found
        return decide(self.joint_path, self.goal, Effort.RESTATED)

    def _is_refuted_nearby(self) -> bool:
        """Ask the solver with only the plain facts on the core's atoms. The others can drown it."""
        atoms = frozenset().union(*map(contained, self.core))
        facts = (part for each in (*self.path.facts(), *self.background) for part in conjuncts(each))
        near = [each for each in facts if contained(each) <= atoms and not _is_type_limit(each)]
        problem = Problem(self.path.reasoner, problem_at(self.path).scope, [*self.core, *near])
        return problem.is_refuted(tuning.THREAD_EFFORT)


def _is_type_limit(fact: Formula) -> bool:
    parts = (fact,) if isinstance(fact, Comparison) else comparisons_in(fact)
    return any(abs(each.poly.offset) >= tuning.LEAST_TYPE_LIMIT for each in parts)
