"""Finds operations that only take a word apart or put one together, and so lose nothing."""

from collections.abc import Sequence

from verifier.ir.model import Block, Instruction, IntConstant, Operand
from verifier.ir.types import IntType


def mark_bit_idioms(blocks: Sequence[Block]) -> None:
    """The blocks are in SSA form."""
    made: dict[Operand, Instruction] = {each.result: each for block in blocks for each in block.instructions}
    _mark_low_parts(made)
    for block in blocks:
        for store in (each for each in block.instructions if each.op == "store"):
            _mark_bit_field(store, made)


def _mark_low_parts(made: dict[Operand, Instruction]) -> None:
    """A cast whose upper bits a shift takes, as in `lo = x; hi = x >> 32`. So is the last of such parts."""
    shifts = {
        each.result: (each.args[0], each.args[1].value)
        for each in made.values()
        if each.op in ("lshr", "ashr") and isinstance(each.args[1], IntConstant)
    }
    parts = (each.args[0] for each in made.values() if each.op in ("trunc", "and"))
    taken = {shifts[part] for part in parts if isinstance(part, int) and part in shifts}
    for cast in made.values() if shifts else ():
        if cast.op == "trunc" and isinstance(cast.type, IntType) and cast.type.bits > 1:
            source = cast.args[0]
            whole, start = shifts.get(source, (source, 0)) if isinstance(source, int) else (source, 0)
            width = cast.type.bits
            is_last = start >= width and start + width == getattr(cast.detail, "bits", 0) and width < 32
            if (whole, start + width) in taken or is_last:
                cast.op = "low_part"


def _mark_bit_field(store: Instruction, made: dict[Operand, Instruction]) -> None:
    """`*p = *p & mask | field` keeps the other fields, which may hold nothing yet."""
    value, address = store.args
    merged = made.get(value) if isinstance(value, int) else None
    if merged is None or merged.op != "or" or not isinstance(merged.args[0], int):
        return
    cleared = made.get(merged.args[0])
    if cleared and cleared.op == "and" and isinstance(cleared.args[1], IntConstant):
        loaded = made.get(cleared.args[0]) if isinstance(cleared.args[0], int) else None
        if loaded and loaded.op == "load" and loaded.args[0] == address:
            cleared.op = "clear_field"
