"""Readable names for symbols that have no debug information."""

import re

_PREFIX = re.compile(r"_Z(N[rVKRO]*)?")
_LENGTH = re.compile(r"L?(\d+)")
_OPERATORS = {
    "nw": " new", "na": " new[]", "dl": " delete", "da": " delete[]", "ls": "<<", "rs": ">>", "aS": "=",
    "pl": "+", "mi": "-", "ml": "*", "dv": "/", "eq": "==", "ne": "!=", "lt": "<", "ix": "[]", "cl": "()",
}  # fmt: skip


def readable(symbol: str) -> str:
    """The qualified name in a mangled symbol, as far as its first template argument."""
    prefix = _PREFIX.match(symbol)
    if prefix is None:
        return symbol
    parts: list[str] = []
    position = prefix.end()
    if symbol.startswith("St", position):
        parts, position = ["std"], position + 2
    named = len(parts)
    while (length := _LENGTH.match(symbol, position)) and (prefix[1] or len(parts) == named):
        position = length.end() + int(length[1])
        parts.append(symbol[length.end() : position])
    code = symbol[position : position + 2]
    if prefix[1] or len(parts) == named:
        if code in _OPERATORS:
            parts.append(f"operator{_OPERATORS[code]}")
        elif parts and re.fullmatch(r"[CD]\d", code):
            parts.append(("~" if code[0] == "D" else "") + parts[-1])
        elif code.startswith("I") or len(parts) == named:
            return f"{_joined(parts)}<...> ({symbol})" if len(parts) > named else symbol
    return _joined(parts)


def _joined(parts: list[str]) -> str:
    return "::".join(part for part in parts if part not in ("__1", "_GLOBAL__N_1"))
