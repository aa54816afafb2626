"""Finds the Triton wrappers of a library, and infers their specs. Only the planner runs any of its code."""
