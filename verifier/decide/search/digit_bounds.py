"""Guesses which size bounds each quotient in an index, from a few values that reach it."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.decide import tuning
from verifier.decide.problem import Problem
from verifier.terms.atoms import Quotient
from verifier.terms.formulas import Formula, less
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import atoms_in


def guessed_bounds(problem: Problem, goal: Formula) -> Iterator[list[Formula]]:
    """For each quotient, the tightest guesses first."""
    digits = [atom for atom in atoms_in([goal]) if atom.level and isinstance(atom, Quotient)]
    models = problem.samples(tuning.GUESS_SAMPLES) if digits else []
    for digit in digits[-tuning.MAX_GUESSED_DIGITS :] if models else ():
        sizes = [atom for atom in atoms_in([goal]) if not atom.level]
        radices = (each for size in sizes for each in (size.poly, size.poly + 1)[: 1 + bool(size.operands())])
        above = [radix for radix in radices if all(each.value(radix - digit.poly) > 0 for each in models)]

        def slack(radix: Poly) -> int:
            return sum(each.value(radix).bit_length() for each in models)

        yield [less(digit.poly, radix) for radix in sorted(above, key=slack)[: tuning.MAX_GUESSES]]
