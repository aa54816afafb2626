"""Names the segment of a sorted table of offsets that holds a position."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.terms.atoms import (
    Application,
    FunctionSymbol,
    Nature,
)
from verifier.terms.formulas import Formula, all_of, at_most, implies, less, within
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import atoms_in
from verifier.trace.axioms import Axiom, by_axiom

SEGMENT = "segment"


class SortedTable:
    """An offset table: every position from its first value up to its last lies in one of its segments."""

    def __init__(self, reader: FunctionSymbol, width: int, count: Poly, first: Poly, last: Poly) -> None:
        self.reader, self.width, self.count, self.first, self.last = reader, width, count, first, last
        self._segment = FunctionSymbol(SEGMENT, (0, 1 << 62), Nature.DETERMINED)

    def segment_of(self, position: Poly) -> Poly:
        return self._segment(position)

    def facts_on(self, terms: Iterable[Poly]) -> Formula:
        """What holds of each segment that the terms name."""
        named = (each for each in atoms_in(terms) if isinstance(each, Application))
        return all_of(
            self._fact(each.poly, *each.arguments) for each in named if each.function is self._segment
        )

    def _fact(self, segment: Poly, position: Poly) -> Formula:
        start, end = self.reader(segment * self.width), self.reader((segment + 1) * self.width)
        inside = less(segment, self.count - 1) & within(start, position, end - 1)
        is_spanned = within(self.first, position, self.last - 1) & at_most(1, self.count)
        return by_axiom(
            Axiom.SEGMENT, implies(is_spanned, inside & at_most(self.first, start) & at_most(end, self.last))
        )
