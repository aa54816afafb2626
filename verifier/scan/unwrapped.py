"""Reads an index as its author meant it, which is all that a guess at a need has to fit."""

from __future__ import annotations

from collections.abc import Collection

from verifier.scan.reach import is_callers, is_size
from verifier.terms.atoms import Application, Division, Extreme, Remainder
from verifier.terms.formulas import Choice, Comparison, Formula, compare, truth
from verifier.terms.polynomial import ZERO, Atom, Poly
from verifier.terms.traversal import Rewriter
from verifier.trace.values import is_data

_WORD = 1 << 32


class Unwrapped(Rewriter):
    """A term where nothing wraps, rounds or saturates, no index is negative, and no tensor is absent."""

    def __init__(self, nulls: Collection[Atom]) -> None:
        super().__init__()
        self._nulls = nulls

    def atom(self, atom: Atom) -> Poly:
        if atom in self._nulls:
            return ZERO
        modulus = atom.divisor.value or 0 if isinstance(atom, Remainder) else 0
        if isinstance(atom, Remainder) and modulus >= _WORD:
            inner = self.poly(atom.dividend)
            return inner - modulus * (4 * inner.offset > 3 * modulus)
        if isinstance(atom, Extreme) and max(abs(x.value or 0) for x in (atom.a, atom.b)) >= _WORD // 4:
            return self.poly(atom.b if atom.a.value else atom.a)
        if isinstance(atom, Application) and atom.function.name == "float" and atom.function.compute:
            return self.poly(atom.arguments[0])
        is_fraction = isinstance(atom, Application) and atom.function.name in ("inexact", "nan")
        if isinstance(atom, Choice):
            for arm in filter(
                None, (rule(atom) for rule in (_fitting, _of_natural_dividend, _unless_broadcast))
            ):
                return self.poly(arm)
        return ZERO if is_fraction else super().atom(atom)

    def comparison(self, comparison: Comparison) -> Formula:
        poly = self.poly(comparison.poly)
        is_limit = abs(poly.offset) >= _WORD // 4
        return truth(comparison.holds_for(poly.offset)) if is_limit else compare(comparison.relation, poly)


def _of_natural_dividend(choice: Choice) -> Poly | None:
    """C divides by cases of the sign. An index, or a size less a window, is meant not to be negative."""
    arms = [each - each.offset for each in (choice.then, choice.otherwise)]
    for arm, own, other in zip((choice.then, choice.otherwise), arms, reversed(arms), strict=True):
        a, b = own.atom, (-other).atom
        is_mirrored = isinstance(a, Division) and isinstance(b, Division) and a.divisor is b.divisor
        if is_mirrored and type(a) is type(b) and (is_data(arm) or is_size(choice)):
            return arm
    return None


def _unless_broadcast(choice: Choice) -> Poly | None:
    """The stride in `size == 1 ? 0 : stride`."""
    arms = [each for each in (choice.then, choice.otherwise) if each is not ZERO]
    is_product = len(arms) == 1 and arms[0].top and len(arms[0].terms) == 1
    return arms[0] if is_product and is_size(choice) and is_callers(arms[0]) else None


def _fitting(choice: Choice) -> Poly | None:
    """The whole part of a float, and not what stands for one that does not fit."""
    fitting = [each for each in (choice.then, choice.otherwise) if _fits(each)]
    return fitting[0] if len(fitting) == 1 else None


def _fits(value: Poly) -> bool:
    return not (isinstance(atom := value.atom, Application) and "does not fit" in atom.function.name)
