"""Runs one arbitrary pass of a loop in place of all of them.

A first pass on placeholders suggests a form for each carried value. The real pass starts from those
forms and must end in them again, which is the induction. Where it does not, they are widened and it is
run again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

from verifier.decide import audit
from verifier.decide.path import Iteration, PathCondition, branches
from verifier.execute.loops.carried import Carried, Cell
from verifier.execute.loops.exits import SummarisedIteration, is_limit_on, leave
from verifier.execute.loops.induction import Recurrence, replacements
from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import place, take
from verifier.execute.merge import Edge, is_same, merge_edges
from verifier.execute.numbers.sums import check_loop_sum
from verifier.execute.state import State
from verifier.execute.substitution import Renaming
from verifier.ir.model import Block, Loop
from verifier.ir.types import FloatType, Type
from verifier.terms.atoms import (
    Extreme,
    Quotient,
    Variable,
    choose,
    divide,
    maximum,
    minimum,
    modulo,
    new_level,
)
from verifier.terms.formulas import TRUE, Choice, Formula, all_of, at_most, conjuncts, equal
from verifier.terms.polynomial import ONE, ZERO, Atom, Poly
from verifier.terms.traversal import Substitution, atoms_in, contained
from verifier.trace.axioms import Axiom
from verifier.trace.origins import Flow, Recurring, Unset
from verifier.trace.records import Access
from verifier.trace.regions import Region, next_serial
from verifier.trace.values import UNDEFINED, Float, Int, Packed, Pointer, Untracked, Value, is_data

Pending = dict[Block, list[Edge]]
RunBody = Callable[[Edge], Pending]
_MAX_ITERATIONS = 1 << 66
_MAX_CELLS = 48
_MAX_PERIOD = 16
_WIDEST_CELL = 16
_MAX_ROUNDS = 24


class Summary:
    def __init__(self, m: Machine, loop: Loop, entry: Edge, run_body: RunBody) -> None:
        self._m, self._loop, self._run_body = m, loop, run_body
        self._entry, self._variables = entry[0], m.variables
        self._level = new_level()
        self.counter = Variable("iteration", (0, _MAX_ITERATIONS), self._level)
        self._phis = [
            self._carry(phi.name or "a value", value, phi.type, getattr(phi.type, "bits", 64))
            for phi, value in zip(loop.header.phis, entry[1], strict=True)
        ]
        self._recurring: dict[Carried, Recurring] = {}
        self._has_new_taint = False
        for each in self._phis:
            each.is_tracked &= not isinstance(each.type, FloatType)
        self._cells: dict[Cell, Carried] = {}
        self._blurred: set[Region] = set()  # arrays in which a summary cannot tell what has been written
        self._freed: set[Region] = set()  # by every pass that goes round
        self._first_region = next_serial()
        self._after: dict[Carried, Value] = {}
        self._steps: list[PathCondition] = []
        self._guesses: list[Formula] = []
        self._live: set[Atom] = set()
        self.is_exact = True  # nothing is lost against unrolling
        self.has_picks = False  # a pass may put another value in the place of one, as an argmax does
        self.may_end_soon = False  # a test is on a value that each pass divides, or walks a small table
        self.is_concrete = False  # its tests depend on nothing but the counter
        self.most_iterations = _MAX_ITERATIONS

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
            origin = Unset(self._entry.path, self._variables, region)
        elif origin and isinstance(first, Packed | tuple):
            origin = Flow(((TRUE, origin),), is_exact=False)
        return Carried(
            name, value, type, bits, is_tracked=is_tracked, origin=origin, is_tainted=origin is not None
        )

    def _hand_on(self, each: Carried, after: Value) -> None:
        """Note what a pass leaves for the next."""
        self._after[each], origin = taint.split(after)
        if after is UNDEFINED:
            origin = taint.unset(self._m).origin
        elif origin and isinstance(after, Packed | tuple):
            origin = Flow(((TRUE, origin),), is_exact=False)
        if each in self._recurring:
            self._recurring[each].following = origin
        elif origin:
            each.is_tainted = self._has_new_taint = True

    def _carried(self) -> Iterator[Carried]:
        return chain(self._phis, self._cells.values())

    def _tracked(self) -> list[Carried]:
        return [each for each in self._carried() if each.is_tracked and each.placeholder]

    def _run(
        self, path: PathCondition, value: Callable[[Carried], Value]
    ) -> tuple[State, dict[Carried, Value], Pending]:
        m = self._m
        m.state = state = self._entry.fork(path)
        before = {each: value(each) for each in self._carried()}
        self._recurring = {each: Recurring(self.counter, each.origin) for each in before if each.is_tainted}
        self._has_new_taint = False
        handed = {each: taint.tainted(before[each], self._recurring.get(each)) for each in before}
        for (region, offset, size), each in self._cells.items():
            place(m, state.writable(region), offset, size, handed[each])
        for region in self._freed:
            state.writable(region).freed |= at_most(1, self.counter.poly)
        start = state.fork()
        return start, before, self._run_body((state, [handed[each] for each in self._phis]))

    def _go_round(self, pending: Pending) -> State | None:
        edges = pending.pop(self._loop.header, None)
        if not edges:
            return None
        back, values = merge_edges(self._m, edges, [phi.type for phi in self._loop.header.phis])
        self._m.state = back
        self._after = {}
        for each, value in zip(self._phis, values, strict=True):
            self._hand_on(each, value)
        return back

    def _read_cells(self, back: State) -> None:
        for (region, offset, size), each in self._cells.items():
            self._hand_on(each, take(self._m, back.contents(region), offset, size))

    def look_ahead(self) -> None:
        m, outer, mark = self._m, self._m.look_ahead_level, self._m.log.mark()
        m.look_ahead_level = self._level if outer is None else outer
        try:
            with m.iterating(self.counter), audit.purpose(audit.Purpose.GUESS):
                for _ in range(_MAX_ROUNDS):
                    m.log.roll_back(mark)
                    start, _, pending = self._run(
                        self._entry.path, lambda each: each.stand_in(m, self._level)
                    )
                    back = self._go_round(pending)
                    if back is None or not any(each.is_tracked for each in self._add_cells(start, back)):
                        break
                self.is_exact = len(m.log.blurs) == mark["blurs"]
                self.is_exact &= len(m.log.rejections) == mark["rejections"]
                if back is not None:
                    self._read_cells(back)
                    self._steps = back.path.steps(self._entry.path)
                self._live = self._read_placeholders(pending, m.log.accesses[mark["accesses"] :])
                m.state = self._entry
                for each, after in self._after.items():
                    each.learn(m, after, self._level)
                self._follow_clamps()
                self._sum_counters()
                self._follow_cycles()
                self._shape(has_many_exits=len(pending) > 1)
        finally:
            m.look_ahead_level = outer
            m.log.roll_back(mark)

    def _read_placeholders(self, exits: Pending, accesses: list[Access]) -> set[Atom]:
        """A value that each pass sets before it reads it, as a temporary, carries nothing."""
        values = [*self._after.values(), *(v for edges in exits.values() for _, phis in edges for v in phis)]
        numbers = (value.offset if isinstance(value, Pointer) else value for value in values)
        terms = [number.term for number in numbers if isinstance(number, Int)] + [t.offset for t in accesses]
        return set(atoms_in([*terms, *(step.fact for step in self._steps)]))

    def _add_cells(self, start: State, back: State) -> list[Carried]:
        """Carry the cells that the pass changed."""
        added = []
        for region, now in back.memory.items():
            if region not in start.memory and region.initial is None and region.serial >= self._first_region:
                continue
            then = start.contents(region)
            if now is then:
                continue
            if region in self._freed and now.freed is not TRUE:
                self._m.unsupported(f"{region.name} is freed in some passes of a loop")
            elif now.freed is TRUE and then.freed is not TRUE:
                self._freed.add(region)
            elif now.freed is not then.freed:
                self._m.unsupported(f"{region.name} is freed in some passes of a loop")
            changed = [
                (offset, size)
                for offset, (size, value) in now.cells.items()
                if (region, offset, size) not in self._cells
                and not is_same(value, take(self._m, then, offset, size))
            ]
            if len(changed) > _MAX_CELLS:
                low = min(offset for offset, _ in changed)
                changed = [(low, max(offset + size for offset, size in changed) - low)]
            for offset, size in changed:
                if each := self._add_cell(region, offset, offset + size):
                    added.append(each)
        return added

    def _add_cell(self, region: Region, low: int, high: int) -> Carried | None:
        overlapping = [c for c in self._cells if c[0] is region and c[1] < high and low < c[1] + c[2]]
        if any(c[1] <= low and high <= c[1] + c[2] and not self._cells[c].is_tracked for c in overlapping):
            return None
        for cell in overlapping:
            low, high = min(low, cell[1]), max(high, cell[1] + cell[2])
            self._after.pop(self._cells.pop(cell), None)
        initial = take(self._m, self._entry.contents(region), low, high - low)
        each = self._cells[region, low, high - low] = self._carry(
            region.name, initial, None, 8 * (high - low), not overlapping, region
        )
        is_array = (
            bool(overlapping) or high - low > _WIDEST_CELL or region in self._m.objects.indexed_in_loops
        )
        has_gaps = isinstance(initial, Packed) and sum(size for _, size, _ in initial.pieces) < high - low
        if (is_array and each.origin) or has_gaps:
            self._blurred.add(region)
        return each

    def _follow_clamps(self) -> None:
        """Steps of `min(chunk, left)`, where `left` falls by each step, add up to `min(k * chunk, left)`."""
        loose = [each for each in self._tracked() if each.step is None and each.change and each.start]
        for clamp in {atom for each in loose if each.change for atom in each.change.atoms()}:
            if not isinstance(clamp, Extreme) or clamp.sign > 0:
                continue
            rates = {e: rate for e in loose if e.change and (rate := e.change.exact_quotient(clamp.poly))}
            rates = {
                each: rate for each, rate in rates.items() if self._is_fixed(rate) and len(each.regions) < 2
            }
            starts = Substitution({e.placeholder: e.start.term for e in rates if e.placeholder and e.start})
            moved = Substitution(
                {e.placeholder: e.placeholder.poly + rates[e] for e in rates if e.placeholder}
            )
            for chunk, left in ((clamp.a, clamp.b), (clamp.b, clamp.a)):
                if (
                    self._is_fixed(chunk)
                    and moved.poly(left) is left - 1
                    and self._is_fixed(starts.poly(left))
                ):
                    progress = minimum(self.counter.poly * chunk, maximum(starts.poly(left), 0))
                    for each, rate in rates.items():
                        each.step, each.progress = rate, progress

    def _sum_counters(self) -> None:
        """Steps of `a * k + b` add up to `a * k * (k - 1) / 2 + b * k`."""
        k, tracked = self.counter.poly, self._tracked()
        affine = [each for each in tracked if each.step is not None and each.progress is None]
        now = Substitution(
            {e.placeholder: e.start.term + k * e.step for e in affine if e.placeholder and e.start and e.step}
        )
        for each in (each for each in tracked if each.step is None and len(each.regions) < 2):
            slope, degree, rest = now.poly(each.change or ZERO).split(self.counter.id)
            if degree == 1 and self._is_fixed(slope) and self._is_fixed(rest):
                each.step, each.progress = ONE, slope * divide(k * (k - 1), 2) + rest * k
            elif each.change and each.placeholder and each.start and self._is_fixed(slope):
                first = rest + each.placeholder.poly - each.start.term  # it copies a counter
                if degree == 1 and self._is_fixed(first):
                    each.step, each.progress = ONE, k * slope + choose(at_most(1, k), first - slope, 0)

    def _follow_cycles(self) -> None:
        """A value that swaps between two constants or counts round a ring, as a pipeline's stage does."""
        k = self.counter.poly
        for each in self._tracked():
            if each.step is not None or each.regions or not (each.placeholder and each.change and each.start):
                continue
            orbit = [each.start.term]
            while len(orbit) <= _MAX_PERIOD and orbit[-1].value is not None and orbit[0] not in orbit[1:]:
                orbit.append(orbit[-1] + Substitution({each.placeholder: orbit[-1]}).poly(each.change))
            first, period = orbit[0], len(orbit) - 1
            if period < 2 or orbit[-1] is not first:
                continue
            if period == 2:
                each.step, each.progress = orbit[1] - first, modulo(k, 2)
            elif all(value is modulo(first + steps, period) for steps, value in enumerate(orbit)):
                each.step, each.progress = ONE, modulo(k + first, period) - first

    def _is_fixed(self, poly: Poly) -> bool:
        return all(atom.level < self._level for atom in poly.atoms())

    def _shape(self, has_many_exits: bool) -> None:
        """Give each value its term in an arbitrary pass, and guess at invariants."""
        m, tracked = self._m, self._tracked()
        numbers = {each: each.number_in(self._after.get(each, each.initial)) for each in tracked}
        for each, number in numbers.items():
            start = each.start
            each.shape(m, self.counter, any(is_data(x.term) for x in (number, start) if x))
        closed = Substitution(self._closed_forms())
        steps = [(closed.formula(step.fact), step.is_branch) for step in self._steps]
        following = {
            e: closed.poly(n.term) for e, n in numbers.items() if n and e.step is None and e.term.atom
        }
        self.has_picks = any(replacements(each.term, after) for each, after in following.items())
        tested = atoms_in([fact for fact, is_branch in steps if is_branch])
        self.may_end_soon = any(
            each.term.atom in tested and _divides(each.term, after) for each, after in following.items()
        ) or any(isinstance(a, Choice) and contained(a.condition) == {self.counter} for a in tested)
        others = [each.term for each in tracked if each.step is not None]
        following = {e: term for e, term in following.items() if e.type or e.placeholder in self._live}
        self._guesses = Recurrence(self.counter, following).invariants(self._entry.path, steps, others)
        path = self._entry.path.given(all_of(self._guesses))
        for fact, is_branch in steps:
            path = path.step(fact, is_branch)
        self.most_iterations = (
            0 if path.is_impossible or not self._after else path.range(self.counter.poly)[1] + 1
        )
        self.is_concrete = all(contained(fact) <= {self.counter} for fact, is_branch in steps if is_branch)
        tests = conjuncts(all_of(fact for fact, is_branch in steps if is_branch))
        self.is_exact &= not has_many_exits or all(is_limit_on(self.counter, test) for test in tests)
        self.is_exact &= all(
            e.step is not None or is_data(e.term) or e.placeholder not in self._live for e in tracked
        )
        self.is_exact &= not any(self._loses(each) for each in self._carried() if not each.is_tracked)

    def _loses(self, each: Carried) -> bool:
        after = self._after.get(each)
        if each.type is not None:
            return not isinstance(getattr(each.type, "element", each.type), FloatType)
        return (
            each.initial is not UNDEFINED
            and isinstance(after, Int | Pointer)
            and not isinstance(each.initial, Float | Untracked)
        )

    def _closed_forms(self) -> dict[Atom, Poly]:
        return {each.placeholder: each.term for each in self._carried() if each.placeholder}

    def run(self) -> Pending:
        """The edges that leave the loop."""
        m, mark = self._m, self._m.log.mark()
        with m.iterating(self.counter):
            for _ in range(_MAX_ROUNDS):
                if (result := self._try_iteration(mark)) is not None:
                    break
                m.log.roll_back(mark)
            else:
                m.state = self._entry
                m.unsupported("no summary of this loop was found")
                return {}
        with audit.purpose(audit.Purpose.INDUCTION):
            return leave(m, self._entry, result)

    def _try_iteration(self, mark: dict[str, int]) -> SummarisedIteration | None:
        m, k = self._m, self.counter
        for region in self._blurred:
            region.is_blurred |= region.starts_unwritten
        iteration = Iteration(k)
        head = PathCondition(self._entry.path, iteration=iteration)
        previous = Substitution({k: k.poly - 1})
        earlier = Renaming(m, {atom: previous.poly(term) for atom, term in self._closed_forms().items()})
        inside = head.given(all_of(self._guesses))
        freed = set(self._freed)
        start, before, pending = self._run(inside, lambda each: each.value(m, k, earlier))
        back, following, picks = self._go_round(pending), {}, TRUE
        if back is not None:
            added = self._add_cells(start, back)
            for each in added:
                each.is_tracked = False
            self._read_cells(back)
            forms = {each: (each.step, each.fits) for each in self._tracked()}
            is_checked = m.look_ahead_level is None
            with audit.purpose(audit.Purpose.INDUCTION):
                kept = [
                    each.confirm(m, before[each], self._after[each])
                    for each in before
                    if is_checked and each in self._after
                ]
            if is_checked and (added or not all(kept) or freed != self._freed or self._has_new_taint):
                m.state = self._entry
                if any((each.step, each.fits) != form for each, form in forms.items()):
                    self._reshape(forms)
                return None
            for each in self._tracked():
                if each.step is None and each.term.atom and (number := each.number_in(self._after[each])):
                    following[each] = m.path.settled(number.term)
            recurrence = Recurrence(k, following)
            preserved = self._guesses
            if is_checked:
                with audit.purpose(audit.Purpose.INDUCTION):
                    preserved = recurrence.preserved(
                        back.path, recurrence.true_at_first(self._entry.path, preserved)
                    )
            if len(preserved) < len(self._guesses):
                self._guesses = preserved
                return None
            iteration.steps = back.path.steps(head)
            for each in following if is_checked else ():
                if each.start and (number := each.number_in(self._after[each])):
                    check_loop_sum(m, each.term, each.start.term, number, k)
            picks = recurrence.picks(all_of(step.fact for step in iteration.steps), m.variables)
        history = m.assumed(Axiom.LOOP_HISTORY, self._history(iteration, following, back is not None))
        iteration.history = history & m.assumed(Axiom.LOOP_PICKS, picks)
        ends_early = any(len(getattr(m.log, name)) > mark[name] for name in ("rejections", "unsupported"))
        return SummarisedIteration(iteration, head, inside, back, pending, following, ends_early)

    def _reshape(self, forms: dict[Carried, tuple[Poly | None, int]]) -> None:
        renamed: dict[Atom, Poly] = {}
        for each, (step, fits) in forms.items():
            if each.step is None and (step is not None or each.fits != fits):
                old = each.term
                each.shape(self._m, self.counter, is_data(old))
                if step is None and old.atom:
                    renamed[old.atom] = each.term
        self._guesses = list(map(Substitution(renamed).formula, self._guesses))

    def _history(self, iteration: Iteration, following: dict[Carried, Poly], repeats: bool) -> Formula:
        """This is the first pass, or the first and the one before this both went round."""
        k = self.counter
        if not repeats:
            return equal(k.poly, 0)
        first, previous = Substitution({k: ZERO}), Substitution({k: k.poly - 1})
        starts = [
            (each.term, start.term) for each in self._tracked() if each.step is None and (start := each.start)
        ]
        is_first = all_of([at_most(k.poly, 0), *(equal(term, start) for term, start in starts)])
        went_round = all_of(
            [
                at_most(1, k.poly),
                *(previous.formula(step.fact) for step in iteration.steps),
                *(equal(each.term, previous.poly(term)) for each, term in following.items()),
                *(equal(first.poly(term), start) for term, start in starts),
                first.formula(branches(iteration.steps)) if iteration.steps else TRUE,
            ]
        )
        return is_first | went_round


def _divides(value: Poly, after: Poly) -> bool:
    """As in `n = ceil_div(n, threads)`."""
    return (
        any(isinstance(atom, Quotient) and value.atom in atom.dividend.atoms() for atom in after.atoms())
        and value.atom not in after.atoms()
    )
