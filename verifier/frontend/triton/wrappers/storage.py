"""The memory behind tensors, and what is known of the integers in it.

The engine hears of an allocation only once a kernel or the caller can see it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import torch

from verifier.frontend.triton.paths import Event, Explorer
from verifier.frontend.triton.wrappers.events import (
    Address,
    Allocate,
    Fill,
    Load,
    Memory,
    Read,
    Repeat,
    Scalar,
    Store,
)
from verifier.frontend.triton.wrappers.layouts import Layout, Terms, is_known
from verifier.terms.formulas import TRUE, Formula, within
from verifier.terms.polynomial import ONE, ZERO, Poly, Range

Elements = Callable[[Terms], Poly]  # the integer at an index. It never branches


def holds_integers(dtype: Any) -> bool:
    return not dtype.is_floating_point and not dtype.is_complex


def limits_of(dtype: Any) -> Range:
    return (0, 1) if dtype is torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)


def anything(dtype: Any, what: str) -> Elements:
    return lambda _: Explorer.current.guess(what, *limits_of(dtype))


def zeros(index: Terms) -> Poly:
    return ZERO


@dataclass(eq=False)
class Storage:
    memory: Memory
    layout: Layout  # of the tensor that it was made for
    dtype: Any
    device: Any
    size: Poly  # in bytes
    is_shared: bool = False  # the engine knows it
    is_written: bool = False  # surely, and all of it
    computed: Elements | None = None  # until it is shared
    promise: Callable[[Poly], Formula] = lambda value: TRUE  # what the spec says of each element
    is_owed: bool = False  # the spec asks that it be written or read
    alignment: int = 256
    address: Poly | None = None
    inputs: frozenset[str] = frozenset()  # it requires a gradient if one of these does
    version: int = 0
    picks: list[Any] = field(default_factory=list)  # where it holds the lengths of segments
    place: Any = field(default_factory=lambda: Explorer.current.locate())
    made: ClassVar[list[Storage]] = []  # on this path

    def __post_init__(self) -> None:
        Storage.made.append(self)

    def share(self) -> None:
        if not self.is_shared:
            assert isinstance(self.memory, int)
            Explorer.current.add(Allocate(self.place, self.memory, self.size))
            self.is_shared = True
            if self.is_written:
                View(self, self.layout, self.dtype).emit_write(self.computed)


@dataclass(frozen=True)
class View:
    storage: Storage
    layout: Layout
    dtype: Any

    def laid_out(self, layout: Layout) -> View:
        return replace(self, layout=layout)

    def address(self, index: Sequence[Poly] | None = None) -> Address:
        position = self.layout.offset if index is None else self.layout.position(index)
        return Address(self.storage.memory, position * self.dtype.itemsize)

    @property
    def is_whole(self) -> bool:
        size = self.layout.count * self.dtype.itemsize
        return self.layout.is_plainly_dense and is_known(within(size, self.storage.size, size))

    def elements(self) -> Elements:
        """What it holds now. If it is written before this is called, the answer is a guess."""
        storage, layout, version = self.storage, self.layout, self.storage.version
        unknown = anything(self.dtype, "what a tensor holds")
        if not holds_integers(self.dtype):
            return zeros  # no caller relies on these
        if not storage.is_shared:
            computed, own = storage.computed if storage.dtype is self.dtype else None, storage.layout
            if computed is None or computed is zeros or layout == own:
                return computed or unknown
            return lambda index: computed(own.index_at(layout.position(index)))

        def load(index: Terms) -> Poly:
            if storage.version != version:
                return unknown(index)
            explorer, bounds = Explorer.current, limits_of(self.dtype)
            variable, type = explorer.fresh(bounds), f"i{8 * self.dtype.itemsize}"
            explorer.add(Load(explorer.locate(), variable, self.address(index), type, bounds[0] < 0))
            explorer.learn(storage.promise(variable.poly) if storage.dtype is self.dtype else TRUE)
            return variable.poly

        return load

    def read(self) -> None:
        """An operator of PyTorch uses every element."""
        if self.storage.is_owed or not self.storage.is_written:
            self.storage.share()
            self._in_spans(lambda start, size: Read(Explorer.current.locate(), start, size))

    def write(self, elements: Elements | None) -> None:
        """None stands for values that are not computed."""
        storage = self.storage
        if not storage.is_shared and self.is_whole:
            storage.layout, storage.dtype = self.layout, self.dtype
            storage.computed, storage.is_written = elements, True
            storage.version += 1
        elif storage.is_owed or not storage.is_written or holds_integers(storage.dtype) or storage.is_shared:
            storage.share()
            self.emit_write(elements)
            storage.version += 1

    def emit_write(self, elements: Elements | None) -> None:
        place = Explorer.current.locate()
        if elements is None or elements is zeros or not holds_integers(self.dtype):
            self._in_spans(lambda start, size: Fill(place, start, size, elements is zeros))
            return
        type, is_signed = f"i{8 * self.dtype.itemsize}", limits_of(self.dtype)[0] < 0
        _for_each(
            self.layout.sizes,
            lambda at: Store(place, self.address(at), Scalar(elements(at), type, is_signed)),
        )

    def _in_spans(self, event: Callable[[Address, Poly], Event]) -> None:
        """One event for each run of elements with no gap."""
        sizes, strides = self.layout.sizes, self.layout.strides
        outer = next(n for n in range(len(sizes) + 1) if Layout(sizes[n:], strides[n:]).is_plainly_dense)
        size, rest = Layout(sizes[outer:], ()).count * self.dtype.itemsize, (ZERO,) * (len(sizes) - outer)
        _for_each(sizes[:outer], lambda index: event(self.address(index + rest), size))


def _for_each(sizes: Terms, event: Callable[[Terms], Event], index: Terms = ()) -> None:
    explorer = Explorer.current
    if not sizes:
        explorer.add(event(index))
    elif sizes[0] is ONE:
        _for_each(sizes[1:], event, (*index, ZERO))
    else:
        counter = explorer.fresh((0, max(sizes[0].range[1] - 1, 0)))
        with explorer.collecting(within(0, counter.poly, sizes[0] - 1)) as body:
            _for_each(sizes[1:], event, (*index, counter.poly))
        explorer.add(Repeat(explorer.locate(), counter, sizes[0], tuple(body)))


def allocate(layout: Layout, dtype: Any, device: Any, count: Poly | None = None) -> View:
    """A new tensor that nothing has written. `count` is its span, if that has gaps."""
    size = (layout.count if count is None else count) * dtype.itemsize
    return View(Storage(Explorer.current.next_number(), layout, dtype, device, size), layout, dtype)
