"""Tells apart the types that an extension's functions take."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from verifier.frontend import CType, Signature


class Role(Enum):
    TENSOR = auto()
    NUMBER = auto()
    TEXT = auto()
    DTYPE = auto()
    SCALAR = auto()  # at::Scalar
    ITEMS = auto()  # a list of integers
    TENSORS = auto()  # a list of tensors
    TENSOR_LISTS = auto()
    OTHER = auto()


_NAMES = {
    Role.TENSOR: r"at::Tensor",
    Role.NUMBER: r"bool|float|double|(unsigned )?(int|long|long long)",
    Role.TEXT: r"std::(\w+::)?basic_string.*",
    Role.DTYPE: r"c10::ScalarType",
    Role.SCALAR: r"c10::Scalar",
    Role.ITEMS: r"(std::vector|c10::ArrayRef)<(int|long)\b.*",
    Role.TENSORS: r"(std::vector|c10::ArrayRef)<at::Tensor\b.*",
    Role.TENSOR_LISTS: r"std::vector<std::vector<at::Tensor\b.*",
}
_NUMBERS = {
    each.spelling: each
    for each in (
        CType("bool", "bool", 1),
        *(CType("float", name, size, True) for name, size in (("float", 4), ("double", 8))),
        *(
            CType("int", sign + name, size, not sign)
            for name, size in (("int", 4), ("long", 8), ("long long", 8))
            for sign in ("", "unsigned ")
        ),
    )
}
_LISTS = {Role.NUMBER: Role.ITEMS, Role.TENSOR: Role.TENSORS, Role.TENSORS: Role.TENSOR_LISTS}


@dataclass(frozen=True)
class Taken:
    role: Role
    is_optional: bool
    type: CType  # without the reference and the std::optional

    @property
    def is_view(self) -> bool:
        """Whether a text or a list points to its items, and does not own them."""
        if members := _members(self.type):
            return not {"__rep_", "__begin_"} & members.keys()
        return bool(re.search(r"string_view|ArrayRef", self.type.spelling))

    @property
    def item_bytes(self) -> int:
        """Of a list of integers."""
        members = _members(self.type)
        items = members.get("__items_") or members.get("__begin_")
        return items.element.size if items and items.element else 4 if "<int" in self.type.spelling else 8


def taken_as(type: CType) -> Taken:
    """Types are known by their members, since a typedef may give them any name."""
    if type.kind == "reference" and type.element:
        type = type.element
    members = _members(type)
    if "__engaged_" in members and "__val_" in members:
        return Taken(_role(members["__val_"]), True, members["__val_"])
    if type.kind == "other" and (inner := re.fullmatch(r"(?:const )?std::optional<(.*)>", type.spelling)):
        return Taken(_named(inner[1]), True, _NUMBERS.get(inner[1].removeprefix("const "), type))
    return Taken(_role(type), False, type)


def takes_objects(signature: Signature) -> bool:
    """Whether a spec for it needs `[tensors]` or `[objects]`."""
    taken = (taken_as(each.type) for each in signature.parameters)
    return any(each.role not in (Role.NUMBER, Role.OTHER) or each.is_optional for each in taken)


def _role(type: CType) -> Role:
    members = _members(type)
    if type.kind == "enum" and {"Half", "BFloat16", "NumOptions"} <= dict(type.enumerators).keys():
        return Role.DTYPE
    if type.kind in ("int", "bool", "float", "enum"):
        return Role.NUMBER
    if "__tensor_" in members:
        return Role.TENSOR
    if "__scalar_is_integer_" in members:
        return Role.SCALAR
    if "__rep_" in members or {"__data_", "__size_"} == members.keys():
        return Role.TEXT
    items = members.get("__items_") or members.get("__begin_")
    if items and items.element:
        return _LISTS.get(_role(items.element), Role.OTHER)
    return _named(type.spelling) if type.kind == "other" else Role.OTHER


def _named(spelling: str) -> Role:
    """A template that the function never touches is not instantiated, and has only its name."""
    plain = spelling.strip().removeprefix("const ")
    return next((role for role, name in _NAMES.items() if re.fullmatch(name, plain)), Role.OTHER)


def _members(type: CType) -> dict[str, CType]:
    """Those of unnamed unions too."""
    found: dict[str, CType] = {}
    for field in type.fields:
        found |= {field.name: field.type} if field.name else _members(field.type)
    return found
