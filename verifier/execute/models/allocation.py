"""The heap, and the allocators of the GPU runtime."""

from __future__ import annotations

import errno
from math import prod

from verifier.decide.path import branches
from verifier.execute.idioms.votes import thread_rank
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers, spans
from verifier.execute.memory.cells import UNTRACKED
from verifier.execute.models.registry import Call, models
from verifier.ir.types import PointerType, VoidType
from verifier.results import Kind
from verifier.terms.atoms import choose
from verifier.terms.formulas import FALSE, TRUE, Formula, at_most, equal, less
from verifier.terms.polynomial import ONE, Poly
from verifier.trace.records import Allocation, Fault
from verifier.trace.regions import NULL, Contents, Region, Space, Storage
from verifier.trace.values import SIGNED, Either, Pointer, Value, as_int, number

_OUT_OF_MEMORY = 2  # the status of both vendors
_ALLOCATORS = {Space.DEVICE: "the runtime", Space.MANAGED: "the runtime", Space.PINNED: "the runtime, pinned"}
_HEAP = "malloc or new"


def allocate(m: Machine, name: str, size: Poly, align: int, storage: Storage) -> Pointer:
    place = m.site().user_frames()[0] if storage is not Storage.CELLS or size.top else None
    name = f"{name} from line {place.line}" if place else name
    key = f"{name}:{m.frame.function.symbol}:{m.frame.location}"
    storage = Storage.WORKSPACE if key in m.environment.changing else storage
    region = Region(
        name, size if size.value is None else size.value, align, storage, key, variables=m.variables
    )
    if storage is Storage.CELLS:
        m.state.memory[region] = Contents(m.state.token)
    if storage is not Storage.CELLS or size.top:
        m.log.allocations.append(Allocation(m.path, size))
    return Pointer(region)


def _unless(m: Machine, is_null: Formula, block: Pointer) -> Value:
    if m.shows(~is_null):
        return block
    return Pointer(NULL) if is_null is TRUE else Either(is_null, Pointer(NULL), block)


def _from_heap(m: Machine, size: Poly, align: int) -> Value:
    block = allocate(m, "the heap block", size, align, Storage.CELLS)
    block.region.allocator, block.region.space = _HEAP, Space.ANY if m.dispatch else Space.HOST
    return _unless(m, _exhausts_device_heap(m, size), block) if m.dispatch else block


def _exhausts_device_heap(m: Machine, size: Poly) -> Formula:
    """Where the heap runs out. A block's threads hold memory at once; other blocks may or may not."""
    assert m.dispatch
    is_sure = less(m.objects.heap_bytes, (thread_rank(m) + 1) * size)
    threads = prod((*m.dispatch.grid, *m.dispatch.block), start=ONE)
    is_unlucky = equal(m.unknown((0, 1), "how many blocks hold a part of the device's heap at once"), 1)
    m.log.preferences.append(is_sure)
    return is_sure | (less(m.objects.heap_bytes, threads * size) & is_unlucky)


@models(r"malloc|_Zn[wa]m(St11align_val_t)?(RKSt9nothrow_t)?|__cxa_allocate_exception")
def _malloc(call: Call) -> Value:
    align = call.arguments[1] if "align_val" in call.symbol and isinstance(call.arguments[1], int) else 16
    return _from_heap(call.m, call.size(0), align)


@models(r"aligned_alloc|memalign")
def _aligned_alloc(call: Call) -> Value:
    return _from_heap(call.m, call.size(1), call.arguments[0] if isinstance(call.arguments[0], int) else 16)


@models(r"posix_memalign")
def _posix_memalign(call: Call) -> Value:
    align = call.constant(1)
    if align < 8 or align & (align - 1):
        return errno.EINVAL
    accesses.store(call.m, call.arguments[0], _from_heap(call.m, call.size(2), align), PointerType(), 1)
    return 0


