"""Obligations for wrapped values that go through memory which threads share, and are then used."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.checks.loaded_values import Stores, losses_on
from verifier.decide.path import PathCondition, branches
from verifier.results import Kind
from verifier.terms.formulas import within
from verifier.terms.traversal import Term
from verifier.trace.records import Dispatch, Explain, Fault, Obligation
from verifier.trace.sites import Site
from verifier.trace.trace import Trace
from verifier.trace.values import Int, Packed, WrapSite

_OUTPUT = "an output"
_USES = {Kind.OUT_OF_BOUNDS: "an address", Kind.DIV_ZERO: "a divisor", Kind.LAUNCH: "a launch parameter"}
_USES[Kind.ASSERTION] = "a condition"


def stored_wraps(trace: Trace, stores: Stores) -> Iterator[Obligation]:
    if not any(access.is_write and losses_on(access) for access in trace.accesses):
        return
    hashes = (each for each in trace.accesses if isinstance(each.value, Int) and each.value.is_hashed)
    meant = {origin for store in hashes for origin, _ in losses_on(store)}  # in an output, not in an address
    yield from _copied_out(trace, meant)
    seen = set()
    for path, formula, site, dispatch, use in _uses(trace):
        for load in stores.loads_in([formula]):
            for origin, is_exact in stores.lossy_origins(load):
                if (origin, site.location, load) not in seen and not (use == _OUTPUT and origin in meant):
                    seen.add((origin, site.location, load))
                    yield Obligation(origin.kind, site, path, is_exact, _fault(origin, use), None, dispatch)


def _copied_out(trace: Trace, meant: set[WrapSite]) -> Iterator[Obligation]:
    """For the stores whose bytes the host then copies to an output."""
    for copy in trace.accesses:
        source = copy.copy_of
        if source is None or not copy.region.is_output or copy.variables:
            continue
        for store in trace.accesses:
            if store.region is source.region and store.order < source.order:
                path = store.path.branch(branches(copy.path.steps(copy.path.common_ancestor(store.path))))
                is_copied = within(source.offset, store.offset, source.offset + source.width - store.width)
                for origin, is_fine in (each for each in losses_on(store) if each[0] not in meant):
                    fault = _fault(origin, _OUTPUT)
                    goal = is_fine | ~is_copied
                    yield Obligation(origin.kind, copy.site, path, goal, fault, None, store.dispatch)


def _fault(origin: WrapSite, use: str) -> Explain:
    message = f"a value that is not the unbounded one is stored, loaded and used as {use}"
    return lambda _: Fault(message, kind=origin.kind, site=origin.site)


def _uses(trace: Trace) -> Iterator[tuple[PathCondition, Term, Site, Dispatch | None, str]]:
    for store in (each for each in trace.accesses if each.is_write and each.region.is_output):
        value = store.operand if store.atomic else store.value
        for part in (piece for *_, piece in value.pieces) if isinstance(value, Packed) else (value,):
            if isinstance(part, Int) and not part.is_hashed:
                yield store.path, part.term, store.site, store.dispatch, _OUTPUT
    followed = set[PathCondition]()
    for each in trace.obligations:
        if each.kind in _USES:
            yield each.path, each.goal, each.site, each.dispatch, _USES[each.kind]
        rounds = (step for iteration in each.path.iterations() for step in iteration.steps)
        for step in (*each.path.steps(), *rounds):
            if step.is_branch and step.parent and step not in followed:
                followed.add(step)
                yield step.parent, step.fact, each.site, each.dispatch, "a condition"
