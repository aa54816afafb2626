"""The queries of a tensor, and the operators that give another view of its storage."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch

from verifier.frontend.triton.numbers import integer, term_of, unknown_real
from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.paths import Explorer, branch, unmodelled
from verifier.frontend.triton.wrappers import layouts
from verifier.frontend.triton.wrappers.layouts import Layout, inferred, larger, product, require, smaller
from verifier.frontend.triton.wrappers.storage import holds_integers
from verifier.frontend.triton.wrappers.tensors import (
    MODELS,
    PROPERTIES,
    Shape,
    Tensor,
    model,
    number_of,
    terms,
    view_of,
    wrap,
)
from verifier.terms.atoms import ceiling_divide, divide, modulo
from verifier.terms.formulas import at_most, equal, less, within
from verifier.terms.polynomial import ONE, ZERO, Poly, total

_ORDERS = {torch.channels_last: (1, 3, 2, 0), torch.channels_last_3d: (1, 4, 3, 2, 0)}


def layout_of(tensor: Tensor) -> Layout:
    return view_of(tensor).layout


def relaid(tensor: Tensor, layout: Layout) -> Tensor:
    return wrap(view_of(tensor).laid_out(layout))


def order_of(memory_format: Any, rank: int) -> Sequence[int] | None:
    order = _ORDERS.get(memory_format)
    require(order is None or len(order) == rank, "the memory format needs another rank")
    return order


PROPERTIES.update(
    shape=lambda t: Shape(map(integer, layout_of(t).sizes)),
    ndim=lambda t: layout_of(t).rank,
    _version=lambda t: view_of(t).storage.version,
    dtype=lambda t: view_of(t).dtype,
    itemsize=lambda t: view_of(t).dtype.itemsize,
    nbytes=lambda t: t.numel() * t.itemsize,
    device=lambda t: view_of(t).storage.device,
    is_cuda=lambda t: t.device.type == "cuda",
    is_cpu=lambda t: t.device.type == "cpu",
    layout=lambda t: torch.strided,
    data=lambda t: t.detach(),
    T=lambda t: t.permute(*reversed(range(t.ndim))),
    mT=lambda t: t.transpose(-2, -1),
    **dict.fromkeys(("is_xpu", "is_meta", "is_sparse", "is_nested", "is_quantized"), lambda t: False),
)
MODELS.update(
    dim=PROPERTIES["ndim"],
    ndimension=PROPERTIES["ndim"],
    element_size=PROPERTIES["itemsize"],
    is_inference=lambda t: torch.is_inference_mode_enabled(),
    is_floating_point=lambda t: t.dtype.is_floating_point,
    is_complex=lambda t: t.dtype.is_complex,
    get_device=lambda t: 0 if t.is_cuda else -1,
    storage_offset=lambda t: integer(layout_of(t).offset + _slice_start(t)),
    detach=lambda t: relaid(t, layout_of(t)),
    record_stream=lambda t, stream: None,
    view_as=lambda t, other: t.view(other.shape),
    reshape_as=lambda t, other: t.reshape(other.shape),
    expand_as=lambda t, other: t.expand(other.shape),
    t=lambda t: t.transpose(0, -1),
    ravel=lambda t: t.contiguous().view(-1),
)


def _slice_start(tensor: Tensor) -> Poly:
    """A declared tensor with a small alignment stands for a slice."""
    is_slice = view_of(tensor).storage.alignment < 256
    return Explorer.current.guess("where a slice starts", 0, 256 // tensor.itemsize) if is_slice else ZERO


@model("size")
def _size(tensor: Tensor, dim: int | None = None) -> Any:
    require(dim is None or tensor.ndim > 0, "the tensor has no dimensions")
    return tensor.shape if dim is None else tensor.shape[layout_of(tensor).axis(dim)]


@model("stride")
def _stride(tensor: Tensor, dim: int | None = None) -> Any:
    require(dim is None or tensor.ndim > 0, "the tensor has no dimensions")
    strides = tuple(map(integer, layout_of(tensor).strides))
    return strides if dim is None else strides[layout_of(tensor).axis(dim)]


@model("numel nelement")
def _numel(tensor: Tensor) -> Any:
    return integer(layout_of(tensor).count)


@model("__len__")
def _len(tensor: Tensor) -> int:
    return int(tensor.size(0))


@model("is_contiguous")
def _is_contiguous(tensor: Tensor, memory_format: Any = None) -> bool:
    order = _ORDERS.get(memory_format)
    Observations.current.checked |= view_of(tensor).storage.inputs
    return (order is None or len(order) == tensor.ndim) and layout_of(tensor).is_contiguous(order)


@model("data_ptr")
def _data_ptr(tensor: Tensor) -> Any:
    view, storage = view_of(tensor), view_of(tensor).storage
    if branch(equal(view.layout.count, 0)):
        return 0
    if storage.address is None:
        storage.address = Explorer.current.guess("the address of a tensor", 1, 2**48) * storage.alignment
    return integer(storage.address + view.address().offset)


@model("item")
def _item(tensor: Tensor) -> Any:
    view = view_of(tensor)
    require(branch(equal(view.layout.count, 1)), "only a tensor of one element is a number")
    view.read()
    if not holds_integers(view.dtype):
        return unknown_real("what a tensor of floats holds")
    value = view.elements()((ZERO,) * tensor.ndim)
    return branch(~equal(value, 0)) if view.dtype is torch.bool else integer(value)


model("__bool__")(lambda tensor: bool(tensor.item()))
model("__int__ __index__")(lambda tensor: int(tensor.item()))
model("__float__")(lambda tensor: float(tensor.item()))
model("tolist")(lambda tensor: [each.tolist() for each in tensor] if tensor.ndim else tensor.item())


@model("view")
def _view(tensor: Tensor, *shape: Any, size: Any = None, dtype: Any = None) -> Tensor:
    if dtype or (shape and isinstance(shape[0], torch.dtype)):
        return _as_dtype(tensor, dtype or shape[0])
    layout = layout_of(tensor)
    viewed = layout.viewed(inferred(terms(shape if size is None else size), layout.count))
    require(viewed is not None, "the strides allow no such view")
    return relaid(tensor, viewed or layout)


def _as_dtype(tensor: Tensor, dtype: Any) -> Tensor:
    layout, old, new = layout_of(tensor), tensor.itemsize, dtype.itemsize
    if old != new:
        require(layout.rank > 0 and branch(equal(layout.strides[-1], 1)), "the last stride is not 1")
        parts = [each * old for each in (layout.sizes[-1], layout.offset, *layout.strides[:-1])]
        require(all(branch(equal(modulo(each, new), 0)) for each in parts), "the elements do not divide")
        last, offset, *strides = (divide(each, new) for each in parts)
        layout = Layout((*layout.sizes[:-1], last), (*strides, ONE), offset)
    return wrap(replace(view_of(tensor), layout=layout, dtype=dtype))


@model("reshape")
def _reshape(tensor: Tensor, *sizes: Any, shape: Any = None) -> Tensor:
    layout = layout_of(tensor)
    wanted = inferred(terms(sizes if shape is None else shape), layout.count)
    if viewed := layout.viewed(wanted):
        return relaid(tensor, viewed)
    return relaid(tensor.clone(memory_format=torch.contiguous_format), layouts.dense(wanted))


@model("flatten")
def _flatten(tensor: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    layout, shape = layout_of(tensor), tensor.shape
    start, end = layout.axis(start_dim), layout.axis(end_dim) + 1
    return _reshape(tensor, (*shape[:start], integer(product(layout.sizes[start:end])), *shape[end:]))


@model("unflatten")
def _unflatten(tensor: Tensor, dim: int, sizes: Sequence[Any]) -> Tensor:
    layout = layout_of(tensor)
    parts = layouts.dense(inferred(terms(sizes), layout.sizes[axis := layout.axis(dim)]))
    strides = (each * layout.strides[axis] for each in parts.strides)
    return relaid(tensor, layout.spliced(axis, 1, *zip(parts.sizes, strides, strict=True)))


@model("permute")
def _permute(tensor: Tensor, *axes: Any, dims: Any = None) -> Tensor:
    order = [layout_of(tensor).axis(integer(each)) for each in terms(axes if dims is None else dims)]
    require(sorted(order) == list(range(tensor.ndim)), "the dimensions are no permutation")
    return relaid(tensor, layout_of(tensor).permuted(order))


@model("transpose swapaxes swapdims")
def _transpose(tensor: Tensor, dim0: int, dim1: int) -> Tensor:
    a, b = layout_of(tensor).axis(dim0), layout_of(tensor).axis(dim1)
    return _permute(tensor, [{a: b, b: a}.get(axis, axis) for axis in range(tensor.ndim)])


@model("movedim moveaxis")
def _movedim(tensor: Tensor, source: int, destination: int) -> Tensor:
    order = list(range(tensor.ndim))
    order.insert(layout_of(tensor).axis(destination), order.pop(layout_of(tensor).axis(source)))
    return _permute(tensor, order)


@model("unsqueeze")
def _unsqueeze(tensor: Tensor, dim: int) -> Tensor:
    return relaid(tensor, layout_of(tensor).unsqueezed(layout_of(tensor).axis(dim, 1)))


@model("squeeze")
def _squeeze(tensor: Tensor, dim: Any = None) -> Tensor:
    layout = layout_of(tensor)
    axes = range(layout.rank) if dim is None else [layout.axis(integer(each)) for each in terms([dim])]
    kept = [axis for axis, size in enumerate(layout.sizes) if axis not in axes or not branch(equal(size, 1))]
    return relaid(tensor, layout.permuted(kept))


@model("expand broadcast_to")
def _expand(tensor: Tensor, *sizes: Any) -> Tensor:
    return relaid(tensor, layout_of(tensor).expanded(terms(sizes)))


@model("as_strided")
def _as_strided(tensor: Tensor, size: Any, stride: Any, storage_offset: Any = None) -> Tensor:
    view = view_of(tensor)
    offset = view.layout.offset if storage_offset is None else term_of(storage_offset)
    layout = Layout(terms(size), terms(stride), offset)
    require(all(branch(at_most(0, x)) for x in (*layout.sizes, *layout.strides, offset)), "a negative size")
    end = (layout.position([each - 1 for each in layout.sizes]) + 1) * tensor.itemsize
    if not branch(equal(layout.count, 0) | at_most(end, view.storage.size)):
        require(isinstance(view.storage.memory, str), "the view passes the end of the storage")
        unmodelled("a view past the end of a tensor of the spec")
    return relaid(tensor, layout)


def _from_start(index: Any, size: Poly) -> Poly:
    term = term_of(number_of(index))
    return term + size if branch(less(term, 0)) else term


@model("narrow")
def _narrow(tensor: Tensor, dim: int, start: Any, length: Any) -> Tensor:
    layout = layout_of(tensor)
    size = layout.sizes[axis := layout.axis(dim)]
    first, count = _from_start(start, size), term_of(length)
    require(branch(at_most(0, first) & within(0, count, size - first)), "the range passes the dimension")
    return relaid(tensor, layout.narrowed(axis, first, count))


@model("select")
def _select(tensor: Tensor, dim: int, index: Any) -> Tensor:
    require(tensor.ndim > 0, "the tensor has no dimensions")
    layout = layout_of(tensor)
    position = _from_start(index, size := layout.sizes[axis := layout.axis(dim)])
    require(branch(within(0, position, size - 1)), "an index is out of range")
    return relaid(tensor, layout.spliced(axis, 1, moved=position * layout.strides[axis]))


def _sliced(tensor: Tensor, axis: int, part: slice) -> Tensor:
    size, step = layout_of(tensor).sizes[axis], ONE if part.step is None else term_of(part.step)
    require(branch(at_most(1, step)), "the step of a slice is not positive")
    start = ZERO if part.start is None else smaller(larger(_from_start(part.start, size), 0), size)
    stop = size if part.stop is None else smaller(larger(_from_start(part.stop, size), start), size)
    return relaid(tensor, layout_of(tensor).narrowed(axis, start, ceiling_divide(stop - start, step), step))


def indexed(tensor: Tensor, key: Any) -> tuple[Tensor, dict[int, Tensor]]:
    """The view that the plain parts of a key give, and the axes of it that tensors index."""
    parts = list(key) if isinstance(key, tuple) else [key]
    parts = [torch.tensor(x) if isinstance(x, list) else x for x in parts]
    is_mask: Callable[[Any], bool] = lambda x: type(x) is Tensor and x.dtype is torch.bool  # noqa: E731
    taken = sum(x.ndim if is_mask(x) else x is not None and x is not ... for x in parts)
    require(taken <= tensor.ndim, "too many indices")
    spare, axis, tensors = tensor.ndim - taken, 0, {}
    for part in parts:
        if part is None:
            tensor, axis = _unsqueeze(tensor, axis), axis + 1
        elif part is ...:
            axis += spare
        elif isinstance(part, slice):
            tensor, axis = _sliced(tensor, axis, part), axis + 1
        elif isinstance(part, bool):
            unmodelled("a bool as an index")
        elif isinstance(part, torch.Tensor) and (part.ndim or is_mask(part)):
            tensors[axis], axis = part, axis + (part.ndim if is_mask(part) else 1)
        else:
            tensor = _select(tensor, axis, part)
    if tensors and any(isinstance(each, int) for each in parts):
        unmodelled("an index with both tensors and integers")
    return tensor, tensors


@model("unbind")
def _unbind(tensor: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    return tuple(_select(tensor, dim, each) for each in range(tensor.size(dim)))


@model("__iter__")
def _iter(tensor: Tensor) -> Iterator[Tensor]:
    return iter(_unbind(tensor))


@model("split split_with_sizes")
def _split(tensor: Tensor, split_size: Any, dim: int = 0) -> tuple[Tensor, ...]:
    whole = tensor.size(dim)
    if isinstance(split_size, tuple | list):
        require(branch(equal(total(terms(split_size)), term_of(whole))), "the parts do not add up")
        return tuple(_narrow(tensor, dim, sum(split_size[:n]), size) for n, size in enumerate(split_size))
    require(split_size > 0 or whole == 0, "the parts are empty")
    count = 1 if whole == 0 else next((n for n in range(1, 9) if n * split_size >= whole), None)
    count = count or int(-(-whole // split_size))
    return _split(tensor, [*[split_size] * (count - 1), whole - split_size * (count - 1)], dim)


@model("chunk")
def _chunk(tensor: Tensor, chunks: Any, dim: int = 0) -> tuple[Tensor, ...]:
    require(chunks > 0, "no chunks")
    whole = tensor.size(dim)
    return _split(tensor, [0] * chunks if whole == 0 else (whole + chunks - 1) // chunks, dim)
