"""Reads exactly from small allocations that only the host has written: tables of pointers, and numbers.

Any other load from an allocation is a name for some stored value, which cannot point anywhere.
"""

from __future__ import annotations

from verifier.execute import tuning
from verifier.execute.machine import Machine, Restart
from verifier.execute.memory.cells import UNTRACKED, place, pointer, take
from verifier.execute.memory.pointers import targets
from verifier.execute.merge import merge_bytes
from verifier.terms.atoms import arms
from verifier.terms.formulas import equal
from verifier.trace.records import Access
from verifier.trace.regions import NULL, Contents, Storage
from verifier.trace.values import Either, Int, Packed, Pointer, Value, number

_ADDRESS_BYTES = 8


def note_store(m: Machine, store: Access) -> None:
    region = store.region
    if region in m.objects.read_exactly:  # in a launch or a loop, the store may even come first
        m.environment.changing.add(region.key)
        raise Restart
    if region.storage is Storage.WORKSPACE and not m.dispatch and _holds_address(m, store.value):
        m.objects.tables.add(region)


def read_exactly(m: Machine, load: Access) -> Value:
    """What the host stored there, or None if that is not certain."""
    region, width = load.region, load.width.value
    is_number = not m.dispatch and region.size == width and region.storage is Storage.WORKSPACE
    if not (is_number or region in m.objects.tables) or region.key in m.environment.changing or load.atomic:
        return None
    if width is None or not isinstance(region.size, int) or (contents := _stored(m, load)) is None:
        return None
    step = load.offset.content() if load.offset.value is None else 0
    starts = range(load.offset.offset % step, region.size - width + 1, step) if step else [load.offset.offset]
    if not 0 < len(starts) <= tuning.MAX_SLOTS:
        return None
    *others, value = entries = [take(m, contents, start, width) for start in starts]
    if not all(_is_whole(each, width) for each in entries):
        return None
    for start, entry in zip(starts, others, strict=False):
        value = merge_bytes(m, equal(load.offset, start), _pointed(m, entry), _pointed(m, value), width)
    m.objects.read_exactly.add(region)
    return _pointed(m, value)


def _stored(m: Machine, load: Access) -> Contents | None:
    """None unless each store so far was the host's, ran once, at a fixed place, and on every path to here."""
    contents = Contents()
    for store in (each for each in m.log.accesses if each.is_write and each.region is load.region):
        offset, width = store.offset.value, store.width.value
        is_sure = not store.dispatch and not store.variables and store.path.leads_to(m.path)
        if not is_sure or offset is None or width is None or store.value is None:
            return None
        place(m, contents, offset, width, store.value)
    return contents


def _is_whole(value: Value, width: int) -> bool:
    if isinstance(value, Packed):
        return sum(size for _, size, _ in value.pieces) == width
    return isinstance(value, int | Int | Pointer | Either)


def _holds_address(m: Machine, value: Value) -> bool:
    if isinstance(value, Packed):
        return any(_holds_address(m, piece) for _, _, piece in value.pieces)
    return any(each.region is not NULL for each in targets(_pointed(m, value)))


def _pointed(m: Machine, value: Value) -> Value:
    """An integer that is an address as a pointer, so that a choice among several keeps their objects."""
    if (
        not isinstance(value, Int)
        or value.bits != 8 * _ADDRESS_BYTES
        or value.losses
        or not m.objects.addresses
    ):
        return value
    if value.term.atom and (cases := arms(value.term.atom)):
        then, otherwise = (pointer(m, _pointed(m, number(64, each, 0))) for each in cases[1:])
        found: Pointer | Either = Either(cases[0], then, otherwise)
    else:
        found = pointer(m, value)
    regions = {each.region for each in targets(found)}
    return value if UNTRACKED in regions or regions == {NULL} else found
