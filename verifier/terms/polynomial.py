"""Polynomials with integer coefficients over atoms.

Polynomials are interned, so `is` compares them. Atoms are ranked by their ids, and an atom
outranks everything that it is built from: the prover eliminates them from the top down.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd
from operator import itemgetter

from verifier.terms import arena

Monomial = tuple[int, ...]  # atom ids, highest first; an id repeats once for each power
Range = tuple[int, int]  # inclusive

_LEVEL_SHIFT = 28
LAST_OF_THE_SIZES = (1 << _LEVEL_SHIFT) - 1  # no atom of level 0 has a higher id
_serials = arena.Counter(3)  # ZERO and ONE have the first two, in every arena
ATOMS: dict[int, Atom] = arena.table({})


class Atom:
    """A factor that polynomial arithmetic does not look into."""

    __slots__ = ("id", "poly", "range")

    def __init__(self, level: int, bounds: Range) -> None:
        self.id = level << _LEVEL_SHIFT | _serials.next()
        self.range = bounds
        ATOMS[self.id] = self
        self.poly = polynomial({(self.id,): 1})

    def __hash__(self) -> int:
        return self.id

    @property
    def level(self) -> int:
        return level_of(self.id)

    @property
    def likely(self) -> tuple[int, ...]:
        """Values to try first in a witness, such as the bits of ordinary floats."""
        return ()

    def operands(self) -> tuple[Poly, ...]:
        """The polynomials that the atom's value depends on."""
        return ()


def level_of(atom_id: int) -> int:
    return atom_id >> _LEVEL_SHIFT


def product_range(a: Range, b: Range) -> Range:
    if a[0] >= 0 and b[0] >= 0:
        return a[0] * b[0], a[1] * b[1]
    corners = (a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1])
    return min(corners), max(corners)


