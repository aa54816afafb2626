"""Sees a division in a multiplication by its scaled reciprocal and a shift."""

from __future__ import annotations

from verifier.decide.search import samples
from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.terms.atoms import Quotient, divide
from verifier.terms.formulas import TRUE, Formula, at_most, is_table, less, within
from verifier.terms.polynomial import ATOMS, Poly, level_of

_INT_MAX = 2**31 - 1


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
        # A constant factor of n has been cancelled against the scale. Any point shows which.
        if (cancelled := _at_some_point(m, divide(reciprocal.dividend, reduced))) > 1:
            n, scale = n * cancelled, reduced * cancelled
        is_guess = m.look_ahead_level is not None and level_of(n.top) >= m.look_ahead_level
        if multiplier is None or not m.path.proves(at_most(1, d) & (TRUE if is_guess else at_most(0, n))):
            continue
        if _is_close(m, within(0, multiplier * d - scale, d)):
            most = 0 if is_guess else m.path.range(n)[1]
            most = _INT_MAX if most > _INT_MAX and m.path.proves(at_most(n, _INT_MAX)) else most
            if m.path.proves(less(d * most, scale), tuning.MAGIC_DIVISION_STEPS):
                return divide(n, d)
    return None


def is_reciprocal(poly: Poly) -> bool:
    """Whether it is a power of two over a size, as a multiplier is."""
    top = ATOMS.get(poly.top)
    return isinstance(top, Quotient) and not top.level and bool(top.divisor.top) and is_table(top.dividend)


def _at_some_point(m: Machine, poly: Poly) -> int:
    values, valid = samples.column(m.path.scope, poly)
    return next((value for point, value in enumerate(values) if valid >> point & 1), values[0])


def _is_close(m: Machine, goal: Formula) -> bool:
    """The scale may be a shorter table than the host's, where the path has since bounded the divisor."""
    steps = tuning.MAGIC_DIVISION_STEPS
    return m.path.proves(goal, steps) or m.path.proves(m.path.simplified(goal), steps)
