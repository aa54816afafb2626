"""Random terms over a few small variables, each with its value at every point, computed in plain Python."""

import itertools
import operator
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from random import Random
from typing import NamedTuple

from verifier.terms import atoms, formulas
from verifier.terms.atoms import FunctionSymbol, Nature, Variable
from verifier.terms.formulas import Formula
from verifier.terms.polynomial import Poly, constant
from verifier.terms.traversal import Model

_SCALE = int(os.environ.get("PROPERTY_SCALE", "1"))  # for a longer search than CI has time for
_SIZE_RANGES = ((1, 4), (1, 4), (0, 3), (-2, 2), (2, 5))
_INDEX_RANGES = ((0, 6), (0, 3), (0, 9), (-3, 3))
_MOST_TERMS = 12


class Number(NamedTuple):
    poly: Poly
    values: tuple[int, ...]


class Condition(NamedTuple):
    formula: Formula
    values: tuple[bool, ...]


def worlds(count: int) -> Iterator["World"]:
    return map(World, range(count * _SCALE))


class World:
    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, Random(seed)
        level = atoms.new_level()
        self.variables = [Variable(name, self.random.choice(_SIZE_RANGES)) for name in "nm"]
        self.variables += [Variable(name, self.random.choice(_INDEX_RANGES), level) for name in "ij"]
        every = itertools.product(*(range(v.range[0], v.range[1] + 1) for v in self.variables))
        self.points = list(every)
        columns = zip(*self.points, strict=True)
        self.leaves = [Number(v.poly, column) for v, column in zip(self.variables, columns, strict=True)]
        self.pool = list(self.leaves)
        self._function = FunctionSymbol("parity", (0, 1), Nature.COMPUTED, lambda x: x.bit_count() % 2)

    def __repr__(self) -> str:
        return f"World({self.seed}: {', '.join(f'{v} in {v.range}' for v in self.variables)})"

    @cached_property
    def models(self) -> list[Model]:
        return [Model(dict(zip(self.variables, point, strict=True))) for point in self.points]

    def values(self, poly: Poly) -> tuple[int, ...]:
        return tuple(model.value(poly) for model in self.models)

    def truths(self, formula: Formula) -> tuple[bool, ...]:
        return tuple(model.holds(formula) for model in self.models)

    def pick(self, *options):
        return self.random.choice(options)

    def constant(self, *options: int) -> Number:
        value = self.pick(*options)
        return Number(constant(value), (value,) * len(self.points))

    def combine(self, build: Callable[..., Poly], compute: Callable[..., int], *parts: Number) -> Number:
        return Number(
            build(*(part.poly for part in parts)), tuple(map(compute, *(part.values for part in parts)))
        )

    def arithmetic(self, operation, a: Number, b: Number) -> Number:
        return self.combine(operation, operation, a, b)

    def choice(self, condition: Condition, a: Number, b: Number) -> Number:
        values = tuple(
            x if holds else y for holds, x, y in zip(condition.values, a.values, b.values, strict=True)
        )
        return Number(atoms.choose(condition.formula, a.poly, b.poly), values)

    def division(self, build: Callable[[Poly, Poly], Poly], compute, a: Number, b: Number) -> Number:
        """Under a choice, where the divisor may not be positive."""
        found = self.combine(build, lambda x, y: compute(x, y) if y > 0 else 0, a, b)
        is_positive = Condition(formulas.at_most(1, b.poly), tuple(value > 0 for value in b.values))
        return self.choice(is_positive, found, self.constant(0))

    def divisor(self) -> Number:
        n, m = self.leaves[:2]
        scaled = self.arithmetic(operator.mul, self.pick(n, m), self.pick(m, self.constant(2, 3)))
        return self.pick(n, m, scaled, self.constant(2, 3, 4, 8), self.constant(2, 4, 6), self.number(0))

    def number(self, depth: int = 2) -> Number:
        """Parts are often reused, so that the rewrites for equal parts are reached."""
        if depth <= 0:
            return self.pick(
                *self.leaves, self.constant(0, 1, 2, 3, 4, -1), self.pick(*self.pool), self.pick(*self.pool)
            )
        found = self._compound(self.number(depth - 1), self.number(depth - self.pick(1, 2)))
        if len(found.poly.terms) > _MOST_TERMS or max(map(abs, found.values)) > 10**6:
            return self.number(0)
        self.pool.append(found)
        return found

    def _compound(self, a: Number, b: Number) -> Number:
        match self.random.randrange(13):
            case 0 | 1 | 2 | 3:
                return self.arithmetic(
                    self.pick(operator.add, operator.add, operator.sub, operator.mul), a, b
                )
            case 4:
                return self.arithmetic(operator.add, self.arithmetic(operator.mul, a, self.divisor()), b)
            case 5 | 6:
                return self.division(atoms.divide, operator.floordiv, a, self.divisor())
            case 7 | 8:
                return self.division(atoms.modulo, operator.mod, a, self.divisor())
            case 9:
                return self.division(atoms.ceiling_divide, lambda x, y: -(-x // y), a, self.divisor())
            case 10:
                return self.combine(*self.pick((atoms.maximum, max), (atoms.minimum, min)), a, b)
            case 11 if self.random.random() < 0.3:
                return self.combine(self._function, self._function.compute, a)
            case 11:
                return self.choice(self.condition(0), self.constant(0, 1, 4), self.constant(0, 2, -3))
        return self.choice(self.pick(self.condition(0), self.compare(a, b)), a, b)

    def compare(self, a: Number, b: Number) -> Condition:
        orders = (formulas.less, operator.lt), (formulas.at_most, operator.le)
        build, compute = self.pick(
            *orders * 3, (formulas.equal, operator.eq), (lambda x, y: ~formulas.equal(x, y), operator.ne)
        )
        return Condition(build(a.poly, b.poly), tuple(map(compute, a.values, b.values)))

    def condition(self, depth: int = 1, size: int = 1) -> Condition:
        if depth <= 0:
            return self.compare(self.number(self.pick(0, size)), self.number(self.pick(0, 0, size)))
        return self.connect(self.condition(depth - 1, size), self.condition(depth - self.pick(1, 2), size))

    def connect(self, a: Condition, b: Condition) -> Condition:
        build, compute = self.pick(
            (operator.and_, operator.and_),
            (operator.or_, operator.or_),
            (formulas.either, operator.or_),
            (formulas.implies, lambda x, y: not x or y),
            (lambda x, y: ~(x & y), lambda x, y: not (x and y)),
        )
        return Condition(build(a.formula, b.formula), tuple(map(compute, a.values, b.values)))
