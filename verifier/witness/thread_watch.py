"""Watches a run of some or all threads for one race, one divergence or one endless loop."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.results import FaultyAccess, FaultyThread, Kind, OtherThread, Place, Triple
from verifier.trace.control import Group
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage
from verifier.trace.sites import Site

Crew = Mapping[Triple, Collection[Triple] | None]  # by block, the threads that run; None for all of them


@dataclass(frozen=True)
class Suspicion:
    kind: Kind
    kernel: str  # empty on the host
    sites: tuple[Site, ...]  # the two accesses, the barrier, or the loop
    rounds: int | None = None  # after so many iterations the loop is known to repeat itself
    group: Group | None = None  # of the barrier


class Sighting(NamedTuple):
    site: Site
    message: str
    thread: FaultyThread | None
    other: OtherThread | None = None
    access: FaultyAccess | None = None


@dataclass(eq=False)
class Clock:
    """Of a warp, a block or a grid."""

    barriers: int = 0
    released_in: int = -1  # how many barriers it had passed when one of its threads last stored atomically


@dataclass(eq=False)
class Runner:
    """A thread. Times count the accesses of the whole run."""

    index: FaultyThread
    warp: Clock
    block: Clock
    grid: Clock
    released: int = 0
    acquired: int = 0  # the latest atomic store that it has seen
    visits: dict[tuple[Place, ...], int] = field(default_factory=lambda: defaultdict(int))
    inputs: dict[Place, set[tuple[Region, int]]] = field(default_factory=lambda: defaultdict(set))
    has_unknown_inputs: bool = False

    @property
    def clocks(self) -> tuple[Clock, Clock, Clock]:
        return self.warp, self.block, self.grid


class _Touch(NamedTuple):
    by: Runner
    access: Access
    start: int
    end: int
    value: object  # what it stores; None where that is not known
    time: int
    barriers: tuple[int, ...]
    visit: int  # how often its thread had been at that place
    sources: frozenset[Place] | None  # of the data that it stores, those that had been loaded by then


_CELL = 16  # bytes, under which touches are filed


class RaceWatch:
    """Atomic operations are taken to order more than they do, so a race may be missed but never made up."""

    def __init__(
        self, sites: Collection[Site], is_lockstep: bool, sources: Mapping[Place, frozenset[Place] | None]
    ) -> None:
        self._sources = sources
        self._inputs = {load for each in sites for load in sources.get(each.place) or ()}
        self._places, self._is_lockstep = [tuple(each.frames()) for each in sites], is_lockstep
        self._touches: dict[tuple[Region, int, bool], list[_Touch]] = defaultdict(list)
        self._signals: dict[tuple[Region, int], int] = {}
        self._time = 0
        self.saw_equal_stores = self.saw_unknown_stores = False  # that would race with other values

    def watches(self, access: Access) -> bool:
        return tuple(access.site.frames()) in self._places

    def miss(self, by: Runner, access: Access) -> None:
        """The access may or may not happen, or its address is not known."""
        by.has_unknown_inputs |= access.site.place in self._inputs

    def see(
        self, by: Runner, access: Access, start: int, width: int, value: object, size: int
    ) -> Sighting | None:
        self._time += 1
        place, found = tuple(access.site.frames()), None
        if not access.is_write and access.site.place in self._inputs:
            by.inputs[access.site.place].add((access.region, start))
        if place in self._places and width and (access.is_write or not access.atomic):
            by.visits[place] += 1
            barriers = tuple(each.barriers for each in by.clocks)
            sources = self._sources.get(access.site.place)
            loaded = sources and sources.intersection(by.inputs)
            touch = _Touch(
                by, access, start, start + width, value, self._time, barriers, by.visits[place], loaded
            )
            for cell in range(start // _CELL, (touch.end - 1) // _CELL + 1):
                for is_write in (True, False) if access.is_write else (True,):
                    earlier = self._touches[access.region, cell, is_write]
                    found = found or next((each for each in earlier if self._races(each, touch)), None)
                self._touches[access.region, cell, access.is_write].append(touch)
            if found:
                return _sighting(found, touch, size)
        if access.is_atomic and access.is_write == bool(access.atomic):  # a load, or the end of an update
            by.acquired = max(by.acquired, self._signals.get((access.region, start), 0))
        if access.is_atomic and access.is_write:
            by.released = self._signals[access.region, start] = self._time
            for clock in by.clocks:
                clock.released_in = clock.barriers
        return None

    def _races(self, a: _Touch, b: _Touch) -> bool:
        if a.by is b.by or a.by.grid is not b.by.grid or a.end <= b.start or b.end <= a.start:
            return False
        places = [tuple(each.access.site.frames()) for each in (a, b)]
        if (a.access.is_atomic and b.access.is_atomic) or self._places not in (places, places[::-1]):
            return False
        for own, theirs, then, now in zip(a.by.clocks, b.by.clocks, a.barriers, b.barriers, strict=True):
            if own is theirs and then != now:
                return False
        has_released = a.by.released > a.time or any(
            clock.released_in > then for clock, then in zip(a.by.clocks, a.barriers, strict=True)
        )
        if has_released and b.by.acquired > a.time:
            return False
        if self._is_lockstep and a.by.warp is b.by.warp:
            is_one_instruction = places[0] == places[1] and a.visit == b.visit
            if not (is_one_instruction and a.access.is_write and b.access.is_write):
                return False
        if a.access.is_write and b.access.is_write and not a.access.atomic and not b.access.atomic:
            is_known = None not in (a.value, b.value)
            self.saw_unknown_stores |= not is_known
            self.saw_equal_stores |= is_known and a.value == b.value
            return a.value != b.value if is_known else _has_own_data(a, b) or _has_own_data(b, a)
        return True


def _has_own_data(a: _Touch, b: _Touch) -> bool:
    """Whether one load feeds a store with cells of which none goes into the other, so they may differ."""
    if a.sources is None or b.sources is None or a.by.has_unknown_inputs or b.by.has_unknown_inputs:
        return False
    return any(all(a.by.inputs[x].isdisjoint(b.by.inputs[y]) for y in b.sources) for x in a.sources)


def _sighting(a: _Touch, b: _Touch, size: int) -> Sighting:
    """It stands at the plain store, or the first of two."""
    write, other = sorted((a, b), key=lambda each: (not each.access.is_write, each.access.is_atomic))
    region, place = write.access.region, other.access.site.user_frames()[0]
    start = max(a.start, b.start)
    step = region.elements.size if region.elements else min(a.end - a.start, b.end - b.start)
    cell = f"element {start // step}" if start % step == 0 and step > 1 else f"byte {start}"
    action = "writes" if other.access.is_write else "reads"
    message = (
        f"a thread writes {cell} of {region.name}, and nothing orders that with another that {action} it"
    )
    name = region.key if region.storage is Storage.BUFFER else region.name
    access = FaultyAccess(name, "write", write.start, write.end - write.start, size)
    return Sighting(
        write.access.site, message, write.by.index, OtherThread(other.by.index, action, place), access
    )
