"""Ties the segment that `repeat_interleave` picks for a position to the running sums of the same counts."""

from __future__ import annotations

from typing import NamedTuple

from verifier.frontend.triton.paths import Explorer
from verifier.frontend.triton.wrappers.storage import View
from verifier.terms.atoms import Variable, choose, maximum, minimum
from verifier.terms.formulas import equal
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import contained


class Pick(NamedTuple):
    segment: Variable
    position: Poly
    counts: View
    version: int


def pick_segment(counts: View, position: Poly) -> Poly:
    segment = Explorer.current.guess("which segment holds a position", 0, counts.layout.sizes[0] - 1)
    if isinstance(segment.atom, Variable):
        counts.storage.picks.append(Pick(segment.atom, position, counts, counts.storage.version))
    return segment


def running_sum(counts: View, version: int, last: Poly, otherwise: Poly) -> Poly:
    """Of the counts up to `last`. The segments before a position's end at most one count below it."""
    for pick in reversed(counts.storage.picks):
        if (pick.counts, pick.version) == (counts, version) and pick.segment in contained(last):
            count = maximum(counts.elements()((pick.segment.poly,)), 1)
            into = Explorer.current.guess(
                "how far into its segment a position is", 0, minimum(count - 1, pick.position)
            )
            return choose(equal(last + 1, pick.segment.poly), pick.position - into, otherwise)
    return otherwise
