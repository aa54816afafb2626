"""Checks on each lane of the interpreter. An overflow is a fault once a live access or a branch uses it."""

import operator
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import triton.language as tl
from triton.runtime.interpreter import TensorHandle

from . import events, memory

_EXACT = {"add": ("+", operator.add), "sub": ("-", operator.sub), "mul": ("*", operator.mul)}
_EXACT["shl"] = "<<", operator.lshift
_DIVISIONS = ("sdiv", "udiv", "srem", "urem")
_RESHAPES = ("expand_dims", "broadcast", "reshape", "trans")
_ASSERTS = {"assert": "a device_assert fails", "assume": "an assumption of the kernel is false"}
# For each access, its mode and the positions of its pointers and its mask.
_ACCESSES = {
    "masked_load": ("read", 0, 1),
    "masked_store": ("write", 0, 2),
    "atomic_rmw": ("update", 1, 3),
    "atomic_cas": ("update", 0, None),
}


def _taint(value: object) -> Any:
    """For each lane, the number of the doubt that its value rests on, or 0."""
    return getattr(value, "taint", None)


class Lanes:
    def __init__(self, builder: Any, watches_races: bool) -> None:
        self._builder, self._watches_races = builder, watches_races
        self._doubts: list[dict[str, Any]] = [{}]
        self._allocations: Sequence[memory.Allocation] = ()
        self._touched: dict[int, dict[str, tuple[int, ...]]] = {}  # by address and mode, the first program
        for method in (each for each in dir(builder) if each.startswith("create_")):
            name, inner = method.removeprefix("create_"), getattr(builder, method)
            setattr(
                builder, method, partial(self._access if name in _ACCESSES else self._compute, name, inner)
            )

    def start(self, allocations: Sequence[memory.Allocation]) -> None:
        self._allocations, self._touched = allocations, {}

    def decides(self, handle: Any) -> Any:
        self._confirm(handle, True)
        return handle.data

    def _here(self) -> dict[str, Any]:
        place = events.place_among(traceback.walk_stack(sys._getframe()))
        return {**place, "block": self._builder.grid_idx, "thread": (0, 0, 0)}

    def _confirm(self, handle: Any, live: Any) -> None:
        if (taint := _taint(handle)) is not None:
            for number in filter(None, np.unique(taint * live)):
                events.fault(**self._doubts[number])

    def _doubt(self, kind: str, lanes: Any, words: Callable[[int], str]) -> Any:
        self._doubts.append({"kind": kind, "message": words(int(np.argmax(lanes))), **self._here()})
        events.fault(**self._doubts[-1], certain=False)
        return lanes * (len(self._doubts) - 1)

    def _compute(self, name: str, inner: Any, *given: Any, **named: Any) -> Any:
        if name in _ASSERTS:
            return None if given[0].data.all() else events.fault("assertion", _ASSERTS[name], **self._here())
        made = inner(*given, **named)
        if not isinstance(made, TensorHandle):
            for handle in (part for each in given if isinstance(each, list) for part in each):
                self._confirm(handle, True)  # the sizes and offsets of a block pointer or a descriptor
            return made
        if made.data.dtype.kind in "iub" and not made.dtype.is_floating():
            taints = [
                x
                for x in (self._changed(name, given, made), *_inherited(name, inner, given))
                if x is not None
            ]
            if taints := [each for each in taints if each.size in (1, made.data.size)]:
                made.taint = np.zeros(made.data.shape, np.int64)
                for each in taints:
                    made.taint = np.where(
                        each.reshape(made.data.shape if each.size > 1 else ()), each, made.taint
                    )
        return made

    def _changed(self, name: str, given: Any, made: Any) -> Any:
        """The lanes in which the machine's result is not the mathematical one."""
        result = made.data
        if name in _DIVISIONS and not given[1].data.all():
            return self._doubt("div-zero", given[1].data == 0, lambda _: "the divisor is zero")
        if (
            name == "int_cast"
            and (source := given[0].data).itemsize > result.itemsize
            and result.dtype != bool
        ):
            if (lanes := source != result).any():
                return self._doubt("narrowing", lanes, lambda n: f"{source.flat[n]} becomes {result.flat[n]}")
        elif name in _EXACT and result.dtype != bool:
            (sign, exact), (a, b) = _EXACT[name], np.broadcast_arrays(given[0].data, given[1].data)
            estimate = a * 2.0**b if name == "shl" else exact(a.astype(float), b.astype(float))
            if (lanes := abs(estimate - result) > 2.0 ** (8 * result.itemsize - 1)).any():
                kind = "overflow" if result.dtype.kind == "i" else "wrap"
                return self._doubt(
                    kind, lanes, lambda n: f"{a.flat[n]} {sign} {b.flat[n]} gives {result.flat[n]}"
                )
        return None

    def _access(self, name: str, inner: Any, *arguments: Any) -> Any:
        given, (mode, at, masked_at) = list(arguments), _ACCESSES[name]
        pointers, mask = given[at], given[masked_at] if masked_at else None
        shape, width = pointers.data.shape, max(pointers.get_element_ty().primitive_bitwidth // 8, 1)
        live = np.broadcast_to(
            mask.data if isinstance(mask, TensorHandle) else True if mask is None else mask, shape
        ).astype(bool)
        self._confirm(mask, True)
        self._confirm(pointers, live)
        if not live.any():
            return inner(*given)
        addresses = pointers.data.astype(np.int64)
        first = int(addresses[live][0])
        owner = min(self._allocations, key=lambda x: max(x.start - first, first + 1 - x.start - x.size))
        offsets = addresses - owner.start
        stray = live & ((offsets < 0) | (offsets > owner.size - width))
        if stray.any():
            what = f"a {'read' if mode == 'read' else 'write'} of {width} bytes at byte {offsets[stray][0]}"
            events.fault("out-of-bounds", f"{what} of {owner.name}, which has {owner.size}", **self._here())
            if not masked_at:
                events.end("stopped")
            given[masked_at] = TensorHandle(live := live & ~stray, tl.int1)
        if (offsets[live] % width).any():
            events.fault(
                "misaligned", f"an access of {width} bytes to {owner.name} is misaligned", **self._here()
            )
        if self._watches_races:
            self._watch(addresses[live], mode, owner.name)
        loaded = inner(*given)
        if mode != "write" and owner.is_poisoned:
            data = np.ascontiguousarray(loaded.data[live]).view(np.uint8).reshape(-1, width)
            if (data == memory.POISON).all(axis=1).any():
                text = f"a read of {owner.name} where nothing was written"
                events.fault("uninitialised", text, certain=False, **self._here())
        return loaded

    def _watch(self, addresses: Any, mode: str, name: str) -> None:
        program = self._builder.grid_idx
        for address in addresses.tolist():
            earlier = self._touched.setdefault(address, {})
            for other_mode, other in earlier.items():
                if other != program and (mode != other_mode or mode == "write"):
                    text = f"program {other} also touches this element of {name}"
                    return events.fault("race", text, certain=False, **self._here())
            earlier.setdefault(mode, program)


def _inherited(name: str, inner: Any, given: Any) -> list[Any]:
    taints = [_taint(each) for each in given]
    if all(each is None for each in taints):
        return []
    if name in _RESHAPES:
        return [inner(TensorHandle(taints[0], tl.int64), *given[1:]).data]
    if name == "select":
        picked = (0 if each is None else each for each in taints[1:])
        return [taints[0], np.where(given[0].data, *picked)]
    if name == "and" and given[0].data.dtype == bool:  # a sound False decides alone
        a, b = (0 if each is None else each for each in taints)
        return [np.where((~given[0].data & (a == 0)) | (~given[1].data & (b == 0)), 0, np.maximum(a, b))]
    return taints
