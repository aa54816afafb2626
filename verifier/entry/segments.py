"""A spec's `starts` and `limit`, which tie lengths to starts: in two tables, or in two columns of one."""

from __future__ import annotations

from functools import partial

from verifier.entry.initial_values import InitialValues
from verifier.terms.atoms import divide
from verifier.terms.formulas import Formula, all_of, at_most, equal, implies, less
from verifier.terms.polynomial import Poly, as_poly
from verifier.trace.contents import reader
from verifier.trace.regions import Region


def can_tie(starts: Region | int, lengths: Region) -> bool:
    if isinstance(starts, int):
        values = lengths.elements and lengths.elements.initially
        columns = values.columns if isinstance(values, InitialValues) and not values.real else None
        return columns is not None and starts + 1 < columns.range[1]
    tables = (starts.elements, lengths.elements)
    return starts is not lengths and all(x and x.is_integer and not x.initially for x in tables)


def tie(starts: Region | int, lengths: Region, limit: Poly) -> None:
    """Reading either brings the fact about both, so that a witness has both."""
    if isinstance(starts, int):
        assert lengths.elements
        values = lengths.elements.initially
        assert isinstance(values, InitialValues)
        lengths.elements.initially = partial(_fits_in_its_row, lengths, values, starts, limit)
        return
    for own, other in ((starts, lengths), (lengths, starts)):
        assert own.elements
        own.elements.initially = partial(_fits, own.elements.size, other, limit)


def _fits(width: int, other: Region, limit: Poly, offset: Poly, value: Poly) -> Formula:
    assert other.elements
    at, allowed = divide(offset, width) * other.elements.size, other.elements.allowed
    partner = reader(other, other.elements.size)(at)
    facts = [at_most(value + partner, limit), *([allowed(partner)] if allowed else [])]
    return implies(less(at, as_poly(other.size or 0)), all_of(facts))


def _fits_in_its_row(
    table: Region, values: InitialValues, starts: int, limit: Poly, offset: Poly, value: Poly
) -> Formula:
    assert values.columns
    facts, has_both = [values(offset, value)], less(starts + 1, values.columns)
    for column, at in ((starts, offset + values.width), (starts + 1, offset - values.width)):
        partner = reader(table, values.width)(at)
        fits = at_most(value + partner, limit) & values(at, partner)
        facts.append(implies(has_both & equal(values.column_at(offset), column), fits))
    return all_of(facts)
