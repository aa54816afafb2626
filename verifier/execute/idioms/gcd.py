"""The greatest common divisor, as a term."""

from __future__ import annotations

import math

from verifier.execute import tuning
from verifier.terms.atoms import FunctionSymbol, Nature, choose, modulo
from verifier.terms.formulas import Formula, at_most, equal, implies
from verifier.terms.polynomial import ONE, Poly

_LARGEST = 1 << 128


def _law(result: Poly, a: Poly, b: Poly) -> Formula:
    facts = implies(equal(a, 0), equal(result, b)) & implies(equal(b, 0), equal(result, a))
    for each in (a, b):
        facts &= implies(at_most(1, each), at_most(1, result) & at_most(result, each))
    return implies(at_most(0, a) & at_most(0, b), facts)


_GCD = FunctionSymbol("gcd", (0, _LARGEST), Nature.COMPUTED, lambda a, b: min(math.gcd(a, b), _LARGEST), _law)


def greatest_divisor(a: Poly, b: Poly) -> tuple[Poly, Formula]:
    """Of two values that are not negative, with what is known of it."""
    for small, other in ((a, b), (b, a)):
        if small.value and small.value <= tuning.MAX_FACTORED_CONSTANT:
            result = ONE
            for divisor in (each for each in range(2, small.value + 1) if small.value % each == 0):
                result = choose(equal(modulo(other, divisor), 0), divisor, result)
            return result, at_most(1, result)
    result = _GCD(*sorted((a, b), key=hash))
    return result, equal(modulo(a, result), 0) & equal(modulo(b, result), 0)
