"""How many processors and how much memory this process may use, within a container's limits."""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PROC = Path("/proc/self")


def available_cpus() -> int:
    """Return the number of processors that this process can keep busy."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _control_groups("cpu"):
        quota = _numbers(group / "cpu.max")
        quota = quota or _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        if len(quota) == 2 and min(quota) > 0:
            count = min(count, math.ceil(quota[0] / quota[1]))
    return count


def available_memory() -> int:
    """Return the bytes that this process and its children may hold: the machine's, or its container's."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for group in _control_groups("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers(group / name)
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's cgroups and of their ancestors, whose limits hold too."""
    memberships = [line.split(":", 2) for line in _text(PROC / "cgroup").splitlines()]
    for line in _text(PROC / "mountinfo").splitlines():
        mount, _, filesystem = (part.split() for part in line.partition(" - "))
        unified = filesystem[0] == "cgroup2"
        if not unified and not (filesystem[0] == "cgroup" and controller in filesystem[-1].split(",")):
            continue
        for _, controllers, path in memberships:
            if ("" if unified else controller) in controllers.split(","):
                # A container mounts its own group as the root.
                group = PurePosixPath(path)
                inside = group.relative_to(mount[3]) if group.is_relative_to(mount[3]) else PurePosixPath()
                yield from (Path(mount[4], folder) for folder in (inside, *inside.parents))


def _numbers(file: Path) -> list[int]:
    """Return the numbers in a control file, or none if it is missing or sets no limit."""
    try:
        return [int(word) for word in _text(file).split()]
    except ValueError:
        return []


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""
