"""Runs the threads that a suspicion names, in a launch of any size, and watches them.

What the threads that are left out might have stored or offered is unknown. Only what happens whatever that
is counts as seen.
"""

from __future__ import annotations

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from math import prod
from typing import NoReturn

from verifier.decide.path import PathCondition, branches
from verifier.execute.interpreter import Interpreter
from verifier.execute.loops.body import Pending
from verifier.execute.machine import DeadEnd, Environment, Machine
from verifier.execute.memory import taint
from verifier.execute.merge import Edge, merge_edges
from verifier.execute.models import Call
from verifier.frontend import Module
from verifier.ir.model import Block, Function, Loop
from verifier.results import FaultyThread, Kind, OtherThread, Triple
from verifier.terms.formulas import FALSE, TRUE, Formula
from verifier.terms.polynomial import Poly, as_poly, constant
from verifier.trace.control import Group
from verifier.trace.origins import Sink
from verifier.trace.records import Access, Dispatch, Explain, Fault, Obligation
from verifier.trace.regions import Region, Storage
from verifier.trace.sites import Site
from verifier.trace.values import UNDEFINED, Int, Packed, Untracked, Value, canonical
from verifier.witness import tuning
from verifier.witness.concrete_memory import RealMemory
from verifier.witness.simulator import Abandoned, SimulatedThread, Simulator, Stopped
from verifier.witness.thread_watch import Clock, Crew, RaceWatch, Runner, Sighting, Suspicion

_LEFT_OUT = Untracked("what a thread that was not run left")
_EFFECTS = ("load", "store", "atomicrmw", "cmpxchg", "call", "invoke", "unsupported")
_EXCHANGES = ("barrier_count", "ballot", "shuffle", "shuffle_float")


@dataclass
class Watch:
    suspicion: Suspicion
    crew: Crew | None  # None runs every thread of every launch
    written: Collection[str]  # the keys of the objects that kernels store to
    budget: list[int]  # of instructions, for all runs of a check
    seen: Sighting | None = None
    is_blurred: bool = False  # something that mattered was unknown
    saw_equal_stores: bool = False


@dataclass(eq=False)
class _Thread:
    runner: Runner
    is_in_whole_block: bool
    routine: SimulatedThread = field(init=False)
    waits_at: tuple[Group, Site] | None = None


