"""Words what is needed of a table's contents: for the reader, as a check to paste, and for the spec."""

from __future__ import annotations

from typing import NamedTuple

from verifier.results import Place
from verifier.scan.draft import Operand
from verifier.scan.sizes import Sizes
from verifier.terms.polynomial import Poly


class Allowed(NamedTuple):
    """The values that a table may hold."""

    low: int
    relation: str  # to the bound
    bound: Poly | None
    skipped: Poly | None = None  # one more value

    def text(self, bound: str) -> str:
        return f"{self.low} <= value" + ("" if self.bound is None else f" {self.relation} {bound}")


class TableNeeds:
    def __init__(self, sizes: Sizes, operand: Operand, place: Place) -> None:
        self._sizes, self._operand, self._place = sizes, operand, place
        elements = sizes.run.domain.buffers[operand.name].region.elements
        self._is_integer, self._is_python = bool(elements and elements.is_integer), sizes.draft.is_python

    def add_range(self, allowed: Allowed, column: int, width: int) -> str:
        """Return the condition for the spec's `values`. A negative column stands for all."""
        sizes, operand, (low, relation, bound, skipped) = self._sizes, self._operand, allowed
        where = operand.name if column < 0 else f"column {column} of {operand.name}"
        text = f"each value in {where} has {allowed.text('{}')}" + ("" if skipped is None else ", or is {}")
        values = operand.method("") if column < 0 else f"{self._rows(width)}select(1, {column})."
        self._add(text, self._check(values, allowed), [each for each in (bound, skipped) if each])
        has_values = not operand.optional and not operand.is_pointer and skipped is None
        if has_values and relation == "<" and bound and not sizes.is_free(bound):
            sizes.draft.assume.append(f"{sizes.text(bound)} > {low}")
        within = allowed.text(sizes.text(bound) if bound else "")
        within += "" if skipped is None else f" or value == {sizes.text(skipped)}"
        return within if column < 0 else f"(column != {column} or {within})"

    def add_sorted(self) -> None:
        operand = self._operand
        if self._is_integer:
            operand.is_sorted = True
            rises = " >= ".join(self._neighbours) if not self._is_python else f"{operand.name}.diff() >= 0"
            self._add(f"{operand.name} is sorted", f"({rises}).all(){self._item('bool')}", [])

    def add_counts(self) -> None:
        check = self._check(self._operand.method(""), Allowed(0, "", None))
        self._add(f"each value in {self._operand.name} has 0 <= value", check, [])

    def add_sum(self, total: Poly, length: Poly) -> None:
        operand = self._operand
        check = (
            f"{operand.method('numel()')} == {{}} && {operand.method('sum()')}{self._item('int64_t')} == {{}}"
        )
        self._add(f"{operand.name} has {{}} values, which add up to {{}}", check, [length, total])

    def add_longest(self, longest: Poly) -> None:
        name = self._operand.name
        self._sizes.longest[name] = longest
        lengths = f"{name}.diff()" if self._is_python else " - ".join(self._neighbours)
        check = f"({lengths} <= {{}}).all(){self._item('bool')}"
        self._add(f"no segment of {name} is longer than {{}}", check, [longest])

    @property
    def _neighbours(self) -> list[str]:
        """In C++: all but the first value, and all but the last."""
        return [self._operand.method(f"flatten().slice(0, {each})") for each in ("1", "0, -1")]

    def add_last(self, last: Poly) -> None:
        operand = self._operand
        self._sizes.lasts[operand.name] = last
        check = f"{operand.method('flatten()')}[-1]{self._item('int64_t')} == {{}}"
        self._add(f"the last value in {operand.name} is {{}}", check, [last])

    def add_ends(self, starts: Operand, limit: Poly) -> None:
        """The operand holds lengths."""
        operand = self._operand
        operand.segments = starts.name, self._sizes.text(limit)
        ends = f"({starts.method('flatten()')} + {operand.method('flatten()')})"
        text = f"each start in {starts.name} plus its length in {operand.name} is at most {{}}"
        self._add(text, f"{ends}.max(){self._item('int64_t')} <= {{}}", [limit])

    def add_ends_in_rows(self, starts: int, width: int, limit: Poly) -> None:
        """The column after that of the starts holds lengths."""
        operand = self._operand
        operand.segments = starts, self._sizes.text(limit)
        text = f"each start in column {starts} of {operand.name} plus the length after it is at most {{}}"
        ends = f"{self._rows(width)}narrow(1, {starts}, 2).sum(1)"
        self._add(text, f"{ends}.max(){self._item('int64_t')} <= {{}}", [limit])

    def _rows(self, width: int) -> str:
        shape = f"(-1, {width})" if self._is_python else f"{{{{-1, {width}}}}}"
        return self._operand.method(f"reshape({shape}).")

    def _check(self, values: str, allowed: Allowed) -> str:
        if allowed.skipped is not None:
            inside = f"{values}ge({allowed.low}) & {values}{'lt' if allowed.relation == '<' else 'le'}({{}})"
            return f"(({inside}) | {values}eq({{}})).all(){self._item('bool')}"
        item = self._item("int64_t" if self._is_integer else "double")
        upper = f" {self._sizes.draft.word('and')} {values}max(){item} {allowed.relation} {{}}"
        return f"{values}min(){item} >= {allowed.low}{upper if allowed.bound else ''}"

    def _item(self, type: str) -> str:
        return "" if self._is_python else f".item<{type}>()"

    def _add(self, text: str, check: str, terms: list[Poly]) -> None:
        self._sizes.need(text, "" if self._operand.is_pointer else check, terms, self._place, self._operand)
