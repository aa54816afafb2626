"""What a verdict rests on that no code enforces: the alignment of buffers, and the spec's assumptions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from verifier.decide.ladder import problem_at
from verifier.decide.path import PathCondition
from verifier.engine import tuning
from verifier.entry.run import Run, rerun_within
from verifier.entry.tensor_calls import TensorSignature
from verifier.errors import InputError
from verifier.results import Need, Place
from verifier.spec import Expression, Spec
from verifier.spec.check_macro import check_macro
from verifier.spec.fold import names_in
from verifier.spec.python_sources import is_python
from verifier.spec.tensor_lowering import IMPLIED
from verifier.terms.formulas import Formula
from verifier.terms.traversal import Model
from verifier.trace.regions import Elements
from verifier.trace.sites import Site

_IN_CPP = {"and": "&&", "or": "||"}
_SUM = r"\s*[\w.]+(?:\s*[-+*%]\s*[\w.]+)*\s*"
_PLAIN_CONDITION = re.compile(rf"{_SUM}(?:[<>]=?|[=!]=){_SUM}")


def alignment_needs(run: Run, trusts_tests: bool = True) -> Iterator[Need]:
    """With `trusts_tests`, code that turns a pointer into a number is taken to test it."""
    spec = run.domain.spec
    for name, buffer in () if is_python(spec.source) else run.domain.buffers.items():
        elements, tensor = buffer.region.elements, spec.tensors.get(name)
        is_given = not (tensor and tensor.allocation)
        is_tested = trusts_tests and buffer.region.is_address_taken
        if elements and elements.strictest_use and is_given and not is_tested:
            align, site = elements.strictest_use
            check = _statement(spec, _is_aligned(run, name, align))
            yield _need(f"{name} is aligned to {align} bytes", site.user_frames()[0], check)
        if elements and (use := _pointee_use(run, elements, trusts_tests)):
            align, site = use
            text = f"each buffer that {name} points to is aligned to {align} bytes"
            yield _need(text, site.user_frames()[0], "")


def _pointee_use(run: Run, table: Elements, trusts_tests: bool) -> tuple[int, Site] | None:
    """Code that turns such a pointer into a number may rely on all of the alignment that it is given."""
    for each in run.trace.accesses if table.pointee else ():
        if each.region.table is table and each.region.is_address_taken:
            return None if trusts_tests else (each.region.align, each.site)
    return table.pointee_use


def _is_aligned(run: Run, name: str, align: int) -> str:
    entry, tensor = run.domain.entry, run.domain.spec.tensors.get(name)
    arguments = entry.arguments if isinstance(entry, TensorSignature) else ()
    if any(each.parameter.name == name and each.taken.is_optional for each in arguments):
        absent, pointer = f"!{name} || ", f"{name}->data_ptr()"
    elif tensor:
        absent, pointer = f"!{name}.defined() || " * bool(tensor.optional), f"{name}.data_ptr()"
    else:
        absent, pointer = "", name
    return f"{absent}reinterpret_cast<uintptr_t>({pointer}) % {align} == 0"


def assumption_needs(run: Run) -> Iterator[Need]:
    """Each `assume` without which something can fail, at a size that the code does not reject."""
    spec = run.domain.spec
    stated = [each for each in spec.assume if each.key != IMPLIED]
    if not stated or spec.instances:
        return
    loose = None
    with suppress(InputError):  # an exponent may need its bound
        loose = rerun_within(run, replace(spec, assume=tuple(x for x in spec.assume if x not in stated)))
    for assumption in stated:
        place = _relying_place(loose, assumption, stated) if loose else run.domain.entry.place
        if place:
            yield _need(assumption.text, place, _check_for(spec, assumption, run))


def _relying_place(loose: Run, assumption: Expression, stated: Sequence[Expression]) -> Place | None:
    translator = loose.domain.translator()
    broken = [translator.condition(x) if x is not assumption else ~translator.condition(x) for x in stated]

    def is_met(path: PathCondition, *more: Formula) -> bool:
        problem = problem_at(path, *broken, *more)
        return isinstance(problem.probe(tuning.NEED_PROBES) or problem.solve(tuning.NEED_EFFORT), Model)

    unproved = {(each.kind, each.site.place): each for each in loose.trace.obligations if not each.is_proved}
    for obligation in list(unproved.values())[: tuning.MOST_OBLIGATIONS_FOR_A_NEED]:
        if is_met(obligation.path, ~obligation.goal):
            return obligation.site.user_frames()[0]
    owed = [each.region for each in loose.domain.buffers.values() if each.declaration.owed]
    site = next((each.site for each in loose.trace.accesses if each.region in owed), None)
    return site.user_frames()[0] if site and loose.accepted and is_met(loose.accepted) else None


def _check_for(spec: Spec, assumption: Expression, run: Run) -> str:
    """Only where C++ reads the text as a spec does."""
    parameters = {each.name for each in run.domain.entry.parameters}
    parts = re.split(r"\b(and|or)\b", assumption.text)
    is_plain = all(each in _IN_CPP or _PLAIN_CONDITION.fullmatch(each) for each in parts)
    if not is_plain or is_python(spec.source) or not set(names_in(assumption.tree)) <= parameters:
        return ""
    return _statement(spec, "".join(_IN_CPP.get(each, each) for each in parts))


def _need(text: str, place: Place, check: str) -> Need:
    return Need(text, place.file, place.line, place.column, check)


def _statement(spec: Spec, condition: str) -> str:
    return f"{check_macro(spec.source) if spec.tensors else 'assert'}({condition});"
