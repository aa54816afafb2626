"""Every constructor and rewrite keeps the value at every point."""

import operator

import pytest
from terms.worlds import Condition, World, worlds

from verifier.terms import formulas
from verifier.terms.atoms import (
    Division,
    Variable,
    ceiling_divide,
    choose,
    divide,
    map_table,
    modulo,
    quotient_range,
    recombine,
    remainder_range,
    without_remainders,
)
from verifier.terms.polynomial import ONE, ZERO, polynomial, product_range
from verifier.terms.rows import is_among
from verifier.terms.traversal import Model, Substitution, atoms_in, contained

RANGES = [(low, high) for low in range(-4, 5) for high in range(low, 5)]


def members(bounds):
    return range(bounds[0], bounds[1] + 1)


def test_constructors_keep_the_value_and_bound_it():
    for world in worlds(40):
        for _ in range(8):
            poly, values = world.number(3)
            assert world.values(poly) == values, (world, poly)
            assert poly.range[0] <= min(values) and max(values) <= poly.range[1], (world, poly)


def test_every_atom_stays_in_its_range_and_outranks_its_parts():
    for world in worlds(30):
        for atom in atoms_in([world.number(3).poly, world.number(3).poly]):
            assert set(world.values(atom.poly)) <= set(members(atom.range)), (world, atom)
            assert all(operand.top < atom.id for operand in atom.operands()), (world, atom)


