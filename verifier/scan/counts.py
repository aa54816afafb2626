"""Tells a count of elements that a caller would recognise from a bound that is merely true."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.scan import tuning
from verifier.scan.accesses import Accesses, Extent, is_searched
from verifier.scan.differences import range_in
from verifier.scan.overruns import without_excess
from verifier.scan.reach import is_size, leading_term, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Extreme, Quotient, Remainder, Variable, minimum
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ZERO, Poly, polynomial
from verifier.trace.records import Access


class Counts:
    def __init__(self, sizes: Sizes, accesses: Accesses) -> None:
        self._sizes, self._draft, self._samples, self._accesses = sizes, sizes.draft, sizes.samples, accesses

    def recognisable(self, extent: Extent) -> Poly:
        """With the last few elements that no thread touches; without those that `<=` or a vector adds."""
        count = self._sizes.now(extent.needed)
        own = (each for each in self._sizes.shape(extent.operand) if len(each.terms) > 1)
        if (
            range_in(self._sizes, count)
            or counts_gaps(count)
            or any(count.exact_quotient(each) for each in own)
        ):
            return count
        if meant := without_excess(self._sizes, self._accesses, extent, count):
            return meant
        main = count - count.offset
        elements = extent.access.region.elements
        is_one_over = count.offset == 1 and not (elements and elements.is_integer)
        is_one_over &= not (isinstance(tiles := main.atom, Quotient) and tiles.dividend.offset == -1)
        index = self._accesses.plain(extent.access.offset).floor_scaled(elements.size if elements else 1)
        spares, outer = {main - index}, (extent.end - 1).atom if extent.end else None
        spares |= {main * outer.divisor - outer.dividend} if isinstance(outer, Quotient) else set()
        has_test = is_one_over and not spares.isdisjoint(self._accesses.facts(extent.access))
        lanes = (extent.access.width.value or 0) // (elements.size if elements else 1)
        is_overhang = elements is not None and 0 < count.offset < lanes
        is_slip = has_test or (is_one_over and _may_be(index, main))
        if len(main.terms) == 1 and (count.offset < 0 or is_overhang or is_slip):
            return main
        if whole := next((x for x in leading_term(count) if self._samples.is_at_most(count, x)), None):
            return whole
        positive = polynomial({monomial: c for monomial, c in count.terms.items() if c > 0})
        border = positive - count  # of the last plane, as in `planes * (rows + 2) * (columns + 2)`
        has_planes = len(border.terms) > 1 and not border.atom_ids().issuperset(positive.common_factor())
        return positive if len(positive.terms) == 1 or has_planes else count

    def is_reached(self, extent: Extent, count: Poly) -> bool:
        """A bound that is no product of sizes may be far too high. As a need it would hide small sizes."""
        if (
            extent.end is None
            or list(count.terms.values()) == [1]
            or 0 <= (count.value or -1) <= tuning.SMALL_CONSTANT
        ):
            return True
        is_copied = extent.operand.is_copied and not self._accesses.is_wider_than_its_copy(extent.access)
        width = count.exact_quotient(self._sizes.numel(extent.operand)) if is_copied else None
        if width and 0 < (width.value or 0) <= tuning.SMALL_CONSTANT:  # its copy has cut the run short
            return True
        if count.value is not None and self._sets_a_grid(extent):
            return False
        if is_searched(extent.access) and any(isinstance(each, Quotient) for each in count.atoms()):
            return False
        pitches = [each for each in variables_in(count) if self.is_pitch(each, count)]
        if count.value is None and abs(count.offset) > tuning.SMALL_CONSTANT and not pitches:
            return False
        is_clamped = sum(c < 0 for c in count.terms.values()) > max(len(pitches), 1) and not any(
            isinstance(x, Quotient) for x in count.atoms()
        )
        is_clamped = is_clamped and not any(count.exact_quotient(each) for each in self._counts_of(extent))
        return not is_clamped and self._sizes.is_met_when_small(
            extent.access.path, at_most(minimum(count, self._sizes.now(extent.needed)), extent.end)
        )

    def main_parts(self, extent: Extent, count: Poly) -> list[Poly]:
        """What may be a need though `count` is none. Not so where that only bounds what a search finds."""
        is_loose = max(count.terms.values(), default=0) > 1 and is_searched(extent.access)
        return [] if is_loose else list(filter(self._sizes.is_spellable, leading_term(count)))

    def is_own(self, extent: Extent, count: Poly) -> bool:
        """Whether only the operand's own sizes say how far an access goes, so that no need could help."""
        own = variables_in(*self._sizes.shape(extent.operand))
        is_sure = self._sizes.is_spellable(count) and not self._accesses.is_placed_by_contents(extent.access)
        return is_sure and set() < variables_in(count) <= own

    def is_pitch(self, size: Variable, count: Poly) -> bool:
        """Whether it is a parameter that steps from row to row, as in `(rows - 1) * pitch + columns`."""
        rows, degree, _ = count.split(size.id)
        return size.name in self._draft.scalars and degree == 1 and len(rows.terms) == 2 and rows.offset < 0

    def _counts_of(self, extent: Extent) -> list[Poly]:
        """The differences of sizes that an access's indices stay below, such as the places of a window."""
        facts = self._accesses.facts(extent.access)
        limits = (fact.replace(lambda x: x.poly if is_size(x) else ZERO) + 1 for fact in facts)
        return [each for each in limits if len(each.terms) > 2]

    def _sets_a_grid(self, extent: Extent) -> bool:
        shape = self._sizes.shape(extent.operand)
        grid = variables_in(*map(self._sizes.now, grid_of(extent.access)))
        return any(
            not grid.isdisjoint(variables_in(shape[axis]))
            for axis in extent.axes
            if axis in extent.operand.asked
        )


def _may_be(index: Poly, size: Poly) -> bool:
    """As `n - i`, `min(i, n)` and `i ^ 1` may be `n`."""
    ends = (each for atom in index.atoms() if isinstance(atom, Extreme) for each in (atom.a, atom.b))
    is_backwards = max((index - size).terms.values(), default=0) < 0 and not index.offset
    is_swapped = any(isinstance(x, Remainder) and index.split(x.id)[0].offset < 0 for x in index.atoms())
    return is_backwards or is_swapped or size in ends


def counts_gaps(count: Poly) -> bool:
    """Whether it has a factor `n - 1`, as the count of sequences has for `n` offsets."""
    return any(count.exact_quotient(each.poly - 1) for each in variables_in(count))


def grid_of(access: Access) -> Sequence[Poly]:
    return access.dispatch.grid if access.dispatch else ()
