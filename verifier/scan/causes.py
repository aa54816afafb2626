"""Makes findings easier to act on: one for each cause, each with a witness of everyday proportions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from verifier.decide.ladder import problem_at
from verifier.decide.problem import Problem
from verifier.entry.run import Run
from verifier.frontend.c_types import float_type_of
from verifier.results import ARITHMETIC_KINDS, Finding, Kind, Place, Result
from verifier.scan import tuning
from verifier.scan.index import plain_name
from verifier.terms.atoms import Variable
from verifier.terms.formulas import within
from verifier.terms.traversal import Model, contained
from verifier.trace.float_bits import float_of_bits
from verifier.trace.records import Obligation
from verifier.witness.collector import finding_size
from verifier.witness.findings import memory_cost, pinned_at, witness_of
from verifier.witness.followers import Followers, are_kin, as_one_cause, place_of
from verifier.witness.validation import objection_to


class _Shown(NamedTuple):
    finding: Finding
    obligation: Obligation | None  # None where only a run of every thread showed it
    model: Model | None


def by_cause(run: Run, result: Result) -> Result:
    """The finding with the smallest sizes leads its cause."""
    followers = Followers(run, [each for each in run.trace.obligations if not each.is_proved])
    causes: list[list[_Shown]] = []
    for shown in (_with_obligation(run, each) for each in sorted(result.findings, key=finding_size)):
        cause = next((each for each in causes if _is_same_cause(followers, each[0], shown)), None)
        if cause is None:
            causes.append([shown])
        else:
            cause.append(shown)
    findings: list[Finding] = []
    for leader, *others in causes:
        beneath = (_with_typical(run, _Shown(each.finding, None, None)) for each in others)
        findings += as_one_cause(run, [_with_typical(run, leader), *beneath])
    return replace(result, findings=tuple(sorted(findings, key=lambda each: not each.ordinary)))


def _model_of(problem: Problem, pinned: Mapping[Variable, int]) -> Model | None:
    found = problem.probe(6, pinned) or problem.solve(tuning.TYPICAL_EFFORT, pinned=pinned)
    return found if isinstance(found, Model) else None


def obligation_of(run: Run, finding: Finding) -> Obligation | None:
    return _with_obligation(run, finding).obligation


def _with_obligation(run: Run, finding: Finding) -> _Shown:
    use = finding.used_at or Place(finding.file, finding.line)
    for obligation in () if finding.earlier_call else run.trace.obligations:
        place = obligation.site.user_frames()[0]
        is_kin = are_kin(obligation.kind, finding.kind)
        if is_kin and not obligation.is_proved and (place.file, place.line) == (use.file, use.line):
            model = _model_of(problem_at(obligation.path, ~obligation.goal), pinned_at(run, finding.witness))
            if model and shows(run, obligation, model, finding):
                return _Shown(finding, obligation, model)
    return _Shown(finding, None, None)


def shows(run: Run, obligation: Obligation, model: Model, finding: Finding) -> bool:
    fault = obligation.explain(model)
    place = (fault.site or obligation.site).user_frames()[0]
    is_there = (place.file, place.line, place.column) == (finding.file, finding.line, finding.column)
    is_same = is_there and (fault.kind or obligation.kind) is finding.kind and fault.rule == finding.rule
    return is_same and objection_to(obligation.path, ~obligation.goal, model, run.trace) is None


def _is_same_cause(followers: Followers, a: _Shown, b: _Shown) -> bool:
    """Faults of one kind at the same sizes: in one function, or anywhere if an integer is too narrow."""
    first, second = a.finding, b.finding
    if place_of(second) in first.related:
        return True
    is_arithmetic = {first.kind, second.kind} <= ARITHMETIC_KINDS
    if not is_arithmetic and (first.kind, first.rule) != (second.kind, second.rule):
        return False
    if is_arithmetic and not _lines_of(first).isdisjoint(_lines_of(second)):
        return True
    if first.kind is Kind.LAUNCH and _launched(first) and _launched(first) == _launched(second):
        return True
    is_near = is_arithmetic or first.function.partition("<")[0] == second.function.partition("<")[0]
    return is_near and any(
        followers.fails_at(one.obligation, other.finding.witness, tuning.TYPICAL_EFFORT)
        if one.obligation
        else first.witness == second.witness
        for one, other in ((b, a), (a, b))[: 2 - _needs_odd_values(first)]
    )


def _launched(finding: Finding) -> tuple[str, str] | None:
    """The launcher and the kernel's template, which the cases of a dispatch share."""
    return (plain_name(finding.function), plain_name(finding.launch.kernel)) if finding.launch else None


