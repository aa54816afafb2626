"""Finds the tensors whose columns mean different things, as in rows of (batch, x, y) or (start, length)."""

from __future__ import annotations

from math import gcd

from verifier.scan.draft import Operand
from verifier.scan.sizes import Sizes
from verifier.scan.tables import indexing_loads
from verifier.terms.formulas import equal
from verifier.terms.polynomial import constant
from verifier.terms.traversal import contained
from verifier.trace.records import Access

_WIDEST_ROW = 16


def fix_columns(sizes: Sizes) -> None:
    """A table whose last axis the code indexes only by constants has as many columns as it names."""
    loads = indexing_loads(sizes.run)
    for name, buffer in sizes.run.domain.buffers.items():
        operand, elements = sizes.draft.operands[name], buffer.region.elements
        if elements and elements.is_integer and not loads.isdisjoint(elements.readers.values()):
            _fix(sizes, operand, elements.size)


def row_width(sizes: Sizes, name: str) -> int:
    """In elements. It is 1 unless every access keeps to one column."""
    elements = sizes.run.domain.buffers[name].region.elements
    offsets = (sizes.now(each.offset) for each in _accesses(sizes, name))
    steps = gcd(*(c for each in offsets for monomial, c in each.terms.items() if monomial))
    width = steps // elements.size if elements else 1
    return width if 1 < width <= _WIDEST_ROW else 1


def _fix(sizes: Sizes, operand: Operand, unit: int) -> None:
    shape, accesses = sizes.shape(operand), _accesses(sizes, operand.name)
    if len(shape) < 2 or operand.pitches or operand.order or not (last := sizes.is_free(shape[-1])):
        return
    parts = [sizes.now(each.offset).divide(last.poly * unit) for each in accesses]
    columns = {rest.offset // unit for _, rest in parts}
    is_named = all(rest.value is not None and last not in contained(row) for row, rest in parts)
    has_rows, width = any(row.top for row, _ in parts), max(columns, default=0) + 1
    if not (is_named and has_rows and len(columns) > 1 and columns <= {*range(_WIDEST_ROW)}):
        return
    paths = dict.fromkeys(each.dispatch.path if each.dispatch else each.path for each in accesses)
    if not any(sizes.holds(each, ~equal(last.poly, width)) for each in paths):  # the host may ask for more
        sizes.define(last, constant(width))
        need = f"{operand.method(f'size({len(shape) - 1})')} == {width}"
        sizes.need(need, need, (), accesses[0].site.user_frames()[0], operand)


def _accesses(sizes: Sizes, name: str) -> list[Access]:
    region = sizes.run.domain.buffers[name].region
    return [each for each in sizes.run.trace.accesses if each.region is region]
