"""One of two integers, by a condition."""

from __future__ import annotations

from dataclasses import replace

from verifier.terms.atoms import choose
from verifier.terms.formulas import TRUE, Formula, implies, select
from verifier.terms.polynomial import constant
from verifier.trace.values import UNSIGNED, Bool, Int, Loss, WrapSite, as_bool, as_int, boolean, static_fits


def choose_bool(condition: Formula, a: Bool | int, b: Bool | int) -> Bool | int:
    x, y = as_bool(a), as_bool(b)
    losses = guarded_losses(condition, x.losses, y.losses)
    return boolean(select(condition, x.formula, y.formula), select(condition, x.ideal, y.ideal), losses)


def choose_int(condition: Formula, a: Int | int, b: Int | int, bits: int) -> Int:
    x, y = _beside(a, b, bits), _beside(b, a, bits)
    term = choose(condition, x.term, y.term)
    losses = guarded_losses(condition, x.losses, y.losses)
    ideal = term if x.ideal is x.term and y.ideal is y.term else choose(condition, x.ideal, y.ideal)
    fits = x.fits & y.fits | static_fits(term, bits)
    loose = select(condition, x.loose, y.loose)
    return Int(
        bits,
        term,
        ideal,
        fits,
        loose,
        _guarded_wrap_sites(condition, x.wrap_sites, y.wrap_sites),
        losses,
        x.site or y.site,
        x.is_hashed or y.is_hashed,
    )


def _beside(value: Int | int, other: Int | int, bits: int) -> Int:
    """One arm as an Int. A constant has no sign of its own, so it takes that of the other arm."""
    is_unsigned = other.fits == UNSIGNED if isinstance(other, Int) else other >= 0
    if isinstance(value, int) and value < (0 if isinstance(other, Int) else -(1 << 16)) and is_unsigned:
        poly = constant(value + (1 << bits))
        return replace(as_int(value, bits), term=poly, ideal=poly, fits=UNSIGNED)
    return as_int(value, bits)


def _guarded_wrap_sites(
    condition: Formula, a: tuple[WrapSite, ...], b: tuple[WrapSite, ...]
) -> tuple[WrapSite, ...]:
    """One for each operation. A copy for each arm would double them with every `if (test) ++count`."""
    shared = set(a) & set(b)
    guarded = [(each, TRUE) for each in a if each in shared]
    guarded += [
        (each, side) for own, side in ((a, condition), (b, ~condition)) for each in own if each not in shared
    ]
    found: dict[object, WrapSite] = {}
    for each, side in guarded:
        key, when = (each.kind, each.site, each.operands, each.result), side & each.when
        when = found[key].when | when if key in found else when
        found[key] = each if when is each.when else replace(each, when=when)
    return tuple(found.values())


def guarded_losses(condition: Formula, a: tuple[Loss, ...], b: tuple[Loss, ...]) -> tuple[Loss, ...]:
    losses = [loss for loss in a if loss in b]
    for own, other, side in ((a, b, condition), (b, a, ~condition)):
        losses += [replace(loss, fine=implies(side, loss.fine)) for loss in own if loss not in other]
    return tuple(losses)
