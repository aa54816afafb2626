"""Restates `[tensors]` and `[objects]` in the terms of an ordinary spec."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from verifier.errors import InputError, nearest
from verifier.spec.expressions import parse
from verifier.spec.fold import as_literal, is_operation
from verifier.spec.model import Expression, Spec
from verifier.spec.tensors import (
    ABSENT,
    CONTENT_KEYS,
    DEFAULT_MAX_DIM,
    DTYPES,
    MAX_RANK,
    Items,
    Tensor,
    TensorList,
    WordChoice,
    canonical_dtype,
    derived_name,
)

IMPLIED = "tensors"  # the key of each assumption that is made here


def lower(settings: dict[str, Any], origins: dict[str, str]) -> None:
    """Rewrite a spec's settings in place, after inheritance."""
    stated, objects = settings.pop("tensors", {}), settings.pop("objects", {})
    if not stated and not objects:
        return
    for key in ("buffers", "matrix", "derived"):
        settings.setdefault(key, {})
    origins.setdefault("matrix", origins.get("tensors") or origins["objects"])
    settings["tensors"], settings["objects"] = {}, {}
    for table, names in (("tensors", stated), ("objects", objects)):
        for name in names:
            if any(name in settings[other] for other in ("buffers", "matrix", "objects")):
                raise InputError(f"{origins[f'{table}.{name}']}: '{name}' is declared in two tables")
            if table == "objects":
                _add_object(settings, name, objects[name])
            elif stated[name] == ABSENT:
                _add_object(settings, name, (ABSENT,))
                origins[f"objects.{name}"] = origins[f"tensors.{name}"]
            else:
                _add_tensor(settings, name, stated, origins)
    _check_lists(objects, settings["tensors"], origins)


def _check_lists(
    objects: Mapping[str, Any], tensors: Mapping[str, Tensor], origins: Mapping[str, str]
) -> None:
    listed = set[str]()
    for owner, stated in objects.items():
        if not isinstance(stated, dict) or "tensors" not in stated:
            continue
        subject = f"{origins[f'objects.{owner}']}: 'objects.{owner}'"
        if "items" in stated:
            raise InputError(f"{subject} has both 'items' and 'tensors'; keep one")
        for name in stated["tensors"].names:
            if name not in tensors:
                raise InputError(
                    f"{subject} lists '{name}', which is not in [tensors]{nearest(name, tensors)}"
                )
            if name in listed:
                raise InputError(f"{subject} lists '{name}' a second time, but tensors do not overlap")
            if tensors[name].optional or tensors[name].allocation:
                raise InputError(
                    f"{subject} lists '{name}', so that takes neither 'optional' nor 'allocation'"
                )
            listed.add(name)


def _add_object(settings: dict[str, Any], name: str, stated: Any) -> None:
    if isinstance(stated, dict) and "tensors" in stated:
        settings["objects"][name] = stated["tensors"]
    elif isinstance(stated, dict):
        items = settings["objects"][name] = Items(stated.get("items", ()))
        settings["derived"] |= {derived_name(name, "item", k): each for k, each in enumerate(items.values)}
    else:
        settings["objects"][name] = _varied(settings, WordChoice(name, tuple(dict.fromkeys(stated))))


def _varied(settings: dict[str, Any], choice: WordChoice) -> WordChoice:
    if len(choice.words) > 1:
        settings["matrix"][choice.key] = choice.words
    return choice


