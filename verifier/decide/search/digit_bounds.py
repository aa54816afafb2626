"""Guesses which size bounds each quotient or clamped coordinate in an index, from a few samples."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.decide import tuning
from verifier.decide.problem import Problem
from verifier.terms.atoms import Quotient, arms
from verifier.terms.formulas import Formula, at_most, comparisons_in, less
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import atoms_in


def guessed_bounds(problem: Problem, goal: Formula) -> Iterator[list[Formula]]:
    """For each digit, the tightest guesses first."""
    quotients = [atom for atom in atoms_in([goal]) if atom.level and isinstance(atom, Quotient)]
    factors = dict.fromkeys(atom for each in comparisons_in(goal) for atom in each.poly.atoms())
    clamps = [atom for atom in factors if atom.level and arms(atom)]
    digits = [*quotients[-tuning.MAX_GUESSED_DIGITS :], *clamps[: tuning.MAX_GUESSED_DIGITS]]
    models = problem.samples(tuning.GUESS_SAMPLES) if digits else []
    for digit in digits if models else ():
        if digit in clamps and all(each.value(digit.poly) >= 0 for each in models):
            yield [at_most(0, digit.poly)]
        sizes = [atom for atom in atoms_in([goal]) if not atom.level]
        radices = (each for size in sizes for each in (size.poly, size.poly + 1)[: 1 + bool(size.operands())])
        above = [radix for radix in radices if all(each.value(radix - digit.poly) > 0 for each in models)]

        def slack(radix: Poly) -> int:
            return sum(each.value(radix).bit_length() for each in models)

        yield [less(digit.poly, radix) for radix in sorted(above, key=slack)[: tuning.MAX_GUESSES]]
