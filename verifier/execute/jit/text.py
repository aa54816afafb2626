"""Text in which numbers stay symbolic.

A number takes one byte, which copies like any other. Its digits are not known, and so neither is the
place of anything after it: to load such a byte is not modelled.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeGuard

from verifier.execute import tuning
from verifier.execute.jit.splits import keep_apart
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers
from verifier.execute.memory.cells import pack, peek, pointer, typed
from verifier.ir.types import Type, VoidType
from verifier.trace.regions import Contents, Region, Storage
from verifier.trace.values import Either, Packed, Pointer, Reading, Slice, Untracked, Value, canonical

INSPECTED = "a look at the digits or the length of text that holds a symbolic number"
TAG = r"(?:B\d+\w\w\w\d{6})?"  # libc++'s ABI tag
STRING = r"_ZNK?St3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE"
STRING_BYTES = 24
SHORT_CAPACITY = 22


@dataclass(frozen=True, eq=False)
class Number:
    reading: Reading | None  # None for a float, whose value is not followed


@dataclass(frozen=True, eq=False)
class Blank:
    """Text of which nothing is known."""

    reason: str


Letter = int | Number | Blank
Text = Sequence[Letter]


@dataclass(frozen=True, eq=False)
class _Veil:
    m: Machine
    letter: Letter

    def __call__(self, offset: int, type: Type) -> Value:
        self.m.unsupported(INSPECTED)
        return typed(self.m, Untracked("text that holds a symbolic number"), type)


def _cell(m: Machine, letter: Letter, is_veiled: bool = False) -> Value:
    if isinstance(letter, int) and not is_veiled:
        return canonical(letter, 8)
    m.memos.text_holds_numbers = True
    return Slice(_Veil(m, letter), 0, m.variables if isinstance(letter, Number) else ())


def _letter(m: Machine, cell: Value) -> Letter | None:
    if isinstance(cell, Packed) and len(cell.pieces) == 1:
        cell = cell.pieces[0][2]
    if isinstance(cell, int):
        return cell & 0xFF
    if isinstance(cell, Slice) and isinstance(cell.fetch, _Veil):
        return cell.fetch.letter
    keep_apart(m, [cell])
    return None


def is_plain(text: Text) -> bool:
    return all(type(letter) is int for letter in text)


def is_at_known_place(value: Value) -> TypeGuard[Pointer]:
    return (
        isinstance(value, Pointer) and value.region.storage is Storage.CELLS and isinstance(value.offset, int)
    )


def _start(m: Machine, address: Value) -> tuple[Region, int] | None:
    start = pointer(m, address)
    if isinstance(start, Pointer) and start.region.storage is Storage.CELLS and isinstance(start.offset, int):
        return start.region, start.offset
    keep_apart(m, [start])
    return None


def letters_at(m: Machine, address: Value, count: int | None = None) -> list[Letter] | None:
    """So many letters, or those before a terminating zero. None unless all are known."""
    if (start := _start(m, address)) is None:
        return None
    (region, offset), found = start, list[Letter]()
    contents = m.state.contents(region)
    while len(found) < (tuning.MAX_TEXT_BYTES if count is None else count):
        letter = _letter(m, peek(m, contents, offset + len(found), 1))
        if letter is None:
            return None
        if letter == 0 and count is None:
            break
        found.append(letter)
    return found


def may_hold_number(m: Machine, address: Value, count: int) -> bool:
    if (start := _start(m, address)) is None:
        return True
    cells = m.state.contents(start[0]).overlapping(start[1], count)
    return any(isinstance(cell, Slice | Either | Untracked) for _, _, cell in cells)


def string_extent(m: Machine, string: Value) -> tuple[Value, int] | None:
    """Where the letters of a libc++ string are, and how many."""
    if (start := _start(m, string)) is None:
        return None
    region, offset = start
    contents = m.state.contents(region)
    head = peek(m, contents, offset, 1)
    if isinstance(head, int) and not head & 1:
        return Pointer(region, offset + 1), (head & 0xFF) >> 1
    size, data = peek(m, contents, offset + 8, 8), peek(m, contents, offset + 16, 8)
    if isinstance(head, int) and isinstance(size, int):
        return data, size
    keep_apart(m, [head, size] if isinstance(head, int) else [head])
    return None


def string_letters(m: Machine, string: Value) -> list[Letter] | None:
    extent = string_extent(m, string)
    return None if extent is None else letters_at(m, *extent)


def write_letters(m: Machine, address: Value, text: Text, veil: bool = False) -> None:
    """With a terminating zero. `veil` hides what follows a number from code that has its address."""
    pieces, is_past_number = [], False
    for offset, letter in enumerate((*text, 0)):
        pieces.append((offset, 1, _cell(m, letter, veil and is_past_number)))
        is_past_number |= type(letter) is not int
    size = len(pieces)
    if isinstance(start := pointer(m, address), Pointer):
        accesses.write_bytes(m, start, size, 1, pack(pieces, size))
    else:
        m.unsupported("text that is written through one of several pointers")


def new_block(m: Machine, size: int) -> Pointer:
    region = Region("the heap block", size, 16)
    m.state.memory[region] = Contents(m.state.token)
    return Pointer(region)


def construct_string(m: Machine, string: Value, text: Text) -> None:
    fields: list[tuple[int, int, Value]]
    if len(text) <= SHORT_CAPACITY:
        letters = [(1 + offset, 1, _cell(m, letter)) for offset, letter in enumerate(text)]
        fields = [(0, 1, len(text) << 1), *letters, (1 + len(text), STRING_BYTES - 1 - len(text), 0)]
    else:
        capacity = (len(text) | 7) + 1
        write_letters(m, block := new_block(m, capacity), text)
        fields = [(0, 8, capacity | 1), (8, 8, len(text)), (16, 8, block)]
    pointers.through(
        m,
        string,
        lambda each: accesses.write_bytes(m, each, STRING_BYTES, 1, Packed(tuple(fields))),
        VoidType(),
    )
