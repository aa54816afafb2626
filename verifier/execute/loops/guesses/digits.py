"""Guesses forms for the digits of a counter, which each iteration works out anew, and for what they move."""

from __future__ import annotations

from typing import NamedTuple

from verifier.execute.loops.carried import Carried
from verifier.execute.loops.induction import is_fixed
from verifier.terms.atoms import Variable, choose, recombine
from verifier.terms.formulas import TRUE, Choice, Formula
from verifier.terms.polynomial import ONE, ZERO, Atom, Poly, level_of
from verifier.terms.traversal import Rewriter, Substitution, contained, is_input


class _Moving(NamedTuple):
    """A carried value, in the threads that move it."""

    placeholder: Variable
    start: Poly
    change: Poly


class _Where(Rewriter):
    """Takes the choices on one condition as decided."""

    def __init__(self, condition: Formula) -> None:
        super().__init__()
        self._condition = condition

    def atom(self, atom: Atom) -> Poly:
        if isinstance(atom, Choice) and atom.condition in (self._condition, ~self._condition):
            return self.poly(atom.then if atom.condition is self._condition else atom.otherwise)
        return super().atom(atom)


def follow_digits(tracked: list[Carried], counter: Variable) -> None:
    loose = [each for each in tracked if each.step is None and len(each.regions) < 2]
    for guard in dict.fromkeys([TRUE, *(_guard_of(each, counter) for each in loose)]):
        _follow_where(guard, tracked, counter)


def _guard_of(each: Carried, counter: Variable) -> Formula:
    """What the threads that move it have in common, as when only some of a block copy a tile."""
    for atom in each.change.atoms() if each.change else ():
        if each.change and isinstance(atom, Choice) and level_of(atom.condition.top) < counter.level:
            for side, other in ((atom.condition, atom.otherwise), (~atom.condition, atom.then)):
                if each.change.put(atom, other) is ZERO:
                    return side
    return TRUE


def _follow_where(guard: Formula, tracked: list[Carried], counter: Variable) -> None:
    k, inside = counter.poly, _Where(guard)
    values = {
        each: _Moving(each.placeholder, inside.poly(each.start.term), inside.poly(each.change))
        for each in tracked
        if each.placeholder and each.start and each.change and len(each.regions) < 2
    }
    even = [value for value in values.values() if is_fixed(value.change, counter.level)]
    before = Substitution({each.placeholder: each.start + (k - 1) * each.change for each in even})
    loose = {each: value for each, value in values.items() if each.step is None}

    def propose(each: Carried, form: Poly) -> None:
        assert each.start
        each.propose(
            counter, ONE, choose(guard, form, _Where(~guard).poly(each.start.term)) - each.start.term
        )

    digits: dict[_Moving, Poly] = {}  # with their forms
    for each, value in loose.items():
        if _is_on(form := before.poly(value.placeholder.poly + value.change), counter):
            propose(each, form)
            digits |= {value: form} if each.step else {}
    for each, (_, start, rest) in loose.items() if digits else ():
        first = now = ZERO
        for digit, form in digits.items():
            weight = -rest.split(digit.placeholder.id)[0]
            rest, first, now = rest - weight * digit.change, first + weight * digit.start, now + weight * form
        rest, moved = recombine(rest), recombine(now) - recombine(first)
        if each.step is None and is_fixed(rest, counter.level) and _is_on(moved, counter):
            propose(each, start + moved + rest * k)


def _is_on(poly: Poly, counter: Variable) -> bool:
    """Whether the counter is all that it has of the loop."""
    return all(each is counter or each.level < counter.level for each in contained(poly) if is_input(each))
