"""Obligations for wrapped values that go through memory which threads share, and are then used."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.checks.loaded_values import Stores, losses_on
from verifier.decide.path import PathCondition
from verifier.results import Kind
from verifier.terms.formulas import Formula
from verifier.trace.records import Dispatch, Explain, Fault, Obligation
from verifier.trace.sites import Site
from verifier.trace.trace import Trace

_USES = {Kind.OUT_OF_BOUNDS: "an address", Kind.DIV_ZERO: "a divisor", Kind.LAUNCH: "a launch parameter"}
_USES[Kind.ASSERTION] = "a condition"


def stored_wraps(trace: Trace, stores: Stores) -> Iterator[Obligation]:
    if not any(access.is_write and losses_on(access) for access in trace.accesses):
        return
    seen = set()
    for path, formula, site, dispatch, use in _uses(trace):
        for load in stores.loads_in([formula]):
            for origin, is_exact in stores.lossy_origins(load):
                if (origin, site.location, load) not in seen:
                    seen.add((origin, site.location, load))
                    message = f"a value that is not the unbounded one is stored, loaded and used as {use}"
                    fault = Fault(message, kind=origin.kind, site=origin.site)
                    yield Obligation(origin.kind, site, path, is_exact, _always(fault), None, dispatch)


def _always(fault: Fault) -> Explain:
    return lambda _: fault


def _uses(trace: Trace) -> Iterator[tuple[PathCondition, Formula, Site, Dispatch | None, str]]:
    followed = set[PathCondition]()
    for each in trace.obligations:
        if each.kind in _USES:
            yield each.path, each.goal, each.site, each.dispatch, _USES[each.kind]
        rounds = (step for iteration in each.path.iterations() for step in iteration.steps)
        for step in (*each.path.steps(), *rounds):
            if step.is_branch and step.parent and step not in followed:
                followed.add(step)
                yield step.parent, step.fact, each.site, each.dispatch, "a condition"
