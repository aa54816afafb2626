"""Launches in clusters: their limits, and a block's place in its own. Its memory is closed to the others."""

from __future__ import annotations

from math import prod

from verifier.execute.machine import Machine
from verifier.execute.memory import accesses
from verifier.execute.residency import WORD, read_setting, setting
from verifier.results import Kind
from verifier.terms.atoms import divide, modulo
from verifier.terms.formulas import Formula, at_most, equal, less
from verifier.terms.polynomial import ONE, Poly
from verifier.trace.records import Dimensions, Dispatch, Fault, explaining
from verifier.trace.values import SIGNED, Pointer, number

_PORTABLE_BLOCKS, _MOST_BLOCKS = 8, 16
_FIRST_VERSION = (9, 0)
_WITH_LARGE_CLUSTERS = (9, 10)  # major versions
_AXES = "xyz"


def _next_extent(m: Machine, letter: str) -> Pointer:
    return setting(m, f"the next launch's cluster along {letter}", 1)


def _limit(m: Machine, symbol: str) -> Pointer:
    return setting(m, f"blocks in a cluster of {symbol}", _PORTABLE_BLOCKS)


def set_next(m: Machine, extents: list[Poly]) -> None:
    m.memos.asks_for_clusters = True
    for letter, extent in zip(_AXES, extents, strict=True):
        accesses.store(m, _next_extent(m, letter), number(64, extent, SIGNED), WORD, 8)


def clear_next(m: Machine) -> None:
    if m.memos.asks_for_clusters:
        set_next(m, [ONE] * len(_AXES))


def allow_large(m: Machine, symbol: str, is_allowed: Poly) -> None:
    """`is_allowed` is 0 or 1."""
    most = _PORTABLE_BLOCKS + (_MOST_BLOCKS - _PORTABLE_BLOCKS) * is_allowed
    accesses.store(m, _limit(m, symbol), number(64, most, SIGNED), WORD, 8)


def configure(m: Machine, dispatch: Dispatch, symbol: str) -> None:
    """Give the launch the cluster that its attributes asked for, and oblige that to be valid."""
    if not m.memos.asks_for_clusters:
        return
    x, y, z = extents = [read_setting(m, _next_extent(m, letter)) for letter in _AXES]
    clear_next(m)
    if x is y is z is ONE:
        return

    def require(goal: Formula, message: str, *numbers: Poly) -> None:
        m.oblige(Kind.LAUNCH, goal, explaining(message, *numbers), dispatch=dispatch)

    target, blocks = m.environment.target, x * y * z
    if target.is_amd or m.concrete_memory:
        m.give_up("a launch in clusters")
    if target.version < _FIRST_VERSION:
        require(
            at_most(blocks, 1),
            f"a cluster of {{}} blocks is launched on {target.name}, which has none",
            blocks,
        )
    for letter, extent, size in zip(_AXES, extents, dispatch.grid, strict=True):
        require(at_most(1, extent), f"the cluster is empty: its {letter} is 0")
        message = f"grid {letter} = {{}} is no multiple of the cluster's {{}}"
        require(equal(modulo(size, extent), 0), message, size, extent)
    most = read_setting(m, _limit(m, symbol))
    require(
        at_most(blocks, most), "a cluster of {} blocks is over the limit of {} for this kernel", blocks, most
    )
    if target.version[0] not in _WITH_LARGE_CLUSTERS and not m.path.proves(at_most(blocks, _PORTABLE_BLOCKS)):
        m.unsupported(
            f"a cluster of more than {_PORTABLE_BLOCKS} blocks, which {target.name} does not promise"
        )
    dispatch.cluster = x, y, z


def place_in_cluster(dispatch: Dispatch) -> Dimensions:
    assert dispatch.block_index
    x, y, z = map(modulo, dispatch.block_index, dispatch.cluster)
    return x, y, z


def rank_in_cluster(dispatch: Dispatch) -> Poly:
    (x, y, z), (width, height, _) = place_in_cluster(dispatch), dispatch.cluster
    return (z * height + y) * width + x


def cluster_register(dispatch: Dispatch, group: str) -> tuple[Poly, ...] | None:
    """By its name in PTX: a value for each axis, or one for all."""
    assert dispatch.block_index
    match group:
        case "cluster_ctaid":
            return place_in_cluster(dispatch)
        case "cluster_nctaid":
            return dispatch.cluster
        case "clusterid" | "nclusterid":
            return tuple(
                map(divide, dispatch.grid if group[0] == "n" else dispatch.block_index, dispatch.cluster)
            )
        case "cluster_ctarank":
            return (rank_in_cluster(dispatch),)
        case "cluster_nctarank":
            return (prod(dispatch.cluster, start=ONE),)
    return None


def reach_block(m: Machine, rank: Poly) -> None:
    """For an address in the shared memory of the block of that rank, which is then checked as this one's."""
    assert m.dispatch
    exists = less(rank, prod(m.dispatch.cluster, start=ONE))
    m.oblige(Kind.OUT_OF_BOUNDS, exists, lambda _: Fault("the cluster has no block of this rank"))
    if not m.path.proves(equal(rank, rank_in_cluster(m.dispatch))):
        m.unsupported("another block's shared memory")
