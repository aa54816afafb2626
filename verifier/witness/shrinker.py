"""Shrinks a witness: first what it costs, then its values one by one.

The effort is fixed, so the result is the same on every run. It is the least there is whenever the
solver can show that within that effort.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verifier.decide.outcomes import PROVED, Proved, Unknown
from verifier.decide.problem import Problem
from verifier.terms.atoms import Nature, Variable
from verifier.terms.formulas import Formula, at_most, within
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model, atoms_in
from verifier.witness import tuning


def minimise(problem: Problem, model: Model, cost: Poly, sizes: Sequence[Variable]) -> Model:
    return _Shrinker(problem, model, cost, sizes).run()


class _Shrinker:
    def __init__(self, problem: Problem, model: Model, cost: Poly, sizes: Sequence[Variable]) -> None:
        self._problem, self._best, self._cost, self._sizes = problem, model, cost, sizes

    def run(self) -> Model:
        self._offer(self._problem.probe(1))
        self._shrink_by_probes()
        for size in self._sizes:
            self._shrink_alone(size)
        before = self._best
        self._shrink_cost()
        if self._best is not before:
            self._shrink_by_probes()
        pinned: dict[Variable, int] = {}
        ceiling = at_most(self._cost, self._best.value(self._cost))
        for size in self._sizes:
            self._shrink_value(size, pinned, ceiling)
        for atom in atoms_in(self._problem.formulas):
            if isinstance(atom, Variable) and atom not in pinned and not atom.likely:
                self._shrink_value(atom, pinned, ceiling)
        self._shrink_contents()
        return self._best

    def _shrink_contents(self) -> None:
        """A loaded index of -1 reads better than -2^63, which also wraps round to a valid address."""
        for point, value in list(self._best.points.items())[: tuning.MAX_SHRUNK_CONTENTS]:
            if point[0].nature is not Nature.INPUT or point[0].likely or abs(value) < tuning.LARGE_CONTENT:
                continue
            for smaller in (0, 1, -1, 2**31, -(2**31) - 1, 2**32, -(2**32), value // 2, value + 1, value - 1):
                moved = Model(self._best.variables, self._best.points | {point: smaller})
                fits = point[0].range[0] <= smaller <= point[0].range[1]
                if fits and abs(smaller) < abs(value) and self._problem.is_met(moved):
                    self._best = moved
                    break

    def _key(self, model: Model) -> tuple[int, ...]:
        values = [model.value(size.poly) for size in self._sizes]
        return model.value(self._cost), *(2 * abs(value) + (value < 0) for value in values)

    def _offer(self, model: Model | None) -> bool:
        better = model is not None and self._key(model) < self._key(self._best)
        if model and better:
            self._best = model
        return better

    def _floor(self, variable: Variable) -> int:
        low, high = self._problem.scope.atom_range(variable.id)
        return abs(min(max(0, low), high))

    def _shrink_by_probes(self) -> None:
        for _ in range(2):
            before = self._best
            for size in self._sizes:
                self._shrink_one(size)
            if self._best is before:
                return

    def _shrink_one(self, size: Variable) -> None:
        sign = -1 if self._best.value(size.poly) < 0 else 1

        def accepts(magnitude: int) -> bool:
            pinned = {other: self._best.value(other.poly) for other in self._sizes} | {size: sign * magnitude}
            same_thread = Model(self._best.variables | pinned, self._best.points)
            if self._problem.is_met(same_thread):
                return self._offer(same_thread)
            if self._offer(self._problem.probe(tuning.SHRINK_PROBES // 2, pinned)):
                return True
            later = self._sizes[self._sizes.index(size) + 1 :]
            return bool(later) and self._offer(
                self._problem.probe(1, {v: value for v, value in pinned.items() if v not in later})
            )

        low, high = self._floor(size), abs(self._best.value(size.poly))
        if low >= high or any(accepts(value) for value in range(low, min(low + 3, high))):
            return
        while low + 1 < high:
            middle = between(low, high)
            low, high = (low, middle) if accepts(middle) else (middle, high)

    def _shrink_alone(self, size: Variable) -> None:
        """With the other sizes fixed the problem is nearly linear, so the solver is quick and sure."""
        others = {other: self._best.value(other.poly) for other in self._sizes if other is not size}
        ceiling = at_most(self._cost, self._best.value(self._cost))

        def ask(limit: int) -> Model | Proved | Unknown:
            return self._problem.solve(
                tuning.SHRINK_EFFORT, [ceiling, within(-limit, size.poly, limit)], others
            )

        self._descend(ask, lambda model: abs(model.value(size.poly)), self._floor(size))

    def _shrink_cost(self) -> None:
        def ask(limit: int) -> Model | Proved | Unknown:
            return self._problem.solve(tuning.SHRINK_EFFORT, [at_most(self._cost, limit)])

        self._descend(ask, lambda model: model.value(self._cost), self._problem.scope.range(self._cost)[0])

    def _shrink_value(self, variable: Variable, pinned: dict[Variable, int], ceiling: Formula) -> None:
        def ask(limit: int) -> Model | Proved | Unknown:
            return self._problem.solve(
                tuning.SHRINK_EFFORT, [ceiling, within(-limit, variable.poly, limit)], pinned
            )

        floor = self._floor(variable)
        moved = Model(self._best.variables | {variable: floor}, self._best.points)
        if (
            variable.range[0] <= floor <= variable.range[1]
            and self._problem.is_met(moved)
            and moved.holds(ceiling)
        ):
            self._best = moved
        self._descend(ask, lambda model: abs(model.value(variable.poly)), floor)
        pinned[variable] = self._best.value(variable.poly)

    def _descend(
        self, ask: Callable[[int], Model | Proved | Unknown], measure: Callable[[Model], int], floor: int
    ) -> None:
        """Lower a measure. Most witnesses are already least, so the first question is just below."""
        failures, floor = 0, max(floor, 0)
        for question in range(tuning.MAX_SHRINK_QUESTIONS):
            current = measure(self._best)
            if current <= floor or failures >= tuning.MAX_SHRINK_FAILURES:
                return
            limit = (
                current - 1 if question % 4 == 0 else floor if question == 1 else between(floor - 1, current)
            )
            found = ask(limit)
            if isinstance(found, Model):
                self._best = found
            elif found is PROVED:
                floor = limit + 1
            else:
                failures += 1
                floor = floor if limit == current - 1 else limit + 1


def between(low: int, high: int) -> int:
    """Halve the number of digits while they differ much, then the distance."""
    if high > 4 * (low + 2):
        return 1 << ((low + 1).bit_length() + high.bit_length() - 1) // 2
    return (low + high) // 2
