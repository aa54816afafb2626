"""One instance to check, and what comes back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from verifier.results import Finding, Result, Undecided, Verdict
from verifier.spec import Instance, Spec, on_target

TIMED_OUT = "timed out after"  # how the reason of such a result starts


class Engine(Protocol):
    def __call__(
        self,
        spec: Spec,
        instance: Instance,
        *,
        smt_dir: Path | None = None,
        on_progress: Callable[[str, Result | None], None] | None = None,
        exhaustive: bool = False,
    ) -> tuple[Result, tuple[Path, ...]]: ...


@dataclass(frozen=True)
class Job:
    spec: Spec
    instance: Instance
    timeout: float | None = None  # seconds of CPU time
    cache: bool = True
    smt_dir: Path | None = None
    engine: Engine | None = None  # None for the real one, which is slow to import
    exhaustive: bool = False  # assume no failed obligation, as a baseline needs
    max_memory: float | None = None  # GiB
    variant: str = ""  # all that the engine goes by beside the spec, for the cache
    answer: type[Result] = Result  # what the engine returns

    def blank(self, verdict: Verdict) -> Result:
        spec = on_target(self.spec, self.instance)
        return Result(
            str(spec.path), self.instance, verdict, entry=spec.entry, target=spec.target, expect=spec.expect
        )


@dataclass(frozen=True)
class JobResult:
    result: Result
    finished: bool = True
    cached: bool = False


class Observer:
    """Hears how a run goes. This one ignores it."""

    def planned(self, count: int) -> None:
        """So many instances have no cached result."""

    def running(self, done: int, statuses: list[tuple[Job, str]]) -> None:
        """Called several times a second."""

    def found(self, job: Job, findings: Sequence[Finding]) -> None:
        """Called as often, with what a check that is still running has confirmed."""


def unfinished(job: Job, reason: str, partial: Result | None = None) -> JobResult:
    """Keep what was decided before a check stopped. Whatever that was, it is no proof."""
    result = partial or job.blank(Verdict.UNKNOWN)
    verdict = Verdict.REFUTED if result.findings else Verdict.UNKNOWN
    undecided = (Undecided(str(job.spec.path), 0, 0, reason), *result.undecided)
    return JobResult(replace(result, verdict=verdict, undecided=undecided), finished=False)
