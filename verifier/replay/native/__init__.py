"""Compiles a source to machine code with a check at every place that can fault.

This package shares nothing with the symbolic engine but the compiler and its headers, so that each
can test the other. It needs only the standard library, because generated tests carry a copy.
"""
