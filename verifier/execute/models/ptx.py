"""Straight-line PTX, as inline assembly has it. Integer arithmetic and accesses are exact."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NoReturn

from verifier.execute.barriers import group_of_ptx
from verifier.execute.instructions.arithmetic import integer_operation
from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.memory import accesses, pointers, spans, taint
from verifier.execute.memory.cells import as_integer, cut, pack, pointer, typed
from verifier.execute.merge import merge_bytes
from verifier.execute.models.lanes import lane_of, special_register
from verifier.execute.numbers.integers import relation
from verifier.execute.numbers.wraps import Use, read_bits, used
from verifier.ir.ptx import MATRIX_ROW, Statement, Unmodelled, integer_literal, items, statements
from verifier.ir.types import IntType, VoidType
from verifier.results import Kind
from verifier.terms.atoms import divide, map_table, maximum, minimum, modulo
from verifier.terms.formulas import FALSE, TRUE, Formula, at_most, equal, is_table, less
from verifier.terms.polynomial import ZERO, Poly, constant
from verifier.trace.records import Fault
from verifier.trace.values import (
    UNDEFINED,
    Bool,
    Either,
    Int,
    Pointer,
    Untracked,
    Value,
    as_bool,
    boolean,
    canonical,
    number,
)

RESULT = Untracked("a result of inline assembly")

_REGISTER = re.compile(r"[$%\w]+")
_CONVERSION = re.compile(r"cvt\.[su](32|64)\.([su])(?:32|64)")
# These access nothing but their first operand, so any result is a safe account of them.
_PURE = frozenset(
    """abs activemask add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt dp2a dp4a
    elect ex2 fma fns lg2 lop3 mad mad24 madc match max min mma movmatrix mul mul24 neg not or popc prmt rcp
    redux rsqrt sad selp set setp shf shfl shl shr sin slct sqrt sub subc szext
    tanh testp vote xor""".split()  # noqa: SIM905
)
_RELATIONS = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
_RELATIONS |= {name: name for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_ON_TERMS = {"min": minimum, "max": maximum, "div": divide, "rem": modulo}


def blurred(value: Value) -> Value:
    """Bytes that are not tracked, and are written where these are."""
    return UNDEFINED if value is UNDEFINED else taint.tainted(RESULT, taint.split(value)[1], is_copy=True)


class Ptx:
    """Registers hold bytes, as memory cells do, or a predicate."""

    def __init__(self, m: Machine, registers: dict[str, Value], sizes: dict[str, int]) -> None:
        self._m, self.registers = m, registers
        self.sizes = sizes  # of what was last put in each register
        self._when: Formula = TRUE

    def run(self, text: str) -> None:
        for statement in statements(text):
            self._when = self._predicate(statement.predicate) if statement.predicate else TRUE
            self._use_operands(statement)
            self._execute(statement)

    def _use_operands(self, statement: Statement) -> None:
        """What is only moved, loaded over or stored keeps its origin. Any other operand must be written."""
        copies = statement.parts[0] in ("mov", "ld", "st")
        used = (each for each in statement.operands if each.startswith("[") or not copies)
        for name in _REGISTER.findall(" ".join(used)):
            if name in self.registers:
                self.registers[name] = taint.used(self._m, self.registers[name], "an argument")

    def _execute(self, statement: Statement) -> None:
        head = statement.parts[0]
        if group := group_of_ptx(statement.name, len(statement.operands)):
            self._guarded(lambda: self._m.synchronise(group))
        if statement.is_hint or (group and head in ("bar", "barrier")):
            return
        if head in ("exit", "ret", "trap", "brkpt"):
            self._guarded(lambda: self._stop(head))
            return
        if not statement.operands:
            raise Unmodelled(statement.name)
        if head in _MOVES:
            with self._m.qualified(statement.qualifier):
                _MOVES[head](self, statement)
        elif found := _CONVERSION.fullmatch(statement.name):
            self._convert(statement, int(found[1]) // 8, found[2] == "s")
        elif statement.is_integer and (value := self._compute(statement)) is not None:
            self._set(statement.operands[0], value, statement.size * (2 if "wide" in statement.parts else 1))
        elif head in _PURE or (head == "div" and statement.parts[-1][0] == "f"):
            self.registers.update(dict.fromkeys(items(statement.operands[0]), RESULT))
        else:
            raise Unmodelled(statement.name)

    def _stop(self, name: str) -> NoReturn:
        if name in ("exit", "ret"):  # what follows must not be judged in a thread that has left
            self._m.give_up(f"inline assembly '{name}'")
        self._m.oblige(Kind.ASSERTION, FALSE, lambda _: Fault("the kernel traps"))
        raise DeadEnd

    def _convert(self, statement: Statement, size: int, signed: bool) -> None:
        source = self._integer(statement.operands[-1], statement.size)
        value = read_bits(self._m, source, 8 * statement.size, signed).actual
        self._set(statement.operands[0], number(8 * size, value, 0, raw=True), size)

    def _value(self, operand: str, size: int) -> Value:
        if operand.startswith("{"):
            names = items(operand)
            each = size // len(names)
            return pack([(at * each, each, self._value(x, each)) for at, x in enumerate(names)], size)
        if operand in self.registers:
            return (
                self.registers[operand]
                if self.sizes.get(operand, size) == size
                else blurred(self.registers[operand])
            )
        if (literal := integer_literal(operand)) is not None:
            return canonical(literal, 8 * size)
        known = special_register(self._m, operand.lstrip("%")) if operand.startswith("%") else None
        return RESULT if known is None else number(8 * size, known, 0)

    def _integer(self, operand: str, size: int) -> Int | int:
        return as_integer(self._m, self._value(operand, size), 8 * size)

    def _predicate(self, operand: str) -> Formula:
        name = operand.removeprefix("!")
        if not isinstance(flag := taint.used(self._m, self.registers.get(name), Use.CONDITION), Bool):
            flag = self.registers[name] = as_bool(
                boolean(equal(self._m.unknown((0, 1), RESULT.reason, True), 1))
            )
        return flag.formula if name == operand else ~flag.formula

    def _set(self, operand: str, value: Value, size: int) -> None:
        names = items(operand)
        each = size // len(names)
        for at, name in enumerate(names):
            piece = cut(self._m, value, size, at * each, each)
            if self._when is not TRUE:
                old = self.registers.get(name, RESULT)
                is_predicate = isinstance(piece, Bool)
                piece = RESULT if is_predicate else merge_bytes(self._m, self._when, piece, old, each)
            self.registers[name], self.sizes[name] = piece, each

    def _compute(self, statement: Statement) -> Value:
        """None where the result is not tracked."""
        m, (head, *modes, type), size = self._m, statement.parts, statement.size
        bits, signed, sources = 8 * size, type[0] == "s", statement.operands[1:]
        if len(sources) < 2 or len(items(statement.operands[0])) > 1:
            return None
        if head == "selp" and len(sources) == 3:
            arms = (self._value(each, size) for each in sources[:2])
            return merge_bytes(m, self._predicate(sources[2]), next(arms), next(arms), size)
        if head in ("shl", "shr", "bfe") and not modes:
            return self._shifted(statement)
        if head in ("min", "max", "div", "rem") and not modes:
            a, b = (read_bits(m, self._integer(each, size), bits, signed).actual for each in sources[:2])
            if head in ("div", "rem") and not m.path.proves(at_most(0, a) & less(0, b)):
                return None
            return number(bits, _ON_TERMS[head](a, b), 0, raw=True)
        if head not in ("setp", "and", "or", "xor", "add", "sub", "mul", "mad"):
            return None
        x, y = (self._integer(each, size) for each in sources[:2])
        if head in ("and", "or", "xor"):
            return integer_operation(m, head, x, y, bits)
        a, b = (read_bits(m, each, bits, signed).actual for each in (x, y))
        if head == "setp":
            is_plain = len(modes) == 1 and modes[0] in _RELATIONS
            return as_bool(boolean(relation(_RELATIONS[modes[0]], a, b))) if is_plain else None
        result = a + b if head == "add" else a - b if head == "sub" else a * b
        result = divide(result, 1 << bits) if "hi" in modes else result
        bits *= 2 if "wide" in modes else 1
        if head == "mad":
            result += read_bits(m, self._integer(sources[-1], bits // 8), bits, signed).actual
        return number(bits, result, 0, raw=True)

    def _shifted(self, statement: Statement) -> Value:
        """A shift or a bit field, at a constant position."""
        (head, type), bits = statement.parts, 8 * statement.size
        given = [self._value(each, 4) for each in statement.operands[2:]]
        amounts = [each for each in given if isinstance(each, int) and 0 <= each < bits]
        if len(amounts) < len(given):
            return None
        source = self._integer(statement.operands[1], statement.size)
        value, scale = read_bits(self._m, source, bits, type[0] == "s").actual, 1 << amounts[0]
        if head != "bfe":
            return number(bits, value * scale if head == "shl" else divide(value, scale), 0, raw=True)
        is_plain = type[0] == "u" and len(amounts) == 2
        return number(bits, modulo(divide(value, scale), 1 << amounts[1]), 0, raw=True) if is_plain else None

    def _address(self, statement: Statement, position: int) -> Value:
        register, offset = statement.address(position)
        if not isinstance(step := self._value(offset, 8), int):
            raise Unmodelled(statement.name)
        return pointers.offset_by(self._m, pointer(self._m, self.registers.get(register, RESULT)), step, [])

    def _guarded(self, act: Callable[[], Value], size: int = 0, when: Formula = TRUE) -> Value:
        """Access memory, in the threads where the instruction runs."""
        results = []
        cases = (lambda: results.append(act()), lambda: None)
        pointers.by_cases(self._m, self._when & when, cases, VoidType())
        return results[0] if results and size else RESULT

    def _read(self, address: Value, size: int) -> Value:
        m = self._m
        if isinstance(address, Pointer):
            return accesses.read_bytes(m, address, size, size)
        pointers.through(m, address, lambda each: self._read(each, size) and None, VoidType())
        return RESULT

    def _write(self, address: Value, size: int, value: Value) -> None:
        m = self._m
        pointers.through(
            m, address, lambda each: accesses.write_bytes(m, each, size, size, value), VoidType()
        )

    def move(self, statement: Statement) -> None:
        size = 1 if statement.parts[-1] == "pred" else statement.size
        value = self._value(statement.operands[-1], size)
        if statement.parts[-1] == "pred" and not isinstance(value, Bool):
            value = (
                as_bool(value)
                if isinstance(value, int)
                else taint.used(self._m, blurred(value), Use.CONDITION)
            )
        if statement.parts[0] == "cvta" and not isinstance(value, Pointer | Either):
            value = pointer(self._m, value)
        self._set(statement.operands[0], value, size)

    def load(self, statement: Statement) -> None:
        address, each = self._address(statement, 1), statement.size
        names = items(statement.operands[0])
        size = each * len(names)
        value = self._guarded(lambda: self._read(address, size), size)
        for at, name in enumerate(names):
            piece = cut(self._m, value, size, at * each, each)
            self._set(name, piece if each >= 4 else blurred(piece), each)

    def store(self, statement: Statement) -> None:
        if len(statement.operands) < 2 or {"async", "bulk"} & set(statement.parts):
            raise Unmodelled(statement.name)
        address, source = self._address(statement, 0), statement.operands[1]
        size = statement.size * len(items(source))
        value = self._value(source, size)
        self._guarded(lambda: self._write(address, size, value if statement.size >= 4 else blurred(value)))

    def atomic(self, statement: Statement) -> None:
        m, returns = self._m, statement.parts[0] == "atom"
        if "async" in statement.parts or len(statement.operands) < 2 + returns:
            raise Unmodelled(statement.name)
        address = self._address(statement, int(returns))
        size = statement.size * len(items(statement.operands[1 + returns]))
        type = IntType(8 * size, size, size)
        self._guarded(
            lambda: accesses.atomic(m, address, type, "other", None, lambda _: typed(m, RESULT, type))
        )
        if returns:
            self.registers.update(dict.fromkeys(items(statement.operands[0]), RESULT))

    def copy(self, statement: Statement) -> None:
        """`cp.async` reads as many bytes as its fourth operand says, and fills the rest with zeros."""
        m, operands = self._m, statement.operands[: -1 if "L2::cache_hint" in statement.parts else None]
        size = self._value(operands[2], 4) if len(operands) > 2 else None
        if statement.parts[1:3] not in (["async", "ca"], ["async", "cg"]) or not isinstance(size, int):
            raise Unmodelled(statement.name)
        to, source = self._address(statement, 0), self._address(statement, 1)

        def act() -> None:
            count: Poly = constant(size)
            if len(operands) > 3:
                if isinstance(self.registers.get(operands[3]), Bool):
                    raise Unmodelled(statement.name)
                count = used(m, self._integer(operands[3], 4), 32, False, Use.ALLOCATION)
            if count.value == size:
                return self._write(to, size, self._read(source, size))
            is_all_or_nothing = is_table(count) and map_table(count, lambda n: n % size) is ZERO
            some = constant(size) if is_all_or_nothing and count.range[1] == size else count
            cases = (lambda: spans.read_span(m, source, some, size, is_sure=False), lambda: None)
            pointers.by_cases(m, ~equal(count, 0), cases, VoidType())
            return self._write(to, size, RESULT)

        self._guarded(act)

    def matrix(self, statement: Statement) -> None:
        """Each of the first lanes gives the address of one row."""
        is_load, gives_row = statement.parts[0] == "ldmatrix", less(lane_of(self._m), statement.matrix_rows)
        address = self._address(statement, int(is_load))
        if is_load:
            self._guarded(
                lambda: taint.used(self._m, self._read(address, MATRIX_ROW), "a matrix", is_sure=False),
                when=gives_row,
            )
            self.registers.update(dict.fromkeys(items(statement.operands[0]), RESULT))
        else:
            self._guarded(lambda: self._write(address, MATRIX_ROW, RESULT), when=gives_row)


_MOVES: dict[str, Callable[[Ptx, Statement], None]] = {
    **dict.fromkeys(("mov", "cvta"), Ptx.move),
    **dict.fromkeys(("ld", "ldu"), Ptx.load),
    **dict.fromkeys(("atom", "red"), Ptx.atomic),
    **dict.fromkeys(("ldmatrix", "stmatrix"), Ptx.matrix),
    "st": Ptx.store,
    "cp": Ptx.copy,
}
