"""A launch that the spec declares, for a kernel whose host is not C++."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from verifier.errors import InputError, nearest
from verifier.spec.expressions import error_in, parse
from verifier.spec.model import DeclaredLaunch, Expression, LaunchArgument

# NumPy's names, and the C++ type of each.
INTEGER_TYPES = {
    "bool": "bool",
    **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
FLOAT_TYPES = {"float32": "float", "float64": "double"}
ELEMENT_TYPES = {**INTEGER_TYPES, **FLOAT_TYPES, "float16": "_Float16", "bfloat16": "__bf16", "void": "void"}
_OF_A_HOST = ("guard", "setup", "rejects", "ensure", "tensors", "objects", "sources", "instances", "fixed")


@dataclass(frozen=True)
class Stated:
    """Text from the spec, with its place."""

    text: str
    file: str
    line: int


def read_argument(stated: Stated) -> LaunchArgument:
    """`float32* x` is a buffer, `float32 alpha` any float, and `int32 h * w` an expression."""
    head, _, rest = " ".join(stated.text.split()).partition(" ")
    is_buffer = head.endswith("*") or rest.startswith("*")
    type, rest = head.removesuffix("*"), rest.removeprefix("*").strip()
    known = ELEMENT_TYPES if is_buffer else {**INTEGER_TYPES, **FLOAT_TYPES}
    place = f"{stated.file}:{stated.line}: the argument '{stated.text}'"
    if type not in known or not rest:
        advice = nearest(type, known) if rest else ""
        raise InputError(f"{place} must be like 'float32* x', 'float32 alpha' or 'int32 h * w'{advice}")
    if not is_buffer and type in INTEGER_TYPES:
        return LaunchArgument(type, value=parse(rest, "launch.arguments", stated.file, stated.line))
    if not (rest.isascii() and rest.isidentifier()):
        raise InputError(f"{place} must end in a name")
    return LaunchArgument(type, rest, is_buffer)


def lower_launch(settings: dict[str, Any], origins: Mapping[str, str]) -> None:
    """The free sizes become parameters of the host function that is generated."""
    if "launch" not in settings:
        return
    stated, place = settings["launch"], origins["launch"]
    for key in _OF_A_HOST:
        if settings.get(key) or (key == "guard" and settings["guards"]):
            raise InputError(f"{origins[key]}: '{key}' is about host code, and a spec with [launch] has none")
    if ("grid" in stated) == ("global" in stated):
        raise InputError(f"{place}: [launch] needs either 'grid', in blocks, or 'global', in threads")
    for key in ("block", "arguments"):
        if key not in stated:
            raise InputError(f"{place}: [launch] needs '{key}'")
    grid: tuple[Expression, ...] = stated.get("grid") or stated["global"]
    arguments: tuple[LaunchArgument, ...] = stated["arguments"]
    sizes = tuple(dict.fromkeys(settings.pop("free", ())))
    named: dict[str, LaunchArgument] = {}
    for argument in (each for each in arguments if each.name):
        if argument.name in sizes or named.setdefault(argument.name, argument) != argument:
            raise InputError(f"{place}: '{argument.name}' is declared with two types")
    macros = stated.get("macros", {})
    for name, expression in macros.items():
        if name in settings.get("defines", {}):
            raise error_in(expression, f"'{name}' is also in 'defines'")
    settings["launch"] = DeclaredLaunch(
        sizes,
        grid,
        stated["block"],
        arguments,
        "global" in stated,
        stated.get("guard"),
        stated.get("shared_bytes"),
        macros,
    )
