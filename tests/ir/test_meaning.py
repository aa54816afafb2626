"""Random control flow, run from the parsed IR, gives what clang's constant evaluator gives."""

import operator
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from ir.support import assert_module_is_well_formed, compiled

from verifier.frontend import Module
from verifier.ir.model import AggregateConstant, IntConstant, Operand, Symbol

INPUTS = [(0, 0), (1, 2), (3, 1), (6, 7), (13, 4), (255, 90)]
FUNCTIONS = 40
PRELUDE = """
struct Scope {
  unsigned& log;
  constexpr Scope(unsigned& log) noexcept : log(log) {}
  constexpr ~Scope() { log = log * 3 + 1; }
};
constexpr unsigned may_throw(unsigned x) { return x + 1; }
"""
OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "urem": operator.mod,
    "eq": operator.eq,
    "ne": operator.ne,
    "ult": operator.lt,
}


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def variable(self) -> str:
        return self.random.choice("abcd")

    def value(self, depth: int = 2) -> str:
        forms = [self.variable, lambda: f"{self.random.randrange(5)}u"]
        if depth:
            forms += [
                lambda: f"({self.value(depth - 1)} {self.random.choice('+-*^')} {self.variable()})",
                lambda: f"({self.condition(depth - 1)} ? {self.value(depth - 1)} : {self.value(depth - 1)})",
                lambda: f"unsigned({self.condition(depth - 1)})",
                lambda: f"may_throw({self.value(depth - 1)})",
            ]
        return self.random.choice(forms)()

    def condition(self, depth: int = 2) -> str:
        forms = [lambda: f"{self.variable()} % 3 == 1", lambda: f"{self.variable()} < {self.variable()}"]
        if depth:
            forms += [
                lambda: f"{self.condition(depth - 1)} && {self.condition(depth - 1)}",
                lambda: f"{self.condition(depth - 1)} || {self.condition(depth - 1)}",
                lambda: f"!{self.condition(depth - 1)}",
            ]
        return f"({self.random.choice(forms)()})"

    def block(self, depth: int, in_loop: bool) -> str:
        statements = [self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3))]
        scope = "Scope scope(log);" if self.random.random() < 0.3 else ""
        return f"{{ {scope} {' '.join(statements)} }}"

    def statement(self, depth: int, in_loop: bool) -> str:
        leaves = [f"return {self.value()} + log;", *(["break;", "continue;"] * 2 if in_loop else [])]
        forms = [
            lambda: f"{self.variable()} = {self.value()};",
            lambda: f"{self.variable()} += {self.variable()} + 1;",
            lambda: f"if {self.condition()} {self.random.choice(leaves)}",
        ]
        if depth:
            inner, body = (lambda: self.block(depth - 1, in_loop)), (lambda: self.block(depth - 1, True))
            forms += [
                lambda: f"if {self.condition()} {inner()} else {inner()}",
                lambda: f"for (unsigned i = 0; i < 3; ++i, c += i) {body()}",
                lambda: f"while (++fuel < 20 && {self.condition()}) {body()}",
                lambda: f"do {body()} while (!(19 < ++fuel || {self.condition()}));",
                lambda: f"switch (a % 4) {{ case 0: {inner()} case 1: {inner()} break; default: {inner()} }}",
            ]
        return self.random.choice(forms)()

    def function(self, name: str) -> str:
        calls = ", ".join(f"{name}({a}, {b})" for a, b in INPUTS)
        return f"""
            extern "C" constexpr unsigned {name}(unsigned a, unsigned b) {{
              unsigned c = 1, d = 2, log = 0, fuel = 0;
              {self.block(3, False)} {self.block(3, False)}
              return a + 3 * b + 5 * c + 7 * d + 11 * log;
            }}
            extern "C" {{ constinit unsigned expected_{name}[] = {{{calls}}}; }}
        """


def run(module: Module, symbol: str, arguments: list[Any]) -> Any:
    """Interpret unsigned code, in which a pointer is the one-item list that it points to."""
    function = module.function(symbol)
    registers = dict(enumerate(arguments))

    def read(value: Operand) -> Any:
        if isinstance(value, int):
            return registers[value]
        return value.value % 2**value.bits if isinstance(value, IntConstant) else value

    block = function.entry
    while True:
        target = 0
        for instruction in block.instructions:
            op, args, result = instruction.op, [read(value) for value in instruction.args], None
            if op in OPERATIONS or op == "icmp":
                result = OPERATIONS[instruction.detail if op == "icmp" else op](*args) % 2**32
            elif op in ("call", "invoke"):
                assert isinstance(args[0], Symbol)
                result = run(module, args[0].name, args[1:])
            elif op == "store":
                args[1][0] = args[0]
            elif op == "ret":
                return args[0] if args else None
            elif op == "br":
                target = int(not args[0]) if args else 0
            elif op == "switch":
                target = instruction.detail.index(args[0]) + 1 if args[0] in instruction.detail else 0
            elif op in ("alloca", "load"):
                result = args[0][0] if args else [None]
            elif op == "select":
                result = args[1] if args[0] else args[2]
            else:
                assert op == "zext" or (op, instruction.detail) == ("gep", (0,))
                result = args[0]
            registers[instruction.result] = result
        source, block = block, block.targets[target]
        registers.update({phi.result: read(phi.incoming[source]) for phi in block.phis})


@pytest.mark.parametrize("seed", range(3))
def test_parsing_keeps_the_meaning_of_random_control_flow(tmp_path: Path, seed: int) -> None:
    writer, names = Writer(seed), tuple(f"f{number}" for number in range(FUNCTIONS))
    text = PRELUDE + "".join(map(writer.function, names))
    module = compiled(tmp_path, text, std="c++20", keep=names, host_only=True).host
    assert_module_is_well_formed(module)
    for name in names:
        table = module.variable(f"expected_{name}")
        assert table is not None and table.initializer is not None
        values = table.initializer()
        items = values.items if isinstance(values, AggregateConstant) else [IntConstant(32, 0)] * len(INPUTS)
        expected = [item.value % 2**32 for item in items if isinstance(item, IntConstant)]
        assert [run(module, name, list(arguments)) for arguments in INPUTS] == expected, name
