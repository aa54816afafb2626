"""Infers how large each buffer must be, from the accesses of a run in which no buffer ends.

A need relates one operand to the others. Where only an operand's own sizes could excuse an access, there
is no need, and the check then finds the fault.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from verifier.scan import tuning
from verifier.scan.draft import Operand
from verifier.scan.indices import Indices
from verifier.scan.reach import Reach, Unwrapped, inequalities, is_size, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Application, Nature, Quotient, Variable, ceiling_divide
from verifier.terms.formulas import Formula, at_most
from verifier.terms.polynomial import ONE, ZERO, Poly, polynomial
from verifier.terms.traversal import Substitution, atoms_in, contained
from verifier.trace.records import Access


class _Extent(NamedTuple):
    """How many elements one access takes some neighbouring axes of an operand to hold."""

    operand: Operand
    axes: range
    count: Poly
    access: Access


class Extents:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes, self._draft, self._samples = sizes, sizes.draft, sizes.samples
        self._indices, self._unwrapped = Indices(sizes), Unwrapped()
        self._accesses = {name: self._distinct(name) for name in self._draft.operands}
        self._leading: dict[Variable, Operand] = {}  # sizes that were made for an index to lie within

    def infer(self) -> None:
        self._drop_unused_pitches()
        for _ in range(tuning.MOST_ROUNDS):
            reach, unbounded = Reach(self._samples, self._indices.greatest), set[str]()
            extents = [each for name in self._accesses for each in self._extents(name, reach, unbounded)]
            if not self._take_for_multiple(reach, extents):
                break
        self._draft.unbounded |= unbounded
        for access in (each for accesses in self._accesses.values() for each in accesses):
            self._indices.note_use(access, self._unwrapped)
        self._place_indices(extents)
        groups: dict[tuple[str, range], list[_Extent]] = {}
        for extent in sorted(extents, key=lambda each: not each.operand.asked):
            groups.setdefault((extent.operand.name, extent.axes), []).append(extent)
        for group in groups.values():
            self._fit(group)
        self._indices.finish()
        self._fit_copies(reach)

    def _fit_copies(self, reach: Reach) -> None:
        """What the entry allocates may take a dimension from an operand that the code never asks for."""
        sizes, seen = self._sizes, set[object]()
        owners = {
            size.atom: (operand, axis)
            for operand in self._draft.operands.values()
            for axis, size in enumerate(sizes.shape(operand))
            if axis in operand.unread and sizes.is_free(size)
        }
        for access in sizes.run.trace.accesses if owners else ():
            region, key = access.region, (access.site.place, access.region, access.offset.offset)
            room = self._plain(region.size) if isinstance(region.size, Poly) else ONE
            size = next((each for each in room.atoms() if each in owners), None)
            if size is None or not access.dispatch or key in seen or len(seen) > tuning.MOST_OFFSETS:
                continue
            seen.add(key)
            count = reach.extent(
                *_without_strides(access, self._plain(access.offset), access.width, self._facts(access))
            )
            others = room.exact_quotient(size.poly)
            least = count and others and (count - min(count.offset, 0)).exact_quotient(others)
            if least and sizes.is_spellable(least) and size not in contained(least):
                operand, axis = owners[size]
                if not sizes.holds(sizes.run.domain.path, at_most(least, size.poly)):
                    sizes.order(size.poly, least)
                    self._add_need(_Extent(operand, range(0), least, access), {axis: size.poly}, least, least)

    def _plain(self, term: Poly) -> Poly:
        return self._sizes.now(self._unwrapped.poly(term))

    def _facts(self, access: Access) -> list[Poly]:
        return list(map(self._sizes.now, inequalities(map(self._unwrapped.formula, _bounding_facts(access)))))

    def _with_whole_pitches(self, offset: Poly, reach: Reach) -> Poly:
        """A stride in vectors stands for the stride."""
        pitches = {name for each in self._draft.operands.values() for name in each.pitches.values()}
        for atom in offset.atoms():
            if isinstance(atom, Quotient) and any(
                each.name in pitches for each in variables_in(atom.dividend)
            ):
                times, _, rest = offset.split(atom.id)
                offset = rest + reach.unrounded(times * atom.poly) if is_size(atom) else offset
        return offset

    def _distinct(self, name: str) -> list[Access]:
        """Of accesses at one place that differ by constants, the last."""
        found: dict[object, Access] = {}
        for access in self._sizes.run.trace.accesses:
            if access.region is self._sizes.run.domain.buffers[name].region:
                key = access.site.place, access.offset - access.offset.offset, access.width
                found[key] = max(found.get(key, access), access, key=lambda each: each.offset.offset)
        accesses = list(found.values())
        return accesses[:: len(accesses) // tuning.MOST_OFFSETS + 1]

    def _drop_unused_pitches(self) -> None:
        """Where code steps through one tensor by another's stride, or by none, they must be contiguous."""
        sizes, operands = self._sizes, self._draft.operands.values()
        for operand in operands:
            for axis in operand.pitches:
                pitch = sizes.is_free(sizes.pitch(operand, axis))
                users = {
                    name
                    for name, accesses in self._accesses.items()
                    if any(pitch in contained(sizes.now(each.offset)) for each in accesses)
                }
                owners = {x.name for x in operands if any(sizes.pitch(x, a).atom is pitch for a in x.pitches)}
                if pitch and (operand.name not in users or users - owners):
                    sizes.define(pitch, sizes.shape(operand)[axis])
                    for access in self._accesses[operand.name][:1]:
                        place, check = access.site.user_frames()[0], operand.method("is_contiguous()")
                        sizes.need(f"{operand.name} is contiguous", check, (), place, operand)

    def _extents(self, name: str, reach: Reach, unbounded: set[str]) -> Iterator[_Extent]:
        sizes, operand = self._sizes, self._draft.operands[name]
        elements = sizes.run.domain.buffers[name].region.elements
        unit = 1 if operand.in_bytes or elements is None else elements.size
        for access in self._accesses[name]:
            facts = self._facts(access)
            offset, width = (
                self._with_whole_pitches(self._plain(access.offset), reach),
                self._plain(access.width),
            )
            is_whole = not any(c % unit for each in (offset, width) for c in each.terms.values())
            if is_whole:
                offset, width = offset.floor_scaled(unit), width.floor_scaled(unit)
            for axes, digit, span in self._digits(operand, offset, width, is_whole):
                count = reach.extent(*_without_strides(access, digit, span, facts))
                if count is None or self._indices.is_of_contents(count):
                    unbounded.add(name)
                count = count or _in_first_iterations(reach, access, digit, span, facts)
                if count is not None:
                    yield _Extent(operand, axes, count if is_whole else ceiling_divide(count, unit), access)

    def _digits(
        self, operand: Operand, offset: Poly, width: Poly, is_whole: bool
    ) -> Iterator[tuple[range, Poly, Poly]]:
        """Split an offset at each stride that is not that of a contiguous tensor."""
        shape, start = self._sizes.shape(operand), 0
        steps = [
            self._sizes.pitch(operand, a) if a in operand.pitches else size for a, size in enumerate(shape)
        ]
        for axis in (each for each in range(len(shape)) if is_whole and steps[each] is not shape[each]):
            digit, offset = offset.divide(prod(steps[axis:], start=ONE))
            yield range(start, axis), digit, ONE
            start = axis
        yield range(start, len(shape)), offset, width

    def _take_for_multiple(self, reach: Reach, extents: Sequence[_Extent]) -> bool:
        """Where code takes a count apart by other sizes, the count is their product. A block is no such size."""
        sizes = self._sizes
        blocks = variables_in(
            *(sizes.now(size) for each in sizes.run.trace.dispatches for size in each.block)
        )
        if any(self._indices.make_multiple(count, part) for count, part in reach.shares):
            return True
        terms = [term for each in extents for term in (self._plain(each.access.offset), each.count)]
        floors = [(x.dividend, x.divisor) for x in atoms_in(terms) if isinstance(x, Quotient) and is_size(x)]
        for count, part in (*reach.shares, *floors):
            is_tile = part.atom in blocks and part.atom.name in self._draft.scalars  # type: ignore[union-attr]
            users = (x.access for x in extents if not variables_in(count).isdisjoint(variables_in(x.count)))
            place = next(users, extents[0].access).site.user_frames()[0]
            if not is_tile and sizes.make_multiple(count, part, place):
                return True
        return False

    def _place_indices(self, extents: Sequence[_Extent]) -> None:
        for may_lead in (False, True):
            for extent in sorted(extents, key=lambda each: not each.operand.asked):
                leader = extent.operand if may_lead else None
                while placed := self._indices.place_digit(self._sizes.now(extent.count), leader):
                    if isinstance(placed, Variable):
                        self._leading[placed] = extent.operand
                        self._draft.unbounded |= (
                            set() if self._indices.bounds(placed) else {extent.operand.name}
                        )

    def _fit(self, group: Sequence[_Extent]) -> None:
        sizes, operand = self._sizes, group[0].operand
        counts = {self._recognisable(each): each for each in reversed(group)}
        if unspellable := [each for each in counts if not sizes.is_spellable(each)]:
            self._draft.unbounded.add(operand.name)
        largest: list[Poly] = []
        for count in sorted(
            counts.keys() - unspellable, key=lambda x: (-self._samples.typical.value(x), x.serial)
        ):
            largest += [count] * (not any(self._samples.is_at_most(count, each) for each in largest))
        for count in largest:
            self._fit_one(counts[count]._replace(count=count), len(largest) == 1)

    def _recognisable(self, extent: _Extent) -> Poly:
        """Without the few elements at the end that no thread happens to touch, or that one touches too many."""
        count = self._sizes.now(extent.count)
        main = count - count.offset
        elements = extent.access.region.elements
        is_one_over = count.offset == 1 and not (elements and elements.is_integer)
        index = self._plain(extent.access.offset).floor_scaled(elements.size if elements else 1)
        has_test = is_one_over and main - index in self._facts(extent.access)
        if len(main.terms) == 1 and (count.offset < 0 or has_test):
            return main
        positive = polynomial({monomial: c for monomial, c in count.terms.items() if c > 0})
        return positive if len(positive.terms) == 1 else count

    def _fit_one(self, extent: _Extent, is_only: bool) -> None:
        sizes, operand, axes = self._sizes, extent.operand, extent.axes
        count, shape = sizes.now(extent.count), sizes.shape(operand)
        is_whole = axes.start == 0 and not operand.pitches
        dims = dict(enumerate(shape)) if is_whole else {axis: shape[axis] for axis in axes}
        room = prod(dims.values(), start=ONE)
        if self._samples.is_at_most(count, room) or self._is_enforced(extent, room, is_whole):
            return
        if max(map(abs, count.terms.values())) >= tuning.LARGEST_CONSTANT:
            self._draft.unbounded.add(operand.name)
            return
        if self._take_leading(count, room):
            return
        rest = count
        for axis, size in list(dims.items()):
            if size is ONE or (axis in operand.asked and rest.exact_quotient(size) is not None):
                rest = rest.divide(dims.pop(axis))[0]
        if not variables_in(rest).isdisjoint(variables_in(*dims.values())):
            self._fit_by_axes(extent, count - room)
            return
        if operand.may_grow and dims.keys() <= operand.asked and (dims or len(rest.terms) == 1):
            dims[len(shape)] = sizes.grow(operand)
        if not dims:
            self._give_up(extent, rest)
            return
        left, axis = prod(dims.values(), start=ONE), min(dims)
        is_hidden = len(dims) == 1 and axis not in operand.asked and not operand.is_counted
        if is_hidden and is_only and (size := sizes.is_free(left)):
            sizes.define(size, rest)
        else:
            sizes.order(left, rest)
        self._add_need(
            extent,
            None if is_whole and (len(dims) > 1 or axis not in operand.asked or operand.is_flat) else dims,
            count,
            rest,
        )

    def _add_need(self, extent: _Extent, dims: dict[int, Poly] | None, count: Poly, rest: Poly) -> None:
        """On the whole operand, or on some of its dimensions."""
        sizes, operand, place = self._sizes, extent.operand, extent.access.site.user_frames()[0]
        if operand.is_pointer:
            unit = "bytes" if operand.in_bytes else "elements"
            sizes.need(f"{operand.name} holds at least {{}} {unit}", "", [count], place, operand)
            self._separate_rows(count, extent)
            return
        for rows in (each for each in variables_in(count) if self._leading.get(each) is operand):
            step, _, more = count.split(rows.id)
            whole, is_new = operand.method("numel()"), rows.name not in self._draft.names
            spelled = whole if step is ONE else f"({whole} {sizes.over} ({sizes.code(step)}))"
            self._draft.names.setdefault(rows.name, spelled)
            if is_new and not more.terms:
                return
        own = (
            operand.method("numel()")
            if dims is None
            else " * ".join(operand.method(f"size({a})") for a in dims)
        )
        sizes.need(f"{own} >= {{}}", f"{own} >= {{}}", [count if dims is None else rest], place, operand)
        self._separate_rows(count, extent)

    def _separate_rows(self, count: Poly, extent: _Extent) -> None:
        """In `(rows - 1) * pitch + columns`, a parameter that only steps is a pitch, and rows do not overlap."""
        sizes = self._sizes
        paths = (each.path for accesses in self._accesses.values() for each in accesses)
        tested = variables_in(*inequalities(x.fact for path in paths for x in path.steps() if x.is_branch))
        for pitch in sorted(variables_in(count) - tested, key=hash):
            rows, degree, columns = count.split(pitch.id)
            is_pitch = degree == 1 and rows.offset == -1 and len(columns.terms) == 1 and columns.value is None
            if (
                is_pitch
                and pitch.name in self._draft.scalars
                and not sizes.holds(extent.access.path, at_most(columns, pitch.poly))
            ):
                sizes.order(pitch.poly, columns)
                sizes.need(
                    "{} >= {}", "{} >= {}", [pitch.poly, columns], extent.access.site.user_frames()[0], None
                )

    def _is_enforced(self, extent: _Extent, room: Poly, is_whole: bool) -> bool:
        operand, access = extent.operand, extent.access
        if not operand.asked and not operand.is_counted:
            return False
        count, elements = self._sizes.now(extent.count), access.region.elements
        goals = [at_most(count, room)]
        goals += (
            [at_most(access.offset + access.width, room * elements.size)] if is_whole and elements else []
        )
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

    def _fit_by_axes(self, extent: _Extent, excess: Poly) -> None:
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
            self._give_up(extent, sizes.now(extent.count))
            return
        for axis, count in counts.items():
            sizes.order(shape[axis], count)
            self._add_need(extent, {axis: shape[axis]}, count, count)

    def _give_up(self, extent: _Extent, count: Poly) -> None:
        """If other sizes have a say in the access, a fault there may only show a need that was not found."""
        own = variables_in(*self._sizes.shape(extent.operand))
        if any(each.name not in self._draft.scalars for each in variables_in(count) - own):
            self._draft.unbounded.add(extent.operand.name)


