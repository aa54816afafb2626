"""Joins the results of the types in one list of instances, so that a cause that they share is told once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from verifier.entry.instance_lists import chosen
from verifier.results import Finding, Result, Undecided, Verdict
from verifier.spec import Spec
from verifier.spec.model import INSTANCE

Progress = Callable[[str, Result | None], None]
_Item = TypeVar("_Item", Finding, Undecided)


def narrowed(spec: Spec, number: int) -> Spec:
    return replace(spec, fixed={**spec.fixed, INSTANCE: number})


def label(spec: Spec) -> str:
    return f"{INSTANCE}-{spec.fixed[INSTANCE]}" if spec.instances else ""


def _spans(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number - runs[-1][1] <= 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    text = ", ".join(str(low) if low == high else f"{low} to {high}" for low, high in runs)
    return f"instance{'' if text.isdigit() else 's'} {text}"


def _by_cause(
    items: Mapping[int, Iterable[_Item]], rank: Callable[[_Item], int], by_stack: bool = False
) -> list[tuple[_Item, str]]:
    groups: dict[Hashable, list[tuple[int, _Item]]] = {}
    for number, found in items.items():
        for item in found:
            cause = item.kind, item.file, item.line, item.column, getattr(item, "rule", "")
            stack = item.stack if by_stack and isinstance(item, Finding) else ()
            callers = tuple((each.file, each.line, each.column) for each in stack)
            groups.setdefault((cause, callers), []).append((number, item))
    return [
        (min((item for _, item in group), key=rank), _spans(number for number, _ in group))
        for group in groups.values()
    ]


def joined(spec: Spec, results: Mapping[int, Result], count: int, by_stack: bool) -> Result:
    """`results` has those decided so far, by position. `by_stack` keeps call stacks apart."""
    every = list(results.values())
    findings = [
        replace(each, message=f"{each.message} ({where} of {count})")
        for each, where in _by_cause(
            {n: r.findings for n, r in results.items()}, lambda each: each.memory_bytes, by_stack
        )
    ]
    undecided, not_judged = (
        [
            replace(each, reason=f"{each.reason} ({where} of {count})")
            for each, where in _by_cause(places, lambda _: 0)
        ]
        for places in (
            {n: r.undecided for n, r in results.items()},
            {n: r.not_judged for n, r in results.items()},
        )
    )
    vacuous = [number for number, each in results.items() if each.verdict is Verdict.VACUOUS]
    limits = [limit for each in every for limit in each.limits]
    if vacuous and len(vacuous) < len(every):
        limits.append(f"no size is accepted by {_spans(vacuous)}, so nothing is proved of them")
    verdict = Verdict.VACUOUS if vacuous else Verdict.PROVED
    fixing = {f"{INSTANCE} is {number}" for number in results}
    assumptions = [f"the instances are the {count} types of {spec.instances}"]
    assumptions += [
        line for each in every for line in each.assumptions if INSTANCE in spec.fixed or line not in fixing
    ]
    return replace(
        every[0],
        verdict=Verdict.REFUTED if findings else Verdict.UNKNOWN if undecided else verdict,
        findings=tuple(sorted(findings, key=lambda each: each.memory_bytes)),
        undecided=tuple(undecided),
        not_judged=tuple(not_judged),
        needs=tuple({need.text: need for each in every for need in each.needs}.values()),
        assumptions=tuple(dict.fromkeys(assumptions)),
        limits=tuple(dict.fromkeys(limits)),
        proved=dict(sum((Counter(each.proved) for each in every), Counter())),
        kernels=tuple(dict.fromkeys(kernel for each in every for kernel in each.kernels)),
        accepted=next((each.accepted for each in every if each.accepted), None),
    )


def verify_each(
    spec: Spec, count: int, verify: Callable[[Spec, Progress], Result], report: Progress, by_stack: bool
) -> Result:
    results: dict[int, Result] = {}
    for number in chosen(spec, count):

        def tell(status: str, partial: Result | None, number: int = number) -> None:
            so_far = joined(spec, results | {number: partial}, count, by_stack) if partial else None
            report(f"instance {number} of {count}: {status}", so_far)

        results[number] = verify(narrowed(spec, number), tell)
    return joined(spec, results, count, by_stack)
