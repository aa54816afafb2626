"""What a run of the program leaves behind for the engine to decide."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.results import Arithmetic, FaultyAccess, Kind, Place
from verifier.terms import arena
from verifier.terms.formulas import FALSE, Formula
from verifier.terms.polynomial import ONE, ZERO, Poly
from verifier.terms.traversal import Model
from verifier.trace.regions import Region, Storage
from verifier.trace.sites import Site
from verifier.trace.values import Value

FAILED_ASSERT = "a failed assert"  # how a call is rejected

_order = arena.Counter()


def next_order() -> int:
    return _order.next()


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
    cluster: Dimensions = (ONE, ONE, ONE)  # in blocks
    tiles: dict[Poly, Poly] = field(default_factory=dict)  # terms of a block's index, each below a count
    is_cooperative: bool = False
    is_device_chosen: bool = False  # by a live guard or a call that sets it, on every path to here
    first_local: int = 0  # regions from this serial on belong to the thread

    @property
    def variables(self) -> tuple[Poly, ...]:
        """Those of its thread, outside the kernel's loops."""
        indices = (*reversed(self.block_index or ()), *reversed(self.thread_index or ()))
        return (*self.host_variables, *(each for each in indices if each is not ZERO))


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


def explaining(message: str, *numbers: Poly | int) -> Explain:
    return lambda model: Fault(
        message.format(*(n if isinstance(n, int) else model.value(n) for n in numbers)), rule=message
    )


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
    copy_of: Access | None = None  # the read whose bytes a write copies
    order: int = field(default_factory=next_order)
    align: int = 1  # that its address is obliged to have, in a kernel
    qualifier: str = ""  # of a load or a store: "atomic" or "volatile"

    @property
    def is_atomic(self) -> bool:
        """Whether it is meant to meet another thread's. Blocks signal through volatile cells."""
        is_signal = self.qualifier == "volatile" and self.region.storage is not Storage.SHARED
        return bool(self.atomic) or self.qualifier == "atomic" or is_signal

    def may_overlap(self, other: Access) -> bool:
        """By intervals alone, which part the arrays that share one block of memory."""
        pairs = ((self, other), (other, self))
        return all(x.path.range(x.offset)[0] < y.path.range(y.offset + y.width)[1] for x, y in pairs)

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


Check = tuple[Kind, tuple[Place, ...]]  # a kind of obligation, and the call stack that makes it
