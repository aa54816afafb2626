"""Rebuilds terms without the choices, clamps and divisions that a scope decides."""

from __future__ import annotations

from functools import partial

from verifier.decide.bounds import Bounds, remainder_by_congruence
from verifier.decide.scope import Scope
from verifier.terms.atoms import Division, Remainder, divide, modulo, recombine
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import Rewriter


class Simplifier(Rewriter):
    """Its results equal the terms that it is given, wherever the scope's facts hold."""

    def __init__(self, reasoner: Bounds, scope: Scope) -> None:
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
        same = drop_low_digit(self._reasoner, self._scope, atom) if isinstance(atom, Division) else None
        return same and self.poly(same)

    def _resolve(self, atom: Atom) -> Poly | None:
        same = self._reasoner.resolve(self._scope, atom)
        if (
            same is None
            and isinstance(atom, Remainder)
            and self._reasoner.quickly_nonnegative(self._scope, atom.divisor - 1)
        ):
            return remainder_by_congruence(self._reasoner, self._scope, atom)
        return same


def drop_low_digit(prover: Bounds, scope: Scope, atom: Division) -> Poly | None:
    """(a*q + r) / (a*c) == q / c and (a*q + r) % (a*c) == a*(q % c) + r, where 0 <= r < a and c >= 1."""
    if not atom.divisor.top:
        return None
    shows = partial(prover.quickly_nonnegative, scope)
    for radix in dict.fromkeys(atom.dividend.split(each.id)[0] for each in atom.dividend.atoms()):
        upper = atom.divisor.exact_quotient(radix) if radix.top and radix is not atom.divisor else None
        if upper is None or not shows(radix - 1) or not shows(upper - 1):
            continue
        whole, rest = atom.dividend.divide(radix)
        for q, r in ((whole, rest), (whole - 1, rest + radix)):
            if shows(r) and shows(radix - 1 - r):
                return modulo(q, upper) * radix + r if isinstance(atom, Remainder) else divide(q, upper)
    return None
