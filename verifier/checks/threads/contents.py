"""What keeps threads apart whose addresses come from memory: counters, and what callers promise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

from verifier.checks.threads import tuning
from verifier.checks.threads.digits import Digits, Pair
from verifier.checks.threads.launch import Launch
from verifier.terms.atoms import Application, FunctionSymbol, Nature
from verifier.terms.formulas import TRUE, Formula, all_of, at_most, equal, implies, truth
from verifier.terms.polynomial import ONE, Poly, as_poly
from verifier.terms.traversal import Substitution, Term, atoms_in
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage
from verifier.trace.running_sums import is_running_sum
from verifier.trace.values import Int, as_int

UNIQUE, SORTED, DISJOINT = "has no duplicates", "is sorted", "does not overlap itself"


class Promise(NamedTuple):
    region: Region
    property: str


class Contents:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.regions: dict[FunctionSymbol, Region] = {
            reader: region
            for each in launch.accesses
            for region in each.region.with_sums
            if (elements := region.elements) and elements.is_integer
            if (reader := elements.readers.get(elements.size))
        }
        self.stated = frozenset(
            Promise(region, name)
            for region in self.regions.values()
            if region.elements
            for name, is_stated in ((UNIQUE, region.elements.is_unique), (SORTED, region.elements.is_sorted))
            if is_stated
        )

    def loads_in(self, terms: Iterable[Term]) -> list[Application]:
        """Of the integers that the caller passed."""
        return [
            each
            for each in atoms_in(terms)
            if isinstance(each, Application) and each.function in self.regions
        ]

    def inverse(
        self, promises: frozenset[Promise], digits: Digits, a: Application, b: Application
    ) -> Iterator[Pair]:
        """What follows where two loads give one value."""
        if a.function is not b.function:
            return
        if a.function.nature is Nature.INPUT:
            if a.function in self.regions and Promise(self.regions[a.function], UNIQUE) in promises:
                yield a.arguments[0], b.arguments[0]
        elif (
            load := self._launch.trace.loads.get(a.function)
        ) and a.arguments == b.arguments == load.variables:
            if self._is_draw(load, digits):
                yield from ((each, each) for each in load.variables)
            elif self._is_passed_on(load, digits):
                yield from ((each, each) for each in sorted(self._launch.blocks, key=hash))

    def _is_passed_on(self, load: Access, digits: Digits) -> bool:
        """Whether it gives what a thread of its block drew, as with a block's tile from a queue."""
        launch = self._launch
        stores = [each for each in launch.accesses if each.is_write and each.region is load.region]
        stores = [each for each in stores if not _lies_apart(each, load)]
        values = {each.value.term.atom if isinstance(each.value, Int) else None for each in stores}
        if load.region.storage is not Storage.SHARED or len(values) != 1:
            return False
        (value,) = values
        draw = launch.trace.loads.get(value.function) if isinstance(value, Application) else None
        is_whole = all((each.offset, each.width) == (load.offset, load.width) for each in stores)
        return bool(draw and is_whole and load.offset.value is not None and self._is_draw(draw, digits))

    def _is_draw(self, load: Access, digits: Digits) -> bool:
        """Whether it takes a number from a counter that both threads share, and that only rises meanwhile."""
        launch = self._launch
        if load.dispatch is not launch.dispatch or not _adds(load, 1):
            return False
        if not digits.agree([*load.region.variables, load.offset]):
            return False
        only_rises = all(
            _adds(store, 0)
            or _lies_apart(store, load)
            or (not store.is_atomic and digits.agree(launch.common_counters(store, load)))
            for store in launch.accesses
            if store.is_write and store.region is load.region
        )
        return by_axiom(Axiom.DISTINCT_DRAWS, truth(only_rises)) is TRUE

    def facts(self, promises: frozenset[Promise], terms: Iterable[Term]) -> Formula:
        """What the promises say of the loads in these terms, two by two."""
        facts = []
        for a, b in combinations(self.loads_in(terms) if promises else (), 2):
            if a.function is b.function:
                region, (i,), (j,) = self.regions[a.function], a.arguments, b.arguments
                if Promise(region, UNIQUE) in promises:
                    facts.append(implies(equal(a.poly, b.poly), equal(i, j)))
                if Promise(region, SORTED) in promises:
                    facts += [implies(at_most(i, j), at_most(a.poly, b.poly))]
                    facts += [implies(at_most(j, i), at_most(b.poly, a.poly))]
        return by_axiom(Axiom.BUFFER_CONTENTS, all_of(facts))

    def likely_promises(self, a: Access, b: Access) -> list[Promise]:
        """Those that the code may rely on to keep two accesses apart."""
        found = [Promise(a.region, DISJOINT)] if _free_axes(a.region) else []
        for access in (a, b):
            for load in self.loads_in([access.offset]):
                if not is_running_sum(load) and not self._is_key(load, access):
                    found.append(Promise(self.regions[load.function], UNIQUE))
            loads = Counter(
                each.function for each in self.loads_in([access.offset, *self._launch.tests(access.path)])
            )
            found += (Promise(self.regions[each], SORTED) for each, count in loads.items() if count > 1)
        return list(dict.fromkeys(found))

    def _is_key(self, load: Application, access: Access) -> bool:
        """Whether it has too few values for its buffer to be free of duplicates, as in a histogram."""
        region, (low, high) = self.regions[load.function], access.path.range(load.poly)
        assert region.elements
        is_longer = (
            region.size is None
            or access.path.range(as_poly(region.size))[1] > (high - low + 1) * region.elements.size
        )
        return high - low < tuning.MAX_KEYS and is_longer

    def _positions(self, access: Access) -> list[Application]:
        """The loaded integers that an address starts from, of whose order the spec says nothing."""
        stated = {each.region for each in self.stated}
        return [
            each
            for each in access.offset.atoms()
            if isinstance(each, Application) and each.function in self.regions
            if self.regions[each.function] not in stated and not self._is_key(each, access)
        ]

    def unexplained_positions(self, a: Access, b: Access) -> list[Region]:
        return [self.regions[each.function] for access in (a, b) for each in self._positions(access)]

    def plain_layouts(self, a: Access, b: Access, merge: Substitution) -> list[Formula]:
        """That the two meet whatever such positions are, and in a view that does not overlap itself."""
        loads = dict.fromkeys((*self._positions(a), *self._positions(b)))
        second = self._launch.second
        facts = [merge.formula(self._launch.agree(each.arguments)) for each in loads]
        facts += (
            equal(x.arguments[0], merge.poly(second.poly(y.arguments[0])))
            for x, y in product(self._positions(a), self._positions(b))
            if x.function is y.function
        )
        span = ONE
        for extent, stride in reversed(_free_axes(a.region)):
            facts.append(at_most(span, stride))
            span = stride * extent
        return facts


def _free_axes(region: Region) -> tuple[tuple[Poly, Poly], ...]:
    return region.elements.view if region.elements else ()


def _adds(access: Access, least: int) -> bool:
    operand = access.operand
    return (
        access.atomic == "add"
        and isinstance(operand, Int | int)
        and access.path.proves(at_most(least, as_int(operand, 64).term))
    )


def _lies_apart(a: Access, b: Access) -> bool:
    (a_low, a_high), (b_low, b_high) = (each.path.range(each.offset) for each in (a, b))
    return a_high + a.width.range[1] <= b_low or b_high + b.width.range[1] <= a_low
