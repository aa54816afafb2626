"""Writes a size that another divides as their product, so that divisions by either come out even."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from verifier.decide.problem import Problem
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.terms import arena
from verifier.terms.atoms import Remainder, Variable
from verifier.terms.formulas import Comparison, Connective, Formula, compare, map_comparisons, within
from verifier.terms.polynomial import ATOMS, Poly, Range, level_of
from verifier.terms.traversal import Model, Substitution, atoms_in, contained

_STEPS = 400


@dataclass
class Multiples:
    """The same problem, with `value` in the place of `size`."""

    problem: Problem
    size: Variable
    value: Poly

    def formula(self, formula: Formula) -> Formula:
        return Substitution({self.size: self.value}).formula(formula)

    def original(self, model: Model) -> Model:
        return Model(model.variables | {self.size: model.value(self.value)}, model.points)


def as_multiples(problem: Problem) -> Multiples | None:
    """None unless the facts fix a remainder of some size."""
    reasoner, scope = problem.reasoner, problem.scope
    found = None if scope is IMPOSSIBLE else _multiple_in(problem)
    if found is None:
        return None
    size, value = found
    substitution = Substitution({size: value})
    facts = [within(scope.atom_range(size.id)[0], value, size.range[1])]
    facts += map(substitution.formula, problem.formulas)
    restated = Problem(reasoner, reasoner.root, facts)
    for fact in sorted(
        restated.formulas, key=lambda each: (level_of(each.top) > 0, type(each) is Connective)
    ):
        restated.scope = reasoner.assume(restated.scope, fact)
    return Multiples(restated, size, value)


def follows_by_quotients(problem: Problem, goal: Formula) -> bool:
    """Where the divisor depends on the size, as one that a search found does, the size stays inside it."""
    reasoner, scope = problem.reasoner, problem.scope
    for atom, size in _fixed_remainders(problem):
        value = _solved(scope, atom, size, atom.quotient)

        def restated(part: Comparison) -> Formula:
            return compare(part.relation, part.poly.put(size, value))  # noqa: B023

        for fact in (each for each in problem.formulas if level_of(each.top)):
            scope = reasoner.assume(scope, map_comparisons(fact, restated))
        goal = map_comparisons(goal, restated)
    return scope is not problem.scope and reasoner.proves(scope, goal, _STEPS)


def _multiple_in(problem: Problem) -> tuple[Variable, Poly] | None:
    for atom, size in _fixed_remainders(problem):
        if size not in contained(atom.dividend.split(size.id)[2]) | contained(atom.divisor):
            times = _times(atom, _quotient_range(problem.scope, atom))
            return size, _solved(problem.scope, atom, size, times.poly)
    return None


def _fixed_remainders(problem: Problem) -> Iterator[tuple[Remainder, Variable]]:
    """Each with a size that stands alone in its dividend."""
    scope, present = problem.scope, set(atoms_in(problem.formulas))
    for atom in (ATOMS.get(top) for top in sorted(scope.facts) if not level_of(top)):
        if not isinstance(atom, Remainder) or atom not in present:
            continue
        low, high = scope.atom_range(atom.id)
        if low == high and problem.reasoner.quickly_nonnegative(scope, atom.divisor - 1):
            splits = ((size, atom.dividend.split(size.id)) for size in atom.dividend.atoms())
            alone = (size for size, (sign, degree, _) in splits if degree == 1 and sign.value in (1, -1))
            yield from islice(((atom, size) for size in alone if isinstance(size, Variable)), 1)


def _solved(scope: Scope, atom: Remainder, size: Variable, quotient: Poly) -> Poly:
    sign, _, rest = atom.dividend.split(size.id)
    return (atom.divisor * quotient + scope.atom_range(atom.id)[0] - rest) * sign


def _quotient_range(scope: Scope, atom: Remainder) -> Range:
    low, high = scope.range(atom.quotient)
    is_positive = scope.range(atom.dividend - atom.poly)[0] > 0
    return max(low, 1) if is_positive else low, high


@arena.memoised
def _times(atom: Remainder, bounds: Range) -> Variable:
    return Variable("times", bounds)
