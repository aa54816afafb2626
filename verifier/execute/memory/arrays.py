"""Tracked objects under a symbolic index: the cells that it may pick, and what is then lost of them."""

from __future__ import annotations

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import place, take
from verifier.terms.atoms import common_multiple
from verifier.terms.formulas import TRUE, at_most
from verifier.terms.polynomial import Poly, as_poly
from verifier.trace.origins import Flow, Loaded, Origin
from verifier.trace.records import Access
from verifier.trace.regions import Region
from verifier.trace.values import (
    UNDEFINED,
    Packed,
    Tainted,
    Untracked,
    Value,
    is_content,
    is_from_sizes,
    number,
)


def slots_at(m: Machine, region: Region, offset: Poly, size: int, align: int) -> range | None:
    """Where an access at a symbolic offset can start, unless there are too many places."""
    low, high = m.path.range(offset)
    stride = offset.content()
    first = offset.offset % stride
    if stride % align and region.align % align == 0:
        stride, first = align, 0
    low = max(low, 0)
    if isinstance(region.size, int):
        high = min(high, region.size - size)
    low += (first - low) % stride
    return range(low, high + 1, stride) if (high - low) // stride < tuning.MAX_SLOTS else None


def any_element(m: Machine, region: Region, offset: Poly, size: int) -> Value:
    """An element of an object that is too large to pick among. A table of constants still bounds it."""
    cells, name = m.state.contents(region).cells, f"an element of {region.name}"
    cells = {start: (width, taint.plain(value)) for start, (width, value) in cells.items()}
    values = [value for _, value in cells.values()]
    of_data = is_content(offset) or not all(map(is_from_sizes, values))
    is_table = all(type(value) is int and (width == size or not value) for width, value in cells.values())
    numbers = [value for value in values if isinstance(value, int)]
    if values and is_table and size <= 8 and common_multiple(offset) % size == 0:
        return number(8 * size, m.unknown((min(numbers), max(numbers)), name, of_data), 0, raw=True)
    return Untracked(name, of_data)


def in_fragment(m: Machine, region: Region, offset: Poly, size: int, slots: range) -> Value:
    """Some float of an array, with the origin of its own slot. None for a table of constants."""
    cells = [take(m, m.state.contents(region), slot, size) for slot in slots]
    if any(isinstance(cell, Packed) or cell is UNDEFINED for cell in cells):
        return None
    values, origins = zip(*map(taint.split, cells), strict=True)
    if all(isinstance(each, int) for each in values):
        return None
    origin = origins[-1]
    for slot, own, following in reversed(list(zip(slots, origins, origins[1:], strict=False))):
        if own is not following:
            origin = taint.picked(at_most(offset, slot), own, origin)
    is_copy = all(cell.is_copy for cell in cells if isinstance(cell, Tainted))
    return taint.tainted(Untracked(f"an element of {region.name}"), origin, is_copy)


def forget(
    m: Machine,
    region: Region,
    offset: Poly,
    size: Poly,
    stores_sizes: bool = False,
    origin: Origin | None = None,
) -> None:
    low, high = m.path.range(offset)[0], m.path.range(offset + size)[1]
    # A placeholder has no lower bound. Guess that it is an index, so that earlier members stay tracked.
    low = max(offset.offset if low < 0 and m.look_ahead_level is not None else low, 0)
    if region.size is not None:
        high = min(high, as_poly(region.size).range[1])
    if low < high:
        contents = m.state.writable(region)
        of_data = not (stores_sizes and is_from_sizes(take(m, contents, low, high - low)))
        origin = taint.joined((blur(m, region), origin and Flow(((TRUE, origin),), is_exact=False)))
        place(
            m,
            contents,
            low,
            high - low,
            taint.tainted(Untracked(f"an element of {region.name}", of_data), origin),
        )


def blur(m: Machine, region: Region) -> Origin | None:
    """Give up telling the object's cells apart, and return the origin that any of them may have."""
    contents = m.state.contents(region)
    origin = taint.joined(taint.split(value)[1] for _, value in contents.cells.values())
    is_full = region.size == sum(width for width, _ in contents.cells.values())
    if m.look_ahead_level is None and not m.concrete_memory:  # after a look-ahead, the loop may be unrolled
        region.is_blurred |= region.starts_unwritten and (origin is not None or not is_full)
    return origin and Flow(((TRUE, origin),), is_exact=False)


def from_cells(m: Machine, region: Region, offset: Poly | int, size: Poly | int, value: Value) -> Value:
    """The value, with a load as its origin if the object's cells no longer show which are written."""
    if not region.is_blurred:
        return value
    value, stored = taint.split(value)
    reading = Access(region, False, as_poly(offset), as_poly(size), m.path, m.site(), m.dispatch, m.variables)
    value = taint.tainted(value, Loaded(reading, 0, reading.width), is_copy=True)
    return taint.tainted(value, stored and Flow(((TRUE, stored),), supersedes=region), is_copy=True)
