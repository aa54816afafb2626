"""The primitives that the bundled CUDA and HIP headers are built on."""

from __future__ import annotations

from verifier.execute import clusters, launches
from verifier.execute.memory import pointers
from verifier.execute.memory.cells import truth
from verifier.execute.models.c_library import known_bytes
from verifier.execute.models.registry import Call, models
from verifier.execute.numbers.wraps import Use, branch_condition, read_bits
from verifier.execute.residency import device_fact
from verifier.results import Kind
from verifier.targets import DEVICE_FACTS, ONE_DEVICE
from verifier.terms.atoms import FunctionSymbol, Nature, choose, minimum
from verifier.terms.formulas import FALSE, TRUE, equal, within
from verifier.terms.polynomial import ONE, total
from verifier.trace.axioms import Axiom
from verifier.trace.control import Group
from verifier.trace.records import Fault
from verifier.trace.regions import Space
from verifier.trace.values import SIGNED, UNSIGNED, Pointer, Value, number


@models("__guardproof_launch")
def _launch(call: Call) -> Value:
    sizes = [call.size(position, Use.LAUNCH, 32) for position in range(1, 7)]
    request = launches.Request.of(sizes, call.size(7, Use.LAUNCH), call.arguments[9])

    def launch(kernel: Pointer) -> int:
        launches.launch(call.m, kernel.region.key, request, launches.ArgumentBlock(call.arguments[8]))
        return 0

    return pointers.through(call.m, call.arguments[0], launch, call.type)


@models("__guardproof_allow_shared")
def _allow_shared(call: Call) -> Value:
    size = call.size(1, Use.LAUNCH, 32, signed=True)
    return pointers.through(
        call.m,
        call.arguments[0],
        lambda kernel: launches.allow_shared(call.m, kernel.region.key, size),
        call.type,
    )


@models("__guardproof_next_cluster", overrides=True)
def _next_cluster(call: Call) -> Value:
    extents = [call.size(axis, Use.LAUNCH, 32) for axis in range(3)]
    is_unset = equal(total(extents), 0)  # the runtime then forms no clusters
    clusters.set_next(call.m, [choose(is_unset, 1, each) for each in extents])
    return None


@models("__guardproof_allow_large_clusters", overrides=True)
def _allow_large_clusters(call: Call) -> Value:
    m, is_allowed = call.m, choose(branch_condition(call.m, truth(call.m, call.arguments[1])), 1, 0)
    return pointers.through(
        m, call.arguments[0], lambda kernel: clusters.allow_large(m, kernel.region.key, is_allowed), call.type
    )


@models("__guardproof_cluster_extent", overrides=True)
def _cluster_extent(call: Call) -> Value:
    assert call.m.dispatch
    return number(32, call.m.dispatch.cluster[call.constant(0)], SIGNED | UNSIGNED)


@models("__guardproof_reach_block", overrides=True)
def _reach_block(call: Call) -> Value:
    clusters.reach_block(call.m, call.size(0, Use.ADDRESS, 32))
    return None


@models("__guardproof_join_cluster", overrides=True)
def _join_cluster(call: Call) -> Value:
    assert call.m.dispatch
    if set(call.m.dispatch.cluster) != {ONE}:
        call.m.synchronise(Group.SOME)
    return None


@models("__guardproof_device_fact")
def _device_fact(call: Call) -> Value:
    return number(32, device_fact(call.m, list(DEVICE_FACTS)[call.constant(0)]), SIGNED)


@models("__guardproof_any")
def _any(call: Call) -> Value:
    m = call.m
    low, high = (read_bits(m, call.integer(position, 64), 64, True).actual for position in (0, 1))
    value = m.unknown((low.range[0], high.range[1]), "a value that only the card or the framework knows")
    m.assume(Axiom.DEVICE_PROPERTY, within(low, value, high))
    return number(64, value, SIGNED)


@models("__guardproof_device_number", overrides=True)
def _device_number(call: Call) -> Value:
    call.m.caveats.assumptions[ONE_DEVICE] = None
    return 0


@models("__guardproof_elect", overrides=True)
def _elect(call: Call) -> Value:
    """The same rank in all threads of a group, but any in each group and each iteration."""
    m, size = call.m, read_bits(call.m, call.integer(0, 64), 64, False).actual
    if m.concrete_memory or not m.dispatch:
        return 0
    indices = {*(m.dispatch.block_index or ()), *(m.dispatch.thread_index or ())}
    group = [read_bits(m, call.integer(position, 32), 32, False).actual for position in range(1, 5)]
    symbol = FunctionSymbol("the elected thread", (0, max(m.path.range(size)[1] - 1, 0)), Nature.APPROXIMATE)
    rank = symbol(*group, *(each for each in m.variables if each not in indices))
    return number(64, minimum(rank, size - 1), SIGNED | UNSIGNED)


@models("__guardproof_unmodelled")
def _unmodelled(call: Call) -> Value:
    what = known_bytes(call.m, call.arguments[0]) or b"this call"
    call.m.unsupported(what.decode(errors="replace"))
    return call.anything("a call that is not modelled")


@models("__guardproof_uncompiled")
def _uncompiled(call: Call) -> Value:
    why = known_bytes(call.m, call.arguments[0]) or b"a function that does not compile"
    call.m.give_up(why.decode(errors="replace"))


@models("__guardproof_require")
def _require(call: Call) -> Value:
    rule = (known_bytes(call.m, call.arguments[1]) or b"a rule of this call is broken").decode(
        errors="replace"
    )
    holds = branch_condition(call.m, truth(call.m, call.arguments[0]))
    call.m.oblige(Kind.INVALID_CALL, holds, lambda model: Fault(rule, rule=rule))
    return None


@models("__guardproof_is_on_host")
def _is_on_host(call: Call) -> Value:
    return pointers.through(
        call.m, call.arguments[0], lambda each: int(each.region.space is Space.HOST), call.type
    )


@models("__guardproof_index")
def _index(call: Call) -> Value:
    dispatch = call.m.dispatch
    assert dispatch and dispatch.thread_index and dispatch.block_index
    group, axis = divmod(call.constant(0), 3)
    value = (dispatch.thread_index, dispatch.block_index, dispatch.block, dispatch.grid)[group][axis]
    return number(32, value, SIGNED | UNSIGNED)


@models("__guardproof_barrier")
def _barrier(call: Call) -> Value:
    return None


@models("__guardproof_is_cooperative")
def _is_cooperative(call: Call) -> Value:
    return int(bool(call.m.dispatch and call.m.dispatch.is_cooperative))


@models("__guardproof_join_grid")
def _join_grid(call: Call) -> Value:
    m, rule = call.m, "the kernel synchronises its grid, but its launch is not cooperative"
    assert m.dispatch
    m.oblige(Kind.LAUNCH, TRUE if m.dispatch.is_cooperative else FALSE, lambda model: Fault(rule, rule=rule))
    x, y, z = m.dispatch.grid
    if m.concrete_memory is not None and not m.path.proves(equal(x * y * z, 1)):
        m.unsupported("a barrier across blocks, which a simulation runs one after another")
    return None


@models("__guardproof_barrier_count")
def _barrier_count(call: Call) -> Value:
    m = call.m
    assert m.dispatch
    x, y, z = m.dispatch.block
    count = m.unknown((0, 1024), "a count over the block", data=True)
    m.assume(Axiom.BARRIER_COUNT, within(0, count, x * y * z))
    return number(32, count, 0)
