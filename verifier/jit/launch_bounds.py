"""Reads a `__launch_bounds__` that is a product of symbolic numbers, so that it needs no constant."""

import re
from dataclasses import dataclass

from verifier.jit.case import NUMBER

FIRST_MARK = 0x6A09E600  # stands for such a bound in the compiled kernel, and limits no block

_ATTRIBUTE = re.compile(r"\b__launch_bounds__\s*\(")
_HOLE = re.compile(rf"\(\{{ \([a-z ]+\){NUMBER}(?!double)\w+\((\d+)\); \}}\)")
_FACTOR = re.compile(r"@(\d+)|([1-9]\d*)[uUlL]*")


@dataclass(frozen=True)
class Product:
    holes: tuple[int, ...]
    constant: int


def around_bound(line: str) -> tuple[str, str, str] | None:
    """The text before the attribute's first argument, that argument, and the rest."""
    found = list(_ATTRIBUTE.finditer(line))
    if len(found) != 1:
        return None
    start, depth = found[0].end(), 0
    for end in range(start, len(line)):
        if depth == 0 and line[end] in ",)":
            return line[:start], line[start:end], line[end:]
        depth += (line[end] == "(") - (line[end] == ")")
    return None


def product_in(expanded: str) -> Product | None:
    """Only a product: where its factors are positive and it is small, no C type changes its value."""
    holes, constant = [], 1
    for factor in re.sub(r"[()]", " ", _HOLE.sub(r"@\1", expanded)).split("*"):
        if (found := _FACTOR.fullmatch(factor.strip())) is None:
            return None
        if found[1]:
            holes.append(int(found[1]))
        else:
            constant *= int(found[2])
    return Product(tuple(holes), constant) if holes else None
