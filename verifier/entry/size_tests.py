"""Notes the unusual values that the user's host code tests its sizes and integers for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from verifier.ir.model import Block, Instruction, IntConstant
from verifier.terms.atoms import Variable
from verifier.trace.values import Int, Value

_SIGN_TESTS = (("slt", 0), ("sge", 0), ("sle", 0), ("sgt", 0), ("sgt", -1), ("sle", -1))


class SizeTests:
    """Each is by the name of a size."""

    def __init__(self) -> None:
        self.zero: set[str] = set()  # the factors of what is compared with 0
        self.negative = defaultdict[str, set[int]](set)  # as -1 stands for all, or for the last axis
        self.wide = defaultdict[str, set[int | None]](set)  # values of more than 32 bits; None is any

    def note(self, block: Block, registers: Sequence[Value]) -> None:
        for each in (x for x in block.instructions if x.op in ("icmp", "switch", "lshr", "ashr")):
            values = [registers[x] if isinstance(x, int) else getattr(x, "value", None) for x in each.args]
            given = next((x.term for x in values if isinstance(x, Int)), None)
            known = each.numbers if each.op == "switch" else [x for x in values if isinstance(x, int)]
            if given is None or len(given.terms) != 1:
                continue
            if each.op == "icmp" and _is_against_zero(each):
                self.zero.update(x.name for x in given.atoms() if isinstance(x, Variable))
            if isinstance(given.atom, Variable):
                self._note_values(each, given.atom.name, known, is_first=isinstance(values[0], Int))

    def _note_values(self, test: Instruction, name: str, known: Sequence[int], is_first: bool) -> None:
        for value in known:
            if test.op in ("lshr", "ashr"):
                if is_first and 32 <= value < 63:
                    self.wide[name].add(None)
            elif test.op == "switch" or test.detail in ("eq", "ne"):
                if not -(2**31) <= value < 2**31:
                    self.wide[name].add(value)
                elif value < 0:
                    self.negative[name].add(value)
            elif is_first and (test.detail, value) in _SIGN_TESTS:
                self.negative[name].add(-1)
            elif value >= 2**31 - 1:
                self.wide[name].add(None)


def _is_against_zero(test: Instruction) -> bool:
    constants = [each.value for each in test.args if isinstance(each, IntConstant)]
    return constants == [0] or (constants == [1] and test.detail in ("slt", "sge", "ult", "uge"))
