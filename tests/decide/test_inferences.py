"""Each inference that draws a bound, an equation or a fact: it holds at every point that meets the facts.

Each test also counts how often its inference gave anything.
"""

from itertools import islice
from math import prod

import pytest
from decide.situations import Situation, situations
from terms.worlds import worlds

from verifier.decide import bounds, factors, magnitudes, multiples, reasoner, simplifier, tuning
from verifier.decide.cases import cases_of
from verifier.decide.path import PathCondition
from verifier.terms.atoms import Division, Extreme, Remainder, choose, divide, maximum, minimum, modulo
from verifier.terms.formulas import Choice, Comparison, Connective, Formula, any_of, at_most, equal, less
from verifier.terms.polynomial import ONE, ZERO, Atom, Poly, constant, lowest_terms, polynomial
from verifier.terms.traversal import atoms_in

pytestmark = pytest.mark.usefixtures("no_sample_points")
OFTEN = 10


def small(case: Situation) -> Poly:
    return case.world.number(case.world.pick(0, 0, 1)).poly


def values(case: Situation, poly: Poly) -> list[int]:
    return [model.value(poly) for model in case.here(case.world.models)]


def truths(case: Situation, formula: Formula) -> list[bool]:
    return [model.holds(formula) for model in case.here(case.world.models)]


def atoms(kind, *terms) -> list[Atom]:
    return [atom for atom in atoms_in(terms) if isinstance(atom, kind)]


def fixed_atoms(case: Situation) -> list[Atom]:
    variable = case.world.pick(*case.world.variables)
    case.given(at_most(variable.poly, variable.range[0] + case.world.pick(0, 1)))
    return case.world.variables


def choices(case: Situation) -> list[Atom]:
    condition = case.world.condition(0).formula
    case.given(case.world.pick(condition, ~condition, case.world.condition(0).formula))
    return atoms(Choice, choose(condition, small(case), small(case)))


def extremes(case: Situation) -> list[Atom]:
    a, b = small(case), small(case)
    case.given(at_most(a, b + case.world.pick(0, 0, 1)))
    return atoms(Extreme, maximum(a, b), minimum(a, b))


def divisions(case: Situation) -> list[Atom]:
    pick, a, d = case.world.pick, small(case), case.world.divisor().poly
    whole = pick(0, 0, 1, -1)
    case.given(at_most(d * whole - pick(0, 0, 1), a), less(a, d * (whole + 1) + pick(0, 0, 1)))
    return atoms(Division, divide(a, d), modulo(a, d))


def related_remainders(case: Situation) -> list[Atom]:
    pick, a = case.world.pick, case.world.pick(*case.world.variables).poly
    case.given(at_most(modulo(a, 4), pick(0, 0, 1)) if pick(0, 1) else equal(modulo(a, 4), 1))
    return atoms(Remainder, modulo(a * pick(ONE, ONE, small(case)) + pick(0, 1), pick(2, 2, 3)))


def two_digits(case: Situation) -> list[Atom]:
    pick, (n, m, i, j) = case.world.pick, (variable.poly for variable in case.world.variables)
    case.given(at_most(pick(0, 1, 1), n), at_most(pick(0, 1, 1), m))
    case.given(at_most(pick(0, 0, -1), j), less(j, n + pick(0, 0, 1)))
    number = n * i + pick(j, j, -j - 1)
    return atoms(Division, divide(number, n * m), modulo(number, n * m))


def only_value(_, scope, atom):
    return bounds.only_value(scope, atom)


@pytest.mark.parametrize(
    ("inference", "examples"),
    [
        (only_value, fixed_atoms),
        (bounds.decided_choice, choices),
        (bounds.decided_extreme, extremes),
        (bounds.decided_division, divisions),
        (bounds.remainder_by_congruence, related_remainders),
        (simplifier.drop_low_digit, two_digits),
    ],
)
def test_an_atom_equals_what_is_put_for_it(inference, examples):
    fired = 0
    for case in situations(80):
        for atom in examples(case):
            if inference is bounds.remainder_by_congruence and min(values(case, atom.divisor)) < 1:
                continue
            if (same := inference(case.path.reasoner, case.path.scope, atom)) is not None:
                fired += 1
                assert values(case, same) == values(case, atom.poly), (case, atom, same)
    assert fired > OFTEN


@pytest.mark.parametrize(
    ("inference", "examples"), [(bounds.division_bounds, divisions), (bounds.extreme_bounds, extremes)]
)
def test_a_definition_bounds_its_atom(inference, examples):
    tight = 0
    for case in situations(30):
        for atom in examples(case):
            defined = [m for m in case.world.models if isinstance(atom, Extreme) or m.value(atom.divisor) > 0]
            for bound in inference(atom):
                least = min((model.value(bound) for model in defined), default=1)
                tight += least == 0
                assert least >= 0, (case, atom, bound)
    assert tight > OFTEN


