"""What a caller's buffer holds at first, and what the spec promises of that."""

from __future__ import annotations

from verifier.terms.atoms import FunctionSymbol, Nature, common_multiple, modulo
from verifier.terms.formulas import TRUE, Formula, all_of, at_most, equal, implies, within
from verifier.terms.polynomial import Poly, as_poly, constant
from verifier.trace.records import Access
from verifier.trace.regions import Elements, Region
from verifier.trace.values import limits


def reader(region: Region, width: int, likely: tuple[int, ...] = ()) -> FunctionSymbol:
    """What the caller put in the buffer, by offset."""
    elements = region.elements
    assert elements
    if width not in elements.readers:
        is_element = elements.is_integer and width == elements.size
        bounds = limits(8 * width, elements.signed if is_element else not likely)
        is_bounded = is_element and elements.allowed is not None
        elements.readers[width] = FunctionSymbol(
            region.key, bounds, Nature.INPUT, likely=likely, is_data=True, is_bounded=is_bounded
        )
    return elements.readers[width]


def is_aligned(access: Access, size: int, start: int = 0) -> bool:
    """Whether its byte at `start` lies at a multiple of `size`. A packed struct or a `memcpy` may not."""
    is_obliged = (access.align % size, start % size) == (0, 0) or (access.atomic and not start)
    return bool(is_obliged and access.dispatch) or is_multiple(access, access.offset + start, size)


def is_multiple(access: Access, value: Poly, size: int) -> bool:
    return common_multiple(value) % size == 0 or access.path.proves(equal(modulo(value, size), 0))


def promised(region: Region, offset: Poly, value: Poly, is_first: bool) -> Formula:
    """What the spec says of an element that lies in its buffer."""
    elements = region.elements
    if elements is None or region.size is None:
        return TRUE
    facts = [elements.allowed(value)] if elements.allowed else []
    if not is_first:
        return all_of(facts)
    last_offset = as_poly(region.size) - elements.size
    for end, at, sign in ((elements.first, constant(0), 1), (elements.last, last_offset, -1)):
        if end is not None:
            facts.append(implies(equal(offset, at), equal(value, end)))
            facts.append(at_most(0, (value - end) * sign) if elements.is_sorted else TRUE)
            facts.append(_rises_slowly(elements, offset - at, value - end))
    if elements.is_sorted or elements.is_unique:
        for other in (each for each in elements.offsets if each is not offset):
            there, exists = reader(region, elements.size)(other), within(0, other, last_offset)
            if elements.is_sorted:
                facts.append(implies(exists & at_most(other, offset), at_most(there, value)))
                facts.append(implies(exists & at_most(offset, other), at_most(value, there)))
                facts.append(implies(exists, _rises_slowly(elements, offset - other, value - there)))
            if elements.is_unique:
                facts.append(implies(exists & equal(there, value), equal(other, offset)))
        if offset not in elements.offsets:
            elements.offsets.append(offset)
    return all_of(facts)


def _rises_slowly(elements: Elements, distance: Poly, rise: Poly) -> Formula:
    """What `longest` says of two elements that lie so many bytes apart, in either order."""
    if elements.longest is None:
        return TRUE
    spare = elements.longest * distance - rise * elements.size
    return implies(at_most(0, distance), at_most(0, spare)) & implies(at_most(distance, 0), at_most(spare, 0))
