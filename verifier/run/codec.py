"""Turns results into JSON data and back, by the types of their fields.

Unknown keys are skipped and absent ones take their defaults, so that stored data outlives a release.
"""

import dataclasses
from collections.abc import Mapping
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")


def encode(value: object) -> Any:
    if isinstance(value, Enum):
        return value.value
    if dataclasses.is_dataclass(value):
        stored = (field.name for field in dataclasses.fields(value) if field.metadata.get("stored", True))
        return {name: encode(getattr(value, name)) for name in stored}
    if isinstance(value, Mapping):
        return {str(key): encode(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [encode(item) for item in value]
    return value


def decode(wanted: type[T], data: object) -> T:
    """Raise ValueError when the data does not have that type."""
    try:
        return cast(T, _decode(wanted, data))
    except TypeError as error:
        raise ValueError(str(error)) from None


_field_types = cache(get_type_hints)


def _decode(wanted: Any, data: Any) -> Any:
    origin, parts = get_origin(wanted), get_args(wanted)
    if origin is UnionType:
        return data if type(data) in parts else _decode(next(p for p in parts if p is not NoneType), data)
    if origin is tuple:
        items = _require(list, data)
        types = parts[:1] * len(items) if parts[-1] is ... else parts
        return tuple(_decode(part, item) for part, item in zip(types, items, strict=True))
    if origin is Mapping:
        return {parts[0](key): _decode(parts[1], item) for key, item in _require(dict, data).items()}
    if hasattr(wanted, "__dataclass_fields__"):
        fields = _field_types(wanted)
        known = {key: item for key, item in _require(dict, data).items() if key in fields}
        return wanted(**{key: _decode(fields[key], item) for key, item in known.items()})
    return wanted(data) if issubclass(wanted, Enum) else _require(wanted, data)


def _require(wanted: type, data: Any) -> Any:
    if not isinstance(data, wanted):
        raise ValueError(f"found {type(data).__name__} where {wanted.__name__} belongs")
    return data
