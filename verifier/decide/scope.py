"""A persistent set of facts, filed under their highest atoms, with the intervals that they give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from verifier.decide.congruences import Congruences, with_fact
from verifier.terms import arena
from verifier.terms.atoms import Division, Extreme, Quotient, Remainder, quotient_range, remainder_range
from verifier.terms.formulas import TRUE, Choice, Comparison, Connective, Formula, conjuncts
from verifier.terms.polynomial import ATOMS, Atom, Monomial, Poly, Range, divide_monomial, product_range

_Facts = dict[int, tuple[Formula, ...]]
_MOST_COPIED = 20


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


# A value at each sample point, and a bit for each point that meets the facts which bear on that value.
Column = tuple[Sequence[int], int]


class Cache:
    """What has been worked out from one scope's facts. An integer key is an atom's id."""

    def __init__(self) -> None:
        # Proofs rest on these.
        self.goals: dict[Poly, bool] = {}
        self.stated: dict[Formula, bool] = {}
        self.by_cases: dict[Formula, bool] = {}
        self.equals: dict[int, Poly | None] = {}
        self.bounds: dict[int, list[Bound]] = {}
        self.whole_bounds: dict[tuple[int, int], list[Bound]] = {}  # by atom and sign
        self.ceilings: dict[int, list[tuple[Monomial, int]]] = {}
        self.envelopes: dict[int, tuple[Poly, Poly]] = {}
        self.greatest: dict[Poly, int] = {}
        self.product_limits: list[tuple[Counter[int], int]] | None = None
        self.narrowed: dict[Formula, Scope] = {}
        self.refreshed: Scope | None = None
        # These only steer a search.
        self.digits: dict[tuple[Poly, Poly], bool] = {}  # by radix and room
        self.remainders: dict[Poly, list[Remainder]] | None = None  # that lead a fact, by their dividends
        self.failed_steps: dict[Formula, int] = {}
        self.failed_probes: dict[tuple[Formula, ...], int] = {}
        self.atom_columns: dict[int, Column] = {}
        self.product_columns: dict[Monomial, Column] = {}
        self.truths: dict[Formula, tuple[int, int]] = {}


class Scope:
    """One fact more than its parent.

    What is known of an atom depends only on facts that rank no higher. So results are cached in
    `owner(atom)`, where the scopes that differ only above that atom share them.
    """

    __slots__ = (
        "_below",
        "_jump",
        "_newer",
        "_older",
        "cache",
        "children",
        "congruences",
        "depth",
        "highest",
        "open",
        "parent",
        "ranges",
        "seed",
        "shows",
        "top",
    )

    def __init__(self, parent: Scope | None = None, fact: Formula = TRUE) -> None:
        self.parent = parent
        # Whether a polynomial is at least 0, by the prover.
        self.shows: Callable[[Scope, Poly], bool] = parent.shows if parent else lambda *_: False
        self.seed: int = parent.seed if parent else 0  # of the samples that prune a search
        self.top = fact.top
        self.depth: int = parent.depth + 1 if parent else 0
        self.highest: int = max(parent.highest, fact.top) if parent else fact.top
        # The older facts are shared, since a copy of all in each scope would fill the memory on a long path.
        if parent and len(parent._newer) > _MOST_COPIED:
            parent._older, parent._newer = parent.facts, {}
        self._older: _Facts = parent._older if parent else {}
        self._newer: _Facts = dict(parent._newer) if parent else {}
        self._newer[fact.top] = (fact, *self.facts_on(fact.top))
        self.open: tuple[Formula, ...] = parent.open if parent else ()  # disjunctions, not yet settled
        self.congruences: Congruences | None = with_fact(parent.congruences if parent else None, fact)
        self.children: dict[Formula, Scope] = {}
        self.ranges: dict[int | Monomial, Range] = {}
        self.cache = Cache()
        self._below: Scope = parent.owner(fact.top - 1) if parent else self
        self._jump: Scope = parent or self
        if parent and parent.depth - parent._jump.depth == parent._jump.depth - parent._jump._jump.depth:
            self._jump = parent._jump._jump

    @property
    def facts(self) -> _Facts:
        return self._older | self._newer

    def facts_on(self, top: int) -> tuple[Formula, ...]:
        """Newest first."""
        return self._newer.get(top) or self._older.get(top, ())

    def with_only(self, formula: Formula) -> Scope:
        """One more fact, without the cost of drawing its consequences."""
        found = self.cache.narrowed.get(formula)
        if found is None:
            found = self.cache.narrowed[formula] = (
                self if self is IMPOSSIBLE else reduce(Scope, conjuncts(formula), self)
            )
        return found

    def owner(self, top: int) -> Scope:
        scope = self
        while scope.top > top and scope.depth:
            scope = scope._below
        return scope

    def extends(self, other: Scope) -> bool:
        scope = self
        while scope.depth > other.depth and scope.parent:
            scope = scope._jump if scope._jump.depth >= other.depth else scope.parent
        return scope is other

    def states(self, formula: Formula) -> bool:
        """Whether the formula is among the facts, as it stands."""
        if formula in self.facts_on(formula.top) or formula is TRUE:
            return True
        if not isinstance(formula, Connective):
            return False
        if formula not in self.cache.stated:
            self.cache.stated[formula] = (all if formula.is_and else any)(map(self.states, formula.parts))
        return self.cache.stated[formula]

    def inequalities(self, atom_id: int) -> list[Poly]:
        """The polynomials led by this atom that are at least 0, newest first."""
        facts = self.facts_on(atom_id)
        return [fact.poly for fact in facts if isinstance(fact, Comparison) and fact.relation == ">="]

    def range(self, poly: Poly) -> Range:
        """As `Poly.range_given`, spelt out: nothing is called more often."""
        low = high = poly.offset
        known = self.ranges
        for monomial, coefficient in poly.terms.items():
            if monomial:
                least, most = known.get(monomial) or self._monomial_range(monomial)
                if coefficient > 0:
                    low, high = low + coefficient * least, high + coefficient * most
                else:
                    low, high = low + coefficient * most, high + coefficient * least
        return low, high

    def _monomial_range(self, monomial: Monomial) -> Range:
        found = self.ranges.get(monomial)
        if found is None:
            owner = self.owner(monomial[0])
            if len(monomial) == 1:
                found = self.atom_range(monomial[0])
            else:
                found = owner._product_range(monomial) if owner is self else owner._monomial_range(monomial)
            self.ranges[monomial] = found
        return found

    def _product_range(self, monomial: Monomial) -> Range:
        """A product is no larger than a bounded product that has the same factors and more."""
        low, high = product_range(self.atom_range(monomial[0]), self._monomial_range(monomial[1:]))
        for larger, ceiling in self._ceilings(monomial[0]) if low >= 0 else ():
            others = divide_monomial(larger, monomial)
            if others is not None and (least := self._plain_range(others)[0]) > 0:
                high = min(high, ceiling // least)
        return low, max(low, high)

    def _plain_range(self, monomial: Monomial) -> Range:
        return reduce(product_range, map(self.atom_range, monomial), (1, 1))

    def _ceilings(self, atom_id: int) -> list[tuple[Monomial, int]]:
        found = self.cache.ceilings.get(atom_id)
        if found is None:
            found = self.cache.ceilings[atom_id] = []
            for poly in self.inequalities(atom_id):
                slack = poly.range_given(self._plain_range)[1]
                for monomial, coefficient in poly.terms.items():
                    if coefficient < 0 and len(monomial) > 1 and monomial[0] == atom_id:
                        found.append((monomial, slack // -coefficient + self._plain_range(monomial)[0]))
        return found

    def atom_range(self, atom_id: int) -> Range:
        found = self.ranges.get(atom_id)
        if found is None:
            owner = self.owner(atom_id)
            found = owner._narrowed(ATOMS[atom_id]) if owner is self else owner.atom_range(atom_id)
            self.ranges[atom_id] = found
        return found

    def _narrowed(self, atom: Atom) -> Range:
        low, high = self._defined_range(atom)
        low, high = max(low, atom.range[0]), min(high, atom.range[1])
        for poly in self.inequalities(atom.id):
            coefficient, degree, rest = poly.split(atom.id)
            if degree != 1:
                continue
            (least, most), slack = self.range(coefficient), self.range(rest)[1]
            if least > 0:
                low = max(low, -(slack // (least if slack >= 0 else most)))
            elif most < 0:
                high = min(high, slack // -(most if slack >= 0 else least))
        return low, max(low, high)  # an empty interval means that no values meet the facts

    def _signed_range(self, poly: Poly, floor: int) -> Range:
        """The interval, with its low end raised as far towards `floor` as the prover shows.

        Intervals lose the sign of a difference, such as a padded extent less its window.
        """
        low, high = self.range(poly)
        if low < floor <= high and len(poly.terms) > 1 + (poly.offset != 0):
            low = next(
                (each for each in range(floor, max(low, -1), -1) if self.shows(self, poly - each)), low
            )
        return low, high

    def _arm_range(self, arm: Poly, condition: Formula) -> Range:
        """The arm's interval where the condition holds, which may keep a quotient from being negative."""
        if not isinstance(condition, Comparison) or condition.relation != ">=":
            return self.range(arm)

        def factor_range(monomial: Monomial) -> Range:
            atom, (low, high) = ATOMS[monomial[0]], self._monomial_range(monomial)
            is_quotient = len(monomial) == 1 and isinstance(atom, Quotient)
            if is_quotient and low < 0 and self.range(atom.operands()[0] - condition.poly)[0] >= 0:
                return 0, max(high, 0)
            return low, high

        return arm.range_given(factor_range)

    def _defined_range(self, atom: Atom) -> Range:
        if isinstance(atom, Division):
            rule = quotient_range if isinstance(atom, Quotient) else remainder_range
            return rule(self._signed_range(atom.dividend, 0), self._signed_range(atom.divisor, 1))
        if isinstance(atom, Extreme):
            pick, a, b = (
                max if atom.sign > 0 else min,
                self._signed_range(atom.a, 1),
                self._signed_range(atom.b, 1),
            )
            return pick(a[0], b[0]), pick(a[1], b[1])
        if isinstance(atom, Choice):
            if self.states(atom.condition):
                return self.range(atom.then)
            if self.states(~atom.condition):
                return self.range(atom.otherwise)
            a, b = (
                self._arm_range(atom.then, atom.condition),
                self._arm_range(atom.otherwise, ~atom.condition),
            )
            return min(a[0], b[0]), max(a[1], b[1])
        return atom.range


IMPOSSIBLE = Scope()  # stands for every set of facts that contradict each other
arena.table(IMPOSSIBLE.ranges)
arena.table(IMPOSSIBLE.children)
for _remembered in vars(IMPOSSIBLE.cache).values():
    if isinstance(_remembered, dict):
        arena.table(_remembered)
