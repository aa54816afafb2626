"""Runs every thread of a small launch on concrete values, to confirm a witness that symbols cannot."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from verifier.decide.path import PathCondition, branches
from verifier.execute.interpreter import Interpreter
from verifier.execute.loops.body import Pending
from verifier.execute.machine import DeadEnd, Environment
from verifier.execute.models import Call
from verifier.frontend import Module
from verifier.ir.model import Block, Function
from verifier.results import Kind
from verifier.terms.atoms import Application, Nature
from verifier.terms.formulas import FALSE, TRUE, Formula
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.terms.traversal import Model, Rewriter, contained, is_input
from verifier.trace.axioms import Axiom
from verifier.trace.origin_flow import Reaching, fault_of, leaves_of
from verifier.trace.origins import Sink
from verifier.trace.records import Dispatch, Explain, Fault, Obligation
from verifier.trace.regions import Region, Storage
from verifier.trace.sites import Site
from verifier.trace.values import UNDEFINED, Untracked, Value, canonical
from verifier.witness import tuning
from verifier.witness.concrete_memory import RealMemory


class Abandoned(Exception):
    """The run is too long, or depends on something that has no concrete value."""


class Stopped(Exception):
    """The fault that was looked for has been seen."""


class _Concretiser(Rewriter):
    """The addresses of the shared ones among `objects` stay terms, so that they lead back to them."""

    def __init__(self, model: Model, objects: Mapping[Atom, Region]) -> None:
        super().__init__()
        self._model, self._objects = model, objects

    def atom(self, atom: Atom) -> Poly:
        if atom in self._objects and self._objects[atom].storage is Storage.SHARED:
            return atom.poly
        if is_input(atom) and not any(_is_approximate(each) for each in contained(atom)):
            return constant(self._model.value(atom.poly))
        return super().atom(atom)


def _is_approximate(atom: Atom) -> bool:
    return isinstance(atom, Application) and atom.function.nature is Nature.APPROXIMATE


class Simulator(Interpreter):
    """The log gets only the obligations that fail."""

    def __init__(
        self,
        environment: Environment,
        path: PathCondition,
        memory: RealMemory,
        is_wanted: Callable[[Obligation], bool],
    ) -> None:
        super().__init__(environment, path)
        self._pinned = _Concretiser(memory.model, {})
        path.reasoner.pinned = _Concretiser(memory.model, self.objects.addresses)
        self.concrete_memory = memory
        self._is_wanted, self.budget = is_wanted, [tuning.MAX_RUN_INSTRUCTIONS]
        self.meet: Callable[[bool, Value], list[Value]] | None = None
        self.overrides |= _MEETINGS

    def _truth(self, formula: Formula) -> bool:
        concrete = self._pinned.formula(formula)
        if concrete is not TRUE and concrete is not FALSE:
            raise Abandoned
        return concrete is TRUE

    def check_reached(self, path: PathCondition) -> None:
        """A path that forked on something with no concrete value shows nothing."""
        if not self._truth(branches(path.steps())):
            raise Abandoned

    def assume(self, axiom: Axiom, fact: Formula) -> None:
        if self._pinned.formula(fact) is FALSE:
            raise Abandoned

    def unsupported(self, reason: str) -> None:
        raise Abandoned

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
        site = site or self.site()
        if goal is not TRUE and not self.allows(kind, site) and not self._truth(goal):
            self.check_reached(self.path)
            failed = Obligation(kind, site, self.path, goal, explain, None, dispatch or self.dispatch)
            self.log.obligations.append(failed)
            if self._is_wanted(failed):
                raise Stopped
            if self.environment.assumes(kind, site):
                raise DeadEnd

    def sink(self, sink: Sink) -> None:
        """Each unwritten value that reaches it is a fault of its own, so the thread ends after the last."""
        ends = False
        for leaf in leaves_of([sink.origin]) if sink.is_final else ():
            if reach := Reaching(leaf).of(sink.origin):
                explain = _always(fault_of(leaf, reach, sink))
                try:
                    self.oblige(Kind.UNINITIALISED, ~reach.guard, explain, site=reach.site or sink.site)
                except DeadEnd:
                    ends = True
        if ends:
            raise DeadEnd

    def _fork(self, block: Block, cases: dict[Block, Formula], pending: Pending) -> None:
        target = next(target for target, condition in cases.items() if self._truth(condition))
        self._go(block, target, self.state, pending)

    def _run_block(self, block: Block, phis: list[Value], pending: Pending) -> None:
        self.budget[0] -= len(block.instructions)
        if self.budget[0] < 0:
            raise Abandoned
        super()._run_block(block, phis, pending)

    def call(
        self, module: Module, function: Function, arguments: Sequence[Value], caller: Site | None
    ) -> Value:
        dispatch = self.dispatch
        if dispatch is None or self.meet:
            return super().call(module, function, arguments, caller)
        grid, block = (
            [self._pinned.poly(each).offset for each in sizes] for sizes in (dispatch.grid, dispatch.block)
        )
        if prod(grid) * prod(block) > tuning.MAX_SIMULATED_THREADS:
            raise Abandoned
        host = dispatch.path
        for block_index in _indices(grid):
            shared = {
                key: each for key, each in self.objects.globals.items() if each.storage is not Storage.SHARED
            }
            self.objects.globals.clear()
            self.objects.globals.update(shared)
            threads = []
            for thread_index in _indices(block):
                m = copy.copy(self)
                m.dispatch = replace(dispatch, block_index=block_index, thread_index=thread_index)
                m.state, m.variables = self.state.fork(host), ()
                threads.append(SimulatedThread(m, lambda m=m: m.call(module, function, arguments, caller)))  # type: ignore[misc]
            _run_together(threads, self.environment.target.warp)
        return None


def _always(fault: Fault) -> Explain:
    return lambda _: fault


def _indices(sizes: list[int]) -> list[tuple[Poly, Poly, Poly]]:
    return [(constant(x), constant(y), constant(z)) for z, y, x in product(*map(range, reversed(sizes)))]


class SimulatedThread:
    """A GPU thread on a thread of the machine, which runs only while the scheduler waits for it."""

    def __init__(self, m: Simulator, body: Callable[[], Value]) -> None:
        self._body, m.meet = body, self._meet
        self._resume, self._paused = threading.Semaphore(0), threading.Semaphore(0)
        self._runner: threading.Thread | None = None
        self.is_done = self.waits_for_block = False
        self.offer: Value = UNDEFINED
        self.answers: list[Value] | None = []
        self.error: BaseException | None = None

    def _main(self) -> None:
        try:
            self._body()
        except DeadEnd:
            pass
        except BaseException as error:  # the scheduler raises it again
            self.error = error
        self.is_done, self.offer = True, UNDEFINED
        self._paused.release()

    def _meet(self, with_block: bool, offer: Value) -> list[Value]:
        self.waits_for_block, self.offer = with_block, offer
        self._paused.release()
        self._resume.acquire()
        if self.answers is None:
            raise DeadEnd
        return self.answers

    def advance(self, answers: list[Value] | None) -> None:
        """Run on to the next meeting. With no answers, give up."""
        self.answers = answers
        if self._runner:
            self._resume.release()
        elif answers is None:
            self.is_done = True
            return
        else:
            self._runner = threading.Thread(target=self._main, daemon=True)
            self._runner.start()
        self._paused.acquire()


def _run_together(threads: list[SimulatedThread], warp: int) -> None:
    def release(group: list[SimulatedThread], waits_for_block: bool) -> None:
        going = [each for each in group if not each.is_done and each.waits_for_block == waits_for_block]
        offers = [each.offer if each in going else UNDEFINED for each in group]
        for each in going:
            each.advance(offers)
            if each.error:
                raise each.error

    try:
        while live := [each for each in threads if not each.is_done]:
            if all(each.waits_for_block for each in live):
                release(threads, True)
            else:
                for first in range(0, len(threads), warp):
                    release(threads[first : first + warp], False)
    finally:
        for each in threads:
            while not each.is_done:
                each.advance(None)


def _meeting(call: Call, with_block: bool) -> list[Value]:
    assert isinstance(call.m, Simulator) and call.m.meet
    return call.m.meet(with_block, call.arguments[0] if call.arguments else 0)


def _votes(call: Call, with_block: bool) -> list[bool]:
    offers = _meeting(call, with_block)
    if not all(isinstance(each, int) or each is UNDEFINED for each in offers):
        raise Abandoned
    return [each is not UNDEFINED and each != 0 for each in offers]


def _barrier(call: Call) -> None:
    _meeting(call, True)


def _shuffle(call: Call) -> Value:
    offers, lane = _meeting(call, False), call.arguments[1]
    if not isinstance(lane, int):
        raise Abandoned
    is_there = lane < len(offers) and offers[lane] is not UNDEFINED
    return offers[lane] if is_there else Untracked("a value from a lane that is not there")


_MEETINGS: dict[str, Callable[[Call], Value]] = {
    "__guardproof_barrier": _barrier,
    "__guardproof_barrier_count": lambda call: sum(_votes(call, True)),
    "__guardproof_ballot": lambda call: canonical(
        sum(vote << lane for lane, vote in enumerate(_votes(call, False))), 64
    ),
    "__guardproof_shuffle": _shuffle,
    "__guardproof_shuffle_float": _shuffle,
}
