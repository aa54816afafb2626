"""Whether two threads store the same value, which is no race."""

from __future__ import annotations

from verifier.checks.threads.barriers import Alignment
from verifier.checks.threads.digits import Digits
from verifier.checks.threads.launch import Launch
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, equal, select, truth
from verifier.terms.polynomial import Poly, as_poly
from verifier.trace.records import Access
from verifier.trace.regions import Storage
from verifier.trace.values import Bool, Float, Int, Packed, Pointer, Value, as_int


class StoredValues:
    def __init__(self, launch: Launch, alignment: Alignment, digits: Digits) -> None:
        self._launch, self._alignment, self._digits = launch, alignment, digits

    def are_same(self, a: Access, b: Access) -> Formula:
        """A condition that implies it, for two stores that overlap."""
        if not (a.is_write and b.is_write) or a.atomic or b.atomic:
            return FALSE
        if isinstance(a.value, int) and a.value == b.value and a.value in (0, -1):
            return TRUE
        if a.width is not b.width:
            return FALSE
        is_aligned = all(each.offset.exact_quotient(a.width) is not None for each in (a, b))
        coincide = TRUE if is_aligned else self._equal(a.offset, b.offset)
        if a.copy_of and b.copy_of:
            return coincide & self._loads(a.copy_of, b.copy_of)
        return coincide & self._values(a.value, b.value)

    def _equal(self, p: Poly, q: Poly) -> Formula:
        return TRUE if self._digits.are_equal(p, q) else equal(p, self._launch.second.poly(q))

    def _values(self, a: Value, b: Value) -> Formula:
        if isinstance(a, float) and isinstance(b, float):
            return truth(a.hex() == b.hex())
        if isinstance(a, Int | int) and isinstance(b, Int | int):
            return self._equal(as_int(a, 64).term, as_int(b, 64).term)
        if isinstance(a, Bool) and isinstance(b, Bool):
            return self._conditions(a.formula, b.formula)
        if isinstance(a, Pointer) and isinstance(b, Pointer):
            is_one_object = a.region is b.region and not a.region.variables and a.region.size is not None
            return (
                self._values(a.offset, b.offset)
                if is_one_object and a.region.storage is not Storage.CELLS
                else FALSE
            )
        if isinstance(a, Packed) and isinstance(b, Packed):
            if [each[:2] for each in a.pieces] != [each[:2] for each in b.pieces]:
                return FALSE
            return all_of(self._values(x[2], y[2]) for x, y in zip(a.pieces, b.pieces, strict=True))
        return self._floats(a, b) if isinstance(a, Float) and isinstance(b, Float) else FALSE

    def _conditions(self, a: Formula, b: Formula) -> Formula:
        theirs = self._launch.second.formula(b)
        return select(a, theirs, ~theirs)

    def _floats(self, a: Float, b: Float) -> Formula:
        if a is b and self._digits.agree(a.variables):
            return TRUE
        if (a.op, a.type, len(a.operands)) != (b.op, b.type, len(b.operands)):
            return FALSE
        if a.loaded and b.loaded:
            return self._loads(a.loaded[0], b.loaded[0]) if a.loaded[1] == b.loaded[1] else FALSE
        if a.converted and b.converted:
            return self._equal(a.converted.reading.actual, b.converted.reading.actual)
        if not a.operands:
            return FALSE
        picks = self._conditions(a.condition, b.condition) if a.condition and b.condition else TRUE
        return picks & all_of(self._values(x, y) for x, y in zip(a.operands, b.operands, strict=True))

    def _loads(self, a: Access, b: Access) -> Formula:
        """One cell gives one value, unless it can change between the two loads."""
        launch, region = self._launch, a.region
        if region is not b.region or not launch.is_open(a) or a.is_atomic or b.is_atomic:
            return FALSE
        shared = list(region.variables)
        if region in launch.written:
            if a is not b or not self._alignment.is_broadcast(a):
                return FALSE
            shared += launch.counters(a)
        return all_of([self._equal(a.offset, b.offset), *(self._equal(x, x) for x in map(as_poly, shared))])
