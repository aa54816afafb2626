"""Sizes at which every thread can be run, for when no guess at a witness is to be had."""

from __future__ import annotations

from verifier.decide.ladder import problem_at
from verifier.decide.path import PathCondition
from verifier.entry.run import Run
from verifier.terms.traversal import Model
from verifier.witness.findings import memory_cost

_SAMPLES = 24
_TINY = (2, 3)
_PAST_A_GROUP = (33, 257)  # of threads: a warp, and a usual block
_MAX_BYTES = 1 << 16


def small_sizes(run: Run, path: PathCondition) -> list[Model]:
    """Values that reach the path, the plainest first."""
    problem, cost, sizes = problem_at(path), memory_cost(run, path), run.domain.sizes.values()
    pinnings = [dict.fromkeys(sizes, value) for value in _TINY]
    pinnings += [{size: value} for size in sizes for value in (*_TINY, *_PAST_A_GROUP)]
    pinned = (
        problem.probe(1, {v: value for v, value in each.items() if v.range[0] <= value <= v.range[1]})
        for each in pinnings
    )
    groups = (filter(None, [problem.probe(1), *pinned]), problem.samples(_SAMPLES))
    models = [model for group in groups for model in sorted(group, key=lambda each: each.value(cost))]
    distinct = {tuple(each.value(size.poly) for size in sizes): each for each in models}
    return [each for each in distinct.values() if each.value(cost) <= _MAX_BYTES] or models[:1]
