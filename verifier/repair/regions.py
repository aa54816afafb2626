"""Widens one failure to a region of sizes.

The thread, the loop counters, the device and the buffer contents are eliminated. The terms that stand
for them are put into the engine's own formulas, so a wrong term can lose a region but not falsify one.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from verifier.decide.ladder import decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import Iteration, PathCondition, branches
from verifier.decide.simplifier import Simplifier
from verifier.questions.hazards import Failure, Hazard, Survey
from verifier.repair import tuning
from verifier.repair.elimination import Solution, solutions
from verifier.repair.literals import true_literals
from verifier.terms.atoms import Application, Division, FunctionSymbol, Nature, Variable, new_level
from verifier.terms.formulas import (
    TRUE,
    Comparison,
    Formula,
    all_of,
    at_most,
    comparisons_in,
    conjuncts,
    within,
)
from verifier.terms.polynomial import ZERO, Atom, Poly, constant
from verifier.terms.traversal import Model, Substitution, atoms_in, contained, is_input


@dataclass(frozen=True)
class SizeRegion:
    formula: Formula  # of the visible sizes alone
    is_sure: bool  # every size of the domain that meets it fails


@dataclass(frozen=True)
class _ReachedFault:
    conditions: Sequence[Formula]  # for reaching the place
    fault: Formula
    carried: Formula  # also needed, but no source of bounds
    element: Poly  # for coverage: its offset

    def with_values(self, values: Solution) -> _ReachedFault:
        put = Substitution(values)
        # Terms were simplified with each variable's range, so its value has to lie there.
        fits = [within(each.range[0], value, each.range[1]) for each, value in values.items()]
        divisions = (atom for atom in atoms_in(values.values()) if isinstance(atom, Division))
        conditions = [
            *(at_most(1, each.divisor) for each in divisions),
            *fits,
            *map(put.formula, self.conditions),
        ]
        return _ReachedFault(
            conditions, put.formula(self.fault), put.formula(self.carried), put.poly(self.element)
        )


def failing_region(survey: Survey, failure: Failure, visible: Collection[Variable]) -> SizeRegion | None:
    """A region that holds the failure's size."""
    return _Widening(survey, failure.hazard, failure.model, visible).region()


