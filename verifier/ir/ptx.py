"""The syntax of straight-line PTX, as inline assembly has it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

_STATEMENT = re.compile(r"(?:@(!?)\s*(\S+)\s+)?([a-z][\w.:]*)\s*(.*)", re.DOTALL)
_OPERAND = re.compile(r"\{[^}]*\}|\[[^\]]*\]|[^,\s][^,]*")
_INTEGER = re.compile(r"(-?(?:0[xX][\da-fA-F]+|0|[1-9]\d*))U?")
_TYPE = re.compile(r"(?:[bsuf]|bf|tf)(\d+)(x2)?")
_HINT = re.compile(
    r"(membar|fence|griddepcontrol|nanosleep|prefetchu?|setmaxnreg|pmevent)\b.*"
    r"|(cp\.async(\.bulk)?|wgmma)\.(commit_group|wait_group|wait_all|fence).*"
)
MATRIX_ROW = 16  # bytes


class Unmodelled(Exception):
    """The argument is the instruction."""


@dataclass(frozen=True)
class Statement:
    name: str
    operands: list[str]
    predicate: str = ""  # the register that it runs under, with `!` if that is negated

    @property
    def parts(self) -> list[str]:
        return self.name.split(".")

    @property
    def size(self) -> int:
        """Of one element, in bytes."""
        found = _TYPE.fullmatch(self.parts[-1])
        if not found:
            raise Unmodelled(self.name)
        return int(found[1]) // 8 * (2 if found[2] else 1)

    @property
    def qualifier(self) -> str:
        is_atomic = not {"relaxed", "acquire", "release"}.isdisjoint(self.parts)
        return "atomic" if is_atomic else "volatile" if "volatile" in self.parts else ""

    @property
    def is_integer(self) -> bool:
        return bool(re.fullmatch(r"[bsu](16|32|64)", self.parts[-1])) and "sat" not in self.parts

    @property
    def is_hint(self) -> bool:
        """Whether it only waits, orders or prefetches."""
        return bool(_HINT.fullmatch(self.name))

    @property
    def matrix_rows(self) -> int:
        """How many lanes of an `ldmatrix` or `stmatrix` give the address of a row."""
        counts = [int(part[1]) for part in self.parts if part in ("x1", "x2", "x4")]
        if "m8n8" not in self.parts or not counts:
            raise Unmodelled(self.name)
        return 8 * counts[0]

    def address(self, position: int) -> tuple[str, str]:
        """The register and the offset of an operand in brackets."""
        operand = self.operands[position] if position < len(self.operands) else ""
        found = re.fullmatch(r"\[\s*([$%\w]+)\s*(?:\+\s*(\S+)\s*)?\]", operand)
        if not found:
            raise Unmodelled(self.name)
        return found[1], found[2] or "0"


def unescaped(template: str) -> str:
    """LLVM's text for a piece of assembly, with each operand as `$0` and with plain braces."""
    text = re.sub(r"\$\{(\d+)(?::\w+)?\}", r"$\1", template)
    return text.replace("$(", "{").replace("$)", "}").replace("$|", "|")


def statements(text: str) -> Iterator[Statement]:
    declared = re.findall(r"\.reg\s*(?:\.\w+\s*)+?\s([^;.]+);", text)
    if len(declared) > len(set(declared)):
        raise Unmodelled("a register that is declared twice")
    for piece in re.sub(r"//.*|/\*(?s:.*?)\*/", "", text).split(";"):
        piece = piece.lstrip("{} \t\r\n").rstrip()
        if piece and not piece.startswith((".reg", ".pragma")):
            if not (found := _STATEMENT.fullmatch(piece)):
                raise Unmodelled(piece.split()[0])
            negated, predicate, name, operands = found.groups("")
            yield Statement(name, [each.strip() for each in _OPERAND.findall(operands)], negated + predicate)


def items(operand: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,|]", operand.strip("{} "))]


def integer_literal(operand: str) -> int | None:
    found = _INTEGER.fullmatch(operand)
    return int(found[1], 0) if found else None
