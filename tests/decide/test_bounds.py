"""What the intervals, the prover and the simplifier conclude holds at every point that meets the facts."""

import operator

import pytest
from decide.situations import situations
from terms.worlds import worlds

from verifier.decide.path import PathCondition, join
from verifier.decide.scope import IMPOSSIBLE
from verifier.decide.search.factoring import cofactors
from verifier.decide.simplifier import Simplifier
from verifier.terms import formulas
from verifier.terms.atoms import modulo
from verifier.terms.polynomial import ZERO
from verifier.terms.traversal import atoms_in

pytestmark = pytest.mark.usefixtures("no_sample_points")


def test_the_prover_shows_no_goal_that_just_fails_and_many_that_just_hold():
    tried = proved = 0
    for case in situations(70):
        for _ in range(4):
            true, false = case.edge()
            assert not case.path.proves(false, 150), (case, false)
            if true is not formulas.TRUE:
                tried, proved = tried + 1, proved + case.path.proves(true, 150)
    assert proved > tried / 5


def test_the_prover_shows_no_false_equation_or_disjunction():
    for case in situations(50):
        for _ in range(4):
            formula, values = case.world.condition(case.world.pick(0, 1, 2), 2)
            assert all(case.here(values)) or not case.path.proves(formula), (case, formula)


def test_intervals_contain_every_value():
    for case in situations(50):
        for _ in range(4):
            poly, values = case.number()
            low, high = case.path.range(poly)
            assert low <= min(case.here(values)) and max(case.here(values)) <= high, (case, poly)


def test_what_assuming_derives_follows_from_the_facts():
    for case in situations(70):
        scope = case.path.scope
        assert scope is not IMPOSSIBLE, case
        for fact in {fact for facts in scope.facts.values() for fact in facts}:
            assert all(case.here(case.world.truths(fact))), (case, fact)


def test_each_bound_of_an_atom_holds_and_has_the_sign_that_it_claims():
    for case in situations(35):
        reasoner, scope = case.path.reasoner, case.path.scope
        for atom in atoms_in([*case.path.facts(), case.number().poly]):
            whole = [bound for sign in (1, -1) for bound in reasoner.whole_bounds(scope, atom, sign)]
            for bound in (*reasoner.bounds(scope, atom), *whole):
                assert min(case.here(case.world.values(bound.poly))) >= 0, (case, atom, bound)
                assert min(case.here(case.world.values(bound.coefficient * bound.sign))) >= 0, (case, bound)


def test_cofactors_make_two_polynomials_equal():
    for world in worlds(150):
        common = world.number(0).poly
        a, b = (world.number(1).poly * common for _ in range(2))
        if a is not ZERO and b is not ZERO:
            u, v = cofactors(a, b)
            assert u * a is v * b and u is not ZERO


def test_simplifying_and_settling_keep_the_value_where_the_facts_hold():
    changed = 0
    for case in situations(70):
        world, simplifier = case.world, Simplifier(case.path.reasoner, case.path.scope)
        (poly, values), (formula, truths) = world.number(3), world.condition(1, 2)
        changed += simplifier.poly(poly) is not poly
        for simple in (simplifier.poly(poly), case.path.settled(poly)):
            assert case.here(world.values(simple)) == case.here(values), (case, poly, simple)
        assert case.here(world.truths(simplifier.formula(formula))) == case.here(truths), (case, formula)
    assert changed > 10


def test_a_remainder_that_follows_from_others_is_right():
    proved = 0
    for world in worlds(100):
        a, divisor = world.number(1).poly, world.pick(world.leaves[0].poly, 2, 4, 6)
        fact = formulas.equal(modulo(a, divisor), world.pick(0, 0, 1))
        poly = modulo(a * world.number(0).poly + world.constant(0, 1, 2).poly, world.pick(divisor, 2, 3, 4))
        seen = {value for value, holds in zip(world.values(poly), world.truths(fact), strict=True) if holds}
        for value in range(3):
            if PathCondition().given(fact).proves(formulas.equal(poly, value)):
                proved += 1
                assert seen <= {value}, (world, fact, poly)
    assert proved > 10


def test_a_join_is_reached_exactly_where_either_side_is_and_tells_them_apart():
    for case in situations(50):
        world, sides = case.world, []
        fork = world.condition(1)
        for formula, values in (fork, (~fork.formula, tuple(map(operator.not_, fork.values)))):
            path, reached = case.path.branch(formula), tuple(map(operator.and_, case.reached, values))
            for _ in range(world.pick(0, 1, 2)):
                step = world.condition(0)
                path = path.step(step.formula, world.pick(True, False))
                reached = tuple(map(operator.and_, reached, step.values))
            sides.append((path, reached))
        (a, in_a), (b, in_b) = sides
        joined, is_first = join(a, b)
        assert world.truths(formulas.all_of(joined.facts())) == tuple(map(operator.or_, in_a, in_b)), case
        for first, x, y in zip(world.truths(is_first), in_a, in_b, strict=True):
            assert first == x or not (x or y), case
