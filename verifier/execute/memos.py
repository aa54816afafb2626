"""What a run remembers of the code that it has been through."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, fields, replace
from enum import Enum, auto
from typing import NamedTuple

from verifier.frontend.rtc.recipe import Recipe
from verifier.ir.model import Function, Instruction, Loop, Operand
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Formula
from verifier.terms.polynomial import Poly
from verifier.trace.regions import Region
from verifier.trace.values import Pointer, Reading, Value


class Strategy(Enum):
    SUMMARISE = auto()
    UNROLL = auto()


@dataclass
class LoopMemo:
    strategy: Strategy | None = None  # what served the last time
    exit_test_was_constant: bool = False  # in the iteration that is being unrolled
    cells: tuple[tuple[str, int, int], ...] | None = ()  # that it changed, by key; None once they have varied


@dataclass(frozen=True)
class FunctionSummary:
    """The result of a function of integers, as a term of its parameters."""

    parameters: list[tuple[Variable, int, bool]]  # each with its width, and whether it is signed
    result: Value


class Accessor(NamedTuple):
    """The result of a function: an argument by its number, a constant or nothing, moved to a member."""

    source: Operand | None
    steps: tuple[Instruction, ...] = ()


@dataclass
class FunctionMemo:
    calls: int = 0  # those that a summary could have answered
    summary: FunctionSummary | None = None


@dataclass(frozen=True)
class CompiledKernel:
    """What a handle stands for. Nothing is compiled before its launch, where the sizes are known best."""

    recipe: Recipe | str  # or what is not modelled
    numbers: dict[int, Reading | None]
    variables: tuple[Poly, ...]


@dataclass
class Memos:
    """A call that starts again, as jit/splits.py has it do, goes back to a `snapshot` of these."""

    loops: defaultdict[Loop, LoopMemo] = field(default_factory=lambda: defaultdict(LoopMemo))
    functions: defaultdict[Function, FunctionMemo] = field(default_factory=lambda: defaultdict(FunctionMemo))
    open_tests: dict[Hashable, int] = field(default_factory=dict)  # how often in a row, by place
    callees: dict[Instruction, Function | None] = field(default_factory=dict)  # None if it may have a model
    accessors: dict[Function, Accessor | None] = field(default_factory=dict)

    # How terms were made and used.
    halves: set[tuple[Poly, int]] = field(default_factory=set)  # a right shift took the bits from this one up
    smears: dict[Poly, tuple[Poly, int]] = field(default_factory=dict)  # `x | x >> 1 | ...`: x, a bit a shift
    or_operands: dict[Poly, tuple[Poly, ...]] = field(default_factory=dict)
    tiles: set[Poly] = field(default_factory=set)  # a bound has been sought for each
    unproved_tiles: int = 0
    ordered_unsigned: set[Poly] = field(default_factory=set)  # a look-ahead saw them compared without a sign
    split_pointers: dict[Poly, Pointer] = field(default_factory=dict)  # by the low half of the address

    # What the objects of libraries stand for.
    thrown_types: dict[Region, str] = field(default_factory=dict)
    buffer_resources: dict[Region, tuple[Value, Value]] = field(default_factory=dict)  # base and byte count

    asks_for_clusters: bool = False  # some launch has had that attribute

    # Kernels that are compiled at run time.
    compiled_kernels: dict[Region, CompiledKernel] = field(default_factory=dict)  # by handle
    running_kernel: CompiledKernel | None = None
    text_holds_numbers: bool = False  # some text has had a symbolic number in it
    split_conditions: tuple[Formula, ...] | None = None  # those taken so far; None where no split may be made

    def snapshot(self) -> Memos:
        """A copy that no later change to this one reaches."""
        saved = replace(
            self,
            **{
                each.name: copy.copy(getattr(self, each.name))
                for each in fields(self)
                if isinstance(getattr(self, each.name), dict | set)
            },
        )
        saved.loops.update({loop: replace(memo) for loop, memo in self.loops.items()})
        saved.functions.update({function: replace(memo) for function, memo in self.functions.items()})
        return saved
