"""Writes a size that another divides as their product, so that divisions by either come out even."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from verifier.decide import tuning
from verifier.decide.problem import Problem
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.terms import arena
from verifier.terms.atoms import Remainder, Variable
from verifier.terms.formulas import Comparison, Connective, Formula, compare, map_comparisons, within
from verifier.terms.polynomial import ATOMS, Poly, Range, level_of
from verifier.terms.traversal import Model, Substitution, atoms_in, contained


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
    """The problem with `d*times + c` for a size, where the facts fix `size % d == c`."""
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
    """Whether the goal holds with `d*(size / d) + c` for each size with `size % d == c`.

    Unlike `as_multiples`, this allows a divisor that depends on the size, as one that a search found does.
    """
    reasoner, scope = problem.reasoner, problem.scope
    for atom, size in _fixed_remainders(problem):
        value = solved_for_size(scope, atom, size, atom.quotient)

        def restated(part: Comparison) -> Formula:
            return compare(part.relation, part.poly.put(size, value))  # noqa: B023

        for fact in (each for each in problem.formulas if level_of(each.top)):
            scope = reasoner.assume(scope, map_comparisons(fact, restated))
        goal = map_comparisons(goal, restated)
    return scope is not problem.scope and reasoner.proves(scope, goal, tuning.DEEP_STEPS)


def _multiple_in(problem: Problem) -> tuple[Variable, Poly] | None:
    for atom, size in _fixed_remainders(problem):
        if size not in contained(atom.dividend.split(size.id)[2]) | contained(atom.divisor):
            times = _times(atom, range_of_times(problem.scope, atom))
            return size, solved_for_size(problem.scope, atom, size, times.poly)
    return None


def _fixed_remainders(problem: Problem) -> Iterator[tuple[Remainder, Variable]]:
    """The remainders that the facts fix, each with a size that stands alone in its dividend."""
    scope, present = problem.scope, set(atoms_in(problem.formulas))
    for atom in (ATOMS.get(top) for top in sorted(scope.facts) if not level_of(top)):
        if not isinstance(atom, Remainder) or atom not in present:
            continue
        low, high = scope.atom_range(atom.id)
        if low == high and problem.reasoner.quickly_nonnegative(scope, atom.divisor - 1):
            splits = ((size, atom.dividend.split(size.id)) for size in atom.dividend.atoms())
            alone = (size for size, (sign, degree, _) in splits if degree == 1 and sign.value in (1, -1))
            yield from islice(((atom, size) for size in alone if isinstance(size, Variable)), 1)


def solved_for_size(scope: Scope, atom: Remainder, size: Variable, quotient: Poly) -> Poly:
    """size == s*(d*quotient + c - rest), given (s*size + rest) % d == c, d >= 1 and s == 1 or -1."""
    sign, _, rest = atom.dividend.split(size.id)
    return (atom.divisor * quotient + scope.atom_range(atom.id)[0] - rest) * sign


def range_of_times(scope: Scope, atom: Remainder) -> Range:
    """The interval of a / d, given d >= 1. It starts at 1 where a - a % d > 0, since that is d*(a / d)."""
    low, high = scope.range(atom.quotient)
    is_positive = scope.range(atom.dividend - atom.poly)[0] > 0
    return max(low, 1) if is_positive else low, high


@arena.memoised
def _times(atom: Remainder, bounds: Range) -> Variable:
    return Variable("times", bounds)
