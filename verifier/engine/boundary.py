"""The sizes on either side of each clause of a guard."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.decide.path import branches
from verifier.engine import tuning
from verifier.engine.sizes import (
    Pinned,
    Size,
    depends_only_on,
    first_change,
    is_accepted,
    pin,
    rejection_of,
    smallest,
    smallest_working,
)
from verifier.entry.builds import compile_spec
from verifier.entry.run import Run, run_program
from verifier.spec import Instance, Spec
from verifier.terms import arena
from verifier.terms.atoms import Variable
from verifier.terms.formulas import Formula, conjuncts
from verifier.terms.traversal import Model, contained
from verifier.witness.findings import witness_of


@arena.arena()
def boundary_sizes(spec: Spec, instance: Instance) -> list[tuple[Size, bool]]:
    """Sizes, each with whether it is accepted: the smallest that works, then for each clause the last
    accepted and the first rejected, with the other sizes small."""
    return boundary_of(run_program(spec, instance, compile_spec(spec, instance)))


def boundary_of(run: Run) -> list[tuple[Size, bool]]:
    least = smallest_working(run)
    if least is None or run.accepted is None:
        return []
    base = pin(run, witness_of(run, least))
    tests = conjuncts(branches(run.accepted.steps()))
    clauses = [test for test in tests if depends_only_on(test, base)][: tuning.MAX_BOUNDARY_CLAUSES]
    found: list[tuple[Pinned, bool]] = [(base, True)]
    for clause in clauses:
        found += _ClauseEdge(run, clause, clauses).sides(base)
    sizes = [(witness_of(run, Model(pinned)), accepted) for pinned, accepted in found]
    return [each for number, each in enumerate(sizes) if each not in sizes[:number]]


class _ClauseEdge:
    def __init__(self, run: Run, clause: Formula, clauses: Sequence[Formula]) -> None:
        self._run, self._clause = run, clause
        self._others = [other for other in clauses if other is not clause]
        # The last parameter is usually the innermost axis.
        self._variables = [each for each in reversed(run.domain.sizes.values()) if each in contained(clause)]

    def sides(self, base: Pinned) -> list[tuple[Pinned, bool]]:
        for variable in self._variables:
            pairs = [self._crossing(base, variable, direction) for direction in (1, -1)]
            if any(pairs):
                return [side for pair in pairs for side in pair]
        # Another clause comes first along every single size, so ask for a size that only this one rejects.
        model = smallest(self._run, self._run.domain.path, ~self._clause, *self._others)
        if model is None:
            return []
        outside = pin(self._run, witness_of(self._run, model))
        for variable in self._variables:
            for direction in (-1, 1):
                inside = first_change(outside, variable, direction, self._holds)
                if inside and (pair := self._crossing(inside, variable, -direction)):
                    return pair
        return [(outside, False)] if rejection_of(self._run, outside) else []

    def _holds(self, pinned: Pinned) -> bool:
        return Model(pinned).holds(self._clause)

    def _crossing(self, inside: Pinned, variable: Variable, direction: int) -> list[tuple[Pinned, bool]]:
        first = first_change(inside, variable, direction, self._holds)
        if first is None:
            return []
        run = self._run

        def meets_others(pinned: Pinned) -> bool:
            return all(map(Model(pinned).holds, self._others))

        before = (each for each in _steps(first, variable, -direction) if meets_others(each))
        beyond = (
            each
            for each in _steps(first, variable, direction)
            if not self._holds(each) and meets_others(each)
        )
        accepted = next((each for each in before if self._holds(each) and is_accepted(run, each)), None)
        rejected = accepted and next((each for each in beyond if rejection_of(run, each)), None)
        return [(accepted, True), (rejected, False)] if accepted and rejected else []


def _steps(start: Pinned, variable: Variable, direction: int) -> Iterator[Pinned]:
    for distance in range(tuning.NEARBY):
        value = start[variable] + direction * distance
        if variable.range[0] <= value <= variable.range[1]:
            yield {**start, variable: value}
