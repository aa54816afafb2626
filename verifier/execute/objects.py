"""What a run knows of its memory objects, whichever path it is on."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.ir.module import Module
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.trace.regions import Region

_DEVICE_HEAP_BYTES = 8 << 20  # until the host sets another limit


@dataclass
class Objects:
    # By side and symbol. The side is False for the host, True for the device, or a module of its own.
    globals: dict[tuple[bool | Module, str], Region] = field(default_factory=dict)
    addresses: dict[Atom, Region] = field(default_factory=dict)  # the bases that have become integers
    written: set[Region] = field(default_factory=set)  # of those that threads share
    indexed_in_loops: set[Region] = field(default_factory=set)  # a loop stores into them by its counter
    opened_to_both: set[Region] = field(default_factory=set)  # host memory that has been registered
    heap_bytes: Poly = field(default_factory=lambda: constant(_DEVICE_HEAP_BYTES))  # on the device
