"""Looks for values that meet a set of formulas: first by probes at the bounds, then with the solver."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from verifier.decide import tuning
from verifier.decide.outcomes import PROVED, UNKNOWN, Proved, Unknown
from verifier.decide.reasoner import Reasoner
from verifier.decide.scope import IMPOSSIBLE, Scope
from verifier.decide.search.probes import Probe, with_likely_values
from verifier.decide.solver import solve
from verifier.terms.atoms import Application, Quotient, Remainder, Variable, from_residues
from verifier.terms.formulas import (
    FALSE,
    Formula,
    all_of,
    compare,
    conjuncts,
    equal,
    implies,
)
from verifier.terms.polynomial import Atom, constant
from verifier.terms.traversal import Model, Substitution, atoms_in, is_input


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
        return all(model.holds(formula) for formula in reversed(self.formulas)) and _is_lawful(model)

    def probe(self, tries: int, pinned: Mapping[Variable, int] | None = None) -> Model | None:
        if self.scope is IMPOSSIBLE:
            return None
        missed, key = {} if pinned else self.scope.cache.failed_probes, tuple(self.formulas)
        for point in range(missed.get(key, 0), tries):
            if self.is_met(model := self.at_point(point, pinned)):
                return model
            missed[key] = point + 1
        return None

    def samples(self, count: int) -> list[Model]:
        """Models of many different styles."""
        models = (
            Probe(self.scope, point, {}).model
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
        return Probe(self.scope, point, pinned or {}).model

    def is_refuted(self, effort: int) -> bool:
        """Whether the solver shows that nothing meets the formulas."""
        return solve([*self.formulas, *self.lemmas()], effort) is PROVED

    def solve(
        self,
        effort: int,
        extra: Sequence[Formula] = (),
        pinned: Mapping[Variable, int] | None = None,
        attempt: int = 0,
    ) -> Model | Proved | Unknown:
        if self.scope is IMPOSSIBLE:
            return PROVED
        formulas = [*self.formulas, *extra]
        if pinned:
            substitution = Substitution({variable: constant(value) for variable, value in pinned.items()})
            asked = [substitution.formula(formula) for formula in formulas]
            if FALSE in asked:
                return PROVED
        else:
            asked = [*formulas, *self.lemmas()]
        for _ in range(tuning.SOLVER_ROUNDS):
            values = solve(asked, effort, attempt)
            if isinstance(values, Proved | Unknown):
                return values
            model = _model_of(values, pinned or {})
            for candidate in (model, *with_likely_values(model)):
                if all(candidate.holds(formula) for formula in formulas):
                    return candidate
            corrections = list(_corrections(values, model))
            if not corrections:
                break
            asked += corrections
        return UNKNOWN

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
                if isinstance(atom, Remainder) and 0 < (atom.divisor.value or 0) <= tuning.SMALL_MODULUS:
                    lemmas.append(equal(atom.poly, from_residues(atom)))
                if isinstance(atom, Quotient) and atom.divisor.top and len(lemmas) < tuning.MAX_LEMMAS:
                    self.reasoner.within(tuning.LEMMA_STEPS, lambda: bound(atom))  # noqa: B023
        return self._lemmas


def _is_lawful(model: Model) -> bool:
    """A probe picks the value of a function that is not computed from its range alone."""
    return all(
        model.holds(function.law(*map(constant, (value, *arguments))))
        for (function, arguments), value in list(model.points.items())
        if function.law and not function.compute
    )


def _model_of(values: Mapping[Atom, int], pinned: Mapping[Variable, int]) -> Model:
    model = Model({**{atom: value for atom, value in values.items() if isinstance(atom, Variable)}, **pinned})
    for atom in sorted(values, key=hash):
        if isinstance(atom, Application) and is_input(atom):
            model.points.setdefault((atom.function, tuple(map(model.value, atom.arguments))), values[atom])
    return model


def _corrections(values: Mapping[Atom, int], model: Model) -> Iterator[Formula]:
    for atom, guess in values.items():
        if isinstance(atom, Application) and not is_input(atom) and model.value(atom.poly) != guess:
            here = all_of(equal(argument, model.value(argument)) for argument in atom.arguments)
            yield implies(here, equal(atom.poly, model.value(atom.poly)))