class ThreadSimulator(Simulator):
    thread: _Thread | None = None

    def __init__(
        self, environment: Environment, path: PathCondition, memory: RealMemory, watch: Watch
    ) -> None:
        super().__init__(environment, path, memory, lambda _: True)
        self._watch, self._memory, self.concrete_memory = watch, memory, self
        self._races = RaceWatch(
            watch.suspicion.sites, environment.target.is_amd, environment.program.data_sources
        )
        self._rounds = 0
        self.budget = watch.budget
        self._exchanges = dict(self.overrides)
        self.overrides = dict.fromkeys(("__guardproof_barrier", "__guardproof_join_grid"), _nothing)
        self.overrides |= {f"__guardproof_{name}": _exchange for name in _EXCHANGES}

    @property
    def is_sure(self) -> bool:
        """Whether the thread is here whatever the unknown values are."""
        return self._pinned.formula(branches(self.path.steps())) is TRUE

    def _abandon(self) -> NoReturn:
        self._watch.is_blurred = True
        raise Abandoned

    def _report(self, seen: Sighting) -> None:
        self._watch.seen, kind = seen, self._watch.suspicion.kind
        fault = Fault(seen.message, access=seen.access)
        dispatch = self.log.dispatches[-1] if seen.thread else None
        self.log.obligations.append(
            Obligation(kind, seen.site, self.path, FALSE, lambda _: fault, None, dispatch)
        )
        raise Stopped

    def oblige(
        self,
        kind: Kind,
        goal: Formula,
        explain: Explain,
        easier: Formula | None = None,
        site: Site | None = None,
        dispatch: Dispatch | None = None,
        is_assumed: bool = True,
    ) -> None:
        """After another fault, the run shows nothing."""
        site = site or self.site()
        fails = goal is not TRUE and self._pinned.formula(goal) is FALSE and not self.allows(kind, site)
        if fails and is_assumed and self.environment.assumes(kind, site):
            raise Abandoned if self.is_sure else DeadEnd

    def sink(self, sink: Sink) -> None:
        """A read that comes too early may well find nothing written."""

    def _fork(self, block: Block, cases: dict[Block, Formula], pending: Pending) -> None:
        live = {target: c for target, each in cases.items() if (c := self._pinned.formula(each)) is not FALSE}
        state = self.state
        for target, condition in live.items():
            self._go(
                block, target, state if len(live) == 1 else state.fork(state.path.branch(condition)), pending
            )

    def _run_iteration(self, loop: Loop, start: Edge) -> Pending:
        pending, suspicion = super()._run_iteration(loop, start), self._watch.suspicion
        if backs := pending.get(loop.header):
            if len(pending) > 1:
                self._abandon()
            pending[loop.header] = [merge_edges(self, backs, [phi.type for phi in loop.header.phis])]
        if suspicion.kind is Kind.HANG and self.site().frames() == suspicion.sites[0].frames():
            self._rounds = self._rounds + 1 if backs else 0
            is_repeated = suspicion.rounds is not None and self._rounds > suspicion.rounds
            if backs and (is_repeated or self._stands_still(loop, start, backs[0])) and self.is_sure:
                message = "this loop never ends: what it tests stops changing"
                self._report(
                    Sighting(self.site(), message, self.thread.runner.index if self.thread else None)
                )
        return pending

    def _stands_still(self, loop: Loop, start: Edge, end: Edge) -> bool:
        """Whether it has only variables, and an iteration left them as they were."""
        if any(each.op in _EFFECTS for block in loop.blocks for each in block.instructions):
            return False
        before, after = ([self._plain(each) for each in values] for _, values in (start, end))
        return before == after and None not in after

    def _is_exact(self, region: Region) -> bool:
        if self._watch.crew is None or region.key not in self._watch.written:
            return True
        return region.storage is Storage.SHARED and self.thread is not None and self.thread.is_in_whole_block

    def touch(self, m: Machine, access: Access) -> None:
        assert isinstance(m, ThreadSimulator)
        m._see(access, None)

    def read(self, m: Machine, access: Access) -> Value:
        assert isinstance(m, ThreadSimulator)
        self.touch(m, access)
        return self._memory.read(m, access) if m._is_exact(access.region) else _LEFT_OUT

    def write(self, m: Machine, access: Access, value: Value) -> None:
        assert isinstance(m, ThreadSimulator)
        m._see(access, m._plain(value))
        if m._is_exact(access.region):
            self._memory.write(m, access, value if m.is_sure else _LEFT_OUT)

    def as_constant(self, value: Value) -> Value:
        if isinstance(value, Int) and (number := self._pinned.poly(value.term).value) is not None:
            return canonical(number, value.bits)
        return value

    def _plain(self, value: Value) -> object:
        """The value in a form that can be compared; None where it is not known."""
        value = taint.plain(value)
        if isinstance(value, Packed):
            pieces = [(start, size, self._plain(piece)) for start, size, piece in value.pieces]
            return pieces if all(each[2] is not None for each in pieces) else None
        value = self.as_constant(value)
        return value.hex() if isinstance(value, float) else value if isinstance(value, int) else None

    def _see(self, access: Access, value: object) -> None:
        watch, races = self._watch, self._races
        if watch.suspicion.kind is not Kind.RACE or not self.thread:
            return
        terms = access.offset, access.width, as_poly(access.region.size or 0)
        start, width, size = (self._pinned.poly(each).value for each in terms)
        if start is None or width is None or not self.is_sure:
            watch.is_blurred |= races.watches(access)
            races.miss(self.thread.runner, access)
        elif seen := races.see(self.thread.runner, access, start, width, value, size or 0):
            self._report(seen)
        watch.is_blurred |= races.saw_unknown_stores
        watch.saw_equal_stores = races.saw_equal_stores

    def synchronise(self, group: Group) -> None:
        if self.thread and self.meet:
            if group is Group.SOME:
                raise Abandoned
            if group is not Group.WARP and not self.is_sure:
                self._abandon()
            self.thread.waits_at = group, self.site()
            self.meet(group is not Group.WARP, 0)

    def call(
        self, module: Module, function: Function, arguments: Sequence[Value], caller: Site | None
    ) -> Value:
        dispatch, crew = self.dispatch, self._watch.crew
        if dispatch is None or self.thread:
            return Interpreter.call(self, module, function, arguments, caller)
        if crew is not None and dispatch.kernel != self._watch.suspicion.kernel:
            return None
        grid, block = (
            [self._pinned.poly(x).offset for x in sizes] for sizes in (dispatch.grid, dispatch.block)
        )
        if crew is None and prod(grid) * prod(block) > tuning.MAX_SIMULATED_THREADS:
            raise Abandoned
        clock = Clock()
        blocks = [
            self._block_at(place, chosen, block, clock)
            for place, chosen in (dict.fromkeys(_triples(grid)) if crew is None else crew).items()
            if all(index < size for index, size in zip(place, grid, strict=True))
        ]
        for thread in (thread for each in blocks for thread in each.threads):
            m, index = copy.copy(self), thread.runner.index
            m.dispatch = replace(dispatch, block_index=_polys(index.block), thread_index=_polys(index.thread))
            m.state, m.variables, m.thread = self.state.fork(dispatch.path), (), thread
            thread.routine = SimulatedThread(m, partial(m.call, module, function, arguments, caller))
        try:
            self._run_grid(blocks, clock)
        finally:
            for each in (thread.routine for one in blocks for thread in one.threads):
                while not each.is_done:
                    each.advance(None)
        return None

    def _block_at(
        self, place: Triple, chosen: Collection[Triple] | None, sizes: list[int], grid: Clock
    ) -> _Block:
        block, indices = _Block(self.objects.globals, Clock(), is_whole=chosen is None), _triples(sizes)
        for first in range(0, len(indices), width := self.environment.target.warp):
            lanes, warp = (
                (each for each in indices[first : first + width] if chosen is None or each in chosen),
                Clock(),
            )
            runners = [Runner(FaultyThread(place, each), warp, block.clock, grid) for each in lanes]
            block.warps.append([_Thread(each, block.is_whole) for each in runners])
        return block

    def _run_grid(self, blocks: list[_Block], clock: Clock) -> None:
        while True:
            for block in blocks:
                if waiting := block.run():
                    self._diverges(*waiting)
            live = [thread for block in blocks for thread in block.live]
            if not live:
                return
            if gone := next((block for block in blocks if block.is_whole and not block.live), None):
                self._diverges(live[0], gone.threads[0])
            _pass(clock, live)

    def _diverges(self, a: _Thread, b: _Thread) -> None:
        suspicion = self._watch.suspicion
        if suspicion.kind is not Kind.DIVERGENCE:
            raise Abandoned
        a, b = sorted(
            (a, b),
            key=lambda each: not each.waits_at or each.waits_at[1].frames() != suspicion.sites[0].frames(),
        )
        assert a.waits_at
        if b.waits_at:
            message = "a thread waits at this barrier while another of its block waits at a different one"
            other = OtherThread(b.runner.index, "waits", b.waits_at[1].user_frames()[0])
        else:
            message = "a block waits at this barrier of the grid, and another has exited without reaching it"
            other = OtherThread(b.runner.index, "has exited")
        self._report(Sighting(a.waits_at[1], message, a.runner.index, other))