@pytest.mark.parametrize(
    ("rule", "compute"),
    [
        (product_range, operator.mul),
        (quotient_range, lambda a, b: a // b if b > 0 else 0),
        (remainder_range, lambda a, b: a % b if b > 0 else 0),
    ],
)
def test_an_interval_rule_holds_for_all_small_intervals(rule, compute):
    for a in RANGES:
        for b in RANGES:
            low, high = rule(a, b)
            assert all(low <= compute(x, y) <= high for x in members(a) for y in members(b)), (a, b)


def test_a_division_is_right_wherever_its_divisor_is_positive():
    for world in worlds(80):
        divisor, times, rest = world.divisor(), world.number(1), world.number(1)
        dividend = world.arithmetic(operator.add, world.arithmetic(operator.mul, times, divisor), rest)
        divisor = world.arithmetic(operator.mul, divisor, world.pick(world.constant(1, 2), world.divisor()))
        built = [world.values(build(dividend.poly, divisor.poly)) for build in (divide, modulo)]
        for a, b, *found in zip(dividend.values, divisor.values, *built, strict=True):
            assert b < 1 or tuple(found) == divmod(a, b), (world, dividend.poly, divisor.poly)


def test_polynomials_are_taken_apart_without_loss():
    for world in worlds(100):
        a, b = world.number(2).poly * world.number(1).poly, world.number(1).poly
        if b is not ZERO:
            quotient, remainder = a.divide(b)
            assert quotient * b + remainder is a
            assert (a * b).exact_quotient(b) is a
        for atom in a.atoms():
            coefficient, degree, rest = a.split(atom.id)
            assert coefficient * polynomial({(atom.id,) * degree: 1}) + rest is a
            assert rest.split(atom.id)[1] < degree
        assert a.exact_quotient(polynomial({a.common_factor(): 1})) is not None


def test_recombining_keeps_the_value():
    rewritten = 0
    for world in worlds(60):
        a, b, scale, rest = (
            world.number(1).poly,
            world.divisor().poly,
            world.number(0).poly,
            world.number(0).poly,
        )
        quotient, remainder = divide(a, b), modulo(a, b)
        inexact = world.pick(
            ~formulas.equal(remainder, 0), formulas.less(0, remainder), formulas.equal(remainder, 0)
        )
        forms = a - quotient * b, quotient * b + remainder, quotient + choose(inexact, 1, 0)
        for poly in (form * scale + rest for form in (*forms, quotient * 2 + choose(inexact, 0, 1))):
            divisors = [world.values(atom.divisor) for atom in poly.atoms() if isinstance(atom, Division)]
            rewritten += recombine(poly) is not poly
            for before, after, *used in zip(
                world.values(poly), world.values(recombine(poly)), *divisors, strict=True
            ):
                assert before == after or min(used) < 1, (world, poly)
    assert rewritten > 15


def test_the_ways_of_writing_a_division_recombine_to_one_form():
    a, b = Variable("a", (0, 99)).poly, Variable("b", (1, 99)).poly
    assert recombine(a - divide(a, b) * b) is modulo(a, b)
    assert recombine(divide(a, b) * b + modulo(a, b)) is a
    assert recombine(divide(a, b) + choose(formulas.equal(modulo(a, b), 0), 0, 1)) is ceiling_divide(a, b)


def test_dropping_remainders_keeps_the_congruence():
    dropped = 0
    for world in worlds(100):
        modulus = world.pick(2, 3, 4, 8)
        poly = (
            modulo(world.number(2).poly, world.pick(2, 4, 6, 8)) * world.number(1).poly + world.number(1).poly
        )
        shorter = without_remainders(poly, modulus)
        dropped += shorter is not poly
        assert all(value % modulus == 0 for value in world.values(poly - shorter)), (world, poly, modulus)
    assert dropped > 10


def test_a_table_is_mapped_entry_by_entry():
    for world in worlds(40):
        inner = world.choice(world.condition(0), world.constant(1, 2), world.constant(5, -7))
        table = world.choice(world.condition(1), inner, world.constant(0, 3, 8))
        mapped = map_table(table.poly, lambda value: value**3)
        assert world.values(mapped) == tuple(value**3 for value in table.values), world


def test_conditions_and_their_negations_keep_their_truth():
    for world in worlds(50):
        pool = [world.condition(0, 2) for _ in range(3)]
        pool += [Condition(~formula, tuple(map(operator.not_, values))) for formula, values in pool]
        for _ in range(12):
            pool.append(world.connect(world.pick(*pool), world.pick(*pool)))
        test, a, b = (world.pick(*pool) for _ in range(3))
        values = tuple(x if t else y for t, x, y in zip(test.values, a.values, b.values, strict=True))
        for formula, expected in (*pool, (formulas.select(test.formula, a.formula, b.formula), values)):
            assert world.truths(formula) == expected, (world, formula)
            assert world.truths(~formula) == tuple(map(operator.not_, expected)), (world, formula)


def test_a_formula_given_a_literal_is_the_same_where_that_holds():
    for world in worlds(50):
        formula, values = world.condition(3)
        for literal in list(formulas.comparisons_in(formula))[:2]:
            rows = zip(
                world.truths(literal), world.truths(formulas.given(formula, literal)), values, strict=True
            )
            assert all(after == before for holds, after, before in rows if holds), (world, formula, literal)


def substituted(world: World, model: Model, variable: Variable, value: int) -> Model:
    return Model({each: model.value(each.poly) for each in world.variables} | {variable: value})


def test_substitution_agrees_with_evaluation_while_the_new_term_is_in_range():
    for world in worlds(70):
        poly, formula, variable = (
            world.number(3).poly,
            world.condition(1, 2).formula,
            world.pick(*world.variables),
        )
        new = world.pick(world.number(1).poly, ONE, variable.poly + 1)
        substitution = Substitution({variable: new})
        new_poly, new_formula = substitution.poly(poly), substitution.formula(formula)
        assert variable in contained(new) or variable not in contained(new_poly)
        for model in world.models[::3]:
            if model.value(new) in members(variable.range):
                moved = substituted(world, model, variable, model.value(new))
                assert model.value(new_poly) == moved.value(poly), (world, poly, variable, new)
                assert model.holds(new_formula) == moved.holds(formula), (world, formula, variable, new)


def test_a_row_is_among_candidates_just_where_it_equals_one():
    for world in worlds(25):
        conditions, numbers = [world.condition() for _ in range(2)], [world.number(1) for _ in range(2)]
        for _ in range(3):
            numbers.append(world.choice(world.pick(*conditions), world.pick(*numbers), world.pick(*numbers)))
        row, *others = ([world.pick(*numbers).poly for _ in range(2)] for _ in range(4))
        wheres = (formulas.TRUE, *(each.formula for each in conditions))
        candidates = [(world.pick(each, each, row), world.pick(*wheres)) for each in others]
        plain = formulas.any_of(formulas.all_of(map(formulas.equal, row, x)) & at for x, at in candidates)
        assert world.truths(is_among(row, candidates)) == world.truths(plain), world
