"""Names the one thread whose store can reach the bytes of a load."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from verifier.terms.atoms import divide
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.terms.traversal import Substitution, contained
from verifier.trace.records import Access


class Writer(NamedTuple):
    thread: Mapping[Atom, Poly]  # its indices
    iteration: Mapping[Atom, Poly]  # of a loop that is around the store alone
    start: int  # of the loaded bytes, in the store


def rivals(accesses: Sequence[Access], load: Access) -> Iterator[tuple[Access, Writer | None]]:
    """The stores that may reach the load's bytes, latest first. Each has its writer, if that is known."""
    for store in reversed(accesses):
        if store.dispatch is not load.dispatch:
            break
        if store.is_write and store.region is load.region and store.may_overlap(load):
            writer = _writer(store, load)
            if writer is None or -load.width.offset < writer.start < store.width.offset:
                yield store, writer


def common_variables(a: Access, b: Access) -> int:
    """The thread's, and the counters of the loops around both."""
    return len({*a.variables} & {*b.variables})


def _writer(store: Access, load: Access) -> Writer | None:
    """As in `if (threadIdx.x == 0) s = v`, `s[threadIdx.x] = v`, or the latter in a block-stride loop."""
    dispatch, width = store.dispatch, store.width.value
    assert dispatch and dispatch.thread_index
    sizes = {x.atom: size for x, size in zip(dispatch.thread_index, dispatch.block, strict=True) if x.atom}
    least = {each: constant(store.path.range(each.poly)[0]) for each in sizes}
    pinned = {each: low for each, low in least.items() if store.path.proves(at_most(each.poly, low))}
    free, counters = [x for x in sizes if x not in pinned], store.variables[common_variables(store, load) :]
    if width is None or not len(counters) <= len(free) <= 1:
        return None
    base, stride = Substitution(pinned).poly(store.offset), 0
    for index in free:
        stride = base.split(index.id)[0].offset
        base -= (index.poly + sum(each * sizes[index] for each in counters)) * stride
    uniform = {x.atom for x in (*dispatch.host_variables, *(dispatch.block_index or ()))}
    if not contained(base).isdisjoint({each.atom for each in store.variables} - uniform):
        return None
    distance = load.offset - base
    if not free:
        return None if distance.value is None else Writer(pinned, {}, distance.value)
    start = distance.offset % max(stride, 1)
    if stride < max(width, start + load.width.offset):
        return None
    if (number := (distance - start).exact_quotient(constant(stride))) is None:
        return None
    iteration = {each.atom: divide(number, sizes[free[0]]) for each in counters if each.atom}
    return Writer(pinned | {free[0]: number - sum(iteration.values()) * sizes[free[0]]}, iteration, start)
