"""Bounds the counter of a work queue: a thread that draws a number past the limit draws no more."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from verifier.decide.path import branches
from verifier.terms.atoms import Application, Nature, maximum
from verifier.terms.formulas import Comparison, Formula, at_most, conjuncts, implies, within
from verifier.terms.polynomial import ONE, ZERO, Poly, Range, level_of
from verifier.terms.traversal import contained
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.records import Access
from verifier.trace.regions import Storage
from verifier.trace.trace import Trace
from verifier.trace.values import Int


class _Draw(NamedTuple):
    """With numbers counted in the direction of the step."""

    step: int
    threads: Poly
    limit: Poly | None  # the last number after which a thread draws again; None outside a loop


def queue_bounds(
    trace: Trace, updates: Sequence[Access], start: Poly, value: Poly, ends: Range
) -> Formula | None:
    """Where the counter lies, from its last plain value. None unless all its updates are such draws."""
    draws = [draw for each in updates if (draw := _draw(trace, each))]
    if not draws or len(draws) < len(updates) or len({each.step > 0 for each in draws}) > 1:
        return None
    sign, furthest = (1, ends[1]) if draws[0].step > 0 else (-1, -ends[0])
    last, beyond = start * sign, ZERO
    for step, threads, limit in draws:
        last = last if limit is None else maximum(last, limit + abs(step))
        beyond += threads * abs(step)
    is_inside = within(start * sign, value * sign, last + beyond)
    return by_axiom(Axiom.QUEUE, implies(at_most(last + beyond, furthest), is_inside))


def _draw(trace: Trace, update: Access) -> _Draw | None:
    dispatch, loops = update.dispatch, update.path.iterations()
    if not dispatch or dispatch.host_variables or len(loops) > 1 or not isinstance(update.operand, int):
        return None
    step = update.operand * (-1 if update.atomic == "sub" else 1)
    assert dispatch.block_index and dispatch.thread_index
    indices = zip(
        (*dispatch.block_index, *dispatch.thread_index), (*dispatch.grid, *dispatch.block), strict=True
    )
    threads = prod((size for index, size in indices if not _is_fixed(update, index)), start=ONE)
    if not loops:
        return _Draw(step, threads, None) if step else None
    for drawn, tests in _tested_draws(trace, update):
        for test in conjuncts(tests):
            if isinstance(test, Comparison) and test.relation == ">=":
                limit = test.poly + drawn * (1 if step > 0 else -1)
                if step and not level_of(limit.top) and not any(map(_is_approximate, contained(limit))):
                    return _Draw(step, threads, limit)
    return None


def _tested_draws(trace: Trace, update: Access) -> Iterator[tuple[Poly, Formula]]:
    """Names for what a thread drew, each with the tests that it must pass to draw again."""
    (loop,) = update.path.iterations()
    goes_round = branches(loop.steps)
    for drawn in (
        f(*x.variables) for f, x in trace.loads.items() if x.order + 1 == update.order and x.atomic
    ):
        yield drawn, goes_round
        for summary in (each for each in trace.loops if each.iteration is loop):
            for value in (value for value, each in summary.values.items() if each.following is drawn):
                yield value, branches(update.path.steps())
        for function, load in trace.loads.items():
            if _gives_back(trace, load, update, drawn):
                yield function(*load.variables), goes_round


def _gives_back(trace: Trace, load: Access, update: Access, drawn: Poly) -> bool:
    """Whether the one thread of a block that draws has just stored its draw there, and nothing else does."""
    stores = [each for each in trace.accesses if each.is_write and each.region is load.region]
    if load.region.storage is not Storage.SHARED or len(stores) != 1 or load.offset.top:
        return False
    (store,), dispatch = stores, update.dispatch
    assert dispatch and dispatch.thread_index
    return (
        isinstance(store.value, Int)
        and store.value.term is drawn
        and branches(store.path.steps()) is branches(update.path.steps())
        and all(_is_fixed(store, each) for each in dispatch.thread_index)
        and store.order < load.order
        and (store.offset, store.width, store.variables) == (load.offset, load.width, load.variables)
    )


def _is_fixed(access: Access, index: Poly) -> bool:
    low, high = access.path.range(index)
    return low == high


def _is_approximate(atom: object) -> bool:
    return isinstance(atom, Application) and atom.function.nature is Nature.APPROXIMATE
