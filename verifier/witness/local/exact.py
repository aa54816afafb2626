"""Evaluates at one point what proofs only approximate: long float expressions, and what loops do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import NamedTuple

from verifier.decide.path import Iteration
from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable
from verifier.terms.formulas import FALSE, Comparison, Formula, conjuncts
from verifier.terms.polynomial import ZERO, Atom, Poly, as_poly, constant
from verifier.terms.traversal import Model, Point, Rewriter, contained
from verifier.trace.control import SummarisedLoop
from verifier.trace.regions import Region
from verifier.trace.trace import Trace
from verifier.witness import tuning
from verifier.witness.findings import FILLED_WITH_ONES
from verifier.witness.validation import Dependence

_UNTRACKED = (Nature.APPROXIMATE, Nature.DETERMINED)


class Meanings:
    """What the approximations of a trace stand for."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.work = 0  # atoms that have been evaluated
        self.loops = {each.iteration: each for each in trace.loops}
        self.carried = {
            atom.function: (loop, value)
            for loop in trace.loops
            for term, value in loop.values.items()
            if isinstance(atom := term.atom, Application) and atom.arguments == loop.variables
        }
        self._regions = dict.fromkeys(each.region for each in trace.accesses)
        self._written = {each.region for each in trace.accesses if each.is_write}
        self._terms: dict[FunctionSymbol, Poly | None] = {}
        self._later: dict[Variable, Variable] = {}
        self._promises: dict[Iteration, list[Formula]] = {}

    def region_of(self, reader: FunctionSymbol) -> Region | None:
        return next((x for x in self._regions if x.elements and reader in x.elements.readers.values()), None)

    def term_of(self, function: FunctionSymbol) -> Poly | None:
        """The float behind an approximation. Execution did not ask whether a store precedes its loads."""
        if function not in self._terms and (definition := self.trace.definitions.get(function)):
            term = definition.term()
            atoms = contained(term) if term else frozenset()
            is_closed = all(
                x.poly in definition.variables for x in atoms if isinstance(x, Variable) and x.level
            )
            readers = (x.function for x in atoms if isinstance(x, Application) and x.function.likely)
            is_first = self._written.isdisjoint(map(self.region_of, readers))
            self._terms[function] = term if is_closed and is_first else None
        return self._terms.get(function)

    def promises_in(self, loop: Iteration) -> list[Formula]:
        """What is known of the contents that an iteration reads, such as the spec's `values`."""
        if loop not in self._promises:
            facts = (part for step in loop.steps if not step.is_branch for part in conjuncts(step.fact))
            self._promises[loop] = [
                fact
                for fact in facts
                if any(
                    isinstance(x, Application) and x.function.nature is Nature.INPUT for x in contained(fact)
                )
            ]
        return self._promises[loop]

    def later(self, counter: Variable) -> Variable:
        """Any iteration from the one in which a loop is taken to have settled."""
        if counter not in self._later:
            bounds = tuning.SETTLING_ITERATIONS, max(counter.range[1], tuning.SETTLING_ITERATIONS + 1)
            self._later[counter] = Variable("a later iteration", bounds, counter.level)
        return self._later[counter]

    def inputs_of(self, atoms: Iterable[Atom]) -> list[Atom]:
        """The inputs that these rest on, through every approximation that has a meaning."""
        seen, pending = set[Atom](), list(atoms)
        while pending:
            if (atom := pending.pop()) in seen:
                continue
            seen.add(atom)
            if not isinstance(atom, Application):
                continue
            terms: list[Poly | Formula | None] = [self.term_of(atom.function)]
            if atom.function in self.carried:
                terms += self.carried[atom.function][1]
            elif atom.function in self.trace.exits:
                terms.append(self.trace.exits[atom.function][0].tests)
            pending += (each for term in terms if term is not None for each in contained(term))
        inputs = (
            x
            for x in seen
            if isinstance(x, Variable) or (isinstance(x, Application) and x.function.nature is Nature.INPUT)
        )
        return sorted(inputs, key=hash)


class Rounds(NamedTuple):
    """How many iterations of a loop surely go round, and whether the next surely does not."""

    number: int
    is_left: bool


