"""Remembers how indices were built as `high * radix + low`, which multiplying them out forgets.

These are only hints: each is a true identity, and says nothing of the ranges of its parts.
"""

from __future__ import annotations

from typing import NamedTuple

from verifier.terms import arena
from verifier.terms.polynomial import ZERO, Poly, level_of, polynomial


class Positional(NamedTuple):
    number: Poly
    high: Poly
    radix: Poly
    low: Poly


_forms: dict[Poly, Positional] = arena.table({})
_by_moving_part: dict[Poly, Positional] = arena.table({})


def _moving_part(poly: Poly) -> tuple[Poly, int]:
    """The terms that vary with a thread or an iteration, in lowest terms, and the factor taken out."""
    moving = polynomial({m: c for m, c in poly.terms.items() if m and level_of(m[0])})
    if moving is ZERO:
        return ZERO, 0
    scale = moving.content() * (1 if moving.terms[max(moving.terms)] > 0 else -1)
    return moving.floor_scaled(scale), scale


def _remember(form: Positional) -> None:
    _forms[form.number] = _by_moving_part[_moving_part(form.number)[0]] = form


def note_product(a: Poly, b: Poly) -> None:
    high, radix = (a, b) if a.top > b.top else (b, a)
    if level_of(high.top) and radix.top and not level_of(radix.top):
        _remember(Positional(a * b, high, radix, ZERO))


def note_sum(a: Poly, b: Poly) -> None:
    for scaled, low in ((a, b), (b, a)):
        if (form := _forms.get(scaled)) and form.low is ZERO and low is not ZERO:
            _remember(Positional(a + b, form.high, form.radix, low))
            return
    for scaled, more in ((a, b), (b, a)):  # as in `row * width + x + dx`
        if (form := _forms.get(scaled)) and level_of(more.top) and a + b not in _forms:
            _remember(Positional(a + b, form.high, form.radix, form.low + more))
            return


def form_of(number: Poly) -> Positional | None:
    return _forms.get(number)


def form_within(poly: Poly) -> tuple[Positional, int] | None:
    """A form and a factor, whose product leaves only sizes when it is taken from the polynomial."""
    moving, scale = _moving_part(poly)
    form = _by_moving_part.get(moving)
    own = _moving_part(form.number)[1] if form else 0
    return (form, scale // own) if form and own and scale % own == 0 else None
