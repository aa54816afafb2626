"""A spec's `starts` and `limit`, which tie a table of lengths to a table of starts."""

from __future__ import annotations

from functools import partial

from verifier.terms.atoms import divide
from verifier.terms.formulas import Formula, all_of, at_most, implies, less
from verifier.terms.polynomial import Poly, as_poly
from verifier.trace.contents import reader
from verifier.trace.regions import Region


def can_tie(starts: Region, lengths: Region) -> bool:
    tables = (starts.elements, lengths.elements)
    return starts is not lengths and all(x and x.is_integer and not x.initially for x in tables)


def tie(starts: Region, lengths: Region, limit: Poly) -> None:
    """Reading either brings the fact about both, so that a witness has both."""
    for own, other in ((starts, lengths), (lengths, starts)):
        assert own.elements
        own.elements.initially = partial(_fits, own.elements.size, other, limit)


def _fits(width: int, other: Region, limit: Poly, offset: Poly, value: Poly) -> Formula:
    assert other.elements
    at, allowed = divide(offset, width) * other.elements.size, other.elements.allowed
    partner = reader(other, other.elements.size)(at)
    facts = [at_most(value + partner, limit), *([allowed(partner)] if allowed else [])]
    return implies(less(at, as_poly(other.size or 0)), all_of(facts))
