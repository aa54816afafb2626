"""Decides one obligation, cheapest method first: bounds, probes, the solver, and cases of each."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, auto
from functools import reduce

from verifier.decide import audit, solver, tuning
from verifier.decide.cases import Cases
from verifier.decide.factors import product_limits
from verifier.decide.magnitudes import is_far_below
from verifier.decide.multiples import as_multiples, follows_by_quotients
from verifier.decide.outcomes import PROVED, UNKNOWN, Counterexample, Decision, Proved, Unknown
from verifier.decide.path import PathCondition
from verifier.decide.problem import Problem
from verifier.decide.scope import IMPOSSIBLE
from verifier.decide.search.digit_bounds import guessed_bounds
from verifier.decide.search.edges import at_edges
from verifier.decide.search.pinned_sizes import with_few_free
from verifier.decide.search.walks import by_climbing
from verifier.decide.simplifier import Simplifier
from verifier.decide.tuning import Rung
from verifier.terms.formulas import Choice, Formula, all_of, conjuncts
from verifier.terms.polynomial import level_of
from verifier.terms.traversal import Model, contained


def problem_at(path: PathCondition, *formulas: Formula) -> Problem:
    """The values that meet a path condition and meet the formulas."""
    scope = path.scope if level_of(path.scope.highest) else path.reasoner.refreshed(path.scope)
    for iteration in path.iterations():
        scope = path.reasoner.assume(scope, iteration.history)
    return Problem(path.reasoner, scope, path.facts()).restricted(*formulas)


class Effort(IntEnum):
    """How far up the ladder to go."""

    PROBES = auto()  # bounds and probes, with no solver
    SEARCH = auto()  # probes and a short solver call, with no search for a proof
    EASY = auto()  # deeper bounds, probes and a short solver call
    RESTATED = auto()  # restatements too; a counterexample is mostly found by here
    ROUGH = auto()  # cases, each with a short solver call
    THOROUGH = auto()  # longer solver calls
    PATIENT = auto()  # the longest


_SOLVER_RUNGS = {
    Effort.RESTATED: (),
    Effort.ROUGH: tuning.RUNGS[:1],
    Effort.THOROUGH: tuning.RUNGS,
    Effort.PATIENT: (*tuning.RUNGS, *tuning.LAST_RUNGS),
}


def decide(path: PathCondition, goal: Formula, effort: Effort = Effort.PATIENT) -> Decision:
    """Whether the goal holds wherever the path is taken."""
    calls = solver.calls()
    found = _climb(path, goal, effort)
    if found is PROVED and audit.is_recording():
        audit.record(path.facts(), goal, by_solver=solver.calls() > calls)
    return Counterexample(found) if isinstance(found, Model) else found


def _climb(path: PathCondition, goal: Formula, effort: Effort) -> Model | Proved | Unknown:
    if effort in _SOLVER_RUNGS:
        return _part_by_part(path, goal, _SOLVER_RUNGS[effort])
    problem = problem_at(path)
    if effort is Effort.PROBES:
        if path.reasoner.proves(problem.scope, goal):
            return PROVED
        return probed(path, goal, 3 * tuning.PROBES) or UNKNOWN
    if effort is Effort.EASY and all(_follows_by_bounds(problem, part) for part in conjuncts(goal)):
        return PROVED
    failing = problem.restricted(~goal) if effort is Effort.EASY else problem.narrowed(~goal)
    return failing.probe(tuning.PROBES) or failing.solve(tuning.QUICK_EFFORT)


def probed(path: PathCondition, goal: Formula, tries: int = tuning.PROBES) -> Model | None:
    """A counterexample among a few points: at the bounds, at small sizes, and at the edges of tiles."""
    failing = problem_at(path).narrowed(~goal)
    return None if failing.scope is IMPOSSIBLE else failing.probe(tries) or at_edges(failing)


def _part_by_part(path: PathCondition, goal: Formula, rungs: Sequence[Rung]) -> Model | Proved | Unknown:
    reasoner, problem, unknown = path.reasoner, problem_at(path), False
    for part in conjuncts(goal):
        if reasoner.proves(problem.scope, part):
            continue
        found = _counterexample(problem, part, rungs)
        if isinstance(found, Model):
            return found
        unknown |= found is UNKNOWN
    return UNKNOWN if unknown else PROVED


def holds_by_cases(path: PathCondition, goal: Formula) -> bool:
    """A second try with no solver, for a question that is asked while the code is executed."""
    reasoner, scope = path.reasoner, path.scope
    answers = scope.cache.by_cases
    if goal not in answers:
        problem = Problem(reasoner, scope, path.facts())
        parts = [part for part in conjuncts(goal) if not reasoner.proves(scope, part)]
        tables = sum(isinstance(atom, Choice) and atom.is_table for atom in contained(goal))
        limit = tuning.QUICK_CASES + tuning.CASES_A_TABLE * tables
        answers[goal] = not any(problem.narrowed(~part).probe(tuning.PROBES // 2) for part in parts) and all(
            not Cases(reasoner, problem.formulas, limit).unproved(scope, part) for part in parts
        )
    if answers[goal] and audit.is_recording():
        audit.record(path.facts(), goal)
    return answers[goal]


def _counterexample(problem: Problem, goal: Formula, rungs: Sequence[Rung]) -> Model | Proved | Unknown:
    if model := problem.narrowed(~goal).probe(tuning.PROBES // 2):
        return model
    if _follows_by_bounds(problem, goal):
        return PROVED
    failing = problem.restricted(~goal)
    if failing.scope is IMPOSSIBLE:
        return PROVED
    if model := failing.probe(tuning.PROBES):
        return model
    limits = product_limits(problem.reasoner, problem.scope, problem.formulas, goal)
    if lemmas := [each for each in limits if not problem.scope.states(each)]:
        problem, failing = problem.restricted(*lemmas), failing.restricted(*lemmas)
        if failing.scope is IMPOSSIBLE or _follows_by_bounds(problem, goal):
            return PROVED
    multiples = as_multiples(problem)
    if multiples and _follows_by_bounds(multiples.problem, multiples.formula(goal)):
        return PROVED
    if rungs and _follows_with_other_seeds(problem, goal):
        return PROVED
    if (found := failing.solve(tuning.QUICK_EFFORT)) is not UNKNOWN:
        return found
    if multiples:
        found = _counterexample(multiples.problem, multiples.formula(goal), rungs)
        if not isinstance(found, Model) or failing.is_met(found := multiples.original(found)):
            return found
    if (
        follows_by_quotients(problem, goal)
        or _follows_nearby(problem, goal)
        or _follows_by_digits(problem, goal)
    ):
        return PROVED
    if model := (
        failing.probe(8 * tuning.PROBES)
        or by_climbing(problem, goal, tuning.FIRST_WALKS)
        or with_few_free(problem, goal, tuning.FIRST_PINNINGS)
    ):
        return model
    return _by_cases(problem, failing, goal, rungs) if rungs else UNKNOWN


def _by_cases(
    problem: Problem, failing: Problem, goal: Formula, rungs: Sequence[Rung]
) -> Model | Proved | Unknown:
    cases = Cases(problem.reasoner, problem.formulas).unproved(problem.scope, goal)
    if not cases:
        return PROVED
    parts = [failing.restricted(*case) for case in cases]
    for part in parts if cases != [()] else ():
        if model := part.probe(tuning.PROBES // 3):
            return model
    for effort, attempt, by_case in rungs:
        if not by_case:
            found = failing.solve(effort, attempt=attempt)
            if found is not UNKNOWN:
                return found
        else:
            for part in list(parts):
                found = _simplified(part).solve(effort, attempt=attempt)
                if isinstance(found, Model) and failing.is_met(found):
                    return found
                if found is not PROVED:
                    break
                parts.remove(part)
            if not parts:
                return PROVED
        is_first = effort == tuning.RUNGS[0].effort and len(rungs) > 1
        if is_first and (
            model := by_climbing(problem, goal, tuning.LATER_WALKS)
            or with_few_free(problem, goal, tuning.LATER_PINNINGS)
        ):
            return model
    return UNKNOWN


def _follows_by_bounds(problem: Problem, goal: Formula) -> bool:
    reasoner, scope = problem.reasoner, problem.scope
    return reasoner.proves(scope, goal, tuning.DEEP_STEPS) or is_far_below(reasoner, scope, goal)


def _follows_with_other_seeds(problem: Problem, goal: Formula) -> bool:
    """Search again with other samples. Unlucky ones let it spend its steps on subgoals that are false."""
    for seed in tuning.OTHER_SEEDS:
        reasoner = problem.reasoner.reseeded(seed)
        scope = reduce(reasoner.assume, problem.formulas, reasoner.root)
        if reasoner.proves(scope, goal, tuning.DEEP_STEPS):
            return True
    return False


def _follows_nearby(problem: Problem, goal: Formula) -> bool:
    """Ask the solver with only the facts on the goal's own atoms. The others can drown it."""
    own = [fact for fact in problem.formulas if contained(fact) <= contained(goal)]
    nearby = Problem(problem.reasoner, problem.scope, [*own, ~goal])
    return len(own) < len(problem.formulas) and nearby.is_refuted(tuning.QUICK_EFFORT)


