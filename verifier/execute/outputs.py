"""What a value owes when it is stored where the caller can see it."""

from __future__ import annotations

from verifier.execute.machine import Machine
from verifier.execute.memory import Region
from verifier.execute.reading import judge_output
from verifier.execute.values import Int, Packed, Value


def check_output(m: Machine, region: Region, value: Value, size: int, is_operand: bool = False) -> None:
    """An operand of an atomic operation may be negative whatever the element's sign."""
    if not region.is_output:
        return
    if isinstance(value, Packed):
        for _, width, piece in value.pieces:
            check_output(m, region, piece, width)
    elif isinstance(value, Int):
        elements = region.elements
        is_element = elements is not None and elements.is_integer and elements.size == size
        judge_output(m, value, elements.signed if elements and is_element and not is_operand else None)
