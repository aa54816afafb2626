"""Carries the states that leave a summarised loop past it, by naming the iteration in which they leave."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from verifier.decide.path import Iteration, PathCondition, branches
from verifier.execute import tuning
from verifier.execute.idioms.gcd import greatest_divisor
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.euclid import kept_divisor
from verifier.execute.loops.induction import is_linear
from verifier.execute.machine import Machine
from verifier.execute.merge import Edge, merge_edges
from verifier.execute.state import State
from verifier.execute.substitution import Renaming
from verifier.ir.model import Block
from verifier.terms.atoms import FunctionSymbol, Nature, divide, maximum, minimum, modulo
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Formula,
    all_of,
    at_most,
    conjuncts,
    either,
    equal,
    implies,
)
from verifier.terms.polynomial import ZERO, Atom, Poly, level_of
from verifier.terms.traversal import Substitution
from verifier.trace.axioms import Axiom
from verifier.trace.values import is_data


@dataclass
class SummarisedIteration:
    iteration: Iteration
    head: PathCondition
    inside: PathCondition  # the head, with the invariants
    back: State | None
    exits: dict[Block, list[Edge]]
    following: dict[Carried, Poly]
    ends_early: bool  # some path stops inside the loop, as at a throw


def leave(m: Machine, entry: State, done: SummarisedIteration) -> dict[Block, list[Edge]]:
    exits = {
        block: merge_edges(m, edges, [phi.type for phi in block.phis]) for block, edges in done.exits.items()
    }
    counter, is_sure = done.iteration.counter, len(exits) == 1 and not done.ends_early
    m.state = entry
    last, values, kept = _trip_count(entry.path, done), dict[Atom, Poly](), None
    if last is None:
        is_data_like = is_data(branches(done.iteration.steps))
        function = FunctionSymbol(
            "a loop's last iteration", counter.range, Nature.DETERMINED, is_data=is_data_like, is_bounded=True
        )
        m.meanings.exits[function] = done.iteration, m.variables
        last = function(*m.variables)
        known = Substitution({counter: last}).formula(done.iteration.history)
        if is_sure and (euclid := _euclid(done)):
            values, known = euclid
            m.rely_on(Axiom.EUCLID)
            m.rely_on(Axiom.GCD)
        elif done.back and (kept := kept_divisor(done.following, done.inside, done.back.path)):
            m.rely_on(Axiom.GCD)
            exits = {block: (edge[0], kept.named_in(*edge)) for block, edge in exits.items()}
            known = m.assumed(Axiom.EUCLID, Substitution({counter: last}).formula(kept.facts))
    else:
        givens = all_of(step.fact for step in done.iteration.steps if not step.is_branch)
        known = implies(at_most(1, last), Substitution({counter: last - 1}).formula(givens))
        known &= Substitution({counter: last}).formula(done.iteration.history if done.following else TRUE)
    renaming = Renaming(m, {counter: last, **values})
    moved = {block: renamed_edge(renaming, entry, edge) for block, edge in exits.items()}
    if is_sure and not renaming.has_changed and not kept:
        for state, _ in moved.values():
            state.path = state.path.given(m.assumed(Axiom.LOOP_EXIT, _limits_on_sizes(done, last)))
        return {block: [edge] for block, edge in moved.items()}
    start = entry.path.given(m.assumed(Axiom.LOOP_EXIT, known))
    steps = {
        block: [(renaming.formula(s.fact), s.is_branch) for s in edge[0].path.steps(done.head)]
        for block, edge in exits.items()
    }
    if not is_sure and not done.ends_early:
        ways = (all_of(fact for fact, is_branch in each if is_branch) for each in steps.values())
        start = start.given(m.assumed(Axiom.LOOP_EXIT, reduce(either, ways, FALSE)))
    for block, (state, _) in moved.items():
        state.path = reduce(
            lambda path, step: path.step(step[0], step[1] and not is_sure), steps[block], start
        )
    return {block: [edge] for block, edge in moved.items() if not edge[0].path.is_impossible}


def _limits_on_sizes(done: SummarisedIteration, last: Poly) -> Formula:
    """What the last iteration's checks say of the sizes alone, such as that a count fits an array."""
    counter = done.iteration.counter
    facts = (part for step in done.iteration.steps if not step.is_branch for part in conjuncts(step.fact))
    limits = (x for x in facts if isinstance(x, Comparison) and (x.poly + counter.poly).value is not None)
    small = all_of(each for each in limits if each.poly.offset < tuning.LARGEST_ARRAY)
    return TRUE if level_of(last.top) else at_most(last, 0) | Substitution({counter: last - 1}).formula(small)


def renamed_edge(renaming: Renaming, entry: State, edge: Edge) -> Edge:
    state = edge[0].fork(entry.path)
    for region, contents in edge[0].memory.items():
        if contents is not entry.memory.get(region):
            writable = state.writable(region)
            writable.freed = renaming.formula(contents.freed)
            for offset, (size, value) in contents.cells.items():
                writable.cells[offset] = size, renaming.value(value)
    return state, [renaming.value(value) for value in edge[1]]


def _trip_count(entry: PathCondition, done: SummarisedIteration) -> Poly | None:
    """The first iteration that does not go round, where every test is linear in the counter."""
    if done.back is None:
        return ZERO
    counter, limits = done.iteration.counter, []
    for test in conjuncts(branches(done.iteration.steps)):
        if not isinstance(test, Comparison) or test.relation == "==":
            return None
        poly = test.poly
        if test.relation == "!=":
            side = next((each for each in (poly, -poly) if done.inside.proves(at_most(0, each))), None)
            if side is None:
                return None
            poly = side - 1
        slope, _, rest = poly.split(counter.id)
        if not is_linear(counter, poly) or not entry.proves(at_most(slope, -1)):
            return None
        limits.append(divide(rest - slope, -slope))
    if not limits:
        return None
    count = reduce(minimum, limits)
    return count if entry.proves(at_most(0, count)) else maximum(count, 0)


def _euclid(done: SummarisedIteration) -> tuple[dict[Atom, Poly], Formula] | None:
    """`(a, b) = (b, a % b)` until b is 0 leaves the greatest common divisor in a."""
    tests, (edges,) = branches(done.iteration.steps), done.exits.values()
    for a, after in done.following.items():
        for b in (each for each in done.following if each.term is after):
            if done.following[b] is not modulo(a.term, b.term) or tests not in (
                ~equal(b.term, 0),
                at_most(1, b.term),
            ):
                continue
            is_natural = done.inside.proves(at_most(0, a.term) & at_most(0, b.term))
            if is_natural and a.start and b.start and a.term.atom and b.term.atom and len(edges) == 1:
                result, known = greatest_divisor(a.start.term, b.start.term)
                return {a.term.atom: result, b.term.atom: ZERO}, known
    return None
