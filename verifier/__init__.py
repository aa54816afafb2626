"""guardproof: proves the guards of GPU libraries complete, or finds the smallest size that fails.

    report = verifier.check(verifier.load("conv.toml"))
    for result in report.results:
        print(result.verdict, [finding.witness for finding in result.findings])

The names in `__all__` are the whole public API. The subpackages are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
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

if TYPE_CHECKING:
    from verifier.run.api import (
        Finding,
        InputError,
        Kind,
        Report,
        Result,
        Spec,
        Undecided,
        Verdict,
        check,
        load,
    )
else:
    # Loaded on first use, because pytest imports this package for its plugin at every start.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("verifier.run.api"), name)

    def __dir__():
        return [*__all__, "__version__"]
