"""A spec's `values` where they speak of floats or of a column. These hold only of what the caller passes."""

from collections.abc import Callable
from dataclasses import dataclass

from verifier.entry.expressions import Translator
from verifier.execute.numbers.float_bounds import floor_of_bits
from verifier.execute.numbers.float_shapes import HUGE
from verifier.spec import Expression
from verifier.spec.names import COLUMN
from verifier.terms.atoms import divide, maximum, modulo
from verifier.terms.formulas import TRUE, Formula
from verifier.terms.polynomial import Poly, constant


@dataclass(frozen=True)
class InitialValues:
    values: Expression
    translator: Callable[..., Translator]  # given the local names
    width: int
    real: str | None  # the type of a float, whose `value` is rounded down; a NaN is larger than any bound
    columns: Poly | None

    def column_at(self, offset: Poly) -> Poly:
        return modulo(divide(offset, self.width), maximum(self.columns or 1, 1))

    def __call__(self, offset: Poly, bits: Poly) -> Formula:
        place = {COLUMN: self.column_at(offset)} if self.columns else {}

        def allows(value: Poly) -> Formula:
            return self.translator(value=value, **place).condition(self.values)

        if self.real is None:
            return allows(bits)
        floor, is_nan = floor_of_bits(self.real, bits)
        if allows(floor) is TRUE:
            return TRUE
        return (~is_nan & allows(floor)) | (is_nan & allows(constant(HUGE)))
