"""What a value owes when it is stored where other threads, or the caller, can see it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import cut
from verifier.execute.numbers.wraps import Use, judge_output
from verifier.trace.regions import Elements, Region, Storage
from verifier.trace.values import UNDEFINED, Int, Packed, Tainted, Value


def check_output(
    m: Machine, region: Region, value: Value, size: int | None, is_operand: bool = False
) -> Value:
    """Return what the memory then holds. An atomic operation's operand may be negative in any element."""
    elements = region.elements
    for width, piece in _data(m, elements, value, size or 0) if region.storage is not Storage.FOREIGN else ():
        is_gap = piece is UNDEFINED and width != size
        if is_gap and not (elements and elements.size > 1 and elements.is_whole):
            continue
        is_copy = piece is UNDEFINED or (isinstance(piece, Tainted) and piece.is_copy)
        use = Use.OUTPUT if region.is_output else f"what {region.name} holds"
        piece = taint.used(m, piece, use, is_sure=region.is_output or not is_copy, is_final=region.is_output)
        if region.is_output and isinstance(piece, Int):
            is_element = elements is not None and elements.is_integer and elements.size == width
            judge_output(m, piece, elements.signed if elements and is_element and not is_operand else None)
    return value if m.concrete_memory and not region.is_output else taint.plain(value)


def _data(m: Machine, elements: Elements | None, value: Value, size: int) -> Iterator[tuple[int, Value]]:
    """The pieces of a value with their widths, without what lands in the padding of elements."""
    for start, width, piece in _pieces(value, size):
        if not elements or not elements.padding or not width:
            yield width, piece
            continue
        offset = 0
        for is_padding, run in groupby(
            (start + at) % elements.size in elements.padding for at in range(width)
        ):
            length = len(list(run))
            if not is_padding:
                yield length, cut(m, piece, width, offset, length)
            offset += length


def _pieces(value: Value, size: int) -> Iterator[tuple[int, int, Value]]:
    """With the gaps between them."""
    end = 0
    for start, width, piece in value.pieces if isinstance(value, Packed) else ((0, size, value),):
        if start > end:
            yield end, start - end, UNDEFINED
        yield start, width, piece
        end = start + width
    if end < size:
        yield end, size - end, UNDEFINED
