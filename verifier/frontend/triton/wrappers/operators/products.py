"""Products of matrices."""

from __future__ import annotations

from functools import partial
from typing import Any

from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.paths import branch
from verifier.frontend.triton.wrappers.factories import computed
from verifier.frontend.triton.wrappers.layouts import (
    broadcast,
    dense,
    require,
)
from verifier.frontend.triton.wrappers.operators.elementwise import in_place, into
from verifier.frontend.triton.wrappers.tensors import MODELS, Tensor, model
from verifier.frontend.triton.wrappers.views import layout_of
from verifier.terms.formulas import equal


@model("matmul mm bmm __matmul__")
def _matmul(a: Tensor, b: Tensor, out_dtype: Any = None, *, out: Tensor | None = None) -> Tensor:
    left, right = layout_of(a).sizes, layout_of(b).sizes
    require(
        bool(left and right) and branch(equal(left[-1], right[-min(len(right), 2)])), "the inner sizes differ"
    )
    require(min(a.ndim, b.ndim) > Observations.current.is_probe, "a vector")
    require(a.dtype == b.dtype, "the dtypes differ")
    sizes = (*broadcast(left[:-2], right[:-2]), *left[-2:-1], *(right[-1:] if len(right) > 1 else ()))
    return into(out, computed(dense(sizes), out_dtype or a.dtype, None, [a, b]))


@model("addmm baddbmm")
def _addmm(bias: Tensor, a: Tensor, b: Tensor, out_dtype: Any = None, *, out: Any = None, **_: Any) -> Tensor:
    return into(out, _matmul(a, b, out_dtype).add_(bias))


MODELS["addmm_"] = partial(in_place, "addmm")


@model("linear")
def _linear(tensor: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    result = _matmul(tensor, weight.t())
    return result if bias is None else result.add_(bias)


model("outer")(lambda a, b: a.unsqueeze(1) * b)
