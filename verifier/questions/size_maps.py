"""Fills the map of accepted, rejected and failing sizes over two parameters."""

from __future__ import annotations

from collections.abc import Mapping

from verifier.decide.outcomes import PROVED
from verifier.engine.instances import Progress
from verifier.engine.sizes import (
    Pinned,
    first_change,
    is_accepted,
    pin,
    reaches,
    rejection_of,
    smallest_working,
)
from verifier.errors import InputError, nearest
from verifier.questions import tuning
from verifier.questions.hazards import Failure, Survey, survey
from verifier.report.size_map import MapAxis, SizeMap, SizeState
from verifier.spec import Instance, Spec
from verifier.terms import arena
from verifier.terms.atoms import Variable
from verifier.terms.traversal import Model
from verifier.witness.findings import witness_of


@arena.arena()
def size_map(
    spec: Spec, instance: Instance, report: Progress, axes: tuple[str, str], held: Mapping[str, int]
) -> SizeMap:
    """The other sizes are as in the first finding, or else small, unless `held` gives them."""
    checked = survey(spec, instance, report)
    run, sizes = checked.run, checked.run.domain.sizes
    for name in (*axes, *held):
        if name not in sizes:
            advice = nearest(name, sizes) or f"; it has {', '.join(sizes) or 'none'}"
            raise InputError(f"'{name}' is no size of {spec.entry}{advice}")
    findings = checked.outcome.findings
    base = {
        **(findings[0].witness if findings else witness_of(run, smallest_working(run) or Model())),
        **held,
    }
    centre, (x, y) = pin(run, base), (sizes[name] for name in axes)
    across, up = _axis(checked, centre, x), _axis(checked, centre, y)
    rows = []
    for number, y_value in enumerate(up.values, start=1):
        report(f"mapping row {number} of {len(up.values)}", None)
        rows.append(tuple(_state(checked, {**centre, x: value, y: y_value}) for value in across.values))
    return SizeMap(across, up, tuple(rows), {name: value for name, value in base.items() if name not in axes})


def _state(checked: Survey, pinned: Pinned) -> SizeState:
    if reaches(checked.run.domain.path, pinned) is PROVED:
        return SizeState.EXCLUDED
    failure = checked.failure_at(pinned)
    if failure is not PROVED:
        return SizeState.FAILING if isinstance(failure, Failure) else SizeState.UNKNOWN
    if is_accepted(checked.run, pinned):
        return SizeState.ACCEPTED
    return SizeState.REJECTED if rejection_of(checked.run, pinned) else SizeState.UNKNOWN


def _axis(checked: Survey, centre: Pinned, variable: Variable) -> MapAxis:
    """The smallest values, those around each edge that is found, and powers of two between them."""
    (low, high), here = variable.range, centre[variable]
    least = min(max(low, 0), here)
    values = {least, least + 1, least + 2, here - 1, here, here + 1}
    for start, direction in ((here, 1), (here, -1), (least, 1)):
        edge: Pinned | None = {**centre, variable: start}
        for _ in range(2):
            if edge:
                state = _state(checked, edge)
                edge = first_change(edge, variable, direction, lambda at: _state(checked, at) is state)  # noqa: B023
            if edge and edge[variable] >= least - 1:
                values |= {edge[variable] - direction, edge[variable]}
    values = {value for value in values if low <= value <= high}
    top = min(high, max(4 * max(values), 1 << 16)).bit_length()
    step = -(-top // max(tuning.VALUES_AN_AXIS - len(values), 4))
    return MapAxis(variable.name, tuple(sorted(values | {1 << power for power in range(step, top, step)})))
