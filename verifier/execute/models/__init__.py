"""Functions that are modelled and not run: intrinsics, the runtime's primitives and the C++ library."""

from verifier.execute.models import (
    allocation,
    builtins,
    c_library,
    cpp_library,
    exceptions,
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
    "find",
    "intrinsics",
    "lanes",
    "occupancy",
    "runtime",
]
