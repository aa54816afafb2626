"""Runs a wrapper's loop over a range of sizes as one arbitrary iteration.

That is right if no iteration leaves anything for the next but the contents of tensors, which is checked.
One path runs that iteration and ends. The other runs the last, for the names that it sets, and goes on.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple

from verifier.frontend.triton.numbers import integer
from verifier.frontend.triton.paths import Event, Explorer, branch, unmodelled
from verifier.frontend.triton.wrappers.calls import SymbolicRange
from verifier.frontend.triton.wrappers.importer import Snapshot
from verifier.frontend.triton.wrappers.storage import Storage, holds_integers
from verifier.frontend.triton.wrappers.tensors import Tensor, tensors_in, view_of
from verifier.terms.atoms import Variable
from verifier.terms.formulas import at_most, equal, within
from verifier.terms.polynomial import Poly


class Iterations(NamedTuple):
    """Defines the flag on which the paths part. Where it is set, they are the loop's body."""

    counter: Variable
    number: Poly


@dataclass(frozen=True)
class Continue(Event):
    """The end of an iteration."""


def loop(items: Any, carried: str) -> Any:
    frame = sys._getframe(1)
    if type(items) is not SymbolicRange:
        return items
    values = [frame.f_locals.get(name) for name in carried.split()]
    if not all(type(each) is Tensor and not holds_integers(each.dtype) for each in values):
        return items
    return _summarised(items, frame, carried.split())


def _summarised(items: SymbolicRange, frame: FrameType, carried: list[str]) -> Iterator[Any]:
    explorer = Explorer.current
    if not branch(at_most(1, items.count)):
        return
    before = dict(frame.f_locals)
    for tensor in tensors_in(before):
        view_of(tensor).storage.share()
    counter = explorer.fresh((0, items.count.range[1] - 1))
    if branch(equal(explorer.defined(Iterations(counter, items.count), (0, 1)), 1)):
        explorer.learn(within(0, counter.poly, items.count - 1))
        known = list(Storage.made)
        states = [(each.is_shared, each.is_written, each.computed) for each in known]
        for each in known:  # an earlier iteration may have written it
            each.version += 1
        objects = Snapshot([before, frame.f_globals])
        yield items.start + integer(counter.poly) * items.step
        is_kept = states == [(each.is_shared, each.is_written, each.computed) for each in known]
        if (
            objects.changed()
            or not is_kept
            or not all(_is_alike(before[x], frame.f_locals[x]) for x in carried)
        ):
            unmodelled("a loop whose count depends on the sizes, and whose iterations change an object")
        explorer.stop(Continue(explorer.locate()))
    for each in list(Storage.made):
        each.version += 1
    with explorer.repeating():
        yield items.start + integer(items.count - 1) * items.step


def _is_alike(before: Tensor, after: Any) -> bool:
    """The same tensor, or a new one that only PyTorch's operators have seen."""
    if type(after) is not Tensor or after is before:
        return after is before
    old, new = view_of(before), view_of(after)
    is_data = old.storage.is_written and new.storage.is_written and not new.storage.is_shared
    return is_data and (old.layout, old.dtype, old.storage.size) == (new.layout, new.dtype, new.storage.size)
