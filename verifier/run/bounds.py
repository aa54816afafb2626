"""How long one check may run and how much memory it may hold, and what it has used so far."""

import contextlib
import os
from dataclasses import dataclass

from verifier.errors import InputError
from verifier.resources import available_cpus, available_memory

GIB = 2**30
DEFAULT_TIMEOUT = 1800.0  # seconds of CPU time
DEFAULT_MEMORY = 16.0  # GiB
_SHARE_OF_MEMORY = 0.8  # the rest is for this process and its neighbours
_USUAL_BYTES = GIB  # what to plan for one check, with its compilers
_WALL_FACTOR = 10
_LEAST_WALL_SECONDS = 30.0


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float = 0.0
    memory_bytes: int = 0


def check_bounds(timeout: float | None, max_memory: float | None = None) -> None:
    if timeout is not None and not timeout > 0:
        raise InputError(f"the timeout must be more than 0 seconds, not {timeout:g}")
    if max_memory is not None and not max_memory > 0:
        raise InputError(f"the memory limit must be more than 0 GiB, not {max_memory:g}")


def memory_budget() -> float:
    """Return the bytes that all checks together may hold."""
    return available_memory() * _SHARE_OF_MEMORY


def default_width() -> int:
    return max(1, min(available_cpus(), int(memory_budget() // _USUAL_BYTES)))


def wall_seconds(timeout: float, width: int) -> float:
    """Return when to stop a check that waits and uses no CPU. More checks than cores slow each other."""
    return max(_LEAST_WALL_SECONDS, _WALL_FACTOR * timeout * max(1, width / available_cpus()))


def usage_of(group: int) -> Usage:
    """Add up a process group. A child that has ended counts towards its parent's CPU time."""
    import psutil  # late: a cached run starts no process

    seconds, resident = 0.0, 0
    # Parents come first, so that a child which ends meanwhile is not counted twice.
    for pid in sorted(psutil.pids(), key=lambda pid: pid != group):
        with contextlib.suppress(OSError, psutil.Error):
            if pid and os.getpgid(pid) == group:
                process = psutil.Process(pid)
                seconds += sum(process.cpu_times()[:4])
                resident += process.memory_info().rss
    return Usage(seconds, resident)
