"""What is known of one atom in a scope: a simpler term that equals it, or its symbolic bounds."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import islice

from verifier.decide import tuning
from verifier.decide.scope import Bound, Scope
from verifier.decide.search.quotient_ends import end_of_quotient
from verifier.decide.steps import OutOfSteps, Steps
from verifier.terms.atoms import Application, Division, Extreme, Quotient, Remainder, arms, divide, modulo
from verifier.terms.formulas import Choice, Comparison, Connective, Formula, conjuncts
from verifier.terms.polynomial import ATOMS, ONE, ZERO, Atom, Poly, constant


class Bounds(Steps, ABC):
    """A bound often rests on a side condition, which the prover decides."""

    @abstractmethod
    def nonnegative(self, scope: Scope, goal: Poly) -> bool: ...

    @abstractmethod
    def holds(self, scope: Scope, formula: Formula) -> bool: ...

    def quickly_nonnegative(self, scope: Scope, poly: Poly) -> bool:
        return self.within(tuning.SIDE_QUERY_STEPS, lambda: self.nonnegative(scope, poly))

    def sign(self, scope: Scope, poly: Poly) -> int:
        """1 when the polynomial is never negative, -1 when it is never positive, else 0."""
        low, high = scope.range(poly)
        if low >= 0 or high <= 0:
            return 1 if low >= 0 else -1
        return 1 if self.nonnegative(scope, poly) else -1 if self.nonnegative(scope, -poly) else 0

    def resolve(self, scope: Scope, atom: Atom) -> Poly | None:
        """A simpler polynomial that equals the atom here."""
        scope = scope.owner(atom.id)
        equals = scope.cache.equals
        if atom.id not in equals:
            equals[atom.id] = None
            try:
                equals[atom.id] = self._resolved(scope, atom)
            except OutOfSteps:
                del equals[atom.id]
                raise
        return equals[atom.id]

    def _resolved(self, scope: Scope, atom: Atom) -> Poly | None:
        if (value := only_value(scope, atom)) is not None:
            return value
        if isinstance(atom, Choice):
            return decided_choice(self, scope, atom)
        if isinstance(atom, Extreme):
            return decided_extreme(self, scope, atom)
        return decided_division(self, scope, atom) if isinstance(atom, Division) else None

    def bounds(self, scope: Scope, atom: Atom) -> list[Bound]:
        """What the facts, its definition and its interval say of an atom, most specific first."""
        scope = scope.owner(atom.id)
        found = scope.cache.bounds.get(atom.id)
        if found is None:
            low, high = scope.atom_range(atom.id)
            stated = [
                p for p in scope.inequalities(atom.id) if len(p.terms) - (p.offset != 0) > 1 or _is_product(p)
            ]
            polys = dict.fromkeys(
                (*stated, *self._definition(scope, atom), atom.poly - low, high - atom.poly)
            )
            found = [self.bound(scope, poly) for poly in polys if poly.top == atom.id]
            scope.cache.bounds[atom.id] = found
        return found

    def bound(self, scope: Scope, poly: Poly) -> Bound:
        coefficient, degree, rest = poly.split(poly.top)
        return Bound(poly, coefficient, degree, rest, self.sign(scope, coefficient))

    def _definition(self, scope: Scope, atom: Atom) -> Iterator[Poly]:
        if isinstance(atom, Division) and self.nonnegative(scope, atom.divisor - 1):
            yield from division_bounds(atom)
        elif isinstance(atom, Extreme):
            yield from extreme_bounds(atom)
        elif isinstance(atom, Application):
            yield from law_bounds(self, scope, atom, atom.law())
        if arms(atom) and (same := self.resolve(scope, atom)) is not None:
            yield from (atom.poly - same, same - atom.poly)

    def whole_bounds(self, scope: Scope, atom: Atom, sign: int) -> list[Bound]:
        """Bounds with no coefficient, from those with one: `B * x < A * B` gives `x <= A - 1`."""
        scope, key = scope.owner(atom.id), (atom.id, sign)
        found = scope.cache.whole_bounds.get(key)
        if found is None:
            found = scope.cache.whole_bounds[key] = []
            self._apart(tuning.WHOLE_BOUND_STEPS, lambda: self._find_whole_bounds(scope, atom, sign, found))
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
            for estimate in islice(upper_estimates(self, scope, bound.rest), tuning.MAX_ESTIMATES):
                for poly, condition in divided_bounds(atom.poly * sign, step, estimate):
                    if any(each.poly is poly for each in found):
                        break
                    if poly.top == atom.id and self.quickly_nonnegative(scope, condition):
                        found.append(self.bound(scope, poly))
                        found.sort(key=lambda each: len(each.poly.terms))
                        break
        return True


def is_known_bound(scope: Scope, poly: Poly) -> bool:
    """Whether `poly >= 0` is among the bounds that have been found for its highest atom."""
    top, cache = poly.top, scope.owner(poly.top).cache
    for bounds in (
        cache.bounds.get(top),
        cache.whole_bounds.get((top, 1)),
        cache.whole_bounds.get((top, -1)),
    ):
        for bound in bounds or ():
            if bound.poly is poly:
                return True
    return False


def only_value(scope: Scope, atom: Atom) -> Poly | None:
    """x == c, where c <= x <= c."""
    low, high = scope.atom_range(atom.id)
    return constant(low) if low == high else None


def decided_choice(prover: Bounds, scope: Scope, atom: Choice) -> Poly | None:
    """(a if c else b) == a where c holds, and b where it does not."""
    for condition, arm in ((atom.condition, atom.then), (~atom.condition, atom.otherwise)):
        if prover.within(tuning.SIDE_QUERY_STEPS, partial(prover.holds, scope, condition)):
            return arm
    return None


def decided_extreme(prover: Bounds, scope: Scope, atom: Extreme) -> Poly | None:
    """max(a, b) == a and min(a, b) == b, where a >= b."""
    for arm, other in ((atom.a, atom.b), (atom.b, atom.a)):
        if prover.quickly_nonnegative(scope, (arm - other) * atom.sign):
            return arm
    return None


def decided_division(prover: Bounds, scope: Scope, atom: Division) -> Poly | None:
    """a / d == q and a % d == a - q*d, where 0 <= a - q*d < d. It tries -1, 0 and 1 for q."""
    for whole in (0, -1, 1) if prover.nonnegative(scope, atom.divisor - 1) else ():
        rest = atom.dividend - atom.divisor * whole
        if prover.quickly_nonnegative(scope, rest) and prover.quickly_nonnegative(
            scope, atom.divisor - 1 - rest
        ):
            return constant(whole) if isinstance(atom, Quotient) else rest
    return None


def remainder_by_congruence(prover: Bounds, scope: Scope, atom: Remainder) -> Poly | None:
    """The remainder as a constant, given that its divisor is positive.

    (t*a + r) % d == (t*(e*(a / e) + c) + r) % d, where the facts fix a % e == c and e >= 1.
    """
    dividend = atom.dividend
    if scope.congruences and not (known := scope.congruences.of(atom.poly)).modulus:
        return constant(known.residue)
    for atom_id in sorted(scope.facts, reverse=True):
        other = ATOMS.get(atom_id)
        if (
            isinstance(other, Remainder)
            and other is not atom
            and dividend.divide(other.dividend)[0] is not ZERO
        ):
            low, high = scope.atom_range(atom_id)
            if low == high and prover.quickly_nonnegative(scope, other.divisor - 1):
                same = other.divisor * divide(other.dividend, other.divisor) + low
                times, rest = dividend.divide(other.dividend)
                dividend = times * same + rest
                if (found := modulo(dividend, atom.divisor)).value is not None:
                    return found
    return None


def division_bounds(atom: Division) -> tuple[Poly, ...]:
    """a == d*(a / d) + a % d and 0 <= a % d < d, given d >= 1."""
    if isinstance(atom, Remainder):
        difference = atom.poly - atom.dividend + atom.divisor * atom.quotient
        return atom.divisor - 1 - atom.poly, difference, -difference
    remainder = atom.dividend - atom.divisor * atom.poly
    return remainder, atom.divisor - 1 - remainder


def extreme_bounds(atom: Extreme) -> tuple[Poly, ...]:
    """min(a, b) <= a <= max(a, b), and likewise b."""
    return (atom.poly - atom.a) * atom.sign, (atom.poly - atom.b) * atom.sign


def law_bounds(prover: Bounds, scope: Scope, atom: Atom, law: Formula) -> Iterator[Poly]:
    """The inequalities in a true formula: `a and b` gives both, and `a or b` gives b where a is false."""
    for part in conjuncts(law):
        if isinstance(part, Connective):
            left = [case for case in part.parts if case.top == atom.id or not prover.holds(scope, ~case)]
            if len(left) == 1:
                yield from law_bounds(prover, scope, atom, left[0])
        elif isinstance(part, Comparison) and part.relation != "!=":
            yield from (part.poly, -part.poly) if part.relation == "==" else (part.poly,)


def divided_bounds(x: Poly, step: Poly, rest: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Bounds, each with its condition, given step*x + rest >= 0 and step >= 1.

    With rest == step*q + r, x + q - carry >= 0 follows from r < step*(1 - carry).
    """
    whole, remainder = rest.divide(step)
    for carry in (1, 0) if whole.top else ():
        yield x + whole - carry, step * (1 - carry) - 1 - remainder