class _Widening:
    def __init__(self, survey: Survey, hazard: Hazard, model: Model, visible: Collection[Variable]) -> None:
        self._survey, self._hazard, self._visible = survey, hazard, visible
        self._model = model
        self._is_sure = not (hazard.is_unsupported or hazard.is_rough)
        self._values: dict[Variable, int] = {}

    def region(self) -> SizeRegion | None:
        hazard = self._hazard
        conditions = list(true_literals(all_of(self._needed_facts()), self._model))
        element = hazard.coverage.start if hazard.coverage else ZERO
        fill = Substitution(self._fillings([*conditions, ~hazard.goal]))
        start = _ReachedFault(
            [fill.formula(each) for each in conditions],
            fill.formula(~hazard.goal),
            all_of(map(self._earlier_iterations, hazard.path.iterations())),
            element,
        )
        inner = [
            atom
            for atom in atoms_in([*start.conditions, start.fault, start.carried, element])
            if isinstance(atom, Variable) and atom not in self._visible
        ]
        for variable in inner:
            self._values.setdefault(variable, self._model.value(variable.poly))
        self._model = Model({each: self._model.value(each.poly) for each in self._visible})
        fallback = None
        for done in self._attempts(start, inner):
            reached = [*done.conditions, done.fault]
            if all(map(self._model.holds, reached)):
                is_sure = self._is_sure and self._model.holds(done.carried)
                formula = self._simplified([*reached, done.carried if is_sure else TRUE])
                if is_sure and self._is_missed(formula, done.element):
                    return SizeRegion(formula, True)
                fallback = fallback or SizeRegion(formula, False)
                if not self._is_sure or hazard.coverage:
                    break
        return fallback

    def _needed_facts(self) -> Iterator[Formula]:
        """Branches and promises. An earlier obligation is not needed: without it the size fails too."""
        obliged = {part for hazard in self._survey.hazards for part in conjuncts(hazard.goal)}
        hidden = set(self._survey.run.domain.chosen).difference(self._visible)
        for step in self._hazard.path.steps():
            if step.iteration:
                counter = step.iteration.counter
                previous = Substitution({counter: counter.poly - 1}).formula(branches(step.iteration.steps))
                yield from (test for test in conjuncts(previous) if self._model.holds(test))
            for part in conjuncts(step.fact):
                inputs = filter(is_input, contained(part))
                is_promise = any(atom in hidden or isinstance(atom, Application) for atom in inputs)
                if step.is_branch or (is_promise and part not in obliged):
                    yield part

    def _fillings(self, formulas: Sequence[Formula]) -> dict[Atom, Poly]:
        """One variable for all that a buffer holds."""
        variables: dict[FunctionSymbol, Variable] = {}
        fillings: dict[Atom, Poly] = {}
        for atom in reversed(atoms_in(formulas)):
            if isinstance(atom, Application) and is_input(atom):
                function = atom.function
                if function not in variables:
                    variables[function] = Variable(function.name, function.range, new_level())
                    self._values[variables[function]] = self._model.value(atom.poly)
                    self._is_sure &= self._may_be_uniform(function)
                fillings[atom] = variables[function].poly
        return fillings

    def _may_be_uniform(self, function: FunctionSymbol) -> bool:
        buffer = self._survey.run.domain.buffers.get(function.name)
        elements = buffer.region.elements if buffer else None
        if function.nature is not Nature.INPUT or elements is None or self._hazard.coverage:
            return False
        return len(elements.readers) == 1 and not (elements.first or elements.last or elements.sums)

    def _earlier_iterations(self, iteration: Iteration) -> Formula:
        """A test that is linear in the counter holds between two iterations in which it holds."""
        counter, tests = iteration.counter, branches(iteration.steps)
        is_first = at_most(counter.poly, 0)
        if not all(_is_linear_in(test, counter) for test in conjuncts(tests)):
            return is_first
        ends = (Substitution({counter: value}).formula(tests) for value in (ZERO, counter.poly - 1))
        return is_first | all_of(ends)

    def _attempts(self, start: _ReachedFault, inner: Sequence[Variable]) -> Iterator[_ReachedFault]:
        """The greatest index comes from settling its largest step first, which a loop's may be."""
        counters = {iteration.counter for iteration in self._hazard.path.iterations()}
        loops_first = sorted(inner, key=lambda each: (bool(each.level), each not in counters))
        orders = [inner] if loops_first == inner else [loops_first, inner]
        terms = [*(each.poly for each in comparisons_in(start.fault)), start.element]
        searches = [solutions(start.conditions, terms, order, self._model) for order in orders]
        for count in (1, tuning.MAX_CHOICES):
            for search in searches:
                yield from map(start.with_values, islice(search, count))
        yield start.with_values({variable: constant(self._values[variable]) for variable in inner})

    def _simplified(self, formulas: Iterable[Formula]) -> Formula:
        path, kept = self._survey.run.domain.path, []
        for part in (part for formula in formulas for part in conjuncts(formula)):
            simple = Simplifier(path.reasoner, path.scope).formula(part)
            if not path.proves(simple):
                kept.append(simple)
                path = path.branch(simple)
        return all_of(kept)

    def _is_missed(self, region: Formula, element: Poly) -> bool:
        """For coverage, that the proof fails is not enough: no access may touch the element."""
        coverage = self._hazard.coverage
        if coverage is None:
            return True
        return not self._survey.has_unsupported and all(
            _never(access.path.branch(region), coverage.overlap(access, element))
            for access in coverage.accesses
        )


def _never(path: PathCondition, event: Formula) -> bool:
    return decide(path, ~event) is PROVED


def _is_linear_in(test: Formula, counter: Variable) -> bool:
    if any(isinstance(atom, Application) and is_input(atom) for atom in contained(test)):
        return False
    if counter not in contained(test):
        return True
    if not isinstance(test, Comparison) or test.relation != ">=" or test.poly.split(counter.id)[1] != 1:
        return False
    return not any(atom is not counter and counter in contained(atom) for atom in test.poly.atoms())
