"""Adds facts to scopes, together with what follows from them for lower atoms."""

from __future__ import annotations

from collections.abc import Callable

from verifier.decide.bounds import Bound
from verifier.decide.prover import Prover, cofactors, lowest_terms, power
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.terms.atoms import Division, Extreme, Remainder, Variable, arms, divide, modulo, recombine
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
from verifier.terms.polynomial import ATOMS, Atom, Poly, level_of
from verifier.terms.traversal import Rewriter, contained

QUICK = 80  # search steps for a question that is asked while the code is executed
_MAX_CONSEQUENCES = 16
_TYPE_LIMIT = 2**31 - 2**16  # that an index fits its type says little of anything else
_MAX_PARTNERS = 3
_MAX_GROWTH = 3  # a consequence with more new terms than this is seldom of use
_ASSUMING_STEPS = 40  # for all the side questions of one new fact
_SIDE_STEPS = 12
_MAX_REVISITED = 24
_RUNGS = 3


class Reasoner(Prover):
    pinned: Rewriter | None = None  # set when the inputs are concrete

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.root.seed = seed
        self._reseeded: dict[int, Reasoner] = {}

    def reseeded(self, seed: int) -> Reasoner:
        """A reasoner that shares nothing with this one, and draws other samples."""
        if seed not in self._reseeded:
            self._reseeded[seed] = Reasoner(seed)
        return self._reseeded[seed]

    def _aside(self, search: Callable[[], bool]) -> bool:
        left = _SIDE_STEPS if self._side_limit is None else max(self._side_limit - self.steps, 0)
        return self.within(min(left, _SIDE_STEPS), search)

    def proves(self, scope: Scope, formula: Formula, steps: int = QUICK) -> bool:
        if formula is TRUE or scope is IMPOSSIBLE:
            return True
        key = ("tried", formula)
        if scope.cache.get(key, 0) >= steps:
            return False
        proved = self.within(steps, lambda: self.holds(scope, formula))
        if not proved:
            scope.cache[key] = steps
        return proved

    def holds(self, scope: Scope, formula: Formula) -> bool:
        if super().holds(scope, formula):
            return True
        atom = ATOMS.get(formula.top)
        if isinstance(formula, Comparison) and isinstance(atom, Remainder):
            value = self.nonnegative(scope, atom.divisor - 1) and self.remainder_by_congruence(scope, atom)
            if value:
                poly = formula.poly.replace(lambda other: value if other is atom else other.poly)
                return self.holds(scope, compare(formula.relation, poly))
        return False

    def assume(self, scope: Scope, formula: Formula) -> Scope:
        if formula is TRUE or scope is IMPOSSIBLE:
            return scope
        found = scope.children.get(formula)
        if found is None:
            starts_threads = level_of(formula.top) > 0 and not level_of(max(scope.facts))
            outer, found = self._side_limit, self.refreshed(scope) if starts_threads else scope
            self._side_limit = outer or self.steps + _ASSUMING_STEPS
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
        if scope is not IMPOSSIBLE and ("refreshed", None) not in scope.cache:
            found = scope.cache["refreshed", None] = scope
            tops = sorted((top for top in scope.facts if not level_of(top)), reverse=True)
            products = [
                p for top in tops for p in scope.inequalities(top) if p.offset > 0 and p.split(top)[0].top
            ]
            for fact in products[:_MAX_REVISITED]:
                for poly in self._consequences(found, fact)[0] if found is not IMPOSSIBLE else ():
                    if not self._regardless(found, poly):
                        found = self._add_inequality(found, poly)
            scope.cache["refreshed", None] = found.cache["refreshed", None] = found
        result: Scope = scope.cache.get(("refreshed", None), scope)
        return result

    def _refutes(self, scope: Scope, formula: Formula) -> bool:
        if isinstance(formula, Connective):
            refuted = (self._refutes(scope, part) for part in formula.parts)
            return scope.states(~formula) or (any if formula.is_and else all)(refuted)
        return self._aside(lambda: self.holds(scope, ~formula))

    def _add(self, scope: Scope, fact: Formula) -> Scope:
        if scope is IMPOSSIBLE or scope.states(fact):
            return scope
        if fact is FALSE or self._refutes(scope, fact):
            return IMPOSSIBLE
        if isinstance(fact, Comparison) and fact.relation != "!=":
            if fact.relation == "==":
                scope = Scope(scope, fact)
            for poly in (fact.poly, -fact.poly) if fact.relation == "==" else (fact.poly,):
                scope = self._add_inequality(scope, poly)
            return self._settle_choice(scope, fact)
        scope = Scope(scope, fact)
        remaining = [case for case in alternatives(fact) if not self._refutes(scope, case)]
        if len(remaining) < 2:
            return self.assume(scope, any_of(remaining))
        scope.open = (*scope.open, fact)
        return self._settle_choice(scope, fact) if isinstance(fact, Comparison) else scope

    def _settle_choice(self, scope: Scope, fact: Comparison) -> Scope:
        """When the fact rules out one arm of a choice, learn the condition of the other."""
        for atom in fact.poly.atoms():
            if scope is not IMPOSSIBLE and (cases := arms(atom)):
                condition, *values = cases
                facts = [
                    compare(fact.relation, fact.poly.replace(lambda x: arm if x is atom else x.poly))  # noqa: B023
                    for arm in values
                ]
                for side, kept, other in ((condition, *facts), (~condition, *reversed(facts))):
                    if self._refutes(scope, other):
                        return self.assume(scope, side & kept)
                    if isinstance(atom, Choice) and scope.states(side):
                        return self.assume(scope, kept)
        return scope

    def _revisit(self, scope: Scope, news: Formula) -> Scope:
        """Settle the open disjunctions that the new fact bears on."""
        if scope is IMPOSSIBLE or not scope.open:
            return scope
        atom = ATOMS.get(news.top)
        for fact in [f for f in scope.open if f is not news and atom in contained(f)][-_MAX_REVISITED:]:
            if fact in scope.open:
                remaining = [case for case in alternatives(fact) if not self._refutes(scope, case)]
                if len(remaining) < 2:
                    scope = Scope(scope, fact)
                    scope.open = tuple(other for other in scope.open if other is not fact)
                    scope = self.assume(scope, any_of(remaining))
        return scope

    def _add_inequality(self, scope: Scope, poly: Poly) -> Scope:
        """Add the fact, then what its highest atom's opposite bounds leave of it (Fourier-Motzkin)."""
        if any(_is_placeholder(atom) for atom in contained(poly)) or _repeats_a_lower_bound(scope, poly):
            return Scope(scope, comparison(">=", lowest_terms(poly)))
        is_type_limit = level_of(poly.top) > 0 and abs(poly.offset) >= _TYPE_LIMIT
        queue, allowance = [poly], 0 if is_type_limit else _MAX_CONSEQUENCES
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
        """Those from the end of the atom's interval, which always shrink, and those from its other bounds."""
        at_limit: list[Poly] = []
        others: list[Poly] = []

        def collect() -> bool:
            atom, new = ATOMS[fact.top], self.bound(scope, fact)
            opposite = [b for b in self.bounds(scope, atom) if new.sign and b.sign == -new.sign]
            ends = [b for b in opposite if b.is_constant]
            related = [b for b in opposite if b not in ends]
            for partner in dict.fromkeys((*ends[-1:], *related[-1:], *related[:_MAX_PARTNERS])):
                combined = self._eliminate(scope, atom, new, partner)
                if combined is None or combined.split(atom.id)[1] >= new.degree:
                    continue
                if partner in ends:
                    at_limit.append(self._without(scope, combined, partner))
                elif len(combined.terms) <= max(len(fact.terms), len(partner.poly.terms)) + _MAX_GROWTH:
                    others.append(combined)
            return True

        self.within(2 * _SIDE_STEPS, collect)
        return at_limit, others

    def _without(self, scope: Scope, fact: Poly, end: Bound) -> Poly:
        """Take out the lower powers of an atom too, as those of the pad in a product of padded extents."""
        atom = ATOMS[end.poly.top]
        while fact.top == atom.id and (bound := self.bound(scope, fact)).sign == -end.sign:
            combined = self._eliminate(scope, atom, bound, end)
            if combined is None or combined.split(atom.id)[1] >= bound.degree:
                break
            fact = combined
        return fact

    def _eliminate(self, scope: Scope, atom: Atom, a: Bound, b: Bound) -> Poly | None:
        shared = min(a.degree, b.degree)
        u, v = cofactors(*(x.coefficient * x.sign * power(atom, x.degree - shared) for x in (a, b)))
        return (
            a.poly * u + b.poly * v
            if self.quickly_nonnegative(scope, u) and self.quickly_nonnegative(scope, v)
            else None
        )

    def settled(self, scope: Scope, poly: Poly) -> Poly:
        """Replace the factors whose choice, or whose reduction by a power of two, the facts decide."""
        if self.pinned:
            return self.pinned.poly(poly)
        if scope is IMPOSSIBLE or not any(_may_settle(ATOMS[factor]) for factor in poly.atom_ids()):
            return poly

        def settle(atom: Atom) -> Poly:
            same = self.resolve(scope, atom) if _may_settle(atom) else None
            return atom.poly if same is None else self.settled(scope, same)

        return poly.replace(settle)


