"""Decides whether a condition holds on a path, and finds the smallest values at which it does not."""
