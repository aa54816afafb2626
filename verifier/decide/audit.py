"""Keeps every claim that is settled on the way to a verdict, so that another solver can check it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum

from verifier.results import Place
from verifier.terms.formulas import TRUE, Formula


class Purpose(StrEnum):
    """What a claim is needed for."""

    OBLIGATION = "obligation"
    COVERAGE = "coverage"
    INDUCTION = "loop-induction"
    PRUNED_BRANCH = "pruned-branch"
    SIMPLIFICATION = "simplification"
    GUESS = "guess"  # no verdict rests on it


@dataclass(frozen=True)
class Settled:
    """The facts imply the goal."""

    facts: tuple[Formula, ...]
    goal: Formula
    purpose: Purpose
    place: Place | None
    by_solver: bool  # else by our own prover alone


_Locate = Callable[[], Place | None]
_claims: ContextVar[dict[object, Settled] | None] = ContextVar("claims", default=None)
_purpose: ContextVar[tuple[Purpose, _Locate]] = ContextVar(
    "purpose", default=(Purpose.SIMPLIFICATION, lambda: None)
)


def is_recording() -> bool:
    return _claims.get() is not None and _purpose.get()[0] is not Purpose.GUESS


def record(facts: Iterable[Formula], goal: Formula, by_solver: bool = False) -> None:
    claims, (purpose, locate) = _claims.get(), _purpose.get()
    known = tuple(fact for fact in facts if fact is not TRUE)
    if claims is not None and goal is not TRUE and (known, goal) not in claims:
        claims[known, goal] = Settled(known, goal, purpose, locate(), by_solver)


@contextmanager
def recording() -> Iterator[dict[object, Settled]]:
    """The values of the result are the claims so far, oldest first."""
    claims: dict[object, Settled] = {}
    token = _claims.set(claims)
    try:
        yield claims
    finally:
        _claims.reset(token)


@contextmanager
def purpose(what: Purpose, locate: _Locate | None = None) -> Iterator[None]:
    """Label the claims that are settled inside. Whatever a guess needs stays a guess."""
    outer, outer_locate = _purpose.get()
    token = _purpose.set((outer if outer is Purpose.GUESS else what, locate or outer_locate))
    try:
        yield
    finally:
        _purpose.reset(token)
