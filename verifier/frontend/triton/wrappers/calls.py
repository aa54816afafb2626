"""What stands in for a function when the user's code calls it."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from functools import partial, reduce
from types import BuiltinMethodType
from typing import Any

import torch
import triton

from verifier.frontend.triton import numbers, tuning
from verifier.frontend.triton.numbers import Real, Size, integer, is_symbolic, term_of
from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.paths import Explorer, unmodelled
from verifier.frontend.triton.wrappers import operators  # noqa: F401 (it registers its models)
from verifier.frontend.triton.wrappers.layouts import larger, require, smaller
from verifier.frontend.triton.wrappers.tensors import (
    MODELS,
    Shape,
    Tensor,
    functions_named,
    number_of,
    view_of,
)
from verifier.terms.atoms import ceiling_divide


class SymbolicRange:
    def __init__(self, *bounds: Any) -> None:
        self.start, self.stop, self.step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
        require(self.step != 0, "the step of a range is 0")
        sign = 1 if self.step > 0 else -1
        self.count = larger(
            ceiling_divide(term_of((self.stop - self.start) * sign), term_of(self.step * sign)), 0
        )

    def __len__(self) -> int:
        return int(integer(self.count))

    def __contains__(self, item: Any) -> bool:
        steps, rest = divmod(item - self.start, self.step)
        return bool(rest == 0 and 0 <= steps < integer(self.count))

    def __iter__(self) -> Iterator[Any]:
        most = Explorer.current.path.range(self.count)[1]
        for number in range(most + 1 if most <= tuning.MAX_UNROLLED else tuning.MAX_ITERATIONS + 1):
            if number >= integer(self.count):
                return
            yield self.start + number * self.step
        unmodelled("a loop whose count depends on the sizes, and which carries values or leaves early")


def _extreme(builtin: Callable[..., Any], *given: Any, **options: Any) -> Any:
    items = list(given[0]) if len(given) == 1 else list(given)
    if options or not any(type(x) is Size for x in items) or not all(isinstance(x, int) for x in items):
        return builtin(items, **options)
    return integer(reduce(larger if builtin is max else smaller, map(term_of, items)))


def _int(*given: Any, **options: Any) -> Any:
    value = number_of(given[0]) if len(given) == 1 and not options else None
    return math.trunc(value) if isinstance(value, int | float) else int(*given, **options)


def _float(value: Any = 0.0) -> Any:
    return numbers.as_real(number) if is_symbolic(number := number_of(value)) else float(number)


def _len(value: Any) -> Any:
    if type(value) is SymbolicRange:
        return integer(value.count)
    return value.size(0) if type(value) is Tensor else len(value)


def _range(*bounds: Any) -> Any:
    given = [numbers.pinned(number_of(each)) for each in bounds]
    return SymbolicRange(*given) if any(type(each) is Size for each in given) else range(*given)


def _type(*given: Any, **options: Any) -> Any:
    found = type(*given, **options)
    return {Size: int, Real: float, Tensor: torch.Tensor, Shape: torch.Size}.get(found, found)


def _math(name: str, *given: Any) -> Any:
    if not any(map(is_symbolic, given)):
        return getattr(math, name)(*given)
    if name == "pow":
        return numbers.real_power(*given)
    if name in ("sqrt", "log2"):
        require(type(given[0]) is Real or given[0] >= (name == "log2"), "a math domain error")
        return Real(name, numbers.computation_of(given[0]))
    if name in ("isnan", "isinf", "isfinite"):
        is_nan, is_infinite = given[0] != given[0], given[0] in (math.inf, -math.inf)
        return {"isnan": is_nan, "isinf": is_infinite, "isfinite": not is_nan and not is_infinite}[name]
    return numbers.unknown_real(f"math.{name}")


def _unchanged(function: Any = None, *_: Any, **__: Any) -> Any:
    """For a decorator that only makes a function faster, with or without arguments."""
    return function if callable(function) else lambda function: function


def _autocast(*given: Any, enabled: bool = True, **_: Any) -> Any:
    return unmodelled("autocast") if enabled and False not in given else nullcontext()


def _is_autocast_enabled(*_: Any) -> bool:
    Observations.current.suppose(
        "autocast is off", Explorer.current.locate(), "not torch.is_autocast_enabled()"
    )
    return False


def is_same(a: Any, b: Any) -> bool:
    """No spec passes one tensor twice."""
    if type(a) is Tensor and type(b) is Tensor:
        first, second = (view_of(each).storage.memory for each in (a, b))
        if isinstance(first, str) and isinstance(second, str) and first != second:
            condition = " is not ".join(sorted((first, second)))
            Observations.current.suppose(condition, Explorer.current.locate(), condition)
    return a is b


def _key_in(container: Any, item: Any) -> Any:
    """The key that equals a size, since to hash the size would try each of its values."""
    return next((each for each in container if isinstance(each, int) and item == each), _key_in)


def contains(item: Any, container: Any) -> bool:
    if type(item) is Size and type(container) in (set, frozenset, dict, type({}.keys())):
        return _key_in(container, item) is not _key_in
    if type(item) is Size and type(container) is range:
        return item in SymbolicRange(container.start, container.stop, container.step)
    return item in container


def _get(table: Mapping[Any, Any], key: Any, default: Any = None) -> Any:
    return table.get(_key_in(table, key) if type(key) is Size else key, default)


_ALWAYS: dict[Any, Callable[..., Any]] = {
    min: partial(_extreme, min),
    max: partial(_extreme, max),
    int: _int,
    float: _float,
    len: _len,
    range: _range,
    type: _type,
    operator.index: lambda value: value if type(value) is Size else operator.index(value),
    torch.Size: Shape,
    torch.is_tensor: lambda value: isinstance(value, torch.Tensor),
    **dict.fromkeys((torch.compile, torch.compiler.disable, torch.jit.script), _unchanged),
    **dict.fromkeys((torch.compiler.allow_in_graph, torch.library.wrap_triton), _unchanged),
    **{
        getattr(math, name): partial(_math, name)
        for name in ("sqrt", "log2", "log", "exp", "pow", "tanh", "isnan", "isinf", "isfinite")
    },
}
_IN_A_CALL: dict[Any, Callable[..., Any]] = {
    torch.autocast: _autocast,
    torch.is_autocast_enabled: _is_autocast_enabled,
    **dict.fromkeys((torch._check, torch._assert), lambda holds, *_: require(bool(holds), "torch._check")),
    torch._assert_async: lambda *_: None,
    **{function: MODELS[name] for name in MODELS if name[0] != "_" for function in functions_named(name)},
}


class Substitutes:
    """Called with each function that the user's code is about to call."""

    contains, is_same = staticmethod(contains), staticmethod(is_same)

    def __init__(self, device: Mapping[Any, Callable[..., Any]]) -> None:
        self._always = {id(function): model for function, model in {**_ALWAYS, **device}.items()}
        self._in_a_call = {id(function): model for function, model in _IN_A_CALL.items()} | self._always
        self.is_importing = True  # tensors are then real
        exact = triton.next_power_of_2.fn
        triton.next_power_of_2.fn = lambda n: numbers.next_power_of_2(n) if type(n) is Size else exact(n)

    def __call__(self, function: Any) -> Any:
        Observations.current.steps += 1
        if found := (self._always if self.is_importing else self._in_a_call).get(id(function)):
            return found
        kind = type(function)
        if kind is functools._lru_cache_wrapper and not self.is_importing:
            return function.__wrapped__
        if kind is BuiltinMethodType and function.__name__ == "get" and type(function.__self__) is dict:
            return partial(_get, function.__self__)
        if kind is torch._ops.OpOverloadPacket or kind is torch._ops.OpOverload:
            name = function._qualified_op_name if kind is torch._ops.OpOverloadPacket else function.name()
            function = torch._library.custom_ops.OPDEFS.get(name, function)
        if type(function) is torch.library.CustomOpDef:
            return function._init_fn
        return function
