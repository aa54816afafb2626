"""Walks a function's blocks in order, with one merged state for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from functools import partial

from verifier.decide import audit
from verifier.decide.path import PathCondition, branches
from verifier.execute import calls, tuning
from verifier.execute.constants import constant_value
from verifier.execute.instructions.addresses import new_local
from verifier.execute.instructions.shortcuts import SHORTCUTS
from verifier.execute.instructions.table import execute
from verifier.execute.loops.body import Pending
from verifier.execute.loops.runner import run_loop
from verifier.execute.machine import DeadEnd, Environment, Frame, Machine, OutOfBudget
from verifier.execute.memory import spans, taint
from verifier.execute.memory.cells import as_integer, truth
from verifier.execute.merge import Edge, merge_edges
from verifier.execute.models import exceptions
from verifier.execute.numbers.integers import comparison
from verifier.execute.numbers.wraps import Use, branch_condition
from verifier.execute.open_tests import is_worth_deciding, was_decided
from verifier.execute.state import State
from verifier.frontend import Module
from verifier.ir.model import Block, Caught, Function, Instruction, IntConstant, Loop, Operand
from verifier.results import Kind
from verifier.terms.formulas import FALSE, TRUE, Formula, any_of
from verifier.terms.polynomial import constant
from verifier.trace.records import Fault, Rejection
from verifier.trace.sites import Site, fixed_site
from verifier.trace.values import UNDEFINED, Pointer, Value

_UNWOUND = Block("unwound")  # where an exception leaves its function


class Interpreter(Machine):
    def __init__(self, environment: Environment, path: PathCondition) -> None:
        super().__init__(environment, path)
        self.blocks_run = 0
        self.stopped_at: Site | None = None  # where the steps ran out
        self._running = defaultdict[Function, int](int)  # calls of each that have not returned

    def call(
        self, module: Module, function: Function, arguments: Sequence[Value], caller: Site | None
    ) -> Value:
        """Run a function from the current state. Raises DeadEnd when no path returns."""
        parent: Frame | None = getattr(self, "frame", None)
        frame = Frame(module, function, parent, caller)
        self._check_depth(frame)
        self.frame, frame.variadic = frame, arguments[len(function.arguments) :]
        self._running[function] += 1
        try:
            if function.irreducible:
                self.give_up(f"a goto into a loop in {function.name}")
            for position, (formal, value) in enumerate(zip(function.arguments, arguments, strict=False)):
                if formal.by_value is not None:
                    own = Pointer(new_local(self, "an argument", formal.by_value, 256))
                    spans.copy(self, own, value, constant(formal.by_value))
                    value = own
                frame.registers[position] = value
            pending = {function.entry: [(self.state, list[Value]())]}
            self._run(function.body, pending)
            if _UNWOUND in pending:
                self._unwind(frame, pending[_UNWOUND])
            if not frame.returns:
                raise DeadEnd
            self.state, (result,) = merge_edges(self, frame.returns, [function.result])
            for region in frame.locals:
                self.state.memory.pop(region, None)
            return result
        finally:
            self._running[function] -= 1
            if parent:
                self.frame = parent

    def _unwind(self, frame: Frame, edges: list[Edge]) -> None:
        state = merge_edges(self, edges, [])[0]
        if frame.parent and frame.caller:
            frame.parent.raised.append(state)
        else:
            self.log.rejections.append(Rejection(fixed_site(frame.function.place), state.path, "a throw"))
            self.log.endings.append(state)

    def cleaned_up(self) -> State | None:
        here, before, gaps = self.frame, self.state, len(self.log.unsupported)
        state: State | None = before.fork()
        try:
            for frame in (here, *here.callers()):
                state = state and self._cleaned(frame, state)
            return state if len(self.log.unsupported) == gaps else None
        finally:
            self.frame, self.state = here, before

    def _cleaned(self, frame: Frame, state: State) -> State | None:
        if not frame.unwind or not frame.block:
            return state
        self.frame = trial = copy(frame)
        trial.registers, trial.raised, trial.returns = copy(frame.registers), [], []
        trial.locals = copy(frame.locals)
        pending: Pending = {}
        self._go(frame.block, frame.unwind, state, pending)
        self._run(frame.function.body, pending)
        is_passed_on = list(pending) == [_UNWOUND] and not trial.returns
        return merge_edges(self, pending[_UNWOUND], [])[0] if is_passed_on else None

    def _pass_on_raised(self, block: Block, pending: Pending) -> None:
        frame = self.frame
        while frame.raised:
            self._go(block, frame.unwind or _UNWOUND, frame.raised.pop(), pending)

    def _check_depth(self, frame: Frame) -> None:
        frame.depth, frame.entry = frame.parent.depth + 1 if frame.parent else 0, self.path
        if frame.depth > tuning.MAX_CALL_DEPTH:
            self.give_up(
                f"calls nest deeper than the limit of {tuning.MAX_CALL_DEPTH}, at {frame.function.name}"
            )
        if not self._running[frame.function]:
            return
        outer = [each for each in frame.callers() if each.function is frame.function]
        if not outer:
            return
        outer[-1].symbolic_calls += (
            branches(self.path.steps(self.path.common_ancestor(outer[0].entry))) is not TRUE
        )
        if (
            len({each.entry for each in outer}) >= tuning.MAX_SYMBOLIC_RECURSION
            or outer[-1].symbolic_calls > tuning.MAX_SYMBOLIC_CALLS
        ):
            self.give_up(f"recursion in {frame.function.name} to a depth that depends on the sizes")

    def _run(self, body: Sequence[Block | Loop], pending: Pending) -> None:
        for node in body:
            block = node if isinstance(node, Block) else node.header
            edges = pending.pop(block, None)
            if not edges:
                continue
            edge = edges[0] if len(edges) == 1 else merge_edges(self, edges, [phi.type for phi in block.phis])
            self.state = edge[0]
            if isinstance(node, Block):
                try:
                    self._run_block(node, edge[1], pending)
                except DeadEnd:
                    continue
            else:
                self.frame.location = node.location
                run_body = partial(self._run_iteration, node)
                for target, exits in run_loop(
                    self, node, edge, run_body, self._in_place_of_a_summary
                ).items():
                    pending.setdefault(target, []).extend(exits)

    def _in_place_of_a_summary(self, loop: Loop, entry: Edge) -> Pending | None:
        """For a run that proves nothing."""
        return None

    def _run_iteration(self, loop: Loop, start: Edge) -> Pending:
        pending = {loop.header: [start]}
        self._run(loop.body, pending)
        self.frame.location = loop.location
        return pending

    def operand(self, operand: Operand) -> Value:
        if isinstance(operand, int):
            return self.frame.registers[operand]
        return constant_value(self, self.frame.module, operand)

    def _run_block(self, block: Block, phis: list[Value], pending: Pending) -> None:
        frame = self.frame
        if self.environment.most_steps and self.path.reasoner.steps > self.environment.most_steps:
            if not self.environment.keeps_its_start:
                raise OutOfBudget
            self.stopped_at = self.stopped_at or self.site()
            raise DeadEnd
        self.blocks_run += 1
        if self.blocks_run % tuning.BLOCKS_A_REPORT == 0:
            self.environment.on_progress(self.site().user_frames()[0].function)
        registers, module = frame.registers, frame.module
        for phi, value in zip(block.phis, phis, strict=True):
            registers[phi.result] = value
        last = block.instructions[-1]
        for instruction in block.instructions:
            if instruction.location >= 0:
                frame.location = instruction.location
            op, args = instruction.op, instruction.args
            is_call = op == "call" or op == "invoke"
            operands: list[Value] = [
                registers[a]
                if isinstance(a, int)
                else a.value
                if isinstance(a, IntConstant)
                else constant_value(self, module, a)
                for a in (args[1:] if is_call else args)
            ]
            if is_call:
                frame.block, frame.unwind = block, block.targets[1] if instruction is last else None
                try:
                    result = calls.call(self, instruction, operands)
                finally:
                    if frame.raised:
                        self._pass_on_raised(block, pending)
            elif shortcut := SHORTCUTS.get(op):
                result = shortcut(self, instruction, operands)
            elif op == "landingpad":
                result = exceptions.land(self, instruction.detail_as(Caught).symbols)
            elif instruction is last:
                return self._branch(block, instruction, operands, pending)
            else:
                result = execute(self, instruction, operands)
            if instruction.result >= 0:
                registers[instruction.result] = result
        return self._go(block, block.targets[0], self.state, pending)

    def _go(self, source: Block, target: Block, state: State, pending: Pending) -> None:
        values = [
            self.operand(phi.incoming[source]) if source in phi.incoming else UNDEFINED for phi in target.phis
        ]
        pending.setdefault(target, []).append((state, values))

    def _branch(
        self, block: Block, instruction: Instruction, operands: list[Value], pending: Pending
    ) -> None:
        op, loop = instruction.op, block.loop
        if op == "ret":
            self.frame.returns.append((self.state, operands or [None]))
        elif op == "br" and not operands:
            self._go(block, block.targets[0], self.state, pending)
        elif op in ("br", "switch"):
            is_exit = loop is not None and any(target not in loop.blocks for target in block.targets)
            cases = self._cases(block, instruction, operands[0], Use.LOOP if is_exit else Use.CONDITION)
            if loop and is_exit and TRUE in cases.values():
                self.memos.loops[loop].exit_test_was_constant = True
            self._fork(block, cases, pending)
        elif op == "unreachable":
            self.oblige(Kind.ASSERTION, FALSE, lambda _: Fault("code that is marked unreachable is reached"))
        elif op == "resume":
            self.frame.unwind = None
            landed = operands[0]
            if not isinstance(landed, tuple):
                self.give_up("an exception that is not tracked")
            exceptions.resume(self, landed[0])
            self._pass_on_raised(block, pending)
        else:
            self.unsupported(str(instruction.detail or f"the instruction '{op}'"))

    def _cases(self, block: Block, instruction: Instruction, value: Value, use: Use) -> dict[Block, Formula]:
        value = taint.used(self, value, Use.CONDITION)
        if instruction.op == "br":
            taken = branch_condition(self, truth(self, value), use)
            return (
                {block.targets[0]: TRUE}
                if block.targets[0] is block.targets[1]
                else dict(zip(block.targets, (taken, ~taken), strict=True))
            )
        value = as_integer(self, value, getattr(value, "bits", 32))
        tests = [
            branch_condition(self, comparison(self, "eq", value, case), use) for case in instruction.numbers
        ]
        cases = {block.targets[0]: ~any_of(tests)}
        for target, test in zip(block.targets[1:], tests, strict=True):
            cases[target] = cases.get(target, FALSE) | test
        return cases

    def _fork(self, block: Block, cases: dict[Block, Formula], pending: Pending) -> None:
        state, path = self.state, self.path
        if TRUE in cases.values():
            return self._go(block, next(t for t, c in cases.items() if c is TRUE), state, pending)
        sure, live = None, [(t, c) for t, c in cases.items() if c is not FALSE]
        if block.loop or len(live) != 2 or is_worth_deciding(self, live[0][1]):
            with audit.purpose(audit.Purpose.PRUNED_BRANCH):
                sure = next((t for t, c in live if path.proves(c)), None)
                live = [] if sure else [(t, c) for t, c in live if not path.branch(c).is_impossible]
        if len(live) < 2:
            was_decided(self)
        if sure:
            return self._go(block, sure, state, pending)
        faulty = [(t, c) for t, c in live if self.dispatch and _faults(t)]
        may_stop = any(kind is Kind.ASSERTION for kind, _ in self.environment.allowances)
        if len(live) == len(faulty) + 1 and not may_stop:
            for target, condition in faulty:
                self._run_fault(block, target, state.fork(path.branch(condition)))
            live = [each for each in live if each not in faulty]  # what a thread that runs clean takes
        for target, condition in live:
            self._go(block, target, state.fork(path.step(condition, len(live) > 1)), pending)
        return None

    def _run_fault(self, source: Block, target: Block, state: State) -> None:
        """Run a block that faults, at once: the other way takes this iteration of any loop as checked."""
        edges, location = Pending(), self.frame.location
        self._go(source, target, state, edges)
        self.state, phis = edges[target][0]
        with suppress(DeadEnd):
            self._run_block(target, phis, Pending())
        self.frame.location = location


def _faults(block: Block) -> bool:
    return block.instructions[-1].op == "unreachable"
