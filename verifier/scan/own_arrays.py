"""Keeps tables of indices within what the code itself declares or allocates."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from verifier.scan import tuning
from verifier.scan.accesses import Accesses
from verifier.scan.indices import Indices
from verifier.scan.reach import Reach, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import Poly
from verifier.trace.records import Access
from verifier.trace.regions import NULL, Region, Storage


class OwnArrays:
    def __init__(self, sizes: Sizes, accesses: Accesses, indices: Indices, reach: Reach) -> None:
        self._sizes, self._accesses, self._indices = sizes, accesses, indices
        self._reach_of = cache(partial(accesses.reach_of, reach=reach))
        arrays = dict[Region, dict[Poly, Access]]()
        for access in sizes.run.trace.accesses:
            if access.dispatch and access.region.key not in sizes.draft.operands:
                arrays.setdefault(access.region, {}).setdefault(access.offset, access)
                if access.is_write and accesses.is_placed_by_contents(access):
                    sizes.draft.scattered.add(access.region.name)
        self._arrays = {
            region: list(by_offset.values())[: tuning.MOST_OFFSETS]
            for region, by_offset in arrays.items()
            if region.size is not None
        }

    def indexed_workspaces(self) -> Iterator[tuple[Access, Poly, Poly]]:
        """Each access that a table places in an allocation, how far it reaches, and the size of that."""
        for region, chosen in self._arrays.items():
            if region.storage is Storage.WORKSPACE and _is_plain(room := self._accesses.room(region)):
                reaches = ((each, self._reach_of(each)) for each in chosen if self._is_indexed(each))
                yield from ((access, count, room) for access, count in reaches if count)

    def place_indices(self) -> None:
        """A table may index an array as far as its threads fill that."""
        for region, chosen in self._arrays.items():
            if not (indexed := [each for each in chosen if self._is_indexed(each)]):
                continue
            filled = (
                x for x in chosen if x.offset.value is None and not self._accesses.is_placed_by_contents(x)
            )
            ends = [
                *map(self._sizes.now, filter(None, map(self._reach_of, filled))),
                self._accesses.room(region),
            ]
            if region.storage is Storage.WORKSPACE:  # a caller would recognise no other bound
                ends = [end for end in ends if _is_plain(end)]
            for access in indexed:
                self._place(access, ends)

    def note_unbounded(self) -> None:
        """Where a table's bound has a size that the allocation lacks, a need would have to relate the two."""
        for access, count, room in self.indexed_workspaces():
            if self._indices.is_known(count := self._sizes.now(count)):
                is_unrelated = not variables_in(count) <= variables_in(room)
                if is_unrelated and not self._sizes.samples.is_at_most(count, room):
                    self._sizes.draft.unbounded |= {access.region.name, NULL.name}  # as an empty one is

    def _place(self, access: Access, ends: list[Poly]) -> None:
        extent, indices, now = self._reach_of(access), self._indices, self._sizes.now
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


def _is_plain(size: Poly) -> bool:
    return all(isinstance(each, Variable) for each in size.atoms())
