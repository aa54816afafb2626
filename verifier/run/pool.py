"""Runs jobs side by side on this machine."""

import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait

from verifier.errors import InputError
from verifier.run import bounds
from verifier.run.job import Engine, Job, JobResult, Observer, unfinished
from verifier.run.worker import STOP_SIGNALS, Worker
from verifier.spec.python_sources import is_python, may_run_python

TICK_SECONDS = 0.1
ECHO_SECONDS = 0.3  # a second signal within them does not cost the report


def run_locally(
    jobs: Sequence[Job], width: int | None, observer: Observer, stop: threading.Event
) -> list[JobResult]:
    """Return an answer for every job. Once `stop` is set, the rest are unfinished."""
    width = min(width or bounds.default_width(), len(jobs))
    budget = bounds.memory_budget()
    answers: dict[int, JobResult] = {}
    waiting = deque(enumerate(jobs))
    running: dict[int, Worker] = {}
    _preload_python(jobs)
    try:
        while (waiting or running) and not stop.is_set():
            while waiting and len(running) < width:
                number, job = waiting.popleft()
                try:
                    running[number] = Worker(job, job.engine or _real_engine(), running.values(), width)
                except OSError as error:
                    answers[number] = unfinished(job, f"cannot start a process: {error.strerror}")
            wait([worker.connection for worker in running.values()], TICK_SECONDS)
            for number, worker in list(running.items()):
                if answer := worker.poll():
                    answers[number] = answer
                    del running[number]
            if len(running) > 1 and sum(each.usage.memory_bytes for each in running.values()) > budget:
                # The newest starts again later, so that its neighbours do not decide its verdict.
                number, worker = running.popitem()
                worker.kill()
                waiting.appendleft((number, worker.job))
                width = len(running)
            for worker in running.values():
                observer.found(worker.job, worker.partial.findings if worker.partial else ())
            observer.running(len(answers), [(worker.job, worker.status) for worker in running.values()])
    finally:
        answers |= {number: worker.stop("interrupted") for number, worker in running.items()}
    answers |= {number: unfinished(job, "interrupted before it started") for number, job in waiting}
    return [answers[number] for number in range(len(jobs))]


@contextmanager
def stop_on_signals() -> Iterator[threading.Event]:
    """Turn Ctrl-C and its kin into a flag, so that no exception lands between a fork and its record."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    handled = [n for n in STOP_SIGNALS if is_main and signal.getsignal(n) not in (signal.SIG_IGN, None)]
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in handled}
    try:
        yield stop
    finally:
        if stop.is_set():  # `timeout` signals the process, and then its group
            time.sleep(ECHO_SECONDS)
        for number, handler in previous.items():
            signal.signal(number, handler)


def _preload_python(jobs: Sequence[Job]) -> None:
    """Import torch before the fork too. If that fails, each worker says why."""
    if may_run_python() and any(is_python(job.spec.source) for job in jobs):
        from verifier.frontend.triton.process import preload

        with suppress(InputError):
            preload()


def _real_engine() -> Engine:
    # Imported before the fork, so that all workers share the cost.
    from verifier.run.instance_check import check_instance

    return check_instance
