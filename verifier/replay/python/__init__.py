"""Replays of Python entries."""
