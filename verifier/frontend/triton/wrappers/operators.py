"""PyTorch's operators. A result has its real sizes, strides and dtype; only integers are followed."""

from __future__ import annotations

import operator
from collections import namedtuple
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any

import torch

from verifier.frontend.triton.numbers import Real, Size, integer, relation, term_of
from verifier.frontend.triton.observations import Observations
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
from verifier.frontend.triton.wrappers.segments import pick_segment, running_sum
from verifier.frontend.triton.wrappers.storage import Elements, holds_integers
from verifier.frontend.triton.wrappers.tensors import MODELS, Tensor, model, tensors_in, terms, view_of
from verifier.frontend.triton.wrappers.views import indexed, layout_of
from verifier.terms.atoms import choose, divide, maximum, minimum, modulo
from verifier.terms.formulas import TRUE, at_most, equal, less, within
from verifier.terms.polynomial import ONE, ZERO, Poly, Range, total

Picked = namedtuple("Picked", ["values", "indices"])
_Formula = Callable[..., Poly | None]

_ON_FLOATS = (
    "exp exp2 expm1 log log2 log1p sqrt rsqrt reciprocal sin cos tanh sigmoid logsigmoid silu gelu softplus"
    " erf floor ceil round trunc sign pow true_divide isnan isinf isfinite isneginf nan_to_num lerp addcmul"
    " addcdiv elu leaky_relu bitwise_xor bitwise_left_shift bitwise_right_shift fmod"
)
_SYMBOLS = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "true_divide", "floordiv": "floor_divide"}
_SYMBOLS |= {"mod": "remainder", "pow": "pow", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"}
_SYMBOLS |= {"lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift"}


def _if_positive(operation: Callable[[Poly, Poly], Poly]) -> _Formula:
    return lambda a, b: operation(a, b) if is_known(at_most(1, b)) else None


def _on_flags(operation: Callable[[Poly, Poly], Poly]) -> _Formula:
    return lambda a, b: operation(a, b) if is_known(within(0, a, 1) & within(0, b, 1)) else None


def _flag(value: Poly) -> Poly:
    return choose(equal(value, 0), 0, 1)


_FORMULAS: dict[str, _Formula] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "square": lambda a: a * a,
    "abs": lambda a: maximum(a, -a),
    "relu": lambda a: maximum(a, 0),
    "maximum": maximum,
    "minimum": minimum,
    "floor_divide": _if_positive(divide),
    "remainder": _if_positive(modulo),
    "bitwise_and": _on_flags(minimum),
    "bitwise_or": _on_flags(maximum),
    "logical_and": lambda a, b: minimum(_flag(a), _flag(b)),
    "logical_or": lambda a, b: maximum(_flag(a), _flag(b)),
    "logical_not": lambda a: 1 - _flag(a),
    "where": lambda condition, a, b: choose(equal(condition, 0), b, a),
    **{
        name: lambda a, b, name=name: choose(relation(name, a, b), 1, 0)
        for name in ("eq", "ne", "lt", "le", "gt", "ge")
    },
}


def _sample(value: Any) -> Any:
    """A real value of the same type."""
    if type(value) is Tensor:
        return torch.ones((1,) * min(value.ndim, 1), dtype=value.dtype)
    return 1 if type(value) is Size else 1.0 if type(value) is Real else value


def _dtype_of(name: str, *operands: Any, **options: Any) -> Any:
    """PyTorch itself says how types combine."""
    function = getattr(torch, name, None) or getattr(torch.nn.functional, name)
    samples = list(map(_sample, operands))
    samples[0] = samples[0] if isinstance(samples[0], torch.Tensor) else torch.tensor(samples[0])
    return function(*samples, **{key: _sample(value) for key, value in options.items()}).dtype


def _result_layout(tensors: Sequence[Tensor]) -> Layout:
    found = [layout_of(each) for each in tensors]
    sizes = broadcast(*(each.sizes for each in found))
    if all(each.is_plainly_ordered for each in found):
        return dense(sizes)
    leading = next(each for each in found if each.rank)
    if leading.sizes != sizes or ZERO in leading.strides:
        unmodelled("the strides of an operator's result, whose operands are laid out differently")
    return leading.like()


