"""Proves of each two accesses that two threads never make them to one cell with nothing in between."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import combinations_with_replacement
from math import gcd
from typing import NamedTuple

from verifier.checks.rolling import rolled
from verifier.checks.threads import tuning
from verifier.checks.threads.barriers import Alignment
from verifier.checks.threads.contents import DISJOINT, Contents, Promise
from verifier.checks.threads.digits import Digits, Pair
from verifier.checks.threads.intervals import Interval, Intervals
from verifier.checks.threads.launch import Launch
from verifier.checks.threads.situations import Situation
from verifier.checks.threads.stored_values import StoredValues
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.terms.atoms import Variable
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, equal, less
from verifier.terms.polynomial import ONE, ZERO, Poly
from verifier.trace.control import Group
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage


class Meeting(NamedTuple):
    """Two accesses that may race, as the first and the second thread make them."""

    first: Access
    second: Access
    situation: Situation


class Races:
    def __init__(self, launch: Launch, alignment: Alignment) -> None:
        self._launch, self._alignment = launch, alignment
        self._intervals, self.contents = Intervals(launch, alignment), Contents(launch)
        self._parts: dict[int, Poly] = {}
        self._digits: dict[tuple[object, ...], Digits] = {}
        self._groups = {each.group for each in launch.barriers}
        self.questions = 0  # that were put to the solver

    @cached_property
    def _rolled(self) -> dict[Access, Access]:
        """For a store of a long unrolled loop, one that stands for many. Their pairs are far fewer."""
        stores = tuple(
            x for x in self._launch.accesses if x.is_write and x.region.storage is not Storage.SHARED
        )
        groups = rolled(stores) if len(stores) >= tuning.LEAST_ROLLED_STORES else []
        return {member: whole for whole, members in groups for member in members}

    def pairs(self) -> Iterator[tuple[Access, Access]]:
        """The accesses that conflict if they meet, each pair in the order of the trace."""
        launch, by_region = self._launch, defaultdict[Region, list[Access]](list)
        for each in launch.accesses:
            if each.region in launch.written and launch.is_open(each) and (each.is_write or not each.atomic):
                others = by_region[each.region]
                if not any(self._stands_for(other, each) for other in others[-tuning.NEAR_ACCESSES :]):
                    others.append(each)
        for accesses in by_region.values():
            pairs = combinations_with_replacement(accesses, 2)
            conflicts = [
                (a, b) for a, b in pairs if (a.is_write or b.is_write) and (_is_plain(a) or _is_plain(b))
            ]
            yield from sorted(conflicts, key=lambda pair: pair[0].is_write and pair[1].is_write)

    def open_situations(self, region: Region, promises: frozenset[Promise]) -> Iterator[Situation]:
        pairs = (pair for pair in self.pairs() if pair[0].region is region)
        return (each.situation for pair in pairs for each in self.meetings(*pair, promises))

    def _stands_for(self, earlier: Access, read: Access) -> bool:
        """Whether the thread has just touched that cell, so that reading it adds no race."""
        launch = self._launch
        return (
            not read.is_write
            and (earlier.offset, earlier.width, earlier.variables)
            == (read.offset, read.width, read.variables)
            and not earlier.is_atomic
            and launch.tests(earlier.path).keys() <= launch.tests(read.path).keys()
            and not any(earlier.order < each.order < read.order for each in launch.barriers)
        )

    def meetings(self, a: Access, b: Access, promises: frozenset[Promise]) -> Iterator[Meeting]:
        """The ways to race that are not ruled out: in one warp, in one block, and then between blocks."""
        launch, between = self._launch, partial(self._intervals.between, a, b)
        blocks, threads = (tuple(sorted(each, key=hash)) for each in (launch.blocks, launch.threads))
        is_global = a.region.storage is not Storage.SHARED
        for x, y in dict.fromkeys([(self._rolled.get(a, a), self._rolled.get(b, b)), (a, b)]):
            if is_global and self._digits_of(x, y, (), promises).rules_out(launch.indices):
                return
        in_block = [
            each
            for each in (between([Group.BLOCK]) if threads else ())
            if not self._digits_of(each.first, each.second, (*blocks, *each.same), promises).rules_out(
                threads
            )
        ]
        parts_warps = launch.target.is_amd or Group.WARP in self._groups
        if in_block and parts_warps:
            in_lockstep = [Interval(a, b, launch.counters(a))] if a is b else []  # only one instruction races
            for interval in in_lockstep if launch.target.is_amd else between([Group.BLOCK, Group.WARP]):
                yield from self._meeting(interval, blocks, threads, launch.agree([launch.warp]), promises)
        for interval in in_block:
            yield from self._meeting(
                interval, blocks, (launch.warp,) if parts_warps else threads, TRUE, promises
            )
        for interval in between([Group.GRID]) if blocks and is_global else ():
            yield from self._meeting(interval, (), blocks, TRUE, promises)

    def _meeting(
        self,
        interval: Interval,
        same: tuple[Poly, ...],
        differing: tuple[Poly, ...],
        condition: Formula,
        promises: frozenset[Promise],
    ) -> Iterator[Meeting]:
        """The two threads agree on `same`, and not on all of `differing`."""
        launch, (a, b) = self._launch, interval[:2]
        digits = self._digits_of(a, b, (*same, *interval.same), promises)
        if digits.rules_out(differing) or (interval.next and digits.agree([interval.next])):
            return
        same_value = StoredValues(launch, self._alignment, digits).are_same(a, b)
        if same_value is TRUE:
            return
        shared = [each.poly for each in digits.same if isinstance(each, Variable)]
        merge = launch.merging(shared, {interval.next: interval.next + 1} if interval.next else None)
        second = launch.second
        equations = [*digits.open, *digits.equal_atoms()]
        apart = ~launch.agree(differing)
        core = [interval.condition, condition, apart, ~same_value, *launch.tests(digits.paths[0])]
        core += [equal(p, second.poly(q)) for p, q in equations]
        core += map(second.formula, launch.tests(digits.paths[1]))
        core = [merge.formula(each) for each in core]
        if all_of(core) is FALSE:
            return
        offset, width = (merge.poly(second.poly(each)) for each in (b.offset, b.width))
        overlap = less(a.offset, offset + width) & less(offset, a.offset + a.width)
        background = [merge.formula(second.formula(each)) for each in b.path.facts()]
        core.append(self.contents.facts(promises, core))
        indices = {each: merge.poly(launch.twin(each)) for each in launch.indices}
        situation = Situation(digits.paths[0], core, background, indices, ~overlap, merge)
        self.questions += 1
        if situation.outcome is not PROVED:
            yield Meeting(a, b, situation)

    def _digits_of(
        self, a: Access, b: Access, same: tuple[Poly, ...], promises: frozenset[Promise]
    ) -> Digits:
        unit = gcd(*(c for x in (a, b) for poly in (x.offset, x.width) for c in poly.terms.values())) or 1
        (p, first), (q, second) = (self._a_part(each, unit) for each in (a, b))
        key = p, q, first, second, frozenset(same), promises, a.region if promises else None
        if key not in self._digits:
            digits = Digits(self._launch, (first, second), same, partial(self.contents.inverse, promises))
            digits.conclude([*_coordinates(a.region, digits, p * unit, q * unit, promises), (p, q)])
            self._digits[key] = digits
        return self._digits[key]

    def _a_part(self, access: Access, unit: int) -> tuple[Poly, PathCondition]:
        """Any one unit of what it touches, and the path with the bounds of that."""
        start, count = access.offset.floor_scaled(unit), access.width.floor_scaled(unit)
        if count is ONE:
            return start, access.path
        most = max(count.range[1] - 1, 1)
        if most not in self._parts:
            self._parts[most] = Variable("part", (0, most), self._launch.level).poly
        return start + self._parts[most], access.path.branch(less(self._parts[most], count))


def _coordinates(
    region: Region, digits: Digits, p: Poly, q: Poly, promises: frozenset[Promise]
) -> list[Pair]:
    """In a strided view that does not overlap itself, one address has one index on each axis."""
    if Promise(region, DISJOINT) not in promises or region.elements is None:
        return []
    found: list[list[Poly]] = [[], []]
    axes = sorted(
        region.elements.view,
        key=lambda axis: (-len(max(axis[1].terms, key=len, default=())), -axis[1].offset),
    )
    for side, offset in enumerate((p, q)):
        for extent, stride in axes:
            index, offset = (
                offset.divide(stride * region.elements.size) if stride is not ZERO else (ZERO, offset)
            )
            if not digits.proves(side, less(-1, index) & less(index, extent)):
                return []
            found[side].append(index)
        if not digits.proves(side, less(-1, offset) & less(offset, region.elements.size)):
            return []
    return list(zip(*found, strict=True))


def _is_plain(access: Access) -> bool:
    return not access.atomic and access.qualifier != "atomic"
