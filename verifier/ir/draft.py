"""A function as clang wrote it, while it is being turned into the form of `model`."""

from collections import Counter
from dataclasses import dataclass, field

from verifier.ir.model import Argument, Block, Instruction, Operand, Phi
from verifier.ir.types import Type


@dataclass(slots=True)
class Draft:
    arguments: list[Argument]
    result: Type
    registers: int = 0
    blocks: list[Block] = field(default_factory=list)  # the entry is first
    copies: dict[int, Operand] = field(default_factory=dict)  # registers that only rename a value
    locals: dict[int, Type] = field(default_factory=dict)  # the type behind each single `alloca`
    declared: dict[int, int] = field(default_factory=dict)  # an address, and its variable's metadata
    resets: set[Instruction] = field(default_factory=set)  # stores that make a variable unwritten again
    checks: set[Instruction | Phi] = field(default_factory=set)  # what the sanitizers added
    # Each `gep`, with the type and all the indices that clang wrote.
    addresses: dict[Instruction, tuple[Type, list[Operand]]] = field(default_factory=dict)

    def new_register(self) -> int:
        self.registers += 1
        return self.registers - 1

    def resolve_copies(self) -> None:
        if not self.copies:
            return
        for block in self.blocks:
            for phi in block.phis:
                phi.incoming = {source: self._original(value) for source, value in phi.incoming.items()}
            for instruction in block.instructions:
                instruction.args = tuple([self._original(value) for value in instruction.args])
        for register, variable in list(self.declared.items()):
            if isinstance(address := self._original(register), int):
                self.declared[address] = variable
        self.copies.clear()

    def keep_resets(self, variables: set[int]) -> None:
        """Only those of these variables, for which they cost nothing."""
        dropped = {each for each in self.resets if each.args[1] not in variables}
        for block in self.blocks if dropped else ():
            block.instructions = [each for each in block.instructions if each not in dropped]

    def _original(self, value: Operand) -> Operand:
        while isinstance(value, int) and value in self.copies:
            value = self.copies[value]
        return value

    def use_counts(self) -> Counter[int]:
        values: list[Operand] = []
        for block in self.blocks:
            for phi in block.phis:
                values += phi.incoming.values()
            for instruction in block.instructions:
                values += instruction.args
        return Counter([value for value in values if isinstance(value, int)])

    def predecessors(self) -> dict[Block, list[Block]]:
        sources: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for target in dict.fromkeys(block.targets):
                sources[target].append(block)
        return sources

    def order_blocks(self) -> None:
        """Keep the reachable blocks, in reverse postorder with a branch's first target first."""
        entry = self.blocks[0]
        seen, finished, stack = {entry}, [], [(entry, list(entry.targets))]
        while stack:
            block, waiting = stack[-1]
            if not waiting:
                finished.append(stack.pop()[0])
            elif (target := waiting.pop()) not in seen:
                seen.add(target)
                stack.append((target, list(target.targets)))
        self.blocks = finished[::-1]
        for block in self.blocks:
            for phi in block.phis:
                phi.incoming = {
                    source: value
                    for source, value in phi.incoming.items()
                    if source in seen and block in source.targets
                }
