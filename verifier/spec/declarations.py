"""Reads the C declarations with which a contract names the parameters of code that has no source."""

import re
from dataclasses import dataclass

_DECLARATION = re.compile(r"([\w: ]+?)\s*(\*?)\s*\b([A-Za-z_]\w*)", re.ASCII)
_QUALIFIERS = re.compile(r"\b(const|volatile|__restrict__|__restrict)\b|\bstd::")
_SIGNED = {"char": 1, "short": 2, "int": 4, "long": 8, "long long": 8}

# The kind, the size, and whether it is signed.
TYPES: dict[str, tuple[str, int, bool]] = {
    **{name: ("int", size, True) for name, size in _SIGNED.items()},
    **{f"unsigned {name}": ("int", size, False) for name, size in _SIGNED.items()},
    **{f"{u}int{8 * size}_t": ("int", size, not u) for u in ("", "u") for size in (1, 2, 4, 8)},
    "unsigned": ("int", 4, False),
    "size_t": ("int", 8, False),
    "bool": ("bool", 1, False),
    "half": ("float", 2, True),
    "float": ("float", 4, True),
    "double": ("float", 8, True),
    "void": ("void", 0, False),
}


@dataclass(frozen=True)
class Declared:
    name: str
    spelling: str  # of the type, or of what it points to
    kind: str
    size: int
    signed: bool
    is_pointer: bool


def read_declaration(text: str) -> Declared | None:
    found = _DECLARATION.fullmatch(" ".join(_QUALIFIERS.sub(" ", text).split()))
    if not found or found[1] not in TYPES or (found[1] == "void" and not found[2]):
        return None
    return Declared(found[3], found[1], *TYPES[found[1]], bool(found[2]))
