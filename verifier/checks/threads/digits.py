"""Draws conclusions from the fact that two threads compute one address, digit by digit.

If `radix * high + low` is equal in both, and the two `low` lie less than `radix` apart, then both parts are
equal. Each bound is proved for one thread alone, on its own path, which is far cheaper than a joint proof.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from math import gcd

from verifier.checks.threads import tuning
from verifier.checks.threads.launch import Launch
from verifier.decide.path import PathCondition
from verifier.terms.atoms import Application, Division, Quotient, Remainder, Variable, divide, modulo
from verifier.terms.formulas import Choice, Comparison, Formula, at_most, equal, less, within
from verifier.terms.polynomial import ATOMS, ONE, ZERO, Atom, Monomial, Poly, constant, polynomial, total

Pair = tuple[Poly, Poly]  # a term of the first thread, and one of the second that has the same value
Terms = dict[Monomial, Poly]  # products of a thread's own atoms, each with a factor that both threads share
Rule = Callable[["Digits", Application, Application], Iterable[Pair]]  # what follows if two calls are equal


class Digits:
    def __init__(
        self, launch: Launch, paths: tuple[PathCondition, PathCondition], same: Iterable[Poly], rule: Rule
    ) -> None:
        self._launch, self.paths, self._rule = launch, paths, rule
        self.same = {each.atom for each in same if each.atom}  # atoms that have one value in both threads
        self.is_impossible = False
        self.open: dict[Pair, None] = {}  # what is known, and could not be taken further apart
        self._known: dict[Pair, None] = {}
        self._values: dict[Atom, list[Poly | None]] = defaultdict(lambda: [None, None])
        self._shared: dict[Atom, bool] = {}
        self._waiting: list[Pair] = []

    def conclude(self, pairs: Iterable[Pair]) -> None:
        launch = self._launch
        tests = [launch.tests(path) for path in self.paths]
        for side, path in enumerate(self.paths):
            for index in sorted(launch.indices, key=hash):
                low, high = path.range(index)
                if low == high and index.atom:
                    self._pin(index.atom, side, constant(low))
            for test in tests[side]:
                if isinstance(test, Comparison) and test.relation == "==":
                    alone = (test.poly, ZERO) if side == 0 else (ZERO, test.poly)
                    self._waiting.append((test.poly, test.poly) if test in tests[1 - side] else alone)
        self._waiting += pairs
        for _ in range(tuning.MAX_DIGIT_ROUNDS):
            before = len(self.same), len(self._known)
            self._waiting, self.open = [*self.open, *self._waiting], {}
            while self._waiting and not self.is_impossible and not self.agree(launch.indices):
                self._take_apart(*self._waiting.pop())
            if self.is_impossible or self.agree(launch.indices):
                return
            for pair in list(self._known):
                self._waiting += (each for each in self._consequences(*pair) if not self.are_equal(*each))
            if not self._waiting and before == (len(self.same), len(self._known)):
                return

    def equal_atoms(self) -> list[Pair]:
        """With `open`, and the variables in `same`, this says all that was concluded."""
        atoms = (each for each in sorted(self.same, key=hash) if not isinstance(each, Variable))
        return [*((each.poly, each.poly) for each in atoms), *self._waiting]

    def rules_out(self, differing: Iterable[Poly]) -> bool:
        """Whether the two threads cannot differ in any of these."""
        return self.is_impossible or self.agree(differing)

    def agree(self, terms: Iterable[Poly]) -> bool:
        return all(self.is_shared(atom) for each in terms for atom in each.atoms())

    def is_shared(self, atom: Atom) -> bool:
        if atom.level < self._launch.level or atom in self.same:
            return True
        if atom not in self._shared:
            self._shared[atom] = not isinstance(atom, Variable) and (
                self.agree(self._launch.operands(atom)) or self._chooses_by_group(atom)
            )
        return self._shared[atom]

    def _chooses_by_group(self, atom: Atom) -> bool:
        """`a >= d*b` exactly where `a / d >= b`, for d >= 1. Threads that agree on `a / d` choose alike."""
        if not isinstance(atom, Choice) or not isinstance(test := atom.condition, Comparison):
            return False
        if test.relation != ">=" or not self.agree([atom.then, atom.otherwise]):
            return False
        groups = (
            x for x in self.same if isinstance(x, Quotient) and x.divisor.value and x.dividend.top == test.top
        )
        return any(
            modulo(rest := side - group.dividend, group.divisor) is ZERO and self.agree([rest])
            for group in groups
            for side in (test.poly, -test.poly - 1)
        )

    def are_equal(self, p: Poly, q: Poly) -> bool:
        p, q = self._reduced(p, q)
        if p is q is ZERO or (p, q) in self._known:
            return True
        a, b = p.atom, q.atom
        if a is None or b is None or type(a) is not type(b) or isinstance(a, Variable | Choice):
            return False
        if getattr(a, "function", None) is not getattr(b, "function", None):
            return False
        if isinstance(a, Quotient) and isinstance(b, Quotient):
            x, y = self._flattened(a, 0), self._flattened(b, 1)
            if x and y and self.are_equal(x, y):
                return True
        operands = zip(self._launch.operands(a), self._launch.operands(b), strict=True)
        return getattr(a, "sign", 0) == getattr(b, "sign", 0) and all(self.are_equal(*x) for x in operands)

    def proves(self, side: int, formula: Formula) -> bool:
        return self.paths[side].proves(formula, tuning.DIGIT_STEPS)

    def _split(self, poly: Poly) -> tuple[Poly, Terms]:
        """The part that both threads share, and the rest."""
        groups: dict[Monomial, dict[Monomial, int]] = defaultdict(dict)
        for monomial, coefficient in poly.terms.items():
            own = tuple(each for each in monomial if not self.is_shared(ATOMS[each]))
            groups[own][tuple(each for each in monomial if each not in own)] = coefficient
        return polynomial(groups.pop((), {})), {own: polynomial(rest) for own, rest in groups.items()}

    def _reduced(self, p: Poly, q: Poly) -> Pair:
        """With all that is shared on the left."""
        shared = self._split(q)[0]
        return p - shared, q - shared

    def _pin(self, atom: Atom, side: int, value: Poly) -> None:
        values = self._values[atom]
        values[side] = value
        if values[0] is values[1]:
            self._share(atom)

    def _share(self, atom: Atom) -> None:
        self.same.add(atom)
        self._shared.clear()

    def _take_apart(self, p: Poly, q: Poly) -> None:
        p, q = self._with_remainders(p, 0), self._with_remainders(q, 1)
        (left, own), (right, theirs) = self._split(p), self._split(q)
        if not own and not theirs:
            if left is not right:
                self.is_impossible |= any(self.proves(side, ~equal(p, q)) for side in (0, 1))
                self.open[p, q] = None
            return
        factors = {*own.values(), *theirs.values()}
        if len(own) < 2 and len(theirs) < 2 and factors == {-ONE}:
            self._waiting.append((-p, -q))
            return
        x, y = self._reduced(p, q)
        self._known[x, y] = None
        if x is y and x.atom:
            self._share(x.atom)
            return
        if not theirs and (alone := (p - left).atom):
            self._pin(alone, 0, right - left)
        if not own and (alone := (q - right).atom):
            self._pin(alone, 1, left - right)
        if x is not y and (self._is_below(p, 0, right, q - right) or self._is_below(q, 1, left, p - left)):
            self.is_impossible = True
            return
        for radix in _radices(factors):
            if (digits := self._by_radix(p, q, radix)) is not None:
                self._waiting += digits
                return
        self.open[p, q] = None

    def _is_below(self, poly: Poly, side: int, shared: Poly, rest: Poly) -> bool:
        """Whether it is less than all that the other thread's `shared + rest` can be, or greater."""
        low, high = self.paths[1 - side].range(rest)
        is_above = high < tuning.LEAST_TYPE_LIMIT and self.proves(side, less(shared + high, poly))
        return is_above or self.proves(side, less(poly, shared + low))

    def _by_radix(self, p: Poly, q: Poly, radix: Poly) -> list[Pair] | None:
        highs, lows = [], []
        for poly in (p, q):
            shared, own = self._split(poly)
            whole = (polynomial({m: 1}) * times for m, c in own.items() if (times := c.exact_quotient(radix)))
            highs.append(total(whole) + shared.divide(radix)[0])
            lows.append(poly - highs[-1] * radix)
        if radix.value is not None:
            shared = self._split(lows[1])[0]
            (a, b), (c, d) = (path.range(low - shared) for path, low in zip(self.paths, lows, strict=True))
            least, most = -((d - a) // radix.value), (b - c) // radix.value  # of (lows[0] - lows[1]) / radix
            self.is_impossible |= least > most
            if least >= most:
                return [(highs[0] + least, highs[1]), (lows[0] - radix * least, lows[1])]
        for start in self._window_starts(lows, radix):
            if all(self.proves(side, within(start, lows[side], start + radix - 1)) for side in (0, 1)):
                return [(highs[0], highs[1]), (lows[0], lows[1])]
        return None

    def _window_starts(self, lows: list[Poly], radix: Poly) -> Iterator[Poly]:
        shared = self._split(lows[1])[0]
        least = min(path.range(low - shared)[0] for path, low in zip(self.paths, lows, strict=True))
        near = [shared + least] if abs(least) < tuning.LEAST_TYPE_LIMIT else []
        yield from dict.fromkeys([*near, ZERO, shared, shared + 1 - radix, 1 - radix])

    def _with_remainders(self, poly: Poly, side: int) -> Poly:
        """Write `i` as `i / n * n + i % n` where the polynomial has `i` beside `i / n`."""
        for atom in reversed(poly.atoms()):
            if not isinstance(atom, Quotient) or self.is_shared(atom):
                continue
            own, digits = self._split(poly)[1], self._split(atom.dividend)[1]
            unit = next((m for m, factor in digits.items() if factor is ONE and m in own), None)
            if unit and self.proves(side, at_most(1, atom.divisor)):
                zero = atom.dividend - atom.poly * atom.divisor - modulo(atom.dividend, atom.divisor)
                restated = poly - zero * own[unit]
                if digits.keys().isdisjoint(self._split(restated)[1]):
                    return self._with_remainders(restated, side)
        return poly

    def _flattened(self, atom: Quotient, side: int) -> Poly | None:
        """(a / b + c) / d == (a + b * c) / (b * d), where b and d are positive."""
        for inner in atom.dividend.atoms():
            factor, _, rest = atom.dividend.split(inner.id)
            if not isinstance(inner, Quotient) or self.is_shared(inner) or factor is not ONE:
                continue
            if self.proves(side, at_most(1, inner.divisor) & at_most(1, atom.divisor)):
                return divide(inner.dividend + rest * inner.divisor, inner.divisor * atom.divisor)
        return None

    def _consequences(self, p: Poly, q: Poly) -> Iterator[Pair]:
        a, b = p.atom, q.atom
        if isinstance(a, Application) and isinstance(b, Application):
            yield from self._rule(self, a, b)
        if not (isinstance(a, Division) and isinstance(b, Division) and type(a) is type(b)):
            return
        if not self.are_equal(a.divisor, b.divisor) or not self.proves(0, at_most(1, a.divisor)):
            return
        other = divide if isinstance(a, Remainder) else modulo
        if self.are_equal(other(a.dividend, a.divisor), other(b.dividend, b.divisor)):
            yield a.dividend, b.dividend
        elif isinstance(a, Quotient) and isinstance(b, Quotient):
            if (x := self._flattened(a, 0)) and (y := self._flattened(b, 1)):
                yield x, y
        elif self.agree([a.divisor]) and a.divisor is b.divisor and self._lie_close(a, b):
            yield a.dividend, b.dividend

    def _lie_close(self, a: Division, b: Division) -> bool:
        """Whether two dividends lie less than their divisor apart."""
        dividends = [a.dividend, b.dividend]
        ends = [end for path, each in zip(self.paths, dividends, strict=True) for end in path.range(each)]
        return max(ends) - min(ends) < self.paths[0].range(a.divisor)[0] or any(
            all(self.proves(side, within(start, dividends[side], start + a.divisor - 1)) for side in (0, 1))
            for start in self._window_starts(dividends, a.divisor)
        )


def _radices(factors: set[Poly]) -> list[Poly]:
    """Those that may part an index, the plainest first."""
    found = {each if each.terms[max(each.terms)] > 0 else -each for each in factors}
    for each in list(found):
        found.add(constant(gcd(*each.terms.values())))
        found.update(ATOMS[factor].poly for factor in each.common_factor())
        found.add(polynomial({each.common_factor(): 1}))
    for a, b in combinations({each.common_factor() for each in factors}, 2):
        found.add(polynomial({tuple((Counter(a) & Counter(b)).elements()): 1}))
    found.add(constant(gcd(*(c for each in factors for c in each.terms.values()))))
    return sorted(found - {ONE}, key=lambda x: (len(max(x.terms, key=len)), x.range[1], x.serial))
