"""Writes the IR of a function that stands for one piece of inline PTX: its registers and its branches."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from verifier.ir.ptx import Unmodelled, integer_literal, items
from verifier.replay.native.ir_text import FunctionText, InstructionText, ModuleText

WIDE = "i128"  # in which no integer instruction of PTX overflows

_INDICES = {
    f"%{name}.{axis}": 3 * group + at
    for group, name in enumerate(("tid", "ctaid", "ntid", "nctaid"))
    for at, axis in enumerate("xyz")
}
_WARP = 32


class PtxFunction:
    """Each register is a local of eight bytes, of which an instruction uses the lowest."""

    def __init__(self, module: ModuleText, function: FunctionText, location: str) -> None:
        self._module, self._function, self._location = module, function, location
        self._registers: dict[str, str] = {}
        self.literals: dict[str, int] = {}  # the operands that are constants
        self.predicates: set[str] = set()

    def do(self, text: str, is_checked: bool = False) -> None:
        self._function.body.append(InstructionText("", text, self._location, not is_checked))

    def value(self, text: str, is_checked: bool = False) -> str:
        self.do(text, is_checked)
        self._function.body[-1].result = self._function.define([], "")
        return self._function.body[-1].result

    def call(self, type_: str, callee: str, *arguments: str) -> str:
        types = ", ".join(argument.split()[0] for argument in arguments)
        self._module.declarations.setdefault(callee, f"declare {type_} {callee}({types})")
        text = f"call {type_} {callee}({', '.join(arguments)})"
        if type_ != "void":
            return self.value(text, is_checked=True)
        self.do(text, is_checked=True)
        return ""

    def local(self, type_: str) -> str:
        address = self._function.define([], "")
        self._function.body[:0] = [
            InstructionText(address, f"alloca {type_}, align 16"),
            InstructionText("", f"store {type_} zeroinitializer, ptr {address}, align 1", "", True),
        ]
        return address

    @contextmanager
    def only_if(self, condition: str) -> Iterator[None]:
        inside, after = (self._function.define([], "") for _ in range(2))
        self.do(f"br i1 {condition}, label {inside}, label {after}", is_checked=True)
        self.do(f"{inside[1:]}:")
        yield
        self.do(f"br label {after}")
        self.do(f"{after[1:]}:")

    def literal(self, operand: str) -> int | None:
        if bits := re.fullmatch(r"0[fFdD]([\da-fA-F]{8,16})", operand):
            return int(bits[1], 16)
        return self.literals.get(operand, integer_literal(operand))

    def read(self, operand: str, bits: int) -> str:
        """The bits of a register, a constant, or a list in braces."""
        if operand.startswith("{") and len(names := items(operand)) > 1:
            each, packed = bits // len(names), "zeroinitializer"
            vector = f"<{len(names)} x i{each}>"
            for at, name in enumerate(names):
                packed = self.value(
                    f"insertelement {vector} {packed}, i{each} {self.read(name, each)}, i32 {at}"
                )
            return self.value(f"bitcast {vector} {packed} to i{bits}")
        name = operand.strip("{} ")
        if (literal := self.literal(name)) is not None:
            return str(literal % 2**bits)
        if name in _INDICES or name == "%laneid":
            return self.narrowed(self.lane() if name == "%laneid" else self._index(name), bits)
        if name not in self._registers or bits > 64:
            raise Unmodelled(name)
        return self.value(f"load i{bits}, ptr {self._registers[name]}, align 1")

    def write(self, operand: str, bits: int, value: str) -> None:
        names = items(operand)
        if len(names) == 1:
            if bits > 64:
                raise Unmodelled(operand)
            return self.do(f"store i{bits} {value}, ptr {self.register(names[0])}, align 1")
        each = bits // len(names)
        vector = f"<{len(names)} x i{each}>"
        packed = self.value(f"bitcast i{bits} {value} to {vector}")
        for at, name in enumerate(names):
            self.write(name, each, self.value(f"extractelement {vector} {packed}, i32 {at}"))
        return None

    def register(self, name: str) -> str:
        if name not in self._registers:
            self._registers[name] = self.local("i64")
        return self._registers[name]

    def share(self, name: str, other: str) -> None:
        self._registers[name] = self.register(other)

    def integer(self, operand: str, bits: int, signed: bool = False) -> str:
        return self.widened(self.read(operand, bits), bits, signed)

    def predicate(self, operand: str) -> str:
        flag = self.read(operand.removeprefix("!"), 8)
        return self.value(f"icmp {'eq' if operand.startswith('!') else 'ne'} i8 {flag}, 0")

    def set_predicate(self, operand: str, condition: str) -> None:
        self.predicates.add(operand)
        self.write(operand, 8, self.value(f"zext i1 {condition} to i8"))

    def widened(self, value: str, bits: int, signed: bool = False) -> str:
        return self.value(f"{'sext' if signed else 'zext'} i{bits} {value} to {WIDE}")

    def narrowed(self, value: str, bits: int) -> str:
        return self.value(f"trunc {WIDE} {value} to i{bits}")

    def wide(self, operation: str, a: str | int, b: str | int) -> str:
        return self.value(f"{operation} {WIDE} {a}, {b}")

    def either(self, condition: str, a: str | int, b: str | int) -> str:
        return self.value(f"select i1 {condition}, {WIDE} {a}, {WIDE} {b}")

    def least(self, a: str | int, b: str | int) -> str:
        return self.either(self.wide("icmp slt", a, b), a, b)

    def lane(self) -> str:
        rank = self._index("%tid.z")
        for axis in "yx":
            rank = self.wide("mul", rank, self._index(f"%ntid.{axis}"))
            rank = self.wide("add", rank, self._index(f"%tid.{axis}"))
        return self.wide("and", rank, _WARP - 1)

    def _index(self, name: str) -> str:
        return self.widened(self.call("i32", "@__guardproof_index", f"i32 {_INDICES[name]}"), 32)
