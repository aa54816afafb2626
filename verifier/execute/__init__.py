"""Runs the IR on symbolic sizes, one arbitrary thread a launch, and records what must hold."""
