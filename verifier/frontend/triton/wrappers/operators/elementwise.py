"""Operators on each element: arithmetic, comparisons and choices."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from verifier.frontend.triton.numbers import Real, Size, relation
from verifier.frontend.triton.paths import Explorer, unmodelled
from verifier.frontend.triton.wrappers.factories import computed, copy_into, elements_of
from verifier.frontend.triton.wrappers.layouts import (
    Layout,
    Terms,
    broadcast,
    dense,
    is_known,
)
from verifier.frontend.triton.wrappers.storage import holds_integers
from verifier.frontend.triton.wrappers.tensors import MODELS, Tensor, model, tensors_in
from verifier.frontend.triton.wrappers.views import layout_of
from verifier.terms.atoms import choose, divide, maximum, minimum, modulo
from verifier.terms.formulas import at_most, equal, within
from verifier.terms.polynomial import ZERO, Poly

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


def into(out: Tensor | None, result: Tensor) -> Tensor:
    if out is not None and out.shape != result.shape:
        unmodelled("an operator whose `out` has another shape")
    return result if out is None else copy_into(out, result)


def elementwise(name: str, *operands: Any, out: Tensor | None = None, **options: Any) -> Tensor:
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

    return into(out, computed(layout, dtype, element if is_followed else None, tensors))


def in_place(name: str, tensor: Tensor, *operands: Any, **options: Any) -> Tensor:
    return copy_into(tensor, MODELS[name](tensor, *operands, **options))


@model("div divide")
def _div(a: Any, b: Any, *, rounding_mode: str | None = None, **options: Any) -> Tensor:
    if rounding_mode == "trunc":
        return elementwise("div", a, b, rounding_mode=rounding_mode, **options)
    return elementwise("floor_divide" if rounding_mode else "true_divide", a, b, **options)


@model("clamp clip")
def _clamp(tensor: Tensor, min: Any = None, max: Any = None) -> Tensor:
    for bound, is_beyond in ((min, operator.lt), (max, operator.gt)):
        tensor = tensor if bound is None else elementwise("where", is_beyond(tensor, bound), bound, tensor)
    return tensor


for _name in (*_FORMULAS, *_ON_FLOATS.split()):
    MODELS[_name] = partial(elementwise, _name)
MODELS.update(
    clamp_min=lambda tensor, min: _clamp(tensor, min=min),
    clamp_max=lambda tensor, max: _clamp(tensor, max=max),
    masked_fill=lambda t, mask, value: elementwise("where", mask, value, t).to(t.dtype),
    bitwise_not=lambda t: elementwise("logical_not", t) if t.dtype is torch.bool else -1 - t,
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
    MODELS[f"{_name}_"] = partial(in_place, _name)
for _symbol, _name in _SYMBOLS.items():
    model(f"__{_symbol}__")(lambda a, b, name=_name: elementwise(name, a, b))
    model(f"__r{_symbol}__")(lambda b, a, name=_name: elementwise(name, a, b))
    model(f"__i{_symbol}__")(lambda a, b, name=_name: in_place(name, a, b))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    model(f"__{_name}__")(lambda a, b, name=_name: NotImplemented if b is None else elementwise(name, a, b))
for _symbol, _name in {"neg": "neg", "abs": "abs", "invert": "bitwise_not"}.items():
    model(f"__{_symbol}__")(lambda a, name=_name: MODELS[name](a))


@model("where")
def _where(condition: Tensor, *arms: Any) -> Tensor:
    if len(arms) != 2 or condition.dtype is not torch.bool:
        unmodelled("this form of `where`")
    return elementwise("where", condition, *arms)


@model("equal allclose")
def _equal(a: Tensor, b: Tensor, **_: Any) -> bool:
    return a.shape == b.shape and bool(a.eq(b).all())
