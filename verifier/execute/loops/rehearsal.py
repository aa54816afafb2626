"""Spares a loop its second run within a look-ahead, which would double a nest's cost at each level."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.execute.loops.body import LoopBody, Pending
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.exits import renamed_edge
from verifier.execute.machine import Machine
from verifier.execute.recorder import Recorder
from verifier.execute.state import State
from verifier.execute.substitution import Renaming
from verifier.trace.values import Value


class Rehearsal(NamedTuple):
    """A run of a loop's body on placeholders."""

    start: State
    before: dict[Carried, Value]
    edges: Pending
    log: Recorder

    @staticmethod
    def log_since(m: Machine, mark: dict[str, int]) -> Recorder:
        return Recorder(**{name: getattr(m.log, name)[length:] for name, length in mark.items()})

    def repeat(
        self, m: Machine, body: LoopBody, inside: PathCondition
    ) -> tuple[State, dict[Carried, Value], Pending]:
        """About what a run on the guessed forms would give. Only a guess may rest on it."""
        assert m.look_ahead_level is not None
        closed, pending = Renaming(m, body.closed_forms()), Pending()
        for block, edges in self.edges.items():
            for edge in edges:
                state, values = renamed_edge(closed, body.entry, edge)
                state.path = inside
                for step in edge[0].path.steps(body.entry.path):
                    state.path = state.path.step(closed.formula(step.fact), step.is_branch)
                pending.setdefault(block, []).append((state, values))
        accesses = [replace(each, offset=closed.poly(each.offset)) for each in self.log.accesses]
        for name, records in vars(replace(self.log, accesses=accesses)).items():
            getattr(m.log, name).extend(records)
        return self.start, self.before, pending