def _into(out: Tensor | None, result: Tensor) -> Tensor:
    if out is not None and out.shape != result.shape:
        unmodelled("an operator whose `out` has another shape")
    return result if out is None else copy_into(out, result)


def _elementwise(name: str, *operands: Any, out: Tensor | None = None, **options: Any) -> Tensor:
    if options.pop("inplace", False):
        out = operands[0]
    tensors = list(tensors_in([operands, options]))
    layout, dtype = _result_layout(tensors), _dtype_of(name, *operands, **options)
    parts, formula = [elements_of(each, layout.sizes) for each in operands], _FORMULAS.get(name)
    is_followed = formula and not options and all(parts) and holds_integers(dtype)

    def element(index: Terms) -> Poly:
        assert formula
        found = formula(*(each(index) for each in parts if each))
        return Explorer.current.guess(f"the result of {name}", -(2**64), 2**64) if found is None else found

    return _into(out, computed(layout, dtype, element if is_followed else None, tensors))


def _in_place(name: str, tensor: Tensor, *operands: Any, **options: Any) -> Tensor:
    return copy_into(tensor, MODELS[name](tensor, *operands, **options))


@model("div divide")
def _div(a: Any, b: Any, *, rounding_mode: str | None = None, **options: Any) -> Tensor:
    if rounding_mode == "trunc":
        return _elementwise("div", a, b, rounding_mode=rounding_mode, **options)
    return _elementwise("floor_divide" if rounding_mode else "true_divide", a, b, **options)


@model("clamp clip")
def _clamp(tensor: Tensor, min: Any = None, max: Any = None) -> Tensor:
    for bound, is_beyond in ((min, operator.lt), (max, operator.gt)):
        tensor = tensor if bound is None else _elementwise("where", is_beyond(tensor, bound), bound, tensor)
    return tensor


for _name in (*_FORMULAS, *_ON_FLOATS.split()):
    MODELS[_name] = partial(_elementwise, _name)
MODELS.update(
    clamp_min=lambda tensor, min: _clamp(tensor, min=min),
    clamp_max=lambda tensor, max: _clamp(tensor, max=max),
    masked_fill=lambda t, mask, value: _elementwise("where", mask, value, t).to(t.dtype),
    bitwise_not=lambda t: _elementwise("logical_not", t) if t.dtype is torch.bool else -1 - t,
    tril=lambda t, diagonal=0: computed(dense(layout_of(t).sizes), t.dtype, None, [t]),
    dropout=lambda t, *_, **__: t * 1.0,
)
MODELS["triu"] = MODELS["tril"]
for _name in (
    *_FORMULAS,
    *_ON_FLOATS.split(),
    "div",
    "clamp",
    "clamp_min",
    "clamp_max",
    "masked_fill",
    "tril",
):
    MODELS[f"{_name}_"] = partial(_in_place, _name)
for _symbol, _name in _SYMBOLS.items():
    model(f"__{_symbol}__")(lambda a, b, name=_name: _elementwise(name, a, b))
    model(f"__r{_symbol}__")(lambda b, a, name=_name: _elementwise(name, a, b))
    model(f"__i{_symbol}__")(lambda a, b, name=_name: _in_place(name, a, b))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    model(f"__{_name}__")(lambda a, b, name=_name: NotImplemented if b is None else _elementwise(name, a, b))
for _symbol, _name in {"neg": "neg", "abs": "abs", "invert": "bitwise_not"}.items():
    model(f"__{_symbol}__")(lambda a, name=_name: MODELS[name](a))


@model("where")
def _where(condition: Tensor, *arms: Any) -> Tensor:
    if len(arms) != 2 or condition.dtype is not torch.bool:
        unmodelled("this form of `where`")
    return _elementwise("where", condition, *arms)


