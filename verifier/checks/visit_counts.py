"""Bounds how often an access runs, over all threads and iterations."""

from __future__ import annotations

from verifier.checks import tuning
from verifier.terms.atoms import maximum
from verifier.terms.formulas import Comparison, at_most, conjuncts
from verifier.terms.polynomial import ONE, ZERO, Poly
from verifier.terms.traversal import contained
from verifier.trace.records import Access
from verifier.trace.regions import Storage


def most_visits(access: Access) -> Poly | None:
    """A polynomial in the sizes, or None. For shared memory, the visits of one block."""
    dispatch, extents = access.dispatch, dict[Poly, Poly]()
    variables = list(access.variables)
    if dispatch and dispatch.block_index and dispatch.thread_index:
        extents = dict(
            zip(
                (*dispatch.block_index, *dispatch.thread_index),
                (*dispatch.grid, *dispatch.block),
                strict=True,
            )
        )
        if access.region.storage is Storage.SHARED:
            variables = [
                each for each in variables if each not in (*dispatch.host_variables, *dispatch.block_index)
            ]
    tests = [part for step in access.path.steps() if step.is_branch for part in conjuncts(step.fact)]
    bounded = [
        found
        for test in tests
        if isinstance(test, Comparison) and (found := _numbered(access, test, variables, extents))
    ]
    total = ONE
    for group, count in sorted(bounded, key=lambda each: -len(each[0])):
        if all(each in variables for each in group):
            variables, total = [each for each in variables if each not in group], total * count
    for variable in variables:
        most = access.path.range(variable)[1] + 1
        if most > tuning.MAX_COUNTED_ITERATIONS:
            return None
        total *= most
    return total


def _numbered(
    access: Access, test: Comparison, variables: list[Poly], extents: dict[Poly, Poly]
) -> tuple[list[Poly], Poly] | None:
    """A test such as `block * size + thread < n` gives each visitor its own number below n."""
    rest, weights = test.poly, {}
    for variable in variables:
        weight, degree, remaining = rest.split(variable.top)
        if degree == 1:
            weights[variable], rest = -weight, remaining
    moving = {each.atom for each in access.variables}
    if (
        test.relation != ">="
        or not weights
        or any(contained(each) & moving for each in (rest, *weights.values()))
    ):
        return None
    waiting, reach = dict(weights), ZERO
    while waiting:
        fitting = [v for v, weight in waiting.items() if access.path.proves(at_most(reach + 1, weight))]
        lowest = [
            v
            for v in fitting
            if all(access.path.proves(at_most(waiting[v], other)) for other in waiting.values())
        ]
        digit = next((v for v in lowest if v in extents or len(waiting) == 1), None)
        if digit is None:
            return None
        reach += waiting.pop(digit) * (extents.get(digit, ONE) - 1)
    if any(contained(extents[v]) & moving for v in weights if v in extents):
        return None
    host = access.dispatch.path if access.dispatch else access.path
    return list(weights), rest + 1 if host.proves(at_most(0, rest + 1)) else maximum(rest + 1, 0)
