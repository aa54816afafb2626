"""Limits a search by a count of steps and not by time, so that a busy machine changes no answer."""

from __future__ import annotations

from collections.abc import Callable

Attempt = Callable[[], bool]


class OutOfSteps(Exception):
    pass


class Steps:
    def __init__(self) -> None:
        self.steps = 0
        self._limit = 1 << 62
        self._detours = 0  # searches that run apart, one inside the other
        self._side_limit: int | None = None  # while a fact is added

    def within(self, steps: int, search: Callable[[], bool]) -> bool:
        """Run a search, and take running out of steps for a no."""
        return bool(self._attempt(steps, search))

    def _attempt(self, steps: int, search: Attempt) -> bool | None:
        outer = self._limit
        self._limit = min(outer, self.steps + steps)
        try:
            return search()
        except OutOfSteps:
            if self.steps > outer:
                raise
            return None
        finally:
            self._limit = outer

    def _apart(self, steps: int, search: Attempt) -> bool:
        """Run a search with steps of its own, however few are left. Its answer is kept for good."""
        outer, before = self._limit, self.steps
        self._limit = before + (steps >> 2 * self._detours)
        self._detours += 1
        try:
            return search()
        except OutOfSteps:
            return False
        finally:
            self._detours -= 1
            self._limit = outer + self.steps - before
            self._side_limit = self._side_limit and self._side_limit + self.steps - before
