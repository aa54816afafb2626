"""Gives a load the term that its cell's one writer stored."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from verifier.decide.path import PathCondition
from verifier.execute import tuning
from verifier.execute.loops.induction import ends_once
from verifier.execute.machine import Machine, Restart
from verifier.execute.memory.cells import cut, pack
from verifier.execute.memory.handovers.order import is_undisturbed, key_of
from verifier.execute.memory.handovers.writers import Writer, common_variables, rivals
from verifier.execute.merge import merge_bytes
from verifier.execute.recorder import Handover
from verifier.execute.substitution import Renaming
from verifier.terms.atoms import Application
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    conjuncts,
    equal,
    implies,
    within,
)
from verifier.terms.polynomial import constant
from verifier.terms.traversal import contained
from verifier.trace.axioms import Axiom
from verifier.trace.records import Access
from verifier.trace.regions import Storage
from verifier.trace.values import Int, Packed, Pointer, Value


def handed_over(m: Machine, load: Access) -> Value:
    """None unless one thread has surely written each of its cells, and no other has."""
    if not _may_be_followed(m, load):
        return None
    size, (latest, writer) = load.width.offset, next(rivals(m.log.accesses, load), (load, None))
    if writer is None:
        return None
    inner_edges = {each for each in (-writer.start, latest.width.offset - writer.start) if 0 < each < size}
    if not inner_edges:
        return _of_one_cell(m, load)
    fields = list[tuple[int, int, Value]]()
    for low, high in pairwise(sorted({0, *inner_edges, size})):
        value = handed_over(m, replace(load, offset=load.offset + low, width=constant(high - low)))
        if value is None:
            return None
        fields.append((low, high - low, value))
    return pack(fields, size)


def _of_one_cell(m: Machine, load: Access) -> Value:
    if not (stores := _stores(m, load)):
        return None
    latest, writer, _ = stores[0]
    if _is_passed_on(m, latest):
        m.environment.changing.add(key_of(load.region))
        raise Restart
    is_own = m.path.proves(all_of(equal(index.poly, each) for index, each in writer.thread.items()))
    handover = Handover(load, writer.thread, common_variables(latest, load), is_own)
    if not is_undisturbed(m, handover):
        return None
    path, is_written, cases = m.path, FALSE, list[tuple[Formula, Value]]()
    for store, writer, value in stores:
        if common_variables(store, load) < handover.depth:
            break
        there = Renaming(m, {**writer.thread, **writer.iteration})
        path, is_reached = _followed(path, store, load, writer, there)
        if is_reached is None:
            break
        if not path.proves(~is_reached):
            cases.append((is_reached, there.value(value)))
        if cases and path.proves(is_written := is_written | is_reached):
            m.state.path = path
            m.rely_on(Axiom.HANDOVER)
            value = _latest(m, cases, load.width.offset)
            atoms = frozenset(value.term.atoms() if isinstance(value, Int) else ())
            m.log.handovers += [replace(handover, atoms=atoms)] * (m.look_ahead_level is None)
            return value
        if writer.iteration:  # it may be reached in further ways, so an earlier store need not show
            break
    return None


def _may_be_followed(m: Machine, load: Access) -> bool:
    """In a loop of the host, a kernel that is yet to be seen may have run."""
    region, dispatch = load.region, load.dispatch
    if not dispatch or m.concrete_memory or m.log.unsupported or region not in m.objects.written:
        return False
    is_global = region.storage in (Storage.BUFFER, Storage.WORKSPACE) and not region.variables
    is_ordered = region.storage is Storage.SHARED or (is_global and not dispatch.host_variables)
    return is_ordered and key_of(region) not in m.environment.changing


def _stores(m: Machine, load: Access) -> list[tuple[Access, Writer, Value]]:
    """Latest first, each with its part of the cell. Empty unless one thread of one launch makes them all."""
    found, size = list[tuple[Access, Writer, Value]](), load.width.offset
    for store, writer in rivals(m.log.accesses, load):
        if found and store.dispatch is not found[0][0].dispatch:
            break
        if not writer or store.atomic or not 0 <= writer.start <= store.width.offset - size:
            return []
        if not store.dispatch or not {*store.dispatch.host_variables} <= {*load.variables}:
            return []
        value = cut(m, store.value, store.width.offset, writer.start, size)
        if not _means_the_same_to_all(value, store) or len(found) == tuning.MAX_HANDED_STORES:
            return []
        if _is_drawn(m, value) or (found and writer.thread != found[0][1].thread):
            return []
        found.append((store, writer, value))
    return found


def _is_passed_on(m: Machine, store: Access) -> bool:
    """As in a tree of reductions, whose terms would double in each round. Bounds say more of those."""
    own = {x for x in contained(store.value.term) if x.level} if isinstance(store.value, Int) else set()
    earlier = (x for x in m.log.handovers if x.load.region is store.region and x.load.order < store.order)
    return any(not x.is_own and not own.isdisjoint(x.atoms) for x in earlier)


def _is_drawn(m: Machine, value: Value) -> bool:
    """From an atomic counter. The rules for work queues follow such a number by its load."""
    atom = value.term.atom if isinstance(value, Int) else None
    load = m.meanings.loads.get(atom.function) if isinstance(atom, Application) else None
    return bool(load and load.atomic)


def _means_the_same_to_all(value: Value, store: Access) -> bool:
    """A pointer to a thread's own object does not."""
    if isinstance(value, Packed):
        return all(_means_the_same_to_all(piece, store) for _, _, piece in value.pieces)
    if isinstance(value, Pointer):
        assert store.dispatch
        is_common = value.region.serial < store.dispatch.first_local
        is_common |= value.region.storage is store.region.storage is Storage.SHARED
        return is_common and _means_the_same_to_all(value.offset, store)
    if isinstance(value, Int):
        return len(contained(value.term)) <= tuning.MAX_HANDED_ATOMS
    return isinstance(value, int)


def _followed(
    path: PathCondition, store: Access, load: Access, writer: Writer, there: Renaming
) -> tuple[PathCondition, Formula | None]:
    """The path with what holds in the writer on its way to the store, and whether it gets there."""
    assert store.dispatch
    renamed = {**writer.thread, **writer.iteration}
    exists = all_of(within(each.range[0], new, each.range[1]) for each, new in renamed.items())
    steps = [(exists & equal(there.poly(store.offset) + writer.start, load.offset), True)]
    start = store.dispatch.path.common_ancestor(path)
    for step in store.path.steps(start):
        if step.iteration and step.iteration.counter in writer.iteration:
            tests = [part for each in step.iteration.steps if each.is_branch for part in conjuncts(each.fact)]
            if not tests or not all(ends_once(each, step.iteration.counter) for each in tests):
                return path, None
            steps.append((there.formula(all_of(tests)), True))
        steps.append((there.formula(step.fact), step.is_branch))
    is_reached, known = TRUE, set(path.facts())
    for fact, is_branch in steps:
        if fact in known or path.proves(fact):
            continue
        if not is_branch:
            fact = implies(is_reached, fact)
            path = path if fact in known else path.given(fact)
        elif is_reached is TRUE or not path.branch(is_reached).proves(fact):
            is_reached &= fact
    return path, is_reached


def _latest(m: Machine, cases: list[tuple[Formula, Value]], size: int) -> Value:
    value = cases[-1][1]
    for is_reached, later in reversed(cases[:-1]):
        value = merge_bytes(m, is_reached, later, value, size)
    return value
