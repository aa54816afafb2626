"""Infers the specs of an entry from its recorded calls."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from verifier.engine.instances import Progress
from verifier.entry.probe import probe
from verifier.entry.run import RunOptions, run_program
from verifier.errors import InputError
from verifier.frontend.torch.parameters import Role
from verifier.record.log import DtypeSeen, ObjectSeen, TensorSeen
from verifier.results import Verdict
from verifier.scan import tuning
from verifier.scan.allocations import RESULT_UNSEEN, add_results
from verifier.scan.draft import Draft, Operand, loaded
from verifier.scan.entries import Entry
from verifier.scan.interface import Form, Interface
from verifier.scan.plan import Inferred, Plan
from verifier.scan.planner import with_needs
from verifier.scan.programs import program_of
from verifier.scan.python.guesses import CHECK, add_scalar, add_size
from verifier.scan.python.planner import WrapperPlanner
from verifier.scan.python.sources import Function
from verifier.scan.recorded.generalising import Arguments, Generaliser, groups_of, label_of
from verifier.scan.suppositions import add_assert_need
from verifier.spec import instances
from verifier.spec.python_sources import is_python
from verifier.spec.tensors import ABSENT
from verifier.terms.arena import arena


@arena()
def plan_of(entry: Entry, memory: int, report: Progress) -> tuple[Plan, tuple[Path, ...]]:
    language = _Wrapper(entry) if is_python(entry.units[0].source) else _Operator(entry)
    groups, specs = groups_of([language.named(each.arguments) for each in entry.calls]), list[Inferred]()
    plan = Plan(entry.label, {}, Verdict.UNKNOWN, left_out=max(len(groups) - tuning.MOST_INSTANCES, 0))
    gaps: dict[str, None] = {}
    for group in groups[: tuning.MOST_INSTANCES]:
        report("inferring needs", replace(plan, specs=tuple(specs)))
        draft = language.draft(group)
        draft.label = label_of(group, groups)
        generaliser, flat = Generaliser(draft, entry.place), [dict(_leaves(each)) for each in group]
        generaliser.run(
            {name: [each[name] for each in flat] for name in draft.operands},
            {name: tuple(int(each[name]) for each in flat) for name in draft.scalars if name in flat[0]},
        )
        gaps |= dict.fromkeys(language.complete(draft))
        sizes = [name for name in generaliser.columns if name in (*draft.free, *draft.scalars)]
        seen = [{name: generaliser.columns[name][n] for name in sizes} for n in range(len(group))]
        specs.append(replace(Inferred.of(draft, memory, entry.spec.host_only), seen=tuple(seen)))
    return replace(plan, specs=tuple(specs), gaps=tuple(gaps)), language.read()


def _leaves(arguments: Arguments) -> Iterator[tuple[str, Any]]:
    """With each member of a list under the name that a draft gives it."""
    for name, value in arguments.items():
        members = {f"{name}_{n}": each for n, each in enumerate(value)} if isinstance(value, list) else None
        yield from [(name, value)] if members is None else _leaves(members)


class _Wrapper:
    def __init__(self, entry: Entry) -> None:
        self._planner = WrapperPlanner(entry)
        self._function: Function = self._planner.function

    def complete(self, draft: Draft) -> list[str]:
        self._planner.add_results(self._planner.completed(draft))
        return []

    def read(self) -> tuple[Path, ...]:
        return self._planner.read

    def named(self, arguments: Arguments) -> Arguments:
        names = (each.arg for each in self._function.parameters)
        return {name: arguments[name] for name in names if name in arguments}

    def draft(self, group: Sequence[Arguments]) -> Draft:
        draft, defaults = Draft(check=CHECK), self._function.defaults
        for name, value in group[0].items():
            default = _literal(defaults.get(name))
            if (
                all(type(each[name]) is type(default) and each[name] == default for each in group)
                and name in defaults
            ):
                draft.fixed |= {name: value} if isinstance(value, bool) else {}
            elif isinstance(value, ObjectSeen) and name not in defaults:
                raise InputError(
                    f"'{name}' is a {value.type}; a spec can name a short function that makes one"
                )
            elif isinstance(value, bool) or (
                type(value) is int and _is_option(name, [each[name] for each in group])
            ):
                draft.fixed[name] = value
            elif not isinstance(value, ObjectSeen):
                self._add(draft, name, name, value)
        draft.positive = list(draft.free)
        return draft

    def _add(self, draft: Draft, name: str, spelled: str, value: Any) -> None:
        if isinstance(value, TensorSeen):
            taken, wishes = (
                {x.arg for x in self._function.parameters},
                self._function.size_names(name, len(value.shape)),
            )
            shape = [
                add_size(draft, wish, f"{spelled}.size({axis})", taken) for axis, wish in enumerate(wishes)
            ]
            draft.operands[name] = Operand(name, shape, spelled=f"{spelled}.")
        elif isinstance(value, list):
            members = [f"{name}_{n}" for n in range(len(value))]
            is_tensors = all(isinstance(each, TensorSeen) for each in value)
            if not is_tensors and not all(type(each) is int for each in value):
                raise InputError(f"'{name}' is a list that holds neither tensors nor integers alone")
            draft.objects[name] = {"tensors" if is_tensors else "items": members}
            draft.items += [] if is_tensors else members
            for n, each in enumerate(value):
                draft.names |= {} if is_tensors else {members[n]: f"{name}[{n}]"}
                self._add(draft, members[n], f"{name}[{n}]", each)
        elif type(value) is int:
            add_scalar(draft, name)
        elif isinstance(value, DtypeSeen):
            draft.objects[name] = f"torch.{value.name}"
        else:
            draft.objects[name] = ABSENT if value is None else "float" if isinstance(value, float) else value


def _literal(node: ast.expr | None) -> object:
    try:
        return ast.literal_eval(node) if node else ...
    except ValueError:
        return ...


def _is_option(name: str, values: Sequence[int]) -> bool:
    """An axis, a marker or the size of a tile is no size of the problem."""
    is_named = re.fullmatch(r"dim|axis|(?i:.*(chunk|block|tile).*)|B[A-Z]", name) is not None
    return len(set(values)) == 1 and (values[0] < 0 or is_named)


class _Operator:
    def __init__(self, entry: Entry) -> None:
        self._entry, self._program = entry, program_of(entry, {})
        self._interface = Interface(self._program.signature(entry.name))

    def read(self) -> tuple[Path, ...]:
        return self._program.dependencies

    def named(self, arguments: Arguments) -> Arguments:
        names = enumerate(self._interface.roles)
        return {name: arguments.get(name, arguments.get(str(position))) for position, name in names}

    def draft(self, group: Sequence[Arguments]) -> Draft:
        first = group[0]
        ranks = {name: len(each.shape) for name, each in _leaves(first) if isinstance(each, TensorSeen)}
        words = {
            name: x if isinstance(x, str) else x.name
            for name, x in first.items()
            if isinstance(x, str | DtypeSeen)
        }
        lengths = {name: len(each) for name, each in first.items() if isinstance(each, list)}
        draft = self._interface.draft(Form(ranks, words=words, lengths=lengths))
        for name in [each for each in draft.operands if each not in ranks]:
            if first.get(name) is not None or not draft.operands[name].optional:
                raise InputError(f"the recorded calls give no tensor for '{name}'")
            gone = draft.operands.pop(name).shape
            draft.free = draft.positive = [each for each in draft.free if each not in gone]
            draft.objects[name] = ABSENT
        draft.scalars = {name: x for name, x in draft.scalars.items() if first.get(name, 0) is not None}
        for name in self._interface.named(Role.NUMBER):
            if name in draft.scalars and _is_option(name, [each[name] for each in group]):
                draft.assume = [each for each in draft.assume if name not in each.split()]
                draft.fixed[name] = first[name]
                del draft.scalars[name]
        return draft

    def complete(self, draft: Draft) -> list[str]:
        """Add its needs and results, and return what is left unchecked."""
        spec = loaded(self._entry.spec, draft.body(None))
        program = self._program.for_guessing()
        with_needs(draft, run_program(spec, instances(spec)[0], program, RunOptions(unsized=True)))
        spec = loaded(self._entry.spec, draft.body(None))
        probes = (probe(spec, each, self._program.for_probing()) for each in reversed(instances(spec)))
        found = add_results(draft, probes, self._interface.roles)
        add_assert_need(draft, found.failed_asserts)
        return [RESULT_UNSEEN] * (found.is_cut_short and self._interface.signature.result.kind == "struct")
