"""Adds facts to scopes, together with what follows from them for lower atoms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from verifier.decide import tuning
from verifier.decide.bounds import Bounds, remainder_by_congruence
from verifier.decide.envelopes import fits_its_envelope
from verifier.decide.points import holds_at_every_point
from verifier.decide.prover import Prover
from verifier.decide.scope import IMPOSSIBLE, Bound, Scope
from verifier.decide.search.factoring import cofactors
from verifier.terms import arena
from verifier.terms.atoms import Extreme, Remainder, Variable, arms
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Choice,
    Comparison,
    Connective,
    Formula,
    any_of,
    compare,
    comparison,
    conjuncts,
)
from verifier.terms.polynomial import ATOMS, Atom, Poly, level_of, lowest_terms, power
from verifier.terms.traversal import Rewriter, contained


class Reasoner(Prover):
    pinned: Rewriter | None = None  # set when the inputs are concrete

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.root.seed = seed
        self._reseeded: dict[int, Reasoner] = {}
        self._fruitless = Counter[Formula | Atom]()  # tries in a row to rule out a case of each

    def reseeded(self, seed: int) -> Reasoner:
        """A reasoner that shares nothing with this one, and draws other samples."""
        if seed not in self._reseeded:
            self._reseeded[seed] = Reasoner(seed)
        return self._reseeded[seed]

    def _aside(self, search: Callable[[], bool]) -> bool:
        left = (
            tuning.ASSUMING_QUERY_STEPS if self._side_limit is None else max(self._side_limit - self.steps, 0)
        )
        return self.within(min(left, tuning.ASSUMING_QUERY_STEPS), search)

    def proves(self, scope: Scope, formula: Formula, steps: int = tuning.QUICK_STEPS) -> bool:
        if formula is TRUE or scope is IMPOSSIBLE:
            return True
        if scope.cache.failed_steps.get(formula, 0) >= steps:
            return False
        proved = self.within(steps, lambda: self.holds(scope, formula))
        proved = proved or (level_of(formula.top) > 0 and holds_at_every_point(scope, formula))
        if not proved:
            scope.cache.failed_steps[formula] = steps
        return proved

    def holds(self, scope: Scope, formula: Formula) -> bool:
        if _fits(scope, formula) or super().holds(scope, formula):
            return True
        atom = ATOMS.get(formula.top)
        if isinstance(formula, Comparison) and isinstance(atom, Remainder):
            value = self.nonnegative(scope, atom.divisor - 1) and remainder_by_congruence(self, scope, atom)
            if value:
                poly = formula.poly.put(atom, value)
                return self.holds(scope, compare(formula.relation, poly))
        return False

    def assume(self, scope: Scope, formula: Formula) -> Scope:
        """The scope with one more fact, and some of what follows from it."""
        if formula is TRUE or scope is IMPOSSIBLE:
            return scope
        found = scope.children.get(formula)
        if found is None:
            starts_threads = level_of(formula.top) > 0 and not level_of(scope.highest)
            outer, found = self._side_limit, self.refreshed(scope) if starts_threads else scope
            self._side_limit = outer or self.steps + tuning.ASSUMING_STEPS
            try:
                for part in sorted(conjuncts(formula), key=lambda part: part.top):
                    found = self._add(found, part)
                found = scope.children[formula] = self._revisit(found, formula)
            finally:
                self._side_limit = outer
        return found

    def refreshed(self, scope: Scope) -> Scope:
        """Draw consequences from the bounds on products again, now that their factors' signs are known.

        A buffer's size is bounded before the guard has shown that, say, an output extent is positive.
        """
        if scope is not IMPOSSIBLE and scope.cache.refreshed is None:
            found = scope.cache.refreshed = scope
            tops = sorted((top for top in scope.facts if not level_of(top)), reverse=True)
            products = [
                p for top in tops for p in scope.inequalities(top) if p.offset > 0 and p.split(top)[0].top
            ]
            for fact in products[: tuning.MAX_REVISITED]:
                for poly in self._consequences(found, fact)[0] if found is not IMPOSSIBLE else ():
                    if not self._regardless(found, poly):
                        found = self._add_inequality(found, poly)
            scope.cache.refreshed = found.cache.refreshed = found
        return scope.cache.refreshed or scope

    def refutes(self, scope: Scope, formula: Formula, seen: dict[Formula, bool] | None = None) -> bool:
        """`a and b` is false if either is, and `a or b` if both are."""
        if not isinstance(formula, Connective):
            return self._aside(lambda: self.holds(scope, ~formula))
        seen = {} if seen is None else seen  # merged paths share their parts
        if formula not in seen:
            refuted = (self.refutes(scope, part, seen) for part in formula.parts)
            seen[formula] = scope.states(~formula) or (any if formula.is_and else all)(refuted)
        return seen[formula]

    def _add(self, scope: Scope, fact: Formula) -> Scope:
        if scope is IMPOSSIBLE or scope.states(fact):
            return scope
        if fact is FALSE or self.refutes(scope, fact):
            return IMPOSSIBLE
        if isinstance(fact, Comparison) and fact.relation != "!=":
            if fact.relation == "==":
                scope = Scope(scope, fact)
                if factor := next((x for x in fact.poly.common_factor() if scope.atom_range(x)[0] > 0), None):
                    scope = self.assume(scope, compare("==", fact.poly.divide(ATOMS[factor].poly)[0]))
            for poly in (fact.poly, -fact.poly) if fact.relation == "==" else (fact.poly,):
                scope = self._add_inequality(scope, poly)
            return self._settle_choice(scope, fact)
        scope = Scope(scope, fact)
        remaining = remaining_cases(self, scope, fact)
        if len(remaining) < 2:
            return self.assume(scope, any_of(remaining))
        scope.open = (*scope.open, fact)
        return self._settle_choice(scope, fact) if isinstance(fact, Comparison) else scope

    def _settle_choice(self, scope: Scope, fact: Comparison) -> Scope:
        """When the fact rules out one arm of a choice, learn the condition of the other."""
        for atom in fact.poly.atoms():
            if scope is IMPOSSIBLE or not (cases := arms(atom)):
                continue
            is_stated = scope.states(cases[0]) or scope.states(~cases[0])
            if (is_stated or self._is_worth_a_try(atom)) and (
                learnt := fact_in_one_arm(self, scope, fact, atom)
            ):
                del self._fruitless[atom]
                return self.assume(scope, learnt)
        return scope

    def _is_worth_a_try(self, cases: Formula | Atom) -> bool:
        """What has stayed open very often, as a test on floats does, is tried ever more seldom."""
        self._fruitless[cases] = tries = self._fruitless[cases] + 1
        return tries <= tuning.MAX_FRUITLESS_TRIES or tries.bit_count() == 1

    def _revisit(self, scope: Scope, news: Formula) -> Scope:
        """Settle the open disjunctions that the new fact bears on."""
        if scope is IMPOSSIBLE or not scope.open:
            return scope
        atom = ATOMS.get(news.top)
        for fact in [f for f in scope.open if f is not news and atom in contained(f)][
            -tuning.MAX_REVISITED :
        ]:
            if fact in scope.open and (self._is_worth_a_try(fact) or _is_plainly_settled(scope, fact)):
                remaining = remaining_cases(self, scope, fact)
                if len(remaining) < 2:
                    del self._fruitless[fact]
                    scope = Scope(scope, fact)
                    scope.open = tuple(other for other in scope.open if other is not fact)
                    scope = self.assume(scope, any_of(remaining))
        return scope

    def _add_inequality(self, scope: Scope, poly: Poly) -> Scope:
        """Add the fact, then what its highest atom's opposite bounds leave of it (Fourier-Motzkin)."""
        if any(_is_placeholder(atom) for atom in contained(poly)) or _repeats_a_lower_bound(scope, poly):
            return Scope(scope, comparison(">=", lowest_terms(poly)))
        if scope.congruences and (tighter := scope.congruences.tightened(poly)) is not poly:
            scope, poly = Scope(scope, comparison(">=", lowest_terms(poly))), tighter
        is_type_limit = level_of(poly.top) > 0 and abs(poly.offset) >= tuning.TYPE_LIMIT
        queue, allowance = [poly], 0 if is_type_limit else tuning.MAX_CONSEQUENCES
        while queue and scope is not IMPOSSIBLE:
            fact = lowest_terms(queue.pop(0))
            if scope.range(fact)[1] < 0:
                return IMPOSSIBLE
            if not fact.top or scope.states(comparison(">=", fact)):
                continue
            implied = self._aside(lambda: self.nonnegative(scope, fact))  # noqa: B023
            if implied and fact is not poly:
                continue
            if not implied:
                at_limit, others = self._consequences(scope, fact)
                queue = [*at_limit, *queue, *others[: max(allowance, 0)]]
                allowance -= len(others)
            scope = Scope(scope, comparison(">=", fact))
        return scope

    def _consequences(self, scope: Scope, fact: Poly) -> tuple[list[Poly], list[Poly]]:
        """What follows by the end of the atom's interval, always shorter, and by its other bounds."""
        at_limit: list[Poly] = []
        others: list[Poly] = []

        def collect() -> bool:
            atom, new = ATOMS[fact.top], self.bound(scope, fact)
            opposite = [b for b in self.bounds(scope, atom) if new.sign and b.sign == -new.sign]
            ends = [b for b in opposite if b.is_constant]
            related = [b for b in opposite if b not in ends]
            for partner in dict.fromkeys((*ends[-1:], *related[-1:], *related[: tuning.MAX_PARTNERS])):
                combined = combine_bounds(self, scope, atom, new, partner)
                if combined is None or combined.split(atom.id)[1] >= new.degree:
                    continue
                if partner in ends:
                    at_limit.append(self._without(scope, combined, partner))
                elif len(combined.terms) <= max(len(fact.terms), len(partner.poly.terms)) + tuning.MAX_GROWTH:
                    others.append(combined)
            return True

        self.within(2 * tuning.ASSUMING_QUERY_STEPS, collect)
        return at_limit, others

    def _without(self, scope: Scope, fact: Poly, end: Bound) -> Poly:
        """Take out the lower powers of an atom too, as those of the pad in a product of padded extents."""
        atom = ATOMS[end.poly.top]
        while fact.top == atom.id and (bound := self.bound(scope, fact)).sign == -end.sign:
            combined = combine_bounds(self, scope, atom, bound, end)
            if combined is None or combined.split(atom.id)[1] >= bound.degree:
                break
            fact = combined
        return fact

    def may_settle(self, poly: Poly) -> bool:
        return self.pinned is not None or _has_unsettled(poly)

    def settled(self, scope: Scope, poly: Poly) -> Poly:
        """Replace the factors whose choice, or whose reduction by a power of two, the facts decide."""
        if self.pinned:
            return self.pinned.poly(poly)
        if scope is IMPOSSIBLE or not _has_unsettled(poly):
            return poly

        def settle(atom: Atom) -> Poly:
            same = self.resolve(scope, atom) if _may_settle(atom) else None
            return atom.poly if same is None else self.settled(scope, same)

        return poly.replace(settle)


