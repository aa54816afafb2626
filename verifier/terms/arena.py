"""Gives each check its own terms, so that nothing which ran before it can change its search.

Terms are interned and numbered as they are made, and those numbers rank atoms and order sets. Every table
and counter that holds them is registered here. A term must not leave the arena that made it.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

_Table = TypeVar("_Table", bound=dict[Any, Any])
_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")

_tables: list[tuple[dict[Any, Any], dict[Any, Any]]] = []  # each with what a new arena starts with
_counters: list[Counter] = []
_memos: list[Callable[[], None]] = []


class Counter:
    """Counts up, from the same start in every arena."""

    def __init__(self, start: int = 0) -> None:
        self.start = start
        self.next = itertools.count(start).__next__
        _counters.append(self)


def table(entries: _Table) -> _Table:
    """Register a table. Every arena starts with the entries that it has now."""
    _tables.append((entries, entries.copy()))
    return entries


def memoised(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """`functools.cache`, for a function that takes or gives terms."""
    cached = functools.cache(function)
    _memos.append(cached.cache_clear)
    return cast(Callable[_Arguments, _Result], cached)


@contextmanager
def arena() -> Iterator[None]:
    """Start with no terms. Those from outside are put back at the end."""
    tables = [(entries, entries.copy()) for entries, _ in _tables]
    counters = [(each, each.next) for each in _counters]
    _reset()
    try:
        yield
    finally:
        _reset()
        for entries, saved in tables:
            entries.update(saved)
        for each, advance in counters:
            each.next = advance


def _reset() -> None:
    for entries, first in _tables:
        entries.clear()
        entries.update(first)
    for each in _counters:
        each.next = itertools.count(each.start).__next__
    for clear in _memos:
        clear()
