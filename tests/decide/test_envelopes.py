"""No envelope is below a value that its polynomial takes."""

import random

import pytest

from verifier.decide.envelopes import greatest
from verifier.decide.path import PathCondition
from verifier.terms import arena
from verifier.terms.atoms import Variable, divide, modulo, new_level
from verifier.terms.formulas import all_of, at_most, less
from verifier.terms.polynomial import total
from verifier.terms.traversal import Model


def random_index(rng, sizes, indices):
    def digit(depth):
        if not depth:
            return rng.choice(indices) * rng.choice([1, 4, 64]) + rng.choice([0, 3, -2, rng.choice(indices)])
        a, b = rng.sample(sizes, 2)
        return rng.choice([divide, modulo])(digit(depth - 1), rng.choice([a, a * b, a + 1, (a + 1) * b, 8]))

    def weight():
        return rng.choice([1, 2, -1]) * rng.choice([1, *sizes]) * rng.choice([1, *sizes])

    return total(digit(rng.randrange(3)) * weight() for _ in range(rng.randint(1, 3)))


@pytest.mark.parametrize("seed", range(4))
def test_an_envelope_is_an_upper_bound(seed):
    rng, tighter = random.Random(seed), 0
    for _ in range(40):
        with arena.arena():
            sizes = [Variable(name, (1, 200)) for name in "abc"]
            level = new_level()
            block, thread = (Variable(name, (0, 40_000), level) for name in ("block", "thread"))
            a, b, c = (each.poly for each in sizes)
            facts = [at_most(a * b * (c + 2), 3000), less(block.poly, a * b), less(thread.poly, c)]
            path = PathCondition().branch(all_of(facts))
            index = random_index(rng, [a, b, c], [block.poly, thread.poly])
            most = greatest(path.scope, index)
            tighter += most < path.range(index)[1]
            for _ in range(150):
                x, y, z = values = [rng.choice([1, 1, 2, 5, 15, rng.randint(1, 200), 200]) for _ in sizes]
                ends = {block: x * y - 1, thread: z - 1}
                chosen = {each: rng.choice([0, end, rng.randint(0, end)]) for each, end in ends.items()}
                model = Model(dict(zip(sizes, values, strict=True)) | chosen)
                assert not model.holds(all_of(facts)) or model.value(index) <= most, index
    assert tighter
