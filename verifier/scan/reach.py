"""Guesses how far an index reaches, as a term of the sizes alone.

Each thread's or loop's variable is replaced in turn by a bound that the path gives it. What a tile adds by
rounding is then taken off again, so that a missing test for the tail stays a fault and becomes no need.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import permutations
from math import inf

from verifier.scan import tuning
from verifier.scan.overhangs import Tile
from verifier.terms.atoms import (
    Application,
    Extreme,
    Quotient,
    Remainder,
    Variable,
    arms,
    ceiling_divide,
    divide,
)
from verifier.terms.formulas import Choice, Comparison, Formula, conjuncts
from verifier.terms.polynomial import ZERO, Atom, Poly, constant, divide_monomial, polynomial
from verifier.terms.traversal import Model, contained
from verifier.trace.values import is_data

_PLAIN = (False, 1, 0, 0, False)  # the oddness of a product of sizes


def is_size(atom: Atom) -> bool:
    return atom.level == 0 and not any(isinstance(each, Application) for each in contained(atom))


def variables_in(*polys: Poly) -> set[Variable]:
    return {each for poly in polys for each in contained(poly) if isinstance(each, Variable)}


def inequalities(facts: Iterable[Formula]) -> list[Poly]:
    """The polynomials that the facts say are not negative, without the limits of types."""
    found = []
    for part in (part for fact in facts for part in conjuncts(fact)):
        if isinstance(part, Comparison) and abs(part.poly.offset) < tuning.LARGEST_CONSTANT:
            found += {">=": [part.poly], "==": [part.poly, -part.poly], "!=": []}[part.relation]
    return found


class Samples:
    """Sizes of many proportions, at which two terms can be compared."""

    def __init__(self, counts: Collection[Poly]) -> None:
        """The typical sizes make the most of these positive, as a window that fits its image does."""
        self._models = [Model(default=self._chooser(seed)) for seed in range(tuning.SAMPLES)]
        self.typical = max(
            map(self._even_sizes, range(32)), key=lambda model: sum(model.value(x) > 0 for x in counts)
        )

    @staticmethod
    def _even_sizes(seed: int) -> Model:
        def size(atom: Atom) -> int:
            return 37 + 2 * (random.Random(f"{seed} {atom!r}").randrange(11) if seed else atom.id % 11)

        return Model(default=lambda atom: _clipped(atom, 1 if atom.level else size(atom)))

    @staticmethod
    def _chooser(seed: int) -> Callable[[Atom], int]:
        choices = ((1, 2, 3), (2, 5, 17, 64), (3, 40, 700, 9001))[seed % 3]
        return lambda atom: _clipped(atom, random.Random(f"{seed} {atom!r}").choice(choices))

    def is_at_most(self, a: Poly, b: Poly) -> bool:
        return all(model.value(a) <= model.value(b) for model in self._models)


def _clipped(atom: Atom, value: int) -> int:
    return min(max(value, atom.range[0]), atom.range[1])


class Reach:
    """`greatest` gives the term for the largest value of something that is loaded, in `unknowns`."""

    def __init__(
        self, samples: Samples, greatest: Callable[[Application], Poly], unknowns: set[Variable]
    ) -> None:
        self._samples, self._typical, self._greatest = samples, samples.typical, greatest
        self._steps, self._lengths = 0, dict[Poly, Poly | None]()
        self.unknowns = unknowns
        self.shares: list[tuple[Poly, Poly]] = []  # a count of threads, and the size that they divide it by
        self.excesses: list[Poly] = []  # of a case with a loaded count, as for a last page, over the other
        self.unrounded = cache(self._unrounded)

    def extent(self, offset: Poly, width: Poly, facts: Sequence[Poly]) -> Poly | None:
        self._steps = 0
        last = self._upper(offset + width, self._tightest(facts), frozenset())
        is_cut_short = last is not None and self._steps > tuning.BOUND_STEPS and self._oddness(last)[1] > 1
        if last is None or is_cut_short or self._is_padded(last):
            return None
        return self._of_packed(offset, last) or self.unrounded(last)

    def _of_packed(self, offset: Poly, last: Poly) -> Poly | None:
        """Where a few threads share an element, as in `words[i / 8]`, their tile is undone before that."""
        for atom in offset.atoms() if any(map(_rounds_up, self.unrounded(last).atoms())) else ():
            share = atom.divisor.value or 0 if isinstance(atom, Quotient) and not is_size(atom) else 0
            if 1 < share <= tuning.SMALL_CONSTANT:
                count = self.unrounded(last * share)
                if len(count.terms) == 1 and not any(map(_rounds_up, count.atoms())):
                    return ceiling_divide(count, share)
        return None

    def _is_padded(self, last: Poly) -> bool:
        """Whether it counts tiles of which only some can be undone, as in a swizzled layout of scales."""
        kept = self.unrounded(last).atom_ids()
        tiles = {each.id for each in last.atoms() if _rounds_up(each)}
        return any({each in kept for each in tiles.intersection(x)} == {True, False} for x in last.terms)

    def _tightest(self, facts: Sequence[Poly]) -> list[Poly]:
        """Without those that another implies, or that bound no thread."""
        by_threads: dict[Poly, list[Poly]] = {}
        for fact in dict.fromkeys(facts):
            sizes = fact.replace(lambda each: each.poly if is_size(each) else ZERO)
            by_threads.setdefault(fact - sizes, []).append(fact)
        return [
            fact
            for part, rivals in by_threads.items()
            for fact in rivals
            if part.terms and not any(x is not fact and self._is_below(x - part, fact - part) for x in rivals)
        ]

    def _is_below(self, a: Poly, b: Poly) -> bool:
        return self._samples.is_at_most(a, b) and not self._samples.is_at_most(b, a)

    def _upper(self, poly: Poly, facts: Sequence[Poly], done: frozenset[Atom]) -> Poly | None:
        atom = max((each for each in poly.atoms() if not is_size(each)), key=hash, default=None)
        if atom is None:
            return poly
        self._steps += 1
        if self._steps > tuning.BOUND_STEPS:
            return None
        coefficient, degree, _ = poly.split(atom.id)
        rises = self._typical.value(coefficient) >= 0
        tiles = dict(self._by_facts(poly, atom, facts, done)) if degree == 1 else {}
        options = sorted(tiles, key=_difficulty)[: tuning.BOUND_BRANCHES]
        options += [poly.put(atom, each) for each in self._by_form(atom, rises, facts, done)]
        options = sorted(dict.fromkeys(options), key=_difficulty)
        if isinstance(atom, Remainder) and atom.divisor.value and not rises:  # as in `i & ~1` and `i ^ 1`
            options.sort(key=lambda each: each is not poly.put(atom, ZERO))
        found = list[Poly | None]()
        for option in options:
            last = self._upper(option, facts, done | {atom})
            if last is not None and (tile := tiles.get(option)):
                last = tile.without_overhang(last, self._typical)
            if last is not None and any(self._is_one_short(last, each) for each in filter(None, found)):
                continue
            found.append(last)
            is_plain = last and self._oddness(last)[:5] == _PLAIN and self.unrounded(last).offset <= 0
            if last and is_plain and not any(self._is_far_above(last, each) for each in filter(None, found)):
                return last
        if cases := arms(atom):
            found.append(self._by_cases(poly, atom, cases, rises, facts, done))
        return min(self._without_caps(list(filter(None, found))), key=self._oddness, default=None)

    def _is_one_short(self, tiled: Poly, tested: Poly) -> bool:
        """`n / tile + 1` tiles may be meant for `n` or for `n + 1`. The code's own test says which."""
        return self.unrounded(tested) is self.unrounded(tiled) + 1 and tiled.offset > tested.offset

    def _is_far_above(self, last: Poly, other: Poly) -> bool:
        """As `2 * n` is above `n + 1`."""
        a, b = (each - each.offset for each in map(self.unrounded, (last, other)))
        return ((a.exact_quotient(b) or ZERO).value or 0) > 1 if b.terms else False

    def _without_caps(self, bounds: list[Poly]) -> list[Poly]:
        """Leave out a bound that only the constant in a guard gives, where the sizes give a far lower one."""
        values = {each: self._typical.value(self.unrounded(each)) for each in bounds}
        plain = [values[each] for each in bounds if values[each] > 1 and not self._has_large_constant(each)]
        most = tuning.LOOSE_BOUND * min(plain, default=inf)
        return [each for each in bounds if values[each] <= most or not self._has_large_constant(each)]

    def _has_large_constant(self, last: Poly) -> bool:
        return any(abs(each) > tuning.SMALL_CONSTANT for each in self.unrounded(last).terms.values())

    def _by_facts(
        self, poly: Poly, atom: Atom, facts: Sequence[Poly], done: frozenset[Atom]
    ) -> Iterator[tuple[Poly, Tile | None]]:
        coefficient = poly.split(atom.id)[0]
        for fact in facts:
            if isinstance(atom, Quotient) and atom.divisor.value and self._typical.value(coefficient) > 0:
                most = fact + atom.dividend
                if atom.dividend.top in fact.atom_ids() - most.atom_ids() and contained(most).isdisjoint(
                    (atom, *done)
                ):
                    yield poly.put(atom, divide(most, atom.divisor)), None
            slope, degree, rest = fact.split(atom.id)
            if degree != 1 or self._typical.value(slope) * self._typical.value(coefficient) >= 0:
                continue
            if not contained(rest).isdisjoint((atom, *done)) or any(
                each.level > atom.level for each in rest.atoms()
            ):
                continue
            if (times := (-coefficient).exact_quotient(slope)) is not None:
                yield poly + times * fact, self._tile_in(fact, times, facts)
            elif self._typical.value(slope) < 0 and all(isinstance(x, Variable) for x in contained(slope)):
                yield poly.put(atom, divide(rest, -slope)), None

    def _tile_in(self, fact: Poly, times: Poly, facts: Sequence[Poly]) -> Tile | None:
        """Where what a test keeps below a limit leaves out the end of each of its longest steps."""
        if fact not in self._lengths:
            spent, self._lengths[fact] = self._steps, None
            self._lengths[fact], self._steps = self._untested_length(fact, facts), spent
        length = self._lengths[fact]
        return Tile(length, times) if length and self._typical.value(length) > 1 else None

    def _untested_length(self, fact: Poly, facts: Sequence[Poly]) -> Poly | None:
        limit = fact.replace(lambda each: each.poly if is_size(each) or _is_contents(each) else ZERO)
        index = limit - fact
        steps = {x: index.split(x.id)[0] for x in index.atoms() if isinstance(x, Variable) and x.level}
        if fact.offset >= 0 or not limit.top or not steps:
            return None
        outer, step = max(steps.items(), key=lambda each: (self._typical.value(each[1]), each[0].id))
        others = [each for each in facts if outer not in contained(each)]
        covered = self._upper(index.put(outer, ZERO), others, frozenset())
        return step - covered if covered and all(map(is_size, step.atoms())) else None

    def _by_form(
        self, atom: Atom, rises: bool, facts: Sequence[Poly], done: frozenset[Atom]
    ) -> Iterator[Poly]:
        if isinstance(atom, Remainder):
            yield atom.divisor - 1 if rises else ZERO
            yield from () if rises else [atom.dividend - atom.divisor * atom.quotient]
        elif not rises:
            yield from () if arms(atom) else [ZERO]
        elif isinstance(atom, Quotient):
            yield from filter(None, [self._of_quotient(atom, facts, done)])
        elif atom.range[1] < tuning.LARGEST_CONSTANT >> 8 and not _is_contents(atom):
            limits = (each + atom.poly for each in facts)
            is_counted = any(all(map(is_size, x.atoms())) and is_callers(x) for x in limits)
            yield from () if is_counted else [constant(atom.range[1])]  # which may be only a guard's limit
        elif isinstance(atom, Application):
            yield self._greatest(atom)

    def _of_quotient(self, atom: Quotient, facts: Sequence[Poly], done: frozenset[Atom]) -> Poly | None:
        last = self._upper(atom.dividend, facts, done - contained(atom.dividend))
        if last is None or not all(map(is_size, atom.divisor.atoms())):
            return last
        if atom.divisor.value is None and (scale := last.exact_quotient(atom.divisor - 1)) is not None:
            return scale - 1  # a coordinate is scaled, as in `y * height / new_height`
        count = last + 1 if atom.divisor.value else self.unrounded(last + 1)
        if (whole := count.exact_quotient(atom.divisor)) is not None:
            return whole - 1
        self.shares.append((count, atom.divisor))
        return divide(count - 1, atom.divisor)

    def _by_cases(
        self,
        poly: Poly,
        atom: Atom,
        cases: tuple[Formula, Poly, Poly],
        rises: bool,
        facts: Sequence[Poly],
        done: frozenset[Atom],
    ) -> Poly | None:
        """Either arm bounds a minimum. Otherwise both count, but for a wrap, or a 0 in place of an index."""
        condition, *values = cases
        is_either = isinstance(atom, Extreme) and (atom.sign < 0) == rises
        limits = [
            each for each in values if all(map(is_size, each.atoms())) and (each.value is None or not rises)
        ]
        if is_either and limits:
            return self._upper(poly.put(atom, limits[0]), facts, done | {atom})
        is_fallback = rises and not is_either and any(map(is_data, values))
        found = [
            self._upper(
                poly.put(atom, value), [*facts, *inequalities(() if is_either else [holds])], done | {atom}
            )
            for holds, value in zip((condition, ~condition), values, strict=True)
            if abs(value.offset) < tuning.LARGEST_CONSTANT and (value.terms or not is_fallback)
        ]
        known = [each for each in found if each is not None]
        if is_either:
            return min(known, key=self._oddness, default=None)
        for a, b in permutations(known, 2):
            if (
                len(self.unknowns & (variables_in(a) - variables_in(b)))
                == len(self.unknowns & variables_in(a - b))
                == 1
            ):
                if len((a - b).terms) > tuning.MOST_EXCESS_TERMS:
                    return a
                self.excesses.append(a - b)
                return b
        sure = [each for each in known if self.unknowns.isdisjoint(variables_in(each))]
        return max(sure or known, key=self._typical.value, default=None)

    def _oddness(self, last: Poly) -> tuple[int, ...]:
        """Least for the bound that a caller would recognise."""
        plain = self.unrounded(last).replace(lambda each: each.poly - (each in self.unknowns))
        unknowns = len(self.unknowns & variables_in(plain))
        sizes = sum(bool(monomial) for monomial in plain.terms)
        adds, takes = ([x for x, c in plain.terms.items() if x and c * sign > 0] for sign in (1, -1))
        gaps = min(unknowns, sum(any(divide_monomial(x, each) is not None for x in adds) for each in takes))
        sizes = max(sizes - 2 * gaps, min(sizes, 1))
        return (
            not sizes,
            sizes,
            unknowns,
            len(contained(plain)) - len(variables_in(plain)),
            max((abs(c) for c in plain.terms.values()), default=0) > tuning.SMALL_CONSTANT,
            self._typical.value(plain),
        )

    def _unrounded(self, poly: Poly) -> Poly:
        for atom in sorted(filter(is_size, poly.atoms()), key=hash, reverse=True):
            coefficient, degree, rest = poly.split(atom.id)
            options = []
            if isinstance(atom, Quotient) and degree == 1:
                if (times := coefficient.exact_quotient(atom.divisor)) is not None:
                    spare = constant(atom.dividend.offset)
                    spares = [spare] if atom.divisor.value else [ZERO, atom.divisor - 1]
                    spares.append(spare + atom.divisor)  # as in `(n - 1) / tile + 1`
                    options = [rest + times * (atom.dividend - each) for each in spares]
            elif isinstance(atom, Remainder):
                options = [poly.put(atom, ZERO)]
            elif isinstance(atom, Extreme):
                open_arms = [each for each in (atom.a, atom.b) if is_callers(each)]
                blocks = [x for each in open_arms for x in each.atoms() if isinstance(x, Quotient)]
                counts_blocks = atom.sign < 0 and any(
                    coefficient.exact_quotient(x.divisor) is None for x in blocks
                )
                is_cap = len(open_arms) == 1 and not counts_blocks
                options = [poly.put(atom, each) for each in open_arms] if is_cap else []
            elif isinstance(atom, Choice):
                options = [poly.put(atom, _before_doubling(atom) or self._larger_arm(atom))]
            if options:
                return min(map(self.unrounded, options), key=lambda each: len(each.terms))
        return poly

    def _larger_arm(self, atom: Choice) -> Poly:
        return max(atom.then, atom.otherwise, key=lambda each: (is_callers(each), self._typical.value(each)))


