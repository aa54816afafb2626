"""Carries terms to sympy and back."""

from __future__ import annotations

from collections.abc import Collection
from math import prod
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from verifier.terms.atoms import Quotient, Variable, divide
from verifier.terms.polynomial import ATOMS, ONE, Atom, Poly, constant, total
from verifier.terms.traversal import Substitution, contained

SympyExpression = Any  # sympy has no type annotations


def symbol_of(atom: Atom) -> SympyExpression:
    return sympy.Symbol(f"x{atom.id}", integer=True)


def atom_of(expression: SympyExpression) -> Atom:
    return ATOMS[int(expression.name[1:])]


def to_sympy(poly: Poly, unknowns: Collection[Variable] = ()) -> SympyExpression:
    """An atom with no unknown in it is a symbol. Of the rest, sympy can look only into a quotient."""
    factors = {atom.id: _factor(atom, unknowns) for atom in poly.atoms()}
    return sympy.Add(*(c * sympy.Mul(*(factors[each] for each in m)) for m, c in poly.terms.items()))


def _factor(atom: Atom, unknowns: Collection[Variable]) -> SympyExpression:
    inside = _variables_in(atom)
    if isinstance(atom, Variable) or not any(each in unknowns for each in inside):
        return symbol_of(atom)
    if isinstance(atom, Quotient):
        return sympy.floor(to_sympy(atom.dividend, unknowns) / to_sympy(atom.divisor, unknowns))
    return sympy.Function(f"f{atom.id}", integer=True)(*map(symbol_of, inside))


def _variables_in(atom: Atom) -> list[Variable]:
    return sorted((each for each in contained(atom) if isinstance(each, Variable)), key=hash)


def fraction_in(quotient: SympyExpression) -> tuple[SympyExpression, SympyExpression]:
    """The dividend and the divisor under a `floor`."""
    return sympy.together(quotient.args[0]).as_numer_denom()  # type: ignore[no-any-return]


def from_sympy(expression: SympyExpression) -> Poly:
    if expression.is_Integer:
        return constant(int(expression))
    if expression.is_Symbol:
        return atom_of(expression).poly
    if isinstance(expression, sympy.floor):
        return divide(*map(from_sympy, fraction_in(expression)))
    parts = [from_sympy(each) for each in expression.args]
    if isinstance(expression, AppliedUndef):
        atom = atom_of(expression)
        return Substitution(dict(zip(_variables_in(atom), parts, strict=True))).poly(atom.poly)
    if expression.is_Add:
        return total(parts)
    return prod([parts[0]] * parts[1].offset if expression.is_Pow else parts, start=ONE)
