"""Functions and globals in the form that the executor reads.

A function is in pruned, loop-closed SSA form: a scalar local whose address is never taken is a
register, and a value that leaves its loop goes through a phi in the exit block.

| op                               | args                   | detail                                    |
|----------------------------------|------------------------|-------------------------------------------|
| add sub mul shl                  | a, b                   | True when C++ computes it signed          |
| sdiv udiv srem urem              | a, b                   | True when `exact` (pointer differences)   |
| lshr ashr and or xor             | a, b                   |                                           |
| fadd fsub fmul fdiv frem, fneg   | a, b; a                |                                           |
| icmp fcmp                        | a, b                   | the predicate, such as "slt"              |
| trunc zext sext and other casts  | a                      | the type of a                             |
| low_part                         | a                      | the type of a; a trunc that splits it     |
| clear_field                      | a, mask                | an `and` in a store to a bit-field        |
| select                           | condition, a, b        |                                           |
| freeze                           | a                      |                                           |
| alloca                           | count, when dynamic    | Slot                                      |
| load                             | pointer                | the alignment                             |
| store                            | value, pointer         | the alignment; `type` is the value's      |
| gep                              | pointer, indices...    | (constant bytes, bytes per index...)      |
| subscript                        | array, index           | Extent                                    |
| decay                            | a struct's array       | its size in bytes                         |
| atomicrmw                        | pointer, value         | the operation, such as "add"              |
| cmpxchg                          | pointer, expected, new |                                           |
| extractvalue, insertvalue        | aggregate[, value]     | the indices                               |
| extractelement, insertelement    | vector[, value], index |                                           |
| shufflevector                    | a, b                   | the mask, with -1 for poison              |
| call                             | callee, arguments...   | Call                                      |
| landingpad                       |                        | Caught                                    |
| unsupported                      |                        | what it is, for the report                |

Terminators, whose successors are the block's `targets`:

| br                               | [condition]            | targets: taken, then not taken            |
| switch                           | value                  | the case values; targets: default, cases  |
| invoke                           | callee, arguments...   | Call; targets: normal, unwind             |
| ret, resume                      | [value]                |                                           |
| unreachable                      |                        |                                           |
"""

from __future__ import annotations

import builtins
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from verifier.ir.types import Type
from verifier.results import Place


@dataclass(frozen=True, slots=True)
class IntConstant:
    bits: int
    value: int  # sign-extended, as LLVM prints it; an i1 is 0 or 1


@dataclass(frozen=True, slots=True)
class FloatConstant:
    type: Type
    value: float


@dataclass(frozen=True, slots=True)
class Zero:
    """`null` or `zeroinitializer`."""

    type: Type


@dataclass(frozen=True, slots=True)
class Undefined:
    """`undef`, `poison`, or a local that was never stored."""

    type: Type


@dataclass(frozen=True, slots=True)
class Symbol:
    """The address of a global or a function, with casts and constant offsets folded in."""

    name: str
    offset: int = 0


@dataclass(frozen=True, slots=True)
class AggregateConstant:
    type: Type
    items: tuple[Constant, ...]


@dataclass(frozen=True, slots=True)
class Assembly:
    """The callee of an inline-assembly call."""

    text: str
    constraints: str


@dataclass(frozen=True, slots=True)
class UnsupportedConstant:
    text: str


Constant = (
    IntConstant
    | FloatConstant
    | Zero
    | Undefined
    | Symbol
    | AggregateConstant
    | Assembly
    | UnsupportedConstant
)
Operand = int | Constant  # an int is the number of a register


@dataclass(frozen=True, slots=True)
class Slot:
    size: int
    align: int
    name: str  # the C++ variable, or "" for a temporary
    is_array: bool = False  # or a struct with one, as a fragment is


@dataclass(frozen=True, slots=True)
class CallInfo:
    copied: tuple[tuple[int, int], ...] = ()  # (argument position, bytes) of each `byval` argument
    alignments: tuple[int, ...] = ()  # what each argument is said to be aligned to; 1 when nothing is said
    types: tuple[Type, ...] = ()  # of the arguments


@dataclass(frozen=True, slots=True)
class Extent:
    """The elements of an array that is subscripted."""

    stride: int  # in bytes
    count: int | None  # None where the array has no bound of its own


@dataclass(frozen=True, slots=True)
class Caught:
    symbols: tuple[str, ...]  # of the types that a landing pad catches; "" for any


InstructionDetail = bool | int | str | tuple[int, ...] | Type | Slot | CallInfo | Extent | Caught | None
_Expected = TypeVar("_Expected")


@dataclass(slots=True, eq=False)
class Instruction:
    """One row of the table above. The accessors raise TypeError for one that is malformed."""

    op: str
    result: int  # a register, or -1
    type: Type  # of the result
    args: tuple[Operand, ...]
    detail: InstructionDetail = None
    location: int = -1  # for Module.place
    qualifier: str = ""  # of a load or a store: "atomic" or "volatile"

    def detail_as(self, kind: builtins.type[_Expected]) -> _Expected:
        if isinstance(self.detail, kind):
            return self.detail
        raise TypeError(f"the detail of '{self.op}' is no {kind.__name__}")

    def type_as(self, kind: builtins.type[_Expected]) -> _Expected:
        if isinstance(self.type, kind):
            return self.type
        raise TypeError(f"the result of '{self.op}' is no {kind.__name__}")

    @property
    def numbers(self) -> tuple[int, ...]:
        """The detail that is a list of strides, indices, lanes or cases."""
        if isinstance(self.detail, tuple):
            return self.detail
        raise TypeError(f"the detail of '{self.op}' is no list of numbers")

    @property
    def source(self) -> Type:
        """The type that a cast starts from."""
        if isinstance(self.detail, Type):
            return self.detail
        raise TypeError(f"'{self.op}' is no cast")


@dataclass(slots=True, eq=False)
class Phi:
    result: int
    type: Type
    incoming: dict[Block, Operand]
    name: str = ""  # the C++ variable, where there is one


@dataclass(slots=True, eq=False)
class Block:
    label: str
    phis: list[Phi] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)  # the terminator is last
    targets: list[Block] = field(default_factory=list)
    loop: Loop | None = None  # the innermost loop that holds it


@dataclass(slots=True, eq=False)
class Loop:
    header: Block
    body: list[Block | Loop]  # topological, back edges aside; the header is first
    blocks: frozenset[Block]  # those of inner loops too
    location: int = -1


@dataclass(frozen=True, slots=True)
class Argument:
    type: Type
    by_value: int | None = None  # the bytes behind a `byval` or `byref` pointer
    is_result: bool = False  # `sret`
    align: int = 1  # of the bytes behind the pointer


@dataclass(slots=True, eq=False)
class Function:
    symbol: str
    name: str  # as in the source: qualified, with template arguments
    arguments: tuple[Argument, ...]  # they are registers 0, 1, ...
    result: Type
    registers: int
    body: list[Block | Loop]  # reachable blocks only, in topological order; the entry is first
    place: Place
    max_threads: int | None = None  # from __launch_bounds__
    irreducible: bool = False  # a goto enters a loop, so `body` is empty

    @property
    def entry(self) -> Block:
        block = self.body[0]
        assert isinstance(block, Block)  # nothing branches to the entry, so it is in no loop
        return block


@dataclass(slots=True, eq=False)
class Global:
    symbol: str
    name: str
    type: Type
    align: int
    constant: bool
    shared: bool  # __shared__; dynamic when it also has no initializer
    initializer: Callable[[], Constant] | None  # parsed on demand; None when defined elsewhere