class Exact(Model):
    """A model that works its approximations out. One that it cannot is loose, and shows nothing."""

    def __init__(
        self,
        meanings: Meanings,
        choose: Callable[[Exact, Atom], int],
        outer: Exact | None = None,
        bound: Mapping[Variable, int] | None = None,
    ) -> None:
        super().__init__(bound, default=lambda atom: choose(self, atom))
        self.meanings, self._choose, self._outer = meanings, choose, outer
        self.points = outer.points if outer else {}
        self._loose: set[Point] = outer._loose if outer else set()
        self._zeroed: set[FunctionSymbol] = outer._zeroed if outer else set()
        self._dependence = Dependence(self, self._is_loose)
        self._settled: dict[Iteration, _Settled] = {}

    def truth(self, formula: Formula) -> bool | None:
        """None where it rests on something loose."""
        holds = self.holds(formula)
        return None if self._loose and self._dependence.of_formula(formula) else holds

    def number(self, poly: Poly) -> int | None:
        value = self.value(poly)
        return None if self._loose and self._dependence.of_poly(poly) else value

    @property
    def keeps_zeros(self) -> bool:
        """Whether the buffers that a long loop was taken to find full of zeros are so."""
        return not any(value for (function, _), value in self.points.items() if function in self._zeroed)

    def at(self, bound: Mapping[Variable, int]) -> Exact:
        """In another iteration, with the same contents."""
        return Exact(self.meanings, self._choose, self, bound) if bound else self

    def rounds(self, loop: Iteration, most: float = inf) -> Rounds:
        """It may stop counting at `most`."""
        tests, counter = loop.tests, loop.counter
        if loop not in self.meanings.loops:
            return Rounds(0, True)
        if found := self._first_failure(tests, counter, 0):
            return found
        for number in range(int(min(most, tuning.EXACT_ITERATIONS))):
            if number == tuning.SETTLING_ITERATIONS:
                later = self._settled_form(loop).formula(tests)
                if found := self._first_failure(later, self.meanings.later(counter), number):
                    return found
            there = self.at({counter: number})
            if not (goes_on := there.truth(tests)):
                return Rounds(number, goes_on is False)
            if any(there.truth(step.fact) is False for step in loop.steps if not step.is_branch):
                return Rounds(number, False)
        return Rounds(int(min(most, tuning.EXACT_ITERATIONS)), False)

    def _first_failure(self, tests: Formula, counter: Variable, first: int) -> Rounds | None:
        """Where every test is linear in the counter."""
        count, parts = counter.range[1], conjuncts(tests)
        if tests is FALSE:
            return Rounds(first, True)
        if not all(counter not in contained(each) or _is_linear(each, counter) for each in parts):
            return None
        for test in parts:
            if not (goes_on := self.at({counter: first}).truth(test)):
                return Rounds(first, goes_on is False)
            if isinstance(test, Comparison) and counter in contained(test):
                slope, _, rest = test.poly.split(counter.id)
                step, start = self.value(slope), self.value(rest)
                if step and test.relation == "==":
                    count = min(count, first + 1)
                elif step and test.relation == "!=" and start % step == 0 and -start // step > first:
                    count = min(count, -start // step)
                elif step < 0 and test.relation == ">=":
                    count = min(count, start // -step + 1)
        return Rounds(count, count < counter.range[1])

    def _settled_form(self, loop: Iteration) -> _Settled:
        if loop not in self._settled:
            self._settled[loop] = _Settled.of(self, self.meanings.loops[loop])
        return self._settled[loop]

    def take_for_zeros(self, reader: FunctionSymbol) -> bool:
        """Whether the witness can leave a buffer as a replay fills it, with zeros."""
        region = self.meanings.region_of(reader)
        if region is None or region.elements is None or region.size is None:
            return False
        elements = region.elements
        if elements.is_sorted or elements.is_unique or (elements.first, elements.last) != (None, None):
            return False
        if (
            elements.sums
            or elements.initially
            or (elements.allowed and not self.truth(elements.allowed(ZERO)))
        ):
            return False
        if not elements.is_integer and self.value(as_poly(region.size)) <= FILLED_WITH_ONES:
            return False
        if any(value for (function, _), value in self.points.items() if function is reader):
            return False
        self._zeroed.add(reader)
        return True

    def _is_loose(self, atom: Application) -> bool:
        if atom.function.nature not in _UNTRACKED:
            return False
        self.value(atom.poly)
        return (atom.function, tuple(map(self.value, atom.arguments))) in self._loose

    def _atom_value(self, atom: Atom) -> int:
        self.meanings.work += 1
        if self._outer and contained(atom).isdisjoint(self.variables):
            return self._outer.value(atom.poly)
        if self._outer and isinstance(atom, Variable):
            return self.variables[atom]
        if isinstance(atom, Application) and atom.function.nature in _UNTRACKED:
            return self._at_point(atom.function, tuple(map(self.value, atom.arguments)))
        return super()._atom_value(atom)

    def _at_point(self, function: FunctionSymbol, arguments: tuple[int, ...]) -> int:
        point = function, arguments
        if point not in self.points:
            value = self._worked_out(function, arguments)
            low, high = function.range
            if value is None or not low <= value <= high:
                self._loose.add(point)
            self.points[point] = min(max(value or 0, low), high)
        return self.points[point]

    def _worked_out(self, function: FunctionSymbol, arguments: tuple[int, ...]) -> int | None:
        meanings = self.meanings
        if term := meanings.term_of(function):
            return self._with(meanings.trace.definitions[function].variables, arguments).number(term)
        if function in meanings.trace.exits:
            loop, variables = meanings.trace.exits[function]
            count, is_left = self._with(variables, arguments).rounds(loop)
            return count if is_left else None
        if function not in meanings.carried or arguments[-1] < 0:
            return None
        (summary, (start, following)), (*outer, number) = meanings.carried[function], arguments
        there, loop = self._with(summary.variables[:-1], outer), summary.iteration
        if number == 0:
            return there.number(start) if start else None
        if number > tuning.SETTLING_ITERATIONS and (form := there._settled_form(loop).forms.get(function)):
            return there.at({meanings.later(loop.counter): number}).number(form)
        if number > tuning.EXACT_ITERATIONS:
            return None
        for earlier in range(number):  # in order, so that the recursion stays shallow
            self._at_point(function, (*outer, earlier))
        before = there.at({loop.counter: number - 1})
        is_possible = all(before.truth(each) is not False for each in meanings.promises_in(loop))
        return before.number(following) if is_possible else None

    def _with(self, variables: Iterable[Poly], values: Iterable[int]) -> Exact:
        pairs = ((each.atom, value) for each, value in zip(variables, values, strict=True))
        return self.at(
            {x: value for x, value in pairs if isinstance(x, Variable) and self._has_other(x, value)}
        )

    def _has_other(self, variable: Variable, value: int) -> bool:
        if variable in self.variables or self._outer is None:
            return self.variables.get(variable) != value
        return self._outer._has_other(variable, value)


def _is_linear(test: Formula, counter: Variable) -> bool:
    return (
        isinstance(test, Comparison)
        and test.poly.split(counter.id)[1] == 1
        and not any(atom is not counter and counter in contained(atom) for atom in test.poly.atoms())
    )


class _Settled(Rewriter):
    """Gives the terms of a loop's later iterations, where it loads only zeros and its values step evenly."""

    def __init__(self, model: Exact, counter: Variable, forms: Mapping[FunctionSymbol, Poly]) -> None:
        super().__init__()
        self._model, self._counter, self.forms = model, counter, forms
        self._later = model.meanings.later(counter)

    @staticmethod
    def of(model: Exact, loop: SummarisedLoop) -> _Settled:
        """Guess each step from two iterations, and keep those that induction confirms."""
        counter, first = loop.iteration.counter, tuning.SETTLING_ITERATIONS
        since, forms = model.meanings.later(counter).poly - first, {}
        for function, (owner, _) in model.meanings.carried.items():
            if owner is loop:
                term = function(*loop.variables)
                before, now = (model.at({counter: each}).number(term) for each in (first - 1, first))
                if before is not None and now is not None:
                    forms[function] = since * (now - before) + now, now - before
        while True:
            settled = _Settled(model, counter, {function: form for function, (form, _) in forms.items()})
            kept = {
                function: (form, step)
                for function, (form, step) in forms.items()
                if settled.poly(model.meanings.carried[function][1].following) is form + step
            }
            if len(kept) == len(forms):
                return settled
            forms = kept

    def atom(self, atom: Atom) -> Poly:
        model, meanings = self._model, self._model.meanings
        if atom is self._counter:
            return self._later.poly
        if self._counter not in contained(atom):
            value = model.number(atom.poly)
            return atom.poly if value is None else constant(value)
        if not isinstance(atom, Application) or atom.function.compute:
            return super().atom(atom)
        function = atom.function
        if function in self.forms and atom.arguments == meanings.carried[function][0].variables:
            return self.forms[function]
        if (term := meanings.term_of(function)) and atom.arguments == meanings.trace.definitions[
            function
        ].variables:
            return self.poly(term)
        if function.nature is Nature.INPUT and model.take_for_zeros(function):
            return ZERO
        return FunctionSymbol(function.name, function.range, Nature.APPROXIMATE)(self._later.poly)