def _without_strides(
    access: Access, offset: Poly, width: Poly, facts: list[Poly]
) -> tuple[Poly, Poly, list[Poly]]:
    """In a loop that strides over the grid or the block, let the thread's own index stand for the loop's."""
    threads = access.dispatch.thread_index or () if access.dispatch else ()
    for counter in (each.counter for each in access.path.iterations()):
        for fact, thread in ((fact, each.atom) for fact in facts for each in threads if each.atom):
            step, slope = fact.split(counter.id)[0], fact.split(thread.id)[0]
            times = step.exact_quotient(slope) if step.terms and (slope.value or 0) < 0 else None
            if times is not None and times.offset >= 0 and all(c > 0 for c in times.terms.values()):
                shifted = Substitution({thread: thread.poly - times * counter.poly})
                if not _counts(shifted.poly(offset), counter):
                    offset = shifted.poly(offset)
                    facts = [each for each in map(shifted.poly, facts) if not _counts(each, counter)]
                    break
    return offset, width, facts


def _counts(term: Poly, counter: Variable) -> bool:
    """Whether a term follows a counter. What is not tracked depends on every counter, in name only."""
    tracked = (
        x
        for x in term.atoms()
        if not (isinstance(x, Application) and x.function.nature is Nature.APPROXIMATE)
    )
    return any(
        x is counter or (counter in contained(x) and any(_counts(y, counter) for y in x.operands()))
        for x in tracked
    )


def _in_first_iterations(
    reach: Reach, access: Access, offset: Poly, width: Poly, facts: Sequence[Poly]
) -> Poly | None:
    """An index that outgrows every bound in a loop shows the extent that was meant before it does."""
    counters = [each.counter for each in access.path.iterations()]
    for count in range(1, len(counters) + 1):
        first = Substitution(dict.fromkeys(counters[:count], ZERO))
        if extent := reach.extent(first.poly(offset), width, list(map(first.poly, facts))):
            return extent
    return None


def _bounding_facts(access: Access) -> Iterator[Formula]:
    """The tests on the way, and what loops keep. A device's assertion on contents shows a need, and meets none."""
    for step in access.path.steps():
        loads = (each for each in contained(step.fact) if isinstance(each, Application))
        if step.is_branch or all(each.function.nature is not Nature.INPUT for each in loads):
            yield step.fact
