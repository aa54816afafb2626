"""Whether a call that throws may leave something that the next call finds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verifier.entry import statics
from verifier.execute.machine import Frame, Machine
from verifier.execute.state import State
from verifier.frontend import is_bundled
from verifier.ir.model import Block, Instruction, Symbol
from verifier.ir.module import Module
from verifier.trace.regions import Region, next_serial


class Traces:
    """Made as a call begins."""

    def __init__(self, m: Machine) -> None:
        self._m, self._before, self._first_serial = m, m.state.fork(), next_serial()
        self._is_trying = False  # the destructors, one of which may throw
        self._names_statics: dict[str, bool] = {}
        self._runs_own_code: dict[Block, bool] = {}

    def may_be_left(self) -> bool:
        """By what has run, or by the destructors that are still to run.

        If nothing is left, the throw is not unwound, so the destructors' own obligations stay in the log.
        """
        m = self._m
        if m.dispatch:
            return False
        if self._is_trying or self._has_changed(m.state):
            return True
        frames = [each for each in (m.frame, *m.frame.callers()) if each.unwind]
        has_older_blocks = frames and self._older_blocks(m.state)
        if not has_older_blocks and not any(map(self._cleans_up, frames)):
            return False
        self._is_trying, mark = True, m.log.mark()
        try:
            after = m.cleaned_up()
        finally:
            self._is_trying = False
        if after is None:
            is_left = bool(has_older_blocks or statics.regions(m) or self._may_reach_statics())
        else:
            is_left = self._has_changed(after)
        m.log.roll_back(mark if is_left else {"rejections": mark["rejections"], "tests": mark["tests"]})
        return is_left

    def _older_blocks(self, state: State) -> list[Region]:
        """Statics may point to any block of the heap that is older than the call."""
        blocks = state.memory if statics.regions(self._m) else ()
        return [each for each in blocks if each.allocator and each.serial < self._first_serial]

    def _has_changed(self, state: State) -> bool:
        kept = (*statics.regions(self._m), *self._older_blocks(state))
        pairs = ((state.contents(each), self._before.contents(each)) for each in kept)
        return any(a is not b and (a.cells, a.freed) != (b.cells, b.freed) for a, b in pairs)

    def _cleans_up(self, frame: Frame) -> bool:
        """Whether its landing pad may lead to code that is not bundled."""
        assert frame.unwind
        if frame.unwind not in self._runs_own_code:
            self._runs_own_code[frame.unwind] = _calls_own_code(frame.module, frame.unwind)
        return self._runs_own_code[frame.unwind]

    def _may_reach_statics(self) -> bool:
        m, frame = self._m, self._m.frame
        while frame.parent and frame.caller:
            frame = frame.parent
        host, root = m.environment.program.host, frame.function.symbol
        if root not in self._names_statics:
            self._names_statics[root] = any(statics.is_own_variable(m, x) for x in host.reachable([root]))
        return self._names_statics[root]


def _calls_own_code(module: Module, pad: Block) -> bool:
    blocks, seen = [pad], {pad}
    for block in blocks:
        following = list(block.targets)
        for call in _calls(block.instructions):
            if not isinstance(callee := call.args[0], Symbol):
                return True
            if module.has_function(callee.name) and "terminate" not in callee.name:
                function = module.function(callee.name)
                if function.irreducible or not is_bundled(function.place.file):
                    return True
                following.append(function.entry)
        blocks += [each for each in dict.fromkeys(following) if each not in seen]
        seen.update(following)
    return False


def _calls(instructions: Iterable[Instruction]) -> Iterator[Instruction]:
    return (each for each in instructions if each.op in ("call", "invoke"))
