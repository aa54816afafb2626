"""The points that a local search moves among, and how far each is from a fault."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf, log2
from typing import NamedTuple

from verifier.decide.path import PathCondition, branches
from verifier.decide.search.probes import aligned, limits_at
from verifier.entry.run import Run
from verifier.terms.atoms import Application, Variable
from verifier.terms.formulas import Comparison, Connective, Formula, conjuncts
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import Model, Substitution, contained
from verifier.trace.float_bits import bits_of_float
from verifier.witness import tuning
from verifier.witness.local.exact import Exact, Meanings

_TYPE_BY_ITS_ONE = {bits_of_float(1.0, name): name for name in ("half", "bfloat", "float", "double")}


class Wish(NamedTuple):
    """A value for an input, which takes the nearest that its bounds allow."""

    number: float
    times: Variable | None = None  # a size, so that a coordinate grows with its image


Wishes = Mapping[Atom, Wish]
HIGHEST, NOUGHT, UNIT = Wish(inf), Wish(0), Wish(1)


class _Demand(NamedTuple):
    formula: Formula
    is_sure: bool  # it must hold whatever is loose; what is only assumed need not


class Points:
    def __init__(self, run: Run, meanings: Meanings, path: PathCondition, bad: Formula) -> None:
        self.meanings, self.scope, self.bad = meanings, path.scope, bad
        self.tests = conjuncts(branches(path.steps()))
        self.loops = {each.counter: each for each in path.iterations()}
        self._defined = definitions(self.tests)
        self.sizes = [each for each in run.domain.chosen if not each.likely and each not in self._defined]
        self.run_sizes = set(run.domain.sizes.values())
        steps = sorted(path.steps(), key=lambda each: not each.is_branch)
        self._demands = [
            *(_Demand(each, True) for each in conjuncts(bad)),
            *dict.fromkeys(_Demand(x, each.is_branch) for each in steps for x in conjuncts(each.fact)),
        ]
        self._goals = len(conjuncts(bad))
        self._inputs: dict[Formula, list[Atom]] = {}

    def _with_defined(self, wishes: Wishes) -> Wishes:
        def wished(atom: Atom) -> int:
            low, high = self.scope.atom_range(atom.id)
            return int(min(max((wishes.get(atom) or NOUGHT).number, low), high))

        model = Model(default=wished)
        return {**wishes, **{size: Wish(model.value(value)) for size, value in self._defined.items()}}

    def at(self, wishes: Wishes) -> Exact:
        wishes = self._with_defined(wishes) if self._defined else wishes

        def choose(model: Exact, atom: Atom) -> int:
            number, times = wishes.get(atom) or usual(atom)
            number *= model.value(times.poly) if times else 1
            if atom.likely:
                return bits_of_float(float(number), _TYPE_BY_ITS_ONE[atom.likely[0]])
            low, high = limits_at(self.scope, model, atom, 0)
            value = aligned(self.scope, model, atom, int(min(max(number, low), high)), high)
            value = min(max(value, atom.range[0]), atom.range[1])
            if isinstance(atom, Variable) and value > 0 and atom in self.loops:
                return min(value, model.rounds(self.loops[atom], value).number)
            return value

        return Exact(self.meanings, choose)

    def shows(self, wishes: Wishes) -> bool:
        return self.distance(self.at(wishes), 0) == 0

    def distance(self, model: Exact, most: float, weight: int = 1) -> float:
        """How far the point is from a fault. The count stops once it passes `most`."""
        total = 0.0
        for number, demand in enumerate(self._demands):
            total += _gap(model, demand) * (weight if number < self._goals else 1)
            if total > most:
                return inf
        return total if total or model.keeps_zeros else 1

    def unmet(self, model: Exact) -> list[Formula]:
        return [each.formula for each in self._demands if _gap(model, each)] or [self.bad]

    def inputs_of(self, formula: Formula) -> list[Atom]:
        """With those of the tests of the loops that it counts."""
        if formula not in self._inputs:
            own = self.meanings.inputs_of(contained(formula))
            tests = (loop.tests for counter, loop in self.loops.items() if counter in own)
            atoms = self.meanings.inputs_of([*own, *(x for each in tests for x in contained(each))])
            self._inputs[formula] = [each for each in atoms if each.range[0] < each.range[1]]
        return self._inputs[formula]


def definitions(tests: Sequence[Formula]) -> dict[Variable, Poly]:
    """The sizes that a test sets equal to a longer term of others, which no move would hit by chance."""
    found: dict[Variable, Poly] = {}
    for test in tests:
        if not isinstance(test, Comparison) or test.relation != "==":
            continue
        zero = Substitution(found).poly(test.poly)
        if any(each.level or isinstance(each, Application) for each in contained(zero)):
            continue
        for size in (each for each in zero.atoms() if isinstance(each, Variable) and each.id < zero.top):
            slope, degree, rest = zero.split(size.id)
            if degree == 1 and slope.value in (1, -1) and size not in contained(rest):
                one = Substitution({size: -rest * slope})
                found = {other: one.poly(each) for other, each in found.items()} | {size: -rest * slope}
                break
    return found


def usual(atom: Atom) -> Wish:
    """The last thread and iteration, the least sizes, and contents as a replay fills them."""
    if isinstance(atom, Variable):
        return UNIT if atom.likely else HIGHEST if atom.level else NOUGHT
    return NOUGHT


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
