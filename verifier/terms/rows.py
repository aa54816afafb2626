"""Compares rows of terms that the same few conditions have chosen, such as the cells of merged states."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.terms import tuning
from verifier.terms.formulas import FALSE, TRUE, Choice, Formula, all_of, any_of, equal, select
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Rewriter

Candidate = tuple[Sequence[Poly], Formula]  # a row, and where it counts


def is_among(
    row: Sequence[Poly], candidates: Sequence[Candidate], splits: int = tuning.ROW_SPLITS
) -> Formula:
    """Where the row equals a candidate. In each case of its outer choices, the terms are often the same."""
    if any(where is TRUE and list(other) == list(row) for other, where in candidates):
        return TRUE
    choices = (atom for term in row for atom in term.atoms() if isinstance(atom, Choice))
    outermost = max(choices, key=hash, default=None)
    if outermost is None or not splits:
        return any_of(all_of(map(equal, row, other)) & where for other, where in candidates)

    def where_it_is(case: _Case) -> Formula:
        narrowed = [(list(map(case.poly, other)), case.formula(where)) for other, where in candidates]
        return is_among(list(map(case.poly, row)), narrowed, splits - 1)

    condition = outermost.condition
    return select(condition, where_it_is(_Case(condition)), where_it_is(_Case(~condition)))


class _Case(Rewriter):
    def __init__(self, holds: Formula) -> None:
        super().__init__()
        self._formulas |= {holds: TRUE, ~holds: FALSE}
