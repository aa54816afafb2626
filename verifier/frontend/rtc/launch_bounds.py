"""Reads products of symbolic numbers in an attribute that limits a block, so that it needs no constant."""

import re

from verifier.frontend.rtc.specialisation import NUMBER, HoleProduct

_SIZES = {"__launch_bounds__": 1, "reqd_work_group_size": 3}
_ATTRIBUTE = re.compile(rf"\b({'|'.join(_SIZES)})\s*\(")
_HOLE = re.compile(rf"\(\{{ \([a-z ]+\){NUMBER}(?!double)\w+\((\d+)\); \}}\)")
_FACTOR = re.compile(r"@(\d+)|([1-9]\d*)[uUlL]*")


def mark(number: int) -> int:
    """Stands for a size in the compiled kernel. It is odd, since clang takes a product of 0 for no limit."""
    return 0x6A09E601 + 2 * number


def sizes_in(line: str) -> tuple[str, list[slice]] | None:
    """The line's one such attribute, and where its arguments that limit the block are."""
    found = list(_ATTRIBUTE.finditer(line))
    if len(found) != 1:
        return None
    name, start, depth, arguments = found[0][1], found[0].end(), 0, list[slice]()
    for end in range(start, len(line)):
        if depth == 0 and line[end] in ",)":
            arguments.append(slice(start, end))
            start = end + 1
            if len(arguments) == _SIZES[name]:
                return name, arguments
        depth += (line[end] == "(") - (line[end] == ")")
        if depth < 0:
            break
    return None


def product_in(expanded: str) -> HoleProduct | None:
    """Only a product: where its factors are positive and it is small, no C type changes its value."""
    holes, constant = [], 1
    for factor in re.sub(r"[()]", " ", _HOLE.sub(r"@\1", expanded)).split("*"):
        if (found := _FACTOR.fullmatch(factor.strip())) is None:
            return None
        if found[1]:
            holes.append(int(found[1]))
        else:
            constant *= int(found[2])
    return HoleProduct(tuple(holes), constant) if holes else None