def test_the_bounds_in_a_true_law_hold():
    fired = 0
    for case in situations(80):
        atom, premise = case.world.variables[3], case.world.condition(0, 0).formula
        limit = case.world.pick(at_most, equal)(atom.poly, case.world.variables[0].poly)
        case.given(case.world.pick(premise, premise, ~premise), law := ~premise | limit)
        if isinstance(law, Connective) and all(truths(case, law)):
            for bound in bounds.law_bounds(case.path.reasoner, case.path.scope, atom, law):
                fired += 1
                assert min(values(case, bound)) >= 0, (case, law, bound)
    assert fired > OFTEN


def test_a_divided_bound_holds_wherever_its_condition_does():
    tight = 0
    for world in worlds(60):
        x, step = world.variables[3].poly * world.pick(1, -1), world.divisor().poly
        rest = step * world.variables[2].poly + world.number(0).poly * world.pick(1, -1)
        for bound, condition in bounds.divided_bounds(x, step, rest) if step is not ZERO else ():
            premises = (step * x + rest, step - 1, condition)
            found = [m.value(bound) for m in world.models if all(m.value(each) >= 0 for each in premises)]
            tight += 0 in found
            assert min(found, default=0) >= 0, (world, step, rest, bound)
    assert tight > OFTEN


def test_an_upper_estimate_is_no_less():
    fired = 0
    for case in situations(60):
        poly = case.number().poly
        for estimate in islice(bounds.upper_estimates(case.path.reasoner, case.path.scope, poly), 1, 6):
            fired += 1
            assert min(values(case, estimate - poly)) >= 0, (case, poly, estimate)
    assert fired > OFTEN


def test_lowest_terms_keep_the_sign():
    changed = 0
    for world in worlds(40):
        poly = world.number(1).poly * world.pick(2, 3) + world.pick(-2, -1, 0, 1)
        changed += lowest_terms(poly) is not poly
        assert [v >= 0 for v in world.values(lowest_terms(poly))] == [v >= 0 for v in world.values(poly)]
    assert changed > OFTEN


def test_two_bounds_combine_to_a_third():
    fired = 0
    for case in situations(60):
        prover, scope = case.path.reasoner, case.path.scope
        for atom in atoms_in(case.path.facts()):
            known = prover.bounds(scope, atom)
            for a, b in ((a, b) for a in known for b in known if a.sign and b.sign):
                if (combined := reasoner.combine_bounds(prover, scope, atom, a, b)) is not None:
                    fired += bool(combined.top)
                    assert min(values(case, combined)) >= 0, (case, a, b)
    assert fired > OFTEN


def test_a_refuted_formula_is_false():
    fired = 0
    for case in situations(80):
        formula = case.world.condition(1).formula
        if formula.top and case.path.reasoner.refutes(case.path.scope, formula):
            fired += 1
            assert not any(truths(case, formula)), (case, formula)
        for fact in case.path.facts():
            assert not case.path.reasoner.refutes(case.path.scope, ~fact | formula) or not any(
                truths(case, formula)
            ), (case, fact, formula)
            fired += case.path.reasoner.refutes(case.path.scope, ~fact & formula)
    assert fired > OFTEN


def test_the_remaining_cases_of_a_fact_say_as_much():
    fired = 0
    for case in situations(80):
        a, b = small(case), small(case)
        case.given(at_most(a, b + case.world.pick(0, 0, 1)))
        for fact in (~equal(a, b), less(b, a) | case.world.condition(0).formula):
            if fact.top and (not fact.is_and if isinstance(fact, Connective) else fact.relation == "!="):
                left = reasoner.remaining_cases(case.path.reasoner, case.path.scope, fact)
                fired += len(left) < len(reasoner.alternatives(fact))
                assert truths(case, any_of(left)) == truths(case, fact), (case, fact)
    assert fired > OFTEN


def test_a_fact_implies_what_is_learnt_of_one_arm():
    fired = 0
    for case in situations(80):
        for atom in case.world.pick(choices, extremes)(case):
            fact = case.world.pick(at_most, equal)(atom.poly, small(case))
            if isinstance(fact, Comparison):
                learnt = reasoner.fact_in_one_arm(case.path.reasoner, case.path.scope, fact, atom)
                fired += learnt is not None
                assert learnt is None or all(truths(case, ~fact | learnt)), (case, fact, learnt)
    assert fired > OFTEN


