"""Opens structs, arrays and references, so that each scalar in them is a parameter of its own."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from verifier.frontend.c_types import CType
from verifier.frontend.signatures import Parameter, Signature

_MAX_ELEMENTS = 256


@dataclass(frozen=True)
class Leaf:
    name: str  # such as `problem.lengths[2]`
    type: CType
    offset: int = 0


def object_of(parameter: Parameter, opened: Collection[str]) -> CType | None:
    """What holds a parameter's leaves in memory. A pointer is a buffer unless it is among `opened`."""
    type = parameter.type
    if type.kind == "reference":
        return type.element
    if type.kind == "pointer" and parameter.name in opened and type.element and type.element.kind == "struct":
        return type.element
    return type if type.kind == "struct" else None


def leaves(parameter: Parameter, opened: Collection[str]) -> list[Leaf]:
    return list(_leaves(Leaf(parameter.name, object_of(parameter, opened) or parameter.type)))


def flattened(signature: Signature, opened: Collection[str]) -> Signature:
    """The signature as a spec sees it. What cannot be opened stays whole."""
    parameters = [
        Parameter(leaf.name, leaf.type) if object_of(each, opened) else each
        for each in signature.parameters
        for leaf in leaves(each, opened)
        if not each.is_free
    ]
    return replace(signature, parameters=tuple(parameters))


def _leaves(whole: Leaf) -> Iterator[Leaf]:
    name, type, offset = whole.name, whole.type, whole.offset
    if type.kind == "array" and type.element and type.count <= _MAX_ELEMENTS:
        for index in range(type.count):
            yield from _leaves(Leaf(f"{name}[{index}]", type.element, offset + index * type.element.size))
    elif (
        type.kind == "struct" and type.is_trivial and not any(_is_private(each.name) for each in type.fields)
    ):
        for each in type.fields:
            is_all = each.name == "__elems_" or (len(type.fields) == 1 and each.name.startswith("__"))
            yield from _leaves(
                Leaf(name if is_all else f"{name}.{each.name}", each.type, offset + each.offset)
            )
    else:
        yield whole


def _is_private(field: str) -> bool:
    """The standard library's members keep invariants that no spec should have to state."""
    return field.startswith("__") and field.endswith("_") and field != "__elems_"
