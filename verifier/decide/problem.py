"""Looks for values that meet a set of formulas: first by probes at the bounds, then with the solver."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from verifier.decide.reasoner import Reasoner
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.decide.search.samples import noise, pick
from verifier.decide.solver import Answer, solve
from verifier.terms.atoms import Application, Quotient, Remainder, Variable, from_residues
from verifier.terms.formulas import (
    FALSE,
    Comparison,
    Connective,
    Formula,
    all_of,
    compare,
    conjuncts,
    equal,
    implies,
)
from verifier.terms.polynomial import ATOMS, Atom, Poly, constant
from verifier.terms.traversal import Model, Substitution, atoms_in, is_input

_ROUNDS = 8  # of telling the solver a value that it guessed wrong
_REPAIRS = 40
_MAX_LEMMAS = 80
_SMALL_MODULUS = 256


class Problem:
    """Formulas to meet, with a scope that holds as many of them as it can."""

    def __init__(self, reasoner: Reasoner, scope: Scope, formulas: Iterable[Formula]) -> None:
        self.reasoner, self.scope = reasoner, scope
        self.formulas = list(dict.fromkeys(part for formula in formulas for part in conjuncts(formula)))
        self._lemmas: list[Formula] | None = None

    def restricted(self, *formulas: Formula) -> Problem:
        scope = self.reasoner.assume(self.scope, all_of(formulas))
        return Problem(self.reasoner, scope, [*self.formulas, *formulas])

    def narrowed(self, formula: Formula) -> Problem:
        """Like `restricted`, without the cost of drawing consequences."""
        return Problem(self.reasoner, self.scope.with_only(formula), [*self.formulas, formula])

    def is_met(self, model: Model) -> bool:
        return all(model.holds(formula) for formula in reversed(self.formulas))

    def probe(self, tries: int, pinned: Mapping[Variable, int] | None = None) -> Model | None:
        if self.scope is IMPOSSIBLE:
            return None
        missed, key = {} if pinned else self.scope.cache, ("probed", tuple(self.formulas))
        for point in range(missed.get(key, 0), tries):
            if self.is_met(model := self.at_point(point, pinned)):
                return model
            missed[key] = point + 1
        return None

    def samples(self, count: int) -> list[Model]:
        """Models of many different styles."""
        models = (
            _Probe(self.scope, point, {}).model
            for point in range(8 * count if self.scope is not IMPOSSIBLE else 0)
        )
        distinct: dict[tuple[int, ...], Model] = {}
        for model in filter(self.is_met, models):
            distinct.setdefault(tuple(model.variables.values()), model)
            if len(distinct) == count:
                break
        return list(distinct.values())

    def at_point(self, point: int, pinned: Mapping[Variable, int] | None = None) -> Model:
        """One probe's values, whether or not they meet the formulas."""
        return _Probe(self.scope, point, pinned or {}).model

    def is_refuted(self, effort: int) -> bool:
        """Whether the solver shows that nothing meets the formulas."""
        return solve([*self.formulas, *self.lemmas()], effort) is Answer.NONE

    def solve(
        self,
        effort: int,
        extra: Sequence[Formula] = (),
        pinned: Mapping[Variable, int] | None = None,
        attempt: int = 0,
    ) -> Model | Answer:
        if self.scope is IMPOSSIBLE:
            return Answer.NONE
        formulas = [*self.formulas, *extra]
        if pinned:
            substitution = Substitution({variable: constant(value) for variable, value in pinned.items()})
            asked = [substitution.formula(formula) for formula in formulas]
            if FALSE in asked:
                return Answer.NONE
        else:
            asked = [*formulas, *self.lemmas()]
        for _ in range(_ROUNDS):
            values = solve(asked, effort, attempt)
            if isinstance(values, Answer):
                return values
            model = _model_of(values, pinned or {})
            for candidate in (model, *_with_likely_values(model)):
                if all(candidate.holds(formula) for formula in formulas):
                    return candidate
            corrections = list(_corrections(values, model))
            if not corrections:
                break
            asked += corrections
        return Answer.UNKNOWN

    def lemmas(self) -> list[Formula]:
        """Consequences that the solver is slow to find: intervals, and whole bounds on quotients."""
        if self._lemmas is None:
            lemmas = self._lemmas = []

            def bound(atom: Atom) -> bool:
                lemmas.extend(
                    compare(">=", b.poly) for b in self.reasoner.whole_bounds(self.scope, atom, -1)[:2]
                )
                return True

            for atom in atoms_in(self.formulas):
                low, high = self.scope.atom_range(atom.id)
                lemmas += (compare(">=", atom.poly - low), compare(">=", high - atom.poly))
                if isinstance(atom, Remainder) and 0 < (atom.divisor.value or 0) <= _SMALL_MODULUS:
                    lemmas.append(equal(atom.poly, from_residues(atom)))
                if isinstance(atom, Quotient) and atom.divisor.top and len(lemmas) < 4 * _MAX_LEMMAS:
                    self.reasoner.within(_MAX_LEMMAS, lambda: bound(atom))  # noqa: B023
        return self._lemmas


