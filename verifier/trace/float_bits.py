"""Floats as the bits that hold them."""

from __future__ import annotations

import struct

_FORMATS = {"half": "<e", "float": "<f", "double": "<d"}


def float_of_bits(bits: int, name: str) -> float:
    if name == "bfloat":
        return float_of_bits(bits << 16, "float")
    size = struct.calcsize(_FORMATS[name])
    return float(struct.unpack(_FORMATS[name], (bits & (1 << 8 * size) - 1).to_bytes(size, "little"))[0])


def bits_of_float(value: float, name: str) -> int:
    """The nearest float of that type."""
    if name == "bfloat":
        bits = bits_of_float(value, "float")
        return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    try:
        return int.from_bytes(struct.pack(_FORMATS[name], value), "little")
    except OverflowError:
        return bits_of_float(value * float("inf"), name)


def is_ieee(name: str) -> bool:
    return name in _FORMATS or name == "bfloat"
