"""The primitives that the bundled CUDA and HIP headers are built on."""

from __future__ import annotations

from verifier.execute import access, launches
from verifier.execute.choosing import choose_int
from verifier.execute.machine import Machine
from verifier.execute.memory import Storage
from verifier.execute.models.c_library import allocate, known_bytes
from verifier.execute.models.registry import Call, models
from verifier.execute.pieces import opaque_float
from verifier.execute.reading import Use, read_bits
from verifier.execute.renaming import Renaming
from verifier.execute.values import SIGNED, UNSIGNED, Int, Pointer, Value, number
from verifier.targets import DEVICE_FACTS
from verifier.terms.atoms import divide, modulo
from verifier.terms.formulas import all_of, within
from verifier.terms.polynomial import ONE, Poly
from verifier.terms.traversal import contained

_MAX_SHUFFLED_ATOMS = 24


@models("__guardproof_launch")
def _launch(call: Call) -> Value:
    sizes = [call.size(position, Use.LAUNCH, 32) for position in range(1, 7)]
    shared_bytes, (arguments, counts_threads) = call.size(7, Use.LAUNCH), call.arguments[8:]

    def launch(kernel: Pointer) -> int:
        request = launches.Request(
            (sizes[0], sizes[1], sizes[2]), (sizes[3], sizes[4], sizes[5]), shared_bytes, bool(counts_threads)
        )
        launches.launch(call.m, kernel.region.key, request, arguments)
        return 0

    return access.through(call.m, call.arguments[0], launch, call.type)


@models("__guardproof_allow_shared")
def _allow_shared(call: Call) -> Value:
    size = call.size(1, Use.LAUNCH, 32, signed=True)
    return access.through(
        call.m,
        call.arguments[0],
        lambda kernel: launches.allow_shared(call.m, kernel.region.key, size),
        call.type,
    )


@models("__guardproof_allocate")
def _allocate(call: Call) -> Value:
    return allocate(call.m, "the workspace", call.size(0), 256, Storage.WORKSPACE)


@models("__guardproof_device_fact")
def _device_fact(call: Call) -> Value:
    name = list(DEVICE_FACTS)[call.arguments[0]]
    call.m.asked_facts.add(name)
    return number(32, call.m.environment.device_facts[name].poly, SIGNED)


@models("__guardproof_any")
def _any(call: Call) -> Value:
    m = call.m
    low, high = (read_bits(m, call.integer(position, 64), 64, True).actual for position in (0, 1))
    value = m.unknown((low.range[0], high.range[1]), "a property of the card")
    m.assume(within(low, value, high))
    return number(64, value, SIGNED)


@models("__guardproof_unmodelled")
def _unmodelled(call: Call) -> Value:
    what = known_bytes(call.m, call.arguments[0]) or b"this call"
    call.m.gap(what.decode(errors="replace"))
    return call.anything("a call that is not modelled")


@models("__guardproof_index")
def _index(call: Call) -> Value:
    dispatch = call.m.dispatch
    assert dispatch and dispatch.thread_index and dispatch.block_index
    group, axis = divmod(call.arguments[0], 3)
    value = (dispatch.thread_index, dispatch.block_index, dispatch.block, dispatch.grid)[group][axis]
    return number(32, value, SIGNED | UNSIGNED)


@models("__guardproof_barrier")
def _barrier(call: Call) -> Value:
    return None


@models("__guardproof_barrier_count")
def _barrier_count(call: Call) -> Value:
    m = call.m
    assert m.dispatch
    x, y, z = m.dispatch.block
    count = m.unknown((0, 1024), "a count over the block", data=True)
    m.assume(within(0, count, x * y * z))
    return number(32, count, 0)


@models("__guardproof_ballot")
def _ballot(call: Call) -> Value:
    lanes = call.m.environment.target.warp
    return number(
        64, call.m.unknown((0, (1 << lanes) - 1), "a vote of the warp", data=True), UNSIGNED, raw=True
    )


@models("__guardproof_shuffle_float")
def _shuffle_float(call: Call) -> Value:
    return opaque_float(call.m, "double")


@models("__guardproof_shuffle")
def _shuffle(call: Call) -> Value:
    """The same expression in the source lane, where that lane gets here; else anything."""
    m, value = call.m, call.integer(0, 64)
    assert m.dispatch and m.dispatch.thread_index
    threads = [index.atom for index in m.dispatch.thread_index if index.atom]
    if not isinstance(value, Int) or not any(thread in contained(value.term) for thread in threads):
        return value
    anything = number(
        64, m.unknown((-(1 << 63), (1 << 63) - 1), "a value from another lane", data=True), 0, raw=True
    )
    if len(contained(value.term)) > _MAX_SHUFFLED_ATOMS:
        return anything
    source = _source_thread(m, read_bits(m, call.integer(1, 32), 32, True).actual)
    indices = dict(zip(m.dispatch.thread_index, source, strict=True))
    renaming = Renaming(m, {index.atom: new for index, new in indices.items() if index.atom})
    steps = m.path.steps(m.dispatch.path)
    exists = all_of(within(0, new, size - 1) for new, size in zip(source, m.dispatch.block, strict=True))
    gets_here = exists & all_of(renaming.formula(step.fact) for step in steps if step.is_branch)
    m.assume(~gets_here | all_of(renaming.formula(step.fact) for step in steps if not step.is_branch))
    theirs = renaming.value(value)
    return theirs if m.shows(gets_here) else choose_int(gets_here, theirs, anything, 64)


def _source_thread(m: Machine, lane: Poly) -> tuple[Poly, Poly, Poly]:
    assert m.dispatch and m.dispatch.thread_index
    (x, y, z), (width, height, depth) = m.dispatch.thread_index, m.dispatch.block
    warp = m.environment.target.warp
    rank = divide((z * height + y) * width + x, warp) * warp + lane
    if height is ONE and depth is ONE:
        return rank, y, z
    if modulo(width, warp).value == 0:
        return divide(x, warp) * warp + lane, y, z
    return modulo(rank, width), modulo(divide(rank, width), height), divide(rank, width * height)
