"""Walks over terms: what they contain, substitution and evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from math import prod
from typing import TypeVar

from verifier.terms import arena
from verifier.terms.atoms import (
    Application,
    Division,
    Extreme,
    FunctionSymbol,
    Quotient,
    Remainder,
    Variable,
    choose,
    divide,
    extreme,
    modulo,
)
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Choice,
    Comparison,
    Connective,
    Formula,
    compare,
    comparisons_in,
    map_comparisons,
)
from verifier.terms.polynomial import ATOMS, Atom, Poly

Term = Poly | Formula
_Replaced = TypeVar("_Replaced", bound=Atom)
_contained: dict[Term | Atom, frozenset[Atom]] = arena.table({})


def contained(term: Term | Atom) -> frozenset[Atom]:
    """Every atom in a term, at any depth."""
    found = _contained.get(term)
    if found is None:
        if isinstance(term, Atom):
            found = frozenset((term,)).union(*map(contained, term.operands()))
        elif isinstance(term, Poly):
            found = frozenset().union(*map(contained, term.atoms()))
        else:
            found = frozenset().union(*(contained(part.poly) for part in comparisons_in(term)))
        _contained[term] = found
    return found


def atoms_in(terms: Iterable[Term]) -> list[Atom]:
    """Every atom in the terms, each after those that it is built from."""
    return sorted(frozenset().union(*map(contained, terms)), key=hash)


def is_input(atom: Atom) -> bool:
    """Whether a model has to give the atom a value."""
    return isinstance(atom, Variable) or (isinstance(atom, Application) and not atom.function.compute)


class Rewriter:
    """Rebuilds terms from the inside out. Subclasses say what changes."""

    def __init__(self) -> None:
        self._atoms: dict[Atom, Poly] = {}
        self._formulas: dict[Formula, Formula] = {}

    def poly(self, poly: Poly) -> Poly:
        return poly.replace(self._remembered) if poly.top else poly

    def formula(self, formula: Formula) -> Formula:
        return map_comparisons(formula, self.comparison, self._formulas)

    def comparison(self, comparison: Comparison) -> Formula:
        poly = self.poly(comparison.poly)
        return comparison if poly is comparison.poly else compare(comparison.relation, poly)

    def _remembered(self, atom: Atom) -> Poly:
        found = self._atoms.get(atom)
        if found is None:
            found = self._atoms[atom] = self.atom(atom)
        return found

    def atom(self, atom: Atom) -> Poly:
        if isinstance(atom, Choice):
            condition = self.formula(atom.condition)
            if condition is TRUE or condition is FALSE:
                return self.poly(atom.then if condition is TRUE else atom.otherwise)
            arms = self.poly(atom.then), self.poly(atom.otherwise)
            unchanged = condition is atom.condition and arms == (atom.then, atom.otherwise)
            return atom.poly if unchanged else choose(condition, *arms)
        operands = tuple(map(self.poly, atom.operands()))
        if operands == atom.operands():
            return atom.poly
        if isinstance(atom, Division):
            return (divide if isinstance(atom, Quotient) else modulo)(*operands)
        if isinstance(atom, Extreme):
            return extreme(atom.sign, *operands)
        assert isinstance(atom, Application)
        return atom.function(*operands)


class Substitution(Rewriter):
    """Puts terms for atoms.

    Terms were simplified with each atom's own range, so the result means the same only where each
    new term lies in the range of the atom that it replaces.
    """

    def __init__(self, values: Mapping[_Replaced, Poly]) -> None:
        super().__init__()
        self._atoms.update(values.items())
        self._lowest = min((atom.id for atom in values), default=None)

    def atom(self, atom: Atom) -> Poly:
        return atom.poly if self._lowest is None or atom.id < self._lowest else super().atom(atom)


Point = tuple[FunctionSymbol, tuple[int, ...]]


class Model:
    """Concrete values. What it has not been told comes from `default`, and is then remembered."""

    def __init__(
        self,
        variables: Mapping[Variable, int] | None = None,
        points: Mapping[Point, int] | None = None,
        default: Callable[[Atom], int] = lambda atom: min(max(0, atom.range[0]), atom.range[1]),
    ) -> None:
        self.variables = dict(variables or {})
        self.points = dict(points or {})
        self._default = default
        self._values: dict[int, int] = {}
        self._truths: dict[Formula, bool] = {}

    def value(self, poly: Poly) -> int:
        result = 0
        for monomial, product in poly.terms.items():
            for factor in monomial:
                known = self._values.get(factor)
                if known is None:
                    known = self._values[factor] = self._atom_value(ATOMS[factor])
                product *= known
            result += product
        return result

    def term_values(self, poly: Poly) -> list[int]:
        return [c * prod(self.value(ATOMS[x].poly) for x in monomial) for monomial, c in poly.terms.items()]

    def holds(self, formula: Formula) -> bool:
        if isinstance(formula, Comparison):
            return formula.holds_for(self.value(formula.poly))
        assert isinstance(formula, Connective)
        if formula not in self._truths:
            self._truths[formula] = (all if formula.is_and else any)(map(self.holds, formula.parts))
        return self._truths[formula]

    def _atom_value(self, atom: Atom) -> int:
        if isinstance(atom, Variable):
            if atom not in self.variables:
                self.variables[atom] = self._default(atom)
            return self.variables[atom]
        if isinstance(atom, Choice):
            return self.value(atom.then if self.holds(atom.condition) else atom.otherwise)
        operands = tuple(map(self.value, atom.operands()))
        if isinstance(atom, Application) and not atom.function.compute:
            point = atom.function, operands
            if point not in self.points:
                self.points[point] = self._default(atom)
            return self.points[point]
        return apply(atom, *operands)


def apply(atom: Atom, *operands: int) -> int:
    """The value of an atom that its operands determine."""
    if isinstance(atom, Division):
        dividend, divisor = operands
        if divisor < 1:
            return 0
        return dividend % divisor if isinstance(atom, Remainder) else dividend // divisor
    if isinstance(atom, Extreme):
        return max(operands) if atom.sign > 0 else min(operands)
    assert isinstance(atom, Application) and atom.function.compute
    return atom.function.compute(*operands)
