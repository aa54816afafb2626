"""Guesses what holds in every pass of a loop, and keeps the guesses that one pass preserves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from verifier.decide.ladder import holds_by_cases
from verifier.decide.path import PathCondition
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.exits import is_limit_on
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable, arms, common_multiple, modulo
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Formula,
    all_of,
    any_of,
    at_most,
    comparisons_in,
    equal,
    less,
)
from verifier.terms.polynomial import ATOMS, ZERO, Atom, Poly
from verifier.terms.traversal import Substitution, contained
from verifier.trace.values import is_content

_MAX_PAIRED = 4
_MAX_PICKS = 8  # in one pass, as when an inner loop was unrolled
_STEPS = 120
_LEAST_SENTINEL = 2**15 - 1  # as INT_MAX is for "none yet"


class Recurrence:
    """A loop's untamed values, each with its term in the next pass."""

    def __init__(self, counter: Variable, following: dict[Carried, Poly]) -> None:
        self.counter, self.following = counter, following
        self.first = Substitution(
            {counter: ZERO} | {ATOMS[e.term.top]: e.start.term for e in following if e.start}
        )
        self.next = Substitution(
            {counter: counter.poly + 1} | {ATOMS[e.term.top]: term for e, term in following.items()}
        )

    def true_at_first(self, entry: PathCondition, guesses: Sequence[Formula]) -> list[Formula]:
        return [guess for guess in guesses if entry.proves(self.first.formula(guess), _STEPS)]

    def preserved(self, path: PathCondition, guesses: Sequence[Formula]) -> list[Formula]:
        def is_kept(guess: Formula) -> bool:
            is_equation = isinstance(guess, Comparison) and guess.relation == "=="
            after = self.next.formula(guess)
            if path.proves(after, _STEPS):
                return True
            return holds_by_cases(path, after) if is_equation else _holds_each_way(path, after)

        return list(filter(is_kept, guesses))

    def picks(self, went_round: Formula, variables: Sequence[Poly]) -> Formula:
        """A value that each pass keeps or replaces is its first one, or what some earlier pass put there."""
        facts = []
        for value, start, after in self._values():
            ways = [(when, arm) for when, arm in _ways(after) if arm is not value]
            if _is_worth_tracing(value, start, after, ways):
                name = "the pass that last set a value"
                when_set = FunctionSymbol(name, self.counter.range, Nature.APPROXIMATE, is_data=True)(
                    *variables
                )
                then = Substitution({self.counter: when_set})
                was_put = any_of(then.formula(when) & equal(value, then.poly(arm)) for when, arm in ways)
                was_put &= less(when_set, self.counter.poly) & then.formula(went_round)
                facts.append(equal(value, start) | was_put)
        return all_of(facts)

    def _values(self) -> Iterator[tuple[Poly, Poly, Poly]]:
        """Each with its first and its next term. Of a search by `first` and `count`, their sum too."""
        single = [(each.term, each.start.term, after) for each, after in self.following.items() if each.start]
        yield from single
        for a, b in combinations(single, 2) if len(single) <= _MAX_PAIRED else ():
            value, start, after = (x + y for x, y in zip(a, b, strict=True))
            is_linked = a[0].atom in contained(b[2]) and b[0].atom in contained(a[2])
            if is_linked and any(arm is value for _, arm in _ways(after)):
                yield value, start, after

    def invariants(
        self, entry: PathCondition, steps: Sequence[tuple[Formula, bool]], others: Sequence[Poly]
    ) -> list[Formula]:
        """`steps` lead round the loop. `others` are the terms of the values that have a closed form."""
        guesses = [
            g for g in dict.fromkeys(self._guesses(entry, steps, others)) if g is not TRUE and g is not FALSE
        ]
        guesses = self.true_at_first(entry, guesses)
        while guesses:
            path = entry.given(all_of(guesses))
            for fact, is_branch in steps:
                path = path.step(fact, is_branch)
            kept = self.preserved(path, guesses)
            if len(kept) == len(guesses):
                break
            guesses = kept
        return guesses

    def _guesses(
        self, entry: PathCondition, steps: Sequence[tuple[Formula, bool]], others: Sequence[Poly]
    ) -> Iterator[Formula]:
        k, level = self.counter.poly, self.counter.level
        tracked = {each: each.start.term for each in self.following if each.start}
        tests = all_of(fact for fact, is_branch in steps if is_branch)
        yield from (at_most(0, term) for term in others if term.range[0] < 0)
        if not any(is_branch and is_limit_on(self.counter, fact) for fact, is_branch in steps):
            yield from (at_most(1, term) for term in others)  # a search for a divisor ends at 1
        for each, start in tracked.items():
            value, after = each.term, self.following[each]
            yield from (at_most(least, value) for least in (0, 1, -1))
            if (stride := common_multiple(after - value)) > 1:
                yield equal(modulo(value - start, stride), 0)
            ranges = [after.range, entry.range(after)]
            if (put := replacements(value, after)) and not (inside := entry.branch(tests)).is_impossible:
                ends = [end for _, arm in put for end in inside.range(arm)]
                ranges.append((min(ends), max(ends)))
            for low, high in ranges:
                if high - low < 1 << 31:
                    yield from (
                        at_most(min(low, start.range[0]), value),
                        at_most(value, max(high, start.range[1])),
                    )
            low, high = entry.range(after - value)
            if high - low < 1 << 31:
                yield from (at_most(start + k * low, value), at_most(value, start + k * high))
            for _, arm in _ways(after):
                if _is_fixed(arm - value, level) and arm is not value:
                    yield from (
                        at_most(value, start + k * (arm - value)),
                        at_most(start + k * (arm - value), value),
                    )
                elif arm in others or any((arm - other).value is not None for other in others):
                    yield at_most(value, arm)
                    for test in (fact for fact, is_branch in steps if is_branch):
                        for part in comparisons_in(test):  # it remembers a counter, which its test bounds
                            yield from (
                                at_most(value * sign, end)
                                for sign in (1, -1)
                                if _is_fixed(end := arm * sign + part.poly, level)
                            )
            for atom in after.atoms():
                for operand in atom.operands()[1:2]:
                    if _is_fixed(operand, level):
                        yield at_most(value, operand - 1)
        for value, start, _ in self._values():
            yield from (at_most(start, value), at_most(value, start))
        if len(tracked) <= _MAX_PAIRED:
            for a, b in permutations(tracked, 2):
                yield from (at_most(a.term, b.term), at_most(a.term, b.term + 1), at_most(a.term + 1, b.term))
                yield at_most(a.term, tracked[b])
                yield from self._balance(a, b, tracked)
        yield from self._from_tests([fact for fact, is_branch in steps if is_branch])

    def _balance(self, a: Carried, b: Carried, starts: dict[Carried, Poly]) -> Iterator[Formula]:
        """A weighted sum that grows evenly though its parts do not, as `row * width + column` does."""
        changes = [self.following[each] - each.term for each in (a, b)]
        cases = next(filter(None, map(arms, changes[0].atoms())), None)
        if cases is None:
            return
        sides = []
        for side in (cases[0], ~cases[0]):
            taken = [change.replace(partial(_arm_given, side)) for change in changes]
            turning = side if isinstance(side, Comparison) and side.relation != "!=" else None
            slope, _, rest = turning.poly.split(b.term.top) if turning else (ZERO, 0, ZERO)
            at_turn = [change.put(ATOMS[b.term.top], -rest * slope) for change in taken]
            sides.append(at_turn if slope.value in (1, -1) else taken)
        (a1, b1), (a2, b2) = sides
        weight = (b2 - b1).exact_quotient(a1 - a2) if a1 is not a2 else None
        if (
            weight is not None
            and _is_fixed(weight, self.counter.level)
            and _is_fixed(weight * a1 + b1, self.counter.level)
        ):
            total = weight * (a.term - starts[a]) + b.term - starts[b]
            yield equal(total, (weight * a1 + b1) * self.counter.poly)

    def _from_tests(self, tests: list[Formula]) -> Iterator[Formula]:
        """A value that a test holds back stays on its side of that test, or passes it by one step."""
        level, own = self.counter.level, {each.term.atom for each in self.following}
        for after in self.following.values():
            tests += [cases[0] for atom in contained(after) if atom.level >= level and (cases := arms(atom))]
        for test in tests:
            for part in comparisons_in(test):
                moving = {atom for atom in part.poly.atoms() if atom.level >= level}
                if not moving or not moving <= {self.counter, *own}:
                    continue
                if part.relation != ">=":
                    yield from (at_most(0, part.poly), at_most(part.poly, 0))
                elif moving & own:
                    yield from (part, ~part, at_most(-1, part.poly), at_most(part.poly, 0))
                elif part is test:  # it held in the pass before, and may hold just before the first
                    yield at_most(0, part.poly.put(self.counter, self.counter.poly - 1))


