"""The tensor that a wrapper gets. Each method is looked up among the models, or is not modelled."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import torch

from verifier.frontend.triton.numbers import integer, term_of
from verifier.frontend.triton.observations import Observations, names_in
from verifier.frontend.triton.paths import Explorer, unmodelled
from verifier.frontend.triton.wrappers.importer import is_users
from verifier.frontend.triton.wrappers.layouts import Terms, product
from verifier.frontend.triton.wrappers.storage import View

_Model = TypeVar("_Model", bound=Callable[..., Any])
MODELS: dict[str, Callable[..., Any]] = {}  # methods, and the functions of `torch` and `torch.nn.functional`
PROPERTIES: dict[str, Callable[[Tensor], Any]] = {}
_OWN = ("__class__", "__dict__", "__torch_function__", "__torch_dispatch__")
_OF_PLACE = ("is_contiguous", "storage_offset", "data_ptr")
_OF_SHAPE = ("shape", "size", "stride", "ndim", "dim", "T", "t", "mT", "transpose", "permute")
_BLANK = torch.empty(0, device="meta")


class Shape(tuple[Any, ...]):
    __class__ = torch.Size

    def numel(self) -> Any:
        return integer(product(terms(self)))

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int and key == 0:
            vars(self).pop("on_first", tuple)()
        found = super().__getitem__(key)
        return Shape(found) if isinstance(key, slice) else found

    def __add__(self, other: Any) -> Shape:
        return Shape((*self, *other))


class Tensor(torch.Tensor):  # type: ignore[misc]
    def __getattribute__(self, name: str) -> Any:
        own = object.__getattribute__(self, "__dict__")
        if name in _OF_SHAPE and is_users(sys._getframe(1).f_code.co_filename):
            return _observed(self, name)
        if name in _OF_PLACE and is_users(sys._getframe(1).f_code.co_filename):
            return partial(_asked, self, name)
        if name in PROPERTIES:
            return PROPERTIES[name](self)
        if name in MODELS:
            return partial(MODELS[name], self)
        if name not in own and name not in _OWN and hasattr(torch.Tensor, name):
            unmodelled(f"Tensor.{name}")
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(torch.Tensor, name):
            unmodelled(f"setting Tensor.{name}")
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return "<a tensor>"

    def __format__(self, style: str) -> str:
        return repr(self)

    def __hash__(self) -> int:
        return id(self)

    @classmethod
    def __torch_function__(cls, function: Any, types: object, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(function, "__name__", "")
        if name not in MODELS or not any(function is x for x in functions_named(name, torch.Tensor)):
            unmodelled(f"PyTorch's {name or function}")
        return MODELS[name](*args, **kwargs or {})

    @classmethod
    def __torch_dispatch__(cls, function: Any, *_: object, **__: object) -> Any:
        unmodelled(f"PyTorch's {function}")


def _observed(tensor: Tensor, name: str) -> Any:
    """Note what the user's own code asks of a shape. The first size and the last stride say nothing of it."""
    seen, sizes = Observations.current, names_in(view_of(tensor).layout.sizes)

    def method(*arguments: Any, **named: Any) -> Any:
        axis = next((each for each in (*arguments, *named.values()) if type(each) is int), None)
        if (name, axis) == ("stride", 0):
            seen.strided.add(sizes)
        elif (name, axis) not in (("size", 0), ("stride", -1)):
            seen.shaped[sizes] += 1
        return MODELS[name](tensor, *arguments, **named)

    if name not in PROPERTIES:
        return method
    seen.shaped[sizes] += 1
    found = PROPERTIES[name](tensor)
    if name == "shape":
        found.on_first = partial(seen.shaped.subtract, [sizes])
    return found


def _asked(tensor: Tensor, name: str, *arguments: Any, **named: Any) -> Any:
    """Note that the user's own code asks how an argument lies in memory."""
    answer, seen = MODELS[name](tensor, *arguments, **named), Observations.current
    if not isinstance(argument := view_of(tensor).storage.memory, str):
        return answer
    seen.asked.setdefault((argument, name), Explorer.current.locate())
    if name != seen.denied:
        return answer
    return not answer if name == "is_contiguous" else answer + 1


def functions_named(name: str, *more: object) -> Iterator[object]:
    found = (getattr(owner, name, None) for owner in (torch, torch.nn.functional, *more))
    return (each for each in found if callable(each) and not isinstance(each, type))


def wrap(view: View) -> Tensor:
    tensor: Tensor = torch.Tensor._make_subclass(Tensor, _BLANK)
    tensor._guardproof_view = view
    return tensor


def view_of(tensor: Any) -> View:
    if type(tensor) is not Tensor:
        is_real = isinstance(tensor, torch.Tensor)
        unmodelled(
            "a tensor that was made outside the call" if is_real else f"{tensor!r} in place of a tensor"
        )
    found: View = tensor._guardproof_view
    if Observations.current.is_probe:
        Observations.current.touch(found.layout.sizes)
    return found


def tensors_in(value: Any) -> Iterator[Tensor]:
    if type(value) is Tensor:
        yield value
    elif isinstance(value, tuple | list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(each)
    elif type(value).__name__ == "TensorDescriptor":
        yield from tensors_in(value.base)


def number_of(value: Any) -> Any:
    return value.item() if type(value) is Tensor else value


def terms(values: Iterable[Any]) -> Terms:
    """Of sizes that are given one by one, or as one sequence."""
    listed = list(values)
    listed = list(listed[0]) if len(listed) == 1 and isinstance(listed[0], tuple | list) else listed
    return tuple(term_of(number_of(each)) for each in listed)


def model(names: str) -> Callable[[_Model], _Model]:
    def register(function: _Model) -> _Model:
        for name in names.split():
            MODELS[name] = function
            if name.startswith("__"):
                setattr(Tensor, name, function)
        return function

    return register
