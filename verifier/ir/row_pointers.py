"""Finds the subscripts of a pointer to the start of a row, as in `float* row = tile[y]; row[x]`.

A row whose number is scaled is the origin of a block of rows, and an index with a multiple of the row's
length steps from row to row. Both are meant to leave it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from verifier.ir.draft import Draft
from verifier.ir.model import Extent, Instruction, IntConstant, Operand
from verifier.ir.ssa import promotable
from verifier.ir.types import ArrayType


@dataclass(frozen=True)
class RowStart:
    row: ArrayType
    number: Operand


def mark_row_pointers(draft: Draft, starts: Mapping[Operand, RowStart]) -> None:
    """`starts` has the addresses of the first elements of rows."""
    values = _Values(draft)
    for instruction, (type, indices) in draft.addresses.items():
        base = instruction.args[0]
        start = starts.get(values.source(base))
        if instruction.op != "gep" or start is None or len(indices) != 1 or type != start.row.element:
            continue
        index = instruction.args[1] if len(instruction.args) > 1 else indices[0]
        steps_rows = any(each is None or each % start.row.count == 0 for each in values.factors(index))
        if not steps_rows and not list(values.factors(start.number)):
            instruction.op, instruction.args = "subscript", (base, index)
            instruction.detail = Extent(type.size, start.row.count)


class _Values:
    """Looks through the local variables that are assigned once."""

    def __init__(self, draft: Draft) -> None:
        self._definitions: dict[Operand, Instruction] = {}
        stored: dict[Operand, list[Operand]] = defaultdict(list)
        for instruction in (each for block in draft.blocks for each in block.instructions):
            self._definitions[instruction.result] = instruction
            if instruction.op == "store" and instruction not in draft.resets:
                stored[instruction.args[1]].append(instruction.args[0])
        self._held: dict[Operand, Operand] = {
            each: stored[each][0] for each in promotable(draft) if len(stored[each]) == 1
        }

    def source(self, value: Operand) -> Operand:
        for _ in self._held:  # a variable may be read in its own initialiser
            load = self._definitions.get(value)
            if load is None or load.op != "load" or load.args[0] not in self._held:
                break
            value = self._held[load.args[0]]
        return value

    def factors(self, total: Operand) -> Iterator[int | None]:
        """The constant of each product in a sum, or None for a product that has none."""
        pending, seen = [total], set()
        while pending:
            value = self.source(pending.pop())
            if value in seen or (step := self._definitions.get(value)) is None:
                continue
            seen.add(value)
            if step.op in ("mul", "shl"):
                constant = next((each.value for each in step.args if isinstance(each, IntConstant)), None)
                yield 1 << constant % 64 if constant is not None and step.op == "shl" else constant
            elif step.op in ("add", "sub", "or", "sext", "zext", "trunc"):
                pending += step.args
