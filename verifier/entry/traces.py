"""Whether a call that throws may leave something that the next call finds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verifier.entry import statics
from verifier.execute.machine import Frame, Machine
from verifier.frontend import is_bundled
from verifier.ir.model import Block, Instruction, Symbol
from verifier.ir.module import Module
from verifier.trace.regions import next_serial


class Traces:
    """Made as a call begins."""

    def __init__(self, m: Machine) -> None:
        self._m, self._before, self._first_serial = m, m.state.fork(), next_serial()
        self._names_statics: dict[str, bool] = {}
        self._runs_own_code: dict[Block, bool] = {}

    def may_be_left(self) -> bool:
        """By what has run, or by the destructors that are still to run."""
        m = self._m
        if m.dispatch:
            return False
        # Statics may point to any block of the heap that is older than the call.
        roots = statics.regions(m)
        older = [
            x for x in (m.state.memory if roots else ()) if x.allocator and x.serial < self._first_serial
        ]
        pairs = ((m.state.contents(each), self._before.contents(each)) for each in (*roots, *older))
        if any(now is not then and (now.cells, now.freed) != (then.cells, then.freed) for now, then in pairs):
            return True
        frames = [each for each in (m.frame, *m.frame.callers()) if each.unwind]
        if older:
            return bool(frames)
        return any(map(self._cleans_up, frames)) and (bool(roots) or self._may_reach_statics())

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
