"""Candidates for what holds in every iteration of a loop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from verifier.decide.path import PathCondition
from verifier.execute import tuning
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.induction import Recurrence, is_fixed, is_limit_on, replacements, ways_of
from verifier.terms.atoms import arms, common_multiple, modulo
from verifier.terms.formulas import FALSE, TRUE, Comparison, Formula, all_of, at_most, comparisons_in, equal
from verifier.terms.polynomial import ATOMS, ZERO, Atom, Poly
from verifier.terms.traversal import contained


def likely_invariants(
    loop: Recurrence, entry: PathCondition, steps: Sequence[tuple[Formula, bool]], others: Sequence[Poly]
) -> list[Formula]:
    """The candidates that seem inductive on placeholders.

    `steps` lead round the loop. `others` are the terms of the values that have a closed form.
    """
    guesses = [
        g for g in dict.fromkeys(_candidates(loop, entry, steps, others)) if g is not TRUE and g is not FALSE
    ]
    guesses = loop.true_at_first(entry, guesses)
    while guesses:
        path = entry.given(all_of(guesses))
        for fact, is_branch in steps:
            path = path.step(fact, is_branch)
        kept = loop.preserved(path, guesses)
        if len(kept) == len(guesses):
            break
        guesses = kept
    return guesses


def _candidates(
    loop: Recurrence, entry: PathCondition, steps: Sequence[tuple[Formula, bool]], others: Sequence[Poly]
) -> Iterator[Formula]:
    k, level = loop.counter.poly, loop.counter.level
    tracked = {each: each.start.term for each in loop.following if each.start}
    tests = all_of(fact for fact, is_branch in steps if is_branch)
    yield from (at_most(0, term) for term in others if term.range[0] < 0)
    if not any(is_branch and is_limit_on(loop.counter, fact) for fact, is_branch in steps):
        yield from (at_most(1, term) for term in others)  # a search for a divisor ends at 1
    for each, start in tracked.items():
        value, after = each.term, loop.following[each]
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
        for _, arm in ways_of(after):
            if is_fixed(arm - value, level) and arm is not value:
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
                            if is_fixed(end := arm * sign + part.poly, level)
                        )
        for atom in after.atoms():
            for operand in atom.operands()[1:2]:
                if is_fixed(operand, level):
                    yield at_most(value, operand - 1)
    for value, start, _ in loop.values():
        yield from (at_most(start, value), at_most(value, start))
    if len(tracked) <= tuning.MAX_PAIRED_VALUES:
        for a, b in permutations(tracked, 2):
            yield from (at_most(a.term, b.term), at_most(a.term, b.term + 1), at_most(a.term + 1, b.term))
            yield at_most(a.term, tracked[b])
            yield from _balance(loop, a, b, tracked)
    yield from _from_tests(loop, [fact for fact, is_branch in steps if is_branch])


def _balance(loop: Recurrence, a: Carried, b: Carried, starts: dict[Carried, Poly]) -> Iterator[Formula]:
    """A weighted sum that grows evenly though its parts do not, as `row * width + column` does."""
    changes = [loop.following[each] - each.term for each in (a, b)]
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
        and is_fixed(weight, loop.counter.level)
        and is_fixed(weight * a1 + b1, loop.counter.level)
    ):
        total = weight * (a.term - starts[a]) + b.term - starts[b]
        yield equal(total, (weight * a1 + b1) * loop.counter.poly)


def _from_tests(loop: Recurrence, tests: list[Formula]) -> Iterator[Formula]:
    """A value that a test holds back stays on its side of that test, or passes it by one step."""
    level, own = loop.counter.level, {each.term.atom for each in loop.following}
    for after in loop.following.values():
        tests += [cases[0] for atom in contained(after) if atom.level >= level and (cases := arms(atom))]
    for test in tests:
        for part in comparisons_in(test):
            moving = {atom for atom in part.poly.atoms() if atom.level >= level}
            if not moving or not moving <= {loop.counter, *own}:
                continue
            if part.relation != ">=":
                yield from (at_most(0, part.poly), at_most(part.poly, 0))
            elif moving & own:
                yield from (part, ~part, at_most(-1, part.poly), at_most(part.poly, 0))
            elif part is test:  # it held in the iteration before, and may hold just before the first
                yield at_most(0, part.poly.put(loop.counter, loop.counter.poly - 1))


def _arm_given(condition: Formula, atom: Atom) -> Poly:
    cases = arms(atom)
    if not cases or condition not in (cases[0], ~cases[0]):
        return atom.poly
    return cases[1] if condition is cases[0] else cases[2]
