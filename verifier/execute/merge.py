"""Joins the states of paths that meet, so that their number does not multiply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

from verifier.decide.path import PathCondition, join
from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import as_integer, cut, members, pack, take, truth, typed
from verifier.execute.memory.subscripts import only_if
from verifier.execute.numbers.choices import choose_bool, choose_int
from verifier.execute.numbers.float_shapes import forgotten
from verifier.execute.state import State
from verifier.ir.types import FloatType, IntType, Type
from verifier.terms.atoms import choose
from verifier.terms.formulas import FALSE, TRUE, Formula, select
from verifier.trace.regions import Contents, Region, Storage
from verifier.trace.values import (
    UNDEFINED,
    Bool,
    Either,
    Float,
    Int,
    Packed,
    Pointer,
    Real,
    Tainted,
    Untracked,
    Value,
    Window,
    as_int,
)

Edge = tuple[State, list[Value]]  # a state on its way to a block, with the values of that block's phis


def is_same(a: Value, b: Value) -> bool:
    if a is b:
        return True
    if isinstance(a, Int) and isinstance(b, Int):
        return a.term is b.term and a.ideal is b.ideal and a.losses == b.losses and a.loose is b.loose
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        return (
            a.region is b.region
            and is_same(a.offset, b.offset)
            and (a.subscripts, a.window) == (b.subscripts, b.window)
        )
    is_alike = type(a) is type(b) or (isinstance(a, float) and isinstance(b, float))
    return is_alike and isinstance(a, int | float | Untracked) and a == b


def merge(m: Machine, condition: Formula, a: Value, b: Value, type: Type) -> Value:
    """Two registers."""
    if is_same(a, b) or condition is TRUE:
        return a
    if condition is FALSE:
        return b
    if (_has_origin(a) or _has_origin(b)) and not isinstance(a, Packed) and not isinstance(b, Packed):
        return _with_origins(m, condition, a, b, lambda x, y: merge(m, condition, x, y, type))
    if isinstance(a, tuple) and isinstance(b, tuple):
        return tuple(
            merge(m, condition, x, y, each) for x, y, (_, each) in zip(a, b, members(type), strict=True)
        )
    if isinstance(type, IntType) and isinstance(a, Int | Bool | int) and isinstance(b, Int | Bool | int):
        if type.bits == 1:
            return choose_bool(condition, truth(m, a), truth(m, b))
        return choose_int(condition, as_integer(m, a, type.bits), as_integer(m, b, type.bits), type.bits)
    if isinstance(type, FloatType) and isinstance(a, Float | float) and isinstance(b, Float | float):
        return _choose_float(m, condition, a, b, type.name)
    return typed(m, merge_bytes(m, condition, a, b, type.size), type)


def _has_origin(value: Value) -> bool:
    return value is UNDEFINED or type(value) is Tainted


def _with_origins(
    m: Machine,
    condition: Formula,
    a: Value,
    b: Value,
    combine: Callable[[Value, Value], Value],
    region: Region | None = None,
) -> Value:
    """Merge values with origins. A side that holds nothing takes the other's value: its use is a fault."""
    sides = [taint.unset(m, region=region) if each is UNDEFINED else each for each in (a, b)]
    (x, first), (y, second) = (
        (each.value, each.origin) if type(each) is Tainted else (each, None) for each in sides
    )
    value = x if y is UNDEFINED else y if x is UNDEFINED else combine(x, y)
    is_copy = all(each.is_copy for each in sides if type(each) is Tainted)
    return taint.tainted(value, taint.picked(condition, first, second), is_copy)


def _choose_float(m: Machine, condition: Formula, a: Real, b: Real, name: str) -> Float:
    size = 1 + getattr(a, "size", 1) + getattr(b, "size", 1)
    is_clamp = min(getattr(a, "size", 1), getattr(b, "size", 1)) == 1
    choice = Float(name, "choice", (a, b), m.variables, size, condition=condition)
    return forgotten(m, choice) if size > tuning.MAX_FLOAT_NODES + is_clamp * tuning.CLAMP_NODES else choice


