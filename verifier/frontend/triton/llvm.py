"""Writes LLVM IR as text, with structured control flow and a place for each instruction."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from verifier.results import Kind, Place

WIDE = "i128"  # holds Python's integers. The `exact` primitives never overflow it


class Operand(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def literal(type: str, value: int) -> Operand:
    if type == "i1":
        return Operand(type, "true" if value else "false")
    half = 1 << int(type[1:]) - 1
    return Operand(type, str((value + half) % (2 * half) - half))


def zero(type: str) -> Operand:
    return literal(type, 0) if type[0] == "i" else Operand(type, "null" if type == "ptr" else "0.0")


class Tables:
    """The places and the texts that instructions name by number."""

    def __init__(self) -> None:
        self.places: dict[Place, int] = {}
        self.texts: dict[str, int] = {}
        self.data_sources: dict[Place, frozenset[Place] | None] = {}  # as in `Program`

    def location(self, place: Place) -> int:
        return self.places.setdefault(place, len(self.places))

    def text(self, text: str) -> Operand:
        return literal("i32", self.texts.setdefault(text, len(self.texts)))


class FunctionWriter:
    def __init__(self, tables: Tables, place: Place) -> None:
        self.tables, self.place = tables, place
        self.parameters: list[Operand] = []
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._numbers = itertools.count()
        self._known: list[dict[Hashable, Operand]] = [{}]

    def body(self) -> str:
        """All that follows the function's name."""
        lines = [f"({', '.join(map(str, self.parameters))}) {{", "entry:", *self._entry, *self._lines]
        return "\n".join([*lines, "  ret void", "}\n"])

    def parameter(self, type: str) -> Operand:
        self.parameters.append(Operand(type, f"%a{len(self.parameters)}"))
        return self.parameters[-1]

    def recall(self, key: Hashable) -> Operand | None:
        """What was remembered on every way to here."""
        return next((scope[key] for scope in reversed(self._known) if key in scope), None)

    def remember(self, key: Hashable, value: Operand) -> Operand:
        self._known[-1][key] = value
        return value

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        outer, self.place = self.place, place
        yield
        self.place = outer

    def do(self, instruction: str) -> None:
        self._lines.append(f"  {instruction}, !dbg !{self.tables.location(self.place)}")

    def compute(self, type: str, instruction: str) -> Operand:
        result = Operand(type, f"%v{next(self._numbers)}")
        self.do(f"{result.name} = {instruction}")
        return result

    def binary(self, op: str, a: Operand, b: Operand) -> Operand:
        return self.compute("i1" if "cmp" in op else a.type, f"{op} {a}, {b.name}")

    def convert(self, op: str, value: Operand, type: str) -> Operand:
        return value if value.type == type else self.compute(type, f"{op} {value} to {type}")

    def select(self, condition: Operand, then: Operand, otherwise: Operand) -> Operand:
        return self.compute(then.type, f"select {condition}, {then}, {otherwise}")

    def moved(self, pointer: Operand, index: Operand, size: int) -> Operand:
        return self.compute("ptr", f"getelementptr i{8 * size}, {pointer}, {index}")

    def call(self, type: str, name: str, *arguments: Operand) -> Operand:
        text = f"call {type} @{name}({', '.join(map(str, arguments))})"
        if type != "void":
            return self.compute(type, text)
        self.do(text)
        return Operand(type, "")

    def primitive(self, type: str, name: str, *arguments: Operand) -> Operand:
        """One of those in execute/models/python.py."""
        return self.call(type, f"__guardproof_python_{name}", *arguments)

    def exact(self, type: str, op: str, *arguments: Operand) -> Operand:
        """Arithmetic with no bound, and so with no obligation."""
        return self.primitive(type, f"exact_{op}", *arguments)

    def unknown(self, type: str, what: str, bounds: Sequence[Operand] = ()) -> Operand:
        return self.primitive(type, "unknown", self.tables.text(what), *bounds)

    def unmodelled(self, what: str) -> None:
        self.primitive("void", "unmodelled", self.tables.text(what))

    def require(self, holds: Operand, kind: Kind, message: str) -> None:
        self.primitive("void", "require", holds, self.tables.text(kind), self.tables.text(message))

    def variable(self, type: str) -> Operand:
        """A slot that starts at zero. Its type is that of what it holds."""
        slot = Operand(type, f"%s{next(self._numbers)}")
        self._entry += [f"  {slot.name} = alloca {type}", f"  store {zero(type)}, ptr {slot.name}"]
        return slot

    def get(self, slot: Operand) -> Operand:
        return self.compute(slot.type, f"load {slot.type}, ptr {slot.name}")

    def set(self, slot: Operand, value: Operand) -> None:
        self.do(f"store {value}, ptr {slot.name}")

    def label(self) -> str:
        return f"b{next(self._numbers)}"

    def enter(self, label: str) -> None:
        self.do(f"br label %{label}")
        self._lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self.do(f"br label %{label}")
        self._lines.append(f"{self.label()}:")

    def leave_unless(self, condition: Operand, label: str) -> None:
        onward = self.label()
        self.do(f"br {condition}, label %{onward}, label %{label}")
        self._lines.append(f"{onward}:")

    @contextmanager
    def region(self) -> Iterator[str]:
        """Code that may be left early, by a jump to the label that this gives."""
        end = self.label()
        self._known.append({})
        yield end
        self._known.pop()
        self.enter(end)

    @contextmanager
    def case(self, condition: Operand, end: str) -> Iterator[None]:
        """Code that runs if the condition holds, and then leaves the region that has this end."""
        with self.region() as otherwise:
            self.leave_unless(condition, otherwise)
            yield
            self.jump(end)

    @contextmanager
    def loop(self) -> Iterator[str]:
        """Code that repeats until it jumps to the label that this gives."""
        with self.region() as end:
            self.enter(head := self.label())
            yield end
            self.jump(head)

    @contextmanager
    def counting(self, count: Operand) -> Iterator[Operand]:
        """Code that runs for each number from 0 up to, but without, the count."""
        slot = self.variable(count.type)
        self.set(slot, zero(count.type))
        with self.loop() as end:
            counter = self.get(slot)
            self.leave_unless(self.binary("icmp slt", counter, count), end)
            yield counter
            self.set(slot, self.binary("add nsw", counter, literal(count.type, 1)))