def _holds_each_way(path: PathCondition, goal: Formula) -> bool:
    """For a count that goes up under a condition, and that a `break` under the same one holds back."""
    if not isinstance(goal, Comparison) or goal.relation != ">=":
        return False
    ways = list(_ways(goal.poly, depth=1))
    return len(ways) == 2 and all(path.branch(when).proves(at_most(0, arm), _STEPS) for when, arm in ways)


def _arm_given(condition: Formula, atom: Atom) -> Poly:
    cases = arms(atom)
    if not cases or condition not in (cases[0], ~cases[0]):
        return atom.poly
    return cases[1] if condition is cases[0] else cases[2]


def _is_fixed(poly: Poly, level: int) -> bool:
    return all(atom.level < level for atom in poly.atoms())


def _is_worth_tracing(value: Poly, start: Poly, after: Poly, ways: list[tuple[Formula, Poly]]) -> bool:
    """Where no invariant will do: for a sentinel, a loaded value, or an end of a search in a table."""
    if replacements(value, after):
        return abs(start.value or 0) >= _LEAST_SENTINEL or any(is_content(arm) for _, arm in ways)
    tested = (atom for when, _ in ways for atom in contained(when) if isinstance(atom, Application))
    loads = (atom for atom in tested if atom.function.nature is Nature.INPUT and not atom.likely)
    is_kept = any(arm is value for _, arm in _ways(after))
    return is_kept and any(not contained(load).isdisjoint(value.atoms()) for load in loads)


def replacements(value: Poly, after: Poly) -> list[tuple[Formula, Poly]]:
    """What a pass may put in a value's place, and when. Nothing if it computes with the old one."""
    ways: list[tuple[Formula, Poly]] = []
    for when, arm in _ways(after, depth=_MAX_PICKS):
        if arm is not value:
            if value.atom in contained(arm) or len(ways) > 2 * _MAX_PICKS:
                return []
            ways.append((when, arm))
    return ways


def _ways(poly: Poly, when: Formula = TRUE, depth: int = 3) -> Iterator[tuple[Formula, Poly]]:
    """The values that the choices in a polynomial lead to, each with its condition."""
    atom = next((atom for atom in poly.atoms() if arms(atom)), None)
    cases = arms(atom) if atom else None
    if atom is None or cases is None or not depth:
        yield when, poly
        return
    for side, arm in zip((cases[0], ~cases[0]), cases[1:], strict=True):
        if (both := when & side) is not FALSE:
            yield from _ways(poly.put(atom, arm), both, depth - 1)