def _follows_by_digits(problem: Problem, goal: Formula) -> bool:
    """Prove guessed bounds on the digits of an index, which are small problems, and then the goal."""
    reasoner, scope = problem.reasoner, problem.scope
    for bounds in guessed_bounds(problem, goal):
        for bound in bounds:
            if (
                reasoner.proves(scope, bound, tuning.DEEP_STEPS)
                or _follows_nearby(problem, bound)
                or not Cases(reasoner, problem.formulas, tuning.QUICK_CASES).unproved(scope, bound)
            ):
                scope = reasoner.assume(scope, bound)
                break
    return scope is not problem.scope and reasoner.proves(scope, goal, tuning.DEEP_STEPS)


def _simplified(problem: Problem) -> Problem:
    """The same problem, without the choices that it decides. Conditions that decide them stay."""
    if problem.scope is IMPOSSIBLE:
        return problem
    formulas, scope = [], problem.reasoner.root
    ordered = sorted(problem.formulas, key=lambda formula: formula.top)
    for formula in ordered:
        formulas.append(Simplifier(problem.reasoner, scope).formula(formula))
        scope = problem.reasoner.assume(scope, formulas[-1])
        if scope is IMPOSSIBLE:
            break
    return Problem(problem.reasoner, scope, formulas)


def satisfiable(path: PathCondition, *formulas: Formula) -> Decision:
    """A counterexample takes the path and meets the formulas. A proof shows that nothing does."""
    return decide(path, ~all_of(formulas))
