"""Has the local search find where an obligation fails: by itself, or after a fault that is known."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from verifier.checks.idle_wraps import without_idle_wraps
from verifier.decide.path import PathCondition, branches
from verifier.entry.run import Run
from verifier.results import ARITHMETIC_KINDS
from verifier.trace.records import Obligation
from verifier.witness import tuning
from verifier.witness.findings import memory_cost
from verifier.witness.followers import Followers, are_kin
from verifier.witness.local.exact import Exact, Meanings
from verifier.witness.local.points import Points, Wishes
from verifier.witness.local.shrinking import shrunk
from verifier.witness.local.walks import find
from verifier.witness.validation import broken_table


class Failure(NamedTuple):
    model: Exact
    leader: Obligation | None  # the fault that comes before it in the same thread


class Failures:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._found: list[Wishes] = []  # neighbouring places mostly fail at the same point
        self._followers: dict[object, Followers] = {}

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self._run.trace)

    def of(
        self,
        obligation: Obligation,
        path: PathCondition,
        leaders: Collection[Obligation],
        limits: tuning.Search,
    ) -> Failure | None:
        """A fault after another is looked for first. It is the easier to find, and often leads to both."""
        unchecked = self._unchecked(obligation) if leaders else path
        bad = ~obligation.goal & ~(obligation.easier or obligation.goal)
        for each in dict.fromkeys((unchecked, path)):
            points = Points(self._run, self._meanings, each, bad)
            wishes = find(points, reversed(self._found[-tuning.REUSED_POINTS :]), limits)
            if wishes is None:
                return None
            if failure := self._smallest(obligation, path, leaders, points, wishes):
                return failure
        return None

    def _smallest(
        self,
        obligation: Obligation,
        path: PathCondition,
        leaders: Collection[Obligation],
        points: Points,
        wishes: Wishes,
    ) -> Failure | None:
        cost, is_compared = memory_cost(self._run, path), self._run.trace.unassumed is not None
        for exactly in (True,) if is_compared or not leaders else (False, True):
            wishes = shrunk(points, wishes, cost, exactly)
            if wishes not in self._found:
                self._found.append(wishes)
            model = points.at(wishes)
            if not model.truth(~obligation.goal) or not model.truth(branches(path.steps())):
                return None
            leader = _leader(obligation, leaders, model)
            is_first = exactly and all(model.truth(each) is not False for each in path.facts())
            if (leader or is_first) and model.keeps_zeros and not broken_table(model, self._run.trace):
                is_sure = leader or all(map(model.truth, path.facts()))
                is_idle = not is_sure and model.holds(without_idle_wraps(path, obligation.goal))
                return None if is_idle else Failure(model, None if is_first else leader)
        return None

    def _unchecked(self, obligation: Obligation) -> PathCondition:
        """Its path with no check of its own kind assumed."""
        kin = obligation.kind in ARITHMETIC_KINDS or obligation.kind
        if kin not in self._followers:
            checks = (x for x in self._run.trace.obligations if are_kin(x.kind, obligation.kind))
            self._followers[kin] = Followers(self._run, [each for each in checks if not each.is_proved])
        return self._followers[kin].unchecked(obligation.path)


def _leader(obligation: Obligation, leaders: Collection[Obligation], model: Exact) -> Obligation | None:
    """The nearest that fails before it."""
    loops = set(obligation.path.iterations())
    for each in sorted(leaders, key=lambda each: -each.path.serial):
        is_before = each.path.serial <= obligation.path.serial and loops.issuperset(each.path.iterations())
        if is_before and model.truth(~each.goal) and model.truth(branches(each.path.steps())):
            return each
    return None
