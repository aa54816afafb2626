"""Opens structs, arrays and references, so that each scalar in them is a parameter of its own."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from verifier.frontend.c_types import VOID, CType, Field
from verifier.frontend.signatures import Parameter, Signature

_MAX_ELEMENTS = 256


@dataclass(frozen=True)
class Leaf:
    name: str  # such as `problem.lengths[2]`
    type: CType
    offset: int = 0
    code: str = ""  # where C++ does not reach it by its name, as in a `std::tuple`

    def part(self, suffix: str, type: CType, offset: int, code: str = "") -> "Leaf":
        return Leaf(
            self.name + suffix, type, self.offset + offset, code or (self.code and self.code + suffix)
        )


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


def with_buffers(flat: Signature, elements: Mapping[str, str]) -> Signature:
    """`elements` has each buffer's `element`. A 64-bit integer with a buffer is a pointer to void."""

    def retyped(type: CType, element: str) -> CType:
        type = CType("pointer", type.spelling, 8, element=VOID) if is_wide_integer(type) else type
        if not element or type.kind != "pointer":
            return type
        size, is_signed = int(element.partition("int")[2]) // 8, element.startswith("int")
        return replace(type, element=CType("int", f"{element}_t", size, is_signed))

    parameters = (
        replace(each, type=retyped(each.type, elements[each.name])) if each.name in elements else each
        for each in flat.parameters
    )
    return replace(flat, parameters=tuple(parameters))


def is_wide_integer(type: CType) -> bool:
    return (type.kind, type.size) == ("int", 8)


def leaf_spellings(signature: Signature, opened: Collection[str]) -> dict[str, str]:
    return {x.name: x.code for each in signature.parameters for x in leaves(each, opened) if x.code}


def _leaves(whole: Leaf) -> Iterator[Leaf]:
    type = whole.type
    if type.kind == "array" and type.element and type.count <= _MAX_ELEMENTS:
        for index in range(type.count):
            yield from _leaves(whole.part(f"[{index}]", type.element, index * type.element.size))
    elif items := _tuple_items(type):
        for index, each in enumerate(items):
            code = f"std::get<{index}>({whole.code or whole.name})"
            yield from _leaves(whole.part(f"[{index}]", each.type, each.offset, code))
    elif (
        type.kind == "struct" and type.is_trivial and not any(_is_private(each.name) for each in type.fields)
    ):
        for each in type.fields:
            is_all = each.name == "__elems_" or (len(type.fields) == 1 and each.name.startswith("__"))
            yield from _leaves(whole.part("" if is_all else f".{each.name}", each.type, each.offset))
    else:
        yield whole


def _tuple_items(type: CType) -> tuple[Field, ...]:
    """Of a `std::tuple` of numbers."""
    items = type.fields[0].type.fields if [each.name for each in type.fields] == ["__base_"] else ()
    is_plain = all(each.name == "__value_" and each.type.kind in ("int", "bool", "float") for each in items)
    return items if is_plain else ()


def _is_private(field: str) -> bool:
    """The standard library's members keep invariants that no spec should have to state."""
    return field.startswith("__") and field.endswith("_") and field != "__elems_"
