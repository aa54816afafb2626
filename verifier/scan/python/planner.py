"""Infers the spec of one wrapper."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from verifier.engine.instances import Progress
from verifier.entry.builds import python_program
from verifier.entry.run import Run, RunOptions, run_program
from verifier.frontend.triton.observations import Observations
from verifier.results import Undecided, Verdict
from verifier.scan.draft import Draft, loaded
from verifier.scan.entries import Entry
from verifier.scan.plan import Inferred, Plan
from verifier.scan.planner import with_needs
from verifier.scan.python.guesses import Guesser
from verifier.scan.python.other_calls import (
    add_dtype_needs,
    add_guessed_needs,
    add_supposed_needs,
    add_unvaried_needs,
)
from verifier.scan.python.results import add_results, count_text
from verifier.scan.python.sources import Sources
from verifier.spec import Spec, instances
from verifier.terms.arena import arena
from verifier.terms.atoms import Application
from verifier.terms.formulas import Comparison, comparisons_in


@arena()
def plan_of(entry: Entry, memory: int, report: Progress) -> tuple[Plan, tuple[Path, ...]]:
    entry.reject_a_method()
    planner, plan = WrapperPlanner(entry), Plan(entry.label, {}, Verdict.UNKNOWN)
    report("finding ranks and dtypes", None)
    draft, seen = planner.guessed()
    if not seen.launching:
        place, why = seen.problem or (entry.place, "it returns first")
        reason = f"no arguments were found that lead to a launch; the nearest are {why}"
        stop = Undecided(place.file, place.line, place.column, reason, function=place.function)
        return replace(plan, undecided=(stop,)), planner.read
    report("inferring needs", None)
    planner.add_results(draft := planner.bounded(draft))
    return replace(plan, specs=(Inferred.of(draft, memory),)), planner.read


class WrapperPlanner:
    def __init__(self, entry: Entry) -> None:
        self._entry, self._built = entry, entry.spec
        self.read: tuple[Path, ...] = ()
        self._sources, name = Sources(self._built.include), re.sub(r"\.backward$", ".forward", entry.name)
        self.function = self._sources.module(self._built.source).functions[name]  # that has the parameters

    def _spec(self, draft: Draft) -> Spec:
        return loaded(self._built, draft.body(None))

    def _probe(self, draft: Draft, denied: str = "") -> Observations:
        spec, asked = self._spec(draft), Observations(is_probe=True, denied=denied)
        lowered = python_program(spec, instances(spec)[0], asked).lowered
        self.read = lowered.dependencies
        return lowered.observations

    def guessed(self) -> tuple[Draft, Observations]:
        draft, seen = Guesser(self.function, self._sources, self._probe).best()
        while seen.launching and _line_up(draft, seen):
            seen = self._probe(draft)
        if seen.launching:
            add_guessed_needs(draft, seen, self.function, self._probe)
            add_unvaried_needs(draft, self.function)
            add_supposed_needs(draft, self.function)
        return draft, seen

    def bounded(self, draft: Draft) -> Draft:
        """Where no need bounds a tensor, try whether it is meant to have the shape of an earlier one."""
        first, alike = self.completed(deepcopy(draft)), deepcopy(draft)
        models = [each for each in alike.operands.values() if each.name not in first.unbounded]
        for operand in (each for each in alike.operands.values() if each.name in first.unbounded):
            others = [x for x in models if len(x.shape) == len(operand.shape)] or models
            if others and not others[0].optional:
                condition = f"{operand.name}.shape == {others[0].name}.shape"
                alike.add_need(condition, self.function.place, condition, operand)
                operand.shape = list(others[0].shape)
        used = {size for each in alike.operands.values() for size in each.shape}
        if used == set(alike.free):
            return first
        alike.free, alike.positive = ([x for x in alike.free if x in used] for _ in range(2))
        second = self.completed(alike) if self._probe(alike).launching else first
        return second if len(second.unbounded) < len(first.unbounded) else first

    def add_results(self, draft: Draft) -> None:
        spec, asked = self._spec(draft), Observations(is_narrow=True, spell=count_text)
        seen = python_program(spec, instances(spec)[0], asked).lowered.observations
        add_results(draft, seen, {each.arg for each in self.function.parameters})

    def completed(self, draft: Draft) -> Draft:
        spec = self._spec(draft)
        program = python_program(spec, instance := instances(spec)[0], Observations(is_narrow=True))
        self.read = program.dependencies
        _note_uses(draft, program.lowered.observations)
        run = run_program(spec, instance, program, RunOptions(unsized=True))
        with_needs(draft, run)
        _allow_markers(draft, run)
        return draft


def _line_up(draft: Draft, seen: Observations) -> bool:
    """Take two sizes that PyTorch broadcasts against each other to be equal."""
    for a, b, place in seen.paired:
        if a in draft.free and b in draft.free:
            kept, gone = sorted((a, b), key=draft.free.index)
            owner = next(each for each in draft.operands.values() if gone in each.shape)
            condition = f"{draft.names[gone]} == {draft.names[kept]}"
            draft.add_need(condition, place, condition, owner)
            for operand in draft.operands.values():
                operand.shape = [kept if each == gone else each for each in operand.shape]
            draft.free.remove(gone)
            draft.positive.remove(gone)
            return True
    return False


def _note_uses(draft: Draft, seen: Observations) -> None:
    for text, (place, check) in seen.supposed.items():
        draft.add_need(text, place, check)
    if seen.dtype_test:
        add_dtype_needs(draft, seen.dtype_test)
    shared = [size for operand in draft.operands.values() for size in operand.shape]
    for name, operand in draft.operands.items():
        is_seen = [
            size in seen.used or shared.count(size) > 1 or size not in draft.free for size in operand.shape
        ]
        operand.asked |= {axis for axis, each in enumerate(is_seen) if each}
        if (
            len(operand.shape) == 1
            and operand.shape[0] in draft.free
            and not operand.values
            and not seen.shaped[tuple(operand.shape)]
            and shared.count(operand.shape[0]) == 1
        ):
            operand.is_flat, draft.names[operand.shape[0]] = True, operand.method("numel()")
        if name in seen.passed and name not in seen.checked and not operand.pitches and operand.order is None:
            draft.add_need(
                f"{name} is contiguous", seen.passed[name], operand.method("is_contiguous()"), operand
            )


def _allow_markers(draft: Draft, run: Run) -> None:
    """A kernel that tests an index for one value, such as -100, takes that value too."""
    facts = {step.fact for access in run.trace.accesses for step in access.path.steps() if step.is_branch}
    for name, operand in draft.operands.items():
        markers = sorted(_markers(name, [part for fact in facts for part in comparisons_in(fact)]))
        if operand.values and markers:
            before, extra = operand.values, "".join(f" or value == {each}" for each in markers)
            operand.values = before + extra
            draft.needs = [
                replace(each, text=each.text + extra, check="")
                if each.text.startswith(f"each value in {name} ")
                else each
                for each in draft.needs
            ]


def _markers(tensor: str, tests: Sequence[Comparison]) -> set[int]:
    found = set()
    for test in tests:
        atom = test.varying.atom if test.relation == "!=" else None
        if isinstance(atom, Application) and atom.function.name == tensor and test.poly.offset > 1:
            found.add(-test.poly.offset)
    return found
