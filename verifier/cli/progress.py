"""Shows what a long run is doing: in place on a terminal, and now and then in a log."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from verifier.report.sentences import printable, title
from verifier.report.text import joined
from verifier.run.job import Job, Observer

if TYPE_CHECKING:
    from rich.live import Live

_QUIET_SECONDS = 0.7  # a shorter run shows nothing, and does not pay for importing rich
_REDRAW_SECONDS = 0.1
_MOST_ROWS = 8
_FIRST_LOG_SECONDS = 15
_LOG_SECONDS = 30


class _ProgressDisplay(Observer):
    def __init__(self) -> None:
        self._total = 0
        self._started = self._drawn = time.monotonic()
        self._live: Live | None = None

    def planned(self, count: int) -> None:
        self._total = count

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


class _LogProgress(Observer):
    def __init__(self) -> None:
        self._total = 0
        self._started = time.monotonic()
        self._due = self._started + _FIRST_LOG_SECONDS

    def planned(self, count: int) -> None:
        self._total = count

    def running(self, done: int, statuses: list[tuple[Job, str]]) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + _LOG_SECONDS
        head, *rows = _rows(done, self._total, now - self._started, statuses)
        with contextlib.suppress(OSError):  # a log that is full or closed must not end the run
            sys.stderr.write(joined([[(row, "")] for row in (f"guardproof: {head}", *rows)], colour=False))
            sys.stderr.flush()


def _rows(done: int, total: int, seconds: float, statuses: list[tuple[Job, str]]) -> list[str]:
    rows = [f"{done} of {total} checked, {seconds:.0f} s"]
    for job, status in statuses[:_MOST_ROWS]:
        name = os.path.join(job.spec.path.parent.name, job.spec.path.name)
        rows.append(printable(f"  {title(name, job.instance)}: {status}"))
    return rows


@contextmanager
def progress() -> Iterator[Observer]:
    shown = _ProgressDisplay()
    try:
        yield shown if sys.stderr.isatty() else _LogProgress()
    finally:
        shown.close()
