"""Runs a Python wrapper on symbolic sizes, and writes what it does as the IR of a host."""
