"""Follows a pointer that each iteration turns to a new copy of its object, as `x = x.view(...)` does.

One object stands for the copy that the last iteration made. That is exact while nothing else leads to it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import attrgetter

from verifier.execute.machine import Machine
from verifier.execute.memory.cells import UNTRACKED, take
from verifier.execute.merge import is_same
from verifier.execute.state import State
from verifier.terms.atoms import Variable
from verifier.terms.formulas import FALSE, at_most, equal
from verifier.trace.regions import NULL, Contents, Region, Storage, next_serial
from verifier.trace.values import Either, Int, Pointer, Value, as_int

_KIND = attrgetter("size", "align", "allocator", "space")


@dataclass(eq=False)
class Handle:
    first: Pointer
    contents: Contents  # of its object, as the loop begins
    copy: Region
    is_lost: bool = False  # an iteration leaves something else

    @staticmethod
    def of(entry: State, first: Value) -> Handle | None:
        if not isinstance(first, Pointer) or not (region := object_at(first)):
            return None
        return Handle(first, entry.contents(region).copy(None), replace(region, serial=next_serial()))

    def value(self, state: State, counter: Variable) -> Value:
        """In an arbitrary iteration, which starts in `state`."""
        state.memory[self.copy] = self.contents
        return Either(at_most(counter.poly, 0), self.first, Pointer(UNTRACKED if self.is_lost else self.copy))

    def is_like(self, m: Machine, region: Region) -> bool:
        """Whether that object holds what the first did, on the machine's path."""
        own, other = self.contents, m.state.contents(region)
        if _KIND(region) != _KIND(self.copy):
            return False
        cells = {(at, size) for each in (own, other) for at, (size, _) in each.cells.items()}
        return own.freed is other.freed is FALSE and all(
            _is_equal(m, take(m, own, at, size), take(m, other, at, size), size) for at, size in sorted(cells)
        )


def object_at(value: Value) -> Region | None:
    """The tracked object that it points to the start of, unless that is a global."""
    if not isinstance(value, Pointer) or value.offset != 0:
        return None
    region = value.region
    return (
        region if region.storage is Storage.CELLS and region.initial is None and region is not NULL else None
    )


def _is_equal(m: Machine, a: Value, b: Value, size: int) -> bool:
    if is_same(a, b):
        return True
    if not isinstance(a, Int | int) or not isinstance(b, Int | int):
        return False
    first, second = as_int(a, 8 * size), as_int(b, 8 * size)
    fine = (each.fine for each in second.losses if each not in first.losses)
    return m.shows(equal(first.term, second.term)) and all(map(m.shows, fine))
