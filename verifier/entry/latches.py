"""Statics that only some sizes set to a constant, as in `if (!configured) { ...; configured = true; }`.

With one for each kernel, two calls leave a mix that no single call leaves. So each is taken as set or
not, whatever the others are. Cells that the earlier call sets together make one latch, and stay together.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import peek, place
from verifier.execute.state import State
from verifier.terms.atoms import choose
from verifier.terms.formulas import FALSE, Formula, all_of, equal, implies
from verifier.trace.regions import Region
from verifier.trace.values import Int, as_int, number


class LatchCell(NamedTuple):
    region: Region
    offset: int
    size: int
    unset: int
    set: int

    def holds(self, m: Machine, state: State, wanted: int) -> Formula:
        value = peek(m, state.contents(self.region), self.offset, self.size)
        return equal(as_int(value, 8 * self.size).term, wanted) if isinstance(value, Int | int) else FALSE


Latch = tuple[LatchCell, ...]


def mix(m: Machine, first: State, regions: Iterable[Region]) -> tuple[Latch, ...]:
    """Find the latches that the earlier call may have set, and let each be either way."""
    groups: dict[Formula, list[LatchCell]] = {}
    for cell in list(_cells(m, first, regions)):
        is_set = cell.holds(m, m.state, cell.set)
        alike = (each for each in groups if m.shows(implies(each, is_set) & implies(is_set, each)))
        groups.setdefault(next(alike, is_set), []).append(cell)
    for cells in groups.values():
        is_set = equal(m.unknown((0, 1), f"whether an earlier call set {cells[0].region.name}"), 1)
        for cell in cells:
            value = number(8 * cell.size, choose(is_set, cell.set, cell.unset), 0)
            place(m, m.state.writable(cell.region), cell.offset, cell.size, value)
    return tuple(map(tuple, groups.values()))


def is_unset(m: Machine, state: State, latch: Latch) -> Formula:
    return all_of(cell.holds(m, state, cell.unset) for cell in latch)


def is_whole(m: Machine, state: State, latch: Latch) -> Formula:
    """Whether it is set in all its cells, or in none."""
    return is_unset(m, state, latch) | all_of(cell.holds(m, state, cell.set) for cell in latch)


def _cells(m: Machine, first: State, regions: Iterable[Region]) -> Iterator[LatchCell]:
    for region in regions:
        for offset, (size, value) in m.state.contents(region).cells.items():
            unset = peek(m, first.contents(region), offset, size)
            if not isinstance(value, Int) or value.losses or not isinstance(unset, int):
                continue
            low, high = m.path.range(value.term)
            other = high if unset == low else low
            if m.shows(equal(value.term, unset) | equal(value.term, other)):
                yield LatchCell(region, offset, size, unset, other)
