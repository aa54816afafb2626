"""Turns a trace into claims, and proves them. Everything here is trusted, except `coverage.guesses`."""
