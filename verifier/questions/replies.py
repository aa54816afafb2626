"""Asks a question as `check` runs an instance: in a process that a time-out or Ctrl-C ends."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from verifier.engine.instances import Progress
from verifier.errors import InputError
from verifier.results import Result, Verdict
from verifier.run.bounds import check_bounds
from verifier.run.job import Job, Observer
from verifier.run.pool import run_locally, stop_on_signals
from verifier.spec import Instance, Spec

T = TypeVar("T")
Question = Callable[[Spec, Instance, Progress], T]


@dataclass(frozen=True)
class Reply(Generic[T]):
    spec: Spec
    instance: Instance
    answer: T | None
    stopped: str = ""  # why there is no answer


@dataclass(frozen=True)
class _Carrier(Result):
    answer: Any = None


@dataclass(frozen=True)
class _AsEngine:
    question: Question[Any]

    def __call__(
        self,
        spec: Spec,
        instance: Instance,
        *,
        smt_dir: Path | None = None,
        on_progress: Progress | None = None,
        exhaustive: bool = False,
    ) -> tuple[Result, tuple[Path, ...]]:
        answer = self.question(
            spec, instance, lambda status, _: on_progress(status, None) if on_progress else None
        )
        return _Carrier(str(spec.path), instance, Verdict.UNKNOWN, answer=answer), ()


def ask(
    questions: Sequence[tuple[Spec, Instance, Question[T]]],
    timeout: float | None,
    observer: Observer,
    width: int | None = None,
) -> list[Reply[T]]:
    """Raises InputError for a wrong spec or source, and KeyboardInterrupt once all has been stopped."""
    check_bounds(timeout)
    jobs = [Job(spec, instance, timeout, False, None, _AsEngine(each)) for spec, instance, each in questions]
    observer.planned(len(jobs))
    with stop_on_signals() as stop:
        results = [answer.result for answer in run_locally(jobs, width, observer, stop)]
    if stop.is_set():
        raise KeyboardInterrupt
    for result in results:
        if result.error:
            raise InputError(result.error)
    return [
        Reply(job.spec, job.instance, result.answer)
        if isinstance(result, _Carrier)
        else Reply(job.spec, job.instance, None, result.undecided[0].reason)
        for job, result in zip(jobs, results, strict=True)
    ]
