"""Runs a loop's body on placeholders, to guess what a summary should claim. What it records is taken back."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.decide import audit
from verifier.decide.path import PathCondition
from verifier.execute import tuning
from verifier.execute.loops.body import LoopBody, Pending
from verifier.execute.loops.carried import Carried, Cell, find_contents
from verifier.execute.loops.guesses.closed_forms import propose_closed_forms
from verifier.execute.loops.guesses.invariants import likely_invariants
from verifier.execute.loops.induction import Recurrence, is_limit_on, replacements
from verifier.execute.loops.rehearsal import Rehearsal
from verifier.execute.machine import Machine
from verifier.execute.memory.cells import take
from verifier.execute.merge import is_same
from verifier.execute.state import State
from verifier.ir.types import FloatType
from verifier.terms.atoms import Quotient
from verifier.terms.formulas import Choice, Formula, all_of, conjuncts
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import Substitution, atoms_in, contained
from verifier.trace.records import Access
from verifier.trace.values import UNDEFINED, Float, Int, Pointer, Untracked, is_data


@dataclass
class Forecast:
    """What a look-ahead expects of a loop."""

    most_iterations: int
    invariants: list[Formula] = field(default_factory=list)  # for the induction to check
    is_exact: bool = True  # a summary loses nothing against unrolling
    has_picks: bool = False  # an iteration may put another value in the place of one, as an argmax does
    may_end_soon: bool = False  # a test is on a value that each iteration divides, or walks a small table
    is_concrete: bool = False  # its tests depend on nothing but the counter
    settles: bool = False  # the first iteration turns a switch for all others, as after a residue tile
    rehearsal: Rehearsal | None = None  # set within another look-ahead


def look_ahead(m: Machine, body: LoopBody) -> Forecast:
    """Give each carried value of the body a form, and guess at invariants."""
    return _LookAhead(m, body).run()


class _LookAhead:
    def __init__(self, m: Machine, body: LoopBody) -> None:
        self._m, self._body = m, body
        self._forecast = Forecast(body.counter.range[1])
        self._steps: list[PathCondition] = []  # that lead round the loop
        self._live: set[Atom] = set()
        self._is_nested = m.look_ahead_level is not None

    def run(self) -> Forecast:
        body, forecast = self._body, self._forecast
        m, outer, mark = self._m, self._m.look_ahead_level, self._m.log.mark()
        m.look_ahead_level = body.level if outer is None else outer
        try:
            with m.iterating(body.counter), audit.purpose(audit.Purpose.GUESS):
                back, pending = self._find_cells(mark)
                forecast.is_exact = len(m.log.blurs) == mark["blurs"]
                forecast.is_exact &= len(m.log.rejections) == mark["rejections"]
                if back is not None:
                    body.read_cells(back)
                    self._steps = back.path.steps(body.entry.path)
                self._live = self._read_placeholders(pending, m.log.accesses[mark["accesses"] :])
                m.state = body.entry
                for each, after in body.after.items():
                    each.learn(m, after, body.level)
                propose_closed_forms(body.tracked(), body.counter)
                self._shape(has_many_exits=len(pending) > 1)
        finally:
            m.look_ahead_level = outer
            m.log.roll_back(mark)
        return forecast

    def _find_cells(self, mark: dict[str, int]) -> tuple[State | None, Pending]:
        """Run the body until it changes no cell that is not carried, starting with those of the last time."""
        m, body = self._m, self._body
        memo = m.memos.loops[body.loop]
        recalled = body.carry_again(memo.cells or ())
        for _ in range(tuning.MAX_WIDENING_ROUNDS):
            m.log.roll_back(mark)
            start, before, pending = body.run(body.entry.path, lambda each: each.stand_in(m, body.level))
            if self._is_nested:
                log = Rehearsal.log_since(m, mark)
                self._forecast.rehearsal = Rehearsal(start, before, pending.copy(), log)
            back = body.go_round(pending)
            if recalled and not (back and all(_is_changed(m, cell, start, back) for cell in recalled)):
                body.forget_cells()
                recalled, memo.cells = [], None
            elif back is None or not any(each.is_tracked for each in body.add_cells(start, back)):
                break
        if memo.cells is not None:
            memo.cells = tuple((c[0].key, c[1], c[2]) for c, each in body.cells.items() if each.is_tracked)
        return back, pending

    def _read_placeholders(self, exits: Pending, accesses: list[Access]) -> set[Atom]:
        """The atoms that an iteration reads. A temporary, which it sets first, carries nothing."""
        values = [
            *self._body.after.values(),
            *(v for edges in exits.values() for _, phis in edges for v in phis),
        ]
        numbers = (value.offset if isinstance(value, Pointer) else value for value in values)
        terms = [number.term for number in numbers if isinstance(number, Int)] + [t.offset for t in accesses]
        return set(atoms_in([*terms, *(step.fact for step in self._steps)]))

    def _shape(self, has_many_exits: bool) -> None:
        """Give each value its term in an arbitrary iteration, and guess at invariants."""
        body, forecast = self._body, self._forecast
        m, tracked = self._m, body.tracked()
        numbers = {each: each.number_in(body.after.get(each, each.initial)) for each in tracked}
        find_contents(numbers)
        for each, number in numbers.items():
            start = each.start
            each.shape(m, body.counter, any(is_data(x.term) for x in (number, start) if x))
        closed = Substitution(body.closed_forms())
        steps = [(closed.formula(step.fact), step.is_branch) for step in self._steps]
        following = {
            e: closed.poly(n.term) for e, n in numbers.items() if n and e.step is None and e.term.atom
        }
        forecast.has_picks = any(replacements(each.term, after) for each, after in following.items())
        forecast.settles = any(_is_switch(each, following) for each in following)
        tested = atoms_in([fact for fact, is_branch in steps if is_branch])
        forecast.may_end_soon = any(
            each.term.atom in tested and _divides(each.term, after) for each, after in following.items()
        ) or any(isinstance(a, Choice) and contained(a.condition) == {body.counter} for a in tested)
        others = [each.term for each in tracked if each.step is not None]
        following = {e: term for e, term in following.items() if e.type or e.placeholder in self._live}
        forecast.invariants = likely_invariants(
            Recurrence(body.counter, following), body.entry.path, steps, others
        )
        path = body.entry.path.given(all_of(forecast.invariants))
        for fact, is_branch in steps:
            path = path.step(fact, is_branch)
        forecast.most_iterations = (
            0 if path.is_impossible or not body.after else path.range(body.counter.poly)[1] + 1
        )
        forecast.is_concrete = all(
            contained(fact) <= {body.counter} for fact, is_branch in steps if is_branch
        )
        tests = conjuncts(all_of(fact for fact, is_branch in steps if is_branch))
        forecast.is_exact &= not has_many_exits or all(is_limit_on(body.counter, test) for test in tests)
        forecast.is_exact &= all(
            (e.step is not None and not e.has_cases) or is_data(e.term) or e.placeholder not in self._live
            for e in tracked
        )
        forecast.is_exact &= not any(self._loses(each) for each in body.carried() if not each.is_tracked)

    def _loses(self, each: Carried) -> bool:
        after = self._body.after.get(each)
        if each.type is not None:
            return not isinstance(getattr(each.type, "element", each.type), FloatType)
        return (
            each.initial is not UNDEFINED
            and isinstance(after, Int | Pointer)
            and not isinstance(each.initial, Float | Untracked)
        )


def _is_changed(m: Machine, cell: Cell, start: State, back: State) -> bool:
    region, offset, size = cell
    return not is_same(*(take(m, state.contents(region), offset, size) for state in (start, back)))


def _is_switch(switch: Carried, following: dict[Carried, Poly]) -> bool:
    """Whether it goes from one constant to another, and decides how other values move."""
    if switch.start is None or switch.start.term.top or following[switch].top:
        return False
    choices = (atom for atom in atoms_in(following.values()) if isinstance(atom, Choice))
    return any(switch.term.atom in contained(each.condition) for each in choices)


def _divides(value: Poly, after: Poly) -> bool:
    """As in `n = ceil_div(n, threads)`."""
    return (
        any(isinstance(atom, Quotient) and value.atom in atom.dividend.atoms() for atom in after.atoms())
        and value.atom not in after.atoms()
    )
