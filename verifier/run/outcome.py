"""A whole run: the engine's results, with what the gate adds to them.

A report holds its source lines, so it can be stored and shown where the source is not at hand.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

from verifier.results import Finding, Kind, Need, Result, Undecided, Verdict


class Status(IntEnum):
    """The exit status."""

    PASSED = 0
    FAILED = 1
    ERROR = 2
    UNDECIDED = 3


def worst(statuses: Iterable[Status]) -> Status:
    present = set(statuses)
    return next((s for s in (Status.ERROR, Status.FAILED, Status.UNDECIDED) if s in present), Status.PASSED)


@dataclass(frozen=True)
class JudgedFinding(Finding):
    source_line: str = ""
    fingerprint: str = ""  # the same after lines move
    excuse: str | None = None  # "expect" or "baseline", where one of them lets it pass
    identity: str = ""  # as `fingerprint`, but it also tells rules, kernels and call stacks apart
    known_witness: Mapping[str, int] | None = None  # the earlier one, if the fault is now easier to reach
    related_lines: tuple[str, ...] = ()  # the source line of each place in `related`


@dataclass(frozen=True)
class JudgedUndecided(Undecided):
    source_line: str = ""
    waiver: str | None = None  # the reason that the spec gives for letting it pass


@dataclass(frozen=True)
class JudgedNeed(Need):
    source_line: str = ""
    known: bool | None = None  # whether the baseline has it; None where no baseline judges it

    @property
    def is_new(self) -> bool:
        return self.known is False


@dataclass(frozen=True)
class KnownFinding:
    """One entry of a baseline. One from format 1 ends at `code`, and is known by its fingerprint."""

    spec: str
    instance: Mapping[str, int | str]
    fingerprint: str
    kind: Kind
    function: str = ""
    code: str = ""
    identity: str = ""
    rule: str = ""
    kernel: str = ""
    witness: Mapping[str, int] = field(default_factory=dict)
    device: Mapping[str, int] = field(default_factory=dict)
    memory_bytes: int = 0
    null_buffers: tuple[str, ...] = ()
    earlier_call: Mapping[str, int] | None = None


@dataclass(frozen=True)
class Outcome(Result):
    findings: tuple[JudgedFinding, ...] = ()
    undecided: tuple[JudgedUndecided, ...] = ()
    exit_status: Status = Status.UNDECIDED
    finished: bool = True  # false after a time-out, an interrupt or a crash
    fixed: tuple[KnownFinding, ...] = ()  # in the baseline, and no longer found
    notes: tuple[str, ...] = ()  # why the gate decided as it did, where the verdict does not say
    needs: tuple[JudgedNeed, ...] = ()
    excuse: str | None = None  # "baseline", where that lets a scan's result pass although it is not decided
    weakened: bool = False  # less of it is decided than the baseline records

    @property
    def file(self) -> str:
        """The file that stands for it: its spec, or in a scan its source."""
        return (self.source or split_name(self.spec)[0]) if self.scanned else self.spec

    @property
    def has_new_needs(self) -> bool:
        return any(need.is_new for need in self.needs)

    @property
    def host_only(self) -> bool:
        return any(limit.startswith("only the host side was checked") for limit in self.limits)

    @property
    def conclusive(self) -> bool:
        """Whether it is proved or refuted, with no place left open."""
        return self.verdict in (Verdict.PROVED, Verdict.REFUTED) and not self.undecided


@dataclass(frozen=True)
class Shard:
    index: int  # from 1
    count: int
    plan: str = ""  # a digest of the work that all shards divide


@dataclass(frozen=True)
class Report:
    results: tuple[Outcome, ...]
    unchanged: tuple[str, ...] = ()  # specs that `--since` left out
    shard: Shard | None = None
    interrupted: bool = False
    missing: Mapping[str, str] = field(default_factory=dict)  # paths that give no spec any more, and why
    cached: int = field(default=0, compare=False, metadata={"stored": False})
    files: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a scan's, each with its kernels

    @property
    def is_scan(self) -> bool:
        return bool(self.files) or any(result.scanned for result in self.results)

    @property
    def exit_status(self) -> Status:
        return worst(result.exit_status for result in self.results)

    @property
    def passed(self) -> bool:
        return self.exit_status is Status.PASSED


def failure(spec: str, message: str) -> Outcome:
    """The outcome for input that is wrong."""
    return Outcome(spec, {}, Verdict.ERROR, error=message, exit_status=Status.ERROR)


def file_failure(source: str, message: str) -> Outcome:
    """The outcome for a file of a scan that does not compile."""
    return replace(failure(source, message), source=source, scanned=True)


def split_name(name: str) -> tuple[str, str]:
    """The source and the entry in the name of a scan's result. A whole file's has no entry."""
    source, _, entry = name.partition("::")
    return source, entry
