"""Whether a comparison can be written in C++, and how long it is to read."""

from __future__ import annotations

from verifier.decide.path import PathCondition
from verifier.repair import tuning
from verifier.repair.powers import exponent_of
from verifier.terms.atoms import Division, Remainder, Variable
from verifier.terms.formulas import (
    Comparison,
    Formula,
    at_most,
)
from verifier.terms.polynomial import Atom
from verifier.terms.traversal import contained

_TYPE_MODULI = (1 << 32, 1 << 64)


def is_wrap(atom: Division) -> bool:
    return atom.divisor.value in _TYPE_MODULI


def can_be_written(literal: Formula, context: PathCondition) -> bool:
    """Whether C++ has operators for it. Its division truncates, which is ours only from zero up."""
    if not isinstance(literal, Comparison) or weight(literal) > tuning.MAX_WEIGHT:
        return False
    is_divisibility = literal.relation != ">=" and isinstance(literal.poly.atom, Remainder)
    for atom in _spelled_atoms(literal):
        if isinstance(atom, Division):
            any_sign = is_divisibility and atom is literal.poly.atom
            if is_wrap(atom) or not context.proves(at_most(1, atom.divisor)):
                return False
            if not any_sign and not context.proves(at_most(0, atom.dividend)):
                return False
        elif not isinstance(atom, Variable):
            return False
    return True


def _spelled_atoms(literal: Comparison) -> frozenset[Atom]:
    """All but `1 << b`, which is short however long its table is."""
    return frozenset().union(*(contained(atom) for atom in literal.poly.atoms() if not exponent_of(atom)))


def weight(literal: Formula) -> int:
    """Roughly how long it is to read."""
    if not isinstance(literal, Comparison):
        return tuning.POWER_TEST_WEIGHT
    polys = [literal.poly, *(operand for atom in _spelled_atoms(literal) for operand in atom.operands())]
    offsets = sum(bool(poly.top and poly.offset) for poly in polys[1:])
    return sum(len(monomial) for poly in polys for monomial in poly.terms) + len(polys) + offsets
