"""Runs jobs on a Dask cluster whose workers see the same files at the same paths."""

import contextlib
import os
import pickle
import queue
import select
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any

from verifier.cache_dir import trim_cache
from verifier.errors import InputError
from verifier.run.cache import ResultCache, tool_version
from verifier.run.job import Job, JobResult, Observer, unfinished
from verifier.run.pool import TICK_SECONDS, run_locally, stop_on_signals

_CONNECT_SECONDS = 10


def run_on_cluster(
    jobs: Sequence[Job], address: str, observer: Observer, stop: threading.Event
) -> list[JobResult]:
    """Dask gives a dead worker's jobs to another. One that it gives up on is unfinished."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("--scheduler needs Dask: install guardproof with its 'dask' extra") from None
    try:
        get_address_host_port(address)  # a client that is given a malformed address hangs as it closes
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler: cannot reach {address}: {error}") from None
    with client:
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        futures = [client.submit(_check_apart, pickle.dumps(job), tool_version(), pure=False) for job in jobs]
        numbers = {future.key: number for number, future in enumerate(futures)}
        for future in futures:
            future.add_done_callback(done.put)
        answers: dict[int, JobResult] = {}
        while len(answers) < len(jobs) and not stop.is_set() and client.status == "running":
            observer.running(len(answers), [])
            try:
                future = done.get(timeout=TICK_SECONDS)
            except queue.Empty:
                continue
            answers[numbers[future.key]] = _collect(jobs[numbers[future.key]], future)
    why = "interrupted" if stop.is_set() else "the job was lost with the scheduler"
    return [answers.get(number) or unfinished(job, why) for number, job in enumerate(jobs)]


def _collect(job: Job, future: Any) -> JobResult:
    try:
        answer: JobResult = pickle.loads(future.result())
    except Exception as error:
        return unfinished(job, f"the job was lost: {type(error).__name__}: {error}".splitlines()[0])
    return answer


def _check_apart(job: bytes, version: str) -> bytes:
    """Runs on a Dask worker, which has too many threads to fork safely."""
    from distributed import get_worker

    if version != tool_version():
        raise RuntimeError("the worker has another version of guardproof, z3 or clang")
    worker = get_worker()
    key = worker.get_current_task()
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(job)
        process.stdin.flush()
        while not select.select([process.stdout], [], [], TICK_SECONDS)[0]:
            if worker.state.tasks[key].state == "cancelled":
                process.terminate()
        return process.stdout.read()


def _serve_one() -> None:
    """Check the job on standard input. The end of that input means that nobody waits for it any more."""
    job: Job = pickle.load(sys.stdin.buffer)
    with stop_on_signals() as stop:

        def watch() -> None:
            os.read(0, 1)
            stop.set()

        threading.Thread(target=watch, daemon=True).start()
        known = ResultCache().get(job)
        answer = JobResult(known) if known else run_locally([job], 1, Observer(), stop)[0]
    if job.cache and not known:
        trim_cache()
    with contextlib.suppress(BrokenPipeError):
        sys.stdout.buffer.write(pickle.dumps(answer))
        sys.stdout.flush()


if __name__ == "__main__":
    _serve_one()
