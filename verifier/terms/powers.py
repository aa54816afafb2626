"""Python's roundings to a power of two, as functions that a witness computes."""

from __future__ import annotations

from verifier.terms import arena
from verifier.terms.atoms import FunctionSymbol, Nature
from verifier.terms.formulas import Formula, any_of, at_most, equal, implies, less
from verifier.terms.polynomial import Poly

NEXT_POWER, BIT_LENGTH = "next_power_of_2", "bit_length"


def _rounded_up(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()


@arena.memoised
def _next_power(least: int, most: int) -> FunctionSymbol:
    def law(power: Poly, number: Poly) -> Formula:
        is_power = any_of(equal(power, 1 << k) for k in range(least.bit_length() - 1, most.bit_length()))
        is_above = implies(at_most(number, most), at_most(number, power))
        return is_above & (less(power, number * 2) | equal(power, least)) & is_power

    def compute(number: int) -> int:
        return min(max(_rounded_up(number), least), most)

    return FunctionSymbol(NEXT_POWER, (least, most), Nature.COMPUTED, compute, law)


def next_power(number: Poly, bounds: tuple[int, int]) -> Poly:
    """The least power of two that is not below the number. It is right while that lies in the bounds."""
    return _next_power(_rounded_up(bounds[0]), _rounded_up(bounds[1]))(number)


@arena.memoised
def _bit_length(most: int) -> FunctionSymbol:
    return FunctionSymbol(BIT_LENGTH, (0, most), Nature.COMPUTED, lambda x: min(x.bit_length(), most))


def bit_length(number: Poly) -> Poly:
    return _bit_length(max(map(abs, number.range)).bit_length())(number)
