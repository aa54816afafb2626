"""Each rule of the prover, with arbitrary arguments: where its subgoals hold, so does the goal."""

from collections import Counter
from collections.abc import Callable
from math import prod

import pytest
from decide.situations import situations
from terms.worlds import World, worlds

from verifier.decide import rules
from verifier.decide.path import PathCondition
from verifier.decide.prover import Prover
from verifier.decide.rules import Case, Equation, Known, Move, OneOf, Row, Subgoal
from verifier.decide.search import ordering
from verifier.terms import positional
from verifier.terms.atoms import Extreme, Remainder, Variable, choose, maximum, minimum, modulo, new_level
from verifier.terms.formulas import Choice, at_most, less
from verifier.terms.polynomial import ONE, ZERO, Atom, Poly, constant
from verifier.terms.traversal import Model

Example = tuple[Poly, tuple] | None  # a goal, and the rule's other arguments


def small(world: World) -> Poly:
    return world.number(world.pick(0, 0, 1)).poly


def goal_on(world: World, atom: Atom) -> Poly:
    return atom.poly * small(world) * world.pick(ONE, ONE, -ONE, atom.poly) + small(world)


def atom_among(poly: Poly, kind) -> Atom | None:
    return next((atom for atom in poly.atoms() if isinstance(atom, kind)), None)


def cancel_factor(world: World) -> Example:
    factor = world.pick(*world.variables).poly
    return factor * small(world) + world.pick(ZERO, small(world)), (factor,)


def bound_part(world: World) -> Example:
    part = small(world)
    return part + small(world), (part,)


def bound_digits(world: World) -> Example:
    digits = tuple((small(world), small(world)) for _ in range(world.pick(1, 2)))
    scale, number = world.pick(1, 2, -1), ZERO
    for radix, room in reversed(digits):
        number = number * radix + room
    return number * world.pick(scale, abs(scale)) + small(world), (scale, lambda: digits)


def substitute_equal(world: World) -> Example:
    atom = world.pick(*world.variables)
    return goal_on(world, atom), (atom, small(world))


def subtract_bound(world: World) -> Example:
    bound, times = small(world) - small(world), small(world)
    return bound * times + small(world), (bound, times)


def subtract_scaled(world: World) -> Example:
    return small(world) - small(world), (small(world) - small(world), small(world), small(world))


def split_digit(world: World) -> Example:
    digit, radix = small(world) * world.pick(1, -1), world.divisor().poly
    goal = radix * (digit + small(world)) - small(world)
    return None if radix is ZERO else (goal, (digit, radix, world.pick(0, 1)))


def expand_remainder(world: World) -> Example:
    atom = atom_among(modulo(small(world), world.divisor().poly), Remainder)
    return atom and (goal_on(world, atom), (atom,))


def split_table(world: World) -> Example:
    inner = choose(world.condition(0).formula, world.pick(0, 5), world.pick(1, -2))
    atom = atom_among(choose(world.condition(0).formula, inner, world.pick(-1, 3)), Choice)
    return atom and (goal_on(world, atom), (atom,))


def split_arms(world: World) -> Example:
    a, b = small(world), small(world)
    picked = world.pick(maximum(a, b), minimum(a, b), choose(world.condition(0).formula, a, b))
    atom = atom_among(picked, Choice | Extreme)
    return atom and (goal_on(world, atom), (atom,))


def check_both_ends(world: World) -> Example:
    atom, size = world.variables[3], world.pick(*world.variables[:3]).poly
    x, (low, high) = atom.poly, atom.range
    others = [x - size, size - x, x * 2 - size, size - x * x, size - x * size]
    bounds = [world.pick(x - low, *others), world.pick(high - x, *others), x - low, high - x]
    return goal_on(world, atom) - x * world.pick(0, 0, high), (atom, bounds[: world.pick(2, 3, 4, 4)])


EXAMPLES: dict[Callable, Callable[[World], Example]] = {
    rules.cancel_factor: cancel_factor,
    rules.bound_part: bound_part,
    rules.bound_digits: bound_digits,
    rules.substitute_equal: substitute_equal,
    rules.subtract_bound: subtract_bound,
    rules.subtract_scaled: subtract_scaled,
    rules.subtract_and_round: subtract_scaled,
    rules.split_digit: split_digit,
    rules.expand_remainder: expand_remainder,
    rules.split_table: split_table,
    rules.split_arms: split_arms,
    rules.check_both_ends: check_both_ends,
}
RULES = sorted(rules.RULES, key=lambda rule: rule.__name__)


