"""Keeps tables of indices within what the code itself declares or allocates."""

from __future__ import annotations

from verifier.scan import tuning
from verifier.scan.accesses import Accesses
from verifier.scan.indices import Indices
from verifier.scan.reach import Reach
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import ZERO, Poly
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage


class OwnArrays:
    def __init__(self, sizes: Sizes, accesses: Accesses, indices: Indices) -> None:
        self._sizes, self._accesses, self._indices = sizes, accesses, indices

    def place_indices(self, reach: Reach) -> None:
        """A table may index an array as far as its threads fill that."""
        arrays = dict[Region, dict[Poly, Access]]()
        for access in self._sizes.run.trace.accesses:
            if access.dispatch and access.region.key not in self._sizes.draft.operands:
                arrays.setdefault(access.region, {}).setdefault(access.offset, access)
                if access.is_write and self._accesses.is_placed_by_contents(access):
                    self._sizes.draft.scattered.add(access.region.name)
        for region, by_offset in arrays.items():
            chosen = list(by_offset.values())[: tuning.MOST_OFFSETS]
            indexed = [each for each in chosen if self._is_indexed(each)]
            if not indexed or region.size is None:
                continue
            filled = (
                x for x in chosen if x.offset.value is None and not self._accesses.is_placed_by_contents(x)
            )
            ends = [*filter(None, (self._accesses.reach_of(x, reach) for x in filled))]
            ends.append(self._accesses.plain(ZERO + region.size))
            if region.storage is Storage.WORKSPACE:  # a caller would recognise no other bound
                ends = [end for end in ends if all(isinstance(each, Variable) for each in end.atoms())]
            for access in indexed:
                self._place(access, reach, ends)

    def _place(self, access: Access, reach: Reach, ends: list[Poly]) -> None:
        extent, indices, now = self._accesses.reach_of(access, reach), self._indices, self._sizes.now
        indices.note_use(access, self._accesses.unwrapped)
        while extent and indices.place_digit(now(extent), None):
            pass
        if extent:
            indices.keep_within(now(extent), ends)
        indices.is_incomplete |= extent is None or not indices.is_known(now(extent))

    def _is_indexed(self, access: Access) -> bool:
        """In shared and local arrays, only a table's value as it is counts."""
        if access.region.storage is Storage.WORKSPACE:
            return self._accesses.is_placed_by_contents(access)
        return self._indices.is_direct(self._accesses.plain(access.offset))
