"""Looks for a failing thread by changing one input at a time, where the solver knows too little.

Every point is evaluated exactly, so floats and loops over data hinder it no more than sizes do.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from math import inf, log2, nan
from random import Random
from typing import NamedTuple

from verifier.decide.path import PathCondition
from verifier.decide.scope import IMPOSSIBLE
from verifier.decide.search.probes import aligned, limits_at
from verifier.entry.run import Run
from verifier.terms.atoms import Application, Variable
from verifier.terms.formulas import Comparison, Connective, Formula, conjuncts
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import contained
from verifier.trace.float_bits import bits_of_float
from verifier.witness import tuning
from verifier.witness.exact import Exact, Meanings
from verifier.witness.shrinker import between

_FLOAT_TYPES = {
    bits_of_float(1.0, name): name for name in ("half", "bfloat", "float", "double")
}  # by their 1


class Wish(NamedTuple):
    """A value for an input, which takes the nearest that its bounds allow."""

    number: float
    times: Variable | None = None  # a size, so that a coordinate grows with its image


Wishes = Mapping[Atom, Wish]
_GREATEST, _ZERO, _ONE = Wish(inf), Wish(0), Wish(1)
_PLAIN_FLOATS = _ZERO, _ONE, Wish(-1), Wish(nan), Wish(inf), Wish(-inf)


class _Demand(NamedTuple):
    formula: Formula
    is_sure: bool  # it must hold whatever is loose; what is only assumed need not


class LocalSearch:
    def __init__(self, run: Run, meanings: Meanings, path: PathCondition, bad: Formula) -> None:
        self._meanings, self._scope = meanings, path.scope
        self._loops = {each.counter: each for each in path.iterations()}
        self._sizes = [each for each in run.domain.chosen if not each.likely]
        self._run_sizes = set(run.domain.sizes.values())
        steps = sorted(path.steps(), key=lambda each: not each.is_branch)
        self._demands = [
            *(_Demand(each, True) for each in conjuncts(bad)),
            *dict.fromkeys(_Demand(x, each.is_branch) for each in steps for x in conjuncts(each.fact)),
        ]
        self._goals = len(conjuncts(bad))
        self._inputs: dict[Formula, list[Atom]] = {}

    def at(self, wishes: Wishes) -> Exact:
        def choose(model: Exact, atom: Atom) -> int:
            number, times = wishes.get(atom) or _usual(atom)
            number *= model.value(times.poly) if times else 1
            if atom.likely:
                return bits_of_float(float(number), _FLOAT_TYPES[atom.likely[0]])
            low, high = limits_at(self._scope, model, atom, 0)
            value = aligned(self._scope, model, atom, int(min(max(number, low), high)), high)
            value = min(max(value, atom.range[0]), atom.range[1])
            if isinstance(atom, Variable) and value > 0 and atom in self._loops:
                return min(value, model.rounds(self._loops[atom], value).number)
            return value

        return Exact(self._meanings, choose)

    def shows(self, wishes: Wishes) -> bool:
        return self._distance(self.at(wishes), 0) == 0

    def find(self, starts: Iterable[Wishes], limits: tuning.Search) -> Wishes | None:
        if self._scope is IMPOSSIBLE:
            return None
        first, ranked = self._meanings.work, list[tuple[float, int, Wishes]]()
        for start in (*starts, *self._plain_starts()):
            ranked.append((self._distance(self.at(start), inf), len(ranked), start))
            if ranked[-1][0] == 0:
                return start
            if 2 * (self._meanings.work - first) > limits.work:
                break
        ranked.sort()
        for number in range(limits.walks):
            start, weight = ranked[number // 2 % len(ranked)][2], (1, tuning.GOAL_WEIGHT)[number % 2]
            for idle, wishes in self._walk(start, weight, Random(limits.walks + number)):
                if idle is None:
                    return wishes
                if self._meanings.work - first > limits.work:
                    return None
                if idle >= limits.idle_moves:
                    break
        return None

    def _walk(self, wishes: Wishes, weight: int, random: Random) -> Iterator[tuple[int | None, Wishes]]:
        """Take any move that leads no further off. Yield the moves since a gain, or None at a fault."""
        idle, here = 0, self.at(wishes)
        distance, unmet = self._distance(here, inf, weight), self._unmet(here)
        while distance:
            moved = {**wishes, **self._move(wishes, here, random.choice(unmet), random)}
            there = self.at(moved)
            nearer = inf if moved == wishes else self._distance(there, distance, weight)
            idle = 0 if nearer < distance - tuning.LEAST_PROGRESS else idle + 1
            if nearer <= distance:
                unmet = self._unmet(there) if nearer < distance else unmet
                wishes, here, distance = moved, there, nearer
            yield idle if distance else None, wishes

    def shrunk(self, wishes: Wishes, cost: Poly, exactly: bool) -> Wishes:
        """Lower each input in turn: to its least, or only to within a factor of two."""
        for atom in sorted(wishes, key=hash):
            if self.shows(plainer := {x: wish for x, wish in wishes.items() if x is not atom}):
                wishes = plainer
        if exactly:
            wishes = self._untied(self._traded(wishes, cost))
        model = self.at(wishes)
        sizes = sorted(self._sizes, key=lambda each: -abs(model.value(each.poly)))
        for atom in (*sizes, *(self._loops if exactly else ())):
            size = self.at(wishes).value(atom.poly)
            low, high, sign = -1, abs(size), -1 if size < 0 else 1
            while high - low > (1 if exactly else high // 2 + 1):
                middle = between(low, high)
                for value in range(middle, min(middle + 2, high)):  # a round number may be just safe
                    if self.shows(lower := {**wishes, atom: Wish(sign * value)}):
                        wishes, high = lower, value
                        break
                else:
                    low = middle
        return wishes

    def _untied(self, wishes: Wishes) -> Wishes:
        """With each coordinate fixed, its image can shrink to just above it."""
        model = self.at(wishes)
        return {x: Wish(n * model.value(size.poly) if size else n) for x, (n, size) in wishes.items()}

    def _traded(self, wishes: Wishes, cost: Poly) -> Wishes:
        """Move a factor of a product to the size that takes least memory."""
        for giver in self._sizes:
            for taker in (each for each in self._sizes if each is not giver):
                model = self.at(wishes)
                factor = model.value(giver.poly)
                moved = {**wishes, giver: _ONE, taker: Wish(model.value(taker.poly) * factor)}
                if factor > 1 and self.at(moved).value(cost) < model.value(cost) and self.shows(moved):
                    wishes = moved
        return wishes

    def _plain_starts(self) -> Iterator[Wishes]:
        """One, two or all of the fault's sizes are large."""
        inputs = self._inputs_of(self._demands[0].formula)
        floats = [each for each in inputs if each.likely and _reader(each)]
        tests = [self._inputs_of(each.formula) for each in self._demands if each.is_sure] if floats else []
        near = [*inputs, *(x for each in tests if not set(floats).isdisjoint(each) for x in each)]
        sizes = [each for each in dict.fromkeys(near) if each in self._sizes][: tuning.STARTING_SIZES]
        tables = {each: _GREATEST for each in inputs if _is_table(each)}
        yield {}
        for count, size, others in tuning.UNEVEN_SIZES:
            for large in combinations(sizes, count):
                start = dict.fromkeys(sizes if others else (), Wish(others)) | dict.fromkeys(
                    large, Wish(size)
                )
                yield start | tables
                yield from (start | dict.fromkeys(floats, Wish(0.75, each)) for each in large if floats)
        for size in tuning.EVEN_SIZES:
            yield dict.fromkeys(sizes, Wish(size)) | tables

    def _distance(self, model: Exact, most: float, weight: int = 1) -> float:
        """How far the point is from a fault. The count stops once it passes `most`."""
        total = 0.0
        for number, demand in enumerate(self._demands):
            total += _gap(model, demand) * (weight if number < self._goals else 1)
            if total > most:
                return inf
        return total if total or model.keeps_zeros else 1

    def _unmet(self, model: Exact) -> list[Formula]:
        return [each.formula for each in self._demands if _gap(model, each)] or [self._demands[0].formula]

    def _inputs_of(self, formula: Formula) -> list[Atom]:
        """With those of the tests of the loops that it counts."""
        if formula not in self._inputs:
            own = self._meanings.inputs_of(contained(formula))
            tests = (loop.tests for counter, loop in self._loops.items() if counter in own)
            atoms = self._meanings.inputs_of([*own, *(x for each in tests for x in contained(each))])
            self._inputs[formula] = [each for each in atoms if each.range[0] < each.range[1]]
        return self._inputs[formula]

    def _move(self, wishes: Wishes, here: Exact, unmet: Formula, random: Random) -> Wishes:
        inputs = self._inputs_of(unmet)
        sizes = [each for each in self._sizes if each in self._run_sizes or each in inputs]
        pool: Sequence[Atom] = inputs if inputs and random.random() < 0.8 else sizes or inputs
        if not pool:
            return {}
        atom, factor = random.choice(pool), 2 ** random.choice(tuning.MOVE_EXPONENTS)
        if atom.likely:
            number, times = wishes.get(atom) or _usual(atom)
            options = [Wish((number or 1) * factor, times), Wish(number / factor, times), *_PLAIN_FLOATS]
            options += [Wish(random.choice((1, 0.75)), random.choice(sizes))] * 4 if sizes else []
            twins = [x for x in inputs if _reader(x) and _reader(x) is _reader(atom)]
            return dict.fromkeys(twins if twins and random.random() < 0.3 else [atom], random.choice(options))
        value = here.value(atom.poly)
        grown = Wish(max(value, 1) * factor + random.randrange(2))
        options = [grown, grown, Wish(value // factor), Wish(value + 1), Wish(value - 1), _GREATEST, _ZERO]
        if atom not in sizes:
            return {atom: random.choice([*options, _GREATEST, _ZERO, Wish(-inf)])}
        if random.random() < 0.3 and (other := random.choice(sizes)) is not atom:
            theirs = here.value(other.poly)
            return {atom: grown, other: random.choice([_ZERO, Wish(theirs // factor), Wish(theirs * factor)])}
        return {atom: random.choice(options)}


def _reader(atom: Atom) -> object:
    return atom.function if isinstance(atom, Application) else None


def _is_table(atom: Atom) -> bool:
    return isinstance(atom, Application) and not atom.likely and atom.function.is_bounded


def _usual(atom: Atom) -> Wish:
    """The last thread and iteration, the least sizes, and contents as a replay fills them."""
    if isinstance(atom, Variable):
        return _ONE if atom.likely else _GREATEST if atom.level else _ZERO
    return _ZERO


def _gap(model: Exact, demand: _Demand) -> float:
    truth = model.truth(demand.formula)
    if truth or (truth is None and not demand.is_sure):
        return 0
    return tuning.LOOSE_GAP if truth is None else _shortfall(model, demand.formula)


def _shortfall(model: Exact, formula: Formula) -> float:
    """In doublings: of what adds to a comparison, until it is as much as what takes from it."""
    if model.holds(formula):
        return 0
    if isinstance(formula, Connective):
        gaps = [_shortfall(model, each) for each in formula.parts]
        return sum(gaps) if formula.is_and else min(gaps, default=tuning.LOOSE_GAP)
    assert isinstance(formula, Comparison)
    values = model.term_values(formula.poly)
    more, less = sum(x for x in values if x > 0), -sum(x for x in values if x < 0)
    return 1 + abs(log2(more + 1) - log2(less + 1))