def holds(subgoal: Subgoal, model: Model) -> bool:
    match subgoal:
        case Known(bound):
            return holds(bound, model)
        case Equation(atom, value):
            return model.value(atom.poly) == model.value(value)
        case Row(condition, poly):
            return not model.holds(condition) or holds(poly, model)
        case Case(condition, atom, value, poly):
            return not holds(Equation(atom, value), model) or holds(Row(condition, poly), model)
        case OneOf(polys):
            return any(holds(poly, model) for poly in polys)
    return model.value(subgoal) >= 0


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_the_subgoals_of_a_rule_imply_its_goal(rule):
    """The goal is moved so that it just holds, or just fails, at one of the points."""
    fired_at_the_edge = 0
    for world in worlds(150):
        if (example := EXAMPLES[rule](world)) is None:
            continue
        poly, arguments = example
        models = world.random.sample(world.models, 40)
        for goal in (poly, *(poly - model.value(poly) - gap for model in models[:2] for gap in (0, 1))):
            subgoals = [
                OneOf(list(each.polys)) if isinstance(each, OneOf) else each
                for each in Move(rule, *arguments).subgoals(goal)
            ]
            values = [each.value(goal) for each in models if all(holds(part, each) for part in subgoals)]
            assert min(values, default=0) >= 0, (world, goal, arguments)
            fired_at_the_edge += bool(goal.top) and 0 in values
    assert fired_at_the_edge > 20


def test_only_a_listed_rule_makes_a_move():
    with pytest.raises(TypeError, match="no rule"):
        Move(lambda goal: iter(()))


@pytest.mark.usefixtures("no_sample_points")
def test_an_ordering_that_makes_up_its_arguments_proves_nothing_false(monkeypatch):
    tried = 0
    for case in situations(40):

        def moves(known, scope, goal, world=case.world):
            nonlocal tried
            tried += 1
            atom = goal.atoms()[0]
            yield Move(rules.subtract_bound, goal, ONE)
            yield Move(rules.subtract_scaled, goal, ONE, ONE)
            yield Move(rules.subtract_and_round, ZERO, ZERO, ZERO)
            yield from (Move(rules.substitute_equal, atom, constant(end)) for end in atom.range)
            yield Move(rules.check_both_ends, atom, [atom.poly - 1, 1 - atom.poly])
            for rule in RULES:
                if example := EXAMPLES[rule](world):
                    yield Move(rule, *example[1])

        monkeypatch.setattr(ordering, "moves", moves)
        assert not case.path.proves(false := case.edge()[1], 20), (case, false)
    assert tried > 40


def _prove_a_wide_index() -> None:
    level = new_level()
    sizes = [Variable(f"size{k}", (1, 2**15)).poly for k in range(4)]
    path, index = PathCondition(), ZERO
    for size in sizes:
        digit = Variable("digit", (0, 2**15), level).poly
        path = path.branch(less(digit, size + 2))
        positional.note_product(index, size + 2)
        positional.note_sum(index * (size + 2), digit)
        index = index * (size + 2) + digit
    assert path.proves(less(index, prod((size + 2 for size in sizes), start=ONE)), 400)


def _prove_a_long_sum_with_a_table() -> None:
    sizes = [Variable(f"size{k}", (0, 99)).poly for k in range(7)]
    table = choose(less(Variable("i", (0, 9), new_level()).poly, 3), 1, 5)
    path = PathCondition().branch(at_most(sum(sizes[1:]), sizes[0]))
    assert path.proves(at_most(sum(sizes[1:]) + table, sizes[0] + 5))


def test_the_ordering_tries_every_rule(monkeypatch):
    tried, follows = Counter(), Prover._follows

    def counted(prover, scope, goal, move):
        tried[move.rule] += 1
        return follows(prover, scope, goal, move)

    monkeypatch.setattr(Prover, "_follows", counted)
    _prove_a_wide_index()
    _prove_a_long_sum_with_a_table()
    for case in situations(100):
        for _ in range(3):
            case.path.proves(case.edge()[0], 150)
    assert [rule.__name__ for rule in RULES if not tried[rule]] == []
