"""Collects what will be the trace, while execution may still take parts of it back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

from verifier.decide.path import Iteration, PathCondition
from verifier.execute.state import State
from verifier.terms.atoms import FunctionSymbol
from verifier.terms.formulas import Formula
from verifier.terms.polynomial import Atom, Poly
from verifier.trace.axioms import Axiom
from verifier.trace.control import Barrier, Definition, SummarisedLoop
from verifier.trace.origins import Sink
from verifier.trace.records import Access, Allocation, Dispatch, Obligation, OwnWrite, Rejection, Unsupported
from verifier.trace.sites import Site


@dataclass(frozen=True)
class Handover:
    """A load that was given what one thread stored."""

    load: Access
    thread: Mapping[Atom, Poly]  # that thread's indices
    depth: int  # how many of the load's variables those stores have too
    is_own: bool  # it is the thread that loads
    atoms: frozenset[Atom] = frozenset()  # of the value


@dataclass
class Recorder:
    obligations: list[Obligation] = field(default_factory=list)
    accesses: list[Access] = field(default_factory=list)
    unsupported: list[Unsupported] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    dispatches: list[Dispatch] = field(default_factory=list)
    allocations: list[Allocation] = field(default_factory=list)
    tests: list[tuple[PathCondition, Site]] = field(default_factory=list)  # comparisons of sizes on the host
    kernel_tests: list[Formula] = field(default_factory=list)  # comparisons in kernels
    blurs: list[Site] = field(default_factory=list)  # where a tracked integer was reached by a symbolic index
    first_reads: list[Access] = field(default_factory=list)  # taken to see what the caller passed
    endings: list[State] = field(default_factory=list)  # in which the outermost call returns or throws
    sinks: list[Sink] = field(default_factory=list)
    own_writes: list[OwnWrite] = field(default_factory=list)
    barriers: list[Barrier] = field(default_factory=list)
    loops: list[SummarisedLoop] = field(default_factory=list)
    handovers: list[Handover] = field(default_factory=list)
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
    )  # a last iteration
    definitions: dict[FunctionSymbol, Definition] = field(default_factory=dict)
    sums: dict[FunctionSymbol, Sum] = field(default_factory=dict)
    votes: dict[FunctionSymbol, Vote] = field(default_factory=dict)
    loops: list[SummarisedLoop] = field(default_factory=list)  # of summarised functions, for any arguments


@dataclass
class Caveats:
    """What a verdict on this run rests on or leaves out. The dictionaries are ordered sets."""

    axioms: set[Axiom] = field(default_factory=set)
    asked_facts: set[str] = field(default_factory=set)  # of the device
    null_tests: set[str] = field(default_factory=set)  # the objects that the user's code compared with null
    cast_integers: set[str] = field(default_factory=set)  # that an untracked pointer was made of
    mutable_globals: dict[str, str] = field(default_factory=dict)  # their names, by symbol
    unset_variables: dict[str, Site] = field(default_factory=dict)  # of the environment
    unsized: dict[str, None] = field(default_factory=dict)  # regions whose size is not known
    skipped: dict[str, None] = field(default_factory=dict)  # kernels that a check of the host alone launched
    assumptions: dict[str, None] = field(default_factory=dict)  # for the report, as are the limits
    limits: dict[str, None] = field(default_factory=dict)
