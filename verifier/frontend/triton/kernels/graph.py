"""A kernel as statements, which are its effects in order, and values, which are computed where needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from verifier.results import Place

# The operations that only choose which lane of their operand is meant.
LAYOUTS = ("copy", "splat", "unsplat", "broadcast", "expand_dims", "trans", "reshape", "split")


@dataclass(frozen=True, eq=False)
class Type:
    name: str  # of an element, in LLVM. A float that LLVM lacks is an integer here
    size: int = 0  # of an element, in bytes
    is_float: bool = False
    is_signed: bool = True
    shape: tuple[Any, ...] = ()  # ints, or their stand-ins
    pointee: Type | None = None

    def shaped(self, shape: Iterable[Any]) -> Type:
        return replace(self, shape=tuple(shape))

    @property
    def is_integer(self) -> bool:
        return self.name.startswith("i") and not self.is_float


def integer_type(bits: int, is_signed: bool = True) -> Type:
    return Type(f"i{bits}", max(bits // 8, 1), is_signed=is_signed)


@dataclass(eq=False)
class Value:
    op: str
    operands: tuple[Value, ...]
    type: Type
    place: Place
    detail: Any = None
    is_typed: bool = False  # Triton has said what its type is

    def become(self, op: str, *operands: Value, detail: Any = None) -> None:
        self.op, self.operands, self.detail = op, operands, detail

    def replace_all_uses_with(self, other: Value) -> None:
        self.become("copy", other)

    def get_type(self) -> None:
        """The code generator only compares these, and hands them back."""

    def get_loc(self) -> None:
        """Places are kept apart."""

    def set_loc(self, *_: object) -> None:
        """Places are kept apart."""

    set_attr = set_loc  # hints, such as `tl.multiple_of`, are not relied on

    def get_context(self) -> None:
        """Hints ask for it."""


@dataclass(eq=False)
class Statement:
    place: Place


@dataclass(eq=False)
class Access(Statement):
    """A load, a store or an atomic operation, on each lane that is not masked off."""

    mode: str  # "load", "store", "cmpxchg", or an operation of `atomicrmw`
    pointer: Value
    mask: Value | None
    operands: tuple[Value, ...]  # what is stored or combined; for a load, what a masked lane gives
    result: Value | None = None


@dataclass(eq=False)
class Computed(Statement):
    """Where a scalar is computed that must be the same at each use, or is judged for its own sake."""

    value: Value


@dataclass(eq=False)
class Check(Statement):
    condition: Value
    kind: str
    message: str


@dataclass(eq=False)
class Unsupported(Statement):
    what: str


@dataclass(eq=False)
class If(Statement):
    condition: Value
    then: list[Statement]
    otherwise: list[Statement]


@dataclass(eq=False)
class Call(Statement):
    body: list[Statement]  # which a Return leaves


@dataclass(eq=False)
class Return(Statement):
    values: list[Value]


@dataclass(eq=False)
class Loop(Statement):
    """A `for` loop if it has bounds, and else a `while` loop."""

    firsts: list[Value]
    bounds: tuple[Value, Value, Value] | None = None  # start, end and step
    index: Value | None = None
    carried: list[Value] = field(default_factory=list)  # each at the start of an iteration, or after the last
    nexts: list[Value] = field(default_factory=list)
    head: list[Statement] = field(default_factory=list)  # runs before the condition
    condition: Value | None = None
    body: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class KernelGraph:
    name: str
    place: Place
    parameters: list[Value]
    body: list[Statement]


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    for each in statements:
        yield each
        if isinstance(each, If):
            yield from walk([*each.then, *each.otherwise])
        elif isinstance(each, Call):
            yield from walk(each.body)
        elif isinstance(each, Loop):
            yield from walk([*each.head, *each.body])


def sources(value: Value) -> tuple[Value, ...]:
    """What a value is computed from, in this iteration or an earlier one."""
    if value.op in ("carried", "final"):
        loop, position = value.detail
        return loop.firsts[position], loop.nexts[position]
    return value.detail.bounds if value.op == "index" else value.operands


def cone(values: Iterable[Value], follow: Callable[[Value], Iterable[Value]] = sources) -> set[Value]:
    """The values, and all that they are computed from."""
    found, waiting = set(values), list(values)
    while waiting:
        fresh = [each for each in follow(waiting.pop()) if each not in found]
        found.update(fresh)
        waiting += fresh
    return found


def plain(value: Value) -> Value:
    while value.op == "copy":
        value = value.operands[0]
    return value
