"""Finds faults late in a work queue: a loop that draws from an atomic counter until it gets too much.

No run can be carried that far. But if every smaller draw sends its thread round again, the counter
has to take each value, and one block that runs alone draws them all.
"""

from __future__ import annotations

from dataclasses import dataclass

from verifier.decide.ladder import Effort, decide, problem_at
from verifier.decide.outcomes import PROVED
from verifier.decide.path import Iteration, PathCondition, branches
from verifier.decide.problem import Problem
from verifier.entry.run import Run
from verifier.terms.atoms import Application, Nature, Variable, modulo, new_level
from verifier.terms.formulas import Formula, all_of, at_most, equal, less, within
from verifier.terms.polynomial import Atom, Poly
from verifier.terms.traversal import Model, Substitution, atoms_in
from verifier.trace.records import Access, Obligation
from verifier.trace.regions import Storage
from verifier.trace.trace import Trace
from verifier.trace.values import Int
from verifier.witness import tuning
from verifier.witness.findings import memory_cost
from verifier.witness.shrinker import minimise


@dataclass
class _Queue:
    loop: Iteration
    add: Access
    step: int
    copies: list[Atom]  # the draw, then the loads that give it back from shared memory


def late_witness(run: Run, obligation: Obligation) -> Model | None:
    path, dispatch = obligation.path, obligation.dispatch
    queue = _queue_around(run.trace, obligation)
    if queue is None or dispatch is None or dispatch.thread_index is None:
        return None
    drawn = Variable("drawn", (0, min(queue.copies[0].range[1], 2**63)), new_level())
    named = Substitution(dict.fromkeys(queue.copies, drawn.poly))
    draws, goes_round, fails = map(
        named.formula,
        (
            branches(queue.add.path.steps()),
            branches(queue.loop.steps),
            branches(path.steps()) & ~obligation.goal,
        ),
    )
    if drawn in atoms_in([draws]) or any(_varies(a, queue) for a in atoms_in([draws, goes_round, fails])):
        return None
    is_reached = equal(modulo(drawn.poly, queue.step), 0)
    start = path.given(
        all_of(equal(each.poly, drawn.poly) for each in queue.copies)
        & at_most(queue.loop.counter.poly, 0)
        & draws
        & is_reached
    )
    found = decide(start, obligation.goal, Effort.SEARCH)
    if not isinstance(found, Model):
        return None
    model = minimise(problem_at(start, ~obligation.goal), found, memory_cost(run, path), run.domain.chosen)
    last, threads = model.value(drawn.poly), [each for each in dispatch.thread_index if each.atom]
    losses = [is_reached & less(drawn.poly, last) & ~goes_round, equal(drawn.poly, last) & ~fails]
    if len(queue.copies) > 1:  # another thread that draws could overwrite the shared copy
        losses.append(~all_of(equal(each, model.value(each)) for each in threads))
    free = {drawn, *(each.atom for each in threads)}
    exists = all_of(
        within(0, i, size - 1) for i, size in zip(dispatch.thread_index, dispatch.block, strict=True)
    )
    return model if all(_cannot_be(path, model, exists & draws & each, free) for each in losses) else None


def _varies(atom: Atom, queue: _Queue) -> bool:
    """Whether it may differ between iterations, or between runs of one size."""
    return atom is queue.loop.counter or (
        isinstance(atom, Application) and atom.function.nature is not Nature.COMPUTED
    )


def _cannot_be(path: PathCondition, model: Model, formula: Formula, free: set[Atom | None]) -> bool:
    pinned = {
        a: model.value(a.poly) for a in atoms_in([formula]) if isinstance(a, Variable) and a not in free
    }
    return (
        Problem(path.reasoner, path.reasoner.root, [formula]).solve(tuning.QUEUE_EFFORT, pinned=pinned)
        is PROVED
    )


def _queue_around(trace: Trace, obligation: Obligation) -> _Queue | None:
    """The outermost loop, if it holds the only addition to a counter that the host has set to zero."""
    loops = obligation.path.iterations()
    if len(loops) != 1 or trace.unsupported or not obligation.dispatch or obligation.dispatch.host_variables:
        return None
    loads = {
        atom: access
        for atom in atoms_in([branches(loops[0].steps)])
        if isinstance(atom, Application) and (access := trace.loads.get(atom.function))
    }
    for function, reading in trace.loads.items():
        if reading.atomic != "add" or reading.path.iterations() != loops or reading.offset.value is None:
            continue
        writes, draw = _writes_to(trace, reading), function(*reading.variables)
        if len(writes) != 2 or not _clears(writes[0], reading) or not draw.atom:
            continue
        step = reading.operand
        if isinstance(step, int) and step > 0 and writes[1].order == reading.order + 1:
            copies = (atom for atom, load in loads.items() if _gives_back(trace, load, writes[1], draw))
            return _Queue(loops[0], writes[1], step, [draw.atom, *copies])
    return None


def _writes_to(trace: Trace, access: Access) -> list[Access]:
    return [each for each in trace.accesses if each.is_write and each.region is access.region]


def _clears(store: Access, reading: Access) -> bool:
    covers = within(store.offset, reading.offset, store.offset + store.width - reading.width)
    is_before = store.order < reading.order and store.path.leads_to(reading.path)
    return store.dispatch is None and store.value == 0 and is_before and reading.path.proves(covers)


def _gives_back(trace: Trace, load: Access, add: Access, draw: Poly) -> bool:
    """Whether the drawing thread has just stored its draw there, and nothing else ever does."""
    writes = _writes_to(trace, load)
    if load.region.storage is not Storage.SHARED or len(writes) != 1:
        return False
    (store,) = writes
    return (
        isinstance(store.value, Int)
        and store.value.term is draw
        and branches(store.path.steps()) is branches(add.path.steps())
        and store.order < load.order
        and store.variables == load.variables
        and (store.offset, store.width) == (load.offset, load.width)
        and load.offset.value is not None
    )
