"""Bounds each cell of a histogram, and of its prefix sums, by counts of the keys.

A load gives what some plain store left, raised by the tallies that came after it. The bound of a plain store
is guessed from its cell, and proved by induction over time. These are all upper bounds, so a stale value or
a lost update does no harm. Barriers only hide the stores that come too late.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

from verifier.checks.histograms.keys import (
    Keys,
    Table,
    Tally,
    fixed_part,
    holds,
    index_of,
    is_injective,
    tallies,
)
from verifier.checks.precedence import Precedence
from verifier.decide.path import PathCondition, branches
from verifier.terms.atoms import Application, Division, FunctionSymbol, Nature, Variable, new_level
from verifier.terms.formulas import TRUE, Formula, all_of, any_of, at_most, conjuncts, implies
from verifier.terms.polynomial import ONE, ZERO, Poly, level_of, total
from verifier.terms.traversal import Substitution, Term, atoms_in
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.control import Group, SummarisedLoop
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage
from verifier.trace.trace import Trace
from verifier.trace.values import Int


class _Bound(NamedTuple):
    """`0 <= scale * value <= most(row, column)`, with a positive scale."""

    table: Table
    most: Callable[[Poly, Poly], Poly]
    scale: Poly = ONE


_ZERO = _Bound(Table(ZERO), lambda row, column: ZERO)


class Histograms:
    def __init__(
        self,
        trace: Trace,
        precedence: Precedence,
        buffers: Iterable[Region],
        is_written: Callable[[Access], bool],
    ) -> None:
        """`is_written` says that a store surely comes before a load."""
        self._trace, self._buffers, self._is_written = trace, buffers, is_written
        self._precedence = precedence
        self._bounds: dict[Access | FunctionSymbol, _Bound | None] = {}  # of stores, and of running sums
        self._visible: dict[int, list[Access]] = {}
        self._sums = {
            value.atom.function: (loop, value)
            for loop in trace.loops
            for value in loop.values
            if isinstance(value.atom, Application) and value.atom.arguments == loop.variables
        }

    def informed(self, path: PathCondition, goal: Formula) -> PathCondition | None:
        """The path, with bounds on the loads that it and the goal have. None if there are none."""
        if self._trace.unsupported or not self._trace.loads or not self._tallies:
            return None
        informed = self._informed(path, goal, branches(path.steps()))
        return None if informed is path else informed

    @cached_property
    def _tallies(self) -> dict[Access, Tally]:
        return {each.store: each for each in tallies(self._trace, self._buffers)}

    @cached_property
    def _keys(self) -> list[Keys]:
        return list(dict.fromkeys(each.keys for each in self._tallies.values()))

    def _informed(self, path: PathCondition, *terms: Term) -> PathCondition:
        known = set(conjuncts(branches(path.steps())))
        facts = [self._fact(atom, known) for atom in atoms_in(terms) if isinstance(atom, Application)]
        laws = [each.laws([*terms, *facts]) for each in self._keys]
        return reduce(PathCondition.given, (*laws, *facts), path)

    def _fact(self, value: Application, known: set[Formula]) -> Formula:
        """What holds of a load or a running sum, where it is reached."""
        if load := self._trace.loads.get(value.function):
            path, variables, fact = load.path, load.variables, self._of_load(load, value.function)
        elif value.function in self._sums:
            loop, term = self._sums[value.function]
            path, variables, fact = _entry_of(loop), loop.variables, self._of_sum(loop, term, value.function)
        else:
            return TRUE
        here = Substitution({v.atom: x for v, x in zip(variables, value.arguments, strict=True) if v.atom})
        reached = conjuncts(here.formula(branches(path.steps())))
        return implies(all_of(each for each in reached if each not in known), here.formula(fact))

    def _of_load(self, load: Access, function: FunctionSymbol) -> Formula:
        index, stores, value = index_of(load), self._stores_before(load), function(*load.variables)
        counting = [self._tallies[each] for each in stores if each in self._tallies]
        if index is None or any(each.store.width is not load.width for each in counting):
            return TRUE
        additions = {}
        for tally in counting:
            if (cell := tally.table.cell(load.path, index)) is None:
                return TRUE
            additions[tally] = tally.most(*cell) - int(_is_in_same_visit(load, tally.store))
        cases, ceilings = [], []
        for store in (each for each in stores if each not in self._tallies):
            bound = self._bound_of(store)
            cell = bound and bound.table.cell(load.path, index)
            if not bound or not cell or (bound is not _ZERO and store.width is not load.width):
                return TRUE
            later = total(most for tally, most in additions.items() if self._may_precede(store, tally.store))
            cases.append(at_most((value - later) * bound.scale, bound.most(*cell)))
            ceilings.append(at_most(bound.most(*cell) + later + 1, _largest(load)))
        if not cases or not all(map(self._is_written, (load, *(each.load for each in counting)))):
            return TRUE
        laws = all_of(each.laws(ceilings) for each in self._keys)
        is_unwrapped = holds(load.path.given(laws), all_of(ceilings))
        return by_axiom(Axiom.TALLY, at_most(0, value) & any_of(cases)) if is_unwrapped else TRUE

    def _stores_before(self, load: Access) -> list[Access]:
        """Those that may have written its cell."""
        if load.order not in self._visible:
            self._visible[load.order] = [
                store
                for store in self._trace.accesses
                if store.is_write and store.region is load.region and self._may_precede(store, load)
                if not _is_apart(load, store) and not _is_only_update(load, store)
            ]
        return self._visible[load.order]

    def _may_precede(self, a: Access, b: Access) -> bool:
        dispatch = a.dispatch
        if not dispatch or dispatch is not b.dispatch or dispatch.host_variables:
            return a.may_precede(b)
        is_one_block = a.region.storage is Storage.SHARED or set(dispatch.grid) == {ONE}
        is_parted = any(
            b.order < each.order < a.order
            and each.group in ((Group.GRID, Group.BLOCK) if is_one_block else (Group.GRID,))
            and each.path.leads_to(a.path)
            and not each.path.iterations()
            for each in self._trace.barriers
        )
        return not (is_parted and self._precedence.is_in_step(dispatch))

    def _bound_of(self, store: Access) -> _Bound | None:
        if isinstance(store.value, int) and store.value == 0:
            return _ZERO
        index, value = index_of(store), store.value
        if store not in self._bounds and index and isinstance(value, Int) and not store.atomic:
            tables = [each.table for each in self._tallies.values() if each.store.region is store.region]
            cells = {table: table.cell(store.path, index) for table in (*tables, Table(fixed_part(index)))}
            guesses = (g for table, cell in cells.items() if cell for g in self._guesses(table, value.term))

            def is_kept(bound: _Bound) -> bool:
                cell = cells[bound.table]
                assert cell
                return self._is_within(store.path, value.term, bound, bound.most(*cell), _largest(store))

            self._choose(store, guesses, is_kept)
        return self._bounds.get(store)

    def _of_sum(self, loop: SummarisedLoop, value: Poly, function: FunctionSymbol) -> Formula:
        """A sum that a loop carries in a register, with its iterations for columns."""
        (start, following), k = loop.values[value], loop.iteration.counter.poly
        if function not in self._bounds and start is ZERO:
            guesses = (
                each for each in self._guesses(Table(ZERO), following) if each.most(ZERO, ZERO).range[0] >= 0
            )
            self._choose(
                function,
                guesses,
                lambda each: self._is_within(
                    loop.back, following, each, each.most(ZERO, k + 1), _largest(function)
                ),
            )
        bound = self._bounds.get(function)
        return at_most(0, value) & at_most(value * bound.scale, bound.most(ZERO, k)) if bound else TRUE

    def _choose(
        self, subject: Access | FunctionSymbol, guesses: Iterator[_Bound], is_kept: Callable[[_Bound], bool]
    ) -> None:
        """Take the first bound that follows from itself. What was proved on the way rests on it."""
        before = dict(self._bounds)
        for bound in guesses:
            self._bounds = before | {subject: bound}
            if is_kept(bound):
                return
        self._bounds = before | {subject: None}

    def _is_within(self, path: PathCondition, value: Poly, bound: _Bound, most: Poly, largest: int) -> bool:
        goal = at_most(0, value) & at_most(value * bound.scale, most)
        is_sound = at_most(1, bound.scale) & at_most(value, largest)
        informed = self._informed(path, goal)
        return all(holds(informed, informed.simplified(part)) for part in (*conjuncts(goal), is_sound))

    def _guesses(self, table: Table, value: Poly) -> Iterator[_Bound]:
        """Down a column, the threads so far. Along a row, the keys so far, each perhaps rounded up."""
        for keys in self._keys:
            for shares, step in product(keys.ways, (0, 1)) if table.pitch else ():
                yield _Bound(table, _down_a_column(shares, step))
            tiles = self._divisors(value)  # the tightest come first: a scale, then a slack
            roundings = [*((b, b - 1) for b in tiles), (ONE, ZERO), *((ONE, b - 1) for b in tiles)]
            for (scale, slack), step in product(roundings, (0, 1)) if not table.pitch else ():
                yield _Bound(table, _along_a_row(keys, step, slack), scale)

    def _divisors(self, value: Poly) -> list[Poly]:
        """The sizes that the value, or a sum in it, divides by."""
        atoms = atoms_in([value])
        sums = [
            self._sums[x.function] for x in atoms if isinstance(x, Application) and x.function in self._sums
        ]
        atoms += atoms_in(loop.values[term].following for loop, term in sums)
        divisors = (each.divisor for each in atoms if isinstance(each, Division) and each.level)
        return list(dict.fromkeys(b for b in divisors if not level_of(b.top) and b.offset < 1 << 31))


def _down_a_column(shares: FunctionSymbol, step: int) -> Callable[[Poly, Poly], Poly]:
    return lambda row, column: shares(row + step, column)


def _along_a_row(keys: Keys, step: int, slack: Poly) -> Callable[[Poly, Poly], Poly]:
    return lambda _, column: keys.below(column + step) + (column + step) * slack


def _largest(subject: Access | FunctionSymbol) -> int:
    """The greatest value that reads the same with either sign."""
    bits = 8 * subject.width.offset if isinstance(subject, Access) else 32
    return (1 << bits - 1) - 1


def _entry_of(loop: SummarisedLoop) -> PathCondition:
    return next(step for step in loop.back.steps() if step.iteration is loop.iteration)


def _is_in_same_visit(load: Access, store: Access) -> bool:
    """Whether the store comes after the load, in the same thread and iteration and at the same cell."""
    is_alike = (load.offset, load.width, load.variables) == (store.offset, store.width, store.variables)
    tests = conjuncts(branches(load.path.steps()))
    return is_alike and load.order < store.order and {*conjuncts(branches(store.path.steps()))} <= {*tests}


def _is_only_update(load: Access, store: Access) -> bool:
    """Whether the store writes the cell just once, and that is after this load."""
    index = index_of(store)
    return _is_in_same_visit(load, store) and index is not None and is_injective(store, index)


def _is_apart(load: Access, store: Access) -> bool:
    """Whether all that the store writes lies below the load, or all above it."""
    level, start = (
        new_level(),
        load.path.common_ancestor(store.dispatch.path if store.dispatch else store.path),
    )
    there = Substitution(
        {v.atom: Variable("another", v.range, level).poly for v in store.variables if v.atom}
    )
    steps = (step for step in store.path.steps(start) if step.is_branch or not _has_loads(step.fact))
    path = reduce(PathCondition.given, (there.formula(step.fact) for step in steps), load.path)
    offset, width = there.poly(store.offset), there.poly(store.width)
    sides = at_most(offset + width, load.offset), at_most(load.offset + load.width, offset)
    return any(holds(path, side) for side in sides)


def _has_loads(fact: Formula) -> bool:
    return any(
        isinstance(x, Application) and x.function.nature is Nature.APPROXIMATE for x in atoms_in([fact])
    )
