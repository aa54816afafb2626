"""New tensors, copies and fills."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

import torch

from verifier.frontend.triton.numbers import term_of
from verifier.frontend.triton.paths import Explorer, branch, unmodelled
from verifier.frontend.triton.wrappers.layouts import Layout, Terms, dense, is_known, require
from verifier.frontend.triton.wrappers.storage import Elements, allocate, holds_integers, limits_of, zeros
from verifier.frontend.triton.wrappers.tensors import MODELS, Tensor, model, number_of, terms, view_of, wrap
from verifier.frontend.triton.wrappers.views import layout_of, order_of
from verifier.terms.atoms import ceiling_divide, choose
from verifier.terms.formulas import at_most, equal, within
from verifier.terms.polynomial import ONE, Poly, constant

GPU, CPU = torch.device("cuda", 0), torch.device("cpu")
_IDLE = ("requires_grad", "pin_memory", "generator", "layout", "non_blocking")
_CASTS = {"float": "float32", "double": "float64", "half": "float16", "long": "int64", "int": "int32"}
_CASTS |= {"short": "int16", "char": "int8", "byte": "uint8", "bool": "bool", "bfloat16": "bfloat16"}


def device_of(device: Any) -> Any:
    kind = "cuda" if isinstance(device, int) else torch.device(device or "cpu").type
    return GPU if kind == "cuda" else CPU if kind == "cpu" else unmodelled(f"a tensor on the device '{kind}'")


def fitted(value: Poly, dtype: Any) -> Poly:
    """The value as an element. One that may wrap is a guess."""
    if dtype is torch.bool:
        return choose(equal(value, 0), 0, 1)
    fits = is_known(within(limits_of(dtype)[0], value, limits_of(dtype)[1]))
    return value if fits else Explorer.current.guess("an element that may have wrapped", *limits_of(dtype))


def computed(layout: Layout, dtype: Any, elements: Elements | None, sources: Iterable[Tensor]) -> Tensor:
    """The result of an operator that reads all of its sources."""
    views = [view_of(each) for each in sources]
    for each in views:
        each.read()
    view = allocate(layout, dtype, GPU if any(each.storage.device == GPU for each in views) else CPU)
    view.storage.inputs = frozenset().union(*(each.storage.inputs for each in views))
    if elements and elements is not zeros and holds_integers(dtype) and not layout.sizes:
        value = fitted(elements(()), dtype)  # at once, so that each use gets the same
        view.write(lambda _: value)
    elif elements and elements is not zeros and holds_integers(dtype):
        view.write(lambda index: fitted(elements(index), dtype))
    else:
        view.write(zeros if elements is zeros else None)
    return wrap(view)


def elements_of(value: Any, sizes: Terms | None = None) -> Elements | None:
    """Of a tensor or a number, broadcast to these sizes. None for floats."""
    if type(value) is not Tensor:
        if type(value) in (int, float, bool) and value == 0:
            return zeros
        return (lambda _: term_of(value)) if isinstance(value, int) else None
    view = view_of(value)
    view = view if sizes is None else view.laid_out(view.layout.expanded(sizes))
    return view.elements() if holds_integers(view.dtype) else None


def _new(layout: Layout, dtype: Any, device: Any, span: Poly | None = None, **options: Any) -> Tensor:
    if unknown := [name for name, value in options.items() if name not in _IDLE and value is not None]:
        unmodelled(f"the argument '{unknown[0]}' of a new tensor")
    require(all(branch(at_most(0, size)) for size in layout.sizes), "a size is negative")
    dtype = {int: torch.int64, float: torch.float64, bool: torch.bool}.get(dtype, dtype)
    return wrap(allocate(layout, dtype or torch.get_default_dtype(), device_of(device), span))


@model("empty")
def empty(*sizes: Any, size: Any = None, dtype: Any = None, device: Any = None, **options: Any) -> Tensor:
    shape = terms(sizes if size is None else size)
    return _new(
        dense(shape, order_of(options.pop("memory_format", None), len(shape))), dtype, device, **options
    )


@model("empty_like")
def _empty_like(tensor: Tensor, *, dtype: Any = None, device: Any = None, **options: Any) -> Tensor:
    layout, format = layout_of(tensor), options.pop("memory_format", None) or torch.preserve_format
    is_kept = format is torch.preserve_format
    layout = layout.like() if is_kept else dense(layout.sizes, order_of(format, layout.rank))
    return _new(layout, dtype or tensor.dtype, tensor.device if device is None else device, **options)


@model("empty_strided")
def _empty_strided(
    size: Any, stride: Any, *, dtype: Any = None, device: Any = None, **options: Any
) -> Tensor:
    layout = Layout(terms(size), terms(stride))
    require(all(branch(at_most(0, each)) for each in layout.strides), "a stride is negative")
    last = layout.position([each - 1 for each in layout.sizes])
    return _new(
        layout, dtype, device, layout.count if branch(equal(layout.count, 0)) else last + 1, **options
    )


@model("fill_")
def _fill(tensor: Tensor, value: Any) -> Tensor:
    elements, dtype = elements_of(number_of(value)), tensor.dtype
    is_plain = elements in (None, zeros) or not holds_integers(dtype)
    view_of(tensor).write(elements if is_plain else lambda at: fitted(elements(at), dtype))  # type: ignore[misc]
    return tensor


def _dtype_for(values: Iterable[Any]) -> Any:
    kinds = {float if isinstance(x, float) else bool if isinstance(x, bool) else int for x in values}
    return torch.bool if kinds == {bool} else torch.int64 if kinds and float not in kinds else None


@model("full")
def _full(size: Any, fill_value: Any, *, dtype: Any = None, **options: Any) -> Tensor:
    return _fill(empty(size, dtype=dtype or _dtype_for([number_of(fill_value)]), **options), fill_value)


@model("full_like")
def _full_like(tensor: Tensor, fill_value: Any, **options: Any) -> Tensor:
    return _fill(_empty_like(tensor, **options), fill_value)


def _filled(make: Callable[..., Tensor], value: Any, *arguments: Any, **options: Any) -> Tensor:
    return _fill(make(*arguments, **options), value)


def _beside(name: str, tensor: Tensor, *arguments: Any, dtype: Any = None, **options: Any) -> Any:
    return MODELS[name](*arguments, dtype=dtype or tensor.dtype, **{"device": tensor.device} | options)


for _name, _value in {"zeros": 0, "ones": 1, "rand": 0.5, "randn": 0.5}.items():
    MODELS[_name] = partial(_filled, empty, _value)
    MODELS[f"{_name}_like"] = partial(_filled, _empty_like, _value)
for _name in ("empty", "zeros", "ones", "full", "tensor", "empty_strided"):
    MODELS[f"new_{_name}"] = partial(_beside, _name)
model("zero_")(lambda tensor: _fill(tensor, 0))
model("uniform_ normal_ exponential_ bernoulli_")(lambda tensor, *_, **__: _fill(tensor, 0.5))


def _generated(tensor: Tensor, elements: Elements) -> Tensor:
    dtype = tensor.dtype
    view_of(tensor).write((lambda at: fitted(elements(at), dtype)) if holds_integers(dtype) else None)
    return tensor


@model("arange")
def _arange(*bounds: Any, dtype: Any = None, **options: Any) -> Tensor:
    given = [*map(number_of, bounds), *(options.pop(x) for x in ("start", "end", "step") if x in options)]
    if not all(isinstance(each, int) for each in given):
        unmodelled("torch.arange of floats")
    start, end, step = terms([0, *given, 1] if len(given) == 1 else [*given, 1][:3])
    sign = 1 if branch(at_most(1, step)) else -1
    require(
        branch(at_most(1, step * sign) & at_most(0, (end - start) * sign)), "the bounds and the step differ"
    )
    layout = dense([ceiling_divide((end - start) * sign, step * sign)])
    tensor = _new(layout, dtype or torch.int64, options.pop("device", None), **options)
    return _generated(tensor, lambda index: start + index[0] * step)


@model("randint")
def _randint(*arguments: Any, dtype: Any = None, **options: Any) -> Tensor:
    given = [*arguments, *(options.pop(x) for x in ("low", "high", "size") if x in options)]
    low, high = terms([0, *given[:-1]][-2:])
    require(branch(at_most(low + 1, high)), "the range is empty")
    tensor = empty(given[-1], dtype=dtype or torch.int64, **options)
    return _generated(tensor, lambda _: Explorer.current.guess("a random number", low, high - 1))


@model("randperm")
def _randperm(count: Any, *, dtype: Any = None, **options: Any) -> Tensor:
    tensor = empty(count, dtype=dtype or torch.int64, **options)
    return _generated(tensor, lambda _: Explorer.current.guess("a random number", 0, term_of(count) - 1))


@model("tensor as_tensor")
def _tensor(data: Any, dtype: Any = None, device: Any = None, **options: Any) -> Tensor:
    if type(data) is Tensor:
        return _to(data, dtype=dtype, device=device)
    shape, items = [], [data]
    while items and all(isinstance(each, list | tuple) for each in items):
        require(len({len(each) for each in items}) == 1, "the rows differ in length")
        shape.append(len(items[0]))
        items = [item for each in items for item in each]
    items = list(map(number_of, items))
    if not all(isinstance(each, int | float) for each in items):
        unmodelled("a tensor that is made of other objects than numbers")
    tensor = empty(shape, dtype=dtype or _dtype_for(items), device=device, **options)
    if not items or not all(isinstance(each, int) for each in items):
        return _fill(tensor, 0.5)

    def element(index: Terms) -> Poly:
        position, (*earlier, last) = layout_of(tensor).position(index), terms([items])
        return reduce(lambda rest, x: choose(equal(position, x[0]), x[1], rest), enumerate(earlier), last)

    return _generated(tensor, element)


@model("copy_")
def copy_into(tensor: Tensor, source: Any, non_blocking: bool = False) -> Tensor:
    if type(source) is not Tensor:
        return _fill(tensor, source)
    while source.ndim > tensor.ndim and source.shape[0] == 1:
        source = source[0]
    layout_of(source).expanded(sizes := layout_of(tensor).sizes)
    view_of(source).read()
    if elements := elements_of(source, sizes):
        return _generated(tensor, elements)
    view_of(tensor).write(None)
    return tensor


def _copy(tensor: Tensor, **options: Any) -> Tensor:
    made = copy_into(_empty_like(tensor, **options), tensor)
    view_of(made).storage.inputs = view_of(tensor).storage.inputs
    return made


model("clone")(_copy)


@model("contiguous")
def _contiguous(tensor: Tensor, memory_format: Any = torch.contiguous_format) -> Tensor:
    return tensor if tensor.is_contiguous(memory_format) else _copy(tensor, memory_format=memory_format)


@model("to type type_as")
def _to(tensor: Tensor, *targets: Any, dtype: Any = None, device: Any = None, **options: Any) -> Tensor:
    for each in targets:
        if isinstance(each, torch.Tensor):
            dtype, device = each.dtype, each.device
        elif isinstance(each, torch.dtype):
            dtype = each
        elif not isinstance(each, bool) and each is not None:
            device = each
    dtype, device = dtype or tensor.dtype, tensor.device if device is None else device_of(device)
    format = options.get("memory_format")
    is_same = (dtype, device) == (tensor.dtype, tensor.device) and not options.pop("copy", False)
    if is_same and format not in (None, torch.preserve_format) and not tensor.is_contiguous(format):
        unmodelled("Tensor.to with another memory format")
    return tensor if is_same else _copy(tensor, dtype=dtype, device=device, **options)


for _name, _dtype in _CASTS.items():
    MODELS[_name] = partial(_to, dtype=getattr(torch, _dtype))
MODELS["cpu"], MODELS["cuda"] = partial(_to, device=CPU), partial(_to, device=GPU)


@model("eye")
def _eye(n: Any, m: Any = None, **options: Any) -> Tensor:
    tensor = empty(n, n if m is None else m, **options)
    return _generated(tensor, lambda at: choose(equal(at[0], at[1]), ONE, constant(0)))