def _before_doubling(choice: Choice) -> Poly | None:
    """The size that a table rounds up to a power of two."""
    size, *others = variables_in(choice.poly) or [None]
    if size is None or others or not choice.is_table:
        return None
    rounded = (Model({size: each}).value(choice.poly) for each in (33, 64, 100))
    return size.poly if list(rounded) == [64, 64, 128] else None


def _rounds_up(atom: Atom) -> bool:
    return isinstance(atom, Quotient) and atom.dividend.offset + 1 == atom.divisor.value


def _is_contents(atom: Atom) -> bool:
    return isinstance(atom, Application) and atom.function.is_data


def is_callers(poly: Poly) -> bool:
    """Whether it grows with the sizes, and is no constant or fact of the device."""
    return any(not each.name.startswith("device.") and each.range[1] > 1 for each in variables_in(poly))


def _difficulty(poly: Poly) -> tuple[int, int]:
    return sum(not is_size(each) for each in poly.atoms()), len(poly.terms)


def leading_term(count: Poly) -> list[Poly]:
    """The product that the outermost index gives, if the rest of a count lies below it."""
    degree = max(map(len, count.terms), default=0)
    terms = {monomial: c for monomial, c in count.terms.items() if len(monomial) == degree and c > 0}
    return [polynomial(terms)] if degree and len(terms) == 1 else []
