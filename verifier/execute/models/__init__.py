"""Functions that are modelled and not run: intrinsics, the runtime's primitives and the C++ library."""

from verifier.execute.models import (
    allocation,
    builtins,
    c_library,
    cpp_library,
    exceptions,
    extremes,
    intrinsics,
    lanes,
    occupancy,
    runtime,
)
from verifier.execute.models.registry import Call, find

__all__ = [
    "Call",
    "allocation",
    "builtins",
    "c_library",
    "cpp_library",
    "exceptions",
    "extremes",
    "find",
    "intrinsics",
    "lanes",
    "occupancy",
    "runtime",
]
