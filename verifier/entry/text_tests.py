"""Notes how the tests that the user's code makes of text come out, so that one which no word meets shows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from verifier.frontend import Module
from verifier.ir.model import Block, Function, Instruction, Symbol
from verifier.ir.types import IntType
from verifier.results import Place
from verifier.trace.values import Value

# A member of std::string or string_view, a free function that takes one, or one of C's.
_ON_TEXT = re.compile(
    r"_ZNK?St3__1(?:\d\d|(?:eq|ne|lt|gt|le|ge)\w*)basic_string.*|str(?:n?(?:case)?cmp|len|str|chr)|memcmp"
)


@dataclass
class TextTest:
    place: Place
    literal: str | None  # what it compares with
    count: int  # of its outcomes
    seen: set[int] = field(default_factory=set)


class TextTests:
    def __init__(self) -> None:
        self.found: dict[Instruction, TextTest] = {}
        # The registers that hold a length, a character or a comparison's result, with any literal in it.
        self._derived = defaultdict[Function, dict[int, str | None]](dict)

    def note(self, module: Module, function: Function, block: Block, registers: Sequence[Value]) -> None:
        derived = self._derived[function]
        for each in block.instructions:
            sources = [derived[x] for x in each.args if isinstance(x, int) and x in derived]
            is_byte = each.op in ("sext", "zext") and _bits(each.source) == 8
            if _is_on_text(each) or (is_byte and _is_loaded(each, block)):
                derived[each.result] = _literal_in(module, each)
            elif sources and each.op in ("sext", "zext", "trunc", "icmp"):
                derived[each.result] = sources[0]
            is_test = each.result in derived and _bits(each.type) == 1 and each.op != "trunc"
            if is_test and isinstance(value := registers[each.result], int):
                self._add(module, each, derived[each.result], 2, value)
            elif each.op == "switch" and sources and isinstance(value := registers[_register(each)], int):
                outcome = each.numbers.index(value) if value in each.numbers else -1
                self._add(module, each, None, len(each.numbers) + 1, outcome)

    def _add(self, module: Module, test: Instruction, literal: str | None, count: int, outcome: int) -> None:
        self.found.setdefault(test, TextTest(module.place(test.location), literal, count)).seen.add(outcome)


def _register(switch: Instruction) -> int:
    return next(each for each in switch.args if isinstance(each, int))


def _bits(type: object) -> int:
    return type.bits if isinstance(type, IntType) else 0


def _is_on_text(instruction: Instruction) -> bool:
    callee = instruction.args[0] if instruction.op in ("call", "invoke") else None
    return isinstance(callee, Symbol) and instruction.result >= 0 and bool(_ON_TEXT.fullmatch(callee.name))


def _is_loaded(cast: Instruction, block: Block) -> bool:
    return any(each.op == "load" and each.result == cast.args[0] for each in block.instructions)


def _literal_in(module: Module, call: Instruction) -> str | None:
    for each in call.args[1:]:
        if (
            isinstance(each, Symbol)
            and module.variable(each.name)
            and module.home(each.name).is_string(each.name)
        ):
            return module.home(each.name).string(each.name).partition("\0")[0]
    return None