def multiply_monomials(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b:
        return a or b
    return a + b if a[-1] >= b[0] else tuple(sorted(a + b, reverse=True))


def divide_monomial(a: Monomial, b: Monomial) -> Monomial | None:
    rest = list(a)
    for factor in b:
        if factor not in rest:
            return None
        rest.remove(factor)
    return tuple(rest)


@arena.memoised
def _static_range(monomial: Monomial) -> Range:
    first = ATOMS[monomial[0]].range
    return product_range(first, _static_range(monomial[1:])) if len(monomial) > 1 else first


class Poly:
    __slots__ = ("_atoms", "_content", "_range", "_splits", "offset", "serial", "terms", "top", "value")

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms
        self.serial = _serials.next()
        leading = max(terms, default=())
        self.top = leading[0] if leading else 0  # the id of the highest atom
        self.offset = terms.get((), 0)
        self.value = None if leading else self.offset  # set when it is a constant
        self._atoms: tuple[Atom, ...] | None = None
        self._range: Range | None = None
        self._content: int | None = None
        self._splits: tuple[Poly, int, Poly] | None = None  # by its highest atom

    def __hash__(self) -> int:
        return self.serial

    def __add__(self, other: Poly | int) -> Poly:
        return self.plus(other, 1)

    __radd__ = __add__

    def __sub__(self, other: Poly | int) -> Poly:
        return self.plus(other, -1)

    def __rsub__(self, other: int) -> Poly:
        return -self + other

    def __neg__(self) -> Poly:
        found = _negations.get(self.serial)
        if found is None:
            found = _negations[self.serial] = self * -1
        return found

    def plus(self, other: Poly | int, scale: int) -> Poly:
        """Return `self + scale * other`."""
        if other is ZERO or other == 0:
            return self
        if not isinstance(other, int):
            return self._sum(other, scale)
        key = self.serial, other * scale
        found = _shifts.get(key)
        if found is None:
            found = _shifts[key] = self._sum(other, scale)
        return found

    def _sum(self, other: Poly | int, scale: int) -> Poly:
        terms = self.terms.copy()
        for monomial, coefficient in (((), other),) if isinstance(other, int) else other.terms.items():
            total = terms.get(monomial, 0) + scale * coefficient
            if total:
                terms[monomial] = total
            else:
                terms.pop(monomial, None)
        return polynomial(terms)

    def __mul__(self, other: Poly | int) -> Poly:
        if not isinstance(other, int):
            if other.value is not None:
                return self if other is ONE else self * other.value
            if self.value is not None:
                return other * self.value
            found = _products.get((self.serial, other.serial))
            if found is None:
                found = _products[self.serial, other.serial] = self._product(other)
            return found
        if other == 1:
            return self
        return polynomial({m: c * other for m, c in self.terms.items()}) if other else ZERO

    __rmul__ = __mul__

    def _product(self, other: Poly) -> Poly:
        terms: dict[Monomial, int] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = multiply_monomials(left, right)
                terms[monomial] = terms.get(monomial, 0) + a * b
        return polynomial({m: c for m, c in terms.items() if c})

    @property
    def atom(self) -> Atom | None:
        """The atom that this polynomial is, if it is exactly one."""
        return ATOMS[self.top] if self.top and ATOMS[self.top].poly is self else None

    def atom_ids(self) -> set[int]:
        return {factor for monomial in self.terms for factor in monomial}

    def atoms(self) -> tuple[Atom, ...]:
        """The atoms that are factors here, highest first."""
        if self._atoms is None:
            self._atoms = tuple(map(ATOMS.__getitem__, sorted(self.atom_ids(), reverse=True)))
        return self._atoms

    def content(self) -> int:
        """The greatest common divisor of the coefficients, the constant term aside."""
        if self._content is None:
            self._content = gcd(*[coefficient for monomial, coefficient in self.terms.items() if monomial])
        return self._content

    def floor_scaled(self, divisor: int) -> Poly:
        """Divide by a divisor of the content, rounding the constant term down."""
        return polynomial({m: c // divisor for m, c in self.terms.items() if c // divisor})

    def common_factor(self) -> Monomial:
        """The greatest monomial that divides every term."""
        monomials = iter(self.terms)
        common = next(monomials, ())
        for monomial in monomials:
            if not common:
                break
            rest = list(monomial)
            kept = []
            for factor in common:
                if factor in rest:
                    rest.remove(factor)
                    kept.append(factor)
            common = tuple(kept)
        return common

    def split(self, atom_id: int) -> tuple[Poly, int, Poly]:
        """Return `(a, d, b)` with `self = a * x**d + b`, where d is the atom's highest power."""
        if atom_id != self.top:
            return self._split(atom_id) if atom_id < self.top else (ZERO, 0, self)
        self._splits = self._splits or self._split(atom_id)
        return self._splits

    def _split(self, atom_id: int) -> tuple[Poly, int, Poly]:
        degree = max([monomial.count(atom_id) for monomial in self.terms], default=0)
        if not degree:
            return ZERO, 0, self
        leading, rest = {}, {}
        for monomial, coefficient in self.terms.items():
            if monomial.count(atom_id) == degree:
                at = monomial.index(atom_id)
                leading[monomial[:at] + monomial[at + degree :]] = coefficient
            else:
                rest[monomial] = coefficient
        return polynomial(leading), degree, polynomial(rest)

    def divide(self, divisor: Poly) -> tuple[Poly, Poly]:
        """Return `(q, r)` with `self = q * divisor + r`, taking out only whole multiples."""
        found = _divisions.get((self.serial, divisor.serial))
        if found is None:
            found = _divisions[self.serial, divisor.serial] = self._divide(divisor)
        return found

    def _divide(self, divisor: Poly) -> tuple[Poly, Poly]:
        if divisor.top > self.top:
            return ZERO, self
        lead, lead_coefficient = max(divisor.terms.items(), key=itemgetter(0))
        quotient, remainder = {}, {}
        rest = self.terms.copy()
        while rest:
            monomial = max(rest)
            coefficient = rest.pop(monomial)
            factor = None if coefficient % lead_coefficient else divide_monomial(monomial, lead)
            if factor is None:
                remainder[monomial] = coefficient
                continue
            scale = quotient[factor] = coefficient // lead_coefficient
            for other, other_coefficient in divisor.terms.items():
                if other != lead:
                    product = multiply_monomials(factor, other)
                    total = rest.pop(product, 0) - scale * other_coefficient
                    if total:
                        rest[product] = total
        return polynomial(quotient), polynomial(remainder)

    def exact_quotient(self, divisor: Poly) -> Poly | None:
        if divisor is ONE:
            return self
        quotient, remainder = self.divide(divisor)
        return quotient if remainder is ZERO else None

    def replace(self, values: Callable[[Atom], Poly]) -> Poly:
        """Put `values(atom)` for each factor, without looking inside atoms."""
        changed = {a.id: new for a in self.atoms() if (new := values(a)) is not a.poly}
        if not changed:
            return self
        parts = []
        for monomial, coefficient in self.terms.items():
            part = polynomial({tuple(f for f in monomial if f not in changed): coefficient})
            for factor in monomial:
                if factor in changed:
                    part = part * changed[factor]
            parts.append(part)
        return total(parts)

    def put(self, atom: Atom, value: Poly) -> Poly:
        """Put a value for one factor."""
        return self.replace(lambda other: value if other is atom else other.poly)

    def range_given(self, monomial_range: Callable[[Monomial], Range]) -> Range:
        low = high = 0
        for monomial, coefficient in self.terms.items():
            least, most = monomial_range(monomial) if monomial else (1, 1)
            if coefficient > 0:
                low, high = low + coefficient * least, high + coefficient * most
            else:
                low, high = low + coefficient * most, high + coefficient * least
        return low, high

    @property
    def range(self) -> Range:
        """Bounds that hold whatever else is known."""
        if self._range is None:
            self._range = self.range_given(_static_range)
        return self._range

    def __repr__(self) -> str:
        parts = []
        for monomial, coefficient in sorted(self.terms.items(), reverse=True):
            factors = [repr(ATOMS[factor]) for factor in reversed(monomial)]
            if abs(coefficient) != 1 or not factors:
                factors.insert(0, str(abs(coefficient)))
            parts.append(("- " if coefficient < 0 else "+ ") + "*".join(factors))
        return " ".join(parts).removeprefix("+ ") or "0"


_divisions: dict[tuple[int, int], tuple[Poly, Poly]] = arena.table({})
_products: dict[tuple[int, int], Poly] = arena.table({})
_shifts: dict[tuple[int, int], Poly] = arena.table({})  # by a serial, and the number that is added
_negations: dict[int, Poly] = arena.table({})
_polynomials: dict[frozenset[tuple[Monomial, int]], Poly] = {}


def polynomial(terms: dict[Monomial, int]) -> Poly:
    """Intern terms that have no zero coefficient."""
    key = frozenset(terms.items())
    found = _polynomials.get(key)
    if found is None:
        found = _polynomials[key] = Poly(terms)
    return found


@arena.memoised
def constant(value: int) -> Poly:
    return polynomial({(): value} if value else {})


def as_poly(value: Poly | int) -> Poly:
    return constant(value) if isinstance(value, int) else value


@arena.memoised
def power(atom: Atom, degree: int) -> Poly:
    return polynomial({(atom.id,) * degree: 1})


def lowest_terms(poly: Poly) -> Poly:
    """c*p + k >= 0 exactly where p + k // c >= 0, for c >= 1, since p is an integer."""
    content = poly.content()
    return poly.floor_scaled(content) if content > 1 else poly


def total(parts: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, int] = {}
    for part in parts:
        for monomial, coefficient in part.terms.items():
            terms[monomial] = terms.get(monomial, 0) + coefficient
    return polynomial({m: c for m, c in terms.items() if c})


ZERO = constant(0)
ONE = constant(1)
ZERO.serial, ONE.serial = 1, 2
arena.table(_polynomials)
