"""The prover's rules. Each turns the goal `goal >= 0` into subgoals that imply it.

A rule is sound whatever its arguments are: all that it needs of them is among its subgoals. So the
choice of rules and arguments, in `search/ordering.py`, can only lose a proof.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Concatenate, NamedTuple, ParamSpec

from verifier.terms import arena
from verifier.terms.atoms import Extreme, Remainder, arms
from verifier.terms.formulas import Choice, Formula, table_rows
from verifier.terms.polynomial import Atom, Poly, constant


class Known(NamedTuple):
    """`bound >= 0`, which is among the bounds that have been found for its highest atom."""

    bound: Poly


class Equation(NamedTuple):
    """`atom == value`, which the facts have been found to imply."""

    atom: Atom
    value: Poly


class Row(NamedTuple):
    """`poly >= 0` wherever the condition holds."""

    condition: Formula
    poly: Poly


class Case(NamedTuple):
    """`poly >= 0` wherever the condition holds and `atom == value`."""

    condition: Formula
    atom: Atom
    value: Poly
    poly: Poly


class OneOf(NamedTuple):
    """Some one of the polynomials is at least 0."""

    polys: Iterable[Poly]


Subgoal = Poly | Known | Equation | Row | Case | OneOf  # a polynomial stands for `poly >= 0`
Subgoals = Iterator[Subgoal]
Digit = tuple[Poly, Poly]  # its radix, and the room between it and the end of its range


def cancel_factor(goal: Poly, factor: Poly) -> Subgoals:
    """goal == factor*quotient + remainder, which is >= 0 if all three are."""
    yield factor
    yield from goal.divide(factor)


def bound_part(goal: Poly, part: Poly) -> Subgoals:
    """goal == part + (goal - part), which is >= 0 if both are."""
    yield part
    yield goal - part


def bound_digits(goal: Poly, scale: int, find_digits: Callable[[], tuple[Digit, ...]]) -> Subgoals:
    """goal == rest + |scale|*(room0 + radix0*(room1 + radix1*(...))).

    That is >= 0 if the rest and each room are, and each radix is positive.
    """
    digits = find_digits()
    for radix, room in digits:
        yield radix - 1
        yield room
    yield without_digits(goal, scale, digits)


@arena.memoised
def without_digits(goal: Poly, scale: int, digits: tuple[Digit, ...]) -> Poly:
    """The `rest` of `bound_digits`."""
    weight = constant(abs(scale))
    for radix, room in digits:
        goal, weight = goal - room * weight, weight * radix
    return goal


def substitute_equal(goal: Poly, atom: Atom, value: Poly) -> Subgoals:
    """goal(atom) == goal(value), where atom == value."""
    yield Equation(atom, value)
    yield goal.put(atom, value)


def subtract_bound(goal: Poly, bound: Poly, times: Poly) -> Subgoals:
    """goal == times*bound + (goal - times*bound), which is >= 0 if all three are."""
    yield Known(bound)
    yield times
    yield without_multiple(goal, bound, times)


@arena.memoised  # the ordering has mostly worked it out already
def without_multiple(goal: Poly, bound: Poly, times: Poly) -> Poly:
    return goal - bound * times


def subtract_scaled(goal: Poly, bound: Poly, scale: Poly, times: Poly) -> Subgoals:
    """scale*goal == times*bound + rest. With scale >= 1, the goal is >= 0 if the other three are."""
    rest = goal * scale - bound * times
    yield Known(bound)
    yield from (scale - 1, times, rest)


def subtract_and_round(goal: Poly, bound: Poly, scale: Poly, times: Poly) -> Subgoals:
    """As `subtract_scaled`, but rest > -scale is enough: an integer above -1 is >= 0."""
    rest = goal * scale - bound * times + scale - 1
    yield Known(bound)
    yield from (scale - 1, times, rest)


def split_digit(goal: Poly, digit: Poly, radix: Poly, carry: int) -> Subgoals:
    """goal == radix*(digit + q - carry) + (r + radix*carry), where goal - radix*digit == radix*q + r.

    With radix >= 0, the sum is >= 0 if both brackets are.
    """
    whole, remainder = (goal - radix * digit).divide(radix)
    yield from (radix, remainder + radix * carry, digit + whole - carry)


def expand_remainder(goal: Poly, atom: Remainder) -> Subgoals:
    """a % d == a - d*(a / d), where d >= 1."""
    yield from (atom.divisor - 1, goal.put(atom, atom.dividend - atom.divisor * atom.quotient))


def split_table(goal: Poly, table: Choice) -> Subgoals:
    """goal(table) == goal(value) in each row, and some row's condition holds."""
    for condition, value in table_rows(table):
        yield Row(condition, goal.put(table, value))


def split_arms(goal: Poly, atom: Choice | Extreme) -> Subgoals:
    """goal(a if c else b) == goal(a) if c else goal(b)."""
    cases = arms(atom)
    assert cases
    condition, then, otherwise = cases
    for side, arm in ((condition, then), (~condition, otherwise)):
        yield Case(side, atom, arm, goal.put(atom, arm))


def check_both_ends(goal: Poly, atom: Atom, bounds: Sequence[Poly]) -> Subgoals:
    """A goal that is linear in the atom is >= min(goal(low), goal(high)), where low <= atom <= high."""
    if goal.split(atom.id)[1] > 1:
        yield OneOf(())
    yield from map(Known, bounds)
    splits = [bound.split(atom.id) for bound in bounds]
    for sign in (1, -1):
        rests = [rest for coefficient, degree, rest in splits if degree == 1 and coefficient.value == sign]
        yield OneOf(goal.put(atom, rest * -sign) for rest in rests)


RULES = frozenset(
    {
        cancel_factor,
        bound_part,
        bound_digits,
        substitute_equal,
        subtract_bound,
        subtract_scaled,
        subtract_and_round,
        split_digit,
        expand_remainder,
        split_table,
        split_arms,
        check_both_ends,
    }
)
_Arguments = ParamSpec("_Arguments")


class Move:
    """One of the rules, with all of its arguments but the goal."""

    __slots__ = ("rule", "subgoals")

    def __init__(
        self,
        rule: Callable[Concatenate[Poly, _Arguments], Subgoals],
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> None:
        if rule not in RULES:
            raise TypeError(f"{rule} is no rule")
        self.rule: Callable[..., Subgoals] = rule
        self.subgoals: Callable[[Poly], Subgoals] = lambda goal: rule(goal, *arguments, **keywords)
