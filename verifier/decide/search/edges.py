"""Tries small sizes at the edges of the tiles that a problem divides by, where tails go wrong."""

from __future__ import annotations

from verifier.decide import tuning
from verifier.decide.problem import Problem
from verifier.decide.search.samples import noise, seed_of
from verifier.terms.atoms import Division, Variable
from verifier.terms.traversal import Model, atoms_in

_LAST_THREADS = 2  # the probe with small sizes and the greatest indices


def at_edges(problem: Problem) -> Model | None:
    atoms = atoms_in(problem.formulas)
    sizes = [each for each in atoms if isinstance(each, Variable) and not each.level and not each.likely]
    tiles = {each.divisor.content() or each.divisor.offset for each in atoms if isinstance(each, Division)}
    edges = [
        edge
        for tile in sorted(each for each in tiles if 1 < each <= tuning.LARGEST_TILE)
        for edge in (tile - 1, tile, tile + 1, 2 * tile, 2 * tile + 1, 5 * tile)
    ]
    for attempt in range(tuning.EDGE_PROBES if edges else 0):
        draws = {size: noise(attempt, seed_of(size)) for size in sizes}
        pinned = {size: edges[bits // 2 % len(edges)] for size, bits in draws.items() if bits % 2}
        pinned = {size: value for size, value in pinned.items() if size.range[0] <= value <= size.range[1]}
        if problem.is_met(model := problem.at_point(_LAST_THREADS, pinned)):
            return model
    return None