def _is_placeholder(atom: Atom) -> bool:
    """A variable with no real range stands in while a loop is studied. Nothing is proved from it."""
    return isinstance(atom, Variable) and atom.range[0] < -(1 << 128)


def _repeats_a_lower_bound(scope: Scope, poly: Poly) -> bool:
    """A search for a shift raises one lower bound 32 times, and has no use for what follows from each."""
    varying = poly - poly.offset
    earlier = (each for each in scope.inequalities(poly.top) if each - each.offset is varying)
    return poly.offset < 0 and sum(1 for _ in earlier) >= _RUNGS


def _may_settle(atom: Atom) -> bool:
    if isinstance(atom, Remainder):
        return atom.divisor.offset >= 1 << 16
    return isinstance(atom, Choice) or (isinstance(atom, Extreme) and atom.level > 0)


def alternatives(fact: Formula) -> tuple[Formula, ...]:
    """The cases of a disjunction or of a `!=`."""
    if isinstance(fact, Connective):
        return fact.parts
    assert isinstance(fact, Comparison)
    return compare(">=", fact.poly - 1), compare(">=", -fact.poly - 1)


class Simplifier(Rewriter):
    """Rebuilds terms without the choices, clamps and divisions that a scope decides, at any depth."""

    def __init__(self, reasoner: Reasoner, scope: Scope) -> None:
        super().__init__()
        self._reasoner, self._scope = reasoner, scope

    def poly(self, poly: Poly) -> Poly:
        result = super().poly(poly)
        divisors = (atom.divisor for atom in result.atoms() if isinstance(atom, Division))
        positive = all(self._reasoner.quickly_nonnegative(self._scope, divisor - 1) for divisor in divisors)
        return recombine(result) if positive else result

    def atom(self, atom: Atom) -> Poly:
        same = self._resolve(atom)
        if same is not None:
            return self.poly(same)
        if isinstance(atom, Division) and not self._reasoner.quickly_nonnegative(
            self._scope, atom.divisor - 1
        ):
            return atom.poly  # rebuilding a division is sound only for a positive divisor
        rebuilt = super().atom(atom)
        if rebuilt is atom.poly:
            return self._without_low_digits(atom) or rebuilt
        return rebuilt.replace(lambda new: self._resolve(new) or self._without_low_digits(new) or new.poly)

    def _without_low_digits(self, atom: Atom) -> Poly | None:
        """`(a * q + r) / (a * c)` is `q / c` where `0 <= r < a`."""
        if not isinstance(atom, Division) or not atom.divisor.top:
            return None
        quickly_nonnegative, scope = self._reasoner.quickly_nonnegative, self._scope
        for radix in dict.fromkeys(atom.dividend.split(each.id)[0] for each in atom.dividend.atoms()):
            upper = atom.divisor.exact_quotient(radix) if radix.top and radix is not atom.divisor else None
            if (
                upper is None
                or not quickly_nonnegative(scope, radix - 1)
                or not quickly_nonnegative(scope, upper - 1)
            ):
                continue
            whole, rest = atom.dividend.divide(radix)
            for q, r in ((whole, rest), (whole - 1, rest + radix)):
                if quickly_nonnegative(scope, r) and quickly_nonnegative(scope, radix - 1 - r):
                    return self.poly(
                        modulo(q, upper) * radix + r if isinstance(atom, Remainder) else divide(q, upper)
                    )
        return None

    def _resolve(self, atom: Atom) -> Poly | None:
        same = self._reasoner.resolve(self._scope, atom)
        if (
            same is None
            and isinstance(atom, Remainder)
            and self._reasoner.quickly_nonnegative(self._scope, atom.divisor - 1)
        ):
            return self._reasoner.remainder_by_congruence(self._scope, atom)
        return same
