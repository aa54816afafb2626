"""What the `verifier` package exports."""

import os

from verifier.errors import InputError
from verifier.results import Finding, Kind, Result, Undecided, Verdict
from verifier.run.outcome import Report
from verifier.run.runner import Options, run
from verifier.spec import Spec, load

__all__ = [
    "Finding",
    "InputError",
    "Kind",
    "Report",
    "Result",
    "Spec",
    "Undecided",
    "Verdict",
    "check",
    "load",
]


def check(
    *specs: Spec | str | os.PathLike[str],
    timeout: float | None = None,
    jobs: int | None = None,
    cache: bool = True,
) -> Report:
    """Check loaded specs, spec files and folders of them, each instance in a process of its own.

    `timeout` is in seconds of CPU time for one instance, and `jobs` defaults to the usable cores.
    A wrong spec or source does not raise: it gives a result whose verdict is `error`.
    """
    report = run(specs, Options(timeout=timeout, jobs=jobs, cache=cache))
    if report.interrupted:
        raise KeyboardInterrupt
    return report
