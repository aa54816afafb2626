"""Turns locals into registers, in pruned and loop-closed SSA form.

One walk in reverse postorder carries each variable's current value. A live variable gets a phi
where values meet, at the header of a loop that stores it, and where its value leaves the loop that
made it. A register that is used outside its loop is treated as one more variable.
"""

from collections.abc import Callable
from dataclasses import replace

from verifier.ir.draft import Draft
from verifier.ir.model import Block, FloatConstant, Instruction, Loop, Operand, Phi, Slot, Undefined
from verifier.ir.types import ArrayType, StructType, Type


def promotable(draft: Draft) -> set[int]:
    """The scalar locals that are only ever loaded and stored whole."""
    types = draft.locals
    found = {local for local, type in types.items() if not isinstance(type, ArrayType | StructType)}
    for block in draft.blocks:
        for phi in block.phis:
            found.difference_update(value for value in phi.incoming.values() if isinstance(value, int))
        for instruction in block.instructions:
            args = instruction.args
            address = args[-1] if instruction.op in ("load", "store") else None
            if isinstance(address, int) and types.get(address) == instruction.type:
                args = args[:-1]
            for value in args:
                if isinstance(value, int):
                    found.discard(value)
    return found


def to_ssa(
    draft: Draft, variables: set[int], sources: dict[Block, list[Block]], name_of: Callable[[int], str]
) -> int:
    """Rewrite the blocks in place, and return how many registers they now use."""
    return _Renamer(draft, variables, sources, name_of).run()


