"""Picks a few short clauses that reject the failing sizes seen so far and accept the safe ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations
from operator import and_, or_

from verifier.repair import tuning
from verifier.repair.legibility import weight
from verifier.terms.formulas import Formula, all_of, any_of
from verifier.terms.traversal import Model

Clause = tuple[Formula, ...]  # one of these has to hold; each compares, or tests for a power of two


def formula_of(clauses: Iterable[Clause]) -> Formula:
    return all_of(map(any_of, clauses))


@dataclass
class Examples:
    literals: dict[Formula, None] = field(default_factory=dict)
    failing: list[Model] = field(default_factory=list)
    safe: list[Model] = field(default_factory=list)
    required: list[Model] = field(default_factory=list)  # what must_accept names


@dataclass(frozen=True)
class _Option:
    """A clause, with one bit for each example that it rejects."""

    clause: Clause
    failing: int
    safe: int
    required: int
    weight: int


def separate(examples: Examples, may_lose: bool) -> list[Clause] | None:
    """Clauses that reject every failing example. Only with `may_lose` do they reject safe ones."""
    singles = [
        _Option(
            (literal,),
            _rejected(literal, examples.failing),
            _rejected(literal, examples.safe),
            _rejected(literal, examples.required),
            weight(literal),
        )
        for literal in examples.literals
    ]
    singles.sort(key=lambda option: option.weight)
    left, lost, chosen = (1 << len(examples.failing)) - 1, 0, list[_Option]()
    while left:
        target = left & -left
        useful = [option for option in singles if option.failing & target][: tuning.MAX_LITERALS]
        # Where the edge is not simple, a long clause only fits the examples.
        options = [
            each for each in _clauses(useful, 1 if may_lose else tuning.MAX_CLAUSE_WIDTH) if not each.required
        ]
        options = options if may_lose else [option for option in options if not option.safe]
        if not options:
            return None
        ranks = [
            (
                (each.safe & ~lost).bit_count(),
                -(each.failing & left).bit_count(),
                len(each.clause),
                each.weight,
            )
            for each in options
        ]
        chosen.append(options[ranks.index(min(ranks))])
        left, lost = left & ~chosen[-1].failing, lost | chosen[-1].safe
    for option in sorted(chosen, key=lambda option: -option.weight):
        if not option.failing & ~reduce(or_, (other.failing for other in chosen if other is not option), 0):
            chosen.remove(option)
    return [option.clause for option in sorted(chosen, key=lambda option: option.weight)]


def _rejected(literal: Formula, models: Sequence[Model]) -> int:
    return sum(1 << number for number, model in enumerate(models) if not model.holds(literal))


def _clauses(singles: Sequence[_Option], most: int) -> Iterator[_Option]:
    yield from singles
    losing = [option for option in singles if option.safe or option.required]
    for width in range(2, most + 1):
        for parts in combinations(losing, width):
            if not reduce(and_, (part.safe for part in parts)):
                yield _Option(
                    tuple(part.clause[0] for part in parts),
                    reduce(and_, (part.failing for part in parts)),
                    0,
                    reduce(and_, (part.required for part in parts)),
                    sum(part.weight for part in parts),
                )