def _needs_odd_values(finding: Finding) -> bool:
    """Such a fault comes about at most sizes, so it says nothing that it does at another's."""
    return max(map(abs, finding.witness.values()), default=0) <= tuning.SMALL_WITNESS and (
        finding.kind in ARITHMETIC_KINDS and bool(finding.contents or finding.floats)
    )


def _lines_of(finding: Finding) -> set[tuple[str, int]]:
    return {(each.file, each.line) for each in (place_of(finding), *finding.related)}


def _with_typical(run: Run, shown: _Shown) -> Finding:
    finding, obligation, least = shown
    witness, memory = finding.witness, finding.memory_bytes
    if obligation and least:
        for model in _typical_models(run, obligation, finding):
            witness, memory = witness_of(run, model), model.value(memory_cost(run, obligation.path))
    is_ordinary = any(
        max(map(abs, sizes.values()), default=0) <= tuning.ORDINARY_SIZE and used <= tuning.ORDINARY_BYTES
        for sizes, used in ((witness, memory), (finding.witness, finding.memory_bytes))
    )
    values = (*map(float, finding.floats.values()), *_numbers_in(run, finding))
    is_ordinary &= all(abs(each) <= tuning.ORDINARY_SIZE for each in values)
    return replace(finding, typical=None if witness == finding.witness else witness, ordinary=is_ordinary)


def _numbers_in(run: Run, finding: Finding) -> Iterator[float]:
    for name, contents in finding.contents.items():
        buffer = run.domain.buffers[name]
        if real := buffer.element and float_type_of(buffer.element):
            yield from (float_of_bits(each, real) for each in contents.values())
        elif buffer.region.elements and buffer.region.elements.is_integer:
            yield from contents.values()


def _typical_models(run: Run, obligation: Obligation, finding: Finding) -> Iterator[Model]:
    """Ever more typical ones: first with the largest size as small as may be, then with round numbers."""
    failing = problem_at(obligation.path, ~obligation.goal, *run.domain.bases_at(finding.skews))
    sizes = list(run.domain.sizes.values())
    held = contained(memory_cost(run, obligation.path))  # a stride or a dilation of 4096 is not typical
    dimensions = [each for each in sizes if each in held and each.name in run.domain.spec.positive]
    for cap in tuning.TYPICAL_CAPS:
        problem = failing.restricted(*(within(-cap, each.poly, cap) for each in sizes))
        best = problem.probe(12) or problem.solve(2 * tuning.TYPICAL_EFFORT)
        if not isinstance(best, Model) or not shows(run, obligation, best, finding):
            continue
        yield best
        pinned: dict[Variable, int] = {}
        for size in sorted(sizes, key=lambda each: finding.witness[each.name] <= 1):
            is_dimension = size in dimensions and finding.witness[size.name] >= 1
            budget = max(best.value(memory_cost(run, obligation.path)) * 4, tuning.ORDINARY_BYTES // 8)
            wishes = [each for each in tuning.TYPICAL_SIZES if each <= cap] if is_dimension else []
            wishes += [1] * (finding.witness[size.name] == 0 and size.range[1] > tuning.SMALL_CONSTANT)
            for value in (*wishes, finding.witness[size.name]):
                others = {each: best.value(each.poly) for each in sizes} | {size: value}
                found = problem.probe(3, others) or problem.probe(4, pinned | {size: value})
                if (
                    found
                    and found.value(memory_cost(run, obligation.path)) <= budget
                    and shows(run, obligation, found, finding)
                ):
                    yield (best := found)
                    break
            pinned[size] = best.value(size.poly)
        return
