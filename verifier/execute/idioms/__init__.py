"""Exact forms for computations that terms would otherwise only approximate."""
