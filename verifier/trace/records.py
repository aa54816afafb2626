"""What a run of the program leaves behind for the engine to decide."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from verifier.decide.path import Iteration, PathCondition
from verifier.results import Arithmetic, FaultyAccess, Kind
from verifier.terms.atoms import FunctionSymbol
from verifier.terms.formulas import FALSE, Formula
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model
from verifier.trace.origins import Sink
from verifier.trace.regions import Region, State
from verifier.trace.sites import Site
from verifier.trace.values import Value

next_order = itertools.count().__next__
Dimensions = tuple[Poly, Poly, Poly]


@dataclass(eq=False)
class Dispatch:
    """One launch in the source, with the arbitrary thread that stands for all of its threads."""

    kernel: str
    site: Site
    path: PathCondition  # on the host
    grid: Dimensions
    block: Dimensions
    shared_bytes: Poly
    host_variables: tuple[Poly, ...] = ()  # the counters of the host loops around it
    block_index: Dimensions | None = None
    thread_index: Dimensions | None = None
    is_cooperative: bool = False
    first_local: int = 0  # regions from this serial on belong to the thread


@dataclass(frozen=True)
class Fault:
    """What went wrong at one witness."""

    message: str
    arithmetic: Arithmetic | None = None
    access: FaultyAccess | None = None
    kind: Kind | None = None  # these two are set where the cause lies before the obligation
    site: Site | None = None
    clause: str | None = None
    used_at: Site | None = None  # where that is not the obligation's site
    rule: str = ""  # which of several limits at one place; faults with different rules are reported apart
    filled: Mapping[str, int] = field(default_factory=dict)  # buffers whose elements all have one value


Explain = Callable[[Model], Fault]


@dataclass(eq=False)
class Obligation:
    kind: Kind
    site: Site
    path: PathCondition
    goal: Formula
    explain: Explain
    easier: Formula | None = None  # implies the goal
    dispatch: Dispatch | None = None
    is_proved: bool = False


@dataclass(eq=False)
class Access:
    """An access to memory that many threads can reach."""

    region: Region
    is_write: bool
    offset: Poly
    width: Poly
    path: PathCondition
    site: Site
    dispatch: Dispatch | None
    variables: tuple[Poly, ...]
    value: Value = None  # what a write stores, when that is known
    atomic: str = ""  # the operation, such as "add"
    operand: Value = None
    order: int = field(default_factory=next_order)

    def may_precede(self, other: Access) -> bool:
        """Threads of one launch run in any order, and a loop brings what is later round again."""
        return self.order < other.order or self.variables[:1] == other.variables[:1] != ()


class OwnWrite(NamedTuple):
    """A store to an object whose cells are tracked."""

    region: Region
    offset: Poly | int
    width: Poly | int
    path: PathCondition
    variables: tuple[Poly, ...]
    order: int


@dataclass(eq=False)
class Unsupported:
    """Code that is not modelled."""

    site: Site
    path: PathCondition
    reason: str


@dataclass(eq=False)
class Rejection:
    site: Site
    path: PathCondition
    how: str
    tests: int = 0  # how many tests had been made by then


@dataclass(eq=False)
class Allocation:
    path: PathCondition
    size: Poly
    fails: Formula = FALSE  # where the card has no room for it


@dataclass
class Recorder:
    obligations: list[Obligation] = field(default_factory=list)
    accesses: list[Access] = field(default_factory=list)
    unsupported: list[Unsupported] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    dispatches: list[Dispatch] = field(default_factory=list)
    allocations: list[Allocation] = field(default_factory=list)
    tests: list[tuple[PathCondition, Site]] = field(default_factory=list)  # comparisons of sizes on the host
    blurs: list[Site] = field(default_factory=list)  # where a tracked integer was reached by a symbolic index
    first_reads: list[Access] = field(default_factory=list)  # taken to see what the caller passed
    endings: list[State] = field(default_factory=list)  # in which the outermost call returns or throws
    sinks: list[Sink] = field(default_factory=list)
    own_writes: list[OwnWrite] = field(default_factory=list)
    preferences: list[Formula] = field(
        default_factory=list
    )  # where they hold, a witness needs no approximation

    def mark(self) -> dict[str, int]:
        return {each.name: len(getattr(self, each.name)) for each in fields(self)}

    def roll_back(self, mark: dict[str, int]) -> None:
        for name, length in mark.items():
            del getattr(self, name)[length:]


@dataclass(frozen=True)
class Vote:
    path: PathCondition
    predicate: Formula


@dataclass(frozen=True)
class Sum:
    """A carried value that is at most, and at least, `start + iteration * addend` for some contents."""

    variables: tuple[Poly, ...]  # the loop's counter is last
    start: Poly
    addend: Poly
    loads: dict[Poly, FunctionSymbol]  # the addend's names for contents, and what each is a load of


@dataclass
class Meanings:
    """What the functions that the run introduced stand for."""

    loads: dict[FunctionSymbol, Access] = field(default_factory=dict)  # a value that some store may have left
    exits: dict[FunctionSymbol, tuple[Iteration, tuple[Poly, ...]]] = field(
        default_factory=dict
    )  # a last pass
    sums: dict[FunctionSymbol, Sum] = field(default_factory=dict)
    votes: dict[FunctionSymbol, Vote] = field(default_factory=dict)
