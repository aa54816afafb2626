"""A forked process that checks one instance.

It leads a process group, so one signal ends it with its compiler and solver, and it ends that group
itself if the parent dies.
"""

import contextlib
import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterable
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn

from verifier.errors import InputError
from verifier.frontend import ir_cache
from verifier.results import Result, Verdict
from verifier.run import bounds
from verifier.run.cache import ResultCache
from verifier.run.job import TIMED_OUT, Engine, Job, JobResult, unfinished

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_OBJECTS_A_COLLECTION = 100_000  # terms live as long as their check, so collecting often only costs time
_MEASURE_SECONDS = 0.1


class Worker:
    def __init__(self, job: Job, engine: Engine, siblings: Iterable["Worker"], width: int) -> None:
        self.job = job
        self.status = "starting"
        self.partial: Result | None = None
        self.usage = bounds.Usage()
        self._started = self._measured = time.monotonic()
        self._timeout = job.timeout or bounds.DEFAULT_TIMEOUT
        self._wall_seconds = bounds.wall_seconds(self._timeout, width)
        self._most_bytes = min((job.max_memory or bounds.DEFAULT_MEMORY) * bounds.GIB, bounds.memory_budget())
        self._wait_status: int | None = None
        self.connection, child_end = Pipe()
        try:
            self._pid = os.fork()
            if self._pid == 0:
                _live(job, engine, child_end, [worker.connection for worker in (self, *siblings)])
        finally:
            child_end.close()
        with contextlib.suppress(OSError):  # both sides do this, so that neither waits for the other
            os.setpgid(self._pid, self._pid)

    def poll(self) -> JobResult | None:
        """Return the answer once there is one; the process is then gone."""
        pid, status = os.waitpid(self._pid, os.WNOHANG)
        if pid:
            self._wait_status = status
            self._kill_group()  # its children may hold the pipe open
        try:
            while self.connection.poll():
                message = self.connection.recv()
                if isinstance(message, JobResult):
                    self.kill()
                    return message
                self.status, self.partial = message[0], message[1] or self.partial
                if time.monotonic() - self._measured > _MEASURE_SECONDS and not pid:
                    break
        except (EOFError, OSError):
            self.kill()
        if self._wait_status is not None:
            return self.stop(f"the check {_ending(self._wait_status)}")
        return self.stop(why) if (why := self._bound_passed()) else None

    def stop(self, why: str) -> JobResult:
        self.kill()
        return unfinished(self.job, f"{why} ({self.status})", self.partial)

    def kill(self) -> None:
        if self._wait_status is None:
            self._kill_group()
            self._wait_status = os.waitpid(self._pid, 0)[1]
        self.connection.close()

    def _kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)

    def _bound_passed(self) -> str | None:
        now = time.monotonic()
        if now - self._measured > _MEASURE_SECONDS:
            self.usage, self._measured = bounds.usage_of(self._pid), now
        if self.usage.cpu_seconds > self._timeout:
            return f"{TIMED_OUT} {self._timeout:g} s of CPU time"
        if self.usage.memory_bytes > self._most_bytes:
            return f"ran out of memory at {self._most_bytes / bounds.GIB:.3g} GiB"
        if now - self._started > self._wall_seconds:
            return f"{TIMED_OUT} {self._wall_seconds:g} s by the clock, most of it spent waiting"
        return None


def _ending(wait_status: int) -> str:
    code = os.waitstatus_to_exitcode(wait_status)
    return f"died of signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exited with status {code}"


def _live(job: Job, engine: Engine, parent: Connection, inherited: Iterable[Connection]) -> NoReturn:
    try:
        os.setpgid(0, 0)
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        for connection in inherited:
            connection.close()
        gc.freeze()
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        os.dup2(2, 1)  # standard output is the report's alone
        sys.stdout = sys.stderr
        threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
        parent.send(_check(job, engine, parent))
        os._exit(0)
    finally:
        os._exit(1)


def _die_with(parent: Connection) -> None:
    parent.poll(None)  # the parent never writes, so this waits for its end to close
    os.killpg(0, signal.SIGKILL)


def _check(job: Job, engine: Engine, parent: Connection) -> JobResult:
    latest: Result | None = None
    doing = "starting"

    def on_progress(status: str, partial: Result | None) -> None:
        nonlocal latest, doing
        latest, doing = partial or latest, status
        parent.send((status, partial))

    started_ns = time.time_ns()
    try:
        with contextlib.nullcontext() if job.cache else ir_cache.kept_in(None):
            result, read = engine(
                job.spec,
                job.instance,
                smt_dir=job.smt_dir,
                on_progress=on_progress,
                exhaustive=job.exhaustive,
            )
    except InputError as error:
        return JobResult(replace(job.blank(Verdict.ERROR), error=str(error)))
    except MemoryError:
        return unfinished(job, f"ran out of memory ({doing})", latest)
    except Exception as error:
        if os.environ.get("GUARDPROOF_DEBUG"):
            traceback.print_exc()
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:300]
        return unfinished(job, f"internal error, {cause} (GUARDPROOF_DEBUG=1 shows where)", latest)
    if job.cache and result.verdict is not Verdict.ERROR:
        ResultCache().put(job, result, read, started_ns)
    return JobResult(result)