def merge_bytes(
    m: Machine, condition: Formula, a: Value, b: Value, size: int, region: Region | None = None
) -> Value:
    """Two cells, whose type is not known."""
    if is_same(a, b):
        return a
    if (_has_origin(a) or _has_origin(b)) and not isinstance(a, Packed) and not isinstance(b, Packed):
        return _with_origins(m, condition, a, b, lambda x, y: merge_bytes(m, condition, x, y, size), region)
    if isinstance(a, Int | int) and isinstance(b, Int | int) and size <= 16:
        return choose_int(condition, a, b, next((x.bits for x in (a, b) if isinstance(x, Int)), 8 * size))
    if isinstance(a, Pointer) and isinstance(b, Pointer) and a.region is b.region:
        offset = choose_int(condition, as_int(a.offset, 64), as_int(b.offset, 64), 64)
        return Pointer(
            a.region,
            offset,
            (*only_if(condition, a), *only_if(~condition, b)),
            _merge_windows(condition, a.window, b.window),
        )
    if isinstance(a, Float) and isinstance(b, Float) and a.type == b.type:
        return _choose_float(m, condition, a, b, a.type)
    if isinstance(a, Packed) or isinstance(b, Packed):
        cuts = {0, size}
        for pieces in (side.pieces for side in (a, b) if isinstance(side, Packed)):
            cuts.update(edge for start, width, _ in pieces for edge in (start, start + width))
        if len(cuts) == 2:  # one piece that only carries its width
            x, y = (side.pieces[0][2] if isinstance(side, Packed) else side for side in (a, b))
            return merge_bytes(m, condition, x, y, size, region)
        merged = []
        for low, high in pairwise(sorted(cuts)):
            x, y = (cut(m, side, size, low, high - low) for side in (a, b))
            if (piece := merge_bytes(m, condition, x, y, high - low, region)) is not UNDEFINED:
                merged.append((low, high - low, piece))
        return pack(merged, size)
    for side in (a, b):
        if isinstance(side, Untracked) and not any(isinstance(x, Pointer | Either) for x in (a, b)):
            return side
    return Either(condition, a, b)


def _merge_windows(condition: Formula, a: Window | None, b: Window | None) -> Window | None:
    return Window(choose(condition, a.start, b.start), a.size) if a and b and a.size == b.size else None


def _merge_contents(
    m: Machine, condition: Formula, a: Contents, b: Contents, owner: object, region: Region
) -> Contents:
    merged = Contents(owner)
    merged.freed = select(condition, a.freed, b.freed)
    if a.cells.keys() == b.cells.keys() and all(b.cells[at][0] == size for at, (size, _) in a.cells.items()):
        for offset, (size, value) in a.cells.items():
            merged.put(offset, size, merge_bytes(m, condition, value, b.cells[offset][1], size, region))
        return merged
    cuts = {
        edge for side in (a, b) for start, (size, _) in side.cells.items() for edge in (start, start + size)
    }
    for low, high in pairwise(sorted(cuts)):
        size = high - low
        merged.put(
            low, size, merge_bytes(m, condition, take(m, a, low, size), take(m, b, low, size), size, region)
        )
    return merged


def merge_edges(m: Machine, edges: list[Edge], types: Sequence[Type]) -> Edge:
    """Join the edges into one. Paths that parted last meet first, which keeps each condition short."""
    if len(edges) == 1:
        return edges[0]
    top = reduce(PathCondition.common_ancestor, (state.path for state, _ in edges))
    edges = sorted(edges, key=lambda edge: [step.serial for step in edge[0].path.steps(top)])
    depths = [a[0].path.common_ancestor(b[0].path).depth for a, b in pairwise(edges)]
    while depths:
        at = depths.index(max(depths))
        edges[at : at + 2] = [_merge_two(m, edges[at], edges[at + 1], types)]
        del depths[at]
    return edges[0]


def _merge_two(m: Machine, first: Edge, second: Edge, types: Sequence[Type]) -> Edge:
    (a, a_values), (b, b_values) = first, second
    path, condition = join(a.path, b.path)
    state = m.state = State(path, {})
    for region in {**a.memory, **b.memory}:
        is_new = region.initial is None and region.storage is Storage.CELLS
        if is_new and (region not in a.memory or region not in b.memory):
            state.memory[region] = a.memory.get(region) or b.memory[region]
        else:
            x, y = a.contents(region), b.contents(region)
            state.memory[region] = x if x is y else _merge_contents(m, condition, x, y, state.token, region)
    return state, [
        merge(m, condition, x, y, type) for x, y, type in zip(a_values, b_values, types, strict=True)
    ]
