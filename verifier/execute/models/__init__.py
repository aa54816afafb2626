"""Functions that are modelled and not run: intrinsics, the runtime's primitives and the C++ library."""

from verifier.execute.models import c_library, cpp_library, intrinsics, runtime
from verifier.execute.models.registry import Call, find

__all__ = ["Call", "c_library", "cpp_library", "find", "intrinsics", "runtime"]
