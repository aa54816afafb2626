"""Times the ladder and plain Z3 on the same obligations, in CPU seconds."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from typing import NamedTuple

import z3
from soundness.bit_vectors import bit_vector_script
from soundness.judging import isolated
from timing.rows import Row

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED, UNKNOWN
from verifier.decide.path import PathCondition
from verifier.decide.smtlib import Script
from verifier.entry.builds import compile_spec
from verifier.entry.run import run_program
from verifier.spec import Instance, Spec
from verifier.terms.atoms import Application
from verifier.terms.formulas import TRUE, conjuncts
from verifier.terms.traversal import atoms_in
from verifier.trace.records import Obligation

CAP = 10
Case = tuple[Spec, Instance]


class Timing(NamedTuple):
    seconds: float
    answer: str  # sat, unsat or unknown


class Sampled(NamedTuple):
    place: str
    ours: Timing
    scripts: dict[str, str]  # by logic
    is_exact: bool  # the scripts leave nothing out, so their `sat` is one too


def _obligations(case: Case) -> list[Obligation]:
    run = run_program(*case, compile_spec(*case))
    return [each for each in run.trace.obligations if each.goal is not TRUE]


def _count(case: Case) -> int:
    return isolated(lambda: len(_obligations(case)), 10 * CAP)


def _ladder(obligation: Obligation) -> Timing:
    """As the engine decides it, but on a new path, so that nothing that was derived before is known."""
    start, path = time.process_time(), PathCondition()
    for step in obligation.path.steps():
        path = PathCondition(path, step.fact, step.is_branch, step.iteration)
    easier, goal = obligation.easier, obligation.goal
    if (easier and path.proves(easier)) or all(path.proves(part) for part in conjuncts(goal)):
        found = PROVED
    elif not easier or (found := decide(path, easier, Effort.ROUGH)) is not PROVED:
        found = decide(path, goal)
    answer = "unsat" if found is PROVED else "unknown" if found is UNKNOWN else "sat"
    return Timing(min(time.process_time() - start, CAP), answer)


def _sample(case: Case, numbers: list[int]) -> list[Sampled]:
    def measure() -> list[Sampled]:
        obligations, sampled = _obligations(case), []
        _solve("QF_NIA", "")
        for each in (obligations[number] for number in numbers):
            ours, formulas = _ladder(each), [*each.path.facts(), ~each.goal]
            scripts = {"QF_NIA": Script().require(formulas).text(), "QF_BV": bit_vector_script(formulas)}
            is_exact = not any(isinstance(a, Application) and a.function.compute for a in atoms_in(formulas))
            place = f"{os.path.relpath(case[0].path)}, {each.kind} at line {each.site.user_frames()[0].line}"
            sampled.append(Sampled(place, ours, scripts, is_exact))
        return sampled

    found = isolated(measure, 20 * CAP)
    if isinstance(found, str):
        raise RuntimeError(f"{case[0].path}: {found}")
    return found


def _solve(logic: str, script: str) -> Timing:
    start, solver = time.process_time(), z3.SolverFor(logic)
    solver.from_string(script)
    answer = str(solver.check())
    return Timing(time.process_time() - start, answer)


def _plain_z3(logic: str, script: str) -> Timing:
    def solve() -> Timing:
        _solve(logic, "")  # Z3's start is not counted
        return _solve(logic, script)

    found = isolated(solve, CAP)
    if isinstance(found, str) and not found.startswith("no answer"):
        raise RuntimeError(found)
    return Timing(CAP, "unknown") if isinstance(found, str) else found


def deciding_rows(cases: Sequence[Case], as_integers: int, as_bit_vectors: int) -> Iterator[Row]:
    with ProcessPoolExecutor() as pool:
        every = [
            (case, number) for case, count in enumerate(pool.map(_count, cases)) for number in range(count)
        ]
        chosen, by_case = Random(0).sample(every, min(as_integers, len(every))), defaultdict(list)
        for case, number in chosen:
            by_case[case].append(number)
        measured = pool.map(_sample, [cases[case] for case in by_case], by_case.values())
        found = {
            (case, number): each
            for (case, numbers), sampled in zip(by_case.items(), measured, strict=True)
            for number, each in zip(numbers, sampled, strict=True)
        }
        sample = [found[key] for key in chosen]
        for each in sorted(sample, key=lambda each: -each.ours.seconds)[:5]:
            print(f"slow: {each.ours.seconds:.3f} s, {each.ours.answer}, {each.place}", flush=True)
        for name, logic, part in (
            ("bit-vectors", "QF_BV", sample[:as_bit_vectors]),
            ("integers", "QF_NIA", sample),
        ):
            theirs = list(pool.map(partial(_plain_z3, logic), [each.scripts[logic] for each in part]))
            yield _row(
                f"Deciding {len(part)} of {len(every)} obligations, against Z3 over {name}",
                part,
                theirs,
            )


def _row(measure: str, sample: list[Sampled], theirs: list[Timing]) -> Row:
    for each, other in zip(sample, theirs, strict=True):
        if {each.ours.answer, other.answer} == {"sat", "unsat"} and (
            each.is_exact or other.answer == "unsat"
        ):
            raise RuntimeError(f"Z3 says {other.answer} and the ladder does not: {each.place}")
    sides = [each.ours for each in sample], theirs
    own, plain = (sum(each.seconds for each in side) for side in sides)
    undecided = [sum(each.answer == "unknown" for each in side) for side in sides]
    measured = f"{own:.2f} s with {undecided[0]} undecided; Z3 {plain:.1f} s with {undecided[1]} undecided"
    return Row(measure, measured, f"{plain / own:.1f} times faster")
