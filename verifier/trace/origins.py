"""Where a value may hold bytes that nothing wrote, as a graph from its uses back to its loads.

Copying such a value is no fault, and computing with it passes its origin on. The fault is to use it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from verifier.decide.path import PathCondition
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Formula
from verifier.terms.polynomial import Atom, Poly
from verifier.trace.sites import Site

if TYPE_CHECKING:
    from verifier.trace.records import Access, Dispatch
    from verifier.trace.regions import Region


@dataclass(frozen=True, slots=True, eq=False)
class Unset:
    """A variable or a tracked cell that nothing has written."""

    path: PathCondition
    variables: tuple[Poly, ...]
    region: Region | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Loaded:
    """Bytes of memory that some store must have reached."""

    access: Access
    start: int
    width: Poly


@dataclass(frozen=True, slots=True, eq=False)
class Flow:
    """A value that has each of these origins where its guard holds."""

    parts: tuple[tuple[Formula, Origin], ...]
    site: Site | None = None  # where it is read or computed with
    renamed: Mapping[Atom, Poly] | None = None  # as when a loop's counter becomes its trip count
    forgets: tuple[Poly, ...] = ()  # variables that are another thread's from here on
    is_exact: bool = True  # False where it may come from another element, which has no such origin
    supersedes: Region | None = None  # a load stands for the unset cells of this region


@dataclass(slots=True, eq=False)
class Recurring:
    """A value that one iteration of a loop hands to the next."""

    counter: Variable
    initial: Origin | None
    following: Origin | None = None  # known once the iteration has run


Origin = Unset | Loaded | Flow | Recurring


@dataclass(frozen=True, slots=True, eq=False)
class Sink:
    """A use of a value with an origin."""

    origin: Origin
    path: PathCondition
    site: Site
    dispatch: Dispatch | None
    use: str
    is_sure: bool  # False for a plain copy to memory that threads share
    is_final: bool  # False for any store to such memory, from which nothing may ever reach an output
