"""Follows the pointers in a caller's table, each of which leads to a buffer of a stated size.

Each place that is read gets an object of its own. Two places may be one, so contents are not followed.
"""

from __future__ import annotations

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import pack
from verifier.terms.polynomial import Poly
from verifier.trace.contents import is_aligned
from verifier.trace.records import Access
from verifier.trace.regions import Region, Storage
from verifier.trace.values import Pointer, Untracked, Value

_ADDRESS_BYTES, _ALIGNMENT = 8, 256
_WIDTHS = range(_ADDRESS_BYTES, 17 * _ADDRESS_BYTES, _ADDRESS_BYTES)


def entries_at(m: Machine, read: Access) -> Value:
    """What a read gives, of a table that is as the caller left it."""
    table, width = read.region, read.width.value or 0
    if width not in _WIDTHS or not is_aligned(read, _ADDRESS_BYTES):
        return Untracked(f"the addresses in {table.name}")
    m.log.first_reads.append(read)
    m.caveats.limits[f"races were not looked for in the buffers that {table.name} points to"] = None
    starts = range(0, width, _ADDRESS_BYTES)
    return pack([(at, _ADDRESS_BYTES, _entry(m, read, read.offset + at)) for at in starts], width)


def _entry(m: Machine, read: Access, offset: Poly) -> Pointer:
    place, elements = (read.region, m.path.settled(offset)), read.region.elements
    assert elements and elements.pointee
    if place not in m.objects.pointees:
        key, size = elements.pointee
        m.objects.pointees[place] = Region(
            f"'{key}'", size, _ALIGNMENT, Storage.POINTEE, key, variables=read.variables, table=elements
        )
    return Pointer(m.objects.pointees[place])
