"""Relates what an entry allocates by some arguments to what its kernels fill by others.

A backward pass makes `empty_like(input)`, and launches for `grad.numel()`. Only a size that no kernel can see
gets such a need, or the length of a padded row. Any other misfit is the code's own, and a finding.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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
        self._placing = {term for each in by_kernels for term in _placing(each)}
        regions: dict[Region, dict[Poly, Access]] = {}
        for each in (x for x in by_kernels if x.region.storage is Storage.WORKSPACE):
            regions.setdefault(each.region, {}).setdefault(each.offset, each)
        self._uses = {region: list(x.values())[: tuning.MOST_OFFSETS] for region, x in regions.items()}

    def fit(self, by_contents: bool) -> None:
        """Those that a table indexes must wait until its values have bounds."""
        for region, uses in self._uses.items():
            if any(map(self._accesses.is_placed_by_contents, uses)) is by_contents:
                room = self._accesses.room(region)
                if unseen := self._unseen_in(room):
                    self._fit(uses, unseen, is_exact=not by_contents and not self._is_filled(region))
                elif not by_contents:
                    self._fit_pitches(room, uses)

    def take_in_rows(self, access: Access, row: Poly, room: Poly) -> None:
        """A table picks rows of an allocation, whose own sizes the kernels cannot see."""
        room, row = self._sizes.now(room), self._sizes.now(row)
        if row.value is None and room.exact_quotient(row) is None and self._unseen_in(room):
            whole, part = (x.floor_scaled(x.content()) for x in (room, row))
            self._sizes.make_multiple(whole, part, access.site.user_frames()[0])

    def _is_filled(self, region: Region) -> bool:
        return any(fills(each) for each in self._sizes.run.trace.accesses if each.region is region)

    def _unseen_in(self, room: Poly) -> list[Variable]:
        names = {*self._draft.free, *self._draft.scalars}
        sizes = [each for each in room.atoms() if isinstance(each, Variable) and each.name in names]
        seen = variables_in(*map(self._accesses.plain, self._placing)) if sizes else set()
        return [each for each in sizes if each not in seen]

    def _fit(self, uses: Sequence[Access], unseen: Sequence[Variable], is_exact: bool) -> None:
        sizes, given = self._sizes, prod((each.poly for each in unseen), start=ONE)
        owners = [x for x in self._draft.operands.values() if variables_in(*sizes.shape(x)) & {*unseen}]
        count, place = self._count_for(given, uses), uses[0].site.user_frames()[0]
        if count is None or any(map(sizes.has_grown, owners)):
            return
        own = variables_in(given, *(size for each in owners for size in sizes.shape(each)))
        is_other_axis = not own.isdisjoint(variables_in(count))
        if is_other_axis or (is_exact and count.value and not self._may_be_fixed(given, owners, count.value)):
            return
        is_tested = sizes.holds(_before(uses[0]), at_most(count, given))
        if is_tested and not (is_exact and count is ONE):
            return
        if len(owners) == 1 and (owner := owners[0]).is_copied and len(owner.shape) > 1:
            if sizes.shape(owner)[-1] is given and len(count.terms) == 1:
                sizes.fix_last(owner, unseen[0], count, place)
                return
            count = sizes.without_width(owner, count, place)
        need = f"{sizes.code(given)} {'==' if is_exact else '>='} {sizes.code(count, *owners[:1])}"
        if sizes.equate(given, count) if is_exact else sizes.order(given, count):
            sizes.positive.update(unseen)
            sizes.need(need, need, [], place, next(iter(owners), None))

    def _count_for(self, given: Poly, uses: Sequence[Access]) -> Poly | None:
        """What a factor of the allocation's size must be. A wider type than it holds is no excuse."""
        rest, extent = self._accesses.room(uses[0].region).exact_quotient(given), self._extent(uses)
        count = extent and rest and extent.exact_quotient(rest)
        if not rest or not count or not self._sizes.is_spellable(count):
            return None
        is_too_wide = 1 < (rest.value or rest.content()) < max(each.width.value or 0 for each in uses)
        is_open = not variables_in(count).isdisjoint(self._reach.unknowns)
        return None if is_open or (is_too_wide and count.content() > 1) else count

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

    def _fit_pitches(self, room: Poly, uses: Sequence[Access]) -> None:
        """An integer that says how long its rows are is at least what is put in one."""
        sizes = self._sizes
        for pitch in (
            x.poly for x in room.atoms() if isinstance(x, Variable) and x.name in self._draft.scalars
        ):
            for access in uses:
                end = self._accesses.reach_of(access, self._reach)
                excess = end and (sizes.now(end) - room).exact_quotient(constant(room.content()))
                if excess is None or len((row := excess + pitch).terms) != 1 or row.value is not None:
                    continue
                is_other = sizes.is_spellable(row) and variables_in(row).isdisjoint(variables_in(room))
                if (
                    is_other
                    and not sizes.holds(_before(access), at_most(row, pitch))
                    and sizes.order(pitch, row)
                ):
                    sizes.need("{} >= {}", "{} >= {}", [pitch, row], access.site.user_frames()[0], None)


def _before(access: Access) -> PathCondition:
    """The path of its launch. Its own has assumed that it fits."""
    return access.dispatch.path if access.dispatch else access.path


def _placing(access: Access) -> Iterator[Poly]:
    """Its offset, and what the tests in its kernel compare. Those of its grid are among them."""
    tests = branches(access.path.steps(_before(access)))
    yield access.offset
    yield from (each.poly for each in comparisons_in(tests) if not _is_for_emptiness(each.poly))


def _is_for_emptiness(test: Poly) -> bool:
    """As the one which tells whether an allocation has an address."""
    return len((test - test.offset).terms) == 1 and abs(test.offset) <= 1 and all(map(is_size, test.atoms()))
