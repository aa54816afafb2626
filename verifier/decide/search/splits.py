"""Chooses what to split a goal on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from verifier.decide import tuning
from verifier.decide.scope import Scope
from verifier.terms.atoms import Variable, arms
from verifier.terms.formulas import Choice, Formula
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import atoms_in, contained


def what_to_split(
    scope: Scope, goal: Formula, resolve: Callable[[Atom], Poly | None]
) -> Formula | Atom | None:
    """An open disjunction, an undecided choice or a variable with few values, as near the goal as any."""
    inside = contained(goal)
    near = set(inside)
    for atom in sorted(inside, key=hash, reverse=True):
        for fact in scope.facts_on(atom.id) if atom.level else ():
            near |= contained(fact)
    opened = [fact for fact in scope.open if fact.top in {atom.id for atom in near}]
    if loops := [fact for fact in opened if fact.top in {atom.id for atom in inside if atom.level}]:
        return max(loops, key=lambda fact: fact.top)
    for atoms in (inside, near):
        picks = {a: cases[0] for a in sorted(atoms, key=hash) if (cases := arms(a)) and resolve(a) is None}
        if tables := [atom for atom in picks if isinstance(atom, Choice) and atom.is_table]:
            return tables[-1]
        if picks:
            votes = Counter(picks.values())
            return max(picks, key=lambda atom: votes[picks[atom]])
    if opened := opened or [fact for fact in scope.open if contained(fact) & near]:
        return max(opened, key=lambda fact: fact.top)
    for atom in atoms_in([goal]):
        low, high = scope.atom_range(atom.id)
        if isinstance(atom, Variable) and 0 < high - low < tuning.SMALL_RANGE and _multiplies(atom, goal):
            return atom
    return None


def _multiplies(variable: Variable, goal: Formula) -> bool:
    polys = [operand for atom in contained(goal) for operand in atom.operands()]
    return any(variable.id in poly.atom_ids() for poly in polys) or not variable.level
