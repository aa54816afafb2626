"""Proves a goal on a few small variables by evaluating it everywhere, as for a swizzled offset."""

from __future__ import annotations

from functools import partial
from itertools import product
from math import lcm, prod
from operator import mul

from verifier.decide import tuning
from verifier.decide.scope import Scope
from verifier.terms import arena
from verifier.terms.atoms import Remainder
from verifier.terms.formulas import Choice, Comparison, Connective, Formula, comparisons_in
from verifier.terms.polynomial import ATOMS, Atom, Poly, Range, constant
from verifier.terms.traversal import Term, apply, contained, is_input

Box = tuple[tuple[Atom, Range], ...]


def holds_at_every_point(scope: Scope, goal: Formula) -> bool:
    """Whether the goal holds at each point of its variables' intervals that meets the facts on them alone."""
    box = box_of(scope, goal)
    if box is None:
        return False
    grid, whole = grid_of(box), {atom for atom, ends in box if ends == scope.atom_range(atom.id)}
    failing = [point for point, holds in enumerate(grid.truths(goal)) if not holds]
    for fact in (fact for facts in scope.facts.values() for fact in facts) if failing else ():
        if all(atom in whole for atom in contained(fact) if is_input(atom)):
            failing = [point for point in failing if grid.truths(fact)[point]]
    return not failing


def box_of(scope: Scope, term: Term) -> Box | None:
    """Ranges of the term's inputs, over which it takes all of its values. None if they are too large."""
    if len(inputs := _inputs(term)) > tuning.MAX_ENUMERATED_INPUTS:
        return None
    box = tuple((atom, _one_period(atom, term, scope.atom_range(atom.id))) for atom in inputs)
    return box if _is_small(box) else None


def _inputs(term: Term) -> list[Atom]:
    return sorted(filter(is_input, contained(term)), key=hash)


def _is_small(box: Box) -> bool:
    points = prod(high - low + 1 for _, (low, high) in box)
    return points <= tuning.MAX_POINTS and not any(atom.operands() for atom, _ in box)


def _one_period(variable: Atom, term: Term, ends: Range) -> Range:
    """p(x + d) % d == p(x) % d for a polynomial p. So an x that is only in such remainders needs d values."""
    polys = [term] if isinstance(term, Poly) else [each.poly for each in comparisons_in(term)]
    period = 1
    for atom in contained(term):
        if isinstance(atom, Remainder) and atom.divisor.value and variable.id in atom.dividend.atom_ids():
            period = lcm(period, atom.divisor.value)
        else:
            polys += atom.operands()
    is_periodic = not any(variable.id in each.atom_ids() for each in polys)
    return (ends[0], min(ends[1], ends[0] + period - 1)) if is_periodic else ends


class Grid:
    """The values of terms at all points of a box."""

    def __init__(self, box: Box) -> None:
        points = list(product(*(range(low, high + 1) for _, (low, high) in box)))
        self._count, self._truths = len(points), dict[Formula, list[bool]]()
        self._columns = {atom: [point[axis] for point in points] for axis, (atom, _) in enumerate(box)}

    def values(self, poly: Poly) -> list[int]:
        result = [poly.offset] * self._count
        for monomial, coefficient in poly.terms.items():
            if monomial:
                column = self._column(ATOMS[monomial[0]])
                for factor in monomial[1:]:
                    column = list(map(mul, column, self._column(ATOMS[factor])))
                result = [a + coefficient * b for a, b in zip(result, column, strict=True)]
        return result

    def truths(self, formula: Formula) -> list[bool]:
        if formula not in self._truths:
            if isinstance(formula, Comparison):
                self._truths[formula] = list(map(formula.holds_for, self.values(formula.poly)))
            else:
                assert isinstance(formula, Connective)
                parts = [[formula.is_and] * self._count, *map(self.truths, formula.parts)]
                self._truths[formula] = list(map(all if formula.is_and else any, zip(*parts, strict=True)))
        return self._truths[formula]

    def _column(self, atom: Atom) -> list[int]:
        if atom not in self._columns:
            if isinstance(atom, Choice):
                arms = zip(
                    self.truths(atom.condition),
                    self.values(atom.then),
                    self.values(atom.otherwise),
                    strict=True,
                )
                self._columns[atom] = [then if holds else otherwise for holds, then, otherwise in arms]
            else:
                self._columns[atom] = list(map(partial(apply, atom), *map(self.values, atom.operands())))
        return self._columns[atom]


@arena.memoised
def grid_of(box: Box) -> Grid:
    return Grid(box)


_met: dict[tuple[Box, tuple[int, ...]], Poly] = arena.table({})


@arena.memoised
def plainest(poly: Poly) -> Poly:
    """A constant, or else the first term that was met, with the same value at every point."""
    box = tuple((atom, atom.range) for atom in _inputs(poly))
    if not box or not _is_small(box):
        return poly
    values = tuple(grid_of(box).values(poly))
    return constant(values[0]) if len(set(values)) == 1 else _met.setdefault((box, values), poly)
