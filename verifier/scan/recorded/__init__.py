"""Specs from recorded calls."""
