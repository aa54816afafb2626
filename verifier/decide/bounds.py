"""What is known of one atom in a scope: a simpler term that equals it, or its symbolic bounds."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from verifier.decide.scope import Scope
from verifier.decide.steps import OutOfSteps, Steps
from verifier.terms.atoms import Application, Division, Extreme, Quotient, Remainder, arms, divide, modulo
from verifier.terms.formulas import Choice, Comparison, Connective, Formula, conjuncts
from verifier.terms.polynomial import ATOMS, ONE, ZERO, Atom, Poly, constant, level_of, polynomial

SIDE_QUERY_STEPS = 40  # steps for a side question, whose answer only helps
_MAX_ESTIMATES = 14
_WHOLE_STEPS = 120


class Bound(NamedTuple):
    """`poly >= 0`, where `poly = coefficient * atom**degree + rest`."""

    poly: Poly
    coefficient: Poly
    degree: int
    rest: Poly
    sign: int  # of the coefficient: 1 for a lower bound, -1 for an upper one, 0 when not known

    @property
    def is_constant(self) -> bool:
        return not self.rest.top and not self.coefficient.top and self.degree == 1


class Bounds(Steps, ABC):
    """A bound often rests on a side condition, which the prover decides."""

    @abstractmethod
    def nonnegative(self, scope: Scope, goal: Poly) -> bool: ...

    @abstractmethod
    def holds(self, scope: Scope, formula: Formula) -> bool: ...

    def quickly_nonnegative(self, scope: Scope, poly: Poly) -> bool:
        return self.within(SIDE_QUERY_STEPS, lambda: self.nonnegative(scope, poly))

    def sign(self, scope: Scope, poly: Poly) -> int:
        """1 when the polynomial is never negative, -1 when it is never positive, else 0."""
        low, high = scope.range(poly)
        if low >= 0 or high <= 0:
            return 1 if low >= 0 else -1
        return 1 if self.nonnegative(scope, poly) else -1 if self.nonnegative(scope, -poly) else 0

    def resolve(self, scope: Scope, atom: Atom) -> Poly | None:
        """A simpler polynomial that equals the atom here."""
        scope, key = scope.owner(atom.id), ("resolve", atom.id)
        if key not in scope.cache:
            scope.cache[key] = None
            try:
                scope.cache[key] = self._resolved(scope, atom)
            except OutOfSteps:
                del scope.cache[key]
                raise
        found: Poly | None = scope.cache[key]
        return found

    def _resolved(self, scope: Scope, atom: Atom) -> Poly | None:
        low, high = scope.atom_range(atom.id)
        if low == high:
            return constant(low)
        if isinstance(atom, Choice):
            for condition, arm in ((atom.condition, atom.then), (~atom.condition, atom.otherwise)):
                if self.within(SIDE_QUERY_STEPS, lambda: self.holds(scope, condition)):  # noqa: B023
                    return arm
        elif isinstance(atom, Extreme):
            for arm, other in ((atom.a, atom.b), (atom.b, atom.a)):
                if self.quickly_nonnegative(scope, (arm - other) * atom.sign):
                    return arm
        elif isinstance(atom, Division) and self.nonnegative(scope, atom.divisor - 1):
            for whole in (0, -1, 1):
                rest = atom.dividend - atom.divisor * whole
                if self.quickly_nonnegative(scope, rest) and self.quickly_nonnegative(
                    scope, atom.divisor - 1 - rest
                ):
                    return constant(whole) if isinstance(atom, Quotient) else rest
        return None

    def remainder_by_congruence(self, scope: Scope, atom: Remainder) -> Poly | None:
        """The remainder as a constant, from the other remainders that the facts fix."""
        dividend = atom.dividend
        for atom_id in sorted(scope.facts, reverse=True):
            other = ATOMS.get(atom_id)
            if isinstance(other, Remainder) and other is not atom:
                low, high = scope.atom_range(atom_id)
                if low == high and self.quickly_nonnegative(scope, other.divisor - 1):
                    same = other.divisor * divide(other.dividend, other.divisor) + low
                    times, rest = dividend.divide(other.dividend)
                    dividend = times * same + rest
                    if (found := modulo(dividend, atom.divisor)).value is not None:
                        return found
        return None

    def bounds(self, scope: Scope, atom: Atom) -> list[Bound]:
        """What the facts, its definition and its interval say of an atom, most specific first."""
        scope, key = scope.owner(atom.id), ("bounds", atom.id)
        found: list[Bound] | None = scope.cache.get(key)
        if found is None:
            low, high = scope.atom_range(atom.id)
            stated = [
                p for p in scope.inequalities(atom.id) if len(p.terms) - (p.offset != 0) > 1 or _is_product(p)
            ]
            polys = dict.fromkeys(
                (*stated, *self._definition(scope, atom), atom.poly - low, high - atom.poly)
            )
            found = scope.cache[key] = [self.bound(scope, poly) for poly in polys if poly.top == atom.id]
        return found

    def bound(self, scope: Scope, poly: Poly) -> Bound:
        coefficient, degree, rest = poly.split(poly.top)
        return Bound(poly, coefficient, degree, rest, self.sign(scope, coefficient))

    def _definition(self, scope: Scope, atom: Atom) -> Iterator[Poly]:
        x = atom.poly
        if isinstance(atom, Division) and self.nonnegative(scope, atom.divisor - 1):
            if isinstance(atom, Remainder):
                difference = x - atom.dividend + atom.divisor * atom.quotient
                yield from (atom.divisor - 1 - x, difference, -difference)
            else:
                remainder = atom.dividend - atom.divisor * x
                yield from (remainder, atom.divisor - 1 - remainder)
        elif isinstance(atom, Extreme):
            yield from ((x - atom.a) * atom.sign, (x - atom.b) * atom.sign)
        elif isinstance(atom, Application):
            yield from self._stated_by(scope, atom, atom.law())
        if arms(atom) and (same := self.resolve(scope, atom)) is not None:
            yield from (x - same, same - x)

    def _stated_by(self, scope: Scope, atom: Atom, law: Formula) -> Iterator[Poly]:
        for part in conjuncts(law):
            if isinstance(part, Connective):
                left = [case for case in part.parts if case.top == atom.id or not self.holds(scope, ~case)]
                if len(left) == 1:
                    yield from self._stated_by(scope, atom, left[0])
            elif isinstance(part, Comparison) and part.relation != "!=":
                yield from (part.poly, -part.poly) if part.relation == "==" else (part.poly,)

    def whole_bounds(self, scope: Scope, atom: Atom, sign: int) -> list[Bound]:
        """Bounds with no coefficient, from those with one: `B * x < A * B` gives `x <= A - 1`."""
        scope, key = scope.owner(atom.id), ("whole", (atom.id, sign))
        found: list[Bound] | None = scope.cache.get(key)
        if found is None:
            found = scope.cache[key] = []
            self._apart(_WHOLE_STEPS, lambda: self._find_whole_bounds(scope, atom, sign, found))
        return found

    def _find_whole_bounds(self, scope: Scope, atom: Atom, sign: int, found: list[Bound]) -> bool:
        for bound in self.bounds(scope, atom):
            step = bound.coefficient * sign
            if (
                bound.sign != sign
                or bound.degree > 1
                or step is ONE
                or not self.quickly_nonnegative(scope, step - 1)
            ):
                continue
            for estimate in islice(self._estimates(scope, bound.rest, 0), _MAX_ESTIMATES):
                whole, rest = estimate.divide(step)
                for carry in (1, 0) if whole.top else ():
                    poly = atom.poly * sign + whole - carry
                    if any(each.poly is poly for each in found):
                        break
                    if poly.top == atom.id and self.quickly_nonnegative(scope, step * (1 - carry) - 1 - rest):
                        found.append(self.bound(scope, poly))
                        found.sort(key=lambda each: len(each.poly.terms))
                        break
        return True

    def _estimates(self, scope: Scope, poly: Poly, depth: int) -> Iterator[Poly]:
        """Polynomials that are no less than this one, over ever lower atoms."""
        yield poly
        if not poly.top or depth > 6:
            return
        atom = ATOMS[poly.top]
        coefficient, degree, _ = poly.split(atom.id)
        sign = -self.sign(scope, coefficient)
        if degree > 1 or not sign:
            return
        bounds = [bound for bound in self.bounds(scope, atom) if bound.sign == sign and bound.degree == 1]
        for bound in [*bounds[:-1], *self.whole_bounds(scope, atom, sign), *bounds[-1:]]:
            if not bound.rest.top and not atom.level and sign < 0 and not atom.operands():
                continue  # the limit of a size's type is no use as a digit
            times = (-coefficient).exact_quotient(bound.coefficient)
            if times is not None and self.quickly_nonnegative(scope, times):
                yield from islice(
                    self._estimates(scope, poly + bound.poly * times, depth + 1), _MAX_ESTIMATES // 2
                )
            elif times is None and atom.level and (end := _end_of_quotient(poly, coefficient, bound)):
                yield from islice(
                    (each for each in (end - 1, end) if self.quickly_nonnegative(scope, each - poly)), 1
                )


def _end_of_quotient(poly: Poly, coefficient: Poly, bound: Bound) -> Poly | None:
    """A guess for `i / 4` under `i < 4 * n`, where a loop's constant stride has left the division."""
    scale = bound.coefficient.exact_quotient(-coefficient)
    if scale is None or scale.top or scale.offset < 2:
        return None
    scaled = poly * scale + bound.poly
    fixed = polynomial({m: c for m, c in scaled.terms.items() if not m or not level_of(m[0])})
    whole, rest = (fixed - fixed.offset).divide(scale)
    return whole - -fixed.offset // scale.offset if whole.top and rest is ZERO else None


def _is_product(poly: Poly) -> bool:
    return any(len(monomial) > 1 for monomial in poly.terms)
