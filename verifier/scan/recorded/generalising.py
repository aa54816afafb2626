"""From the calls of one entry to drafts. Dimensions that always agree become one size, which stays free."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verifier.record.log import DtypeSeen, ObjectSeen, TensorSeen
from verifier.results import Place
from verifier.scan.draft import Draft, Operand
from verifier.spec.tensors import DEFAULT_MAX_DIM

Arguments = Mapping[str, Any]
Column = tuple[int, ...]  # one number, in each of the calls
_SMALL_FACTORS = range(2, 5)


def _order(tensor: TensorSeen) -> tuple[int, ...]:
    """The axes from the slowest, without those that repeat one element."""
    moving = [axis for axis, size in enumerate(tensor.shape) if size > 1]
    ranked = iter(sorted(moving, key=lambda axis: -tensor.strides[axis]))
    order = (next(ranked) if axis in moving else axis for axis in range(len(tensor.shape)))
    return tuple(axis for axis in order if axis not in moving or tensor.strides[axis])


def _pitches(tensor: TensorSeen) -> dict[int, int]:
    """For each axis along which it is a slice, the size of what it was cut from."""
    found: dict[int, int] = {}
    step = 1
    for inner, outer in itertools.pairwise(reversed(_order(tensor))):
        is_cut = tensor.shape[outer] > 1 and tensor.strides[outer] > step * tensor.shape[inner] > 0
        found |= {inner: tensor.strides[outer] // step} if is_cut else {}
        step *= found.get(inner, max(tensor.shape[inner], 1))
    return found


def form_of(value: Any) -> Hashable:
    """What one spec cannot leave open."""
    if isinstance(value, TensorSeen):
        return len(value.shape), value.dtype, value.device, _order(value), tuple(_pitches(value))
    if isinstance(value, list):
        return tuple(map(form_of, value))
    return type(value).__name__ if type(value) in (int, float) else repr(value)


def groups_of(calls: Sequence[Arguments]) -> list[list[Arguments]]:
    """The calls that one spec can cover, the largest group first."""
    groups: dict[Hashable, list[Arguments]] = {}
    for call in calls:
        groups.setdefault(tuple((name, form_of(value)) for name, value in call.items()), []).append(call)
    return sorted(groups.values(), key=len, reverse=True)


def label_of(group: Sequence[Arguments], groups: Sequence[Sequence[Arguments]]) -> dict[str, int | str]:
    """What tells a group from the others."""
    label: dict[str, int | str] = {}
    for name, value in group[0].items():
        others = [each[0].get(name) for each in groups]
        tensors = [each for each in others if isinstance(each, TensorSeen)]
        if not isinstance(value, TensorSeen):
            is_varied = len(set(map(form_of, others))) > 1
            label |= {name: value.name if isinstance(value, DtypeSeen) else _word(value)} if is_varied else {}
            continue
        label |= {name: "given"} if len(tensors) < len(others) else {}
        label |= {f"{name}.dtype": value.dtype} if len({each.dtype for each in tensors}) > 1 else {}
        label |= {f"{name}.dim": len(value.shape)} if len({len(each.shape) for each in tensors}) > 1 else {}
        is_plain = not _pitches(value) and _order(value) == tuple(range(len(value.shape)))
        label |= (
            {}
            if is_plain
            else {f"{name}.layout": "".join(map(str, _order(value))) + "s" * len(_pitches(value))}
        )
    return label


def _word(value: Any) -> str:
    return type(value).__name__ if type(value) in (int, float, list, ObjectSeen) else str(value)


@dataclass
class Generaliser:
    """Fills in a draft whose operands have a free size for each dimension."""

    draft: Draft
    place: Place
    columns: dict[str, Column] = field(default_factory=dict)  # the values of each size that stays

    def run(self, tensors: Mapping[str, Sequence[TensorSeen]], scalars: Mapping[str, Column]) -> None:
        is_interpreted = self.draft.is_python and all(each[0].device == "cpu" for each in tensors.values())
        for name, seen in tensors.items():
            operand, is_on_host = self.draft.operands[name], seen[0].device == "cpu" and not is_interpreted
            operand.dtype, operand.device = seen[0].dtype, "cpu" if is_on_host else "cuda"
            operand.asked, operand.optional = set(range(len(operand.shape))), operand.optional and False
            self.columns |= {
                size: tuple(x.shape[axis] for x in seen) for axis, size in enumerate(operand.shape)
            }
        for size in list(self.columns):
            if (twin := next(x for x in self.columns if self.columns[x] == self.columns[size])) != size:
                self._define(size, twin)
        for size in list(self.columns):
            if formula := next(self._formulas(self.columns[size], size), None):
                self._define(size, formula)
        for name, column in scalars.items():
            twins = (size for size, each in self.columns.items() if each == column and len(set(column)) > 1)
            if twin := next(twins, ""):
                self.draft.assume.append(f"{name} == {twin}")
                self._need(f"{self.draft.names.get(name, name)} == {self.draft.names[twin]}")
        self.columns |= scalars
        for name, seen in tensors.items():
            self._set_layout(self.draft.operands[name], seen)
            self._set_contents(self.draft.operands[name], seen)

    def _formulas(self, column: Column, size: str) -> Iterator[str]:
        """One value would fit too many, so a formula needs several."""
        others = {x: each for x, each in self.columns.items() if x != size and len(set(each)) > 1}
        for name, each in others.items():
            yield from [f"{name} + 1"] * (column == tuple(x + 1 for x in each))
            yield from (f"{k} * {name}" for k in _SMALL_FACTORS if column == tuple(k * x for x in each))
        for (a, left), (b, right) in itertools.combinations(others.items(), 2):
            yield from [f"{a} * {b}"] * (column == tuple(x * y for x, y in zip(left, right, strict=True)))

    def _define(self, size: str, value: str) -> None:
        draft = self.draft
        if any(size in each.split() and each != size for x in draft.operands.values() for each in x.shape):
            return  # another formula rests on it
        self._need(f"{draft.names[size]} == {' '.join(draft.names.get(x, x) for x in value.split())}")
        for operand in draft.operands.values():
            operand.shape = [value if each == size else each for each in operand.shape]
        draft.free.remove(size)
        draft.positive = [each for each in draft.positive if each != size]
        del self.columns[size]

    def _need(self, condition: str) -> None:
        self.draft.add_need(f"{condition}, as in every recorded call", self.place, condition)

    def _set_layout(self, operand: Operand, seen: Sequence[TensorSeen]) -> None:
        order = _order(seen[0])
        operand.order = None if order == tuple(range(len(operand.shape))) else order
        for axis in _pitches(seen[0]):
            pitch = operand.pitches[axis] = f"{operand.name.strip('_')}_pitch{axis}"
            self.draft.free.append(pitch)
            self.draft.positive.append(pitch)
            self.draft.assume += [f"{operand.shape[axis]} <= {pitch} <= {DEFAULT_MAX_DIM}"]
            self.columns[pitch] = tuple(_pitches(each)[axis] for each in seen)

    def _set_contents(self, operand: Operand, seen: Sequence[TensorSeen]) -> None:
        """A sorted table that ends at a size holds offsets into that. Other indices are inferred."""
        ranges = [each.range for each in seen if each.range and each.is_sorted and each.range[0] >= 0]
        ends = tuple(high for _, high in ranges)
        if size := next((name for name, column in self.columns.items() if column == ends), None):
            operand.ends = ("0", size) if all(low == 0 for low, _ in ranges) else None
            operand.hold_offsets(size)
            span = "from 0 to" if operand.ends else "within 0 and"
            text = f"{operand.name} is sorted, {span} {self.draft.names.get(size, size)}"
            self.draft.add_need(f"{text}, as in every recorded call", self.place)
