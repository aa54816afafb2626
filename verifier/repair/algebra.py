"""Gives a polynomial the shape in which a person would write it: `(n - 1) * stride`, not multiplied out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from verifier.terms.polynomial import ATOMS, Atom, Poly


@dataclass(frozen=True)
class Sum:
    added: tuple[Shape, ...]
    subtracted: tuple[Shape, ...]


@dataclass(frozen=True)
class Product:
    factors: tuple[Shape, ...]


Shape = int | Atom | Sum | Product


def shape_of(poly: Poly) -> Shape:
    if poly.value is not None or poly.atom:
        return poly.atom or poly.offset
    import sympy  # late: it takes half a second to import

    symbols = {atom: sympy.Symbol(f"x{atom.id}") for atom in poly.atoms()}
    terms = (c * sympy.Mul(*(symbols[ATOMS[each]] for each in m)) for m, c in poly.terms.items())
    return _shape(_shortest(sympy.Add(*terms)), {symbol: atom for atom, symbol in symbols.items()})


def _shortest(expression: Any) -> Any:
    """The least of three: as it is, factored, and with the commonest symbol collected."""
    import sympy

    if not expression.is_Add:
        return expression
    forms = [sympy.factor(expression)]
    symbol = max(
        sorted(expression.free_symbols, key=str), key=lambda x: sum(term.has(x) for term in expression.args)
    )
    rest, others = expression.as_independent(symbol, as_Add=True)
    if others.is_Add:
        forms.insert(0, symbol * _shortest(sympy.expand(others / symbol)) + _shortest(rest))
    return min([*forms, expression], key=sympy.count_ops)


def _shape(expression: Any, atoms: dict[Any, Atom]) -> Shape:
    if expression.is_Integer:
        return int(expression)
    if expression.is_Symbol:
        return atoms[expression]
    if expression.is_Pow:
        return Product((_shape(expression.base, atoms),) * int(expression.exp))

    def ordered(parts: Any) -> list[Any]:
        """As the parameters are declared, and a number last."""
        return sorted(parts, key=lambda x: (x.is_number, sorted(atoms[each].id for each in x.free_symbols)))

    if expression.is_Mul and not _is_negative(expression):
        shapes = (_shape(part, atoms) for part in ordered(expression.args))
        return Product(tuple(f for s in shapes for f in (s.factors if isinstance(s, Product) else (s,))))
    terms = ordered(expression.args) if expression.is_Add else [expression]
    return Sum(
        tuple(_shape(term, atoms) for term in terms if not _is_negative(term)),
        tuple(_shape(-term, atoms) for term in terms if _is_negative(term)),
    )


def _is_negative(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)