def upper_estimates(prover: Bounds, scope: Scope, poly: Poly, depth: int = 0) -> Iterator[Poly]:
    """Polynomials that are no less than this one, over ever lower atoms.

    poly <= poly + times*bound, where both factors are >= 0.
    """
    yield poly
    if not poly.top or depth > tuning.MAX_ESTIMATE_DEPTH:
        return
    atom = ATOMS[poly.top]
    coefficient, degree, _ = poly.split(atom.id)
    sign = -prover.sign(scope, coefficient)
    if degree > 1 or not sign:
        return
    bounds = [bound for bound in prover.bounds(scope, atom) if bound.sign == sign and bound.degree == 1]
    for bound in [*bounds[:-1], *prover.whole_bounds(scope, atom, sign), *bounds[-1:]]:
        if not bound.rest.top and not atom.level and sign < 0 and not atom.operands():
            continue  # the limit of a size's type is no use as a digit
        times = (-coefficient).exact_quotient(bound.coefficient)
        if times is not None and prover.quickly_nonnegative(scope, times):
            yield from islice(
                upper_estimates(prover, scope, poly + bound.poly * times, depth + 1),
                tuning.MAX_ESTIMATES // 2,
            )
        elif times is None and atom.level and (end := end_of_quotient(poly, coefficient, bound)):
            yield from islice(
                (each for each in (end - 1, end) if prover.quickly_nonnegative(scope, each - poly)), 1
            )


def _is_product(poly: Poly) -> bool:
    return any(len(monomial) > 1 for monomial in poly.terms)
