"""Finds two values of a loop whose greatest common divisor each iteration keeps, however it is spelled."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from verifier.decide.ladder import holds_by_cases
from verifier.decide.path import PathCondition
from verifier.execute import tuning
from verifier.execute.idioms.gcd import greatest_divisor
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.induction import ways_of
from verifier.execute.state import State
from verifier.terms.atoms import modulo
from verifier.terms.formulas import TRUE, Formula, all_of, at_most, equal, implies
from verifier.terms.polynomial import Poly
from verifier.trace.values import Int, Value


class _Pair(NamedTuple):
    """Two natural numbers with the same greatest common divisor as the loop's, where the premise holds."""

    a: Poly
    b: Poly
    premise: Formula


class Divisor(NamedTuple):
    """The greatest common divisor of two first values, and what an arbitrary iteration's say of it."""

    term: Poly
    facts: Formula

    def named_in(self, state: State, values: list[Value]) -> list[Value]:
        """The values that leave the loop, with the divisor's own term for each that equals it."""
        path = state.path.given(self.facts)
        return [
            replace(each, term=self.term, ideal=self.term)
            if isinstance(each, Int)
            and each.ideal is each.term
            and holds_by_cases(path, equal(each.term, self.term))
            else each
            for each in values
        ]


def kept_divisor(
    following: Mapping[Carried, Poly], inside: PathCondition, back: PathCondition
) -> Divisor | None:
    for x, y in combinations(following, 2) if len(following) <= tuning.MAX_PAIRED_VALUES else ():
        a, b = x.term, y.term
        if x.start and y.start and _is_kept(a, b, following[x], following[y], back):
            if not inside.proves(at_most(0, a) & at_most(0, b)):
                continue
            result, known = greatest_divisor(x.start.term, y.start.term)
            known &= all_of(
                implies(premise & (equal(other, 0) | equal(other, one)), equal(one, result))
                for p, q, premise in _pairs(a, b)
                for one, other in ((p, q), (q, p))
            )
            return Divisor(result, known)
    return None


def _is_kept(a: Poly, b: Poly, next_a: Poly, next_b: Poly, back: PathCondition) -> bool:
    if a.atom is None or b.atom is None or {next_a, next_b} == {a, b}:
        return False
    pairs = {frozenset(each[:2]): each.premise for each in (*_pairs(a, b), *_differences(a, b))}
    for first, p in ways_of(next_a, depth=1):
        for second, q in ways_of(next_b, first, depth=1):
            premise = pairs.get(frozenset((p, q)))
            if premise is None or not back.branch(second).proves(premise):
                return False
    return True


def _pairs(a: Poly, b: Poly) -> Iterator[_Pair]:
    """gcd(p, q) == gcd(q, p % q), for q >= 1. The pair itself, and the next two in either order."""
    yield _Pair(a, b, TRUE)
    for p, q in ((a, b), (b, a)):
        rest = modulo(p, q)
        yield _Pair(q, rest, at_most(1, q))
        yield _Pair(rest, modulo(q, rest), at_most(1, q) & at_most(1, rest))


def _differences(a: Poly, b: Poly) -> Iterator[_Pair]:
    """gcd(p, q) == gcd(p - q, q), for p >= q."""
    yield from (_Pair(p - q, q, at_most(q, p)) for p, q in ((a, b), (b, a)))
