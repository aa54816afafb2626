"""Decides whether every element of a buffer is written, or read.

The proof names, for an arbitrary element, a thread and an iteration that touch it. What cannot be proved of
one access is left as a condition on the element, and those conditions together must always hold.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import gcd

from verifier.checks import tuning
from verifier.checks.coverage.checker import Cover, Follower
from verifier.checks.coverage.guesses.axes import Axis, axes_of
from verifier.checks.coverage.guesses.inversion import Digits, Inverter
from verifier.checks.coverage.partitions import share_of
from verifier.checks.coverage.segments import SortedTable
from verifier.checks.coverage.tile_orders import by_tile
from verifier.checks.rolling import rolled_accesses
from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition, branches
from verifier.decide.simplifier import Simplifier
from verifier.entry.domain import DeclaredBuffer
from verifier.entry.run import Run
from verifier.terms.atoms import FunctionSymbol, Remainder, Variable, divide, modulo, new_level
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Formula,
    all_of,
    any_of,
    conjuncts,
    equal,
    implies,
    less,
    within,
)
from verifier.terms.polynomial import ZERO, Poly, constant
from verifier.terms.traversal import Model, Substitution, atoms_in, contained
from verifier.trace.contents import reader
from verifier.trace.records import Access, Dispatch
from verifier.trace.values import is_data

_Guess = tuple[Digits, Formula]  # with what is known of the terms in it


class Covering:
    """The claim that some of the accesses touches the `unit` bytes at `start`, wherever the path is taken."""

    def __init__(
        self,
        run: Run,
        path: PathCondition,
        start: Poly,
        unit: int,
        accesses: list[Access],
        is_low_effort: bool,
    ) -> None:
        self.run, self.path, self.start, self.unit, self.accesses = run, path, start, unit, accesses
        self.is_low_effort = is_low_effort  # no long search can change the verdict
        self._level = new_level()
        variables = (each for each in atoms_in([start, *path.facts()]) if isinstance(each, Variable))
        self.coordinates = [each for each in variables if each.level]  # they say which bytes are meant
        self._tables = dict(self._sorted_tables())
        self._samples: dict[Formula, list[Model]] = {}
        self._missed: list[Model] = []  # elements that no guess so far is right for

    def _sorted_tables(self) -> Iterator[tuple[FunctionSymbol, SortedTable]]:
        for each in self.run.domain.buffers.values():
            elements = each.region.elements
            if elements and elements.is_sorted and elements.first is not None and elements.last is not None:
                function, count = reader(each.region, elements.size), divide(each.size, elements.size)
                yield function, SortedTable(function, elements.size, count, elements.first, elements.last)

    def overlap(self, access: Access, start: Poly | None = None) -> Formula:
        return within(access.offset, start or self.start, access.offset + access.width - self.unit)

    def obligation(self, overruns: Sequence[Poly] = ()) -> tuple[PathCondition, Formula]:
        """A path and a goal that imply the claim. A size may instead touch one of the `overruns`."""
        covers = []
        for start in (self.start, *overruns):
            for cover in self._covers_of(start):
                if not cover.conditions:
                    return self.path, TRUE
                covers.append(cover)
        for _ in range(tuning.GUESS_ROUNDS):
            more = list(self._covers_of_the_rest(*_joined(self.path, covers)))
            if not more:
                break
            covers += more
        return _joined(self.path, covers)

    def _covers_of(self, start: Poly) -> Iterator[Cover]:
        for case, accesses in self._by_launch.items():
            yield from self._covers_where(case, accesses, start)

    def _covers_of_the_rest(self, path: PathCondition, goal: Formula) -> Iterator[Cover]:
        """Guesses are picked at samples, and those may have left out a kind of element."""
        if isinstance(missed := decide(path, goal, Effort.SEARCH), Model):
            self._missed = [missed, *problem_at(path).narrowed(~goal).samples(tuning.COVERAGE_SAMPLES // 4)]
            self._samples.clear()
            yield from self._covers_of(self.start)

    @cached_property
    def _by_launch(self) -> dict[Formula, list[Access]]:
        """The accesses, by the condition under which the host launches their kernel."""
        groups: dict[Formula, list[Access]] = {}
        for access in (by_tile(self.run, each) for each in rolled_accesses(self.accesses)):
            case = self._on_sizes(access.dispatch.path, access) if access.dispatch else TRUE
            groups.setdefault(case, []).append(access)
        return groups

    def _on_sizes(self, path: PathCondition, access: Access) -> Formula:
        """The tests on the way that are the same for every thread and iteration."""
        variables = {each.atom for each in access.variables}
        tests = conjuncts(branches(path.steps(path.common_ancestor(self.path))))
        return all_of(test for test in tests if contained(test).isdisjoint(variables) and not is_data(test))

    def _covers_where(self, case: Formula, accesses: list[Access], start: Poly) -> list[Cover]:
        """Each kernel of a dispatch is a small problem alone, and all of them together a large one."""
        path, covers = self.path.branch(case), []
        for cover in (cover for access in accesses for cover in self._covers(path, access, start)):
            if not cover.conditions:
                return [Cover(list(conjuncts(case)))]
            covers.append(cover)
        is_one_of_many = covers and len(self._by_launch) > 1
        if is_one_of_many and decide(*_joined(path, covers), Effort.ROUGH) is PROVED:
            return [Cover(list(conjuncts(case)))]
        return [
            Cover([*conjuncts(case), *each.conditions], [implies(case, fact) for fact in each.known])
            for each in covers
        ]

    def _covers(self, path: PathCondition, access: Access, start: Poly) -> Iterator[Cover]:
        steps = access.path.steps(access.path.common_ancestor(self.path))
        variables = [v.atom for v in access.variables if isinstance(v.atom, Variable)]
        tests = [part for step in steps if step.is_branch for part in conjuncts(step.fact)]
        on_host = self._on_sizes(access.path, access)
        if self.path.branch(on_host).is_impossible:
            return
        index, target = access.offset.exact_quotient(constant(self.unit)), divide(start, self.unit)
        lanes = access.width.range[1] // self.unit
        if index is None:
            index, target, lanes = access.offset, start, access.width.range[1] - self.unit + 1
        extents = {variable: constant(access.path.range(variable.poly)[1] + 1) for variable in variables}
        if (dispatch := access.dispatch) and dispatch.block_index and dispatch.thread_index:
            sizes = zip(
                (*dispatch.block_index, *dispatch.thread_index),
                (*dispatch.grid, *dispatch.block),
                strict=True,
            )
            extents |= {
                index.atom: size
                for index, size in sizes
                if isinstance(index.atom, Variable) and index.atom in extents
            }
        simplifier = Simplifier(access.path.reasoner, access.path.scope)
        index, extents = simplifier.poly(index), {v: simplifier.poly(size) for v, size in extents.items()}
        if lanes > 1 and variables:
            lane = Variable("lane", (0, lanes - 1), self._level)
            extents[lane], index = constant(lanes), index + lane.poly
        equations = [test for test in tests if isinstance(test, Comparison) and test.relation == "=="]
        checks = [self.overlap(access, start), *(test for test in tests if not is_data(test))]
        samples = self._samples_where(on_host)
        least: Digits = {variable: constant(access.path.range(variable.poly)[0]) for variable in variables}
        idle = least | {variable: ZERO for variable in variables if variable in contained(index)}
        if self._missed and not samples:
            return
        for counter in (each.counter for each in access.path.iterations()):
            if _is_tangled(index, counter, variables):  # the first iteration may be the only one
                index = Substitution({counter: ZERO}).poly(index)
                extents.pop(counter, None)
        if not self._missed and (share := share_of(path, extents, index, target)):
            inverter = Inverter(extents, self._tables, [], 0)
            digits = idle | inverter.completed({share.owner: share.number}, index, target)
            follower = Follower(path.given(share.known), {v: digits[v] for v in variables}, [])
            if not follower.cover(steps, TRUE, checks[0]).conditions:
                yield Cover()
                return
        guesses = (
            (each, facts)
            for digits, facts in self._guesses(extents, index, target, equations, samples)
            for each in _with_carry(idle | digits, access.dispatch)
        )
        for guess, facts in _best(guesses, variables, checks, samples, takes_any=not self._missed):
            remainders = ((atom, value) for atom, value in guess.items() if isinstance(atom, Remainder))
            in_range = all_of(
                within(0, value, atom.divisor - 1)
                for atom, value in remainders
                if contained(atom.divisor).isdisjoint(variables)
            )
            values = {variable: guess[variable] for variable in variables}
            follower = Follower(path.given(facts), values, samples, self.is_low_effort)
            cover = follower.cover(steps, in_range, checks[0])
            cover.known.append(facts)
            if FALSE not in cover.conditions:
                yield cover
            missed = ~all_of(cover.conditions)
            # The next guess has to do better than this one.
            if len(self.accesses) == 1 and not is_data(missed) and not self.is_low_effort:
                found = decide(self.path.branch(on_host), ~missed, Effort.ROUGH)
                samples += [found] if isinstance(found, Model) else []

    def _samples_where(self, condition: Formula) -> list[Model]:
        if condition not in self._samples:
            self._samples[condition] = (
                [each for each in self._missed if each.holds(condition)]
                if self._missed
                else problem_at(self.path, condition).samples(tuning.COVERAGE_SAMPLES)
            )
        return self._samples[condition]

    def _guesses(
        self,
        extents: dict[Variable, Poly],
        index: Poly,
        target: Poly,
        equations: list[Comparison],
        samples: list[Model],
    ) -> Iterator[_Guess]:
        """First those that may do for every element, then those that may do for some."""
        for quorum in dict.fromkeys((len(samples), min(len(samples), 1), 0)):
            inverter = Inverter(extents, self._tables, samples, quorum)
            for digits in islice(
                inverter.guesses(index, target, equations), tuning.MAX_GUESSES if quorum else 1
            ):
                yield digits, all_of(each.facts_on(digits.values()) for each in self._tables.values())


class Coverage(Covering):
    """The claim that every element of a buffer is written, or read."""

    def __init__(
        self,
        run: Run,
        buffer: DeclaredBuffer,
        is_write: bool,
        is_low_effort: bool = False,
        view: Sequence[Axis] = (),
    ) -> None:
        elements = buffer.region.elements
        assert run.accepted and elements
        self.buffer, self.is_write = buffer, is_write
        self.verb = "written" if is_write else "read"
        accesses = [t for t in run.trace.accesses if t.region is buffer.region and t.is_write == is_write]
        level, size = new_level(), elements.size
        unit = gcd(size, *(c for t in accesses for c in t.width.terms.values()))
        axes = [(extent, stride * size) for extent, stride in view or buffer.view]
        axes += [(constant(size // unit) if axes else divide(buffer.size, unit), constant(unit))]
        coordinates = [Variable("element", (0, max(extent.range[1] - 1, 0)), level) for extent, _ in axes]
        start, path = ZERO, run.accepted.branch(buffer.is_owed if is_write else TRUE)
        for coordinate, (extent, stride) in zip(coordinates, axes, strict=True):
            start += coordinate.poly * stride if coordinate.range[1] else ZERO
            path = path.branch(less(coordinate.poly, extent))
        path = path.branch(less(start, buffer.size))
        path = path.branch(~equal(buffer.is_null.poly, 1) if buffer.is_null else TRUE)
        idle = [
            at for at in range(size // unit) if elements.padding.issuperset(range(at * unit, (at + 1) * unit))
        ]
        holds_data = all_of(~equal(modulo(divide(start, unit), size // unit), at) for at in idle)
        self.has_padding = bool(idle)
        super().__init__(run, path.branch(holds_data), start, unit, accesses, is_low_effort)
        self.coordinates = coordinates

    @property
    def beside(self) -> tuple[Poly, Poly]:
        """The offsets just past either end."""
        return self.buffer.size, constant(-self.unit)

    def by_axes(self) -> Coverage | None:
        """The same claim with a variable for each coordinate, which spares the prover divisions."""
        assert self.run.accepted and self.buffer.region.elements
        size = self.buffer.region.elements.size
        count = None if self.buffer.view else self.buffer.size.exact_quotient(constant(size))
        view = count and axes_of(self.run.accepted, count, size, self.accesses)
        return Coverage(self.run, self.buffer, self.is_write, self.is_low_effort, view) if view else None


def _is_tangled(index: Poly, counter: Variable, variables: Sequence[Variable]) -> bool:
    """Whether the index moves by a step that differs among threads, which no digits describe."""
    step = index.split(counter.id)[0]
    return any(each in variables and each.level < counter.level for each in step.atoms())


def _with_carry(digits: Digits, dispatch: Dispatch | None) -> Iterator[Digits]:
    """The guess; and where its thread may lie past a block of fixed width, that thread of a later block."""
    yield digits
    if dispatch and dispatch.block_index and dispatch.thread_index and (width := dispatch.block[0].value):
        block, thread = dispatch.block_index[0].atom, dispatch.thread_index[0].atom
        if (
            block in digits
            and thread in digits
            and width <= digits[thread].range[1] < tuning.MAX_CARRY * width
        ):
            blocks, rest = divide(digits[thread], width), modulo(digits[thread], width)
            yield digits | {block: digits[block] + blocks, thread: rest}


def _joined(path: PathCondition, covers: list[Cover]) -> tuple[PathCondition, Formula]:
    for cover in covers:
        path = path.given(all_of(cover.known))
    return path, any_of(all_of(cover.conditions) for cover in covers)


def _best(
    guesses: Iterator[_Guess],
    variables: Sequence[Variable],
    checks: list[Formula],
    samples: list[Model],
    takes_any: bool,
) -> Iterator[_Guess]:
    """Guesses that are right at every sample, or else a few that are right at most of them together."""

    def is_right(digits: Digits, sample: Model) -> bool:
        values = {variable: sample.value(digits[variable]) for variable in variables}
        if any(not v.range[0] <= value <= v.range[1] for v, value in values.items()):
            return False
        trial = Model(sample.variables | values, sample.points)
        return all(trial.holds(check) for check in checks if not is_data(check))

    scored: list[tuple[_Guess, set[int]]] = []
    perfect = 0
    for guess in guesses:
        score = {number for number, sample in enumerate(samples) if is_right(guess[0], sample)}
        if len(score) == len(samples) or (takes_any and guess[1] is not TRUE):
            yield guess
            perfect += 1
            if perfect == tuning.MAX_KEPT_GUESSES:
                break
        scored.append((guess, score))
    if perfect:
        return
    # The first is the plainest, and so the likeliest to fit together with other accesses.
    kept = [guess for guess, score in scored if score][:1]
    covered = next((score for _, score in scored if score), set[int]())
    while scored and len(kept) < tuning.MAX_KEPT_GUESSES:
        guess, score = max(scored, key=lambda each: len(each[1] - covered))
        if not score - covered:
            break
        kept.append(guess)
        covered |= score
    yield from kept or [guess for guess, _ in scored[:1] if takes_any]