@dataclass
class _Block:
    globals: dict[tuple[bool | Module, str], Region]  # the machine's, which hold one block's shared memory
    clock: Clock
    is_whole: bool
    warps: list[list[_Thread]] = field(default_factory=list)
    shared: dict[tuple[bool | Module, str], Region] = field(default_factory=dict)

    @property
    def threads(self) -> list[_Thread]:
        return [thread for warp in self.warps for thread in warp]

    @property
    def live(self) -> list[_Thread]:
        return [each for each in self.threads if not each.routine.is_done]

    def run(self) -> tuple[_Thread, _Thread] | None:
        """Until all have exited or wait for the grid. Returns two threads that wait at different barriers."""
        for key in [key for key, each in self.globals.items() if each.storage is Storage.SHARED]:
            del self.globals[key]
        self.globals.update(self.shared)
        _resume(self.threads, [each for each in self.live if each.waits_at is None])
        while live := self.live:
            if any(not each.routine.waits_for_block for each in live):
                for warp in self.warps:
                    if lanes := [x for x in warp if not x.routine.is_done and not x.routine.waits_for_block]:
                        _pass(lanes[0].runner.warp, lanes)
                        _resume(warp, lanes)
                continue
            places = {(at[0], *at[1].frames()): each for each in reversed(live) if (at := each.waits_at)}
            if len(places) > 1:
                first, second, *_ = places.values()
                return first, second
            if any(place[0] is Group.GRID for place in places):
                break
            _pass(self.clock, live)
            _resume(self.threads, live)
        self.shared = {key: each for key, each in self.globals.items() if each.storage is Storage.SHARED}
        return None


def _pass(clock: Clock, threads: list[_Thread]) -> None:
    clock.barriers += 1
    acquired = max(each.runner.acquired for each in threads)
    for each in threads:
        each.runner.acquired, each.waits_at = acquired, None


def _resume(group: list[_Thread], going: list[_Thread]) -> None:
    chosen = set(going)
    offers = [each.routine.offer if each in chosen else UNDEFINED for each in group]
    for each in going:
        each.routine.advance(offers)
        if each.routine.error:
            raise each.routine.error


def _triples(sizes: list[int]) -> list[Triple]:
    return [(x, y, z) for z, y, x in product(*map(range, reversed(sizes)))]


def _polys(index: Triple) -> tuple[Poly, Poly, Poly]:
    return constant(index[0]), constant(index[1]), constant(index[2])


def _nothing(call: Call) -> None:
    """The threads have met already."""


def _exchange(call: Call) -> Value:
    m = call.m
    assert isinstance(m, ThreadSimulator) and m.thread
    if not m.thread.is_in_whole_block:
        return call.anything(_LEFT_OUT.reason)
    if not m.is_sure:
        raise Abandoned
    call.arguments = [m.as_constant(each) for each in call.arguments]
    return m._exchanges[call.symbol](call)
