"""Confirms that no thread touches an element, at sizes that have no other fault."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.decide.ladder import problem_at
from verifier.decide.minimise import minimise
from verifier.decide.path import Path, branches
from verifier.decide.search import Problem
from verifier.decide.solver import Answer
from verifier.engine.confirming import doubt_about
from verifier.engine.coverage import Coverage
from verifier.engine.findings import memory_cost
from verifier.execute.records import Obligation
from verifier.terms.atoms import Application, Nature, Variable, choose
from verifier.terms.formulas import TRUE, Formula, all_of, equal
from verifier.terms.polynomial import constant
from verifier.terms.traversal import Model, Substitution, atoms_in

_ROUNDS = 10
_EFFORT = 600_000
_SAMPLES = 24


class Refuter:
    def __init__(self, coverage: Coverage, failing: Sequence[Obligation]) -> None:
        self._coverage, self._failing = coverage, failing
        self._chosen = [*coverage.run.domain.chosen, *coverage.coordinates]
        self._cost = memory_cost(coverage.run, coverage.path)
        self.is_excused = False  # every size that may be uncovered has another fault
        self._is_sound = True  # only such sizes have been excluded

    def witness(self, path: Path, goal: Formula, model: Model | None) -> Model | None:
        """The smallest size found, from those at which the goal for coverage fails."""
        problem = problem_at(path, ~goal)
        for _ in range(_ROUNDS):
            if model is None:
                break
            model = minimise(problem, model, self._cost, self._chosen)
            lesson = self._objection(model)
            if lesson is None:
                return model
            problem = problem.restricted(lesson)
            found = problem.probe(_SAMPLES) or problem.solve(_EFFORT)
            self.is_excused = found is Answer.NONE and self._is_sound
            model = found if isinstance(found, Model) else None
        if self.is_excused:
            return None
        samples = sorted(problem.samples(_SAMPLES), key=lambda each: each.value(self._cost))
        return next((sample for sample in samples if self._objection(sample) is None), None)

    def _objection(self, model: Model) -> Formula | None:
        """None when the model is a witness. Otherwise a formula that excludes it."""
        coverage, meanings = self._coverage, self._coverage.run.machine.meanings
        pinned = {variable: model.value(variable.poly) for variable in self._chosen}
        elsewhere = ~all_of(equal(variable.poly, value) for variable, value in pinned.items())
        events = [(each.path, ~each.goal) for each in self._failing]
        events += [(touch.path, coverage.overlap(touch)) for touch in coverage.touches]
        for path, event in events:
            found = self._happens(path, event, pinned, model)
            if found is Answer.NONE:
                continue
            instance = _instance(path, event, found, pinned) if isinstance(found, Model) else None
            if instance is not None and model.holds(instance):
                return ~instance
            self._is_sound = False
            return elsewhere
        if doubt_about(coverage.path, TRUE, model, meanings):
            self._is_sound = False
            return elsewhere
        return None

    def _happens(
        self, path: Path, event: Formula, pinned: dict[Variable, int], model: Model
    ) -> Model | Answer:
        reasoner, formulas = path.reasoner, [*path.facts(), event]
        found = Problem(reasoner, reasoner.root, formulas).solve(_EFFORT, pinned=pinned)
        contents = list(self._fixed_contents(formulas, model)) if isinstance(found, Model) else []
        return (
            Problem(reasoner, reasoner.root, [*formulas, *contents]).solve(_EFFORT, pinned=pinned)
            if contents
            else found
        )

    def _fixed_contents(self, formulas: list[Formula], model: Model) -> Iterator[Formula]:
        """Coverage must hold for all contents, so one filling of each buffer is enough to refute it."""
        buffers = self._coverage.run.domain.buffers
        for atom in atoms_in(formulas):
            if not isinstance(atom, Application) or atom.function.nature is not Nature.INPUT:
                continue
            buffer = buffers.get(atom.function.name)
            points = {
                at[0]: value for (function, at), value in model.points.items() if function is atom.function
            }
            if buffer is None or not points or (elements := buffer.region.elements) is None:
                continue
            size = model.value(buffer.size)
            if len(points) * elements.size < size and (elements.is_sorted or elements.first or elements.last):
                continue
            filler = points[min(points)]
            if elements.allowed and not model.holds(elements.allowed(constant(filler))):
                continue
            value = constant(filler)
            for offset, each in points.items():
                value = choose(equal(atom.arguments[0], offset), each, value)
            for offset in range(0, min(size, 64 * elements.size), elements.size):
                model.points.setdefault((atom.function, (offset,)), filler)
            yield equal(atom.poly, value)


def _instance(path: Path, event: Formula, model: Model, pinned: dict[Variable, int]) -> Formula | None:
    """The sizes at which this very thread meets the event. None unless that is sure."""
    formula = branches(path.steps()) & event
    atoms = atoms_in([formula])
    values = {
        a: constant(model.value(a.poly))
        for a in atoms
        if isinstance(a, Variable) and a not in pinned and a.level
    }
    counters = [model.value(each.counter.poly) for each in path.iterations()]
    if any(isinstance(a, Application) and a.function.nature is not Nature.COMPUTED for a in atoms) or any(
        counters
    ):
        return None
    return Substitution(values).formula(formula)
