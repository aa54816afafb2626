"""Guesses at upper bounds that are the same in every thread and iteration."""

from __future__ import annotations

from verifier.decide.scope import Scope
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import atoms_in


def uniform_limits(scope: Scope, term: Poly) -> list[Poly]:
    """What the sizes leave of each upper bound on a part of the term."""
    found: dict[Poly, None] = {}
    for atom in reversed(atoms_in([term])):
        for fact in scope.inequalities(atom.id) if atom.level else ():
            limit = fact.replace(lambda each: each.poly * (not each.level))
            if fact.split(atom.id)[0].range[1] < 0 and limit.top:
                found[limit] = None
    return list(found)
