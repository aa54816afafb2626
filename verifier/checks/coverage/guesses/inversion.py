"""Guesses which thread, in which iteration, touches an element: its index is read as a mixed-radix number.

A guess is only ever a candidate. Whoever uses it proves that this thread gets there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from math import gcd
from typing import NamedTuple

from verifier.checks import tuning
from verifier.checks.coverage.segments import SEGMENT, SortedTable
from verifier.terms.atoms import (
    Application,
    Division,
    FunctionSymbol,
    Quotient,
    Remainder,
    Variable,
    arms,
    divide,
    modulo,
    recombine,
)
from verifier.terms.formulas import Comparison
from verifier.terms.polynomial import ATOMS, ONE, ZERO, Atom, Poly, polynomial
from verifier.terms.traversal import Model, Substitution, atoms_in, contained

Digits = dict[Atom, Poly]
Weights = dict[Atom, Poly]


class _PartialGuess(NamedTuple):
    digits: Digits
    samples: list[Model]  # those at which it has not gone wrong


class Inverter:
    """Follows up only the guesses that stay right at `quorum` of the samples."""

    def __init__(
        self,
        extents: Mapping[Variable, Poly],
        tables: Mapping[FunctionSymbol, SortedTable],
        samples: list[Model],
        quorum: int,
    ) -> None:
        self._extents, self._tables, self._samples, self._quorum = extents, tables, samples, quorum
        self._variables = frozenset(extents)
        self._splits = 0

    def guesses(self, index: Poly, target: Poly, equations: Sequence[Comparison]) -> Iterator[Digits]:
        """Values of the variables for which `index` may be `target`, and each equation may hold.

        A guess also gives the value that it means each remainder in the index to have.
        """
        fixed = dict(pair for each in equations for pair in self._solved(each.poly))
        if self._quorum == len(self._samples):
            yield from self._by_rows(index, target)
            yield from self._at_centre(index, target)
        for digits, samples in self._solve(index, target, self._samples):
            remainders = {atom: value for atom, value in digits.items() if isinstance(atom, Remainder)}
            for values in islice(self._variables_of(fixed | digits, samples), tuning.MAX_BRANCHING):
                for equation in equations:
                    values = self.completed(values, equation.poly, ZERO)
                is_clamped = any(arms(atom) and self._is_unknown(atom) for atom in index.atoms())
                if not is_clamped:
                    yield remainders | values
                # A guess takes one arm of a clamp, or drops a rounding. The variables outside can mend that.
                inside = {
                    v for atom in index.atoms() if atom.operands() for v in contained(atom)
                } & self._variables
                if inside and not inside >= contained(index) & self._variables:
                    kept: Digits = {v: values.get(v, ZERO) for v in inside}
                    kept |= {v: value for v, value in values.items() if v not in contained(index)}
                    yield remainders | self.completed(kept, index, target)
                elif is_clamped:
                    yield remainders | values
        if self._quorum == len(self._samples):
            yield from self._as_bit_fields(index, target)

    def _solved(self, zero: Poly) -> Iterator[tuple[Atom, Poly]]:
        """The only unknown of an equation, with its value, as for the lane that is elected."""
        unknown = list(filter(self._is_unknown, zero.atoms()))
        if len(unknown) == 1:
            sign, degree, rest = zero.split(unknown[0].id)
            if sign.value in (1, -1) and degree == 1:
                yield unknown[0], -rest * sign

    def _as_bit_fields(self, index: Poly, target: Poly) -> Iterator[Digits]:
        """An index that is put together from the fields of a number may be that number."""
        fields = (a for a in atoms_in([index]) if isinstance(a, Division) and self._is_unknown(a))
        for field in islice((each for each in fields if each.divisor.value), 1):
            for number in (field.dividend, field.dividend - field.divisor):  # a carry may have been taken out
                yield self.completed({}, number, target)

    def _by_rows(self, index: Poly, target: Poly) -> Iterator[Digits]:
        """Where an offset within a row depends on the row, as padding up to an alignment does."""
        direct = self._variables.intersection(index.atoms())
        offsets = [atom for atom in index.atoms() if atom.operands() and self._is_unknown(atom)]
        outer = {v for atom in offsets for v in contained(atom)} & self._variables
        if outer and outer < direct:
            plain = index.replace(lambda atom: ZERO if atom in offsets else atom.poly)
            for digits, _ in islice(self._solve(plain, target, self._samples), 1):
                yield self.completed({v: digits.get(v, ZERO) for v in outer}, index, target)

    def _at_centre(self, index: Poly, target: Poly) -> Iterator[Digits]:
        """The taps of a window that undo its padding, so that the output's place is the element's."""
        padding = -index.replace(lambda atom: ZERO if self._is_unknown(atom) else atom.poly)
        taps, weights = (
            Digits(),
            {v: index.split(v.id)[0] for v in sorted(self._variables, key=hash, reverse=True)},
        )
        for variable, weight in sorted(weights.items(), key=lambda each: -each[1].top):
            if weight is not ZERO and not self._is_unknown_poly(weight):
                tap, rest = padding.divide(weight)
                room = self._extents[variable] - tap
                if tap is not ZERO and all(each.value(tap) >= 0 < each.value(room) for each in self._samples):
                    taps[variable], padding = tap, rest
        if taps and len(taps) < len(self._variables & contained(index)):
            yield self.completed(taps, index, target)

    def completed(self, values: Digits, poly: Poly, target: Poly) -> Digits:
        rest = Substitution(values).poly(poly)
        extents = {
            v: extent for v, extent in self._extents.items() if v not in values and v in contained(rest)
        }
        known = Substitution(dict.fromkeys(extents, ZERO)).poly(rest)
        if known.top and not any(atom.operands() and self._is_unknown(atom) for atom in rest.atoms()):
            rest, target = rest - known, recombine(target - known)
        inverters = (
            Inverter(extents, self._tables, self._samples[:4], quorum) for quorum in (1, 0) if extents
        )
        more = next((guess for each in inverters for guess in each.guesses(rest, target, ())), {})
        return {atom: value for atom, value in more.items() if isinstance(atom, Variable)} | values

    def _is_negative(self, weight: Poly) -> bool:
        values = [each.value(weight) for each in self._samples[:4]] or [weight.range[1]]
        return max(values) <= 0 and min(values) < 0

    def _is_unknown(self, atom: Atom) -> bool:
        return not self._variables.isdisjoint(contained(atom))

    def _solve(self, poly: Poly, value: Poly, samples: list[Model]) -> Iterator[_PartialGuess]:
        for atom in poly.atoms():
            if self._is_unknown(atom) and (cases := arms(atom)):
                for arm in sorted(cases[1:], key=lambda each: self._variables.isdisjoint(contained(each))):
                    yield from self._solve(poly.put(atom, arm), value, samples)
                return
        poly, weights, known = self._in_digits(poly), Weights(), ZERO
        for monomial, coefficient in poly.terms.items():
            unknown = [factor for factor in monomial if self._is_unknown(ATOMS[factor])]
            rest = polynomial({tuple(factor for factor in monomial if factor not in unknown): coefficient})
            if len(unknown) > 1:
                return
            if unknown:
                weights[ATOMS[unknown[0]]] = weights.get(ATOMS[unknown[0]], ZERO) + rest
            else:
                known += rest
        yield from self._split(weights, known, value, samples)

    def _in_digits(self, poly: Poly) -> Poly:
        """Where a number stands beside its own quotient or remainder, write it as those two."""
        for atom in poly.atoms():
            if (
                isinstance(atom, Division)
                and self._is_unknown(atom)
                and not self._is_unknown_poly(atom.divisor)
            ):
                times, rest = poly.divide(atom.dividend)
                if times is not ZERO and not self._is_unknown_poly(times):
                    p, q = atom.dividend, atom.divisor
                    poly = rest + times * (divide(p, q) * q + modulo(p, q))
        return poly

    def _is_unknown_poly(self, poly: Poly) -> bool:
        return any(map(self._is_unknown, poly.atoms()))

    def _split(
        self, weights: Weights, known: Poly, value: Poly, samples: list[Model]
    ) -> Iterator[_PartialGuess]:
        """Solve `sum(weight * atom) + known == value`."""
        self._splits += 1
        if not weights or self._splits > tuning.MAX_SPLITS:
            yield from [_PartialGuess({}, samples)] * (not weights)
            return
        if all(map(self._is_negative, weights.values())):
            weights, known, value = {atom: -weight for atom, weight in weights.items()}, -known, -value
        table = next((a for a in weights if isinstance(a, Application) and a.function in self._tables), None)
        if table:
            yield from self._in_segment(table, weights, known, value, samples)
        elif len(weights) == 1:
            yield from self._digit(*next(iter(weights.items())), known, value, samples)
        else:
            spans = {weights[each] * extent for each, extent in self._extents.items() if each in weights}
            for radix, high in _filled_first(_radices(weights, self._is_negative), spans):
                yield from self._at_radix(weights, radix, high, known, value, samples)
            for atom in sorted(weights, key=hash):  # it may be redundant, and can then stay at zero
                yield from self._split(
                    {a: w for a, w in weights.items() if a is not atom}, known, value, samples
                )

    def _digit(
        self, atom: Atom, weight: Poly, known: Poly, value: Poly, samples: list[Model]
    ) -> Iterator[_PartialGuess]:
        extent = atom.divisor if isinstance(atom, Remainder) else self._extents.get(atom)  # type: ignore[call-overload]
        if extent is not None and not self._variables.isdisjoint(contained(extent)):
            extent = None
        digits = [divide(value - known, weight)]
        if weight.value and known.value:  # the copies of an unrolled loop then share their terms
            digits.insert(0, divide(value, weight) - known.value // weight.value)
        for digit in dict.fromkeys(digits):
            error, is_opaque = digit * weight + known - value, _is_opaque(digit)
            right = [
                each
                for each in samples
                if is_opaque
                or (
                    not each.value(error)
                    and each.value(digit) >= 0
                    and (extent is None or each.value(extent - digit) > 0)
                )
            ]
            if len(right) >= self._quorum:
                yield _PartialGuess({atom: digit}, right)

    def _at_radix(
        self, weights: Weights, radix: Poly, high: Weights, known: Poly, value: Poly, samples: list[Model]
    ) -> Iterator[_PartialGuess]:
        low = {atom: weight for atom, weight in weights.items() if atom not in high}
        whole, rest = known.divide(radix)
        if radix.value is not None:
            carry = rest.offset // radix.value
            whole, rest = whole + carry, rest - carry * radix.value
        shares = [(whole, rest, value)]
        if known is not ZERO:
            shares += [
                (whole - 1, rest + radix, value),
                (ZERO, ZERO, value - known),
                (whole + 1, rest - radix, value),
            ]
        is_filled = any(atom in low and low[atom] * extent is radix for atom, extent in self._extents.items())
        if not radix.top and (rest.top or (rest is not ZERO and is_filled)):  # the offset then makes a carry
            shares.insert(0, shares.pop(2))
        splits = [(upper, lower, *_digits_of(number, radix)) for upper, lower, number in shares]
        parts = value.divide(radix)
        if radix.top and parts[0] is not ZERO and not _is_opaque(parts[0]):  # as in a strided view
            splits.insert(0, (whole, rest, *parts))
        for upper, lower, quotient, remainder in dict.fromkeys(splits):
            if low:
                lows = islice(self._split(low, lower, remainder, samples), tuning.MAX_BRANCHING)
            else:
                right = [each for each in samples if each.value(remainder - lower) == 0]
                lows = islice([_PartialGuess({}, right)], int(len(right) >= self._quorum))
            for a in lows:
                for b in islice(self._split(high, upper, quotient, a.samples), tuning.MAX_BRANCHING):
                    yield _PartialGuess(a.digits | b.digits, b.samples)

    def _in_segment(
        self, atom: Application, weights: Weights, known: Poly, value: Poly, samples: list[Model]
    ) -> Iterator[_PartialGuess]:
        table, weight = self._tables[atom.function], weights[atom]
        segment = table.segment_of(divide(value, weight))
        rest = {other: each for other, each in weights.items() if other is not atom}
        start = table.reader(segment * table.width) * weight
        for a in islice(self._solve(atom.arguments[0], segment * table.width, samples), tuning.MAX_BRANCHING):
            for b in islice(self._split(rest, known, value - start, a.samples), tuning.MAX_BRANCHING):
                yield _PartialGuess(a.digits | b.digits, b.samples)

    def _variables_of(self, digits: Digits, samples: list[Model]) -> Iterator[Digits]:
        """Put quotients and remainders back together into what they were taken from."""
        divisions = [atom for atom in digits if isinstance(atom, Division)]
        if not divisions:
            yield {atom: value for atom, value in digits.items() if isinstance(atom, Variable)}
            return
        root = max((place_of(atom)[0] for atom in divisions), key=lambda each: each.top)
        own = {atom: place_of(atom)[1] for atom in divisions if place_of(atom)[0] is root}
        number = sum((digits[atom] * weight for atom, weight in own.items()), ZERO)
        known: Digits = {atom: digits[atom] for atom in own}
        number = Substitution(known).poly(number)  # one digit may size the others
        number = Substitution(dict.fromkeys(self._variables & contained(number), ZERO)).poly(number)
        others = {atom: value for atom, value in digits.items() if atom not in own}
        numbers = [number]
        if len(own) == 1 and isinstance(only := next(iter(own)), Remainder) and only.dividend is root:
            shift = root.replace(lambda atom: ZERO if self._is_unknown(atom) else atom.poly)
            numbers.append(modulo(number - shift, only.divisor) + shift)  # a rotation
        if (step := root.content()) > 1 and not root.offset:  # it counts in whole vectors
            numbers.append(divide(number, step) * step)
        for each in dict.fromkeys(numbers):
            for guess in islice(self._solve(root, each, samples), tuning.MAX_BRANCHING // 2):
                clamps = [atom for atom in root.atoms() if arms(atom) and self._is_unknown(atom)]
                inside = {v for atom in clamps for v in contained(atom) & self._variables}
                fixed: Digits = {v: guess.digits.get(v, ZERO) for v in inside}
                exact = self.completed(fixed, root, each) if clamps else guess.digits
                yield from self._variables_of(exact | others, guess.samples)


def _digits_of(number: Poly, radix: Poly) -> tuple[Poly, Poly]:
    """In a form that adds up to the number again, which the simplest remainder may not."""
    high, low = divide(number, radix), modulo(number, radix)
    return high, low if recombine(high * radix + low) is number else recombine(number - high * radix)


def _is_opaque(poly: Poly) -> bool:
    """Samples say nothing of what depends on an offset table."""
    return any(isinstance(atom, Application) and atom.function.name == SEGMENT for atom in contained(poly))


def place_of(atom: Division) -> tuple[Poly, Poly]:
    """The number that this is a digit of, and the digit's weight there."""
    inner = atom.dividend.atom
    root, weight = place_of(inner) if isinstance(inner, Division) else (atom.dividend, ONE)
    return root, weight * atom.divisor if isinstance(atom, Quotient) else weight


