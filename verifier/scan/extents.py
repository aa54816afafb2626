"""Infers how large each buffer must be, from the accesses of a run in which no buffer ends.

A need relates one operand to the others. Where only an operand's own sizes could excuse an access, there
is no need, and the check then finds the fault.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.frontend import is_bundled
from verifier.scan import tuning
from verifier.scan.accesses import Accesses, Extent, is_loaded, is_searched
from verifier.scan.copies import Copies
from verifier.scan.counts import Counts
from verifier.scan.differences import order_differences
from verifier.scan.digits import Digits
from verifier.scan.first_tiles import meant_count
from verifier.scan.fitting import Fitting
from verifier.scan.indices import Indices
from verifier.scan.outputs import Outputs
from verifier.scan.own_arrays import OwnArrays
from verifier.scan.products import Products
from verifier.scan.reach import Reach, variables_in
from verifier.scan.running_sums import add_count_needs
from verifier.scan.searches import end_searches
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Quotient, Variable, arms
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Substitution
from verifier.trace.records import Access


class Extents:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes, self._draft, self._samples = sizes, sizes.draft, sizes.samples
        self._indices = Indices(sizes)
        self._accesses = Accesses(sizes, self._indices)
        self._counts = Counts(sizes, self._accesses)
        self._fitting = Fitting(sizes, self._accesses, self._counts)
        self._plain: set[str] = set()  # operands of which some access has a product for its extent

    def infer(self) -> None:
        self._accesses.drop_unused_pitches()
        on_the_device = [x for each in self._accesses.by_buffer.values() for x in each if x.dispatch]
        for fact in dict.fromkeys(x for each in on_the_device for x in self._accesses.facts(each)):
            self._indices.take_total(fact)
        add_count_needs(self._sizes, self._accesses, self._indices)
        searches = set(end_searches(self._sizes, self._accesses, self._indices))
        for _ in range(tuning.MOST_ROUNDS):
            reach, missed = (
                Reach(self._samples, self._indices.greatest, self._indices.unknowns),
                list[Access](),
            )
            extents = [
                each
                for name in self._accesses.by_buffer
                for each in self._accesses.extents(name, reach, missed)
            ]
            if not Products(self._sizes, self._accesses, self._indices).relate(reach, extents):
                break
        for excess in dict.fromkeys(reach.excesses):
            self._indices.keep_within(self._sizes.now(excess), [ZERO])
        order_differences(self._sizes, self._accesses)
        own = OwnArrays(self._sizes, self._accesses, self._indices, reach)
        outputs = Outputs(self._sizes, self._accesses, reach)
        outputs.fit(by_contents=False)
        for access, count, room in own.indexed_workspaces():
            for index in sorted(self._indices.unknowns & variables_in(count), key=hash)[:1]:
                outputs.take_in_rows(access, count.split(index.id)[0], room)
        for extent in extents:
            self._pair_segments(extent.access, extent.needed)
        for access, count, room in own.indexed_workspaces():
            if self._pair_segments(access, count):
                self._indices.keep_within(self._sizes.now(count), [room])
        for extent in extents:
            self._indices.segments.note_lone_starts(self._sizes.now(extent.needed))
        extents = [
            x._replace(needed=self._indices.segments.with_last_starts(self._sizes.now(x.needed)))
            for x in extents
        ]
        placed = dict.fromkeys(each.offset for each in self._sizes.run.trace.accesses if is_loaded(each))
        self._indices.place_by_strides(map(self._accesses.plain, placed))
        digits = Digits(self._sizes, self._indices.unknowns)
        largest = sorted(extents, key=lambda each: -self._samples.typical.value(each.needed))
        wholes = {id(each): digits.whole(each) for each in largest}
        extents = [wholes[id(each)] for each in extents]
        self._plain = {each.operand.name for each in extents if _is_plain_count(each.needed)}
        for access in (each for each in missed if each not in searches):
            self._miss(access)
        for access in (each for accesses in self._accesses.by_buffer.values() for each in accesses):
            self._indices.note_use(access, self._accesses.unwrapped)
        self._place_indices(extents)
        for _, count, room in own.indexed_workspaces():
            self._fitting.take_leading(self._sizes.now(count), self._sizes.now(room))
        groups: dict[tuple[str, range], list[Extent]] = {}
        for extent in sorted(extents, key=lambda each: not each.operand.asked):
            groups.setdefault((extent.operand.name, extent.axes), []).append(extent)
        for group in groups.values():
            self._fit(group)
        own.place_indices()
        outputs.fit(by_contents=True)
        for access in on_the_device:
            self._indices.limit_tile(access, self._accesses.facts(access), reach)
        self._indices.finish()
        Copies(self._sizes, self._accesses).fit(reach)
        own.note_unbounded()

    def _pair_segments(self, access: Access, count: Poly) -> bool:
        return self._indices.pair_segments(self._sizes.now(count), self._accesses.plain(access.offset))

    def _miss(self, access: Access) -> None:
        """Where other accesses show a plain extent, only contents can call for another need."""
        if access.dispatch is None and is_bundled(access.site.place.file):  # PyTorch stays within its tensors
            return
        by_contents = self._accesses.is_placed_by_contents(access)
        if by_contents or access.region.key not in self._plain:
            self._draft.unbounded.add(access.region.key)
        self._indices.is_incomplete |= by_contents

    def _place_indices(self, extents: Sequence[Extent]) -> None:
        for may_lead in (False, True):
            for extent in sorted(extents, key=lambda each: not each.operand.asked):
                leader = extent.operand if may_lead else None
                while placed := self._indices.place_digit(self._sizes.now(extent.needed), leader):
                    if isinstance(placed, Variable):
                        self._fitting.leading[placed] = extent.operand
                        self._draft.unbounded |= (
                            set() if self._indices.bounds(placed) else {extent.operand.name}
                        )

    def _fit(self, group: Sequence[Extent]) -> None:
        sizes = self._sizes
        sure = [each for each in group if each.needed.value is None or not is_searched(each.access)]
        alike: dict[Poly, dict[object, Extent]] = {}  # the first of each launch
        for each in sure or group:
            alike.setdefault(self._counts.recognisable(each), {}).setdefault(each.access.dispatch, each)
        counts = {count: self._unchecked([*each.values()], count) for count, each in reversed(alike.items())}
        for count, extent in list(counts.items()):
            if whole := meant_count(sizes, self._accesses, extent, count, counts.keys()):
                counts.setdefault(whole, counts.pop(count))
            elif not sizes.is_spellable(count) or not self._counts.is_reached(extent, count):
                if not self._counts.is_own(extent, count):
                    self._miss(extent.access)
                del counts[count]
                counts |= {x: extent for x in self._counts.main_parts(extent, count) if x is not count}
        left = sorted(counts, key=lambda x: (-self._samples.typical.value(x), x.serial))
        while left:  # a count that no need covers must not hide the smaller ones
            largest: list[Poly] = []
            for count in left:
                largest += [count] * (not any(self._samples.is_at_most(count, each) for each in largest))
            left, is_only = [x for x in left if x not in largest], len(largest) == 1
            for count in largest:
                is_tested = self._fitting.is_enforced(counts[count]._replace(needed=count))
                if self._fitting.fit(counts[count]._replace(needed=count), is_only):
                    left = [x for x in left if not self._covers(count, x, counts[x] if is_tested else None)]

    def _unchecked(self, extents: Sequence[Extent], count: Poly) -> Extent:
        """The host may test a size on the way to one launch, and not to another."""
        if len(extents) == 1 or not self._sizes.is_spellable(count):
            return extents[0]
        return next(
            (x for x in extents if not self._fitting.is_enforced(x._replace(needed=count))), extents[0]
        )

    def _covers(self, larger: Poly, count: Poly, own: Extent | None) -> bool:
        """The samples are positive. Where that matters, as in `rows + window - 1`, it is a need.

        `own` is given where the code tests for the larger count, which it may do on some paths only.
        """
        if not self._samples.is_at_most(count, larger):
            return False
        if own and not self._fitting.is_enforced(own._replace(needed=larger)):
            return False
        for each in (x for x in variables_in(larger) - variables_in(count) if x.name in self._draft.scalars):
            if not self._samples.is_at_most(count, Substitution({each: ZERO}).poly(larger)):
                self._sizes.positive.add(each)
        return True


def _is_plain_count(count: Poly) -> bool:
    """Whether it is a product of sizes, each perhaps divided and rounded."""
    quotients = [each for each in count.atoms() if isinstance(each, Quotient)]
    return len(count.terms) == 1 and all(
        _is_plain_count(x.dividend - x.dividend.offset) and not any(map(arms, x.divisor.atoms()))
        for x in quotients
    )
