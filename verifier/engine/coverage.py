"""Decides whether every element of a buffer is written, or read.

The proof names, for an arbitrary element, a thread and a pass that touch it. What cannot be proved of
one access is left as a condition on the element, and those conditions together must always hold.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import gcd

from verifier.decide.ladder import counterexample, holds_by_cases, problem_at
from verifier.decide.path import Iteration, Path
from verifier.decide.reasoner import Simplifier
from verifier.decide.solver import Answer
from verifier.engine.domain import DeclaredBuffer
from verifier.engine.inversion import Digits, Inverter, SortedTable
from verifier.engine.program_run import Run
from verifier.execute.buffers import reader
from verifier.execute.machine import is_data
from verifier.execute.records import Touch
from verifier.frontend import CType
from verifier.terms.atoms import Function, Remainder, Variable, divide, modulo, new_level
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Formula,
    all_of,
    any_of,
    at_most,
    conjuncts,
    equal,
    implies,
    less,
    within,
)
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Model, Substitution, contained

_MAX_GUESSES = 60
_MAX_KEPT = 3
_SAMPLES = 16


@dataclass
class Cover:
    """Where `conditions` hold, an access touches the element, and `known` is true."""

    conditions: list[Formula] = field(default_factory=list)
    known: list[Formula] = field(default_factory=list)


class Coverage:
    def __init__(self, run: Run, buffer: DeclaredBuffer, is_write: bool) -> None:
        assert run.accepted and buffer.region.elements
        self.run, self.buffer, self.is_write = run, buffer, is_write
        self.touches = [
            t for t in run.machine.log.touches if t.region is buffer.region and t.is_write == is_write
        ]
        self.unit = gcd(
            buffer.region.elements.size, *(c for t in self.touches for c in t.width.terms.values())
        )
        self.element = Variable("element", (0, run.domain.spec.max_bytes), new_level())
        self.start = self.element.poly * self.unit
        path = run.accepted.branch(less(self.start, buffer.size))
        path = path.branch(~equal(buffer.is_null.poly, 1) if buffer.is_null else TRUE)
        self.path = path.branch(self._holds_data())
        self._tables = dict(self._sorted_tables())

    def _holds_data(self) -> Formula:
        """Nothing has to touch a struct's padding."""
        element = self.buffer.element
        if element is None or element.size <= self.unit:
            return TRUE
        used = {offset // self.unit for offset in _data_bytes(element)}
        position = modulo(self.element.poly, element.size // self.unit)
        return all_of(~equal(position, each) for each in range(element.size // self.unit) if each not in used)

    def _sorted_tables(self) -> Iterator[tuple[Function, SortedTable]]:
        for each in self.run.domain.buffers.values():
            elements = each.region.elements
            if elements and elements.is_sorted and elements.first is not None and elements.last is not None:
                function, count = reader(each.region, elements.size), divide(each.size, elements.size)
                yield function, SortedTable(function, elements.size, count, elements.first, elements.last)

    def overlap(self, touch: Touch) -> Formula:
        return within(touch.offset, self.start, touch.offset + touch.width - self.unit)

    def obligation(self) -> tuple[Path, Formula]:
        """A path and a goal that imply coverage."""
        covers = []
        for touch in self.touches:
            for cover in self._covers(touch):
                if not cover.conditions:
                    return self.path, TRUE
                covers.append(cover)
        path = self.path
        for cover in covers:
            path = path.given(all_of(cover.known))
        return path, any_of(all_of(cover.conditions) for cover in covers)

    def _covers(self, touch: Touch) -> Iterator[Cover]:
        steps = touch.path.steps(touch.path.common_ancestor(self.path))
        variables = [v.atom for v in touch.variables if isinstance(v.atom, Variable)]
        tests = [part for step in steps if step.is_branch for part in conjuncts(step.fact)]
        on_host = all_of(test for test in tests if not contained(test) & set(variables) and not is_data(test))
        if self.path.branch(on_host).is_impossible:
            return
        index, target = touch.offset.exact_quotient(self.start.split(self.element.id)[0]), self.element.poly
        lanes = touch.width.range[1] // self.unit
        if index is None:
            index, target, lanes = touch.offset, self.start, touch.width.range[1] - self.unit + 1
        lane = Variable("lane", (0, lanes - 1), self.element.level) if lanes > 1 and variables else None
        inverter = Inverter([*variables, *filter(None, [lane])], self._tables)
        equations = [test for test in tests if isinstance(test, Comparison) and test.relation == "=="]
        index = Simplifier(touch.path.reasoner, touch.path.scope).poly(index) + (lane.poly if lane else ZERO)
        guesses = list(islice(inverter.guesses(index, target, equations), _MAX_GUESSES))
        checks = [self.overlap(touch), *(test for test in tests if not is_data(test))]
        for guess in self._best(guesses, variables, checks, on_host):
            digits = [within(0, value, atom.divisor - 1) for atom, value in guess.items() if isinstance(atom, Remainder) and not contained(atom.divisor) & set(variables)]
            prover = _Prover(self.path.given(inverter.facts), {variable: guess[variable] for variable in variables}, all_of(digits))
            cover = prover.cover(steps, self.overlap(touch))
            cover.known.append(inverter.facts)
            if FALSE not in cover.conditions:
                yield cover

    def _best(
        self, guesses: list[Digits], variables: Sequence[Variable], checks: list[Formula], on_host: Formula
    ) -> list[Digits]:
        """The fewest guesses that are right at the most sample points."""
        if len(guesses) < 2:
            return guesses
        samples = problem_at(self.path, on_host).samples(_SAMPLES)

        def is_right(guess: Digits, sample: Model) -> bool:
            values = {variable: sample.value(guess[variable]) for variable in variables}
            if any(not v.range[0] <= value <= v.range[1] for v, value in values.items()):
                return False
            trial = Model(sample.variables | values, sample.points)
            return all(trial.holds(check) for check in checks if not is_data(check))

        scores: list[set[int]] = []
        for guess in guesses:
            scores.append({number for number, sample in enumerate(samples) if is_right(guess, sample)})
            if len(scores[-1]) == len(samples):
                return [guess]
        kept, covered = list[Digits](), set[int]()
        while len(kept) < _MAX_KEPT:
            best = max(range(len(guesses)), key=lambda number: len(scores[number] - covered))
            if not scores[best] - covered:
                break
            kept.append(guesses[best])
            covered |= scores[best]
        return kept or guesses[:1]


class _Prover:
    """Follows an access's path as one guessed thread would."""

    def __init__(self, path: Path, values: dict[Variable, Poly], digits: Formula) -> None:
        self._path, self._cover, self._digits = path, Cover(), digits
        self._values = values
        self._substitution = Substitution(values)

    def cover(self, steps: list[Path], overlap: Formula) -> Cover:
        for position, step in enumerate(steps):
            for variable in [
                v
                for v in self._values
                if (step.iteration and v is step.iteration.counter) or v in contained(step.fact)
            ]:
                self._introduce(variable)
            if step.iteration:
                self._reach(step.iteration, steps[position + 1 :])
            elif step.is_branch:
                self._require(self._substitution.formula(step.fact))
            else:
                self._know(self._substitution.formula(step.fact))
            if FALSE in self._cover.conditions:
                return self._cover
        for variable in list(self._values):
            self._introduce(variable)
        self._require(self._substitution.formula(overlap))
        return self._cover

    def _introduce(self, variable: Variable) -> None:
        """Terms were simplified with the variable's range, so its value has to lie there."""
        self._require(self._digits)
        self._digits = TRUE
        self._require(within(variable.range[0], self._values.pop(variable), variable.range[1]))

    def _simplified(self, formula: Formula, path: Path) -> Formula:
        return formula if path.is_impossible else Simplifier(path.reasoner, path.scope).formula(formula)

    def _know(self, fact: Formula) -> None:
        fact = self._simplified(fact, self._path)
        self._path = self._path.given(fact)
        self._cover.known.append(implies(all_of(self._cover.conditions), fact))

    def _require(self, formula: Formula) -> None:
        for part in conjuncts(formula):
            if self._path.proves(part):
                continue
            simple = self._simplified(part, self._path)
            if not _is_shown(self._path, simple):
                self._path = self._path.branch(simple)
                self._cover.conditions.append(FALSE if self._path.is_impossible else simple)

    def _reach(self, iteration: Iteration, later: list[Path]) -> None:
        """Every earlier pass has to go round. That the loop's tests hold in this one usually implies it."""
        counter = self._substitution.poly(iteration.counter.poly)
        if counter is ZERO:
            return
        tests = [part for step in iteration.steps if step.is_branch for part in conjuncts(step.fact)]
        own = {part for step in later if step.is_branch for part in conjuncts(step.fact)}
        previous = Substitution({iteration.counter: iteration.counter.poly - 1})
        for test in tests:
            if test in own:
                self._require(self._substitution.formula(test))
            elif isinstance(test, Comparison) and not is_data(test):
                self._require(at_most(counter, 0) | self._substitution.formula(previous.formula(test)))
        earlier = Variable("earlier pass", iteration.counter.range, new_level())
        at_earlier = Substitution({iteration.counter: earlier.poly})
        path = self._path.branch(less(earlier.poly, counter))
        for step in iteration.steps:
            fact = self._substitution.formula(at_earlier.formula(step.fact))
            if step.is_branch and not path.proves(fact):
                simple = self._simplified(fact, path)
                if not _is_shown(path, simple):
                    self._require(at_most(counter, 0))
                    return
            path = path.given(fact)


def _is_shown(path: Path, formula: Formula) -> bool:
    if path.proves(formula) or holds_by_cases(path, formula):
        return True
    return counterexample(path, formula, thorough=False) is Answer.NONE


def _data_bytes(type: CType, start: int = 0) -> Iterator[int]:
    if type.kind == "struct" and type.fields:
        for member in type.fields:
            yield from _data_bytes(member.type, start + member.offset)
    else:
        yield from range(start, start + type.size)
