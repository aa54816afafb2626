"""Matches a spec with the parameters of a Python function."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from verifier.errors import InputError, nearest
from verifier.frontend.c_types import CType
from verifier.frontend.signatures import Parameter
from verifier.spec import Instance, Spec
from verifier.spec.names import mentioned
from verifier.spec.tensors import ABSENT, Items, TensorList, WordChoice, canonical_dtype

INT = CType("int", "int", 8, True)
UNSIGNED = CType("int", "int", 8, False)
BOOL = CType("bool", "bool", 1)
FLOAT = CType("float", "double", 8, True)
_SCALARS = {"int": INT, "float": FLOAT, "bool": BOOL}
_OF_CPP = (
    "setup",
    "sources",
    "flags",
    "compile_commands",
    "launch",
    "instances",
    "contract",
    "host_only",
    "ensure",
    "rejects",
)
_RESULT = re.compile(r"result(?:_(\d+))?")

# How an argument is made: a kind and its detail, as plain data. A replay reads these too.
Recipe = tuple[str, Any]


@dataclass
class Plan:
    recipes: dict[str, Recipe] = field(default_factory=dict)  # by parameter
    scalars: dict[str, CType] = field(default_factory=dict)
    results: dict[str, int] = field(default_factory=dict)  # each tensor's position among those returned
    assumptions: list[str] = field(default_factory=list)


def annotated(parameter: inspect.Parameter) -> set[str]:
    """The words of its annotation, such as `Tensor` and `None`."""
    hint = parameter.annotation
    text = "" if hint is parameter.empty else hint.__name__ if type(hint) is type else str(hint)
    return {"None" if word == "Optional" else word for word in re.findall(r"(\w+)(?![\w.])", text)}


def pointer_to(dtype: Any) -> CType:
    kind = (
        "bool" if dtype is torch.bool else "float" if dtype.is_floating_point or dtype.is_complex else "int"
    )
    name = str(dtype).removeprefix("torch.")
    element = CType(kind, name, dtype.itemsize, kind != "bool" and not name.startswith("u"))  # type: ignore[arg-type]
    return CType("pointer", "a tensor", 8, element=element)


def dtype_of(spec: Spec, instance: Instance, name: str) -> Any:
    word = spec.tensors[name].dtype.made_in(instance)
    if not hasattr(torch, word):
        raise InputError(f"{spec.path}: PyTorch {torch.__version__} has no dtype {word}")
    return getattr(torch, word)


def engine_parameters(spec: Spec, instance: Instance, plan: Plan) -> Iterator[Parameter]:
    yield from (Parameter(name, type) for name, type in plan.scalars.items())
    yield from (Parameter(name, INT, is_free=True) for name in spec.free)
    yield from (Parameter(name, pointer_to(dtype_of(spec, instance, name))) for name in spec.tensors)


def plan_for(
    spec: Spec, instance: Instance, parameters: Sequence[inspect.Parameter], gradients: Sequence[str] = ()
) -> Plan:
    """`gradients` are the parameters of a `backward`. Those that the spec leaves out match the outputs."""
    _refuse_keys_of_cpp(spec)
    plan, named = Plan(), [each for each in parameters if each.kind is not each.VAR_KEYWORD]
    names = [*(each.name for each in named), *gradients]
    listed = [name for each in spec.objects.values() if isinstance(each, TensorList) for name in each.names]
    for table, declared in (("tensors", spec.tensors), ("objects", spec.objects), ("buffers", spec.buffers)):
        for name in declared:
            where = spec.origins.get(f"{table}.{name}", spec.path)
            if table == "buffers" and name not in spec.tensors:
                raise InputError(
                    f"{where}: a Python function takes no buffers; declare '{name}' in [tensors]"
                )
            if table == "tensors" and spec.tensors[name].allocation:
                raise InputError(
                    f"{where}: in Python a returned tensor is called result, or result_1 and so on"
                )
            if name not in (*names, *listed) and name in spec.tensors and (found := _RESULT.fullmatch(name)):
                plan.results[name] = int(found[1] or 0)
            elif name not in (*names, *listed):
                hint = nearest(name, [*names, "result"])
                raise InputError(f"{where}: '{name}' is no parameter of {spec.entry}{hint}")
    for name in spec.fixed:
        if name not in (*names, *spec.free):
            where = spec.origins.get(f"fixed.{name}", spec.path)
            raise InputError(
                f"{where}: '{name}' in 'fixed' is no parameter of {spec.entry}{nearest(name, names)}"
            )
    for parameter in named:
        plan.recipes[parameter.name] = _recipe(spec, instance, parameter, plan)
    for name in gradients:
        is_absent = name in spec.objects
        plan.recipes[name] = (
            ("tensor", name) if name in spec.tensors else ("value", None) if is_absent else ("output", None)
        )
    return plan


def _refuse_keys_of_cpp(spec: Spec) -> None:
    stated = {"guard": spec.guards, **{key: getattr(spec, key) for key in _OF_CPP}}
    stated["matrix"] = [
        name for name in spec.matrix if name.isidentifier() and name not in {*spec.objects, *mentioned(spec)}
    ]
    for key in (key for key, value in stated.items() if value):
        raise InputError(f"{spec.origins.get(key, spec.path)}: '{key}' does not apply to a Python source")


def _recipe(spec: Spec, instance: Instance, parameter: inspect.Parameter, plan: Plan) -> Recipe:
    name, words, default = parameter.name, annotated(parameter), parameter.default
    declared = spec.objects.get(name)
    if name in spec.tensors:
        return "tensor", name
    if isinstance(declared, Items):
        return "items", [each.text for each in declared.values]
    if isinstance(declared, TensorList):
        return _list(declared)
    if parameter.kind is parameter.VAR_POSITIONAL:
        return "list", []
    kind = None
    if isinstance(declared, WordChoice):
        word = declared.made_in(instance)
        is_dtype = word.startswith("torch.") or "dtype" in {*words, type(default).__name__, name[-5:]}
        if (is_dtype or word not in _SCALARS) and "str" not in words and (dtype := canonical_dtype(word)):
            return "dtype", dtype
        if word not in _SCALARS or "str" in words:
            return "value", None if word == ABSENT else word
        kind = word
    if name in spec.fixed:
        value = spec.fixed[name]
        if isinstance(value, str):
            raise InputError(
                f'{spec.origins.get(f"fixed.{name}", spec.path)}: give text or "None" in [objects]'
            )
        is_flag = "bool" in words or (isinstance(default, bool | None) and isinstance(value, bool))
        plan.scalars[name] = (
            BOOL if is_flag else FLOAT if isinstance(value, float) else _integer(value >= 2**63)
        )
        return "value", bool(value) if is_flag else value
    is_open = default is parameter.empty or name in mentioned(spec)
    if kind is None and (is_open or isinstance(default, bool | float)):
        hinted = [each for each in _SCALARS if each in words or type(default).__name__ == each]
        kind = hinted[-1] if hinted and not words & {"list", "tuple", "List", "Tuple", "Sequence"} else None
        kind = "int" if name in mentioned(spec) and kind != "bool" else kind
    if kind:
        plan.scalars[name] = _SCALARS[kind]
        return kind, name
    if default is parameter.empty:
        advice = "give its shape and dtype in [tensors]"
        if "Tensor" not in words:
            advice += (
                f', or say in [objects] what else it is, as in {name} = "int", "float", "bool" or "None"'
            )
        raise InputError(
            f"{spec.path}: the spec does not declare the parameter '{name}' of {spec.entry}; {advice}"
        )
    plan.assumptions.append(
        f"{name} has its default, {default!r}" if _is_plain(default) else f"{name} has its default"
    )
    return "default", None


def _integer(is_unsigned: bool) -> CType:
    return UNSIGNED if is_unsigned else INT


def _is_plain(value: object) -> bool:
    return isinstance(value, int | str | torch.dtype | None)


def _list(listed: TensorList) -> Recipe:
    return "list", [("tensor", each) if isinstance(each, str) else _list(each) for each in listed.members]
