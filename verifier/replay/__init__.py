"""Runs the real source at a size, to show a finding or to test a verdict."""
