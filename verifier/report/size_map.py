"""A grid over two parameters that says what happens at each size."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class SizeState(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    FAILING = "failing"
    UNKNOWN = "unknown"
    EXCLUDED = "excluded"  # outside what the spec assumes


@dataclass(frozen=True)
class MapAxis:
    name: str
    values: tuple[int, ...]  # ascending; they need not be evenly spaced


@dataclass(frozen=True)
class SizeMap:
    x: MapAxis
    y: MapAxis
    states: tuple[tuple[SizeState, ...], ...]  # states[j][i] is at y.values[j] and x.values[i]
    held: Mapping[str, int] = field(default_factory=dict)  # the other sizes


Maps = Mapping[int, SizeMap]  # by position among a report's results
