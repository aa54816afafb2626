"""One of two integers, by a condition."""

from __future__ import annotations

from dataclasses import replace

from verifier.execute.values import UNSIGNED, Bool, Doubt, Int, as_bool, as_int, boolean, static_fits
from verifier.terms.atoms import choose
from verifier.terms.formulas import Formula, implies, select
from verifier.terms.polynomial import constant


def choose_bool(condition: Formula, a: Bool | int, b: Bool | int) -> Bool | int:
    x, y = as_bool(a), as_bool(b)
    doubts = guarded_doubts(condition, x.doubts, y.doubts)
    return boolean(select(condition, x.formula, y.formula), select(condition, x.ideal, y.ideal), doubts)


def choose_int(condition: Formula, a: Int | int, b: Int | int, bits: int) -> Int:
    x, y = _beside(a, b, bits), _beside(b, a, bits)
    term = choose(condition, x.term, y.term)
    doubts = guarded_doubts(condition, x.doubts, y.doubts)
    ideal = term if x.ideal is x.term and y.ideal is y.term else choose(condition, x.ideal, y.ideal)
    suspects = [suspect for suspect in x.suspects if suspect in y.suspects]
    for own, other, side in ((x, y, condition), (y, x, ~condition)):
        suspects += [replace(s, when=side & s.when) for s in own.suspects if s not in other.suspects]
    fits = x.fits & y.fits | static_fits(term, bits)
    loose = select(condition, x.loose, y.loose)
    return Int(
        bits, term, ideal, fits, loose, tuple(suspects), doubts, x.site or y.site, x.is_hashed or y.is_hashed
    )


def _beside(value: Int | int, other: Int | int, bits: int) -> Int:
    """A constant has no sign of its own, so it takes that of the other arm."""
    is_unsigned = other.fits == UNSIGNED if isinstance(other, Int) else other >= 0
    if isinstance(value, int) and value < (0 if isinstance(other, Int) else -(1 << 16)) and is_unsigned:
        poly = constant(value + (1 << bits))
        return replace(as_int(value, bits), term=poly, ideal=poly, fits=UNSIGNED)
    return as_int(value, bits)


def guarded_doubts(condition: Formula, a: tuple[Doubt, ...], b: tuple[Doubt, ...]) -> tuple[Doubt, ...]:
    doubts = [doubt for doubt in a if doubt in b]
    for own, other, side in ((a, b, condition), (b, a, ~condition)):
        doubts += [replace(doubt, fine=implies(side, doubt.fine)) for doubt in own if doubt not in other]
    return tuple(doubts)
