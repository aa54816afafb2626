"""What facts such as `n % 8 == 0` say of the remainders of other terms."""

from __future__ import annotations

from functools import reduce
from math import gcd
from typing import NamedTuple

from verifier.terms.atoms import Division, Remainder, arms
from verifier.terms.formulas import Comparison, Formula
from verifier.terms.polynomial import ATOMS, Atom, Poly


class Congruence(NamedTuple):
    """The value is `residue` plus a multiple of `modulus`. A modulus of 0 makes it a constant."""

    modulus: int
    residue: int


_ANYTHING = Congruence(1, 0)


class Congruences:
    def __init__(self, stated: dict[Atom, Congruence]) -> None:
        self._stated, self._known = stated, dict(stated)

    def of(self, poly: Poly) -> Congruence:
        modulus = residue = 0
        for monomial, coefficient in poly.terms.items():
            term = reduce(_product, (self._of_atom(ATOMS[x]) for x in monomial), Congruence(0, coefficient))
            modulus, residue = gcd(modulus, term.modulus), residue + term.residue
        return Congruence(modulus, residue % modulus if modulus else residue)

    def tightened(self, poly: Poly) -> Poly:
        """p >= 0 gives p >= r, where p % m == r."""
        modulus, residue = self.of(poly)
        return poly - residue if modulus else poly

    def _of_atom(self, atom: Atom) -> Congruence:
        if atom not in self._known:
            self._known[atom] = self._by_definition(atom)
        return self._known[atom]

    def _by_definition(self, atom: Atom) -> Congruence:
        if cases := arms(atom):
            a, b = self.of(cases[1]), self.of(cases[2])
            return Congruence(gcd(a.modulus, b.modulus, a.residue - b.residue), a.residue)
        if not isinstance(atom, Division) or (divisor := atom.divisor.value or 0) < 1:
            return _ANYTHING
        modulus, residue = self.of(atom.dividend)
        if modulus % divisor:
            return Congruence(gcd(modulus, divisor), residue) if isinstance(atom, Remainder) else _ANYTHING
        whole, rest = divmod(residue, divisor)
        return Congruence(0, rest) if isinstance(atom, Remainder) else Congruence(modulus // divisor, whole)


def with_fact(known: Congruences | None, fact: Formula) -> Congruences | None:
    """(x + c) % d == r gives x the residue r - c. Of two moduli for one atom, the larger is kept."""
    rest = ATOMS.get(fact.top)
    if not isinstance(rest, Remainder) or not isinstance(fact, Comparison) or fact.relation != "==":
        return known
    atom, modulus = (rest.dividend - rest.dividend.offset).atom, rest.divisor.value or 0
    stated = known._stated if known else {}
    if atom is None or fact.varying is not rest.poly or modulus <= stated.get(atom, _ANYTHING).modulus:
        return known
    return Congruences(stated | {atom: Congruence(modulus, -fact.poly.offset - rest.dividend.offset)})


def _product(a: Congruence, b: Congruence) -> Congruence:
    """(a + m*x) * (b + n*y) == a*b + a*n*y + b*m*x + m*n*x*y."""
    modulus = gcd(a.modulus * b.modulus, a.modulus * b.residue, b.modulus * a.residue)
    return Congruence(modulus, a.residue * b.residue)
