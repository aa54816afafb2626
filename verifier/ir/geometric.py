"""Tells the loops that halve or double a value, and so cannot run for long."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache

from verifier.ir.model import Instruction, IntConstant, Loop, Operand, Phi

_SHIFTS = ("shl", "lshr", "ashr")
_SCALING = (*_SHIFTS, "mul", "sdiv", "udiv")


@cache
def is_geometric(loop: Loop) -> bool:
    """Whether an exit depends on a value that each iteration scales. It only picks the method."""
    flow = _Dependencies(loop)
    exits = (b.instructions[-1] for b in loop.blocks if any(each not in loop.blocks for each in b.targets))
    feeding = list(flow.sources([operand for test in exits if test.op == "br" for operand in test.args]))
    if any(isinstance(x, Instruction) and x.op in _SHIFTS and x.args[1] in flow.made for x in feeding):
        return True
    return any(map(flow.is_scaled, flow.variables(feeding)))


class _Dependencies:
    """A variable is a phi of the header or, where its address is taken, the place that the loop stores to."""

    def __init__(self, loop: Loop) -> None:
        instructions = [each for block in loop.blocks for each in block.instructions]
        self.made: dict[Operand, Instruction | Phi] = {p.result: p for b in loop.blocks for p in b.phis}
        self.made |= {each.result: each for each in instructions}
        self._updates: dict[Hashable, list[Operand]] = {
            phi: [value for block, value in phi.incoming.items() if block in loop.blocks]
            for phi in loop.header.phis
        }
        for store in (each for each in instructions if each.op == "store"):
            self._updates.setdefault(self._place(store.args[1]), []).append(store.args[0])

    def _place(self, address: Operand) -> Hashable:
        step = self.made.get(address) if isinstance(address, int) else None
        if isinstance(step, Instruction) and step.op == "gep" and len(step.args) == 1:
            return self._place(step.args[0]), step.detail
        return address

    def sources(self, operands: list[Operand]) -> Iterator[Instruction | Phi]:
        """What makes the operands within one iteration."""
        seen, waiting = set(), list(operands)
        while waiting:
            item = self.made.get(operand) if isinstance(operand := waiting.pop(), int) else None
            if item is not None and item not in seen:
                seen.add(item)
                yield item
                if isinstance(item, Instruction):
                    waiting += item.args if item.op not in ("load", "call") else ()
                elif item not in self._updates:
                    waiting += item.incoming.values()

    def variables(self, items: list[Instruction | Phi]) -> set[Hashable]:
        loads = (self._place(x.args[0]) for x in items if isinstance(x, Instruction) and x.op == "load")
        return {each for each in (*items, *loads) if each in self._updates}

    def is_scaled(self, variable: Hashable) -> bool:
        chain = list(self.sources(self._updates[variable]))
        return self.variables(chain) == {variable} and any(
            isinstance(item, Instruction)
            and _scales(item)
            and variable in self.variables(list(self.sources([*item.args])))
            for item in chain
        )


def _scales(item: Instruction) -> bool:
    if item.op == "add":
        return item.args[0] == item.args[1]
    return item.op in _SCALING and any(isinstance(operand, IntConstant) for operand in item.args)
