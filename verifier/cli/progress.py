"""Shows what a long run is doing: in place on a terminal, and now and then in a log."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from verifier.report.sentences import assignments, location, printable, title
from verifier.report.text import joined
from verifier.results import Finding
from verifier.run.job import Job, Observer

if TYPE_CHECKING:
    from rich.live import Live

_QUIET_SECONDS = 0.7  # a shorter run shows nothing, and does not pay for importing rich
_REDRAW_SECONDS = 0.1
_MOST_ROWS = 8
_FIRST_LOG_SECONDS = 15
_LOG_SECONDS = 30
_FIRST_FINDING_SECONDS = 5  # a run that ends sooner has only its report


class _Progress(Observer):
    """Says each finding as it is confirmed, once the run has lasted. The report still has them all."""

    def __init__(self) -> None:
        self._total, self._started = 0, time.monotonic()
        self._said: set[str] = set()

    def planned(self, count: int) -> None:
        self._total = count

    def found(self, job: Job, findings: Sequence[Finding]) -> None:
        if job.engine or time.monotonic() - self._started < _FIRST_FINDING_SECONDS:
            return  # a scan's engine may yet take a finding for a need
        for finding in (each for each in findings if each.kind not in job.spec.expect):
            head = f"guardproof: {_name(job)}: {finding.kind} at {location(finding)}"
            if head not in self._said:
                self._said.add(head)
                self._say(printable(f"{head}, with {assignments(finding.witness) or 'no sizes'}"))

    def _say(self, *rows: str) -> None:
        with contextlib.suppress(OSError):  # a log that is full or closed must not end the run
            sys.stderr.write(joined([[(row, "")] for row in rows], colour=False))
            sys.stderr.flush()


class _ProgressDisplay(_Progress):
    def __init__(self) -> None:
        super().__init__()
        self._drawn = self._started
        self._live: Live | None = None

    def _say(self, *rows: str) -> None:
        if self._live is None:
            return super()._say(*rows)
        return self._live.console.print(*rows, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def running(self, done: int, statuses: list[tuple[Job, str]]) -> None:
        now = time.monotonic()
        if now - self._started < _QUIET_SECONDS or now - self._drawn < _REDRAW_SECONDS:
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            # No refresh thread: this process forks.
            self._live = Live(
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        rows = _rows(done, self._total, now - self._started, statuses)
        self._live.update(Text("\n".join(rows), style="dim", no_wrap=True, overflow="ellipsis"), refresh=True)
        self._drawn = now

    def close(self) -> None:
        if self._live is not None:
            self._live.stop()


class _LogProgress(_Progress):
    def __init__(self) -> None:
        super().__init__()
        self._due = self._started + _FIRST_LOG_SECONDS

    def running(self, done: int, statuses: list[tuple[Job, str]]) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + _LOG_SECONDS
        head, *rows = _rows(done, self._total, now - self._started, statuses)
        self._say(f"guardproof: {head}", *rows)


def _name(job: Job) -> str:
    return title(os.path.join(job.spec.path.parent.name, job.spec.path.name), job.instance)


def _rows(done: int, total: int, seconds: float, statuses: list[tuple[Job, str]]) -> list[str]:
    rows = [f"{done} of {total} checked, {seconds:.0f} s"]
    for job, status in statuses[:_MOST_ROWS]:
        rows.append(printable(f"  {_name(job)}: {status}"))
    return rows


@contextmanager
def progress() -> Iterator[Observer]:
    shown = _ProgressDisplay()
    try:
        yield shown if sys.stderr.isatty() else _LogProgress()
    finally:
        shown.close()
