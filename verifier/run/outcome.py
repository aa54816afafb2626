"""A whole run: the engine's results, with what the gate adds to them.

A report holds its source lines, so it can be stored and shown where the source is not at hand.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from verifier.results import Finding, Kind, Result, Undecided, Verdict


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


@dataclass(frozen=True)
class JudgedUndecided(Undecided):
    source_line: str = ""
    waiver: str | None = None  # the reason that the spec gives for letting it pass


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

    @property
    def exit_status(self) -> Status:
        return worst(result.exit_status for result in self.results)

    @property
    def passed(self) -> bool:
        return self.exit_status is Status.PASSED


def failure(spec: str, message: str) -> Outcome:
    """The outcome for input that is wrong."""
    return Outcome(spec, {}, Verdict.ERROR, error=message, exit_status=Status.ERROR)
