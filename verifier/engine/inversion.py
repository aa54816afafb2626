"""Guesses which thread, in which pass, touches a given element: its index is read as a mixed-radix number.

A guess is only ever a candidate. Whoever uses it proves that this thread gets there.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import gcd

from verifier.terms.atoms import (
    Application,
    Division,
    Function,
    Nature,
    Quotient,
    Remainder,
    Variable,
    arms,
    divide,
    modulo,
)
from verifier.terms.formulas import TRUE, Comparison, Formula, at_most, implies, less, within
from verifier.terms.polynomial import ATOMS, ONE, ZERO, Atom, Poly, constant, polynomial
from verifier.terms.traversal import Substitution, contained

Digits = dict[Atom, Poly]
_MAX_BRANCHING = 12


class SortedTable:
    """An offset table: every position from its first value up to its last lies in one of its segments."""

    def __init__(self, reader: Function, width: int, count: Poly, first: Poly, last: Poly) -> None:
        self.reader, self.width, self.count, self.first, self.last = reader, width, count, first, last
        self._segment = Function("segment", (0, 1 << 62), Nature.DETERMINED)

    def segment_of(self, position: Poly) -> tuple[Poly, Formula]:
        segment = self._segment(position)
        start, end = self.reader(segment * self.width), self.reader((segment + 1) * self.width)
        inside = less(segment, self.count - 1) & within(start, position, end - 1)
        is_spanned = within(self.first, position, self.last - 1) & at_most(1, self.count)
        return segment, implies(is_spanned, inside & at_most(self.first, start) & at_most(end, self.last))


class Inverter:
    def __init__(self, variables: Sequence[Variable], tables: dict[Function, SortedTable]) -> None:
        self._variables, self._tables = frozenset(variables), tables
        self.facts: Formula = TRUE  # about the segments that the guesses name

    def guesses(self, index: Poly, target: Poly, equations: Sequence[Comparison]) -> Iterator[Digits]:
        """Values of the variables for which `index` may be `target`, and each equation may hold.

        A guess also gives the value that it means each remainder in the index to have.
        """
        fixed = {
            atom: -each.poly.offset * ONE
            for each in equations
            if (atom := (each.poly - each.poly.offset).atom) and self._is_unknown(atom)
        }
        for digits in self._solve(index, target):
            for values in islice(self._variables_of(fixed | digits), _MAX_BRANCHING):
                for equation in equations:
                    rest = Substitution(values).poly(equation.poly)
                    open_variables = Inverter([v for v in self._variables if v not in values], {})
                    more = (
                        next(open_variables.guesses(rest, ZERO, ()), {})
                        if open_variables._groups(rest)
                        else {}
                    )
                    values = {**{v: value for v, value in more.items() if value is not ZERO}, **values}
                values = self._repaired(index, target, values)
                remainders = {atom: value for atom, value in digits.items() if isinstance(atom, Remainder)}
                yield remainders | {variable: values.get(variable, ZERO) for variable in self._variables}

    def _repaired(self, index: Poly, target: Poly, values: Digits) -> Digits:
        """A guess takes one arm of a clamp. With the clamp's variables fixed, the others can be exact."""
        inside = {v for atom in index.atoms() if arms(atom) for v in contained(atom) & self._variables}
        if not inside or inside >= contained(index) & self._variables:
            return values
        fixed: Digits = {variable: values.get(variable, ZERO) for variable in inside}
        others = Inverter(sorted(self._variables - inside, key=hash), self._tables)
        exact = next(others.guesses(Substitution(fixed).poly(index), target, ()), {})
        return values | {v: value for v, value in exact.items() if v in contained(index)}

    def _is_unknown(self, atom: Atom) -> bool:
        return not self._variables.isdisjoint(contained(atom))

    def _groups(self, poly: Poly) -> tuple[dict[Atom, Poly], Poly] | None:
        """The weight of each unknown atom and the known rest, unless unknowns multiply each other."""
        weights: dict[Atom, Poly] = {}
        known = ZERO
        for monomial, coefficient in poly.terms.items():
            unknown = [factor for factor in monomial if self._is_unknown(ATOMS[factor])]
            rest = polynomial({tuple(factor for factor in monomial if factor not in unknown): coefficient})
            if len(unknown) > 1:
                return None
            if unknown:
                weights[ATOMS[unknown[0]]] = weights.get(ATOMS[unknown[0]], ZERO) + rest
            else:
                known += rest
        return weights, known

    def _solve(self, poly: Poly, value: Poly) -> Iterator[Digits]:
        for atom in poly.atoms():
            if self._is_unknown(atom) and (cases := arms(atom)):
                for arm in sorted(cases[1:], key=lambda each: self._variables.isdisjoint(contained(each))):
                    yield from self._solve(poly.replace(lambda x: arm if x is atom else x.poly), value)  # noqa: B023
                return
        if groups := self._groups(poly):
            yield from self._split(*groups, value)
        else:
            yield {}

    def _split(self, weights: dict[Atom, Poly], known: Poly, value: Poly) -> Iterator[Digits]:
        if not weights:
            yield {}
            return
        if all(weight.range[1] <= 0 for weight in weights.values()):
            weights, known, value = {atom: -weight for atom, weight in weights.items()}, -known, -value
        for atom, weight in weights.items():
            if isinstance(atom, Application) and atom.function in self._tables:
                yield from self._in_segment(atom, weight, weights, known, value)
                return
        if len(weights) == 1:
            ((atom, weight),) = weights.items()
            if weight.value and weight.value > 1 and known.value:
                yield {atom: divide(value, weight) - known.value // weight.value}
            yield {atom: divide(value - known, weight)}
            return
        has_split = False
        for radix, high in _radices(weights):
            low = {atom: weight for atom, weight in weights.items() if atom not in high}
            has_split = True
            if not low:  # a constant that is left over tells apart the copies of an unrolled loop
                if radix.value is not None and known.value is not None:
                    yield from self._split(high, constant(known.value // radix.value), divide(value, radix))
                yield from self._split(high, ZERO, divide(value - known, radix))
                return
            whole, rest = known.divide(radix)
            if radix.value is not None:
                whole, rest = (
                    whole + rest.offset // radix.value,
                    rest - rest.offset // radix.value * radix.value,
                )
            shares = [(whole, rest, value)]
            if known is not ZERO:
                shares += [
                    (whole - 1, rest + radix, value),
                    (ZERO, ZERO, value - known),
                    (whole + 1, rest - radix, value),
                ]
                if all(weight.range[1] <= 0 for weight in low.values()):
                    shares.insert(0, shares.pop(1))
            for upper, lower, number in shares:
                parts = (
                    self._split(high, upper, divide(number, radix)),
                    self._split(low, lower, modulo(number, radix)),
                )
                for a, b in islice(
                    product(*(islice(part, _MAX_BRANCHING) for part in parts)), _MAX_BRANCHING
                ):
                    yield a | b
        for atom, weight in () if has_split else sorted(weights.items(), key=lambda item: -item[0].id):
            yield from self._split({atom: weight}, known, value)  # the others stay at zero

    def _in_segment(
        self, atom: Application, weight: Poly, weights: dict[Atom, Poly], known: Poly, value: Poly
    ) -> Iterator[Digits]:
        table = self._tables[atom.function]
        segment, fact = table.segment_of(divide(value, weight))
        self.facts &= fact
        rest = {other: each for other, each in weights.items() if other is not atom}
        start = table.reader(segment * table.width) * weight
        for a in islice(self._solve(atom.arguments[0], segment * table.width), _MAX_BRANCHING):
            for b in islice(self._split(rest, known + start, value), _MAX_BRANCHING):
                yield a | b

    def _variables_of(self, digits: Digits) -> Iterator[Digits]:
        """Put quotients and remainders back together into what they were taken from."""
        values = {atom: value for atom, value in digits.items() if isinstance(atom, Variable)}
        roots: dict[Poly, Poly] = {}
        for atom, value in digits.items():
            if isinstance(atom, Division):
                root, weight = _place_of(atom)
                roots[root] = roots.get(root, ZERO) + value * weight
        if not roots:
            yield values
            return
        solved = (islice(self._solve(root, value), _MAX_BRANCHING) for root, value in roots.items())
        for parts in islice(product(*solved), _MAX_BRANCHING):
            merged: Digits = {}
            for part in parts:
                merged |= part
            for more in self._variables_of(merged):
                yield more | values


def _place_of(atom: Division) -> tuple[Poly, Poly]:
    """The number that this is a digit of, and the digit's weight there."""
    inner = atom.dividend.atom
    root, weight = _place_of(inner) if isinstance(inner, Division) else (atom.dividend, ONE)
    return root, weight * atom.divisor if isinstance(atom, Quotient) else weight


def _radices(weights: dict[Atom, Poly]) -> list[tuple[Poly, dict[Atom, Poly]]]:
    """Each weight that divides some of them, with those divided. Sizes and low digits come first."""
    found = []
    sizes = [w if w.range[1] > 0 else -w for w in weights.values()]
    for radix in dict.fromkeys((*(w.floor_scaled(gcd(*w.terms.values())) for w in sizes), *sizes)):
        if radix is not ONE:
            quotients = {atom: weight.exact_quotient(radix) for atom, weight in weights.items()}
            found.append((radix, {atom: each for atom, each in quotients.items() if each is not None}))
    for radix, high in list(found):  # a loop may stride by as much as a block does, within the low digits
        threads = {atom: each for atom, each in high.items() if atom.level == min(a.level for a in high)}
        if len(threads) < len(high) < len(weights) and len(set(high.values())) < len(high):
            found.append((radix, threads))
    return sorted(found, key=lambda each: (len(each[1]) < len(weights), not each[0].top, -len(each[1])))
