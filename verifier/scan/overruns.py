"""Gives the count that was meant, where only a slip at the end of a row or a rounding explains more."""

from __future__ import annotations

from verifier.scan import tuning
from verifier.scan.accesses import Accesses, Extent
from verifier.scan.reach import is_size, leading_term, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Quotient, divide
from verifier.terms.polynomial import ONE, ZERO, Atom, Poly, divide_monomial, polynomial


def without_excess(sizes: Sizes, accesses: Accesses, extent: Extent, count: Poly) -> Poly | None:
    return (
        _up_to_a_sum(sizes, extent, count)
        or _whole_rows(sizes, accesses, extent, count)
        or _rounded_down(count)
        or _unscaled(count)
    )


def _up_to_a_sum(sizes: Sizes, extent: Extent, count: Poly) -> Poly | None:
    """Without the rows past the sum of some counts, though a table of offsets has one."""
    elements = extent.access.region.elements
    for total in (each for each in variables_in(count) if each.name in sizes.draft.sums):
        row, _, rest = count.split(total.id)
        if (rest.exact_quotient(row) or ZERO).value and not (row is ONE and elements and elements.is_integer):
            return row * total.poly
    return None


def _whole_rows(sizes: Sizes, accesses: Accesses, extent: Extent, count: Poly) -> Poly | None:
    """The product in `rows * columns + 1`, `rows * columns + pad` or `(batch * rows + 1) * columns`.

    None for a table of offsets, and where the rest is a header or lies behind the rows.
    """
    elements, own = extent.access.region.elements, accesses.plain(extent.access.offset)
    unit, width = polynomial({count.common_factor(): 1}), elements.size if elements else 1
    whole = next(iter(leading_term(count)), ZERO)
    rest, factors = count - whole, max(map(len, whole.divide(unit)[0].terms), default=0)
    if factors < 2 or min(rest.terms.values(), default=0) <= 0:
        return None
    if (rest.value == 1 and elements and elements.is_integer) or _fixed_part(own).divide(whole)[0].terms:
        return None
    if rest.divide(unit)[0].value is None and not _steps_by_rows(own, whole):
        return None
    offsets = [accesses.plain(each.offset) for each in accesses.by_buffer[extent.operand.name]]
    moving = [each for each in offsets if _fixed_part(each) is not each]
    first = min(map(_fixed_part, moving), key=sizes.samples.typical.value, default=None)
    is_header = first is rest * width and all(min(each.terms.values()) > 0 for each in moving)
    return None if not first or (is_header and (rest.value != 1 or ZERO in offsets)) else whole


def _fixed_part(offset: Poly) -> Poly:
    return offset.replace(lambda each: each.poly if is_size(each) else ZERO)


def _steps_by_rows(offset: Poly, whole: Poly) -> bool:
    steps = (offset.split(each.id)[0] for each in offset.atoms() if not is_size(each))
    return any(each.top and whole.exact_quotient(each.floor_scaled(each.content())) for each in steps)


def _rounded_down(count: Poly) -> Poly | None:
    """Rows of `n / 32` of which the last has `(n + 31) / 32`, as where `n` is meant to be a multiple."""

    def down(atom: Atom) -> Poly:
        if not isinstance(atom, Quotient) or atom.dividend.offset + 1 != atom.divisor.value:
            return atom.poly
        floor = divide(atom.dividend - atom.dividend.offset, atom.divisor)
        return floor if floor.atom in count.atoms() else atom.poly

    rows = count.replace(down)
    return rows if len(rows.terms) == 1 and min(count.terms.values()) < 0 else None


def _unscaled(count: Poly) -> Poly | None:
    """With the size that a coordinate is scaled to by a float, in place of a bound on its rounding."""

    def last(atom: Atom) -> Poly:
        if not isinstance(atom, Quotient) or len(atom.divisor.terms) != 1:
            return atom.poly
        ((below, scale),) = atom.divisor.terms.items()
        for above, times in (x for each in leading_term(atom.dividend) for x in each.terms.items()):
            size = divide_monomial(above, below)
            if size and scale > tuning.LARGEST_CONSTANT and abs(times - scale) * 1000 < scale:
                return polynomial({size: 1}) - 1
        return atom.poly

    return None if (plain := count.replace(last)) is count else plain