def _add_tensor(
    settings: dict[str, Any], name: str, stated: Mapping[str, Any], origins: dict[str, str]
) -> None:
    keys, where = stated[name], origins[f"tensors.{name}"]
    if "numel" in keys and {"shape", "strides"} & keys.keys():
        raise InputError(f"{where}: 'tensors.{name}' has 'numel', so it takes neither 'shape' nor 'strides'")
    if "numel" in keys:
        keys = {**keys, "shape": (keys["numel"],)}
    if "shape" not in keys:
        raise InputError(f"{where}: 'tensors.{name}' needs 'shape'")
    tensor = settings["tensors"][name] = Tensor(
        dtype=_varied(settings, _dtype(name, stated, origins)),
        is_flat="numel" in keys,
        **{key: keys[key] for key in ("shape", "strides", "device", "optional", "allocation") if key in keys},
    )
    if problem := _problem(tensor, settings["tensors"]):
        raise InputError(f"{where}: 'tensors.{name}' {problem}")

    file, _, line = where.rpartition(":")

    def formula(text: str, key: str = f"tensors.{name}.shape") -> Expression:
        return parse(text, key, file, int(line)) if line.isdigit() else parse(text, key, where)

    sizes = [_grouped(each) for each in tensor.shape]
    count = formula(_product(sizes))
    # PyTorch steps over an empty dimension as if it held one element.
    steps = (_product([f"max({size}, 1)" for size in sizes[k + 1 :]]) for k in range(len(sizes)))
    strides = tensor.strides or tuple(map(formula, steps))
    for part, values in (("size", tensor.shape), ("stride", strides), ("count", (count,))):
        settings["derived"] |= {derived_name(name, part, k): each for k, each in enumerate(values)}

    buffer = {key: keys[key] for key in CONTENT_KEYS if key in keys}
    extent = {"shape": tensor.shape, "strides": tensor.strides} if tensor.strides else {"size": count}
    settings["buffers"][name] = buffer | extent | {"nullable": bool(tensor.optional)}
    origins[f"buffers.{name}"] = where

    limit = "" if "numel" in keys else f" <= {settings.get('max_dim', DEFAULT_MAX_DIM)}"
    bounds = [f"0 <= {_grouped(each)}{limit}" for each in tensor.shape if not _is_literal(each)]
    bounds += [f"0 <= {_grouped(each)}" for each in tensor.strides or () if not _is_literal(each)]
    known = {each.text for each in settings.setdefault("assume", [])}
    settings["assume"] += [formula(text, IMPLIED) for text in dict.fromkeys(bounds) if text not in known]


def _problem(tensor: Tensor, tensors: Mapping[str, Tensor]) -> str | None:
    if len(tensor.shape) > MAX_RANK:
        return f"may have at most {MAX_RANK} dimensions"
    if tensor.strides is not None and len(tensor.strides) != len(tensor.shape):
        return f"has {len(tensor.shape)} sizes in 'shape' but {len(tensor.strides)} in 'strides'"
    if tensor.allocation is not None:
        if tensor.strides or tensor.optional:
            return "is allocated by the entry, so it takes neither 'strides' nor 'optional'"
        if sum(each.allocation == tensor.allocation for each in tensors.values()) > 1:
            return f"is the second tensor with allocation = {tensor.allocation}"
    return None


def _dtype(name: str, stated: Mapping[str, Any], origins: Mapping[str, str]) -> WordChoice:
    """A tensor's own dtypes, or those of the tensor that it names."""
    followed = [name]
    while True:
        name = followed[-1]
        where, words = origins[f"tensors.{name}"], stated[name].get("dtype")
        if not words:
            raise InputError(f"{where}: 'tensors.{name}' needs 'dtype'")
        if len(words) > 1 or canonical_dtype(words[0]) or not isinstance(stated.get(words[0]), dict):
            break
        if words[0] in followed:
            raise InputError(f"{where}: the dtypes form a cycle: {' -> '.join([*followed, words[0]])}")
        followed.append(words[0])
    for word in words:
        if not canonical_dtype(word):
            hint = nearest(word, [*DTYPES, *stated]) or f"; the choices are {', '.join(DTYPES)}"
            raise InputError(f"{where}: unknown dtype {word!r} in 'tensors.{name}'{hint}")
    return WordChoice(f"{name}.dtype", tuple(dict.fromkeys(filter(None, map(canonical_dtype, words)))))


def _is_literal(expression: Expression) -> bool:
    return as_literal(expression.tree) is not None


def _grouped(expression: Expression) -> str:
    is_atom = not is_operation(expression.tree)
    return expression.text if is_atom else f"({expression.text})"


def _product(factors: Sequence[str]) -> str:
    return " * ".join(factors) or "1"


def assumptions(spec: Spec) -> Iterator[str]:
    """What the spec assumes of its tensors, in its own words."""
    for name, tensor in spec.tensors.items():
        layout = f"strides {_listed(tensor.strides)}" if tensor.strides else "contiguous"
        dtype = tensor.dtype.key if len(tensor.dtype.words) > 1 else tensor.dtype.words[0]
        yield f"{name} is a {tensor.device} tensor of {dtype}, shape {_listed(tensor.shape)}, {layout}"
    for name, declared in spec.objects.items():
        if isinstance(declared, Items):
            yield f"{name} is {_listed(declared.values)}"
        elif isinstance(declared, TensorList):
            yield f"{name} is {declared}"
        elif len(declared.words) == 1:
            yield f"{name} is {declared.words[0]}"
    if spec.tensors:
        yield f"each dimension of a tensor is at most max_dim = {spec.max_dim}, and no stride is negative"


def _listed(expressions: Sequence[Expression]) -> str:
    return f"[{', '.join(each.text for each in expressions)}]"
