"""Writes a wrapper's events as the IR of its host function."""

from __future__ import annotations

import struct
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import reduce

from verifier.frontend.triton.llvm import WIDE, FunctionWriter, Operand, Tables, literal, zero
from verifier.frontend.triton.numbers import Comparison, Computation, Rounding
from verifier.frontend.triton.paths import Block, Branch, Event, Failed, Guess, Rejected, Unmodelled
from verifier.frontend.triton.wrappers import events
from verifier.frontend.triton.wrappers.events import Address, Scalar
from verifier.frontend.triton.wrappers.loops import Continue, Iterations
from verifier.results import Place
from verifier.terms import formulas
from verifier.terms.atoms import Application, Extreme, Quotient, Variable
from verifier.terms.formulas import Choice, Connective, Formula
from verifier.terms.polynomial import ATOMS, Atom, Poly

_MANAGED = 1  # memory that both sides may touch, as primitives.h numbers it
_PREDICATES = {">=": "sge", "==": "eq", "!=": "ne"}


class _OutOfScope(Exception):
    """A value or an allocation belongs to another path."""


class HostWriter:
    def __init__(self, tables: Tables, place: Place, definitions: Mapping[Variable, Hashable]) -> None:
        self.code, self._definitions = FunctionWriter(tables, place), definitions
        self._exit = self.code.label()
        self._iteration_ends: list[str] = []
        self.device_facts: dict[Variable, int] = {}

    def take_integer(self, variable: Variable, type: str, is_signed: bool) -> None:
        value = self.code.parameter(type)
        self.code.remember(variable, self.code.convert("sext" if is_signed else "zext", value, WIDE))

    def take_float(self, name: str) -> None:
        self.code.remember(Computation("input", (name,)), self.code.parameter("double"))

    def take_tensor(self, name: str, is_null: Variable | None) -> None:
        code, pointer = self.code, self.code.remember(("memory", name), self.code.parameter("ptr"))
        code.call("void", "__guardproof_lies_in", pointer, literal("i32", _MANAGED))
        if is_null:
            code.remember(is_null, code.convert("zext", code.binary("icmp eq", pointer, zero("ptr")), WIDE))

    def finish(self, block: Block) -> str:
        self._block(block)
        self.code.enter(self._exit)
        return self.code.body()

    # Terms

    def _known(self, key: Hashable) -> Operand:
        if found := self.code.recall(key):
            return found
        raise _OutOfScope

    def _term(self, poly: Poly) -> Operand:
        code = self.code
        if found := code.recall(poly):
            return found
        products = [
            reduce(
                lambda a, b: code.exact(WIDE, "mul", a, b),
                [
                    *(self._atom(ATOMS[x]) for x in monomial),
                    *[literal(WIDE, factor)] * (factor != 1 or not monomial),
                ],
            )
            for monomial, factor in poly.terms.items()
        ]
        return code.remember(
            poly, reduce(lambda a, b: code.exact(WIDE, "add", a, b), products or [zero(WIDE)])
        )

    def _atom(self, atom: Atom) -> Operand:
        return self.code.recall(atom) or self.code.remember(atom, self._new_atom(atom))

    def _new_atom(self, atom: Atom) -> Operand:
        code = self.code
        if isinstance(atom, Choice):
            return code.select(
                self._condition(atom.condition), self._term(atom.then), self._term(atom.otherwise)
            )
        if isinstance(atom, Variable):
            return self._variable(atom)
        if isinstance(atom, Extreme):
            op = "max" if atom.sign > 0 else "min"
        elif isinstance(atom, Application):
            op = atom.function.name
        else:
            op = "divide" if isinstance(atom, Quotient) else "modulo"
        return code.exact(WIDE, op, *map(self._term, atom.operands()))

    def _variable(self, variable: Variable) -> Operand:
        code, definition = self.code, self._definitions.get(variable)
        if variable in self.device_facts:
            fact = code.call("i32", "__guardproof_device_fact", literal("i32", self.device_facts[variable]))
            return code.convert("sext", fact, WIDE)
        if isinstance(definition, Comparison):
            test = code.binary(
                f"fcmp {definition.predicate}", self._real(definition.a), self._real(definition.b)
            )
            return code.convert("zext", test, WIDE)
        if isinstance(definition, Rounding):
            whole = code.call("double", f"llvm.{definition.direction}.f64", self._real(definition.value))
            return code.convert("sext", code.convert("fptosi", whole, "i64"), WIDE)
        raise _OutOfScope

    def _condition(self, formula: Formula) -> Operand:
        if isinstance(formula, formulas.Comparison):
            return self.code.binary(
                f"icmp {_PREDICATES[formula.relation]}", self._term(formula.poly), zero(WIDE)
            )
        assert isinstance(formula, Connective)
        op, parts = "and" if formula.is_and else "or", list(map(self._condition, formula.parts))
        return reduce(lambda a, b: self.code.binary(op, a, b), parts or [literal("i1", formula.is_and)])

    def _real(self, value: Computation) -> Operand:
        code, op, operands = self.code, value.op, value.operands
        if found := code.recall(value):
            return found
        if op == "constant":
            return Operand("double", f"0x{struct.pack('>d', operands[0]).hex().upper()}")
        if op == "unknown":
            found = code.unknown("double", operands[0])
        elif op == "integer":
            found = code.convert("sitofp", self._term(operands[0]), "double")
        elif op in ("sqrt", "log2"):
            found = code.call("double", f"llvm.{op}.f64", self._real(operands[0]))
        else:
            found = code.binary(op, *map(self._real, operands))
        return code.remember(value, found)

    def _scalar(self, scalar: Scalar) -> Operand:
        if isinstance(scalar.value, Computation):
            return self.code.convert("fptrunc", self._real(scalar.value), scalar.type)
        if scalar.type == "i1":
            return self._condition(~formulas.equal(scalar.value, 0))
        return self.code.exact(
            scalar.type, "signed" if scalar.is_signed else "unsigned", self._term(scalar.value)
        )

    def _long(self, poly: Poly) -> Operand:
        return self._scalar(Scalar(poly, "i64"))

    def _address(self, address: Address) -> Operand:
        base = self._known(("memory", address.memory))
        return base if address.offset.value == 0 else self.code.moved(base, self._long(address.offset), 1)

    # Events

    def _block(self, block: Block) -> None:
        for position, event in enumerate(block):
            with self.code.at(event.place):
                try:
                    self._event(event, block[position + 1 :])
                except _OutOfScope:
                    self.code.unmodelled(
                        "a value or a tensor that outlives a launch's hook, a loop or a call"
                    )
                    return

    def _event(self, event: Event, rest: Block) -> None:
        code = self.code
        match event:
            case Branch():
                self._branch(event)
            case Continue():
                code.jump(self._iteration_ends[-1])
            case Rejected():
                code.primitive("void", "reject", code.tables.text(event.how))
            case Failed():
                code.require(literal("i1", 0), event.kind, event.message)
            case Unmodelled():
                code.unmodelled(event.what)
            case Guess():
                bounds = self._term(event.low), self._term(event.high)
                code.remember(event.variable, code.unknown(WIDE, event.what, bounds))
            case events.Allocate():
                names = set(_returned_as(event.memory, rest))
                if len(names) == 1 and (name := names.pop()):
                    pointer = self._known(("memory", name))
                else:
                    pointer = code.call("ptr", "__guardproof_allocate", self._long(event.size))
                code.remember(("memory", event.memory), pointer)
            case events.Result():
                if code.recall(("memory", event.memory)) != self._known(("memory", event.name)):
                    self._block(event.copy)
            case events.Fill():
                byte = (
                    zero("i8") if event.is_zero else code.unknown("i8", "what an operator of PyTorch gives")
                )
                start, size = self._address(event.start), self._long(event.size)
                code.call("void", "llvm.memset.p0.i64", start, byte, size, literal("i1", 0))
            case events.Read():
                one = literal("i32", 1)
                code.primitive("void", "read", self._address(event.start), self._term(event.size), one, one)
            case events.Load():
                value = code.compute(
                    event.type, f"load {event.type}, {self._address(event.address)}, align 1"
                )
                code.remember(
                    event.variable, code.convert("sext" if event.is_signed else "zext", value, WIDE)
                )
            case events.Store():
                code.do(f"store {self._scalar(event.value)}, {self._address(event.address)}, align 1")
            case events.Repeat():
                self._repeat(event.counter, event.count, event.body)
            case events.Launch():
                sizes = [self._term(each) for each in (*event.grid, event.threads)]
                passed = [
                    self._address(x) if isinstance(x, Address) else self._scalar(x) for x in event.arguments
                ]
                code.primitive("void", "launch", code.tables.text(event.kernel), *sizes, *passed)

    def _repeat(self, counter: Variable, count: Poly, body: Block, may_return: bool = False) -> None:
        code = self.code
        with code.counting(self._long(count)) as number, code.region() as end:
            code.remember(counter, code.convert("sext", number, WIDE))
            self._iteration_ends.append(end)
            self._block(body)
            self._iteration_ends.pop()
            if may_return:  # a path that has caught an exception outside the loop
                code.jump(self._exit)

    def _branch(self, event: Branch) -> None:
        atoms = event.condition.poly.atoms() if isinstance(event.condition, formulas.Comparison) else []
        if isinstance(loop := self._definitions.get(atoms[0]) if atoms else None, Iterations):  # type: ignore[call-overload]
            self._repeat(loop.counter, loop.number, event.then, may_return=True)
            self._block(event.otherwise)
            return
        condition = self._condition(event.condition)
        with self.code.region() as end:
            with self.code.case(condition, end):
                self._block(event.then)
            self._block(event.otherwise)


def _returned_as(memory: int, block: Sequence[Event]) -> Iterator[str | None]:
    """For each path that returns, the tensor of the spec that the allocation is, if any."""
    name = next((x.name for x in block if isinstance(x, events.Result) and x.memory == memory), None)
    last = block[-1] if block else None
    if name is None and isinstance(last, Branch):
        yield from _returned_as(memory, last.then)
        yield from _returned_as(memory, last.otherwise)
    elif not isinstance(last, Rejected | Failed | Unmodelled | Continue):
        yield name
