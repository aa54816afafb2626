"""Writes a kernel's statements as the IR of one thread. Each access gets a loop for each of its axes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from verifier.frontend.triton.kernels.facts import Facts, uniform
from verifier.frontend.triton.kernels.graph import (
    Access,
    Call,
    Check,
    Computed,
    If,
    KernelGraph,
    Loop,
    Return,
    Statement,
    Unsupported,
    Value,
)
from verifier.frontend.triton.kernels.lanes import Evaluator, Lane
from verifier.frontend.triton.llvm import FunctionWriter, Operand, Tables, literal, zero
from verifier.results import Kind


@dataclass(frozen=True)
class LoweredKernel:
    body: str
    hidden: tuple[tuple[Hashable, str, bool], ...]  # after the parameters: each term, its type and its sign
    written: frozenset[int | None]  # the tensors that it may write; None stands for any


def lower(graph: KernelGraph, tensors: Sequence[int | None], tables: Tables) -> LoweredKernel:
    """A later statement may need what an earlier one did not keep. Then all is written again."""
    facts, kept = Facts(graph, tensors), set[Hashable]()
    while True:
        code, before = FunctionWriter(tables, graph.place), len(kept)
        values = Evaluator(code, facts, kept)
        values.parameters = {each: code.parameter(each.type.name) for each in graph.parameters}
        _Writer(code, values, facts).call(graph.body)
        if len(kept) == before:
            return LoweredKernel(code.body(), tuple(values.hidden), frozenset(facts.written))


class _Writer:
    def __init__(self, code: FunctionWriter, values: Evaluator, facts: Facts) -> None:
        self._code, self._values, self._facts = code, values, facts
        self._ends: list[str] = []

    def call(self, body: Sequence[Statement]) -> None:
        with self._code.region() as end:
            self._ends.append(end)
            self._block(body[:-1] if body and isinstance(body[-1], Return) else body)
            self._ends.pop()

    def _has_effect(self, statements: Iterable[Statement], counts_returns: bool = True) -> bool:
        for each in statements:
            if isinstance(each, Computed):
                found = each.value in self._values.kept or each in self._facts.judged
            elif isinstance(each, If):
                found = self._has_effect([*each.then, *each.otherwise], counts_returns)
            elif isinstance(each, Call):
                found = self._has_effect(each.body, False)
            else:
                found = counts_returns or not isinstance(each, Return)
            if found:
                return True
        return False

    def _block(self, statements: Iterable[Statement]) -> None:
        code, values = self._code, self._values
        for each in (each for each in statements if self._has_effect([each])):
            with code.at(each.place):
                match each:
                    case Access():
                        self._access(each)
                    case Computed():
                        self._computed(each.value)
                    case Check():
                        with values.lanes(each.condition.type.shape) as lane:
                            code.require(values.at(each.condition, lane), Kind(each.kind), each.message)
                    case Unsupported():
                        code.unmodelled(each.what)
                    case If():
                        condition = values.at(each.condition)
                        with code.region() as end:
                            with code.case(condition, end):
                                self._block(each.then)
                            self._block(each.otherwise)
                    case Call():
                        self.call(each.body)
                    case Return():
                        code.jump(self._ends[-1])
                    case Loop():
                        self._loop(each)

    def _computed(self, value: Value) -> None:
        code, values = self._code, self._values
        if value in values.kept:
            code.set(values.slot(value, value.type.name), values.fresh(value))
        elif scalar := uniform(value.operands[-1]):
            number = values.at(scalar)
            if len(value.operands) == 2 and not value.type.shape:
                code.binary("sdiv", zero(number.type), number)

    def _access(self, access: Access) -> None:
        code, values, result = self._code, self._values, access.result
        assert result
        slot = values.slot(result, result.type.name) if result in values.kept else None
        if slot and access.mask:
            code.set(slot, values.masked_off(access, ()))
        with values.lanes(access.pointer.type.shape, access.mask) as lane:
            if access.mode != "load":
                found = self._write(access, lane)
            elif slot:
                found = values.load(access, lane)
            elif result in self._facts.used:
                size, is_sure = (
                    literal("i32", result.type.size),
                    literal("i32", self._facts.surely_used(access)),
                )
                code.primitive("void", "read", values.at(access.pointer, lane), size, size, is_sure)
            else:
                values.load(access, lane)
            if slot:
                code.set(slot, found)

    def _write(self, access: Access, lane: Lane) -> Operand:
        code, pointer = self._code, self._values.at(access.pointer, lane)
        operands = [self._values.stored(each, lane) for each in access.operands]
        type, align = operands[0].type, f"align {access.operands[0].type.size}"
        if access.mode == "store":
            known, sources = code.tables.data_sources, self._facts.data_sources(access)
            known[access.place] = sources if known.get(access.place, sources) == sources else None
            code.do(f"store {operands[0]}, {pointer}, {align}")
            return operands[0]
        if access.mode != "cmpxchg":
            return code.compute(type, f"atomicrmw {access.mode} {pointer}, {operands[0]} monotonic, {align}")
        exchange = f"cmpxchg {pointer}, {operands[0]}, {operands[1]} monotonic monotonic, {align}"
        return code.compute(type, f"extractvalue {code.compute(f'{{ {type}, i1 }}', exchange)}, 0")

    def _loop(self, loop: Loop) -> None:
        code, values = self._code, self._values
        carried = [(n, values.slot(x, x.type.name)) for n, x in enumerate(loop.carried) if x in values.kept]
        sums = [key for key in values.kept if isinstance(key, tuple) and key[0] is loop]
        sums.sort(key=lambda key: key[1:])
        for slot, first in [(slot, values.at(loop.firsts[position])) for position, slot in carried]:
            code.set(slot, first)
        for key in [*sums, *([loop] if loop in values.kept else [])]:
            code.set(values.slot(key, "i64"), zero("i64"))
        if loop.bounds and loop.index:
            start, limit, step = map(values.at, loop.bounds)
            code.set(index := values.slot(loop.index, start.type), start)
        with code.loop() as end:
            self._block(loop.head)
            if loop.condition:
                values.leave_unless(loop.condition, (), end)
            else:
                code.leave_unless(code.binary("icmp slt", code.get(index), limit), end)
            self._block(loop.body)
            updates = [(slot, values.at(loop.nexts[position])) for position, slot in carried]
            updates += [self._sum(*key) for key in sums]
            if loop in values.kept:
                count = values.slot(loop, "i64")
                updates.append((count, code.exact("i64", "add", code.get(count), literal("i64", 1))))
            if not loop.condition:
                updates.append((index, code.binary("add nsw", code.get(index), step)))
            for slot, value in updates:
                code.set(slot, value)

    def _sum(self, loop: Loop, position: int, which: int) -> tuple[Operand, Operand]:
        """The steps that differ between iterations, added up."""
        code, slot = self._code, self._values.slot((loop, position, which), "i64")
        steps = [
            each for each in self._facts.steps(loop, position) or () if self._facts.varies(each[1], loop)
        ]
        return slot, code.binary(
            "add nsw", code.get(slot), self._values.total(steps, (literal("i32", which),))
        )
