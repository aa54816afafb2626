"""Random facts, with the points that meet them, and goals at the very edge of what is true there."""

import operator
from collections.abc import Iterator
from itertools import compress

from terms.worlds import Condition, Number, World, worlds

from verifier.decide.path import PathCondition
from verifier.terms import formulas
from verifier.terms.formulas import Formula


class Situation:
    def __init__(self, world: World) -> None:
        self.world, self.path = world, PathCondition()
        self.reached = (True,) * len(world.points)
        for _ in range(world.pick(1, 2, 3, 4)):
            fact = world.pick(self._index_bound, self._index_bound, world.condition, self._comparison)()
            if any(reached := tuple(map(operator.and_, self.reached, fact.values))):
                self.path, self.reached = self.path.branch(fact.formula), reached

    def __repr__(self) -> str:
        return f"{self.world} given {self.path.facts()}"

    def _comparison(self) -> Condition:
        return self.world.condition(0, 2)

    def _index_bound(self) -> Condition:
        """Such as `i < n * m` or `i * m + j < n`."""
        world = self.world
        n, m, i, j = world.leaves
        flat = world.arithmetic(operator.add, world.arithmetic(operator.mul, i, world.divisor()), j)
        extent = world.pick(n, m, world.arithmetic(operator.mul, n, m), world.number(1))
        index = world.pick(i, i, j, flat)
        return Condition(
            formulas.less(index.poly, extent.poly), tuple(map(operator.lt, index.values, extent.values))
        )

    def given(self, *facts: Formula) -> None:
        """Add each of the facts that leaves some point."""
        for fact in facts:
            if any(reached := tuple(map(operator.and_, self.reached, self.world.truths(fact)))):
                self.path, self.reached = self.path.branch(fact), reached

    def here(self, values):
        return list(compress(values, self.reached))

    def number(self) -> Number:
        """Often a difference of parts of the facts, since those are what the bounds can settle."""
        world = self.world
        return world.arithmetic(
            operator.sub, world.number(world.pick(0, 1, 1, 2)), world.number(world.pick(0, 1, 2))
        )

    def edge(self) -> tuple[Formula, Formula]:
        """A goal that just holds, and one that just fails."""
        poly, values = self.number()
        least = min(self.here(values))
        return formulas.at_most(least, poly), formulas.at_most(least + 1, poly)


def situations(count: int) -> Iterator[Situation]:
    return map(Situation, worlds(count))