@models(r"calloc")
def _calloc(call: Call) -> Value:
    size = call.size(0) * call.size(1)
    block = _from_heap(call.m, size, 16)
    spans.fill(call.m, block, 0, size)
    return block


@models("__guardproof_allocate")
def _allocate(call: Call) -> Value:
    block = allocate(call.m, "the workspace", call.size(0), 256, Storage.WORKSPACE)
    block.region.is_returned = True
    return block


@models("__guardproof_try_allocate")
def _try_allocate(call: Call) -> Value:
    """It fails where it alone is larger than the card, although the caller's buffers are not."""
    m, size, space = call.m, call.size(1), Space(call.constant(2))
    card = m.environment.target.memory_gib << 30
    fails = less(card, size) & at_most(m.environment.declared_bytes, card) if space is Space.DEVICE else FALSE
    fails = FALSE if m.shows(~fails) else fails
    block = allocate(m, "the workspace", size, 256, Storage.WORKSPACE)
    block.region.allocator, block.region.space = _ALLOCATORS[space], space
    m.log.allocations[-1].fails = fails
    accesses.store(m, call.arguments[0], _unless(m, fails | equal(size, 0), block), PointerType(), 1)
    return number(32, choose(fails, _OUT_OF_MEMORY, 0), SIGNED)


@models(r"free|_Zd[la]Pv.*|__cxa_free_exception")
def _free(call: Call) -> Value:
    _release(call.m, call.arguments[0], _HEAP)
    return None


@models("__guardproof_free")
def _runtime_free(call: Call) -> Value:
    _release(call.m, call.arguments[0], _ALLOCATORS[Space(call.constant(1))])
    return None


def _release(m: Machine, address: Value, allocator: str) -> None:
    def require(holds: Formula, message: str, rule: str) -> None:
        if holds is not TRUE:
            m.oblige(Kind.INVALID_CALL, holds, lambda _: Fault(message, rule=rule))

    def release(block: Pointer) -> None:
        region = block.region
        if region is UNTRACKED and _has_allocated(m, allocator):
            m.unsupported("a free of a pointer that is not tracked")
        if region.storage is Storage.POINTEE:
            m.give_up("a free of a pointer from a table")
        if region is NULL or region.storage is Storage.FOREIGN:
            return
        if region.storage is not Storage.BUFFER and not _may_free(m, region, allocator):
            source = f"it comes from {region.allocator}" if region.allocator else "no allocator gave it"
            require(FALSE, f"this call cannot free {region.name}: {source}", "the wrong allocator")
        is_start = equal(as_int(block.offset, 64).ideal, 0)
        require(is_start, f"a pointer into the middle of {region.name} is freed", "not the start of a block")
        require(~m.state.contents(region).freed, f"{region.name} is freed twice", "freed twice")
        m.state.writable(region).freed = TRUE

    pointers.through(m, address, release, VoidType())


def _has_allocated(m: Machine, allocator: str) -> bool:
    """The state holds every heap block, but a block of the runtime only once it is freed."""
    is_tracked = any(each.allocator == allocator for each in m.state.memory)
    return is_tracked or (allocator != _HEAP and bool(m.log.allocations))


def _may_free(m: Machine, region: Region, allocator: str) -> bool:
    """HIP's hipFree takes pinned memory too."""
    is_lenient = m.environment.target.is_amd and region.space is Space.PINNED and allocator != _HEAP
    return region.allocator == allocator or is_lenient


@models("__guardproof_lies_in", overrides=True)
def _lies_in(call: Call) -> Value:
    m, space = call.m, Space(call.constant(1))
    for each in pointers.targets(call.arguments[0]):
        if space not in (Space.DEVICE, Space.HOST):
            m.objects.opened_to_both.add(each.region)
        elif each.region is not NULL:
            each.region.space = space
    return None


@models("__guardproof_limit_heap", overrides=True)
def _limit_heap(call: Call) -> Value:
    m = call.m
    m.objects.heap_bytes = choose(branches(m.path.steps()), call.size(0), m.objects.heap_bytes)
    return None
