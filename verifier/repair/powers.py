"""Powers of two, for which terms have no operator and C++ has idioms."""

from __future__ import annotations

from verifier.terms import arena
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Choice, Formula, any_of, equal
from verifier.terms.polynomial import Atom
from verifier.terms.traversal import Model, contained


def is_power_of_two(variable: Variable) -> Formula:
    return any_of(equal(variable.poly, 1 << each) for each in range(variable.range[1].bit_length()))


@arena.memoised
def exponent_of(atom: Atom) -> Variable | None:
    """The size `b`, if the atom is the table that `1 << b` gives."""
    inside = [each for each in contained(atom) if not isinstance(each, Choice)]
    if not (isinstance(atom, Choice) and atom.is_table and len(inside) == 1 and atom.range[0] >= 1):
        return None
    (variable,) = inside
    exponents = range(atom.range[0].bit_length() - 1, atom.range[1].bit_length())
    if not isinstance(variable, Variable) or len(exponents) < 3:
        return None
    return variable if all(Model({variable: b}).value(atom.poly) == 1 << b for b in exponents) else None
