"""Verifies one instance of one spec: runs its program, decides the obligations and words the result."""

from verifier.engine.boundary import boundary_sizes
from verifier.engine.verification import verify

__all__ = ["boundary_sizes", "verify"]
