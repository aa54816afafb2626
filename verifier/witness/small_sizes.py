"""Sizes at which every thread can be run, for when no guess at a witness is to be had."""

from __future__ import annotations

from verifier.decide.ladder import problem_at
from verifier.decide.path import PathCondition
from verifier.entry.run import Run
from verifier.terms.traversal import Model
from verifier.witness import tuning
from verifier.witness.findings import memory_cost


def small_sizes(run: Run, path: PathCondition) -> list[Model]:
    """Values that reach the path, the plainest first."""
    problem, cost, sizes = problem_at(path), memory_cost(run, path), run.domain.sizes.values()
    pinnings = [dict.fromkeys(sizes, value) for value in tuning.TINY_SIZES]
    pinnings += [
        {size: value} for size in sizes for value in (*tuning.TINY_SIZES, *tuning.SIZES_PAST_A_GROUP)
    ]
    pinned = (
        problem.probe(1, {v: value for v, value in each.items() if v.range[0] <= value <= v.range[1]})
        for each in pinnings
    )
    groups = (filter(None, [problem.probe(1), *pinned]), problem.samples(tuning.SMALL_SIZE_SAMPLES))
    models = [model for group in groups for model in sorted(group, key=lambda each: each.value(cost))]
    distinct = {tuple(each.value(size.poly) for size in sizes): each for each in models}
    return [each for each in distinct.values() if each.value(cost) <= tuning.MAX_SMALL_BYTES] or models[:1]
