"""Checks that a formula holds in the first iteration of a loop, and that each iteration preserves it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from verifier.decide.ladder import holds_by_cases
from verifier.decide.path import PathCondition
from verifier.execute import tuning
from verifier.execute.loops.carried import Carried
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable, arms
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Formula,
    all_of,
    any_of,
    at_most,
    equal,
    less,
)
from verifier.terms.polynomial import ATOMS, ZERO, Poly
from verifier.terms.traversal import Substitution, contained
from verifier.trace.values import is_content


class Recurrence:
    """A loop's values that have no closed form, each with its term in the next iteration."""

    def __init__(self, counter: Variable, following: dict[Carried, Poly]) -> None:
        self.counter, self.following = counter, following
        self.first = Substitution(
            {counter: ZERO} | {ATOMS[e.term.top]: e.start.term for e in following if e.start}
        )
        self.next = Substitution(
            {counter: counter.poly + 1} | {ATOMS[e.term.top]: term for e, term in following.items()}
        )

    def true_at_first(self, entry: PathCondition, guesses: Sequence[Formula]) -> list[Formula]:
        return [guess for guess in guesses if entry.proves(self.first.formula(guess), tuning.INVARIANT_STEPS)]

    def preserved(self, path: PathCondition, guesses: Sequence[Formula]) -> list[Formula]:
        def is_kept(guess: Formula) -> bool:
            is_equation = isinstance(guess, Comparison) and guess.relation == "=="
            after = self.next.formula(guess)
            if path.proves(after, tuning.INVARIANT_STEPS):
                return True
            return holds_by_cases(path, after) if is_equation else _holds_each_way(path, after)

        return list(filter(is_kept, guesses))

    def picks(self, went_round: Formula, variables: Sequence[Poly]) -> Formula:
        """That a value which is only kept or replaced is its first one, or was put there earlier."""
        facts = []
        for value, start, after in self.values():
            ways = [(when, arm) for when, arm in ways_of(after) if arm is not value]
            if _is_worth_tracing(value, start, after, ways):
                name = "the iteration that last set a value"
                when_set = FunctionSymbol(name, self.counter.range, Nature.APPROXIMATE, is_data=True)(
                    *variables
                )
                then = Substitution({self.counter: when_set})
                was_put = any_of(then.formula(when) & equal(value, then.poly(arm)) for when, arm in ways)
                was_put &= less(when_set, self.counter.poly) & then.formula(went_round)
                facts.append(equal(value, start) | was_put)
        return all_of(facts)

    def values(self) -> Iterator[tuple[Poly, Poly, Poly]]:
        """Each with its first and its next term. Of a search by `first` and `count`, their sum too."""
        single = [(each.term, each.start.term, after) for each, after in self.following.items() if each.start]
        yield from single
        for a, b in combinations(single, 2) if len(single) <= tuning.MAX_PAIRED_VALUES else ():
            value, start, after = (x + y for x, y in zip(a, b, strict=True))
            is_linked = a[0].atom in contained(b[2]) and b[0].atom in contained(a[2])
            if is_linked and any(arm is value for _, arm in ways_of(after)):
                yield value, start, after


def _holds_each_way(path: PathCondition, goal: Formula) -> bool:
    """Whether the goal holds on each side of a choice, as for a count that a `break` holds back."""
    if not isinstance(goal, Comparison) or goal.relation != ">=":
        return False
    ways = list(ways_of(goal.poly, depth=1))
    return len(ways) == 2 and all(
        path.branch(when).proves(at_most(0, arm), tuning.INVARIANT_STEPS) for when, arm in ways
    )


def is_fixed(poly: Poly, level: int) -> bool:
    """Whether the loop at this level leaves the polynomial as it is."""
    return all(atom.level < level for atom in poly.atoms())


def _is_worth_tracing(value: Poly, start: Poly, after: Poly, ways: list[tuple[Formula, Poly]]) -> bool:
    """Whether it is a sentinel, a loaded value or an end of a search, for which no invariant will do."""
    if replacements(value, after):
        return abs(start.value or 0) >= tuning.LEAST_SENTINEL or any(is_content(arm) for _, arm in ways)
    tested = (atom for when, _ in ways for atom in contained(when) if isinstance(atom, Application))
    loads = (atom for atom in tested if atom.function.nature is Nature.INPUT and not atom.likely)
    is_kept = any(arm is value for _, arm in ways_of(after))
    return is_kept and any(not contained(load).isdisjoint(value.atoms()) for load in loads)


def replacements(value: Poly, after: Poly) -> list[tuple[Formula, Poly]]:
    """What an iteration may put in a value's place, and when. Nothing if it computes with the old one."""
    ways: list[tuple[Formula, Poly]] = []
    for when, arm in ways_of(after, depth=tuning.MAX_PICKS):
        if arm is not value:
            if value.atom in contained(arm) or len(ways) > 2 * tuning.MAX_PICKS:
                return []
            ways.append((when, arm))
    return ways


def ways_of(poly: Poly, when: Formula = TRUE, depth: int = 3) -> Iterator[tuple[Formula, Poly]]:
    """The values that the choices in a polynomial lead to, each with its condition."""
    atom = next((atom for atom in poly.atoms() if arms(atom)), None)
    cases = arms(atom) if atom else None
    if atom is None or cases is None or not depth:
        yield when, poly
        return
    for side, arm in zip((cases[0], ~cases[0]), cases[1:], strict=True):
        if (both := when & side) is not FALSE:
            yield from ways_of(poly.put(atom, arm), both, depth - 1)


def is_limit_on(counter: Variable, test: Formula) -> bool:
    return isinstance(test, Comparison) and test.relation == ">=" and is_linear(counter, test.poly)


def is_linear(counter: Variable, poly: Poly) -> bool:
    slope, degree, rest = poly.split(counter.id)
    return degree == 1 and all(atom.level < counter.level for atom in (*slope.atoms(), *rest.atoms()))


def ends_once(test: Formula, counter: Variable) -> bool:
    """Whether a test that holds in one iteration has held in all before it."""
    if not isinstance(test, Comparison) or test.relation != ">=" or not is_linear(counter, test.poly):
        return False
    return test.poly.split(counter.id)[0].range[1] <= 0
