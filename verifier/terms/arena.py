"""Gives each check its own terms, so that nothing which ran before it can change its search.

Terms are interned and numbered as they are made, and those numbers rank atoms and order sets. Every table
and counter that holds them is registered here. A term must not leave the arena that made it.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar, cast

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")
_Parameters = ParamSpec("_Parameters")

_Restore = Callable[[], None]
_resets: list[Callable[[], _Restore]] = []  # each starts one thing afresh, and returns what puts it back


class Counter:
    """Counts up, from the same start in every arena."""

    def __init__(self, start: int = 0) -> None:
        self.start = start
        self.next = itertools.count(start).__next__
        _resets.append(self._reset)

    def _reset(self) -> _Restore:
        outer, self.next = self.next, itertools.count(self.start).__next__
        return lambda: setattr(self, "next", outer)


def table(entries: dict[_Key, _Result]) -> dict[_Key, _Result]:
    """Register a table. Every arena starts with the entries that it has now."""
    first = entries.copy()

    def fill(contents: dict[_Key, _Result]) -> None:
        entries.clear()
        entries.update(contents)

    def reset() -> _Restore:
        outer = entries.copy()
        fill(first)
        return lambda: fill(outer)

    _resets.append(reset)
    return entries


def memoised(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """`functools.cache`, for a function that takes or gives terms."""
    cached = functools.cache(function)

    def reset() -> _Restore:
        cached.cache_clear()
        return cached.cache_clear

    _resets.append(reset)
    return cast(Callable[_Parameters, _Result], cached)


@contextmanager
def arena() -> Iterator[None]:
    """Start with no terms. Those from outside are put back at the end."""
    restores = [reset() for reset in _resets]
    try:
        yield
    finally:
        for reset in _resets[len(restores) :]:  # of modules that were first imported inside
            reset()
        for restore in restores:
            restore()
