"""The sizes that a clause may read: the C++ type of each, and how the user's code spells it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from verifier.entry.domain import Domain
from verifier.errors import InputError
from verifier.frontend import CType, Signature
from verifier.frontend.leaves import flattened, leaf_spellings
from verifier.spec import Spec
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import Range
from verifier.trace.values import limits

_POSTFIX_EXPRESSION = re.compile(r"[A-Za-z_](?:[\w.]|::|->|\([^()]*\)|\[[^\[\]]*\])*")


@dataclass(frozen=True, order=True)
class IntegerType:
    """A C++ type. The greater of two is the one that an operation on both has."""

    bits: int
    is_unsigned: bool

    def holds(self, *ranges: Range) -> bool:
        least, most = limits(self.bits, not self.is_unsigned)
        return all(least <= low and high <= most for low, high in ranges)

    def __str__(self) -> str:
        return "__int128" if self.bits > 64 else f"{'u' * self.is_unsigned}int{self.bits}_t"


@dataclass(frozen=True)
class Spelling:
    text: str  # binds as tightly as a name does
    type: IntegerType
    is_bool: bool = False
    enumerators: Mapping[int, str] = field(default_factory=dict)
    is_at_hand: bool = True  # False if the function has to be given it first


Spellings = Mapping[Variable, Spelling]


def readable_sizes(domain: Domain, guards: Sequence[Signature], home: Signature) -> Spellings:
    """The entry's parameters, and the free sizes that a guard takes or that the spec can spell.

    They are as `home` sees them, since a guard may declare a size with another type than the entry.
    """
    for name, text in domain.spec.names.items():
        if not _is_one_expression(text):
            raise InputError(f"{domain.spec.path}: names.{name} must be one C++ expression, not {text!r}")
    names = {**_tensor_spellings(domain.spec), **leaf_spellings(home, domain.opened), **domain.spec.names}
    functions = [flattened(each, domain.opened) for each in (*guards, domain.declared, home)]
    types = {each.name: each.type for function in functions for each in function.parameters}
    taken = {each.name: each.type for each in home.parameters}
    spellings = {}
    for name, variable in domain.sizes.items():
        if (name in types or name in names) and name not in domain.fixed:
            parameter = re.split(r"[.\[]", name)[0]
            is_pointer = parameter in taken and taken[parameter].kind == "pointer"
            text = names.get(name, name.replace(".", "->", is_pointer))
            spellings[variable] = _spelling(text, types.get(name), name in names or parameter in taken)
    return spellings


def _is_one_expression(text: str) -> bool:
    """Whether the text stays inside the brackets that a clause puts round it."""
    code, previous = re.sub(r'"(?:[^"\\]|\\.)*"', "x", text), None
    if re.search(r'[;#"\\]|//|/\*', code):
        return False
    while code != previous:
        previous, code = code, re.sub(r"\(X\)|\[X\]|\{X\}".replace("X", r"[^()\[\]{}]*"), "x", code)
    return not re.search(r"[()\[\]{}]", code)


def _spelling(text: str, type: CType | None, is_at_hand: bool) -> Spelling:
    text = text if _POSTFIX_EXPRESSION.fullmatch(text) else f"({text})"
    if type is None:
        return Spelling(text, IntegerType(64, False), is_at_hand=is_at_hand)
    scope = type.spelling.removeprefix("const ")
    prefix = f"{scope}::" if re.fullmatch(r"[\w:]+", scope) else f"decltype({text})::"
    enumerators = {value: prefix + name for name, value in reversed(type.enumerators)}
    integer = IntegerType(8 * type.size, not type.signed)
    return Spelling(text, integer, type.kind == "bool", enumerators, is_at_hand)


def _tensor_spellings(spec: Spec) -> dict[str, str]:
    """A free size that is some tensor's dimension or stride can be read from that tensor."""
    spellings: dict[str, str] = {}
    for name, tensor in spec.tensors.items():
        for method, values in (("size", tensor.shape), ("stride", tensor.strides or ())):
            for axis, value in enumerate(values):
                if value.text in spec.free and not tensor.optional and tensor.allocation is None:
                    spellings.setdefault(value.text, f"{name}.{method}({axis})")
    return spellings
