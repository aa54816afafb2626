"""What a run knows of its memory objects, whichever path it is on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.ir.module import Module
from verifier.terms.formulas import Formula, at_most, implies, less
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.trace.regions import Region

_DEVICE_HEAP_BYTES = 8 << 20  # until the host sets another limit


class Extreme(NamedTuple):
    """The largest or the smallest of the integers that the caller put in so many bytes."""

    start: Poly
    size: Poly
    value: Poly
    sign: int  # 1 for the largest

    def bounds(self, offset: Poly, element: Poly) -> Formula:
        is_inside = at_most(self.start, offset) & less(offset, self.start + self.size)
        return implies(is_inside, at_most(0, (self.value - element) * self.sign))


@dataclass
class Objects:
    # By side and symbol. The side is False for the host, True for the device, or a module of its own.
    globals: dict[tuple[bool | Module, str], Region] = field(default_factory=dict)
    addresses: dict[Atom, Region] = field(default_factory=dict)  # the bases that have become integers
    written: set[Region] = field(default_factory=set)  # of those that threads share
    indexed_in_loops: set[Region] = field(default_factory=set)  # a loop stores into them by its counter
    opened_to_both: set[Region] = field(default_factory=set)  # host memory that has been registered
    tables: set[Region] = field(default_factory=set)  # allocations in which the host has stored an address
    read_exactly: set[Region] = field(default_factory=set)  # allocations that a load took to be final
    pointees: dict[tuple[Region, Poly], Region] = field(default_factory=dict)  # by table and offset
    extremes: dict[Region, list[Extreme]] = field(default_factory=dict)
    heap_bytes: Poly = field(default_factory=lambda: constant(_DEVICE_HEAP_BYTES))  # on the device
