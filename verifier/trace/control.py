"""Where threads wait for each other, and the loops that were not run to their end."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from verifier.decide.path import Iteration, PathCondition
from verifier.terms.polynomial import Poly
from verifier.trace.records import Dispatch, next_order
from verifier.trace.sites import Site

BLOCK_COUNT = "a count over the block"  # names the result of a barrier, which all its threads share


class Group(Enum):
    """The threads that meet at a barrier."""

    WARP = auto()
    BLOCK = auto()
    GRID = auto()
    SOME = auto()  # part of a block, as at a named barrier with a count


@dataclass(eq=False)
class Barrier:
    """A shuffle or a vote is one of its warp."""

    group: Group
    path: PathCondition
    site: Site
    dispatch: Dispatch
    variables: tuple[Poly, ...]
    order: int = field(default_factory=next_order)


class Definition(NamedTuple):
    """What an approximation of a float stands for. Its term is made only if a witness needs it."""

    variables: tuple[Poly, ...]
    term: Callable[[], Poly | None]


class Recurrent(NamedTuple):
    """A value that a loop carries, with no closed form."""

    start: Poly | None
    following: Poly


@dataclass(eq=False)
class SummarisedLoop:
    iteration: Iteration
    back: PathCondition  # on which an arbitrary iteration goes round
    site: Site
    dispatch: Dispatch | None
    variables: tuple[Poly, ...]  # its own counter is last
    values: Mapping[Poly, Recurrent]  # by their terms in that iteration
