"""Keeps each digit of an index within its dimension, where other arguments say how far the digit goes.

`x[(b * H + top + i) * W + left + j]` reaches `B*H*W - H*W + (top + h)*W - W + left + w`. Each negative term
is a stride, and what follows it must fit in it: `top + h <= H` and `left + w <= W`. That leaves `B*H*W`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verifier.decide.search.factoring import cofactors
from verifier.scan.accesses import Extent
from verifier.scan.reach import variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ZERO, Poly, divide_monomial, polynomial


class _Digit(NamedTuple):
    used: Poly
    room: Poly


class Digits:
    def __init__(self, sizes: Sizes, unknowns: set[Variable]) -> None:
        """`unknowns` stand for the greatest values of tables."""
        self._sizes, self._unknowns = sizes, unknowns

    def whole(self, extent: Extent) -> Extent:
        """The extent in whole rows, if a need can keep each inner digit in its row. Else as it is."""
        counted = self._shifted(self._sizes.now(extent.needed), -1)
        rows, digits = self._split(counted)
        digits = [_Digit(self._shifted(each.used, 1), each.room) for each in digits]
        if extent.operand.is_pointer or not digits or not all(self._is_need(each, digits) for each in digits):
            return extent
        for each in digits:
            self._state(each, extent)
        return extent._replace(needed=self._shifted(rows, 1), end=None)

    def _shifted(self, poly: Poly, by: int) -> Poly:
        """Between the greatest value of a table and the count of its values."""
        return poly.replace(lambda each: each.poly + by * (each in self._unknowns))

    def _split(self, count: Poly) -> tuple[Poly, list[_Digit]]:
        steps = (polynomial({monomial: 1}) for monomial, c in count.terms.items() if c == -1 and monomial)
        strides = [each for each in steps if all(self._sizes.is_free(x.poly) for x in each.atoms())]
        stride = max(strides, key=self._sizes.samples.typical.value, default=None)
        if stride is None:
            return count, []
        outer, inner = count.divide(stride)
        widening = inner.exact_quotient(outer + 1) if outer.value is None else None  # as in `3 + channels`
        if inner is ZERO or outer.value is not None or (widening and (widening.value or 0) > 1):
            return count, []
        used, digits = self._split(inner)
        room, part = cofactors(used, stride)
        return (outer + 1) * stride, [*digits, _Digit(part, room)]

    def _is_need(self, digit: _Digit, digits: Sequence[_Digit]) -> bool:
        """A table's value that is one digit by itself is left to the search for its dimension."""
        sizes, (count, room) = self._sizes, digit
        used, limiting = variables_in(count), variables_in(room)
        if not limiting or not used.isdisjoint(limiting):
            return False
        if table := next(iter(used & self._unknowns), None):
            is_repeated = sum(table in variables_in(each.used) for each in digits) > 1
            others = count - table.poly
            return sizes.is_spellable(others) and (others.value is None or is_repeated)
        is_plain = all(isinstance(each, Variable) for each in count.atoms()) and _only_adds(count)
        shapes = (variables_in(*sizes.shape(each)) for each in sizes.draft.operands.values())
        return is_plain and count.offset <= 1 and not any(used | limiting <= each for each in shapes)

    def _state(self, digit: _Digit, extent: Extent) -> None:
        sizes, count, room = self._sizes, *map(self._sizes.now, digit)
        if table := next(iter(variables_in(count) & self._unknowns), None):
            count -= table.poly
            sizes.define(table, room - count)
        if not sizes.holds(extent.access.path, at_most(count, room)) and sizes.order(room, count):
            sizes.need("{} >= {}", "{} >= {}", [room, count], extent.access.site.user_frames()[0], None)


def _only_adds(count: Poly) -> bool:
    """A step may be taken off a multiple of it, as in `(windows - 1) * step + width`."""
    adds = [monomial for monomial, c in count.terms.items() if c > 0]
    takes = (monomial for monomial, c in count.terms.items() if c < 0)
    return all(each and any(divide_monomial(x, each) is not None for x in adds) for each in takes)