def _filled_first(radices: list[tuple[Poly, Weights]], spans: set[Poly]) -> list[tuple[Poly, Weights]]:
    """Of the radices that set the same digits apart, one that the low digits just fill comes first."""
    places = [frozenset(high) for _, high in radices]
    return sorted(radices, key=lambda each: (places.index(frozenset(each[1])), each[0] not in spans))


def _radices(weights: Weights, is_negative: Callable[[Poly], bool]) -> list[tuple[Poly, Weights]]:
    """Each weight that divides some of them, with those divided. Sizes and low digits come first."""
    found = []
    sizes = [-each if is_negative(each) else each for each in weights.values()]
    for radix in dict.fromkeys((*(each.floor_scaled(gcd(*each.terms.values())) for each in sizes), *sizes)):
        if radix is not ONE:
            quotients = {atom: weight.exact_quotient(radix) for atom, weight in weights.items()}
            found.append((radix, {atom: each for atom, each in quotients.items() if each is not None}))
    found.sort(key=lambda each: (len(each[1]) < len(weights), not each[0].top, -len(each[1])))
    for radix, high in list(found):  # a loop may stride by as much as a block does, within the low digits
        threads = {atom: each for atom, each in high.items() if atom.level == min(a.level for a in high)}
        if len(threads) < len(high) and len(set(high.values())) < len(high):
            found.append((radix, threads))
    return found
