"""Skips the calls that only name a constant or a member, as most do in a library of templates."""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute.constants import constant_value
from verifier.execute.instructions.shortcuts import SHORTCUTS
from verifier.execute.machine import Machine
from verifier.execute.memos import Accessor
from verifier.frontend import Module
from verifier.ir.model import Block, Function, IntConstant, Operand, Symbol
from verifier.trace.values import Value

_NOTHING = Accessor(None)


def accessor_of(
    m: Machine, module: Module, function: Function, is_plain: Callable[[str], bool]
) -> Accessor | None:
    """What the function returns, if it touches no memory. `is_plain` says that a symbol has no model."""
    known = m.memos.accessors
    if function not in known:
        known[function] = None  # a function that calls itself is none
        known[function] = _read(m, module, function, is_plain)
    return known[function]


def result_of(m: Machine, module: Module, accessor: Accessor, arguments: list[Value]) -> Value:
    source = accessor.source
    if source is None:
        return None
    value = arguments[source] if isinstance(source, int) else constant_value(m, module, source)
    for step in accessor.steps:
        value = SHORTCUTS["gep"](
            m, step, [value, *(each.value for each in step.args[1:] if isinstance(each, IntConstant))]
        )
    return value


def _read(m: Machine, module: Module, function: Function, is_plain: Callable[[str], bool]) -> Accessor | None:
    if len(function.body) != 1 or not isinstance(block := function.body[0], Block):
        return None
    if any(each.by_value is not None for each in function.arguments):
        return None
    registers = {number: Accessor(number) for number in range(len(function.arguments))}

    def value(operand: Operand) -> Accessor | None:
        """None for the address of a local, which may be passed on but not returned."""
        return registers.get(operand) if isinstance(operand, int) else Accessor(operand)

    for each in block.instructions:
        if each.op == "ret":
            return value(each.args[0]) if each.args else _NOTHING
        if each.op == "gep" and all(isinstance(index, IntConstant) for index in each.args[1:]):
            inner, operands = Accessor(0, (each,)), each.args
        elif each.op == "call" and isinstance(callee := each.args[0], Symbol) and is_plain(callee.name):
            if (found := accessor_of(m, module, module.function(callee.name), is_plain)) is None:
                return None
            inner, operands = found, each.args[1:]
        elif each.op == "alloca" and not each.args:
            continue
        else:
            return None
        if not isinstance(inner.source, int):
            registers[each.result] = inner
        elif base := value(operands[inner.source]):
            registers[each.result] = Accessor(base.source, (*base.steps, *inner.steps))
    return None
