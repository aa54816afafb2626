"""The rungs that restate a goal, against evaluation at every point."""

from math import prod

from decide.situations import situations
from terms.worlds import worlds

from verifier.decide import magnitudes, slices, tuning
from verifier.decide.factors import product_limits
from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.multiples import as_multiples
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.terms.atoms import Variable, divide, modulo
from verifier.terms.formulas import at_most, equal
from verifier.terms.traversal import Model


def test_magnitudes_never_prove_a_bound_that_fails(monkeypatch):
    monkeypatch.setattr(tuning, "LEAST_MAGNITUDE_LIMIT", 0)
    monkeypatch.setattr(tuning, "SMALL_MAGNITUDE", 1)
    loose = 0
    for case in situations(150):
        poly, values = case.number()
        most, path = max(case.here(values)), case.path
        assert not magnitudes.is_far_below(path.reasoner, path.scope, at_most(poly, most - 1)), (case, poly)
        loose += magnitudes.is_far_below(path.reasoner, path.scope, at_most(poly, poly.range[1] - 1))
    assert loose


def test_a_slice_keeps_every_point_of_its_path(monkeypatch):
    monkeypatch.setattr(tuning, "WORTH_SLICING", 0)
    for case in situations(60):
        for fact in slices.sliced(case.path, case.edge()[0]).facts():
            assert all(case.here(case.world.truths(fact))), (case, fact)


def test_a_size_as_a_multiple_keeps_every_point_and_every_truth():
    restated = 0
    for case in situations(60):
        n, m = (variable.poly for variable in case.world.variables[:2])
        divisor, rest = case.world.pick((m, 0), (m * 0 + 2, 1), (m * 0 + 3, 0))
        path = case.path.branch(at_most(1, divisor)).branch(equal(modulo(n, divisor), rest))
        multiples, goal = as_multiples(problem_at(path)), case.edge()[1]
        if multiples and multiples.size.poly is n:
            restated += 1
            (times,) = set(multiples.value.atoms()) - set(case.world.variables)
            for model in (each for each in case.world.models if all(map(each.holds, path.facts()))):
                quotient = model.value(divide(n, divisor))
                twin = Model(model.variables | {times: quotient}, model.points)
                assert times.range[0] <= quotient <= times.range[1], case
                assert multiples.problem.is_met(twin), case
                assert twin.holds(multiples.formula(goal)) == model.holds(goal), case
                assert model.holds(goal) or decide(path, goal, Effort.ROUGH) is not PROVED, case
    assert restated > 10


def _products(world):
    """Two whose factors are near each other: sizes, padded extents, outputs and counts of tiles."""
    n, m = (variable.poly for variable in world.variables[:2])
    kinds = [(x, x + 1, x + 2, x - 1, divide(x + 1, 2), divide(x + 2, 3), divide(x, 2) + 1) for x in (n, m)]
    known, wanted = (prod(world.pick(*each) for each in kinds) for _ in range(2))
    return known * world.pick(1, 1, 2, world.variables[0].poly - 1), wanted


def test_a_limit_drawn_factor_by_factor_holds_at_every_point():
    drawn = 0
    for world in worlds(400):
        known, wanted = _products(world)
        limit = world.pick(*world.models).value(known)
        path = PathCondition().branch(at_most(known, limit))
        for variable in world.variables[:2]:
            path = path.branch(at_most(world.pick(-1, 0, 1, 1), variable.poly))
        if path.is_impossible:
            continue
        points = [model for model in world.models if all(map(model.holds, path.facts()))]
        goal = at_most(wanted, wanted.range[1] - 1)
        for lemma in product_limits(path.reasoner, path.scope, path.facts(), goal):
            drawn += 1
            assert all(model.holds(lemma) for model in points), (world, path.facts(), lemma)
    assert drawn > 50


def test_a_limit_on_a_padded_product_bounds_the_plain_one():
    h, w = (Variable(name, (1, 2**31)).poly for name in "hw")
    pad = Variable("pad", (0, 2**31)).poly
    path = PathCondition().branch(at_most((h + 2 * pad) * (w + 2 * pad), 1000))
    assert path.proves(at_most(h * w, 1000))
    assert not path.proves(at_most(h * w, 999))


def test_a_factor_that_may_be_zero_limits_nothing():
    h, w = (Variable(name, (1, 2**31)).poly for name in "hw")
    for least, expected in ((0, []), (1, [at_most(h * w, 1000)])):
        path = PathCondition().branch(at_most(Variable("n", (least, 9)).poly * (h + 1) * (w + 1), 1000))
        assert list(product_limits(path.reasoner, path.scope, path.facts(), at_most(h * w, 2000))) == expected
