"""Verifies one instance of one spec: runs its program, decides the obligations and words the result."""

from verifier.engine.verification import verify

__all__ = ["verify"]