def test_the_cases_of_a_split_leave_no_point_out():
    kinds = set()
    for case in situations(60):
        table = choose(case.world.condition(0).formula, 1, choose(case.world.condition(0).formula, 2, 5))
        case.given(~equal(small(case), small(case)))
        subjects = [*case.world.variables, *extremes(case), *atoms(Choice, table)]
        for subject in (*subjects, *case.path.scope.open):
            kinds.add(type(subject))
            sides = [truths(case, side) for side in cases_of(case.path.scope, subject)]
            assert sides and all(map(any, zip(*sides, strict=True))), (case, subject)
    assert len(kinds) == 5


def test_a_ceiling_says_what_its_formula_says():
    fired = 0
    for world in worlds(40):
        n, m = (variable.poly + world.pick(0, 1, 2) for variable in world.variables[:2])
        formula = at_most(n * m * world.pick(1, 2, 3, -1), world.pick(-1, 3, 4, 7, 12))
        if ceiling := factors.ceiling_of(formula):
            fired += 1
            products = world.values(prod(ceiling.factors, start=ONE))
            assert tuple(each <= ceiling.limit for each in products) == world.truths(formula), world
    assert fired > OFTEN


def test_a_scaled_product_dominates():
    fired = 0
    for world in worlds(100):
        n, m = (variable.poly for variable in world.variables[:2])
        path = PathCondition().branch(at_most(0, n) & at_most(0, m))
        few = [n, m][: world.pick(1, 2)]
        many = [world.pick(x, x + 1, x - 1, divide(x + 1, 2), divide(x + 1, 3)) for x in (n, m)]
        for scale in factors.dominating_scales(path.reasoner, path.scope, few, many):
            fired += 1
            claim = at_most(prod(few, start=ONE), prod(many, start=ONE) * scale)
            assert all(world.truths(less(n, 0) | less(m, 0) | claim)), (world, few, many, scale)
    assert fired > OFTEN


def test_a_magnitude_is_no_less_than_the_absolute_value(monkeypatch):
    monkeypatch.setattr(tuning, "SMALL_MAGNITUDE", 0)
    kinds = set()
    for case in situations(80):
        poly, of = case.number().poly, magnitudes.Magnitudes(case.path.reasoner, case.path.scope)
        for term, bound in ((poly, of.of_poly(poly)), *((x.poly, of.of_atom(x)) for x in atoms_in([poly]))):
            kinds |= {type(term.atom).__name__} if bound.top else set()
            assert min(values(case, bound - term) + values(case, bound + term)) >= 0, (case, term, bound)
    assert kinds >= {"Variable", "Quotient", "Remainder", "Choice", "Extreme"}


def test_dropping_negative_terms_makes_nothing_smaller():
    fired = 0
    for case in situations(60):
        a, b = small(case), small(case)
        case.given(at_most(b, a + case.world.pick(0, 0, 1)))
        kept = polynomial(magnitudes.without_negative_terms(case.path.reasoner, case.path.scope, a - b))
        fired += kept is not a - b
        pairs = zip(values(case, a - b), values(case, kept), strict=True)
        assert all(abs(before) <= abs(after) for before, after in pairs), (case, a, b)
    assert fired > OFTEN


def test_a_termwise_maximum_is_no_less_than_either():
    for world in worlds(30):
        x, y = (variable.poly * variable.poly for variable in world.variables[:2])
        a, b = (x * world.pick(0, 1, 3) + y * world.pick(0, 2, 5) + world.pick(0, 1) for _ in range(2))
        most = magnitudes.termwise_maximum(a, b)
        assert min(world.values(most - a) + world.values(most - b)) >= 0, (world, a, b)


def fixed_remainders():
    for case in situations(60):
        pick, (m, n) = case.world.pick, case.world.variables[:2]
        divisor = pick(m.poly, constant(2), constant(3))
        remainder = modulo(n.poly * pick(1, -1) + pick(0, 1, 2), divisor)
        case.given(at_most(1, divisor), at_most(remainder, 0) if pick(0, 1) else equal(remainder, 1))
        for atom in atoms(Remainder, remainder):
            low, high = case.path.scope.atom_range(atom.id)
            if low == high and min(values(case, atom.divisor)) > 0:
                yield case, atom, n


def test_a_size_is_solved_from_its_remainder():
    examples = list(fixed_remainders())
    for case, atom, size in examples:
        solved = multiples.solved_for_size(case.path.scope, atom, size, atom.quotient)
        assert values(case, solved) == values(case, size.poly), (case, atom)
    assert len(examples) > OFTEN


def test_the_range_of_a_multiple_has_every_quotient():
    examples = list(fixed_remainders())
    for case, atom, _ in examples:
        low, high = multiples.range_of_times(case.path.scope, atom)
        assert all(low <= each <= high for each in values(case, atom.quotient)), (case, atom)
    assert len(examples) > OFTEN