def _fits(scope: Scope, formula: Formula) -> bool:
    """Only for what intervals leave open, since they are cheaper still."""
    if scope is IMPOSSIBLE or not isinstance(formula, Comparison) or not level_of(formula.top):
        return False
    is_limit = formula.poly.offset >= tuning.LEAST_MAGNITUDE_LIMIT
    return is_limit and scope.range(formula.poly)[0] < 0 and fits_its_envelope(scope, formula)


def _is_placeholder(atom: Atom) -> bool:
    """Whether it has no real range. It then stands in while a loop's form is guessed, and proves nothing."""
    return isinstance(atom, Variable) and atom.range[0] < -(1 << 128)


def _repeats_a_lower_bound(scope: Scope, poly: Poly) -> bool:
    """Whether the fact is `p >= c`, and the scope has several bounds on p already.

    Deriving nothing from it saves time, and cannot make a proof wrong.
    """
    varying = poly - poly.offset
    earlier = (each for each in scope.inequalities(poly.top) if each - each.offset is varying)
    return poly.offset < 0 and sum(1 for _ in earlier) >= tuning.MAX_LOWER_BOUNDS


@arena.memoised
def _has_unsettled(poly: Poly) -> bool:
    return any(_may_settle(ATOMS[factor]) for factor in poly.atom_ids())


