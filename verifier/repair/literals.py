"""The comparisons that a clause may be made of, gathered from the conditions under which the code fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from verifier.engine.sizes import first_change
from verifier.repair import tuning
from verifier.repair.elimination import without_quotients
from verifier.repair.legibility import is_wrap
from verifier.repair.powers import exponent_of
from verifier.repair.shapes import factors_of
from verifier.terms.atoms import Division, Remainder, Variable, arms, modulo
from verifier.terms.formulas import (
    Comparison,
    Connective,
    Formula,
    at_most,
    compare,
    comparisons_in,
    equal,
    less,
)
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.terms.traversal import Model, Rewriter, Term, atoms_in, contained


def true_literals(formula: Formula, model: Model) -> Iterator[Comparison]:
    """Comparisons that hold in the model and together imply the formula."""
    if isinstance(formula, Comparison):
        yield formula
        return
    assert isinstance(formula, Connective)
    for part in formula.parts if formula.is_and else [p for p in formula.parts if model.holds(p)][:1]:
        yield from true_literals(part, model)


class _AsInModel(Rewriter):
    """Takes the arm of each choice that the model takes and undoes wrapping, and keeps the conditions."""

    def __init__(self, model: Model, is_contrary: bool) -> None:
        """One that is contrary takes the other arms, which bound the region elsewhere."""
        super().__init__()
        self._model, self._is_contrary = model, is_contrary
        self.conditions: list[Formula] = []

    def atom(self, atom: Atom) -> Poly:
        if isinstance(atom, Remainder) and is_wrap(atom):
            unwrapped = self.poly(atom.dividend)
            self.conditions += (at_most(0, unwrapped), less(unwrapped, atom.divisor))
            return unwrapped
        if exponent_of(atom):
            return atom.poly
        cases = arms(atom)
        if cases is None:
            return super().atom(atom)
        condition, then, otherwise = cases
        is_taken = self._model.holds(condition) != self._is_contrary
        self.conditions.append(self.formula(condition if is_taken else ~condition))
        return self.poly(then if is_taken else otherwise)


def suggested_by(region: Formula, model: Model) -> Iterator[Formula]:
    """Comparisons that may bound a region near one of its sizes."""
    resolver, contrary = _AsInModel(model, False), _AsInModel(model, True)
    literals = dict.fromkeys(
        (*true_literals(region, model), *islice(comparisons_in(region), tuning.MAX_COMPARISONS))
    )
    formulas = list(
        dict.fromkeys(each.formula(literal) for each in (resolver, contrary) for literal in literals)
    )
    for formula in (*formulas, *resolver.conditions):
        for literal in comparisons_in(formula):
            for variant in dict.fromkeys((literal, *_without_remainders(literal, model))):
                yield variant
                if isinstance(variant, Comparison):
                    yield from _inequalities(variant, model)
    yield from divisibilities(formulas)


def _without_remainders(literal: Comparison, model: Model) -> Iterator[Formula]:
    """Each remainder as it is in the model, and at its greatest where the dividend is a number."""

    def fixed(atom: Atom) -> Poly:
        return constant(model.value(atom.poly)) if isinstance(atom, Remainder) else atom.poly

    def greatest(atom: Atom) -> Poly:
        return atom.divisor - 1 if isinstance(atom, Remainder) and not atom.dividend.top else atom.poly

    for change in (fixed, greatest):
        yield compare(literal.relation, literal.poly.replace(change))


def _inequalities(literal: Comparison, model: Model) -> Iterator[Formula]:
    for poly in (literal.poly,) if literal.relation == ">=" else (literal.poly, -literal.poly):
        if isinstance(side := compare(">=", poly), Comparison):
            yield without_quotients(side)
            yield from _thresholds(side, model)
            yield from _signs_of_factors(side)


def _signs_of_factors(literal: Comparison) -> Iterator[Formula]:
    """`(cols - 1) * (rows - cols) >= 0` is better told as two cases."""
    if abs(literal.poly.offset) <= 1 and 2 < len(literal.poly.terms) <= tuning.MAX_FACTORED_TERMS:
        for strictness in (0, 1):
            factors = factors_of(literal.poly + strictness)
            yield from (at_most(least, each) for each in factors for least in (0, 1) if len(factors) > 1)


def divisibilities(terms: Iterable[Term]) -> Iterator[Formula]:
    for atom in atoms_in(terms):
        if isinstance(atom, Division):
            for dividend in (atom.dividend - atom.dividend.offset, atom.dividend):
                yield equal(modulo(dividend, atom.divisor), 0)


def _thresholds(literal: Comparison, model: Model) -> Iterator[Formula]:
    """A comparison of one size with itself, such as `n * ((n + 63) / 64) <= LIMIT`, as a limit on it."""
    variables = [atom for atom in contained(literal) if isinstance(atom, Variable)]
    if len(variables) == 1:
        (variable,) = variables
        for direction in (-1, 1):
            start = {variable: model.value(variable.poly)}
            edge = first_change(start, variable, direction, lambda pinned: Model(pinned).holds(literal))
            if edge:
                yield at_most(variable.poly, edge[variable] - (direction > 0))


def round_limits(measures: Iterable[Poly], model: Model) -> Iterator[Formula]:
    """For a fault that has no simple edge: the round limits that just exclude this size."""
    for measure in measures:
        value = model.value(measure)
        for limit in ((1 << max(value - 1, 1).bit_length() - 1), (1 << max(value, 1).bit_length() - 1) - 1):
            if limit >= tuning.LEAST_LIMIT:
                yield at_most(measure, limit)
