"""Works out how far into its buffer each access of a run reaches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from math import prod
from typing import NamedTuple

from verifier.decide.path import PathCondition, branches
from verifier.decide.simplifier import Simplifier
from verifier.scan import templates, tuning
from verifier.scan.draft import Operand
from verifier.scan.indices import Indices
from verifier.scan.loaded_digits import has_a_length
from verifier.scan.reach import Reach, inequalities, is_size, variables_in
from verifier.scan.sizes import Sizes
from verifier.scan.unwrapped import Unwrapped
from verifier.terms import arena
from verifier.terms.atoms import Application, Extreme, Nature, Quotient, Remainder, Variable, ceiling_divide
from verifier.terms.formulas import Choice, Comparison, Formula, compare, comparisons_in, conjuncts
from verifier.terms.polynomial import ONE, ZERO, Atom, Poly
from verifier.terms.traversal import Rewriter, Substitution, contained
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage
from verifier.trace.values import is_content, is_data

_UNTRACKED = (Nature.APPROXIMATE, Nature.DETERMINED)
_ELEMENT_SIZES = (1, 2, 4, 8)


class Extent(NamedTuple):
    """How many elements one access takes some neighbouring axes of an operand to hold."""

    operand: Operand
    axes: range
    needed: Poly
    access: Access
    end: Poly | None = None  # where the access ends along those axes, in the same units


class Accesses:
    def __init__(self, sizes: Sizes, indices: Indices) -> None:
        self._sizes, self._draft, self._indices = sizes, sizes.draft, indices
        self.unwrapped = Unwrapped(
            {each.is_null for each in sizes.run.domain.buffers.values() if each.is_null}
        )
        self._stated_facts = cache(self._facts_of)
        self._likes = dict(self._allocated_like())
        self.by_buffer = {name: self._distinct(name) for name in self._draft.operands}

    def _allocated_like(self) -> Iterator[tuple[Region, tuple[str, int]]]:
        """Each allocation with the sizes of an operand, as from `zeros_like`, and the bytes of an element."""
        sizes = self._sizes
        shaped = [x for x in self._draft.operands.values() if len(x.shape) > 1 and not x.pitches]
        shaped = [each for each in shaped if sizes.numel(each) is not ZERO]
        for region in dict.fromkeys(each.region for each in sizes.run.trace.accesses if each.dispatch):
            if region.storage is Storage.WORKSPACE and region.is_returned and isinstance(region.size, Poly):
                units = ((x.name, self.plain(region.size).exact_quotient(sizes.numel(x))) for x in shaped)
                fitting = [(name, x.value) for name, x in units if x and x.value in _ELEMENT_SIZES]
                yield from ((region, (name, unit)) for name, unit in fitting[:1] if unit)

    def is_wider_than_its_copy(self, access: Access) -> bool:
        """Whether it takes several elements at once, of what was allocated like an operand."""
        return access.region in self._likes and (access.width.value or 0) > self._likes[access.region][1]

    def reach_of(self, access: Access, reach: Reach) -> Poly | None:
        """In bytes."""
        choices = self._choices_of_facts(access) if access.region.is_returned else [self.facts(access)]
        ends = (
            reach.extent(*_without_strides(access, self._offset(access), access.width, x)) for x in choices
        )
        return next((each for each in ends if each is not None), None)

    def _choices_of_facts(self, access: Access) -> list[list[Poly]]:
        """A padded row need not hold all segments. It holds the longest, unless something else ends it."""
        facts = self.facts(access)
        if not access.path.iterations() or is_loaded(access):
            return [facts]
        named = {each: self._indices.lengths.named_in(each, access) for each in facts}
        others = [each for each in facts if named[each] is each and not has_a_length(each)]
        lengths = [new for old, new in named.items() if new is not old]
        return [others, others + lengths] if lengths else [others]

    def is_placed_by_contents(self, access: Access) -> bool:
        """Whether a loaded value is in its offset, or ends a loop that moves it."""
        counters = {each.counter for each in access.path.iterations()} & contained(access.offset)
        limits = (each for each in self.facts(access) if counters & set(each.atoms())) if counters else ()
        loops = (each for each in access.path.iterations() if each.counter in counters)
        exits = (conjuncts(branches(each.steps)) for each in loops)
        is_search = any(tests and all(map(is_data, tests)) for tests in exits)
        return is_loaded(access) or is_search or any(map(is_content, limits))

    def drop_unused_pitches(self) -> None:
        """Where code steps through one tensor by another's stride, or by none, they must be contiguous."""
        sizes, operands = self._sizes, self._draft.operands.values()
        for operand in operands:
            for axis in operand.pitches:
                pitch = sizes.is_free(sizes.pitch(operand, axis))
                users = {
                    name
                    for name, accesses in self.by_buffer.items()
                    if pitch and any(_steps_by(self.plain(each.offset), pitch) for each in accesses)
                }
                owners = {x.name for x in operands if any(sizes.pitch(x, a).atom is pitch for a in x.pitches)}
                is_apart = pitch and pitch.poly is not sizes.shape(operand)[axis]
                if pitch and is_apart and (operand.name not in users or users - owners):
                    sizes.define(pitch, sizes.shape(operand)[axis])
                    for access in self.by_buffer[operand.name][:1]:
                        place, check = access.site.user_frames()[0], operand.method("is_contiguous()")
                        sizes.need(f"{operand.name} is contiguous", check, (), place, operand)

    def extents(self, name: str, reach: Reach, missed: list[Access]) -> Iterator[Extent]:
        """An access with no bound in every iteration is added to `missed`."""
        sizes, operand = self._sizes, self._draft.operands[name]
        elements = None if operand.table else sizes.run.domain.buffers[name].region.elements
        own_unit = 1 if operand.in_bytes or elements is None else elements.size
        found = defaultdict[range, list[tuple[Extent, templates.Cases]]](list)
        for access in self.by_buffer[name]:
            choices = self._choices_of_facts(access)
            unit = self._likes.get(access.region, (name, own_unit))[1]
            offset, width = (
                self._with_whole_pitches(self._offset(access)),
                self.plain(access.width),
            )
            is_whole = not any(c % unit for each in (offset, width) for c in each.terms.values())
            if is_whole:
                offset, width = offset.floor_scaled(unit), width.floor_scaled(unit)
            is_split = is_whole and not self._is_for_packed_rows(operand, access)
            for axes, digit, span in self._digits(operand, offset, width, is_split):
                for facts in choices:
                    count = templates.extent_in_its_case(reach, *_without_strides(access, digit, span, facts))
                    if count is not None:
                        break
                if count is None or self._indices.is_of_contents(count):
                    missed.append(access)
                count = count or _in_first_iterations(reach, access, digit, span, facts)
                if count is not None:
                    count, end = (
                        each if is_whole else ceiling_divide(each, unit) for each in (count, digit + span)
                    )
                    found[axes].append((Extent(operand, axes, count, access, end), templates.cases_in(facts)))
        for group in found.values():
            counts = templates.in_sizes([(x.needed, cases) for x, cases in group], sizes.samples.typical)
            yield from (x._replace(needed=count) for (x, _), count in zip(group, counts, strict=True))

    def _is_for_packed_rows(self, operand: Operand, access: Access) -> bool:
        """Whether the code has tested the strides, and then does without them."""
        pitches = variables_in(*(self._sizes.pitch(operand, axis) for axis in operand.pitches))
        pitches -= variables_in(*self._sizes.shape(operand))
        if not pitches or any(_steps_by(self.plain(access.offset), each) for each in pitches):
            return False
        tests = comparisons_in(branches(access.path.steps()))
        return any(x.relation == "==" and not pitches.isdisjoint(x.poly.atoms()) for x in tests)

    def _digits(
        self, operand: Operand, offset: Poly, width: Poly, is_split: bool
    ) -> Iterator[tuple[range, Poly, Poly]]:
        """Split an offset at each stride that the code reads, or whose size it never asks for."""
        shape, start = self._sizes.shape(operand), 0
        steps = [
            self._sizes.pitch(operand, a) if a in operand.pitches else size for a, size in enumerate(shape)
        ]
        for axis in range(1, len(shape)) if is_split else ():
            digit, rest = offset.divide(prod(steps[axis:], start=ONE))
            is_own = axis not in operand.asked or axis in operand.in_strides
            if (is_own and self._sizes.is_free(shape[axis]) and digit.terms) or steps[axis] is not shape[
                axis
            ]:
                yield range(start, axis), digit, ONE
                start, offset = axis, rest
        yield range(start, len(shape)), offset, width

    def plain(self, term: Poly) -> Poly:
        return self._sizes.now(self.unwrapped.poly(term))

    def room(self, region: Region) -> Poly:
        """In bytes. It is 0 if not known."""
        return self.plain(ZERO + (region.size or 0))

    def facts(self, access: Access) -> list[Poly]:
        return list(map(self._sizes.now, self._stated_facts(access)))

    def _facts_of(self, access: Access) -> list[Poly]:
        facts = inequalities(map(self.unwrapped.formula, _bounding_facts(access)))
        for size in self._sizes.run.domain.sizes.values() if access.dispatch else ():
            low, high = access.path.range(size.poly)
            facts += [size.poly - low, low - size.poly] if low == high != size.range[0] else []
        if access.region.is_returned and access.dispatch:  # the run has assumed its bounds
            room = self.unwrapped.poly(ZERO + (access.region.size or 0)).terms.keys()
            tested = inequalities(step.fact for step in access.path.steps() if step.is_branch)
            facts = [each for each in facts if not room <= each.terms.keys() or each in tested]
        return facts

    def _with_whole_pitches(self, offset: Poly) -> Poly:
        """A stride in vectors stands for the stride."""
        pitches = {name for each in self._draft.operands.values() for name in each.pitches.values()}
        for atom in offset.atoms():
            if isinstance(atom, Quotient) and any(
                each.name in pitches and (is_size(atom) or each in atom.dividend.atoms())
                for each in variables_in(atom.dividend)
            ):
                times, _, rest = offset.split(atom.id)
                whole = times.exact_quotient(atom.divisor) if atom.divisor.value else None
                offset = offset if whole is None else rest + whole * atom.dividend
        return offset

    def _distinct(self, name: str) -> list[Access]:
        """Of accesses at one place that differ by constants, the last."""
        found: dict[object, Access] = {}
        for access in self._sizes.run.trace.accesses:
            is_own = access.region.key == name and access.region.storage in (Storage.BUFFER, Storage.POINTEE)
            if is_own or (access.dispatch and self._likes.get(access.region, ("",))[0] == name):
                key = access.site.place, access.offset - access.offset.offset, access.width
                found[key] = max(found.get(key, access), access, key=lambda each: each.offset.offset)
        return list(found.values())[:: len(found) // tuning.MOST_OFFSETS + 1]

    def _offset(self, access: Access) -> Poly:
        return self.plain(_InItsLaunch.of(access).poly(access.offset))


def _steps_by(offset: Poly, pitch: Variable) -> bool:
    """Whether an offset has a pitch, other than in where its indices are loaded from or in an alignment."""
    direct = (each for each in offset.atoms() if not isinstance(each, Application | Remainder))
    return any(
        x is pitch or any(_steps_by(y, pitch) for y in x.operands()) for x in direct if pitch in contained(x)
    )


def is_loaded(access: Access) -> bool:
    """Whether an access lies where some buffer's contents say."""
    return any(isinstance(each, Application) and each.function.is_data for each in contained(access.offset))


def is_searched(access: Access) -> bool:
    """Whether only bounds are known of its place, as in a bisection."""
    functions = (each.function for each in contained(access.offset) if isinstance(each, Application))
    return any(each.nature is Nature.APPROXIMATE for each in functions)


def _without_strides(
    access: Access, offset: Poly, width: Poly, facts: list[Poly]
) -> tuple[Poly, Poly, list[Poly]]:
    """In a loop that strides over the grid or the block, let the thread's own index stand for the loop's."""
    threads = access.dispatch.thread_index or () if access.dispatch else ()
    for counter in (each.counter for each in access.path.iterations()):
        for fact, thread in ((fact, each.atom) for fact in facts for each in threads if each.atom):
            step, slope = fact.split(counter.id)[0], fact.split(thread.id)[0]
            times = step.exact_quotient(slope) if step.terms and (slope.value or 0) < 0 else None
            is_forward = times is not None and all(c > 0 for c in times.terms.values())
            if times and is_forward and not _leaves_gaps(access, fact, thread, times):
                index = Variable("an index", (0, 1 << 62), thread.level)
                shifted = Substitution({thread: index.poly - times * counter.poly})
                if not _counts(shifted.poly(offset), counter):
                    offset = shifted.poly(offset)
                    facts = [each for each in map(shifted.poly, facts) if not _counts(each, counter)]
                    break
    return offset, width, facts


def _leaves_gaps(access: Access, fact: Poly, thread: Atom, stride: Poly) -> bool:
    """Whether a stride is a multiple of the threads that it strides over, as in an unrolled loop."""
    dispatch = access.dispatch
    assert dispatch and dispatch.thread_index and dispatch.block_index
    axis = dispatch.thread_index.index(thread.poly)
    blocks = dispatch.grid[axis] if dispatch.block_index[axis].atom in fact.atoms() else ONE
    rounds = stride.exact_quotient(dispatch.block[axis] * blocks)
    return rounds is not None and (rounds.value or 0) > 1


def _counts(term: Poly, counter: Variable) -> bool:
    """Whether a term follows a counter. What is not tracked depends on every counter, in name only."""
    tracked = (
        x for x in term.atoms() if not (isinstance(x, Application) and x.function.nature in _UNTRACKED)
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
    """The tests on the way, and what loops keep. An assertion on contents shows a need, and meets none."""
    for step in access.path.steps():
        loads = (each for each in contained(step.fact) if isinstance(each, Application))
        if step.is_branch or all(each.function.nature is not Nature.INPUT for each in loads):
            yield _InItsLaunch.of(access).formula(_with_settled_clamps(access.path, step.fact))


def _with_settled_clamps(path: PathCondition, fact: Formula) -> Formula:
    """As the offset has them: once a loop from `min(first, n)` runs, that is `first`."""
    if not isinstance(fact, Comparison):
        return fact
    poly = fact.poly.replace(lambda x: path.settled(x.poly) if isinstance(x, Extreme) else x.poly)
    return fact if poly is fact.poly else compare(fact.relation, poly)


class _InItsLaunch(Rewriter):
    """The host may work out a tile's size before it picks the template that fixes it."""

    def __init__(self, launch: PathCondition | None) -> None:
        super().__init__()
        self._launch = launch

    @staticmethod
    def of(access: Access) -> _InItsLaunch:
        return _rewriter_for(access.dispatch.path if access.dispatch else None)

    def atom(self, atom: Atom) -> Poly:
        is_count = isinstance(atom, Quotient) and is_size(atom)
        if self._launch and is_count and any(isinstance(x, Choice) for x in atom.operands()[1].atoms()):
            return Simplifier(self._launch.reasoner, self._launch.scope).poly(atom.poly)
        return super().atom(atom)


_rewriter_for = arena.memoised(_InItsLaunch)