def _may_settle(atom: Atom) -> bool:
    if isinstance(atom, Remainder):
        return atom.divisor.offset >= tuning.LEAST_WRAP_MODULUS
    if isinstance(atom, Choice) and isinstance(tests := atom.condition, Connective) and atom.level:
        return (
            len(tests.parts) <= tuning.MAX_SETTLED_TESTS or len(contained(tests)) <= tuning.MAX_SETTLED_ATOMS
        )
    return isinstance(atom, Choice) or (isinstance(atom, Extreme) and atom.level > 0)


def alternatives(fact: Formula) -> tuple[Formula, ...]:
    """The cases of a disjunction, or of `p != 0`, which is `p >= 1 or p <= -1`."""
    if isinstance(fact, Connective):
        return fact.parts
    assert isinstance(fact, Comparison)
    return compare(">=", fact.poly - 1), compare(">=", -fact.poly - 1)


def _is_plainly_settled(scope: Scope, fact: Formula) -> bool:
    """Whether the facts, as they stand, leave one case at most."""
    return sum(not scope.states(~case) for case in alternatives(fact)) < 2


def remaining_cases(reasoner: Reasoner, scope: Scope, fact: Formula) -> list[Formula]:
    """`a or b` gives b, where a is false."""
    return [case for case in alternatives(fact) if not reasoner.refutes(scope, case)]


def fact_in_one_arm(reasoner: Reasoner, scope: Scope, fact: Comparison, atom: Atom) -> Formula | None:
    """fact(a if c else b) gives `c and fact(a)` where fact(b) is false, and fact(a) where c holds."""
    if cases := arms(atom):
        condition, *values = cases
        facts = [compare(fact.relation, fact.poly.put(atom, arm)) for arm in values]
        for side, kept, other in ((condition, *facts), (~condition, *reversed(facts))):
            if reasoner.refutes(scope, other):
                return side & kept
            if isinstance(atom, Choice) and scope.states(side):
                return kept
    return None


def combine_bounds(prover: Bounds, scope: Scope, atom: Atom, a: Bound, b: Bound) -> Poly | None:
    """u*a + v*b >= 0, where all four are. u and v are chosen to cancel the atom's highest power."""
    shared = min(a.degree, b.degree)
    u, v = cofactors(*(x.coefficient * x.sign * power(atom, x.degree - shared) for x in (a, b)))
    if prover.quickly_nonnegative(scope, u) and prover.quickly_nonnegative(scope, v):
        return a.poly * u + b.poly * v
    return None
