"""Proves polynomial inequalities by symbolic bounds.

The search takes a goal's highest atom and puts one of that atom's bounds in its place, until
intervals settle what is left. Every step is an implication, so a search that fails shows nothing.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from math import gcd

from verifier.decide.bounds import SIDE_QUERY_STEPS, Bounds
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.decide.search import samples
from verifier.decide.steps import Attempt, OutOfSteps
from verifier.terms import arena
from verifier.terms.atoms import Quotient, Remainder, arms
from verifier.terms.formulas import Choice, Comparison, Connective, Formula, equal, is_table, table_rows
from verifier.terms.polynomial import ATOMS, ONE, ZERO, Atom, Poly, constant, level_of, polynomial
from verifier.terms.positional import Positional, form_of, form_within

_MAX_TERMS = 2000
_TERMS_A_STEP = 48  # a long goal costs more to search
_MANY_TERMS = 6
_DIGIT_STEPS = 150
_LEAST_SHARE = 6


def lowest_terms(poly: Poly) -> Poly:
    content = poly.content()
    return poly.floor_scaled(content) if content > 1 else poly


@arena.memoised
def cofactors(a: Poly, b: Poly) -> tuple[Poly, Poly]:
    """Small `(u, v)` with `u * a == v * b`."""
    if (v := a.exact_quotient(b)) is not None:
        return ONE, v
    if (u := b.exact_quotient(a)) is not None:
        return u, ONE
    shared, others = [], list(b.common_factor())
    for factor in a.common_factor():
        if factor in others:
            others.remove(factor)
            shared.append(factor)
    common = polynomial({tuple(shared): gcd(*a.terms.values(), *b.terms.values())})
    u, v = b.divide(common)[0], a.divide(common)[0]
    scale = gcd(*u.terms.values())
    if scale > 1 and (whole := (v * scale).exact_quotient(u)) is not None:
        return constant(scale), whole
    return u, v


@arena.memoised
def power(atom: Atom, degree: int) -> Poly:
    return polynomial({(atom.id,) * degree: 1})


class Prover(Bounds):
    def __init__(self) -> None:
        super().__init__()
        self.root = Scope()
        self.root.shows = self._regardless
        self._proved: dict[Poly, list[Scope]] = {}

    @abstractmethod
    def assume(self, scope: Scope, formula: Formula) -> Scope: ...

    def _regardless(self, scope: Scope, poly: Poly) -> bool:
        return self._apart(SIDE_QUERY_STEPS, lambda: self.nonnegative(scope, poly))

    def holds(self, scope: Scope, formula: Formula) -> bool:
        if scope is IMPOSSIBLE or scope.states(formula):
            return True
        if isinstance(formula, Comparison):
            poly = formula.poly
            if formula.relation == ">=":
                return self.nonnegative(scope, poly)
            if formula.relation == "==":
                return self.nonnegative(scope, poly) and self.nonnegative(scope, -poly)
            return self.nonnegative(scope, poly - 1) or self.nonnegative(scope, -poly - 1)
        assert isinstance(formula, Connective)
        if formula.is_and:
            return all(self.holds(scope, part) for part in formula.parts)
        if any(self.holds(scope, part) for part in formula.parts):
            return True
        bits, valid = samples.truths(scope, formula)
        if valid & ~bits or not formula.parts:
            return False
        *others, last = sorted(formula.parts, key=lambda part: part.top)
        for part in others:
            scope = self.assume(scope, ~part)
        return self.holds(scope, last) or self.assume(scope, ~last) is IMPOSSIBLE

    def nonnegative(self, scope: Scope, goal: Poly) -> bool:
        low, high = goal.range
        if low >= 0 or scope is IMPOSSIBLE:
            return True
        if high < 0:
            return False
        goal = lowest_terms(goal)
        scope = scope.owner(goal.top)
        key = ("goal", goal)
        known: bool | None = scope.cache.get(key)
        if known is not None:
            return known
        low, high = scope.range(goal)
        if low >= 0 or any(scope.extends(earlier) for earlier in self._proved.get(goal, ())):
            scope.cache[key] = True
            return True
        if high >= 0 and self.steps >= self._limit:  # not even the samples are worth their cost then
            self.steps += 1
            raise OutOfSteps
        scope.cache[key] = False  # also ends a search that comes back to this goal
        if high < 0 or len(goal.terms) > _MAX_TERMS or samples.fails(scope, goal):
            return False
        try:
            self.steps += 1 + len(goal.terms) // _TERMS_A_STEP
            if self.steps > self._limit:
                raise OutOfSteps
            proved = self._search(scope, goal)
        except OutOfSteps:
            del scope.cache[key]
            raise
        if proved:
            scope.cache[key] = True
            self._proved.setdefault(goal, []).append(scope)
        return proved

    def _search(self, scope: Scope, goal: Poly) -> bool:
        """Each move first gets a share of the steps, so that a poor one cannot use them all up."""
        unfinished = []
        for move in self._moves(scope, goal):
            outcome = self._attempt(max((self._limit - self.steps) * 2 // 3, _LEAST_SHARE), move)
            if outcome:
                return True
            if outcome is None:
                unfinished.append(move)
        return any(move() for move in unfinished)

    def _moves(self, scope: Scope, goal: Poly) -> Iterator[Attempt]:
        """Ways to prove the goal, the most promising first."""

        def showing(*polys: Poly) -> Attempt:
            return lambda: all(self.nonnegative(scope, poly) for poly in polys)

        for factor in goal.common_factor()[:1]:
            if scope.atom_range(factor)[0] >= 0:
                yield showing(goal.divide(ATOMS[factor].poly)[0])
        if len(goal.terms) > _MANY_TERMS and (found := form_within(goal)):
            yield lambda: self._by_positions(scope, goal, *found)
        if len(goal.terms) > _MANY_TERMS and (rough := _without_tables(scope, goal)) is not goal:
            yield showing(rough)
        atom = ATOMS[goal.top]
        same = self.resolve(scope, atom)
        if same is not None:
            yield showing(goal.put(atom, same))
        coefficient, degree, rest = goal.split(atom.id)
        leading = coefficient * power(atom, degree - 1)
        sign = self.sign(scope, leading)
        exact, ends, scaled = list[tuple[Poly, Poly]](), list[tuple[Poly, Poly]](), []
        for bound in self.bounds(scope, atom):
            if bound.degree <= degree and bound.sign * sign >= 0:
                facing = bound.sign or 1
                u, v = cofactors(
                    coefficient * power(atom, degree - bound.degree) * facing, bound.coefficient * facing
                )
                if u.value in (1, -1):
                    (ends if bound.is_constant else exact).append((v * u, goal - bound.poly * (v * u)))
                elif bound.sign:
                    scaled.append((bound, u, v))
        exact.sort(key=lambda each: len(each[1].terms))
        is_digit = isinstance(atom, Quotient) and bool(atom.divisor.top)
        if isinstance(atom, Remainder):  # its definition comes after its own interval
            ends += [each for each in exact if atom.quotient.top in each[1].atom_ids() - goal.atom_ids()]
            exact = [each for each in exact if each not in ends]
        if any(
            scope.range(reduced)[0] >= 0 and scope.range(times)[0] >= 0 for times, reduced in exact + ends
        ):
            yield showing()
        first, later = ([], exact) if is_digit else (exact, [])
        yield from (showing(*each) for each in first)
        step = leading * sign
        if sign and (step is not ONE or atom.operands()):
            for bound in self.whole_bounds(scope, atom, sign):
                yield showing(goal - bound.poly * step)
        yield from (showing(*each) for each in (*later, *ends))
        for bound in self.bounds(scope, atom) if degree > 1 else ():
            for margin in (1, 0) if bound.degree == 1 else ():  # as in a product of padded extents
                if (times := goal.divide(bound.poly + margin)[0]) is not ZERO:
                    yield showing(times, goal - bound.poly * times)
        if sign and degree == 1 and step is not ONE:  # as one digit of a mixed-radix number, and the rest
            whole, remainder = rest.divide(step)
            yield from (
                showing(remainder + step * carry, atom.poly * sign + whole - carry) for carry in (0, 1)
            )
        for bound, u, v in sorted(scaled, key=lambda each: len(each[1].terms) * len(each[0].poly.terms)):
            reduced = goal * u - bound.poly * v
            yield showing(u - 1, v, reduced + u - 1)  # u * goal > -u is enough, since the goal is an integer
            if u.top:
                yield showing(u - 1, v, reduced)
        if isinstance(atom, Remainder):
            yield showing(atom.divisor - 1, goal.put(atom, atom.dividend - atom.divisor * atom.quotient))
        elif same is None and (cases := arms(atom)):
            if isinstance(atom, Choice) and atom.is_table:
                yield lambda: all(
                    self.nonnegative(scope.with_only(condition), goal.put(atom, value))
                    for condition, value in table_rows(atom)
                )
            yield lambda: self._by_cases(scope, goal, atom, *cases)
        elif not sign and degree == 1:
            yield lambda: self._at_both_ends(scope, goal, atom)

    def _by_positions(self, scope: Scope, goal: Poly, form: Positional, factor: int) -> bool:
        """Bound each digit of an index as it was written, before they were multiplied out and mixed."""
        weight, reduced, current = constant(factor), goal, form_of(form.number)
        while current:
            room = current.low if factor > 0 else current.radix - 1 - current.low
            if not self._apart(_DIGIT_STEPS, partial(self._all_nonnegative, scope, current.radix - 1, room)):
                break
            if level_of(current.low.top):
                reduced -= room * weight * (1 if factor > 0 else -1)
            weight, current = weight * current.radix, form_of(current.high)
        return len(reduced.terms) < len(goal.terms) and self.nonnegative(scope, reduced)

    def _all_nonnegative(self, scope: Scope, *polys: Poly) -> bool:
        key = ("all", polys)
        if key not in scope.cache:
            scope.cache[key] = False  # stays so if the steps run out
            scope.cache[key] = all(self.nonnegative(scope, poly) for poly in polys)
        return bool(scope.cache[key])

    def _by_cases(self, scope: Scope, goal: Poly, atom: Atom, condition: Formula, a: Poly, b: Poly) -> bool:
        for side, arm in ((condition, a), (~condition, b)):
            case = goal.put(atom, arm)
            if self.nonnegative(scope, case):
                continue
            is_side_question = self._detours or self._side_limit is not None
            inner = scope.with_only(side) if is_side_question else self.assume(scope, side)
            if not self.nonnegative(inner, case):
                if is_side_question or not scope.facts.get(atom.id):
                    return False
                if not self.nonnegative(self.assume(inner, equal(atom.poly, arm)), case):
                    return False
        return True

    def _at_both_ends(self, scope: Scope, goal: Poly, atom: Atom) -> bool:
        """A linear goal holds between two values at which it holds."""
        bounds = [b for b in self.bounds(scope, atom) if b.degree == 1 and b.coefficient.value in (1, -1)]
        return all(
            any(self.nonnegative(scope, goal.put(atom, b.rest * -sign)) for b in bounds if b.sign == sign)
            for sign in (1, -1)
        )


def _without_tables(scope: Scope, poly: Poly) -> Poly:
    """No more than the polynomial: each term that picks among constants is at its least."""
    tables = polynomial(
        {m: c for m, c in poly.terms.items() if len(m) < 2 and m and is_table(ATOMS[m[0]].poly)}
    )
    return poly - tables + scope.range(tables)[0]
