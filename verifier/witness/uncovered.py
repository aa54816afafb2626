"""Confirms that no thread touches an element, at sizes that have no other fault."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod

from verifier.checks.coverage.claims import Coverage, Covering
from verifier.checks.coverage.exclusions import Exclusion
from verifier.decide.ladder import problem_at
from verifier.decide.outcomes import PROVED, Proved, Unknown
from verifier.decide.path import PathCondition, branches
from verifier.decide.problem import Problem
from verifier.entry.domain import DeclaredBuffer
from verifier.entry.run import Run
from verifier.results import FaultyAccess, Finding, Kind
from verifier.spec import Instance
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable, choose
from verifier.terms.formulas import TRUE, Formula, all_of, at_most, equal
from verifier.terms.polynomial import constant
from verifier.terms.traversal import Model, atoms_in
from verifier.trace.records import Access, Fault, Obligation
from verifier.trace.sites import Site
from verifier.witness import tuning
from verifier.witness.findings import Scene, memory_cost
from verifier.witness.shrinker import minimise
from verifier.witness.small_sizes import small_sizes
from verifier.witness.trials import trials
from verifier.witness.validation import objection_to


class Refuter:
    def __init__(self, coverage: Covering, failing: Sequence[Obligation]) -> None:
        self._coverage, self._failing = coverage, failing
        self._chosen = [*coverage.run.domain.chosen, *coverage.coordinates]
        self._cost = memory_cost(coverage.run, coverage.path)
        self.exclusions: list[Exclusion] = []  # why the sizes that were tried are no witnesses

    def witness(self, path: PathCondition, goal: Formula, model: Model | None) -> Model | None:
        """The smallest size found, from those at which the goal for coverage fails."""
        problem = problem_at(path, ~goal)
        for _ in range(tuning.UNCOVERED_ROUNDS):
            if model is None:
                break
            model = self._with_fewer_threads(problem, minimise(problem, model, self._cost, self._chosen))
            lemma = self._objection(model)
            if lemma is None:
                return model
            problem = problem.restricted(lemma)
            found = problem.probe(tuning.UNCOVERED_SAMPLES) or problem.solve(tuning.UNCOVERED_EFFORT)
            if found is PROVED:
                return None
            model = found if isinstance(found, Model) else None
        samples = sorted(problem.samples(tuning.UNCOVERED_SAMPLES), key=lambda each: each.value(self._cost))
        return next((sample for sample in samples if self._objection(sample) is None), None)

    def _with_fewer_threads(self, problem: Problem, model: Model) -> Model:
        """A replay of coverage runs the whole grid, so a huge one is worth a little more memory."""
        ceiling = at_most(self._cost, model.value(self._cost) * 65 // 64)
        for size in self._coverage.run.domain.sizes.values():
            least = max(problem.scope.atom_range(size.id)[0], 0)
            if self._threads(model) > tuning.MANY_THREADS and model.value(size.poly) > least:
                narrower = problem.restricted(equal(size.poly, least), ceiling)
                found = narrower.probe(tuning.UNCOVERED_SAMPLES) or narrower.solve(
                    tuning.UNCOVERED_EFFORT // 4
                )
                if isinstance(found, Model):
                    model = min(model, minimise(narrower, found, self._cost, self._chosen), key=self._threads)
        return model

    def _threads(self, model: Model) -> int:
        dispatches = self._coverage.run.trace.dispatches
        launched = (each for each in dispatches if model.holds(branches(each.path.steps())))
        return sum(prod(map(model.value, (*each.grid, *each.block))) for each in launched)

    def _objection(self, model: Model) -> Formula | None:
        """None when the model is a witness. Otherwise a formula that excludes it."""
        coverage, trace = self._coverage, self._coverage.run.trace
        pinned = {variable: model.value(variable.poly) for variable in self._chosen}
        elsewhere = ~all_of(equal(variable.poly, value) for variable, value in pinned.items())
        events = [(each.path, ~each.goal) for each in self._failing]
        events += [(access.path, coverage.overlap(access)) for access in coverage.accesses]
        for path, event in events:
            found = self._happens(path, event, pinned, model)
            if found is PROVED:
                continue
            if isinstance(found, Model):
                own = (
                    each
                    for each in atoms_in([*path.facts(), event])
                    if isinstance(each, Variable) and each.level
                )
                exclusion = Exclusion(
                    path, event, {each: found.value(each.poly) for each in own if each not in pinned}
                )
                if model.holds(exclusion.sizes()):
                    self.exclusions.append(exclusion)
                    return ~exclusion.sizes()
            return elsewhere
        if objection_to(coverage.path, TRUE, model, trace):
            return elsewhere
        return None

    def _happens(
        self, path: PathCondition, event: Formula, pinned: dict[Variable, int], model: Model
    ) -> Model | Proved | Unknown:
        reasoner, formulas = path.reasoner, [*path.facts(), event]
        found = Problem(reasoner, reasoner.root, formulas).solve(tuning.UNCOVERED_EFFORT, pinned=pinned)
        contents = list(self._fixed_contents(formulas, model)) if isinstance(found, Model) else []
        return (
            Problem(reasoner, reasoner.root, [*formulas, *contents]).solve(
                tuning.UNCOVERED_EFFORT, pinned=pinned
            )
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
            if buffer and (filling := _filling(buffer, atom.function, model)):
                value = constant(filling[0][1])
                for offset, each in filling[1:]:
                    value = choose(at_most(offset, atom.arguments[0]), each, value)
                yield equal(atom.poly, value)


def uncovered_finding(coverage: Coverage, instance: Instance, model: Model, site: Site) -> Finding:
    """It points at an access that runs at this size, where there is one."""
    launched = (t for t in coverage.accesses if t.dispatch and model.holds(branches(t.dispatch.path.steps())))
    return _finding(
        coverage, coverage.run, instance, model, model.value(coverage.start), next(launched, None), site
    )


def seen_uncovered(coverage: Coverage, instance: Instance, site: Site) -> Finding | None:
    """Run every thread at a few small sizes. That needs no guess at which thread touches what."""
    if coverage.buffer.view or coverage.has_padding:
        return None
    for sample in small_sizes(coverage.run, coverage.path)[: tuning.UNCOVERED_TRIED_SIZES]:
        for trial in trials(coverage.run, instance, sample, lambda _: True):
            if trial.wanted or trial.run.accepted is None:
                break
            buffer, value = trial.run.domain.buffers[coverage.buffer.name], trial.model.value
            if coverage.is_write and not trial.model.holds(buffer.is_owed):
                break
            accesses = [
                t
                for t in trial.run.trace.accesses
                if t.region is buffer.region and t.is_write == coverage.is_write
            ]
            reached = 0
            for offset, width in sorted((value(each.offset), value(each.width)) for each in accesses):
                reached = max(reached, offset + width) if offset <= reached else reached
            if reached < value(buffer.size):
                return _finding(
                    coverage, trial.run, instance, trial.model, reached, next(iter(accesses), None), site
                )
    return None


def _finding(
    coverage: Coverage,
    run: Run,
    instance: Instance,
    model: Model,
    offset: int,
    access: Access | None,
    site: Site,
) -> Finding:
    buffer = run.domain.buffers[coverage.buffer.name]
    assert buffer.region.elements and run.accepted
    step, size = buffer.region.elements.size, model.value(buffer.size)
    missing = FaultyAccess(buffer.name, "write" if coverage.is_write else "read", offset, coverage.unit, size)
    message = (
        f"element {offset // step} of '{buffer.name}', which has {size // step}, is never {coverage.verb}"
    )
    site, dispatch = (access.site, access.dispatch) if access else (site, None)
    fault = Fault(message, access=missing)
    return Scene(run, instance, model).finding(Kind.UNCOVERED, site, fault, run.accepted, dispatch)


def _filling(buffer: DeclaredBuffer, function: FunctionSymbol, model: Model) -> list[tuple[int, int]]:
    """Offsets with the value that lasts from each on. Empty unless the spec allows those contents."""
    elements, size = buffer.region.elements, model.value(buffer.size)
    assert elements
    points = {
        at[0]: value for (each, at), value in model.points.items() if each is function and 0 <= at[0] < size
    }
    for end, offset in ((elements.first, 0), (elements.last, size - elements.size)):
        if end is not None and points.setdefault(offset, model.value(end)) != model.value(end):
            return []
    filling = sorted(points.items())
    values = [value for _, value in filling]
    if elements.is_sorted and values != sorted(values):
        return []
    if elements.longest is not None and any(
        b - a > model.value(elements.longest) for a, b in pairwise(values)
    ):
        return []
    if (
        not filling
        or elements.initially
        or (elements.allowed and not all(model.holds(elements.allowed(constant(v))) for v in values))
    ):
        return []
    for offset in range(0, min(size, tuning.MAX_LISTED_ELEMENTS * elements.size), elements.size):
        value = next((value for start, value in reversed(filling) if start <= offset), values[0])
        model.points[function, (offset,)] = value
    return filling
