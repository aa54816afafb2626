"""Questions about one concrete size, answered from a run over all sizes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from verifier.decide.ladder import problem_at
from verifier.decide.minimise import minimise
from verifier.decide.path import Path
from verifier.decide.search import Problem
from verifier.decide.solver import Answer
from verifier.engine.program_run import Run
from verifier.execute.records import Rejection
from verifier.terms.atoms import Variable
from verifier.terms.formulas import TRUE, Formula, all_of, equal
from verifier.terms.traversal import Model, Term, contained, is_input

Size = Mapping[str, int]
Pinned = Mapping[Variable, int]

_PROBES = 12
_EFFORT = 300_000


def pin(run: Run, size: Size) -> dict[Variable, int]:
    return {run.domain.sizes[name]: value for name, value in size.items()}


def exactly(pinned: Pinned) -> Formula:
    return all_of(equal(variable.poly, value) for variable, value in pinned.items())


def depends_only_on(term: Term, variables: Iterable[Variable]) -> bool:
    return not any(map(is_input, contained(term).difference(variables)))


def reaches(path: Path, pinned: Pinned, event: Formula = TRUE) -> Model | Answer:
    """Values for all that is not pinned, with which the path is taken and the event happens."""
    if any(not variable.range[0] <= value <= variable.range[1] for variable, value in pinned.items()):
        return Answer.NONE
    model, formulas, is_settled = Model(pinned), [*path.facts(), event], True
    for formula in formulas:
        if not depends_only_on(formula, pinned):
            is_settled = False
        elif not model.holds(formula):
            return Answer.NONE
    if is_settled:
        return model
    problem = problem_at(path, event)
    return problem.probe(_PROBES, pinned) or Problem(path.reasoner, path.reasoner.root, formulas).solve(
        _EFFORT, pinned=pinned
    )


def is_accepted(run: Run, pinned: Pinned) -> bool:
    return run.accepted is not None and isinstance(reaches(run.accepted, pinned), Model)


def rejection_of(run: Run, pinned: Pinned) -> tuple[Rejection, Model] | None:
    for rejection in run.rejections:
        if isinstance(model := reaches(rejection.path, pinned), Model):
            return rejection, model
    return None


def shrunk(run: Run, problem: Problem, model: Model) -> Model:
    """A model of the problem whose buffers and sizes are small."""
    return minimise(problem, model, run.domain.total_bytes, run.domain.chosen)


def smallest(run: Run, path: Path, *formulas: Formula) -> Model | None:
    problem = problem_at(path, *formulas)
    found = problem.probe(4 * _PROBES) or problem.solve(_EFFORT)
    return shrunk(run, problem, found) if isinstance(found, Model) else None


def smallest_working(run: Run) -> Model | None:
    """The smallest accepted size, and one that launches something where there is such a size."""
    if run.accepted is None:
        return None
    for dispatch in run.machine.log.dispatches[:1]:
        if found := smallest(run, run.accepted, *dispatch.path.facts()):
            return found
    return smallest(run, run.accepted)
