"""The solver's encoding and the whole ladder, against evaluation at every point and against Z3."""

from random import Random

from decide.situations import situations
from terms.worlds import worlds

from verifier.decide.ladder import Effort, decide, holds_by_cases, problem_at
from verifier.decide.outcomes import PROVED, UNKNOWN
from verifier.decide.path import PathCondition
from verifier.decide.search.walks import by_climbing
from verifier.decide.solver import solve
from verifier.decide.tuning import FIRST_WALKS, LATER_WALKS
from verifier.terms.atoms import FunctionSymbol, Nature, Variable, divide, modulo, new_level
from verifier.terms.formulas import at_most, equal, less
from verifier.terms.polynomial import constant
from verifier.terms.traversal import Model, atoms_in
from verifier.witness.shrinker import minimise

EFFORT = 300_000


def is_computed(term) -> bool:
    """The solver knows only the range of a computed call."""
    return any(hasattr(atom, "function") for atom in atoms_in([term]))


def test_the_encoding_gives_a_term_its_value_and_no_other():
    for world in worlds(30):
        # These divisions are not under a choice, so a divisor below 1 is reached.
        poly = world.number(3).poly + world.pick(divide, modulo)(world.number(1).poly, world.number(0).poly)
        model = world.pick(*world.models)
        pinned = [equal(variable.poly, model.value(variable.poly)) for variable in world.variables]
        same = equal(poly, model.value(poly))
        assert isinstance(solve([*pinned, same], EFFORT), dict), (world, poly)
        assert is_computed(poly) or solve([*pinned, ~same], EFFORT) is PROVED, (world, poly)


def test_the_encoding_gives_equal_calls_equal_values():
    a, b = (Variable(name, (0, 9)).poly for name in ("a b", "1|;"))
    load = FunctionSymbol("load", (0, 5), Nature.INPUT)
    assert solve([equal(a, b), less(load(a), load(b))], EFFORT) is PROVED
    assert isinstance(solve([less(load(a), load(b))], EFFORT), dict)
    assert solve([less(5, load(a) + b - a), equal(a, b)], EFFORT) is PROVED


def test_the_ladder_proves_what_just_holds_and_refutes_what_just_fails():
    answers = []
    for case in situations(35):
        true, false = case.edge()
        assert not holds_by_cases(case.path, false), (case, false)
        proof, witness = (decide(case.path, goal, Effort.ROUGH) for goal in (true, false))
        assert not isinstance(proof, Model) and witness is not PROVED, (case, true)
        if isinstance(witness, Model):
            assert all(map(witness.holds, (*case.path.facts(), ~false))), (case, false)
            assert all(v.range[0] <= witness.value(v.poly) <= v.range[1] for v in case.world.variables), case
        answers += [proof, witness]
    assert answers.count(UNKNOWN) < len(answers) / 10


def test_lemmas_for_the_solver_follow_from_the_facts():
    for case in situations(35):
        for lemma in problem_at(case.path).lemmas():
            assert all(case.here(case.world.truths(lemma))), (case, lemma)


def test_a_minimised_witness_is_one_and_costs_the_least():
    for case in situations(25):
        world, problem = case.world, problem_at(case.path)
        if not any(map(is_computed, problem.formulas)):
            n, m = (variable.poly for variable in world.variables[:2])
            cost = n * n + m * m
            smallest = minimise(problem, case.here(world.models)[-1], cost, world.variables[:2])
            assert problem.is_met(smallest), case
            assert smallest.value(cost) == min(case.here(world.values(cost))), case


def test_a_permuted_index_of_full_width_is_bounded_exactly():
    """Too large to enumerate: the last element is a witness that the bound cannot be lowered."""
    for seed in range(12):
        random, level = Random(seed), new_level()
        sizes = [Variable(f"size{k}", (1, 2**31 - 1)).poly for k in range(2 + seed % 3)]
        rest = flat = Variable("i", (0, 2**63 - 1), level).poly
        digits = []
        for size in sizes[:-1]:
            digits.append((modulo(rest, size), size))
            rest = divide(rest, size)
        digits.append((rest, sizes[-1]))
        random.shuffle(digits)
        index, extent = digits[0]
        for digit, size in digits[1:]:
            index, extent = index * size + digit, extent * size
        path = PathCondition().branch(less(flat, extent))
        assert decide(path, less(index, extent) & at_most(0, index)) is PROVED
        assert not path.proves(less(index, extent - 1), 1000)
        assert not PathCondition().branch(at_most(flat, extent)).proves(less(index, extent), 1000)


def test_climbing_finds_a_fault_that_needs_four_large_sizes_and_none_beyond_the_facts():
    n, c, k, splits = (Variable(name, (1, 2**31 - 1)).poly for name in ("n", "c", "k", "splits"))
    path = PathCondition()
    for fact in (less(n * c, 2**31), less(n * k, 2**31), less(c * k, 2**31), at_most(32 * splits, n)):
        path = path.branch(fact)
    blocks = splits * divide(c + 63, constant(64)) * divide(k + 63, constant(64))
    witness = by_climbing(problem_at(path), less(blocks, 2**26), LATER_WALKS)
    assert witness.value(blocks) >= 2**26 and all(map(witness.holds, path.facts()))
    assert by_climbing(problem_at(path), less(blocks, 2**33), FIRST_WALKS) is None