@model("equal allclose")
def _equal(a: Tensor, b: Tensor, **_: Any) -> bool:
    return a.shape == b.shape and bool(a.eq(b).all())


# Reductions


def _axes(tensor: Tensor, dim: Any) -> list[int]:
    listed = (
        [] if dim is None or not tensor.ndim else [layout_of(tensor).axis(integer(x)) for x in terms([dim])]
    )
    return sorted(listed) or list(range(tensor.ndim))


def _somewhere(sizes: Terms, axes: Iterable[int], index: Terms, what: str) -> Terms:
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
        return explorer.path.range(elements(_somewhere(sizes, range(len(sizes)), sizes, "")))


def _sums(tensor: Tensor, axes: Sequence[int]) -> Elements | None:
    bounds, count = range_of(tensor), product([layout_of(tensor).sizes[axis] for axis in axes])
    if bounds is None:
        return None
    return lambda _: Explorer.current.guess("a sum", count * min(bounds[0], 0), count * max(bounds[1], 0))


def _total(name: str, tensor: Tensor, dim: Any = None, keepdim: bool = False, **options: Any) -> Tensor:
    axes, out = _axes(tensor, options.pop("axis", dim)), options.pop("out", None)
    dtype = options.get("dtype") or (torch.int64 if holds_integers(tensor.dtype) else tensor.dtype)
    return _into(out, _reduced(tensor, axes, keepdim, dtype, _sums(tensor, axes) if name == "sum" else None))


def _pick(tensor: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    """The greatest or the least element is one of them."""
    axes, sizes, elements = _axes(tensor, dim), layout_of(tensor).sizes, elements_of(tensor)
    require(all(branch(at_most(1, sizes[axis])) for axis in axes), "a reduction of no elements")
    picked = elements and (lambda at: elements(_somewhere(sizes, axes, at, "which element is the extreme")))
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
        return _elementwise(f"{name}imum", tensor, dim)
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
    return _into(out, computed(dense(view.layout.sizes), dtype, elements, [tensor]))


@model("diff")
def _diff(tensor: Tensor, n: int = 1, dim: int = -1) -> Tensor:
    for _ in range(n):
        length = tensor.size(dim) - 1
        tensor = tensor.narrow(dim, 1, length) - tensor.narrow(dim, 0, length) if length >= 0 else tensor
    return tensor


# Selections


def _ranked(tensor: Tensor, dim: int, layout: Layout) -> Picked:
    sizes, axis, elements = layout_of(tensor).sizes, layout_of(tensor).axis(dim), elements_of(tensor)
    source: Callable[[Terms], Terms] = partial(_somewhere, sizes, [axis], what="the order of a sort")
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
        return _somewhere(own, axes, (*at[:first], *[ZERO] * count, *at[first + 1 :]), what)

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


# Products


@model("matmul mm bmm __matmul__")
def _matmul(a: Tensor, b: Tensor, out_dtype: Any = None, *, out: Tensor | None = None) -> Tensor:
    left, right = layout_of(a).sizes, layout_of(b).sizes
    require(
        bool(left and right) and branch(equal(left[-1], right[-min(len(right), 2)])), "the inner sizes differ"
    )
    require(min(a.ndim, b.ndim) > Observations.current.is_probe, "a vector")
    require(a.dtype == b.dtype, "the dtypes differ")
    sizes = (*broadcast(left[:-2], right[:-2]), *left[-2:-1], *(right[-1:] if len(right) > 1 else ()))
    return _into(out, computed(dense(sizes), out_dtype or a.dtype, None, [a, b]))


@model("addmm baddbmm")
def _addmm(bias: Tensor, a: Tensor, b: Tensor, out_dtype: Any = None, *, out: Any = None, **_: Any) -> Tensor:
    return _into(out, _matmul(a, b, out_dtype).add_(bias))


MODELS["addmm_"] = partial(_in_place, "addmm")


@model("linear")
def _linear(tensor: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    result = _matmul(tensor, weight.t())
    return result if bias is None else result.add_(bias)


model("outer")(lambda a, b: a.unsqueeze(1) * b)
