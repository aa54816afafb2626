"""Fixes all sizes but one or two, which leaves the solver a problem that is nearly linear."""

from __future__ import annotations

from itertools import chain, combinations, zip_longest

from verifier.decide import tuning
from verifier.decide.problem import Problem
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Formula, comparisons_in
from verifier.terms.traversal import Model, atoms_in

_LEAST, _SMALL = 0, 2  # the probes that the fixed sizes come from


def free_sizes(problem: Problem, goal: Formula) -> dict[Variable, tuple[int, int]]:
    """The range of each size that can have more than one value."""
    ranges = {
        atom: problem.scope.atom_range(atom.id)
        for atom in atoms_in([*problem.formulas, ~goal])
        if isinstance(atom, Variable) and not atom.level and not atom.likely
    }
    return {size: (low, high) for size, (low, high) in ranges.items() if low < high}


def with_few_free(problem: Problem, goal: Formula, attempts: slice) -> Model | None:
    failing, ranges = problem.narrowed(~goal), free_sizes(problem, goal)
    sizes = list(ranges)
    if len(sizes) < 2:
        return None
    base = problem.at_point(_LEAST)

    def sway(size: Variable) -> int:
        """How far the goal moves when this size alone is large."""
        low, high = ranges[size]
        moved = problem.at_point(_LEAST, {size: min(max(tuning.LARGE_SIZE, low), high)})
        return sum(abs(moved.value(each.poly) - base.value(each.poly)) for each in comparisons_in(goal))

    sizes.sort(key=sway, reverse=True)
    singles = [(size,) for size in sizes]
    pairs = sorted(combinations(sizes, 2), key=lambda pair: sizes.index(pair[1]))
    choices = [free for free in chain(singles[:2], *zip_longest(pairs, singles[2:])) if free]
    for free in choices[attempts]:
        for probe in (base, problem.at_point(_SMALL)):
            pinned = {size: probe.value(size.poly) for size in sizes if size not in free}
            if pinned and isinstance(found := failing.solve(tuning.PINNED_EFFORT, pinned=pinned), Model):
                return found
    return None
