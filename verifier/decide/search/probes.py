"""Picks concrete values between the bounds that a scope knows, in the hope that they meet a problem."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from verifier.decide import tuning
from verifier.decide.scope import Scope
from verifier.decide.search.samples import noise, pick, seed_of
from verifier.terms.atoms import Remainder, Variable
from verifier.terms.formulas import (
    Comparison,
    Connective,
    conjuncts,
)
from verifier.terms.polynomial import ATOMS, Atom, Poly, Range
from verifier.terms.traversal import Model


class Probe:
    """Picks each value, lowest atom first, between the bounds that the values before it leave."""

    def __init__(self, scope: Scope, point: int, pinned: Mapping[Variable, int]) -> None:
        self._scope, self._point = scope, point
        self.model = Model(pinned, default=self._choose)

    def _choose(self, atom: Atom) -> int:
        scope, point = self._scope, self._point
        low, high = limits_at(scope, self.model, atom, point)
        likely = [value for value in atom.likely if low <= value <= high]
        if likely:
            return likely[noise(point, seed_of(atom)) % len(likely) if point else 0]
        is_size = atom.level == 0 and isinstance(atom, Variable)
        value = aligned(scope, self.model, atom, pick(point, seed_of(atom), is_size, low, high), high)
        least, most = scope.atom_range(atom.id)
        return min(max(value, least), most)


def limits_at(scope: Scope, model: Model, atom: Atom, point: int) -> Range:
    """The bounds that the values of lower atoms leave it."""
    low, high = scope.atom_range(atom.id)
    for poly in (*scope.inequalities(atom.id), *_one_window(scope, atom, point)):
        coefficient, degree, rest = poly.split(atom.id)
        if degree == 1:
            scale, slack = model.value(coefficient), model.value(rest)
            if scale > 0:
                low = max(low, -(slack // scale))
            elif scale < 0:
                high = min(high, slack // -scale)
    return low, high


def _one_window(scope: Scope, atom: Atom, point: int) -> Iterator[Poly]:
    """The bounds in one case of each disjunction that the atom leads."""
    for fact in scope.facts_on(atom.id):
        if isinstance(fact, Connective) and not fact.is_and:
            case = fact.parts[noise(point, seed_of(fact)) % len(fact.parts) if point else 0]
            for part in conjuncts(case):
                if isinstance(part, Comparison) and part.top == atom.id and part.relation != "!=":
                    yield from (part.poly, -part.poly) if part.relation == "==" else (part.poly,)


def aligned(scope: Scope, model: Model, atom: Atom, value: int, high: int) -> int:
    """Move the value to the nearest that leaves a remainder which the facts fix."""
    for other in _remainders(scope).get(atom.poly, ()):
        if other.divisor.top < atom.id:
            least, most = scope.atom_range(other.id)
            modulus = model.value(other.divisor)
            if modulus > 0 and not least <= value % modulus <= most:
                value += (least - value) % modulus
                value -= modulus if value > high else 0
    return value


def _remainders(scope: Scope) -> dict[Poly, list[Remainder]]:
    if scope.cache.remainders is None:
        scope.cache.remainders = {}
        for atom in map(ATOMS.get, scope.facts):
            if isinstance(atom, Remainder):
                scope.cache.remainders.setdefault(atom.dividend, []).append(atom)
    return scope.cache.remainders


def with_likely_values(model: Model) -> Iterator[Model]:
    """The model with ordinary floats in the place of the solver's, which knows nothing of them."""
    variables = [variable for variable in model.variables if variable.likely]
    points = [point for point in model.points if point[0].likely]
    for attempt in range(tuning.LIKELY_ATTEMPTS if variables or points else 0):

        def choice(likely: tuple[int, ...], seed: int) -> int:
            return likely[noise(attempt, seed) % len(likely) if attempt else 0]  # noqa: B023

        yield Model(
            model.variables
            | {variable: choice(variable.likely, seed_of(variable)) for variable in variables},
            model.points | {point: choice(point[0].likely, seed) for seed, point in enumerate(points)},
        )
