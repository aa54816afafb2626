"""Questions about one concrete size, answered from a run over all sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from verifier.decide.ladder import problem_at, satisfiable
from verifier.decide.outcomes import PROVED, Proved, Unknown
from verifier.decide.path import PathCondition
from verifier.decide.problem import Problem
from verifier.engine import tuning
from verifier.entry.run import Run
from verifier.terms.atoms import Variable
from verifier.terms.formulas import TRUE, Formula
from verifier.terms.traversal import Model, Term, contained, is_input
from verifier.trace.records import Rejection
from verifier.witness.shrinker import minimise

Size = Mapping[str, int]
Pinned = Mapping[Variable, int]


def pin(run: Run, size: Size) -> dict[Variable, int]:
    return {run.domain.sizes[name]: value for name, value in size.items()}


def depends_only_on(term: Term, variables: Iterable[Variable]) -> bool:
    return not any(map(is_input, contained(term).difference(variables)))


def reaches(path: PathCondition, pinned: Pinned, event: Formula = TRUE) -> Model | Proved | Unknown:
    """Values for all that is not pinned, with which the path is taken and the event happens."""
    if any(not variable.range[0] <= value <= variable.range[1] for variable, value in pinned.items()):
        return PROVED
    model, formulas, is_settled = Model(pinned), [*path.facts(), event], True
    for formula in formulas:
        if not depends_only_on(formula, pinned):
            is_settled = False
        elif not model.holds(formula):
            return PROVED
    if is_settled:
        return model
    problem = problem_at(path, event)
    return problem.probe(tuning.SIZE_PROBES, pinned) or Problem(
        path.reasoner, path.reasoner.root, formulas
    ).solve(tuning.SIZE_EFFORT, pinned=pinned)


def is_accepted(run: Run, pinned: Pinned) -> bool:
    return run.accepted is not None and isinstance(reaches(run.accepted, pinned), Model)


def rejection_of(run: Run, pinned: Pinned) -> tuple[Rejection, Model] | None:
    for rejection in run.trace.rejections:
        if isinstance(model := reaches(rejection.path, pinned), Model):
            return rejection, model
    return None


def shrunk(run: Run, problem: Problem, model: Model) -> Model:
    """A model of the problem whose buffers and sizes are small."""
    return minimise(problem, model, run.domain.total_bytes, run.domain.chosen)


def smallest(run: Run, path: PathCondition, *formulas: Formula) -> Model | None:
    problem = problem_at(path, *formulas)
    found = problem.probe(4 * tuning.SIZE_PROBES) or problem.solve(tuning.SIZE_EFFORT)
    return shrunk(run, problem, found) if isinstance(found, Model) else None


def shrunk_at(run: Run, path: PathCondition) -> Model | None:
    """Like `smallest`, with all the effort that a check spends on finding one."""
    found = satisfiable(path)
    return shrunk(run, problem_at(path), found) if isinstance(found, Model) else None


def smallest_working(run: Run) -> Model | None:
    """The smallest accepted size, and one that launches something where there is such a size."""
    if run.accepted is None:
        return None
    for dispatch in run.trace.dispatches[:1]:
        if found := smallest(run, run.accepted, *dispatch.path.facts()):
            return found
    return smallest(run, run.accepted)


def first_change(
    start: Pinned, variable: Variable, direction: int, test: Callable[[Pinned], bool]
) -> Pinned | None:
    """Where the test's answer changes along one size, by doubling and then halving the distance."""

    def at(distance: int) -> Pinned:
        return {**start, variable: start[variable] + direction * distance}

    answer, room = test(start), abs(variable.range[direction > 0] - start[variable])
    same, other = 0, min(1, room)
    while test(at(other)) == answer:
        if other == room:
            return None
        same, other = other, min(2 * other + 1, room)
    while same + 1 < other:
        middle = (same + other) // 2
        same, other = (middle, other) if test(at(middle)) == answer else (same, middle)
    return at(other)
