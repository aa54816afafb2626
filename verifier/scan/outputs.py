"""Relates what an entry allocates by some arguments to what its kernels fill by others.

A backward pass makes `empty_like(input)`, and launches for `grad.numel()`. Only a size that no kernel can see
gets such a need, or the length of a padded row. Any other misfit is the code's own, and a finding.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import prod

from verifier.decide.path import PathCondition, branches
from verifier.scan import tuning
from verifier.scan.accesses import Accesses
from verifier.scan.allocations import fills
from verifier.scan.draft import Operand
from verifier.scan.reach import Reach, is_size, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.formulas import at_most, comparisons_in
from verifier.terms.polynomial import ONE, Poly, constant
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage


class Outputs:
    def __init__(self, sizes: Sizes, accesses: Accesses, reach: Reach) -> None:
        self._sizes, self._draft, self._accesses, self._reach = sizes, sizes.draft, accesses, reach
        by_kernels = [each for each in sizes.run.trace.accesses if each.dispatch]
        self._tests = {term for each in by_kernels for term in _tests_before(each)}
        self._offsets = {each.offset for each in by_kernels}
        regions: dict[Region, dict[Poly, Access]] = {}
        for each in (x for x in by_kernels if x.region.storage is Storage.WORKSPACE):
            regions.setdefault(each.region, {}).setdefault(each.offset, each)
        self._uses = {region: list(x.values())[: tuning.MOST_OFFSETS] for region, x in regions.items()}

    def fit(self, by_contents: bool) -> None:
        """Those that a table indexes must wait until its values have bounds."""
        for region, uses in self._uses.items():
            is_due = any(map(self._accesses.is_placed_by_contents, uses)) is by_contents
            room = self._accesses.room(region)
            if is_due and self._unseen_in(room, self._tests) and (extent := self._extent(uses)):
                is_exact = not by_contents and self._must_be_filled(region)
                room, extent = self._without_pitches(room, extent, uses[0], is_exact)
                if unseen := self._unseen_in(room, self._tests | self._offsets):
                    self._fit(room, extent, unseen, uses, is_exact)

    def take_in_rows(self, access: Access, row: Poly, room: Poly) -> None:
        """A table picks rows of an allocation, whose own sizes the kernels cannot see."""
        room, row = self._sizes.now(room), self._sizes.now(row)
        if row.value is None and room.exact_quotient(row) is None and self._unseen_in(room, self._tests):
            whole, part = (x.floor_scaled(x.content()) for x in (room, row))
            self._sizes.make_multiple(whole, part, access.site.user_frames()[0])

    def _must_be_filled(self, region: Region) -> bool:
        """Whether it is a tensor that starts with no values."""
        accesses = self._sizes.run.trace.accesses
        return region.is_returned and not any(fills(each) for each in accesses if each.region is region)

    def _unseen_in(self, room: Poly, terms: Collection[Poly]) -> list[Variable]:
        names = {*self._draft.free, *self._draft.scalars}
        sizes = [each for each in room.atoms() if isinstance(each, Variable) and each.name in names]
        seen = variables_in(*map(self._accesses.plain, terms)) if sizes else set()
        return [each for each in sizes if each not in seen]

    def _without_pitches(self, room: Poly, extent: Poly, use: Access, is_exact: bool) -> tuple[Poly, Poly]:
        """In `(rows - 1) * pitch + columns`, the pitch holds the columns. That leaves the count of rows."""
        sizes, unit = self._sizes, constant(room.content())
        for pitch in self._unseen_in(room, self._tests):
            (times, degree, rest), outer = extent.split(pitch.id), room.exact_quotient(pitch.poly)
            row = rest.exact_quotient(unit) if degree == 1 else None
            if not outer or not row or len(row.terms) != 1 or row.value is not None:
                continue
            is_apart = sizes.is_spellable(row) and variables_in(row).isdisjoint(variables_in(room))
            if is_apart and not self._is_other_axis(pitch.poly, row):
                self._relate(pitch.poly, row, use, is_exact and not self._is_told_apart(pitch))
                return self._without_pitches(outer, times + unit, use, is_exact)
        return room, extent

    def _is_told_apart(self, pitch: Variable) -> bool:
        """Whether the code is given it, or steps through its tensor by it, and so expects longer rows."""
        for owner in self._owners_of(pitch.poly):
            read = (self._sizes.shape(owner)[x] for x in owner.asked - owner.unread - owner.in_strides)
            own = (x for x in self._accesses.by_buffer[owner.name] if x.region.key == owner.name)
            if pitch.poly in read and pitch in variables_in(*(self._accesses.plain(x.offset) for x in own)):
                return True
        return pitch.name in self._draft.scalars

    def _fit(
        self, room: Poly, extent: Poly, unseen: Sequence[Variable], uses: Sequence[Access], is_exact: bool
    ) -> None:
        sizes, given = self._sizes, prod((each.poly for each in unseen), start=ONE)
        if len(unseen) == 1 and (parts := room.split(unseen[0].id))[1] == 1:  # as where tensors are joined
            room, extent = room - parts[2], extent - parts[2]
        owners, rest = self._owners_of(given), room.exact_quotient(given)
        count, place = rest and extent.exact_quotient(rest), uses[0].site.user_frames()[0]
        if not rest or not count or not sizes.is_spellable(count) or any(map(sizes.has_grown, owners)):
            return
        is_too_wide = 1 < (rest.value or rest.content()) < max(each.width.value or 0 for each in uses)
        if (is_too_wide and count.content() > 1) or self._is_other_axis(given, count):
            return
        if is_exact and count.value and not self._may_be_fixed(given, owners, count.value):
            return
        if len(owners) == 1 and (owner := owners[0]).is_copied and len(owner.shape) > 1:
            is_last = sizes.shape(owner)[-1] is given and len(count.terms) == 1
            if is_last and not self._is_tested(given, count, uses[0]):
                sizes.fix_last(owner, unseen[0], count, place)
                return
            count = sizes.without_width(owner, count, place)
        self._relate(given, count, uses[0], is_exact)

    def _relate(self, given: Poly, count: Poly, use: Access, is_exact: bool) -> None:
        sizes, owner = self._sizes, next(iter(self._owners_of(given)), None)
        need = f"{sizes.code(given)} {'==' if is_exact else '>='} {sizes.code(count, owner)}"
        if self._is_tested(given, count, use) or (count is ONE and not is_exact):
            return
        if sizes.equate(given, count) if is_exact else sizes.order(given, count):
            sizes.positive.update(variables_in(given))
            sizes.need(need, need, [], use.site.user_frames()[0], owner)

    def _is_tested(self, given: Poly, count: Poly, use: Access) -> bool:
        """Code that tests for room knows that there may be more."""
        return count is not ONE and self._sizes.holds(_before(use), at_most(count, given))

    def _owners_of(self, size: Poly) -> list[Operand]:
        operands = self._draft.operands.values()
        return [x for x in operands if variables_in(*self._sizes.shape(x)) & variables_in(size)]

    def _is_other_axis(self, given: Poly, count: Poly) -> bool:
        """Whether one axis of a tensor is taken for another, or a table's bound is not known."""
        own = variables_in(given, *(size for x in self._owners_of(given) for size in self._sizes.shape(x)))
        return not variables_in(count).isdisjoint(own | self._reach.unknowns)

    def _may_be_fixed(self, size: Poly, owners: Sequence[Operand], value: int) -> bool:
        """A count of columns may, and a tensor may be one number. Else it would be a bound on a size."""
        shapes = [self._sizes.shape(each) for each in owners]
        is_columns = any(len(each) > 1 and each[-1] is size for each in shapes)
        return value <= tuning.SMALL_CONSTANT if is_columns else value == 1 and any(x.is_flat for x in owners)

    def _extent(self, uses: Sequence[Access]) -> Poly | None:
        """In bytes, if one access goes as far as all others."""
        ends = [self._end_of(each) for each in uses]
        counts, samples = [each for each in ends if each is not None], self._sizes.samples
        most = max(counts, key=samples.typical.value, default=ONE)
        covers_all = len(counts) == len(ends) and all(samples.is_at_most(each, most) for each in counts)
        return most if covers_all else None

    def _end_of(self, access: Access) -> Poly | None:
        """An element too many or too few is left to be a finding, but `n` offsets have `n - 1` segments."""
        if (end := self._accesses.reach_of(access, self._reach)) is None:
            return None
        end, is_fixed = self._sizes.now(end), all(map(is_size, access.offset.atoms()))
        buffers = self._sizes.run.domain.buffers.values()
        tables = (x.name for x in buffers if x.region.elements and x.region.elements.is_integer)
        lengths = variables_in(*(self._sizes.numel(self._draft.operands[each]) for each in tables))
        is_kept = is_fixed or end.value is not None or (end.offset < 0 and variables_in(end) <= lengths)
        return end if is_kept else end - end.offset


def _before(access: Access) -> PathCondition:
    """The path of its launch. Its own has assumed that it fits."""
    return access.dispatch.path if access.dispatch else access.path


def _tests_before(access: Access) -> list[Poly]:
    """What the tests in its kernel compare. Those of its grid are among them."""
    tests = comparisons_in(branches(access.path.steps(_before(access))))
    return [each.poly for each in tests if not _is_for_emptiness(each.poly)]


def _is_for_emptiness(test: Poly) -> bool:
    """As the one which tells whether an allocation has an address."""
    return len((test - test.offset).terms) == 1 and abs(test.offset) <= 1 and all(map(is_size, test.atoms()))
