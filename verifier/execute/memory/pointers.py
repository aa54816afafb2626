"""Moves pointers, and acts on each object that one may point into."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import overload

from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import pointer
from verifier.execute.merge import Edge, merge_edges
from verifier.execute.numbers.wraps import Use, read
from verifier.ir.types import Type
from verifier.terms.atoms import recombine
from verifier.terms.formulas import Formula
from verifier.trace.values import (
    SIGNED,
    Either,
    Int,
    Pointer,
    Value,
    as_int,
    union,
)


@overload
def offset_by(m: Machine, base: Pointer, step: int, indices: list[tuple[Int, int]]) -> Pointer: ...
@overload
def offset_by(m: Machine, base: Value, step: int, indices: list[tuple[Int, int]]) -> Pointer | Either: ...
def offset_by(m: Machine, base: Value, step: int, indices: list[tuple[Int, int]]) -> Pointer | Either:
    """A pointer moved by some bytes, and by each index times its stride."""
    if not isinstance(base, Pointer):
        base = pointer(m, base)
        if isinstance(base, Either):
            return Either(
                base.condition, *(offset_by(m, arm, step, indices) for arm in (base.then, base.otherwise))
            )
    if not indices and type(base.offset) is int:
        return Pointer(base.region, base.offset + step, window=base.window)
    start = as_int(base.offset, 64)
    actual, ideal, losses = start.term + step, start.ideal + step, start.losses
    for index, stride in indices:
        reading = read(m, index, index.bits, True)
        actual, ideal = actual.plus(reading.actual, stride), ideal.plus(reading.ideal, stride)
        losses = union(losses, reading.losses)
    if not losses and actual.value is not None:
        return Pointer(base.region, actual.value, window=base.window)
    actual = recombine(actual)
    return Pointer(
        base.region,
        Int(64, actual, recombine(ideal) if losses else actual, SIGNED, losses=losses),
        window=base.window,
    )


def targets(value: Value) -> Iterator[Pointer]:
    pending, seen = [value], set[int]()  # the arms of a long dispatch share their parts
    while pending:
        if isinstance(each := pending.pop(), Pointer):
            yield each
        elif isinstance(each, Either) and id(each) not in seen:
            seen.add(id(each))
            pending += each.otherwise, each.then


def by_cases(m: Machine, condition: Formula, cases: tuple[Callable[[], Value], ...], type: Type) -> Value:
    """Do one thing where the condition holds and another where it does not, then join."""
    for side, case in zip((condition, ~condition), cases, strict=True):
        if m.path.proves(side):
            return case()
    return both_ways(m, condition, cases, type)


def both_ways(m: Machine, condition: Formula, cases: tuple[Callable[[], Value], ...], type: Type) -> Value:
    """As `by_cases`, with no attempt to rule one out."""
    start, edges = m.state, list[Edge]()
    for side, case in zip((condition, ~condition), cases, strict=True):
        m.state = start.fork(start.path.branch(side))
        try:
            value = case()
            edges.append((m.state, [value]))
        except DeadEnd:
            pass
    if not edges:
        raise DeadEnd
    m.state, (value,) = merge_edges(m, edges, [type])
    return value


def through(m: Machine, address: Value, act: Callable[[Pointer], Value], type: Type) -> Value:
    """Act on each object that a pointer may point into."""
    if not isinstance(address, Pointer):
        address = pointer(m, taint.used(m, address, Use.ADDRESS))
    if isinstance(address, Pointer):
        return act(address)
    cases = (lambda: through(m, address.then, act, type), lambda: through(m, address.otherwise, act, type))
    return by_cases(m, address.condition, cases, type)
