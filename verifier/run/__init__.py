"""Runs the engine over many specs, and decides whether the run passes."""
