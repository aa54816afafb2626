"""Walks from small sizes towards a limit, for faults that need several sizes to be large at once."""

from __future__ import annotations

from random import Random

from verifier.decide import tuning
from verifier.decide.problem import Problem
from verifier.decide.search.pinned_sizes import free_sizes
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Comparison, Formula
from verifier.terms.traversal import Model, contained


def by_climbing(problem: Problem, goal: Formula, walks: range) -> Model | None:
    if not isinstance(goal, Comparison) or goal.relation != ">=":
        return None
    failing, start = problem.narrowed(~goal), problem.probe(8)
    sizes = free_sizes(problem, goal)
    swaying = [size for size in sizes if size in contained(goal)]
    if start is None or len(swaying) < 2:
        return None
    for walk in walks:
        here, random = start, Random(walk)
        for _ in range(tuning.WALK_STEPS):
            there = _step(problem, sizes, here, random.choice(swaying), random)
            if there and there.value(goal.poly) <= here.value(goal.poly):
                here = there
                if failing.is_met(here):
                    return here
    return None


def _step(
    problem: Problem, sizes: dict[Variable, tuple[int, int]], here: Model, grown: Variable, random: Random
) -> Model | None:
    """Grow one size. Where that breaks a fact, scale another size of that fact by as much."""
    values = {size: here.value(size.poly) for size in sizes}
    factor, moved = random.choice(tuning.WALK_FACTORS), {grown}
    values[grown] = max(values[grown], 1) * factor
    for _ in range(tuning.WALK_REPAIRS):
        if not all(sizes[size][0] <= values[size] <= sizes[size][1] for size in moved):
            break
        model = problem.at_point(0, values)
        broken = next((fact for fact in problem.formulas if not model.holds(fact)), None)
        if broken is None:
            return model
        others = [size for size in values if size not in moved and size in contained(broken)]
        if not others:
            break
        moved.add(other := random.choice(others))
        shrinks = values[other] >= factor and random.random() < 0.5
        values[other] = values[other] // factor if shrinks else values[other] * factor
    return None
