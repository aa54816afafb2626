"""Infers how large each buffer must be, from the accesses of a run in which no buffer ends.

A need relates one operand to the others. Where only an operand's own sizes could excuse an access, there
is no need, and the check then finds the fault.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from verifier.frontend import is_bundled
from verifier.scan import tuning
from verifier.scan.accesses import Accesses, Extent, is_loaded, is_searched
from verifier.scan.copies import Copies
from verifier.scan.digits import Digits
from verifier.scan.draft import Operand
from verifier.scan.indices import Indices
from verifier.scan.own_arrays import OwnArrays
from verifier.scan.products import Products
from verifier.scan.reach import Reach, inequalities, is_size, leading_term, variables_in
from verifier.scan.searches import end_searches
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Quotient, Variable, arms, minimum
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ONE, ZERO, Poly, constant, polynomial
from verifier.terms.traversal import Substitution
from verifier.trace.records import Access


class Extents:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes, self._draft, self._samples = sizes, sizes.draft, sizes.samples
        self._indices = Indices(sizes)
        self._accesses = Accesses(sizes, self._indices)
        self._plain: set[str] = set()  # operands of which some access has a product for its extent
        self._leading: dict[Variable, Operand] = {}  # sizes that were made for an index to lie within

    def infer(self) -> None:
        self._accesses.drop_unused_pitches()
        on_the_device = [x for each in self._accesses.by_buffer.values() for x in each if x.dispatch]
        for fact in dict.fromkeys(x for each in on_the_device for x in self._accesses.facts(each)):
            self._indices.take_total(fact)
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
        own = OwnArrays(self._sizes, self._accesses, self._indices, reach)
        for extent in extents:
            self._pair_segments(extent.access, extent.needed)
        for access, count, room in own.indexed_workspaces():
            if self._pair_segments(access, count):
                self._indices.keep_within(self._sizes.now(count), [room])
        for extent in extents:
            self._indices.note_lone_starts(self._sizes.now(extent.needed))
        extents = [
            x._replace(needed=self._indices.with_last_starts(self._sizes.now(x.needed))) for x in extents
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
            self._take_leading(self._sizes.now(count), self._sizes.now(room))
        groups: dict[tuple[str, range], list[Extent]] = {}
        for extent in sorted(extents, key=lambda each: not each.operand.asked):
            groups.setdefault((extent.operand.name, extent.axes), []).append(extent)
        for group in groups.values():
            self._fit(group)
        own.place_indices()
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
                        self._leading[placed] = extent.operand
                        self._draft.unbounded |= (
                            set() if self._indices.bounds(placed) else {extent.operand.name}
                        )

    def _fit(self, group: Sequence[Extent]) -> None:
        sizes = self._sizes
        sure = [each for each in group if each.needed.value is None or not is_searched(each.access)]
        counts = {self._recognisable(each): each for each in reversed(sure or group)}
        for count, extent in list(counts.items()):
            if not sizes.is_spellable(count) or not self._is_reached(extent, count):
                if not self._is_own(extent, count):
                    self._miss(extent.access)
                del counts[count]
                counts |= {
                    main: extent
                    for main in leading_term(count)
                    if sizes.is_spellable(main) and main is not count
                }
        left = sorted(counts, key=lambda x: (-self._samples.typical.value(x), x.serial))
        while left:  # a count that no need covers must not hide the smaller ones
            largest: list[Poly] = []
            for count in left:
                largest += [count] * (not any(self._samples.is_at_most(count, each) for each in largest))
            met = [x for x in largest if self._fit_one(counts[x]._replace(needed=x), len(largest) == 1)]
            left = [x for x in left if x not in largest and not any(self._covers(each, x) for each in met)]

    def _covers(self, larger: Poly, count: Poly) -> bool:
        """The samples are positive. Where that matters, as in `rows + window - 1`, it is a need."""
        if not self._samples.is_at_most(count, larger):
            return False
        for each in (x for x in variables_in(larger) - variables_in(count) if x.name in self._draft.scalars):
            if not self._samples.is_at_most(count, Substitution({each: ZERO}).poly(larger)):
                self._sizes.positive.add(each)
        return True

    def _is_own(self, extent: Extent, count: Poly) -> bool:
        """Whether only the operand's own sizes say how far an access goes, so that no need could help."""
        own = variables_in(*self._sizes.shape(extent.operand))
        is_sure = self._sizes.is_spellable(count) and not self._accesses.is_placed_by_contents(extent.access)
        return is_sure and set() < variables_in(count) <= own

    def _is_reached(self, extent: Extent, count: Poly) -> bool:
        """A bound that is no product of sizes may be far too high. As a need it would hide small sizes."""
        if (
            extent.end is None
            or list(count.terms.values()) == [1]
            or 0 <= (count.value or -1) <= tuning.SMALL_CONSTANT
        ):
            return True
        if count.value is not None and self._sets_a_grid(extent):
            return False
        if is_searched(extent.access) and any(isinstance(each, Quotient) for each in count.atoms()):
            return False
        pitches = [each for each in variables_in(count) if self._is_pitch(each, count)]
        if count.value is None and abs(count.offset) > tuning.SMALL_CONSTANT and not pitches:
            return False
        is_clamped = sum(c < 0 for c in count.terms.values()) > max(len(pitches), 1) and not any(
            isinstance(x, Quotient) for x in count.atoms()
        )
        is_clamped = is_clamped and not any(count.exact_quotient(each) for each in self._counts_of(extent))
        return not is_clamped and self._sizes.is_met_when_small(
            extent.access.path, at_most(minimum(count, self._sizes.now(extent.needed)), extent.end)
        )

    def _is_pitch(self, size: Variable, count: Poly) -> bool:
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
        grid = variables_in(*map(self._sizes.now, _grid_of(extent.access)))
        return any(
            not grid.isdisjoint(variables_in(shape[axis]))
            for axis in extent.axes
            if axis in extent.operand.asked
        )

    def _recognisable(self, extent: Extent) -> Poly:
        """With the last few elements that no thread touches; without those that `<=` or a vector adds."""
        count = self._sizes.now(extent.needed)
        own = (each for each in self._sizes.shape(extent.operand) if len(each.terms) > 1)
        if (
            self._is_range(count)
            or self._counts_gaps(count)
            or any(count.exact_quotient(each) for each in own)
        ):
            return count
        main = count - count.offset
        elements = extent.access.region.elements
        is_one_over = count.offset == 1 and not (elements and elements.is_integer)
        index = self._accesses.plain(extent.access.offset).floor_scaled(elements.size if elements else 1)
        spares, outer = {main - index}, (extent.end - 1).atom if extent.end else None
        spares |= {main * outer.divisor - outer.dividend} if isinstance(outer, Quotient) else set()
        has_test = is_one_over and not spares.isdisjoint(self._accesses.facts(extent.access))
        lanes = (extent.access.width.value or 0) // (elements.size if elements else 1)
        is_overhang = elements is not None and 0 < count.offset < lanes
        if len(main.terms) == 1 and (count.offset < 0 or is_overhang or has_test):
            return main
        if whole := next((x for x in leading_term(count) if self._samples.is_at_most(count, x)), None):
            return whole
        positive = polynomial({monomial: c for monomial, c in count.terms.items() if c > 0})
        return positive if len(positive.terms) == 1 else count

    def _counts_gaps(self, count: Poly) -> bool:
        """Whether it has a factor `n - 1`, as the count of sequences has for `n` offsets."""
        return any(count.exact_quotient(each.poly - 1) for each in variables_in(count))

    def _is_range(self, count: Poly) -> bool:
        """Whether it is `(end - begin) * step`, for two of the entry's integers."""
        span = count.divide(polynomial({count.common_factor(): count.content()}))[0] if count.top else ZERO
        ends = [
            each for each in span.atoms() if isinstance(each, Variable) and each.name in self._draft.scalars
        ]
        return len(ends) == 2 and span in (ends[0].poly - ends[1].poly, ends[1].poly - ends[0].poly)

    def _fit_one(self, extent: Extent, is_only: bool) -> bool:
        """False where only the operand's own sizes say how far it goes, and no need can help."""
        sizes, operand, axes = self._sizes, extent.operand, extent.axes
        count, shape = sizes.now(extent.needed), sizes.shape(operand)
        is_whole = axes.start == 0 and not operand.pitches and axes.stop not in operand.in_strides
        dims = dict(enumerate(shape)) if is_whole else {axis: shape[axis] for axis in axes}
        room = prod(dims.values(), start=ONE)
        if is_only and is_whole and self._take_last_axis(extent, count):
            return True
        if self._samples.is_at_most(count, room) or self._is_enforced(extent, room, is_whole):
            return True
        is_fixed = not is_loaded(extent.access) and not any(
            is_size(each) for each in variables_in(extent.access.offset, *_grid_of(extent.access))
        )
        if max(map(abs, count.terms.values())) >= (
            tuning.LARGEST_FIXED if is_fixed else tuning.LARGEST_CONSTANT
        ):
            self._draft.unbounded.add(operand.name)
            return True
        if self._take_leading(count, room):
            return True
        rest = count
        for axis, size in list(dims.items()):
            if size is ONE or (axis in operand.asked and rest.exact_quotient(size) is not None):
                rest = rest.divide(dims.pop(axis))[0]
        if not variables_in(rest).isdisjoint(variables_in(*dims.values())):
            return self._fit_by_axes(extent, count - room)
        is_row = len(rest.terms) == 1 or (
            (rest - rest.offset).atom in self._axes_of_others(operand) and rest.offset == 1
        )
        if operand.may_grow and dims.keys() <= operand.asked and (dims or is_row):
            dims[len(shape)] = sizes.grow(operand).poly
        if not dims and operand.is_copied and len(rest.terms) == 1:
            self._fit_exactly(extent, count, sizes.grow(operand), rest)
            return True
        if not dims:
            return self._give_up(extent, rest)
        left, axis = prod(dims.values(), start=ONE), min(dims)
        if self._are_of_one_operand(left, rest) and not self._is_unseen(left):
            return False
        is_hidden = (
            len(dims) == 1 and axis not in operand.asked | operand.in_strides and not operand.is_counted
        )
        if is_hidden and is_only and not self._counts_gaps(rest) and (hidden := sizes.is_free(left)):
            sizes.define(hidden, rest)
        elif not sizes.order(left, rest):
            self._draft.unbounded.add(operand.name)
            return True
        self._add_need(
            extent,
            None if is_whole and (len(dims) > 1 or axis not in operand.asked or operand.is_flat) else dims,
            count,
            rest,
        )
        return True

    def _axes_of_others(self, operand: Operand) -> set[Variable]:
        """One more than such a size is a row too, as of the edges of bins."""
        others = (x for x in self._draft.operands.values() if x is not operand)
        return variables_in(*(size for x in others for size in self._sizes.shape(x))) - variables_in(
            *self._sizes.shape(operand)
        )

    def _take_last_axis(self, extent: Extent, count: Poly) -> bool:
        """Where the code only passes that axis on, it stands for all that follow the axes which it reads."""
        operand, (*leading, last) = extent.operand, self._sizes.shape(extent.operand) or [ONE]
        size, rest = self._sizes.is_free(last), count.exact_quotient(prod(leading, start=ONE))
        is_passed_on = operand.is_copied and bool(leading) and len(leading) in operand.unread
        if not (is_passed_on and size and rest) or len(rest.terms) != 1 or size in variables_in(rest):
            return False
        self._fit_exactly(extent, count, size, rest)
        return True

    def _fit_exactly(self, extent: Extent, count: Poly, last: Variable, value: Poly) -> None:
        """With no room to spare in the last dimension, since a tensor made like it would not be filled."""
        sizes, operand = self._sizes, extent.operand
        self._draft.needs = [x for x in self._draft.needs if x.text != operand.rank_need(len(operand.shape))]
        sizes.define(last, value)
        need = f"{operand.method('numel()')} == {{}}"
        sizes.need(need, need, [count], extent.access.site.user_frames()[0], operand)

    def _are_of_one_operand(self, a: Poly, b: Poly) -> bool:
        """Where code has tied a size to one axis of a tensor, a need on its other axes would hide a slip."""
        shapes = (self._sizes.shape(each) for each in self._draft.operands.values())
        return a.value is None and b.value is None and any(a in each and b in each for each in shapes)

    def _is_unseen(self, size: Poly) -> bool:
        """Whether the code cannot see it, as one side of a square mask that it takes for the other."""
        return not any(
            each is size and (axis in operand.asked | operand.in_strides or operand.is_counted)
            for operand in self._draft.operands.values()
            for axis, each in enumerate(self._sizes.shape(operand))
        )

    def _add_need(self, extent: Extent, dims: dict[int, Poly] | None, count: Poly, rest: Poly) -> None:
        """On the whole operand, or on some of its dimensions."""
        sizes, operand, place = self._sizes, extent.operand, extent.access.site.user_frames()[0]
        if operand.is_pointer:
            unit = "bytes" if operand.in_bytes else "elements"
            name = f"each buffer that {operand.table} points to" if operand.table else operand.name
            sizes.need(f"{name} holds at least {{}} {unit}", "", [count], place, operand)
            self._separate_rows(count, extent)
            return
        for rows in (each for each in variables_in(count) if self._leading.get(each) is operand):
            step, _, more = count.split(rows.id)
            whole = operand.method("numel()")
            whole = f"({whole} - {more.value})" if (more.value or 0) > 0 else whole
            spelled = whole if step is ONE else f"({whole} {sizes.over} ({sizes.code(step)}))"
            is_own = self._draft.names.setdefault(rows.name, spelled) == spelled
            if is_own and (not more.terms or (more.value or 0) > 0):
                return
        own = (
            operand.method("numel()")
            if dims is None
            else " * ".join(operand.method(f"size({a})") for a in dims)
        )
        sizes.need(f"{own} >= {{}}", f"{own} >= {{}}", [count if dims is None else rest], place, operand)
        self._separate_rows(count, extent)

    def _separate_rows(self, count: Poly, extent: Extent) -> None:
        """In `(rows - 1) * pitch + columns`, a parameter that only steps is a pitch: rows do not overlap."""
        sizes = self._sizes
        paths = (each.path for accesses in self._accesses.by_buffer.values() for each in accesses)
        tested = variables_in(*inequalities(x.fact for path in paths for x in path.steps() if x.is_branch))
        pitches = sorted((x for x in variables_in(count) - tested if self._is_pitch(x, count)), key=hash)
        columns, place = (
            count.replace(lambda x: ZERO if x in pitches else x.poly),
            extent.access.site.user_frames()[0],
        )
        is_row = len(columns.terms) == 1 and (columns.value is None or columns.value > tuning.SMALL_CONSTANT)
        for pitch in pitches if is_row else ():
            least = columns.exact_quotient(constant(-count.split(pitch.id)[0].offset))
            if (
                least
                and not sizes.holds(extent.access.path, at_most(least, pitch.poly))
                and sizes.order(pitch.poly, least)
            ):
                sizes.need("{} >= {}", "{} >= {}", [pitch.poly, least], place, None)

    def _is_enforced(self, extent: Extent, room: Poly, is_whole: bool) -> bool:
        operand, access = extent.operand, extent.access
        if not operand.asked and not operand.is_counted:
            return False
        count, elements = self._sizes.now(extent.needed), access.region.elements
        goals = [at_most(count, room)]
        if is_whole and elements:
            goals.append(at_most(access.offset + access.width, room * elements.size))
        elif extent.end is not None and not is_whole:
            goals.append(at_most(extent.end, room))
        return any(self._sizes.holds(access.path, each) for each in goals)

    def _take_leading(self, count: Poly, room: Poly) -> bool:
        """An index that leads may run over all that the operand has."""
        for rows in sorted(variables_in(count) & self._leading.keys(), key=hash):
            step, degree, rest = count.split(rows.id)
            most = room.exact_quotient(step) if degree == 1 and not rest.terms else None
            operand = self._leading[rows]
            if most is not None and rows not in variables_in(most) and not operand.is_pointer:
                self._sizes.define(rows, most)
                return True
        return False

    def _fit_by_axes(self, extent: Extent, excess: Poly) -> bool:
        """The index is written with the operand's own strides, so each dimension has a count of its own."""
        sizes, operand = self._sizes, extent.operand
        shape, parts = sizes.shape(operand), {}
        for axis in extent.axes:
            parts[axis], excess = excess.divide(prod(shape[axis + 1 : extent.axes.stop], start=ONE))
        for axis in reversed(extent.axes[1:]):
            if parts[axis].terms and variables_in(parts[axis]).isdisjoint(variables_in(shape[axis])):
                parts[axis], parts[axis - 1] = parts[axis] - shape[axis], parts[axis - 1] + 1
        counts = {axis: part + shape[axis] for axis, part in parts.items()}
        counts = {
            axis: each for axis, each in counts.items() if not self._samples.is_at_most(each, shape[axis])
        }
        own = variables_in(*shape)
        if (
            not counts
            or operand.name in self._draft.unbounded
            or any(own & variables_in(each) or not sizes.is_free(shape[a]) for a, each in counts.items())
        ):
            return self._give_up(extent, sizes.now(extent.needed))
        for axis, count in counts.items():
            if not sizes.order(shape[axis], count):
                self._draft.unbounded.add(operand.name)
            elif axis in operand.asked | operand.in_strides or operand.pitches:
                self._add_need(extent, {axis: shape[axis]}, count, count)
            else:  # it stands for all the dimensions that the code cannot see
                self._add_need(extent, None, prod([*shape[:axis], *shape[axis + 1 :]], start=count), count)
        return True

    def _give_up(self, extent: Extent, count: Poly) -> bool:
        """If other sizes have a say in the access, a fault there may only show a need that was not found."""
        own = variables_in(*self._sizes.shape(extent.operand))
        if any(each.name not in self._draft.scalars for each in variables_in(count) - own):
            self._draft.unbounded.add(extent.operand.name)
        return extent.operand.name in self._draft.unbounded


def _is_plain_count(count: Poly) -> bool:
    """Whether it is a product of sizes, each perhaps divided and rounded."""
    quotients = [each for each in count.atoms() if isinstance(each, Quotient)]
    return len(count.terms) == 1 and all(
        _is_plain_count(x.dividend - x.dividend.offset) and not any(map(arms, x.divisor.atoms()))
        for x in quotients
    )


def _grid_of(access: Access) -> Sequence[Poly]:
    return access.dispatch.grid if access.dispatch else ()
