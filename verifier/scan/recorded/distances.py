"""Says how far each finding lies from the recorded calls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import isqrt, prod

from verifier.decide.ladder import problem_at
from verifier.entry.run import Run
from verifier.results import Finding, Result
from verifier.scan import tuning
from verifier.scan.causes import obligation_of, shows
from verifier.terms.formulas import within
from verifier.terms.traversal import Model
from verifier.witness.findings import witness_of

Sizes = Mapping[str, int]
_PRECISION = 50  # the search ends within one part in so many


def with_distances(run: Run, result: Result, seen: Sequence[Sizes]) -> Result:
    findings = [_with_distance(run, each, seen) for each in result.findings] if seen else result.findings
    return replace(result, findings=tuple(sorted(findings, key=lambda each: each.distance or 0)))


def _with_distance(run: Run, finding: Finding, seen: Sequence[Sizes]) -> Finding:
    largest = {name: max(1, *(abs(each[name]) for each in seen)) for name in seen[0]}

    def furthest(witness: Sizes) -> tuple[float, str]:
        return max(((abs(witness[name]) / most, name) for name, most in largest.items()), default=(0.0, ""))

    grown = _grown(run, finding, max(seen, key=lambda each: prod(each.values())))
    nearest = min([*grown, *filter(None, [finding.typical]), finding.witness], key=furthest)
    distance, size = furthest(nearest)
    name = run.domain.spec.names.get(size, size) if size[-1:].isdigit() else size
    times = f"{distance:.2g}" if distance < 10 else f"{distance:,.0f}"
    text = (
        f"fails at {times} times the largest {name} seen" if distance > 1 else "fails within the sizes seen"
    )
    typical = None if nearest == finding.witness else nearest
    return replace(finding, typical=typical, distance=distance, recorded=text)


def _grown(run: Run, finding: Finding, call: Sizes) -> Iterator[Sizes]:
    """Witnesses that differ from a call in one size, which is about as small as it can be."""
    if (obligation := obligation_of(run, finding)) is None:
        return
    sizes, failing = run.domain.sizes, problem_at(obligation.path, ~obligation.goal)
    for name in call:
        pinned = {sizes[other]: value for other, value in call.items() if other != name}
        low, high, best = max(call[name], 1), sizes[name].range[1], None
        while low <= high:
            top = isqrt(low * high) if best else high
            problem = failing.restricted(within(low, sizes[name].poly, top))
            model = problem.probe(6, pinned) or problem.solve(tuning.TYPICAL_EFFORT, pinned=pinned)
            if isinstance(model, Model) and shows(run, obligation, model, finding):
                best = witness_of(run, model)
                high = best[name] - 1 - best[name] // _PRECISION
            else:
                low = top + 1
        yield from filter(None, [best])
