"""Sees a division in a multiplication by its scaled reciprocal and a shift."""

from __future__ import annotations

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.terms.atoms import Quotient, divide
from verifier.terms.formulas import at_most, less, within
from verifier.terms.polynomial import Poly


def plain_quotient(m: Machine, value: Poly, factor: Poly) -> Poly | None:
    """`value / factor` as `n / d`, where the value is about `n * (scale / d)`.

    With `0 <= multiplier * d - scale <= d` and `n * d < scale`, the error in `n * multiplier / scale` is
    below `1 / d`, too little to reach the next integer.
    """
    high = next((a for a in value.atoms() if isinstance(a, Quotient) and not a.divisor.top), None)
    product, reduced = value, factor
    if high and value.split(high.id)[0].value == 1:
        product, reduced = high.dividend + (value - high.poly) * high.divisor, factor * high.divisor
    for reciprocal in (a for a in product.atoms() if isinstance(a, Quotient) and a.divisor.top):
        n, d = product.split(reciprocal.id)[0], reciprocal.divisor
        multiplier, scale = product.exact_quotient(n) if n.top else None, reduced
        # A factor of n that is a power of two has been cancelled against the scale.
        if (cancelled := reciprocal.dividend.exact_quotient(reduced)) and cancelled.offset > 1:
            n, scale = n * cancelled.offset, reduced * cancelled.offset
        if multiplier is None or not m.path.proves(at_most(1, d) & at_most(0, n)):
            continue
        if m.path.proves(within(0, multiplier * d - scale, d), tuning.MAGIC_DIVISION_STEPS):
            most = m.path.range(n)[1]
            if m.path.proves(less(d * most, scale), tuning.MAGIC_DIVISION_STEPS):
                return divide(n, d)
    return None