class _Renamer:
    def __init__(
        self,
        draft: Draft,
        variables: set[int],
        sources: dict[Block, list[Block]],
        name_of: Callable[[int], str],
    ) -> None:
        self._draft, self._variables, self._sources, self._name_of = draft, variables, sources, name_of
        self._escaping = _escaping_registers(draft, variables)
        self._renamed: dict[int, Operand] = {number: number for number in range(len(draft.arguments))}
        self._home: list[Loop | None] = [None] * len(draft.arguments)  # by new register
        self._at_end: dict[Block, dict[int, Operand]] = {}

    def run(self) -> int:
        blocks = self._draft.blocks
        live, stored = self._liveness() if len(blocks) > 1 else ({blocks[0]: set()}, {})
        written = [(phi, block) for block in blocks for phi in block.phis]
        added: list[tuple[Phi, Block, int]] = []
        for block in blocks:
            values: dict[int, Operand] = {}
            for phi in block.phis:
                phi.result = self._define(phi.result, block, values)
            changing: set[int] = set()
            if block.loop is not None and block.loop.header is block:
                changing = changing.union(*(stored[member] for member in block.loop.blocks))
            for variable in sorted(live[block]):
                common = None if variable in changing else self._common_value(variable, block)
                if common is None:
                    common = self._new_register(block)
                    block.phis.append(Phi(common, self._type(variable), {}, self._name(variable)))
                    added.append((block.phis[-1], block, variable))
                values[variable] = common
            block.instructions = [each for each in block.instructions if self._rewrite(each, block, values)]
            self._at_end[block] = values
        for phi, block in written:
            phi.incoming = {
                source: self._use(phi.incoming[source], self._at_end[source])
                for source in self._sources[block]
            }
        for phi, block, variable in added:
            phi.incoming = {
                source: self._read(variable, self._at_end[source]) for source in self._sources[block]
            }
        return len(self._home)

    def _liveness(self) -> tuple[dict[Block, set[int]], dict[Block, set[int]]]:
        """The variables live on entry to each block, and those that it stores."""
        live: dict[Block, set[int]] = {}
        stored: dict[Block, set[int]] = {}
        for block in self._draft.blocks:
            live[block], stored[block] = self._reads_and_writes(block)
        waiting = [(block, variable) for block, reads in live.items() for variable in reads]
        while waiting:
            block, variable = waiting.pop()
            for source in self._sources[block]:
                if variable not in stored[source] and variable not in live[source]:
                    live[source].add(variable)
                    waiting.append((source, variable))
        return live, stored

    def _reads_and_writes(self, block: Block) -> tuple[set[int], set[int]]:
        variables, escaping = self._variables, self._escaping
        reads: set[int] = set()
        writes = {phi.result for phi in block.phis if phi.result in escaping}
        for instruction in block.instructions:
            for value in instruction.args:
                if not isinstance(value, int):
                    continue
                if value in variables and instruction.op == "store":
                    writes.add(value)
                elif (value in variables or value in escaping) and value not in writes:
                    reads.add(value)
            if instruction.result in escaping or instruction.result in variables:
                writes.add(instruction.result)
        for target in block.targets:
            for phi in target.phis:
                if (
                    isinstance(value := phi.incoming[block], int)
                    and value in escaping
                    and value not in writes
                ):
                    reads.add(value)
        return reads, writes

    def _common_value(self, variable: int, block: Block) -> Operand | None:
        """The one value that a variable has on entry, if no phi is needed for it."""
        ends = [self._at_end[source] for source in self._sources[block] if source in self._at_end]
        first, *others = [self._read(variable, end) for end in ends or [{}]]
        # Equal floats can differ: 0.0 == -0.0.
        if any(
            other is not first and (other != first or isinstance(first, FloatConstant)) for other in others
        ):
            return None
        home = self._home[first] if isinstance(first, int) else None
        return first if home is None or block in home.blocks else None

    def _rewrite(self, instruction: Instruction, block: Block, values: dict[int, Operand]) -> bool:
        """Rename an instruction's registers, and say whether it is still needed."""
        op, args, result = instruction.op, instruction.args, instruction.result
        if op == "alloca":
            if result in self._variables:
                values.pop(result, None)
                return False
            instruction.detail = replace(instruction.detail_as(Slot), name=self._name(result))
        elif op in ("load", "store") and isinstance(address := args[-1], int) and address in self._variables:
            if op == "store":
                values[address] = self._use(args[0], values)
            else:
                (values if result in self._escaping else self._renamed)[result] = self._read(address, values)
            return False
        instruction.args = tuple([self._use(value, values) for value in args])
        if result >= 0:
            instruction.result = self._define(result, block, values)
        return True

    def _use(self, value: Operand, values: dict[int, Operand]) -> Operand:
        if not isinstance(value, int):
            return value
        return self._read(value, values) if value in self._escaping else self._renamed[value]

    def _read(self, variable: int, values: dict[int, Operand]) -> Operand:
        return values[variable] if variable in values else Undefined(self._type(variable))

    def _define(self, old: int, block: Block, values: dict[int, Operand]) -> int:
        new = self._new_register(block)
        (values if old in self._escaping else self._renamed)[old] = new
        return new

    def _new_register(self, block: Block) -> int:
        self._home.append(block.loop)
        return len(self._home) - 1

    def _type(self, variable: int) -> Type:
        return self._escaping[variable] if variable in self._escaping else self._draft.locals[variable]

    def _name(self, address: int) -> str:
        return self._name_of(self._draft.declared[address]) if address in self._draft.declared else ""


def _escaping_registers(draft: Draft, variables: set[int]) -> dict[int, Type]:
    """The registers that are made in a loop and used outside it."""
    made: dict[int, tuple[Loop, Type]] = {}
    for block in draft.blocks:
        if block.loop is not None:
            made.update((phi.result, (block.loop, phi.type)) for phi in block.phis)
            made.update((each.result, (block.loop, each.type)) for each in block.instructions)
    escaping = {}
    for block in draft.blocks if made else ():
        uses = [(source, value) for phi in block.phis for source, value in phi.incoming.items()]
        uses += [(block, value) for instruction in block.instructions for value in instruction.args]
        for user, value in uses:
            if isinstance(value, int) and value in made and user not in made[value][0].blocks:
                escaping[value] = made[value][1]
    return {register: type for register, type in escaping.items() if register not in variables}