class _Probe:
    """Picks each value, lowest atom first, between the bounds that the values before it leave."""

    def __init__(self, scope: Scope, point: int, pinned: Mapping[Variable, int]) -> None:
        self._scope, self._point = scope, point
        self.model = Model(pinned, default=self._choose)

    def _choose(self, atom: Atom) -> int:
        low, high = limits = self._scope.atom_range(atom.id)
        for poly in (*self._scope.inequalities(atom.id), *self._one_window(atom)):
            coefficient, degree, rest = poly.split(atom.id)
            if degree == 1:
                scale, slack = self.model.value(coefficient), self.model.value(rest)
                if scale > 0:
                    low = max(low, -(slack // scale))
                elif scale < 0:
                    high = min(high, slack // -scale)
        likely = [value for value in atom.likely if low <= value <= high]
        if likely:
            return likely[noise(self._point, atom.id) % len(likely) if self._point else 0]
        is_size = atom.level == 0 and isinstance(atom, Variable)
        value = self._aligned(atom, pick(self._point, atom.id, is_size, low, high), high)
        return min(max(value, limits[0]), limits[1])

    def _one_window(self, atom: Atom) -> Iterator[Poly]:
        """The bounds in one case of each disjunction that the atom leads."""
        for fact in self._scope.facts.get(atom.id, ()):
            if isinstance(fact, Connective) and not fact.is_and:
                case = fact.parts[noise(self._point, fact.serial) % len(fact.parts) if self._point else 0]
                for part in conjuncts(case):
                    if isinstance(part, Comparison) and part.top == atom.id and part.relation != "!=":
                        yield from (part.poly, -part.poly) if part.relation == "==" else (part.poly,)

    def _aligned(self, atom: Atom, value: int, high: int) -> int:
        """Move the value to the nearest that leaves a remainder which the facts fix."""
        for atom_id in self._scope.facts:
            other = ATOMS.get(atom_id)
            if isinstance(other, Remainder) and other.dividend is atom.poly and other.divisor.top < atom.id:
                least, most = self._scope.atom_range(atom_id)
                modulus = self.model.value(other.divisor)
                if modulus > 0 and not least <= value % modulus <= most:
                    value += (least - value) % modulus
                    value -= modulus if value > high else 0
        return value


def _model_of(values: Mapping[Atom, int], pinned: Mapping[Variable, int]) -> Model:
    model = Model({**{atom: value for atom, value in values.items() if isinstance(atom, Variable)}, **pinned})
    for atom in sorted(values, key=hash):
        if isinstance(atom, Application) and is_input(atom):
            model.points.setdefault((atom.function, tuple(map(model.value, atom.arguments))), values[atom])
    return model


def _with_likely_values(model: Model) -> Iterator[Model]:
    """The solver knows nothing of floats, so try ordinary ones in their place."""
    variables = [variable for variable in model.variables if variable.likely]
    points = [point for point in model.points if point[0].likely]
    for attempt in range(_REPAIRS if variables or points else 0):

        def choice(likely: tuple[int, ...], seed: int) -> int:
            return likely[noise(attempt, seed) % len(likely) if attempt else 0]  # noqa: B023

        yield Model(
            model.variables | {variable: choice(variable.likely, variable.id) for variable in variables},
            model.points | {point: choice(point[0].likely, seed) for seed, point in enumerate(points)},
        )


def _corrections(values: Mapping[Atom, int], model: Model) -> Iterator[Formula]:
    for atom, guess in values.items():
        if isinstance(atom, Application) and not is_input(atom) and model.value(atom.poly) != guess:
            here = all_of(equal(argument, model.value(argument)) for argument in atom.arguments)
            yield implies(here, equal(atom.poly, model.value(atom.poly)))
