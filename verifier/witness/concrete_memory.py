"""The contents of buffers, workspaces and shared memory while every thread is run."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import pack, place, take
from verifier.terms.formulas import TRUE
from verifier.terms.polynomial import constant
from verifier.terms.traversal import Model, Point
from verifier.trace.contents import promised, reader
from verifier.trace.origins import Flow, Unset
from verifier.trace.records import Access
from verifier.trace.regions import Contents, Region, Storage
from verifier.trace.running_sums import counts_in
from verifier.trace.values import UNDEFINED, Packed, Tainted, Untracked, Value, canonical
from verifier.witness import tuning

Filler = Callable[[Region], Iterator[int]]  # values to try for an element that the witness leaves open


class RealMemory:
    """What the caller put in a buffer comes from the model, and is added to it where it has nothing."""

    def __init__(self, model: Model, filler: Filler) -> None:
        self.model, self._filler = model, filler
        self._contents: dict[Region, Contents] = {}

    def _of(self, region: Region) -> Contents:
        if region not in self._contents:
            self._contents[region] = region.initial().copy(None) if region.initial else Contents()
        return self._contents[region]

    def touch(self, m: Machine, access: Access) -> None:
        """It changes nothing."""

    def read(self, m: Machine, access: Access) -> Value:
        offset, width = m.path.settled(access.offset).value, access.width.value
        if offset is None or width is None:
            return Untracked("a value at an address that is not known")
        region, contents = access.region, self._of(access.region)
        if region.storage is Storage.BUFFER and region.elements and width < tuning.MAX_FILLED_BYTES:
            size = region.elements.size if region.elements.size in (2, 4, 8) else 1
            for start in range(offset - offset % size, offset + width, size):
                if take(m, contents, start, size) is UNDEFINED:
                    place(m, contents, start, size, self._first_value(region, start, size))
        if region.storage is Storage.POINTEE and width < tuning.MAX_FILLED_BYTES:
            for start in range(offset, offset + width):
                if take(m, contents, start, 1) is UNDEFINED:
                    place(m, contents, start, 1, 0)
        value = take(m, contents, offset, width)
        pieces = (
            value.pieces if isinstance(value, Packed) else () if value is UNDEFINED else ((0, width, value),)
        )
        if not region.starts_unwritten:
            return value if pieces else UNDEFINED
        garbage = Tainted(UNDEFINED, Flow(((TRUE, Unset(m.path, (), region)),), access.site))
        edges = [0, *(edge for start, size, _ in pieces for edge in (start, start + size)), width]
        gaps = [
            (low, high - low, garbage)
            for low, high in zip(edges[::2], edges[1::2], strict=True)
            if low < high
        ]
        return pack(sorted((*pieces, *gaps), key=lambda piece: piece[0]), width)

    def _first_value(self, region: Region, offset: int, size: int) -> Value:
        if region.elements and region.elements.sums:
            return canonical(counts_in(region.elements, self.model).get(offset, 0), 8 * size)
        function = reader(region, size)
        if (function, (offset,)) in self.model.points:
            candidates = iter([self.model.points[function, (offset,)]])
        else:
            candidates = self._filler(region)
        for value in candidates:
            is_element = region.elements is not None and region.elements.size == size
            promise = promised(region, constant(offset), constant(value), True) if is_element else TRUE
            if is_element and region.elements and region.elements.initially:
                promise &= region.elements.initially(constant(offset), constant(value))
            point: dict[Point, int] = {(function, (offset,)): value}
            if promise is TRUE or Model(self.model.variables, self.model.points | point).holds(promise):
                self.model.points |= point
                return canonical(value, 8 * size)
        return Untracked(f"what {region.name} holds")

    def write(self, m: Machine, access: Access, value: Value) -> None:
        offset, width = (m.path.settled(each).value for each in (access.offset, access.width))
        if offset is None or width is None:
            m.unsupported("a store at an address that is not known")
        elif width:
            place(m, self._of(access.region), offset, width, value)
