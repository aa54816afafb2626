"""Shrinks a point at which a fault shows, with no solver."""

from __future__ import annotations

from verifier.terms.polynomial import Poly
from verifier.witness.local.points import UNIT, Points, Wish, Wishes
from verifier.witness.shrinker import between


def shrunk(points: Points, wishes: Wishes, cost: Poly, exactly: bool) -> Wishes:
    """Lower each input in turn: to its least, or only to within a factor of two."""
    for atom in sorted(wishes, key=hash):
        if points.shows(plainer := {x: wish for x, wish in wishes.items() if x is not atom}):
            wishes = plainer
    if exactly:
        wishes = _untied(points, _traded(points, wishes, cost))
    model = points.at(wishes)
    sizes = sorted(points.sizes, key=lambda each: -abs(model.value(each.poly)))
    for atom in (*sizes, *(points.loops if exactly else ())):
        size = points.at(wishes).value(atom.poly)
        low, high, sign = -1, abs(size), -1 if size < 0 else 1
        while high - low > (1 if exactly else high // 2 + 1):
            middle = between(low, high)
            for value in range(middle, min(middle + 2, high)):  # a round number may be just safe
                if points.shows(lower := {**wishes, atom: Wish(sign * value)}):
                    wishes, high = lower, value
                    break
            else:
                low = middle
    return wishes


def _untied(points: Points, wishes: Wishes) -> Wishes:
    """With each coordinate fixed, its image can shrink to just above it."""
    model = points.at(wishes)
    return {x: Wish(n * model.value(size.poly) if size else n) for x, (n, size) in wishes.items()}


def _traded(points: Points, wishes: Wishes, cost: Poly) -> Wishes:
    """Move a factor of a product to the size that takes least memory."""
    for giver in points.sizes:
        for taker in (each for each in points.sizes if each is not giver):
            model = points.at(wishes)
            factor = model.value(giver.poly)
            moved = {**wishes, giver: UNIT, taker: Wish(model.value(taker.poly) * factor)}
            if factor > 1 and points.at(moved).value(cost) < model.value(cost) and points.shows(moved):
                wishes = moved
    return wishes
