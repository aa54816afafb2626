"""Autograd functions, whose `apply` runs their `forward`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from verifier.frontend.triton.wrappers.tensors import Tensor


class _NeedsGradient(Sequence[bool]):
    """Each is asked only when it is read, since each is a branch."""

    def __init__(self, arguments: Sequence[Any]) -> None:
        self._arguments = arguments

    def __len__(self) -> int:
        return len(self._arguments)

    def __getitem__(self, key: Any) -> Any:
        found = self._arguments[key]
        return (
            _NeedsGradient(found) if isinstance(key, slice) else type(found) is Tensor and found.requires_grad
        )

    def __iter__(self) -> Iterator[bool]:
        return map(self.__getitem__, range(len(self)))


class Context:
    def __init__(self, arguments: Sequence[Any]) -> None:
        self.needs_input_grad = _NeedsGradient(arguments)
        self.saved_tensors: tuple[Any, ...] = ()

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def mark_dirty(self, *_: Any) -> None:
        """Only the graph of gradients needs this."""

    mark_non_differentiable = set_materialize_grads = save_for_forward = mark_dirty


def is_function(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, torch.autograd.Function)


def takes_context(function: Any) -> bool:
    return function.setup_context is torch.autograd.Function.setup_context


def forward_parameters(function: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(function.forward).parameters.values())[takes_context(function) :]


def run_forward(function: Any, *arguments: Any, **named: Any) -> tuple[Any, Context]:
    context = Context(arguments)
    with torch.no_grad():
        if takes_context(function):
            return function.forward(context, *arguments, **named), context
        bound = inspect.signature(function.forward).bind(*arguments, **named)
        bound.apply_defaults()
        output = function.forward(*bound.args)
        function.setup_context(context, bound.args, output)
    return output, context


def install() -> None:
    apply: Callable[..., Any] = lambda *arguments, **named: run_forward(*arguments, **named)[0]  # noqa: E731
    torch.autograd.Function.apply = classmethod(apply)
