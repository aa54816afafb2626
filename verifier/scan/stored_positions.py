"""Guesses the greatest position that threads pass among themselves, as in an argmax over a block."""

from __future__ import annotations

from verifier.decide.uniform_bounds import uniform_bounds
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Application
from verifier.terms.polynomial import Poly, constant
from verifier.trace.regions import Region
from verifier.trace.values import Int, contents_in


def greatest_stored(sizes: Sizes, region: Region) -> Poly | None:
    """None unless the sizes bound each store that does not only move what the region holds."""
    trace, typical, bounds = sizes.run.trace, sizes.samples.typical, list[Poly]()

    def is_own(load: Application) -> bool:
        return load.function in trace.loads and trace.loads[load.function].region is region

    for store in (each for each in trace.accesses if each.is_write and each.region is region):
        if store.atomic or not isinstance(store.value, Int | int):
            return None
        if isinstance(store.value, int):
            bounds.append(constant(store.value))
        elif not any(map(is_own, contents_in(store.value.term))):
            found = filter(sizes.is_spellable, map(sizes.now, uniform_bounds(store.path, store.value.term)))
            if (least := min((x for x in found if x.value is None), key=typical.value, default=None)) is None:
                return None
            bounds.append(least)
    most = max(bounds, key=typical.value, default=None)
    return most if most is not None and most.value is None else None
