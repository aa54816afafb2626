"""Tells the accesses that a barrier keeps from coming before another."""

from __future__ import annotations

from verifier.checks.threads.barriers import Alignment
from verifier.checks.threads.launch import Launch
from verifier.targets import Target
from verifier.terms.formulas import TRUE, truth
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.control import Group
from verifier.trace.records import Access, Dispatch
from verifier.trace.regions import Storage
from verifier.trace.trace import Trace


class Precedence:
    def __init__(self, trace: Trace, target: Target) -> None:
        self._trace, self._target = trace, target
        self._in_step: dict[Dispatch, bool] = {}

    def may_precede(self, later: Access, earlier: Access) -> bool:
        """Whether some thread may make `later` before another makes `earlier`, as when a tile is reused."""
        dispatch = later.dispatch
        if not later.may_precede(earlier):
            return False
        if not dispatch or dispatch is not earlier.dispatch or later.region.storage is not Storage.SHARED:
            return True
        loops = set(earlier.path.iterations()).difference(dispatch.path.iterations())
        is_parted = any(
            earlier.order < each.order < later.order
            and each.group is Group.BLOCK
            and each.path.leads_to(later.path)
            and loops.isdisjoint(each.path.iterations())
            for each in self._trace.barriers
        )
        return by_axiom(Axiom.BARRIER_ORDER, truth(is_parted and self.is_in_step(dispatch))) is not TRUE

    def is_in_step(self, dispatch: Dispatch) -> bool:
        """Whether all threads are proved to pass the same barriers in one order."""
        if dispatch not in self._in_step:
            launch = Launch(self._trace, dispatch, self._target)
            self._in_step[dispatch] = all(each.group is not Group.SOME for each in launch.barriers) and all(
                situation is None for _, situation in Alignment(launch, may_race=True).divergences()
            )
        return self._in_step[dispatch]
