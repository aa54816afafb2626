"""Traces a copy of a table of integers, as `cpu()` makes or shared memory stages, back to the caller's."""

from verifier.entry.run import Run
from verifier.scan.unwrapped import Unwrapped
from verifier.terms.atoms import Application, Nature
from verifier.terms.polynomial import Poly
from verifier.trace.regions import Region, Storage
from verifier.trace.values import Int, contents_in

_COPIES = (Storage.WORKSPACE, Storage.SHARED)


def copied_tables(run: Run) -> dict[Region, str]:
    """The allocations in which every store is of an element of one operand, with its name."""
    readers = {
        elements.readers.get(elements.size): name
        for name, buffer in run.domain.buffers.items()
        if (elements := buffer.region.elements) and elements.is_integer
    }
    sources: dict[Region, set[str | None]] = {}
    for store in (x for x in run.trace.accesses if x.is_write and x.region.storage in _COPIES):
        load = Unwrapped(()).poly(store.value.ideal).atom if isinstance(store.value, Int) else None
        source = None
        if isinstance(load, Application):
            earlier = run.trace.loads.get(load.function)
            source = _only(sources.get(earlier.region, set())) if earlier else readers.get(load.function)
        sources.setdefault(store.region, set()).add(source)
    return {region: name for region, names in sources.items() if (name := _only(names))}


def holders_of_contents(run: Run) -> set[Region]:
    """The allocations in which some store is of what a buffer holds, changed or not."""
    stores = (x for x in run.trace.accesses if x.is_write and x.region.storage in _COPIES)
    return {x.region for x in stores if isinstance(x.value, Int) and _is_from_a_buffer(x.value.term)}


def _is_from_a_buffer(term: Poly) -> bool:
    return any(each.function.nature is Nature.INPUT for each in contents_in(term))


def _only(names: set[str | None]) -> str | None:
    return next(iter(names)) if len(names) == 1 else None
