"""Tells hashes and random generators, whose wraps are meant, from arithmetic on sizes."""

from __future__ import annotations

from dataclasses import replace

from verifier.results import Kind
from verifier.terms.formulas import TRUE
from verifier.trace.values import Int, Loss, is_unbounded

_LEAST_MULTIPLIER = 1 << 16  # below it lie sizes and the multipliers of magic division
_LEAST_SURE_MULTIPLIER = 1 << 20  # below it lie the sizes of vocabularies
_LEAST_BIT_CHANGES = 5  # masks and the addends that round up have fewer


def is_scrambler(constant: int) -> bool:
    """Whether a constant is large and odd, with irregular bits, as 2654435761 is."""
    changes = (constant ^ constant >> 1).bit_count()
    return constant >= _LEAST_MULTIPLIER and constant % 2 == 1 and changes >= _LEAST_BIT_CHANGES


def is_sure_scrambler(constant: int) -> bool:
    return constant >= _LEAST_SURE_MULTIPLIER and is_scrambler(constant)


def are_bits_meant(value: Int | int) -> bool:
    """Whether a wrap of the value is no fault once it is masked, reduced, stored or made a float."""
    return not isinstance(value, Int) or value.is_hashed or is_unbounded(value.term)


def mixes_with_itself(a: Int, b: Int) -> bool:
    """As in `x ^ x >> 16`, or in a rotation."""
    return a.shift_of is b.term or b.shift_of is a.term or (a.shift_of is b.shift_of is not None)


def undefined_behaviour(losses: tuple[Loss, ...]) -> tuple[Loss, ...]:
    """The losses that no hash excuses."""
    return tuple(
        loss
        for loss in losses
        if loss.is_hard and (loss.causes or any(each.kind is Kind.OVERFLOW for each in loss.wrap_sites))
    )


def hashed(value: Int | int, is_hashed: bool = True) -> Int | int:
    return replace(value, is_hashed=True) if is_hashed and isinstance(value, Int) else value


def as_hash(value: Int | int) -> Int | int:
    """The same bits, with every wrap on the way to them meant."""
    if not isinstance(value, Int):
        return value
    return Int(
        value.bits,
        value.term,
        value.term,
        value.fits,
        TRUE,
        (),
        undefined_behaviour(value.losses),
        None,
        True,
    )
