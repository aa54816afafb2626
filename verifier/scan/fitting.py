"""Makes room for a count of elements in an operand's dimensions, and words that as a need."""

from __future__ import annotations

import re
from math import prod

from verifier.scan import tuning
from verifier.scan.accesses import Accesses, Extent, is_loaded
from verifier.scan.counts import Counts, counts_gaps, grid_of
from verifier.scan.draft import Operand
from verifier.scan.reach import inequalities, is_size, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ONE, ZERO, Poly, constant, polynomial

_LEADING = re.compile(r"(?<![a-z])ld", re.IGNORECASE)


class Fitting:
    def __init__(self, sizes: Sizes, accesses: Accesses, counts: Counts) -> None:
        self._sizes, self._draft, self._samples = sizes, sizes.draft, sizes.samples
        self._accesses, self._counts = accesses, counts
        self.leading: dict[Variable, Operand] = {}  # sizes that were made for an index to lie within

    def fit(self, extent: Extent, is_only: bool) -> bool:
        """False where only the operand's own sizes say how far it goes, and no need can help."""
        sizes, operand = self._sizes, extent.operand
        count, shape = sizes.now(extent.needed), sizes.shape(operand)
        is_whole, dims = _is_whole(extent), self._dimensions(extent)
        room = prod(dims.values(), start=ONE)
        if is_only and is_whole and self._take_last_axis(extent, count):
            return True
        if self.is_enforced(extent):
            return True
        is_fixed = not is_loaded(extent.access) and not any(
            is_size(each) for each in variables_in(extent.access.offset, *grid_of(extent.access))
        )
        if max(map(abs, count.terms.values())) >= (
            tuning.LARGEST_FIXED if is_fixed else tuning.LARGEST_CONSTANT
        ):
            self._draft.unbounded.add(operand.name)
            return True
        if self.take_leading(count, room):
            return True
        rest = count
        for axis, size in list(dims.items()):
            if size is ONE or (axis in operand.asked and rest.exact_quotient(size) is not None):
                rest = rest.divide(dims.pop(axis))[0]
        if not variables_in(rest).isdisjoint(variables_in(*dims.values())):
            return self._fit_by_axes(extent, count - room)
        is_sum = min(rest.terms.values(), default=0) > 0 and rest.offset <= 1
        is_row = len(rest.terms) == 1 or (is_sum and set(rest.atoms()) <= self._axes_of_others(operand))
        if operand.may_grow and dims.keys() <= operand.asked and (dims or is_row):
            dims[len(shape)] = sizes.grow(operand).poly
        if not dims and operand.is_copied and len(rest.terms) == 1:
            sizes.fix_last(operand, sizes.grow(operand), rest, extent.access.site.user_frames()[0])
            return True
        if not dims:
            return self._give_up(extent, rest)
        if len(shape) - 1 not in dims:
            rest = sizes.without_width(operand, rest, extent.access.site.user_frames()[0])
        left, axis = prod(dims.values(), start=ONE), min(dims)
        if self._are_of_one_operand(left, rest) and not self._is_unseen(left):
            return False
        if not is_whole and len(rest.atoms()) > 1 and variables_in(rest) & variables_in(*shape[:axis]):
            self._draft.unbounded.add(operand.name)  # no row holds all rows
            return True
        is_hidden = (
            len(dims) == 1 and axis not in operand.asked | operand.in_strides and not operand.is_counted
        )
        if is_hidden and is_only and not counts_gaps(rest) and (hidden := sizes.is_free(left)):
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
        """A sum of such sizes is a row too, as of joined tensors; so is one more, as of the edges of bins."""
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
        self._sizes.fix_last(operand, size, rest, extent.access.site.user_frames()[0])
        return True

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
            unit = "bytes" if operand.in_bytes else f"{operand.element} elements".lstrip()
            name = f"each buffer that {operand.table} points to" if operand.table else operand.name
            sizes.need(f"{name} holds at least {{}} {unit}", "", [count], place, operand)
            self._separate_rows(count, extent)
            return
        for rows in (each for each in variables_in(count) if self.leading.get(each) is operand):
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
        sizes, place = self._sizes, extent.access.site.user_frames()[0]
        paths = (each.path for accesses in self._accesses.by_buffer.values() for each in accesses)
        tested = variables_in(*inequalities(x.fact for path in paths for x in path.steps() if x.is_branch))
        count = count.divide(polynomial({count.common_factor(): 1}))[0] if len(count.terms) > 2 else count
        pitches = [x for x in variables_in(count) - tested if self._counts.is_pitch(x, count)]
        row = count.replace(lambda x: ZERO if x in pitches else x.poly)
        if min(row.terms.values(), default=0) <= 0 or 0 < (row.value or 0) <= tuning.SMALL_CONSTANT:
            return
        for pitch in sorted(pitches, key=self._outwards):
            rows = count.split(pitch.id)[0]
            least = row.exact_quotient(constant(-rows.offset))
            is_open = least and not sizes.holds(extent.access.path, at_most(least, pitch.poly))
            if least and is_open and sizes.order(pitch.poly, least):
                sizes.need("{} >= {}", "{} >= {}", [pitch.poly, least], place, None)
            if any(each.is_write for each in self._accesses.by_buffer[extent.operand.name]):
                row += rows * pitch.poly

    def _outwards(self, pitch: Variable) -> tuple[bool, int]:
        """The leading dimension of BLAS is the innermost. Other strides are listed from the outside."""
        return not _LEADING.search(pitch.name), -list(self._draft.scalars).index(pitch.name)

    def _dimensions(self, extent: Extent) -> dict[int, Poly]:
        shape = self._sizes.shape(extent.operand)
        return dict(enumerate(shape)) if _is_whole(extent) else {axis: shape[axis] for axis in extent.axes}

    def is_enforced(self, extent: Extent) -> bool:
        operand, access, is_whole = extent.operand, extent.access, _is_whole(extent)
        count, elements = self._sizes.now(extent.needed), access.region.elements
        room = prod(self._dimensions(extent).values(), start=ONE)
        if self._samples.is_at_most(count, room):
            return True
        if not operand.asked and not operand.is_counted:
            return False
        goals = [at_most(count, room)]
        if is_whole and elements:
            goals.append(at_most(access.offset + access.width, room * elements.size))
        elif extent.end is not None and not is_whole:
            goals.append(at_most(extent.end, room))
        return any(self._sizes.holds(access.path, each) for each in goals)

    def take_leading(self, count: Poly, room: Poly) -> bool:
        """An index that leads may run over all that the operand has."""
        for rows in sorted(variables_in(count) & self.leading.keys(), key=hash):
            step, degree, rest = count.split(rows.id)
            most = room.exact_quotient(step) if degree == 1 and not rest.terms else None
            operand = self.leading[rows]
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


def _is_whole(extent: Extent) -> bool:
    operand, axes = extent.operand, extent.axes
    return axes.start == 0 and not operand.pitches and axes.stop not in operand.in_strides
