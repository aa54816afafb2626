"""Chooses the rules to try on a goal, with their arguments, the most promising first.

Most moves take the goal's highest atom and put one of that atom's bounds in its place.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Protocol

from verifier.decide import rules, tuning
from verifier.decide.rules import Digit, Move
from verifier.decide.scope import Bound, Scope
from verifier.decide.search.factoring import cofactors
from verifier.terms.atoms import Extreme, Quotient, Remainder
from verifier.terms.formulas import Choice, is_table
from verifier.terms.polynomial import ATOMS, ONE, ZERO, Atom, Poly, level_of, polynomial, power
from verifier.terms.positional import Positional, form_of, form_within


class Knowledge(Protocol):
    """What the ordering may ask the prover."""

    def sign(self, scope: Scope, poly: Poly) -> int: ...
    def resolve(self, scope: Scope, atom: Atom) -> Poly | None: ...
    def bounds(self, scope: Scope, atom: Atom) -> list[Bound]: ...
    def whole_bounds(self, scope: Scope, atom: Atom, sign: int) -> list[Bound]: ...
    def is_digit(self, scope: Scope, radix: Poly, room: Poly) -> bool: ...


class _Subtraction(NamedTuple):
    """`rest == goal - times * bound`, which lacks the goal's leading term."""

    bound: Poly
    times: Poly
    rest: Poly

    def move(self) -> Move:
        return Move(rules.subtract_bound, self.bound, self.times)


class _Scaling(NamedTuple):
    """`scale * goal - times * bound` lacks the goal's leading term."""

    bound: Poly
    scale: Poly
    times: Poly


def moves(known: Knowledge, scope: Scope, goal: Poly) -> Iterator[Move]:
    for factor in goal.common_factor()[:1]:
        if scope.atom_range(factor)[0] >= 0:
            yield Move(rules.cancel_factor, ATOMS[factor].poly)
    if len(goal.terms) > tuning.MANY_TERMS:
        if found := form_within(goal):  # the digits are found within the move, whose steps they cost
            yield Move(rules.bound_digits, found[1], partial(_digits, known, scope, goal, *found))
        yield from _without_tables(scope, goal)
    atom = ATOMS[goal.top]
    same = known.resolve(scope, atom)
    if same is not None:
        yield Move(rules.substitute_equal, atom, same)
    coefficient, degree, _ = goal.split(atom.id)
    leading = coefficient * power(atom, degree - 1)
    sign = known.sign(scope, leading)
    yield from _by_bounds(known, scope, goal, leading, sign)
    if isinstance(atom, Remainder):
        yield Move(rules.expand_remainder, atom)
    elif same is None and isinstance(atom, Choice | Extreme):
        if isinstance(atom, Choice) and atom.is_table:
            yield Move(rules.split_table, atom)
        yield Move(rules.split_arms, atom)
    elif not sign and degree == 1:
        yield Move(rules.check_both_ends, atom, [bound.poly for bound in known.bounds(scope, atom)])


def _digits(known: Knowledge, scope: Scope, goal: Poly, index: Positional, scale: int) -> tuple[Digit, ...]:
    """The digits of an index as it was written, before they were multiplied out. Empty if no use."""
    form, digits = form_of(index.number), tuple[Digit, ...]()
    while form:
        room = form.low if scale > 0 else form.radix - 1 - form.low
        if not known.is_digit(scope, form.radix, room):
            break
        digits += ((form.radix, room if level_of(form.low.top) else ZERO),)
        form = form_of(form.high)
    return digits if len(rules.without_digits(goal, scale, digits).terms) < len(goal.terms) else ()


def _without_tables(scope: Scope, goal: Poly) -> Iterator[Move]:
    """Take each term that picks among constants at its least."""
    tables = polynomial({m: c for m, c in goal.terms.items() if len(m) == 1 and is_table(ATOMS[m[0]].poly)})
    if tables is not ZERO:
        yield Move(rules.bound_part, tables - scope.range(tables)[0])


def _by_bounds(known: Knowledge, scope: Scope, goal: Poly, leading: Poly, sign: int) -> Iterator[Move]:
    """Cancel the leading term, `leading * atom`, with a bound on the atom. `sign` is that of `leading`."""
    atom, degree = ATOMS[goal.top], goal.split(goal.top)[1]
    exact, ends, scaled = _cancellations(known, scope, goal, sign)
    for each in exact + ends:
        if scope.range(each.rest)[0] >= 0 and scope.range(each.times)[0] >= 0:
            yield each.move()  # intervals settle it, at no cost in steps
            break
    is_digit = isinstance(atom, Quotient) and bool(atom.divisor.top)
    first, later = ([], exact) if is_digit else (exact, [])
    yield from (each.move() for each in first)
    step = leading * sign
    if sign and (step is not ONE or atom.operands()):
        for bound in known.whole_bounds(scope, atom, sign):
            yield Move(rules.subtract_bound, bound.poly, step)
    yield from (each.move() for each in (*later, *ends))
    for bound in known.bounds(scope, atom) if degree > 1 else ():
        for margin in (1, 0) if bound.degree == 1 else ():  # as in a product of padded extents
            if (times := goal.divide(bound.poly + margin)[0]) is not ZERO:
                yield Move(rules.subtract_bound, bound.poly, times)
    if sign and degree == 1 and step is not ONE:
        yield from (Move(rules.split_digit, atom.poly * sign, step, carry) for carry in (0, 1))
    for scaling in scaled:
        yield Move(rules.subtract_and_round, *scaling)
        if scaling.scale.top:
            yield Move(rules.subtract_scaled, *scaling)


def _cancellations(
    known: Knowledge, scope: Scope, goal: Poly, sign: int
) -> tuple[list[_Subtraction], list[_Subtraction], list[_Scaling]]:
    """By symbolic bounds, by the ends of the atom's interval, and by bounds that need the goal scaled."""
    atom, (coefficient, degree, _) = ATOMS[goal.top], goal.split(goal.top)
    exact, ends, scaled = list[_Subtraction](), list[_Subtraction](), list[_Scaling]()
    for bound in known.bounds(scope, atom):
        if bound.degree <= degree and bound.sign * sign >= 0:
            facing = bound.sign or 1
            u, v = cofactors(
                coefficient * power(atom, degree - bound.degree) * facing, bound.coefficient * facing
            )
            if u.value in (1, -1):
                times = v * u
                subtraction = _Subtraction(bound.poly, times, rules.without_multiple(goal, bound.poly, times))
                (ends if bound.is_constant else exact).append(subtraction)
            elif bound.sign:
                scaled.append(_Scaling(bound.poly, u, v))
    exact.sort(key=lambda each: len(each.rest.terms))
    if isinstance(atom, Remainder):  # its definition comes after its own interval
        ends += [each for each in exact if atom.quotient.top in each.rest.atom_ids() - goal.atom_ids()]
        exact = [each for each in exact if each not in ends]
    scaled.sort(key=lambda each: len(each.scale.terms) * len(each.bound.terms))
    return exact, ends, scaled
