"""Guesses which size bounds each quotient or clamped coordinate in an index."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.decide import tuning
from verifier.decide.problem import Problem
from verifier.terms.atoms import Quotient, arms
from verifier.terms.formulas import Formula, at_most, comparisons_in, less
from verifier.terms.polynomial import Poly, level_of
from verifier.terms.traversal import atoms_in


def guessed_bounds(problem: Problem, goal: Formula) -> Iterator[list[Formula]]:
    """For each bound of each digit, the tightest guesses first."""
    yield from _of_quotients(problem, goal)
    factors = dict.fromkeys(atom for each in comparisons_in(goal) for atom in each.poly.atoms())
    for clamp in [each.poly for each in factors if each.level and arms(each)][: tuning.MAX_GUESSED_DIGITS]:
        yield [at_most(0, clamp)]
        yield [at_most(clamp, end) for end in dict.fromkeys(_ends(clamp))][: tuning.MAX_GUESSES]


def _ends(value: Poly) -> Iterator[Poly]:
    """The sizes that it may be set to."""
    if not level_of(value.top):
        yield from [value] if value.top else ()
    elif value.atom and (cases := arms(value.atom)):
        yield from (end for arm in cases[1:] for end in _ends(arm))


def _of_quotients(problem: Problem, goal: Formula) -> Iterator[list[Formula]]:
    """From a few values that reach the index."""
    digits = [atom for atom in atoms_in([goal]) if atom.level and isinstance(atom, Quotient)]
    models = problem.samples(tuning.GUESS_SAMPLES) if digits else []
    for digit in digits[-tuning.MAX_GUESSED_DIGITS :] if models else ():
        sizes = [atom for atom in atoms_in([goal]) if not atom.level]
        radices = (each for size in sizes for each in (size.poly, size.poly + 1)[: 1 + bool(size.operands())])
        above = [radix for radix in radices if all(each.value(radix - digit.poly) > 0 for each in models)]

        def slack(radix: Poly) -> int:
            return sum(each.value(radix).bit_length() for each in models)

        yield [less(digit.poly, radix) for radix in sorted(above, key=slack)[: tuning.MAX_GUESSES]]
