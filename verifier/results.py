"""What a check returns. Everything here is plain data, so that it can be stored and reported."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

Triple = tuple[int, int, int]


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    ERROR = "error"
    UNKNOWN = "unknown"
    VACUOUS = "vacuous"


class Kind(StrEnum):
    DIV_ZERO = "div-zero"
    OVERFLOW = "overflow"
    WRAP = "wrap"
    NARROWING = "narrowing"
    OUT_OF_BOUNDS = "out-of-bounds"
    MISALIGNED = "misaligned"
    LAUNCH = "launch"
    UNCOVERED = "uncovered"
    ASSERTION = "assertion"
    UNINITIALISED = "uninitialised"
    INVALID_CALL = "invalid-call"
    RACE = "race"
    DIVERGENCE = "divergence"
    HANG = "hang"


BAD_INDEX = "an operator of PyTorch is given an index that is out of range"
IN_THE_DEVICE = "which is in the device's memory"  # ends the message of such an access by the host
ARITHMETIC_KINDS = frozenset({Kind.OVERFLOW, Kind.WRAP, Kind.NARROWING})  # an integer is too narrow
THREAD_KINDS = (Kind.RACE, Kind.DIVERGENCE, Kind.HANG)  # one that is not decided leaves a proof standing


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    column: int = 0
    function: str = ""


@dataclass(frozen=True)
class LaunchShape:
    """One launch at the witness size."""

    kernel: str
    number: int  # how many launches ran before it
    grid: Triple
    block: Triple
    shared_bytes: int = 0


@dataclass(frozen=True)
class FaultyThread:
    block: Triple
    thread: Triple


@dataclass(frozen=True)
class OtherThread:
    """The second thread of a race or a divergence."""

    thread: FaultyThread
    action: str  # what it does at the place: "reads", "writes", "waits" or "has exited"
    place: Place | None = None


@dataclass(frozen=True)
class Arithmetic:
    """The faulty operation with its numbers filled in: `65536 * 32768 = 2147483648 > INT_MAX`."""

    operator: str  # a C operator, or "convert" with one operand
    operands: tuple[int, ...]
    result: int | None = None  # the unbounded result; None where there is none
    limit: str = ""  # the bound that it passes, such as "> INT_MAX"


@dataclass(frozen=True)
class FaultyAccess:
    """The access that fails, or for `uncovered` the one that is missing."""

    buffer: str  # an entry parameter, or a description such as "shared memory 'tile'"
    mode: str  # "read" or "write"
    offset: int  # in bytes, as are the next two
    width: int
    buffer_bytes: int


@dataclass(frozen=True)
class Finding:
    """A fault, with the smallest size found to show it."""

    kind: Kind
    file: str
    line: int
    column: int
    message: str
    witness: Mapping[str, int]  # every integer and bool parameter and every free size
    function: str = ""
    stack: tuple[Place, ...] = ()  # innermost first, from the fault out to the entry or guard
    used_at: Place | None = None  # where a wrapped or narrowed value is used
    arithmetic: Arithmetic | None = None
    access: FaultyAccess | None = None
    clause: str | None = None  # "ensure", "must_accept" or "guard" when that contract is what fails
    launch: LaunchShape | None = None
    thread: FaultyThread | None = None
    device: Mapping[str, int] = field(default_factory=dict)  # device facts that the code asked for
    contents: Mapping[str, Mapping[int, int]] = field(default_factory=dict)  # buffer, byte offset, value
    null_buffers: tuple[str, ...] = ()
    floats: Mapping[str, str] = field(default_factory=dict)  # float parameters that it needs
    buffer_bytes: Mapping[str, int] = field(default_factory=dict)  # declared buffers at this size
    memory_bytes: int = 0  # those buffers and the code's own allocations
    reproduce: str | None = None
    system_frames: int = 0  # how many frames of `stack` lie in system includes, below the user's line
    inside: tuple[Place, ...] = ()  # the standard library's frames below `stack`, innermost first
    rule: str = ""  # which of several limits at this place is broken, in words that no size changes
    earlier_call: Mapping[str, int] | None = None  # the sizes of a call that runs first and leaves statics
    filled: Mapping[str, int] = field(default_factory=dict)  # buffer, the value wherever `contents` has none
    typical: Mapping[str, int] | None = None  # another witness, as near to ordinary shapes as one was found
    ordinary: bool = False  # shapes of everyday size reach it
    distance: float | None = None  # how many times the largest recorded size it takes
    recorded: str = ""  # the same in words
    skews: Mapping[str, int] = field(default_factory=dict)  # buffer, its base's bytes past a multiple of 256
    related: tuple[Place, ...] = ()  # the other places that fail for the same cause
    other: OtherThread | None = None


class FaultyPlace(NamedTuple):
    kind: Kind | None
    file: str
    line: int
    column: int

    @staticmethod
    def of(kind: Kind | None, place: "Place | Finding | Undecided") -> "FaultyPlace":
        """A narrow integer is one fault, whichever way it shows."""
        kin = Kind.OVERFLOW if kind in ARITHMETIC_KINDS else kind
        return FaultyPlace(kin, place.file, place.line, place.column)


@dataclass(frozen=True)
class Undecided:
    """Something that is neither proved nor refuted."""

    file: str
    line: int
    column: int
    reason: str
    kind: Kind | None = None  # None when the code there is not modelled
    function: str = ""


@dataclass(frozen=True)
class Need:
    """What the code relies on and never checks. A verdict holds where callers meet it."""

    text: str  # in the names of the entry's parameters, and the same after lines move
    file: str  # the place that relies on it
    line: int
    column: int = 0
    check: str = ""  # a statement that enforces it, to paste into the entry


@dataclass(frozen=True)
class Result:
    """The outcome for one instance of one spec."""

    spec: str
    instance: Mapping[str, int | str]
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    undecided: tuple[Undecided, ...] = ()
    assumptions: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()  # what this check skipped, such as bounds when there is no spec
    proved: Mapping[str, int] = field(default_factory=dict)  # obligations proved, by kind
    kernels: tuple[str, ...] = ()
    accepted: Mapping[str, int] | None = None  # one size that is accepted
    entry: str = ""
    target: str = ""
    expect: tuple[Kind, ...] = ()
    error: str | None = None
    source: str = ""  # the file that has the entry
    needs: tuple[Need, ...] = ()
    scanned: bool = False  # it has no spec file, and `spec` is "SOURCE::ENTRY"
    inferred: str = field(default="", compare=False, metadata={"stored": False})  # a scan's spec for it
    not_judged: tuple[Undecided, ...] = ()  # a race, a divergence or a hang was neither shown nor ruled out
