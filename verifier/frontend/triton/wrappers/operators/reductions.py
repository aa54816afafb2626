"""Operators along axes: sums, extremes and running sums."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from typing import Any

import torch

from verifier.frontend.triton.numbers import integer
from verifier.frontend.triton.paths import Explorer, branch
from verifier.frontend.triton.wrappers.factories import computed, elements_of
from verifier.frontend.triton.wrappers.layouts import (
    Terms,
    dense,
    is_known,
    product,
    require,
)
from verifier.frontend.triton.wrappers.operators.elementwise import elementwise, into
from verifier.frontend.triton.wrappers.segments import running_sum
from verifier.frontend.triton.wrappers.storage import Elements, holds_integers
from verifier.frontend.triton.wrappers.tensors import MODELS, Tensor, model, terms, view_of
from verifier.frontend.triton.wrappers.views import layout_of
from verifier.terms.formulas import TRUE, at_most, equal
from verifier.terms.polynomial import ONE, ZERO, Poly, Range

Picked = namedtuple("Picked", ["values", "indices"])


def _axes(tensor: Tensor, dim: Any) -> list[int]:
    listed = (
        [] if dim is None or not tensor.ndim else [layout_of(tensor).axis(integer(x)) for x in terms([dim])]
    )
    return sorted(listed) or list(range(tensor.ndim))


def somewhere(sizes: Terms, axes: Iterable[int], index: Terms, what: str) -> Terms:
    """The index, with any position on some axes."""
    guesses = {axis: Explorer.current.guess(what, 0, sizes[axis] - 1) for axis in axes}
    return tuple(guesses.get(axis, each) for axis, each in enumerate(index))


def _reduced(
    tensor: Tensor, axes: Sequence[int], keepdim: bool, dtype: Any, elements: Elements | None
) -> Tensor:
    """`elements` takes an index of the source's rank."""
    kept = [ONE if axis in axes else size for axis, size in enumerate(layout_of(tensor).sizes)]
    result = computed(
        dense([x for n, x in enumerate(kept) if n not in axes]), dtype, _unkept(elements, axes), [tensor]
    )
    return result.view([integer(each) for each in kept]) if keepdim else result


def _unkept(elements: Elements | None, axes: Sequence[int]) -> Elements | None:
    def element(index: Terms) -> Poly:
        assert elements
        return elements(reduce(lambda found, axis: (*found[:axis], ZERO, *found[axis:]), axes, index))

    return elements and element


def range_of(tensor: Tensor) -> Range | None:
    """Of the integers in it."""
    elements, sizes, explorer = elements_of(tensor), layout_of(tensor).sizes, Explorer.current
    if elements is None:
        return None
    with explorer.collecting(TRUE):
        if is_known(equal(product(sizes), 0)):
            return 0, 0
        return explorer.path.range(elements(somewhere(sizes, range(len(sizes)), sizes, "")))


def _sums(tensor: Tensor, axes: Sequence[int]) -> Elements | None:
    bounds, count = range_of(tensor), product([layout_of(tensor).sizes[axis] for axis in axes])
    if bounds is None:
        return None
    return lambda _: Explorer.current.guess("a sum", count * min(bounds[0], 0), count * max(bounds[1], 0))


def _total(name: str, tensor: Tensor, dim: Any = None, keepdim: bool = False, **options: Any) -> Tensor:
    axes, out = _axes(tensor, options.pop("axis", dim)), options.pop("out", None)
    dtype = options.get("dtype") or (torch.int64 if holds_integers(tensor.dtype) else tensor.dtype)
    return into(out, _reduced(tensor, axes, keepdim, dtype, _sums(tensor, axes) if name == "sum" else None))


def _pick(tensor: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    """The greatest or the least element is one of them."""
    axes, sizes, elements = _axes(tensor, dim), layout_of(tensor).sizes, elements_of(tensor)
    require(all(branch(at_most(1, sizes[axis])) for axis in axes), "a reduction of no elements")
    picked = elements and (lambda at: elements(somewhere(sizes, axes, at, "which element is the extreme")))
    return _reduced(tensor, axes, keepdim, tensor.dtype, picked)


@model("argmax argmin")
def _position(tensor: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    axes = _axes(tensor, dim)
    count = product([layout_of(tensor).sizes[axis] for axis in axes])
    require(branch(at_most(1, count)), "a reduction of no elements")
    return _reduced(
        tensor, axes, keepdim, torch.int64, lambda _: Explorer.current.guess("a position", 0, count - 1)
    )


def _extreme(name: str, tensor: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
    if type(dim) is Tensor:
        return elementwise(f"{name}imum", tensor, dim)
    return (
        _pick(tensor) if dim is None else Picked(_pick(tensor, dim, keepdim), _position(tensor, dim, keepdim))
    )


def _quantified(if_empty: bool, tensor: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    axes = _axes(tensor, dim)
    if any(branch(equal(layout_of(tensor).sizes[axis], 0)) for axis in axes):
        return _reduced(tensor, axes, keepdim, torch.bool, elements_of(if_empty))
    return _pick(tensor.to(torch.bool), dim, keepdim)


for _name in ("sum", "mean", "prod", "logsumexp", "count_nonzero"):
    MODELS[_name] = partial(_total, _name)
for _name in ("var", "std"):
    MODELS[_name] = lambda t, dim=None, *, keepdim=False, **_: _total("var", t, dim, keepdim)
MODELS.update(amax=_pick, amin=_pick, max=partial(_extreme, "max"), min=partial(_extreme, "min"))
MODELS.update(all=partial(_quantified, True), any=partial(_quantified, False))
model("norm")(lambda t, p=2, dim=None, keepdim=False, **options: _total("norm", t, dim, keepdim, **options))


@model("softmax log_softmax cumprod logcumsumexp")
def _along(tensor: Tensor, dim: int, dtype: Any = None) -> Tensor:
    return computed(dense(layout_of(tensor).sizes), dtype or tensor.dtype, None, [tensor])


@model("cumsum")
def _cumsum(tensor: Tensor, dim: int, dtype: Any = None, out: Tensor | None = None) -> Tensor:
    dtype = dtype or (torch.int64 if holds_integers(tensor.dtype) else tensor.dtype)
    sums, view = _sums(tensor, _axes(tensor, dim)), view_of(tensor)
    version = view.storage.version
    elements = sums and (lambda at: running_sum(view, version, at[0], sums(at)) if len(at) == 1 else sums(at))
    return into(out, computed(dense(view.layout.sizes), dtype, elements, [tensor]))


@model("diff")
def _diff(tensor: Tensor, n: int = 1, dim: int = -1) -> Tensor:
    for _ in range(n):
        length = tensor.size(dim) - 1
        tensor = tensor.narrow(dim, 1, length) - tensor.narrow(dim, 0, length) if length >= 0 else tensor
    return tensor
