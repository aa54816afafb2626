"""C++ types, read from debug information."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from verifier.ir.metadata import Metadata, Node

CKind = Literal["void", "bool", "int", "enum", "float", "pointer", "reference", "struct", "array", "other"]

_ENCODINGS: dict[str, tuple[CKind, bool]] = {
    "DW_ATE_boolean": ("bool", False),
    "DW_ATE_float": ("float", True),
    "DW_ATE_signed": ("int", True),
    "DW_ATE_signed_char": ("int", True),
    "DW_ATE_unsigned": ("int", False),
    "DW_ATE_unsigned_char": ("int", False),
    "DW_ATE_UTF": ("int", False),
}
_INDIRECTIONS: dict[str, tuple[CKind, str]] = {
    "pointer_type": ("pointer", "*"),
    "reference_type": ("reference", "&"),
    "rvalue_reference_type": ("reference", "&&"),
}


@dataclass(frozen=True)
class Field:
    name: str
    offset: int
    type: CType


@dataclass(frozen=True)
class CType:
    kind: CKind
    spelling: str  # as the source has it, typedefs kept
    size: int = 0
    signed: bool = False
    const: bool = False
    element: CType | None = None  # of a pointer, a reference or an array
    is_handle: bool = False  # a pointer to a struct that the runtime keeps to itself, such as a stream
    count: int = 0  # of an array
    enumerators: tuple[tuple[str, int], ...] = ()
    is_trivial: bool = True  # False for a struct whose copies run code, which is passed by address
    # Structs can point to themselves, so their fields are read on demand.
    read_fields: Callable[[], tuple[Field, ...]] = field(default=tuple, compare=False, repr=False)

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """A struct's data members, with those of its bases and unnamed members in place."""
        return self.read_fields()


VOID = CType("void", "void")
_FLOAT_TYPES = {2: "half", 4: "float", 8: "double"}


def float_type_of(type: CType) -> str | None:
    """The IR's name for a float of 16 to 64 bits, also where a library's struct holds it."""
    is_small = (
        type.kind == "struct" and type.size == 2 and re.search("half|bfloat", type.spelling, re.IGNORECASE)
    )
    if type.kind != "float" and not is_small:
        return None
    return "bfloat" if type.size == 2 and "bf" in type.spelling.lower() else _FLOAT_TYPES.get(type.size)


def read_type(metadata: Metadata, node: Node | None) -> CType:
    if node is None:
        return VOID
    tag, size = node.word("tag").removeprefix("DW_TAG_"), node.integer("size") // 8
    if node.kind == "DIBasicType":
        kind, signed = _ENCODINGS.get(node.word("encoding"), ("other", False))
        return CType(kind, node.text("name"), size, signed)
    if tag in ("structure_type", "class_type", "union_type"):
        return _record(metadata, node, tag)
    base = read_type(metadata, node.child("baseType"))
    if tag in ("typedef", "template_alias"):
        return replace(base, spelling=metadata.qualified_name(node))
    if tag == "const_type":
        spelling = f"{base.spelling} const" if base.spelling.endswith("*") else f"const {base.spelling}"
        return replace(base, spelling=spelling, const=True)
    if tag in ("volatile_type", "restrict_type", "atomic_type"):
        return base
    if tag in _INDIRECTIONS:
        kind, mark = _INDIRECTIONS[tag]
        is_handle = kind == "pointer" and _is_opaque(node.child("baseType"))
        return CType(kind, base.spelling + mark, size or 8, element=base, is_handle=is_handle)
    if tag == "enumeration_type":
        values = tuple(
            (each.text("name"), each.integer("value")) for each in node.children("elements") if each
        )
        signed = base.signed or any(value < 0 for _, value in values)
        return CType("enum", metadata.qualified_name(node), size, signed, enumerators=values)
    if tag == "array_type":
        counts = [each.integer("count") for each in node.children("elements") if each]
        return _array(base, base.spelling, counts)
    return CType("other", "function" if node.kind == "DISubroutineType" else node.text("name") or tag, size)


def _array(base: CType, spelling: str, counts: list[int]) -> CType:
    if not counts:
        return base
    element, count = _array(base, spelling, counts[1:]), max(counts[0], 0)
    spelling += "".join(f"[{each}]" for each in counts)
    return CType("array", spelling, count * element.size, const=base.const, element=element, count=count)


def _record(metadata: Metadata, node: Node, tag: str) -> CType:
    flags = node.word("flags")
    return CType(
        "other" if "DIFlagFwdDecl" in flags or tag == "union_type" else "struct",
        metadata.qualified_name(node),
        node.integer("size") // 8,
        is_trivial="DIFlagTypePassByReference" not in flags,
        read_fields=lambda: _fields(metadata, node),
    )


def _fields(metadata: Metadata, node: Node) -> tuple[Field, ...]:
    fields = []
    for member in node.children("elements"):
        if member is None or member.word("tag") not in ("DW_TAG_member", "DW_TAG_inheritance"):
            continue
        flags, offset = member.word("flags"), member.integer("offset") // 8
        if "DIFlagStaticMember" in flags:
            continue
        type, name = read_type(metadata, member.child("baseType")), member.text("name")
        if "DIFlagBitField" in flags:
            type = CType("other", f"{type.spelling} : {member.integer('size')}", 1)
        if not name and type.kind == "struct":
            fields += [replace(inner, offset=offset + inner.offset) for inner in type.fields]
        else:
            fields.append(Field(name, offset, type))
    return tuple(fields)


def _is_opaque(node: Node | None) -> bool:
    """Whether a type is a struct that is never defined."""
    while node is not None and node.word("tag") in ("DW_TAG_typedef", "DW_TAG_const_type"):
        node = node.child("baseType")
    if node is None or "DIFlagFwdDecl" not in node.word("flags"):
        return False
    return not node.integer("size")
