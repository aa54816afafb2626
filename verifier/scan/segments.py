"""Pairs a start with its length, in two tables or two columns, so that a need can bound their sum."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import permutations

from verifier.scan.sizes import Sizes
from verifier.scan.table_needs import TableNeeds
from verifier.scan.table_uses import Column, Table
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import ONE, Poly


class Segments:
    def __init__(
        self,
        sizes: Sizes,
        tables: Mapping[Column, Table],
        widths: Mapping[str, int],
        unknown: Callable[[], Variable],
    ) -> None:
        """`widths` are those of the buffers' rows. `unknown` makes a name for a greatest value."""
        self._sizes, self._tables, self._widths, self._unknown = sizes, tables, widths, unknown
        self._segments: list[tuple[Column, Column, Variable]] = []  # starts, lengths, the greatest sum
        self._lone_starts: set[Column] = set()

    def pair(self, extent: Poly, starts: Sequence[Table | None]) -> bool:
        """A start and a length from the same place of two tables count as one value, their sum."""
        paired = {each for segment in self._segments for each in segment[:2]}
        tables = [
            (key, each)
            for key, each in self._tables.items()
            if each.greatest in extent.atoms() and key not in paired
        ]
        for (a, start), (b, length) in permutations(tables, 2):
            steps = {extent.split(each.greatest.id)[0] for each in (start, length)}
            if any(start is each for each in starts) and len(steps) == 1 and self._go_together(a, b):
                self._segments.append((a, b, end := self._unknown()))
                self._sizes.define(start.greatest, end.poly - length.greatest.poly)
                return True
        return False

    def _go_together(self, start: Column, length: Column) -> bool:
        """Whether they are read at one place of two tables of integers, or side by side in one."""
        names, operand = (start.buffer, length.buffer), self._sizes.draft.operands[start.buffer]
        if not all(
            each and each.is_integer
            for each in (self._sizes.run.domain.buffers[x].region.elements for x in names)
        ):
            return False
        if start.buffer != length.buffer:
            is_plain = all(self._widths[each] == 1 for each in names)
            return is_plain and bool(self._tables[start].places & self._tables[length].places)
        is_first = not any(each.buffer == start.buffer for each, _, _ in self._segments)
        is_next = any(each + 1 in self._tables[length].places for each in self._tables[start].places)
        return is_first and is_next and length.number == start.number + 1 and not operand.is_pointer

    def note_lone_starts(self, extent: Poly) -> None:
        """A start that is an index by itself may not be the end, as that of an empty segment could."""
        for start, length, _ in self._segments:
            if self._falls_with(length, extent):
                self._lone_starts.add(start)

    def with_last_starts(self, extent: Poly) -> Poly:
        """The extent of a start by itself, where its segment is the last element."""
        for _, length, _ in self._segments:
            if self._falls_with(length, extent):
                extent = extent.put(self._tables[length].greatest, ONE)
        return extent

    def _falls_with(self, length: Column, extent: Poly) -> bool:
        return self._sizes.samples.typical.value(extent.split(self._tables[length].greatest.id)[0]) < 0

    def finish(self) -> None:
        sizes, operands = self._sizes, self._sizes.draft.operands
        for a, b, end in self._segments:
            start, length, limit = self._tables[a], self._tables[b], sizes.now(end.poly)
            if start.use and sizes.is_spellable(limit):
                start.greatest, start.tested = self._unknown(), None
                sizes.define(start.greatest, limit - (a in self._lone_starts))
                if length.is_open(self._sizes):
                    sizes.define(length.greatest, limit)
                needs = TableNeeds(sizes, operands[b.buffer], place := start.use.user_frames()[0])
                if a.buffer != b.buffer:
                    needs.add_ends(operands[a.buffer], limit)
                elif sizes.take_in_rows(operands[a.buffer], self._widths[a.buffer], place):
                    needs.add_ends_in_rows(a.number, self._widths[a.buffer], limit)
