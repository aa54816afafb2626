"""Runs a loop's body once from given values, and finds what it hands to the next iteration."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

from verifier.decide.path import PathCondition
from verifier.execute import tuning
from verifier.execute.loops.carried import Carried, Cell
from verifier.execute.loops.handles import Handle, object_at
from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import place, take
from verifier.execute.memory.pointers import targets
from verifier.execute.merge import Edge, is_same, merge_edges
from verifier.execute.state import State
from verifier.ir.model import Block, Loop
from verifier.ir.types import FloatType, Type
from verifier.terms.atoms import FunctionSymbol, Nature, Variable, new_level
from verifier.terms.formulas import TRUE, Formula, at_most, less
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import Substitution
from verifier.trace.origins import Flow, Recurring, Unset
from verifier.trace.regions import Contents, Region, next_serial
from verifier.trace.values import UNDEFINED, Either, Int, Packed, Pointer, Value, is_from_sizes

Pending = dict[Block, list[Edge]]
RunBody = Callable[[Edge], Pending]
_MAX_ITERATIONS = 1 << 66
_INDEX_BYTES = 4  # narrower cells are flags or data


def _in_spans(cells: list[tuple[int, int]], contents: Contents) -> list[tuple[int, int]]:
    """Fewer and wider ones. No span takes in an index that the object keeps beside its data."""
    changed = set(cells)
    numbers = {
        (offset, size)
        for offset, (size, value) in contents.cells.items()
        if isinstance(value, Int | int) and is_from_sizes(value)
    }
    choices = numbers, {each for each in numbers if each[1] >= _INDEX_BYTES}
    indices = next((each for each in choices if len(each & changed) <= tuning.MAX_CARRIED_CELLS), set())
    spans = []
    for is_index, group in groupby(sorted(changed | indices), key=indices.__contains__):
        run = [each for each in group if each in changed]
        spans += run if is_index else [(run[0][0], sum(run[-1]) - run[0][0])]
    return spans


class LoopBody:
    """A loop at its entry, with the registers and cells that it is known to change so far."""

    def __init__(self, m: Machine, loop: Loop, entry: Edge, run_body: RunBody) -> None:
        self._m, self.loop, self._run_body = m, loop, run_body
        self.entry, self._variables = entry[0], m.variables
        self.level = new_level()
        self.counter = Variable("iteration", (0, _MAX_ITERATIONS), self.level)
        self._phis = [
            self._carry(phi.name or "a value", value, phi.type, getattr(phi.type, "bits", 64))
            for phi, value in zip(loop.header.phis, entry[1], strict=True)
        ]
        self._recurring: dict[Carried, Recurring] = {}
        self.has_new_taint = False
        for each in self._phis:
            each.is_tracked &= not isinstance(each.type, FloatType)
        self.cells: dict[Cell, Carried] = {}
        self._handles: dict[Cell, Handle] = {}
        self.has_new_objects = False  # the last iteration left one where its start did not allow for that
        self.blurred: set[Region] = set()  # arrays in which a summary cannot tell what has been written
        self.freed: dict[Region, Formula] = {}  # the iterations that free each, and go round
        self._first_region = next_serial()
        self.after: dict[Carried, Value] = {}

    def _carry(
        self,
        name: str,
        first: Value,
        type: Type | None,
        bits: int,
        is_tracked: bool = True,
        region: Region | None = None,
    ) -> Carried:
        value, origin = taint.split(first)
        if first is UNDEFINED:
            origin = Unset(self.entry.path, self._variables, region)
        elif origin and isinstance(first, Packed | tuple):
            origin = Flow(((TRUE, origin),), is_exact=False)
        return Carried(
            name, value, type, bits, is_tracked=is_tracked, origin=origin, is_tainted=origin is not None
        )

    def _hand_on(self, each: Carried, after: Value) -> None:
        """Note what an iteration leaves for the next."""
        self.after[each], origin = taint.split(after)
        if each.is_tracked and self._may_be_new(self.after[each]):
            each.is_tracked, self.has_new_objects = False, True
        if after is UNDEFINED:
            origin = taint.unset(self._m).origin
        elif origin and isinstance(after, Packed | tuple):
            origin = Flow(((TRUE, origin),), is_exact=False)
        if each in self._recurring:
            self._recurring[each].following = origin
        elif origin:
            each.is_tainted = self.has_new_taint = True

    def _new_object(self, value: Value) -> Region | None:
        """One that the iteration has made, and so is another in each."""
        region = object_at(value)
        return region if region and region.serial >= self._first_region else None

    def _may_be_new(self, value: Value) -> bool:
        return type(value) in (Pointer, Either) and any(map(self._new_object, targets(value)))

    def carried(self) -> Iterator[Carried]:
        return chain(self._phis, self.cells.values())

    def tracked(self) -> list[Carried]:
        return [each for each in self.carried() if each.is_tracked and each.placeholder]

    def run(
        self, path: PathCondition, value: Callable[[Carried], Value]
    ) -> tuple[State, dict[Carried, Value], Pending]:
        m = self._m
        m.state = state = self.entry.fork(path)
        before = {each: value(each) for each in self.carried()}
        self._recurring = {each: Recurring(self.counter, each.origin) for each in before if each.is_tainted}
        self.has_new_taint = self.has_new_objects = False
        handed = {each: taint.tainted(before[each], self._recurring.get(each)) for each in before}
        for (region, offset, size), each in self.cells.items():
            place(m, state.writable(region), offset, size, handed[each])
        for (region, offset, size), handle in self._handles.items():
            place(m, state.writable(region), offset, size, handle.value(state, self.counter))
        for region, when in self.freed.items():
            state.writable(region).freed |= self._in_an_earlier_iteration(when)
        start = state.fork()
        return start, before, self._run_body((state, [handed[each] for each in self._phis]))

    def _in_an_earlier_iteration(self, condition: Formula) -> Formula:
        """A free name stands for that iteration, so a proof that there is none covers them all."""
        counter = self.counter
        if condition is TRUE:
            return at_most(1, counter.poly)
        earlier = FunctionSymbol("an earlier iteration", counter.range, Nature.DETERMINED)(*self._m.variables)
        return less(earlier, counter.poly) & Substitution({counter: earlier}).formula(condition)

    def _note_free(self, region: Region, before: Formula, back: State) -> None:
        after, when = back.contents(region).freed, self.freed.get(region)
        if when is None:
            if after is TRUE or self._m.look_ahead_level is None:
                self.freed[region] = after
        elif (when is TRUE and after is not TRUE) or not back.path.branch(after).branch(~before).proves(when):
            self._m.unsupported(f"in which iterations of a loop {region.name} is freed")

    def go_round(self, pending: Pending) -> State | None:
        edges = pending.pop(self.loop.header, None)
        if not edges:
            return None
        back, values = merge_edges(self._m, edges, [phi.type for phi in self.loop.header.phis])
        self._m.state = back
        self.after = {}
        for each, value in zip(self._phis, values, strict=True):
            self._hand_on(each, value)
        return back

    def read_cells(self, back: State) -> None:
        for (region, offset, size), each in self.cells.items():
            self._hand_on(each, take(self._m, back.contents(region), offset, size))

    def add_cells(self, start: State, back: State) -> list[Carried]:
        """Carry the cells that the iteration changed."""
        added = []
        for region, now in back.memory.items():
            if region not in start.memory and region.initial is None and region.serial >= self._first_region:
                continue
            then = start.contents(region)
            if now is then:
                continue
            if now.freed is not then.freed:
                self._note_free(region, then.freed, back)
            changed = [
                (offset, size)
                for offset, (size, value) in now.cells.items()
                if (region, offset, size) not in self.cells
                and not is_same(value, take(self._m, then, offset, size))
                and not self._is_handle((region, offset, size), value)
            ]
            if len(changed) > tuning.MAX_CARRIED_CELLS:
                changed = _in_spans(changed, now)
            for offset, size in changed:
                if each := self._add_cell(region, offset, offset + size):
                    each.is_tracked &= not self._may_be_new(take(self._m, now, offset, size))
                    added.append(each)
        self._confirm_handles(back)
        return added

    def _is_handle(self, cell: Cell, after: Value) -> bool:
        """Take it for one, if it led to an object and now leads to a new one."""
        if cell not in self._handles and self._may_be_new(after):
            region, offset, size = cell
            if handle := Handle.of(self.entry, take(self._m, self.entry.contents(region), offset, size)):
                self._handles[cell], self.has_new_objects = handle, True
        return cell in self._handles

    def _confirm_handles(self, back: State) -> None:
        """Lose those that do not end the iteration with a copy of their own."""
        kept = {cell: each for cell, each in self._handles.items() if not each.is_lost}
        if not kept:
            return
        left = {cell: take(self._m, back.contents(cell[0]), *cell[1:]) for cell in (*self.cells, *kept)}
        values = [*(self.after.get(x) for x in self._phis if x.is_tracked), *(left[x] for x in kept)]
        values += [left[cell] for cell, each in self.cells.items() if each.is_tracked]
        uses = Counter(target.region for each in values for target in targets(taint.plain(each)))
        uses.update([*self.freed, *(region for region, _, _ in (*self.cells, *self._handles))])
        for cell, handle in kept.items():
            made = self._new_object(left[cell])
            if not made or uses[made] > 1 or uses[handle.copy] or not handle.is_like(self._m, made):
                handle.is_lost = self.has_new_objects = True

    def carry_again(self, cells: Iterable[tuple[str, int, int]]) -> list[Cell]:
        """Carry cells that are given by the keys of their objects, if each holds a number or a pointer."""
        regions = {region.key: region for region in self.entry.memory if region.key} if cells else {}
        added = [key in regions and self._add_cell(regions[key], at, at + size) for key, at, size in cells]
        if not all(each and each.is_tracked for each in added):
            self.forget_cells()
        return list(self.cells)

    def forget_cells(self) -> None:
        self.cells, self.blurred = {}, set()

    def _add_cell(self, region: Region, low: int, high: int) -> Carried | None:
        overlapping = [c for c in self.cells if c[0] is region and c[1] < high and low < c[1] + c[2]]
        if any(c[1] <= low and high <= c[1] + c[2] and not self.cells[c].is_tracked for c in overlapping):
            return None
        for cell in overlapping:
            low, high = min(low, cell[1]), max(high, cell[1] + cell[2])
            self.after.pop(self.cells.pop(cell), None)
        initial = take(self._m, self.entry.contents(region), low, high - low)
        each = self.cells[region, low, high - low] = self._carry(
            region.name, initial, None, 8 * (high - low), not overlapping, region
        )
        is_array = (
            bool(overlapping)
            or high - low > tuning.WIDEST_CARRIED_CELL
            or region in self._m.objects.indexed_in_loops
        )
        has_gaps = isinstance(initial, Packed) and sum(size for _, size, _ in initial.pieces) < high - low
        if (is_array and each.origin) or has_gaps:
            self.blurred.add(region)
        return each

    def closed_forms(self) -> dict[Atom, Poly]:
        return {each.placeholder: each.term for each in self.carried() if each.placeholder}
