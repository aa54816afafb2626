"""Operators that pick or rearrange elements: sorts, gathers, repeats and joins."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import torch

from verifier.frontend.triton.numbers import integer, term_of
from verifier.frontend.triton.paths import Explorer, branch, unmodelled
from verifier.frontend.triton.wrappers.factories import computed, copy_into, elements_of, empty
from verifier.frontend.triton.wrappers.layouts import (
    Layout,
    Terms,
    broadcast,
    dense,
    is_known,
    product,
    require,
)
from verifier.frontend.triton.wrappers.operators.reductions import Picked, range_of, somewhere
from verifier.frontend.triton.wrappers.segments import pick_segment
from verifier.frontend.triton.wrappers.storage import Elements
from verifier.frontend.triton.wrappers.tensors import Tensor, model, terms, view_of
from verifier.frontend.triton.wrappers.views import indexed, layout_of
from verifier.terms.atoms import choose, maximum, minimum
from verifier.terms.formulas import at_most, less, within
from verifier.terms.polynomial import ZERO, Poly, total


def _ranked(tensor: Tensor, dim: int, layout: Layout) -> Picked:
    sizes, axis, elements = layout_of(tensor).sizes, layout_of(tensor).axis(dim), elements_of(tensor)
    source: Callable[[Terms], Terms] = partial(somewhere, sizes, [axis], what="the order of a sort")
    values = computed(layout, tensor.dtype, elements and (lambda at: elements(source(at))), [tensor])
    return Picked(values, computed(layout, torch.int64, lambda at: source(at)[axis], [tensor]))


@model("sort")
def _sort(tensor: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> Picked:
    return _ranked(tensor, dim, layout_of(tensor).like())


model("argsort")(lambda *arguments, **options: _sort(*arguments, **options).indices)


@model("topk")
def _topk(tensor: Tensor, k: Any, dim: int = -1, largest: bool = True, sorted: bool = True) -> Picked:
    require(0 <= k <= tensor.size(dim), "k is out of range")
    layout = layout_of(tensor)
    return _ranked(tensor, dim, dense(layout.narrowed(layout.axis(dim), ZERO, term_of(k)).sizes))


def _taken(
    tensor: Tensor, axis: int, sizes: Terms, index: Tensor, source: Callable[[Terms, Poly], Terms]
) -> Tensor:
    """`source` gives the source's index from the result's and from the position on the axis."""
    elements, positions, size = elements_of(tensor), elements_of(index), layout_of(tensor).sizes[axis]
    assert positions

    def element(at: Terms) -> Poly:
        assert elements
        position = positions(at if len(at) == index.ndim else at[axis : axis + index.ndim])
        if not is_known(within(0, position, size - 1)):  # PyTorch checks it on the device
            position = Explorer.current.guess("an index that PyTorch checks", 0, size - 1)
        return elements(source(at, position))

    is_followed = elements and branch(at_most(1, size))
    return computed(dense(sizes), tensor.dtype, element if is_followed else None, [tensor, index])


@model("gather")
def _gather(tensor: Tensor, dim: int, index: Tensor) -> Tensor:
    require(index.ndim == tensor.ndim, "the index has another rank")
    axis, sizes = layout_of(tensor).axis(dim), layout_of(index).sizes
    require(
        all(n == axis or index.size(n) <= tensor.size(n) for n in range(index.ndim)), "the index is larger"
    )
    return _taken(tensor, axis, sizes, index, lambda at, x: (*at[:axis], x, *at[axis + 1 :]))


@model("index_select")
def _index_select(tensor: Tensor, dim: int, index: Tensor) -> Tensor:
    axis, own = layout_of(tensor).axis(dim), layout_of(tensor).sizes
    sizes = (*own[:axis], *layout_of(index).sizes, *own[axis + 1 :])
    return _taken(tensor, axis, sizes, index, lambda at, x: (*at[:axis], x, *at[axis + index.ndim :]))


def _some_of(tensor: Tensor, first: int, count: int, what: str, most: Poly | None = None) -> Tensor:
    """Some axes become one, of any length and with any of their elements."""
    own, elements, axes = layout_of(tensor).sizes, elements_of(tensor), range(first, first + count)
    length = Explorer.current.guess(what, 0, product([own[x] for x in axes]) if most is None else most)

    def source(at: Terms) -> Terms:
        return somewhere(own, axes, (*at[:first], *[ZERO] * count, *at[first + 1 :]), what)

    layout = dense((*own[:first], length, *own[first + count :]))
    return computed(layout, tensor.dtype, elements and (lambda at: elements(source(at))), [tensor])


@model("masked_select")
def _masked_select(tensor: Tensor, mask: Tensor) -> Tensor:
    sizes = map(integer, broadcast(layout_of(tensor).sizes, layout_of(mask).sizes))
    return _some_of(wide := tensor.expand(list(sizes)), 0, wide.ndim, "how many elements a mask selects")


@model("__getitem__")
def _getitem(tensor: Tensor, key: Any) -> Tensor:
    view, tensors = indexed(tensor, key)
    if len(tensors) > 1:
        unmodelled("an index with several tensors")
    for axis, index in tensors.items():
        if not layout_of(view).is_plainly_ordered:
            unmodelled("a tensor as the index of a permuted one")
        if index.dtype is not torch.bool:
            return _index_select(view, axis, index)
        require(index.shape == view.shape[axis : axis + index.ndim], "the mask has another shape")
        return _some_of(view, axis, index.ndim, "how many elements a mask selects")
    return view


@model("scatter_ scatter_add_ index_add_ index_copy_ index_fill_ index_put_")
def _scatter(tensor: Tensor, *_: Any, **__: Any) -> Tensor:
    """Some elements change. So all must have been written."""
    view_of(tensor).read()
    view_of(tensor).write(None)
    return tensor


@model("__setitem__")
def _setitem(tensor: Tensor, key: Any, value: Any) -> None:
    view, tensors = indexed(tensor, key)
    if tensors and not view_of(view).storage.is_written:
        unmodelled("a store by a tensor of indices into a tensor that may be unwritten")
    _scatter(view) if tensors else copy_into(view, value)


@model("repeat_interleave")
def _repeat_interleave(tensor: Tensor, repeats: Any, dim: int | None = None, **_: Any) -> Any:
    tensor = tensor.flatten() if dim is None else tensor
    axis = layout_of(tensor).axis(dim or 0)
    if type(repeats) is Tensor and repeats.numel() == 1:
        require(bool((repeats := repeats.item()) >= 0), "a count is negative")
    if type(repeats) is Tensor:
        most = layout_of(tensor).sizes[axis] * max((range_of(repeats) or (0, 0))[1], 0)
        if tensor.ndim > 1 or tensor.numel() == 0 or not (elements := elements_of(tensor)):
            return _some_of(tensor, axis, 1, "the result of repeat_interleave", most)
        require(repeats.shape == tensor.shape, "there is not one count for each element")
        counts, length = view_of(repeats), Explorer.current.guess("the length of repeat_interleave", 0, most)
        if repeats.numel() == 2:  # an exact case, which can be a witness
            require(min(both := [each.item() for each in repeats]) >= 0, "a count is negative")
            length = term_of(both[0] + both[1])
        picked: Elements = lambda at: elements((pick_segment(counts, at[0]),))  # noqa: E731
        return computed(dense((length,)), tensor.dtype, picked, [tensor, repeats])
    shape = [*tensor.shape[: axis + 1], repeats, *tensor.shape[axis + 1 :]]
    return _packed(tensor.unsqueeze(axis + 1).expand(shape)).flatten(axis, axis + 1)


def _packed(tensor: Tensor) -> Any:
    return tensor.clone(memory_format=torch.contiguous_format)


@model("repeat")
def _repeat(tensor: Tensor, *repeats: Any) -> Any:
    counts = list(map(integer, terms(repeats)))
    require(len(counts) >= tensor.ndim, "too few repeats")
    sizes = [1] * (len(counts) - tensor.ndim) + list(tensor.shape)
    spread = tensor.reshape([x for size in sizes for x in (1, size)])
    wide = spread.expand([x for pair in zip(counts, sizes, strict=True) for x in pair])
    return _packed(wide).view([count * size for count, size in zip(counts, sizes, strict=True)])


@model("flip")
def _flip(tensor: Tensor, *axes: Any, dims: Any = None) -> Tensor:
    layout, elements = layout_of(tensor), elements_of(tensor)
    flipped = [layout.axis(integer(each)) for each in terms(axes if dims is None else dims)]

    def source(at: Terms) -> Terms:
        return tuple(layout.sizes[n] - 1 - x if n in flipped else x for n, x in enumerate(at))

    return computed(layout.like(), tensor.dtype, elements and (lambda at: elements(source(at))), [tensor])


@model("cat concat concatenate")
def _cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    first, axis = tensors[0], layout_of(tensors[0]).axis(dim)
    for each in tensors:
        if each.ndim != first.ndim or (each.ndim > 3 and not layout_of(each).is_plainly_ordered):
            unmodelled("a concatenation of tensors of different ranks, or in another memory format")
        require(
            all(n == axis or each.size(n) == first.size(n) for n in range(first.ndim)), "the sizes differ"
        )
    lengths, parts = (
        [layout_of(each).sizes[axis] for each in tensors],
        [elements_of(each) for each in tensors],
    )
    pieces = [
        (part, size) for part, size in zip(parts, lengths, strict=True) if part and branch(less(0, size))
    ]

    def element(at: Terms) -> Poly:
        found, start = ZERO, ZERO
        for part, size in pieces:
            inner = minimum(maximum(at[axis] - start, 0), size - 1)
            found = choose(at_most(start, at[axis]), part((*at[:axis], inner, *at[axis + 1 :])), found)
            start += size
        return found

    layout = dense(layout_of(first).narrowed(axis, ZERO, total(lengths)).sizes)
    dtype = reduce(torch.promote_types, (each.dtype for each in tensors))
    return computed(layout, dtype, element if all(parts) else None, tensors)


model("stack")(lambda tensors, dim=0: _cat([each.unsqueeze(dim) for each in tensors], dim))


@model("pad")
def _pad(tensor: Tensor, pad: Sequence[Any], mode: str = "constant", value: Any = None) -> Tensor:
    require(len(pad) % 2 == 0 and len(pad) <= 2 * tensor.ndim, "too many paddings")
    if mode != "constant" or not layout_of(tensor).is_plainly_ordered or any(each < 0 for each in pad):
        unmodelled("this form of padding")
    for number in range(len(pad) // 2):
        axis, shape = tensor.ndim - 1 - number, tensor.shape
        before, after = (
            empty((*shape[:axis], size, *shape[axis + 1 :]), dtype=tensor.dtype, device=tensor.device).fill_(
                value or 0
            )
            for size in pad[2 * number : 2 * number + 2]
        )
        tensor = _cat([before, tensor, after], axis)
    return tensor
