"""Checks that a model really reaches its fault: it may rest on no approximation, and on no skipped exit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from verifier.decide.outcomes import PROVED
from verifier.decide.path import Iteration, PathCondition, branches
from verifier.decide.problem import Problem
from verifier.terms.atoms import Application, Nature, Variable
from verifier.terms.formulas import (
    TRUE,
    Choice,
    Comparison,
    Connective,
    Formula,
    all_of,
    at_most,
    conjuncts,
    equal,
    implies,
    less,
)
from verifier.terms.polynomial import Atom, Poly, as_poly
from verifier.terms.traversal import Model, atoms_in, contained
from verifier.trace.regions import Region
from verifier.trace.trace import Trace
from verifier.witness import tuning


def _is_approximate(atom: Application) -> bool:
    return atom.function.nature is Nature.APPROXIMATE


class Dependence:
    """Finds an approximation that a value depends on at one model."""

    def __init__(self, model: Model, is_loose: Callable[[Application], bool] = _is_approximate) -> None:
        self._model, self._is_loose = model, is_loose
        self._atoms: dict[Atom, Application | None] = {}
        self._formulas: dict[Formula, Application | None] = {}

    def of_formula(self, formula: Formula) -> Application | None:
        if isinstance(formula, Comparison):
            return self.of_poly(formula.poly)
        assert isinstance(formula, Connective)
        if formula not in self._formulas:
            deciding = [part for part in formula.parts if self._model.holds(part) != formula.is_and]
            found = [self.of_formula(part) for part in deciding or formula.parts]
            self._formulas[formula] = None if deciding and None in found else next(filter(None, found), None)
        return self._formulas[formula]

    def of_poly(self, poly: Poly) -> Application | None:
        return next(filter(None, map(self._of_atom, poly.atoms())), None)

    def _of_atom(self, atom: Atom) -> Application | None:
        if atom not in self._atoms:
            if isinstance(atom, Choice):
                arm = atom.then if self._model.holds(atom.condition) else atom.otherwise
                self._atoms[atom] = self.of_formula(atom.condition) or self.of_poly(arm)
            elif isinstance(atom, Application) and self._is_loose(atom):
                self._atoms[atom] = atom
            else:
                self._atoms[atom] = next(filter(None, map(self.of_poly, atom.operands())), None)
        return self._atoms[atom]


class Objection(NamedTuple):
    reason: str
    skipped_exit: tuple[Iteration, int] | None = None  # an iteration that the model takes to go round


def objection_to(path: PathCondition, bad: Formula, model: Model, trace: Trace) -> Objection | None:
    """Why the model does not show that the path is taken with `bad` true. None when it does."""
    dependence = Dependence(model)
    loose = dependence.of_formula(bad) or dependence.of_formula(branches(path.steps()))
    if loose and not _holds_whatever(path, bad, model):
        return Objection(f"it depends on {loose.function.name}")
    for iteration, variables, count in _loops(path, bad, model, trace):
        at = Model(model.variables | variables, model.points)
        if not _goes_round(iteration, at, count, path, model):
            exit = _first_exit(iteration, at, count) if iteration in path.iterations() else None
            return Objection("it depends on a loop that may end earlier", exit)
    return broken_table(model, trace)


def broken_table(model: Model, trace: Trace) -> Objection | None:
    regions = dict.fromkeys(each.region for each in trace.accesses) if model.points else ()
    broken = next((each for each in regions if any(_breaks_table(x, model) for x in each.with_sums)), None)
    return Objection(f"it depends on contents that {broken.name} cannot have") if broken else None


def _breaks_table(region: Region, model: Model) -> bool:
    """A path lacks the spec's promises for the elements that earlier iterations of a loop have read."""
    elements = region.elements
    if elements and elements.sums:  # only its running sums say what it holds
        return any(function in elements.readers.values() for function, _ in model.points)
    if (
        not elements
        or not (elements.is_sorted or elements.is_unique or (elements.first, elements.last) != (None, None))
        or region.size is None
    ):
        return False
    last, function = model.value(as_poly(region.size)) - elements.size, elements.readers.get(elements.size)
    held = [(at[0], x) for (each, at), x in model.points.items() if each is function and 0 <= at[0] <= last]
    ends = ((0, elements.first), (last, elements.last))
    held += [(at, model.value(end)) for at, end in ends if end is not None and last >= 0]
    values = [value for _, value in sorted(set(held))]
    longest = None if elements.longest is None else model.value(elements.longest)
    rises = ((y - x, (b - a) // elements.size) for (a, x), (b, y) in pairwise(sorted(set(held))))
    return (
        len(dict(held)) < len(values)
        or (elements.is_sorted and values != sorted(values))
        or (longest is not None and any(rise > steps * longest for rise, steps in rises))
        or (elements.is_unique and len(set(values)) < len(values))
    )


def _first_exit(iteration: Iteration, at: Model, count: int) -> tuple[Iteration, int] | None:
    """The iteration that leaves the loop at this model."""
    counter, tests = iteration.counter, iteration.tests
    for number in range(min(count, tuning.MAX_WALKED_ITERATIONS)):
        if not Model(at.variables | {counter: number}, at.points).holds(tests):
            return iteration, number
    return None


def _holds_whatever(path: PathCondition, bad: Formula, model: Model) -> bool:
    """Whether what is known of the approximations leaves them no value that avoids the fault."""
    claim = bad
    for step in reversed(path.steps()):
        fact = step.iteration.history if step.iteration else step.fact
        claim = fact & claim if step.is_branch else implies(fact, claim)
    return _refuted(path, model, [~claim])


def _refuted(
    path: PathCondition, model: Model, formulas: list[Formula], free: Variable | None = None
) -> bool:
    atoms = atoms_in(formulas)
    pinned = {a: model.value(a.poly) for a in atoms if isinstance(a, Variable) and a is not free}
    for atom in atoms:
        if isinstance(atom, Application) and atom.function.nature is Nature.INPUT:
            for (function, arguments), value in list(model.points.items()):
                if function is atom.function:
                    same = all_of(map(equal, atom.arguments, arguments))
                    formulas = [*formulas, implies(same, equal(atom.poly, value))]
    return (
        Problem(path.reasoner, path.reasoner.root, formulas).solve(tuning.VALIDATION_EFFORT, pinned=pinned)
        is PROVED
    )


def _loops(
    path: PathCondition, bad: Formula, model: Model, trace: Trace
) -> Iterator[tuple[Iteration, dict[Variable, int], int]]:
    for iteration in path.iterations():
        yield iteration, {}, model.value(iteration.counter.poly)
    for (function, arguments), count in list(model.points.items()) if trace.exits else ():
        if function in trace.exits:
            iteration, outer = trace.exits[function]
            variables = {
                v.atom: value
                for v, value in zip(outer, arguments, strict=True)
                if isinstance(v.atom, Variable)
            }
            yield iteration, variables, count


def _goes_round(iteration: Iteration, at: Model, count: int, path: PathCondition, model: Model) -> bool:
    """Whether the loop goes on after every earlier iteration. The first and the last are known to."""
    counter, tests = iteration.counter, iteration.tests
    if count < 2 or all(_is_convex(test, counter) for test in conjuncts(tests)):
        return True
    if count <= tuning.MAX_WALKED_ITERATIONS:
        for number in range(count):
            trial = Model(at.variables | {counter: number}, model.points)
            if not all(trial.holds(step.fact) for step in iteration.steps) or Dependence(trial).of_formula(
                tests
            ):
                break
            model.points.update(trial.points)
        else:
            return True
    claim = TRUE
    for step in reversed(iteration.steps):
        claim = step.fact & claim if step.is_branch else implies(step.fact, claim)
    return _refuted(path, at, [at_most(0, counter.poly), less(counter.poly, count), ~claim], counter)


def _is_convex(test: Formula, counter: Variable) -> bool:
    if counter not in contained(test):
        return Dependence(Model()).of_formula(test) is None
    if not isinstance(test, Comparison) or test.relation != ">=" or test.poly.split(counter.id)[1] != 1:
        return False
    return not any(atom is not counter and counter in contained(atom) for atom in test.poly.atoms())
