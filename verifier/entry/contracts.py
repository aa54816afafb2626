"""Puts what a spec states of a function or a kernel in the place of its code."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from verifier.entry.domain import INTEGER_KINDS
from verifier.entry.expressions import Translator
from verifier.errors import InputError, nearest
from verifier.execute.calling_convention import received, stored_type
from verifier.execute.invocation import Invocation
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers, spans
from verifier.execute.memory.cells import as_integer, typed
from verifier.execute.numbers.wraps import Use, used
from verifier.frontend import CType, Parameter
from verifier.frontend.c_types import VOID
from verifier.frontend.leaves import Leaf, leaves, object_of
from verifier.ir.layout import round_up
from verifier.ir.types import IntType, PointerType, VoidType
from verifier.results import Kind
from verifier.spec import Contract, Expression
from verifier.spec.declarations import Declared
from verifier.spec.expressions import error_in, root_of
from verifier.spec.fold import names_in
from verifier.terms.atoms import maximum
from verifier.terms.formulas import equal
from verifier.terms.polynomial import Poly, constant
from verifier.terms.traversal import Model
from verifier.trace.axioms import Axiom
from verifier.trace.records import Fault
from verifier.trace.values import Pointer, Untracked, Value, boolean, limits, number


def apply(contract: Contract, constants: Mapping[str, Poly], m: Machine, call: Invocation) -> Value:
    m.caveats.limits[
        f"{contract.function} was not checked, and is taken to keep its contract: {contract.reason}"
    ] = None
    return _ContractCall(contract, constants, m, call).run()


def _type_of(declared: Declared) -> CType:
    base = CType(declared.kind, declared.spelling, declared.size, declared.signed) if declared.size else VOID  # type: ignore[arg-type]
    return CType("pointer", f"{declared.spelling}*", 8, element=base) if declared.is_pointer else base


class _ContractCall:
    def __init__(
        self, contract: Contract, constants: Mapping[str, Poly], m: Machine, call: Invocation
    ) -> None:
        self._contract, self._m, self._call = contract, m, call
        self._names = dict(constants)
        if launch := call.dispatch:
            self._names["shared_bytes"] = launch.shared_bytes
            for axis, letter in enumerate("xyz"):
                self._names |= {f"grid.{letter}": launch.grid[axis], f"block.{letter}": launch.block[axis]}
        mentioned = [name for each in contract.expressions for name in names_in(each.tree)]
        mentioned += [name for name, _ in (*contract.reads, *contract.writes)]
        opened = {root_of(name) for name in mentioned if name != root_of(name)}
        self._leaves: dict[str, tuple[Leaf, Value]] = {}
        for parameter, address in self._parameters():
            if object_of(parameter, opened) not in (None, parameter.type):
                address = accesses.load(m, address, PointerType(), 1)
            self._leaves |= {leaf.name: (leaf, address) for leaf in leaves(parameter, opened)}

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._contract.origin}: the contract of {self._contract.function} {problem}")

    def _advice(self, name: str, known: list[str]) -> str:
        return nearest(name, known) if self._leaves else '; name them with parameters = ["float* x", "int n"]'

    def _parameters(self) -> list[tuple[Parameter, Value]]:
        """Each with the address of its value."""
        m, call, stated = self._m, self._call, self._contract.parameters
        if stated is not None:
            parameters = [Parameter(each.name, _type_of(each), (at,), (0,)) for at, each in enumerate(stated)]
        elif call.signature:
            parameters = list(call.signature.parameters)
        else:
            parameters = []
        if call.table is not None:
            slots = (pointers.offset_by(m, call.table, 8 * at, []) for at in range(len(parameters)))
            return [
                (each, accesses.load(m, slot, PointerType(), 8))
                for each, slot in zip(parameters, slots, strict=True)
            ]
        if call.packed is not None:
            found, end = list[tuple[Parameter, Value]](), 0
            for each in parameters:
                end = round_up(end, each.type.size) + each.type.size
                found.append((each, pointers.offset_by(m, call.packed, end - each.type.size, [])))
            return found
        types = call.types
        if stated is not None:
            types = [stored_type(each.type) for each in parameters]
            if [_shape(each) for each in types] != [_shape(each) for each in call.types]:
                raise self._error(
                    f"lists parameters that are not the {len(call.types)} that it is called with"
                )
        return [(each, received(m, each, call.values, types)) for each in parameters]

    def _load(self, name: str) -> Value:
        leaf, address = self._leaves[name]
        return accesses.load(
            self._m, pointers.offset_by(self._m, address, leaf.offset, []), stored_type(leaf.type), 1
        )

    def _translator(self, expression: Expression) -> Translator:
        m = self._m
        integers = [name for name, (leaf, _) in self._leaves.items() if leaf.type.kind in INTEGER_KINDS]
        for name in names_in(expression.tree):
            if name in integers:
                type = self._leaves[name][0].type
                value = as_integer(m, self._load(name), 8 * type.size)
                self._names[name] = used(m, value, 8 * type.size, type.signed, Use.CONDITION)
            elif name not in self._names:
                raise error_in(
                    expression, f"unknown name '{name}'{self._advice(name, [*integers, *self._names])}"
                )
        return Translator(m.path, self._names, {})

    def run(self) -> Value:
        m, contract = self._m, self._contract
        for clause in contract.requires:
            goal = self._translator(clause).condition(clause)
            m.oblige(Kind.ASSERTION, goal, partial(self._explain, clause, dict(self._names)))
        for name, size in contract.reads:
            spans.read_span(m, *self._span(name, size))
        for name, size in contract.writes:
            self._write(*self._span(name, size))
        return self._result()

    def _explain(self, clause: Expression, names: Mapping[str, Poly], model: Model) -> Fault:
        values = ", ".join(
            f"{name} = {model.value(names[name])}" for name in dict.fromkeys(names_in(clause.tree))
        )
        called = f", and is called with {values}" if values else ""
        return Fault(f"{self._contract.function} requires '{clause.text}'{called}", clause="requires")

    def _span(self, name: str, size: Expression) -> tuple[Value, Poly]:
        pointers = [each for each, (leaf, _) in self._leaves.items() if leaf.type.kind == "pointer"]
        if name not in pointers:
            raise error_in(
                size, f"'{name}' is no pointer of {self._contract.function}{self._advice(name, pointers)}"
            )
        count = self._number(size)
        count = count if self._m.path.range(count)[0] >= 0 else maximum(count, 0)
        element = self._leaves[name][0].type.element or VOID
        return self._load(name), count * (element.size or 1)

    def _number(self, expression: Expression) -> Poly:
        value, is_defined = self._translator(expression).number(expression)
        message = f"'{expression.text}' in the contract of {self._contract.function} divides by zero"
        self._m.oblige(Kind.ASSERTION, is_defined, lambda _: Fault(message, clause="requires"))
        return value

    def _write(self, address: Value, size: Poly) -> None:
        def into(target: Pointer) -> None:
            spans.write_span(self._m, target, size, 1, Untracked(f"what {self._contract.function} wrote"))

        pointers.through(self._m, address, into, VoidType())

    def _result(self) -> Value:
        m, contract, type = self._m, self._contract, self._call.result
        reason = f"what {contract.function} returns"
        if not isinstance(type, IntType):
            if contract.returns or contract.ensure:
                raise self._error("speaks of a result, but it returns no integer")
            if not type.size and self._call.signature and self._call.signature.result.size:
                self._write(self._call.values[0], constant(self._call.signature.result.size))
            return typed(m, Untracked(reason), type) if type.size else None
        signed = type.bits > 1 and (self._call.signature is None or self._call.signature.result.signed)
        value = (
            self._number(contract.returns)
            if contract.returns
            else m.unknown(limits(type.bits, signed), reason)
        )
        self._names["result"] = value
        for clause in contract.ensure:
            m.assume(Axiom.CONTRACT, self._translator(clause).condition(clause))
        return boolean(~equal(value, 0)) if type.bits == 1 else number(type.bits, value, 0, raw=True)


def _shape(type: object) -> tuple[str, int]:
    return type.__class__.__name__, getattr(type, "size", 0)
