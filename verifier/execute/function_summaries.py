"""Runs a function of integers once for all of its arguments, where it is costly and called often.

That holds only for one that accesses nothing outside itself and can neither fault nor stop, whatever
it is given. Each later call is then a substitution.
"""

from __future__ import annotations

from verifier.execute import tuning
from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.memory.cells import as_integer
from verifier.execute.memos import FunctionSummary
from verifier.execute.numbers.wraps import read
from verifier.execute.substitution import Renaming
from verifier.frontend import Module
from verifier.frontend.signatures import read_signature
from verifier.ir.model import Function, Loop
from verifier.ir.types import IntType
from verifier.terms.atoms import Application, Variable
from verifier.terms.traversal import contained
from verifier.trace.values import SIGNED, UNSIGNED, Int, Packed, Value, is_data, limits, number

_OF_THE_GPU = ("__guardproof_", "llvm.amdgcn.", "llvm.nvvm.")


def call(m: Machine, module: Module, function: Function, arguments: list[Value]) -> Value:
    summary = _summary_for(m, module, function, arguments) if _is_costly(function, arguments) else None
    if summary:
        pairs = zip(arguments, summary.parameters, strict=True)
        readings = {
            variable: read(m, as_integer(m, value, bits), bits, signed)
            for value, (variable, bits, signed) in pairs
        }
        if not any(each.losses or is_data(each.actual) for each in readings.values()):
            return Renaming(m, {name: each.actual for name, each in readings.items()}).value(summary.result)
    return m.call(module, function, arguments, m.site())


def _is_costly(function: Function, arguments: list[Value]) -> bool:
    return (
        len(function.body) > 1
        and all(type(each) is Int or type(each) is int for each in arguments)
        and any(type(each) is Int for each in arguments)
        and any(isinstance(node, Loop) for node in function.body)
    )


def _summary_for(
    m: Machine, module: Module, function: Function, arguments: list[Value]
) -> FunctionSummary | None:
    if m.look_ahead_level is not None or m.concrete_memory:
        return None
    memo = m.memos.functions[function]
    memo.calls += 1
    if memo.calls == tuning.CALLS_BEFORE_A_SUMMARY + 1:
        memo.summary = _summarise(m, module, function)
    found = memo.summary
    return found if found and len(found.parameters) == len(arguments) else None


def _summarise(m: Machine, module: Module, function: Function) -> FunctionSummary | None:
    types = [each.type for each in read_signature(module, function.symbol).parameters]
    widths = [each.type.bits if isinstance(each.type, IntType) else 0 for each in function.arguments]
    if any(type.kind != "int" for type in types) or widths != [8 * type.size for type in types]:
        return None
    if any(symbol.startswith(_OF_THE_GPU) for symbol in module.reachable([function.symbol])):
        return None
    parameters = [
        (Variable("an argument", limits(bits, type.signed)), bits, type.signed)
        for bits, type in zip(widths, types, strict=True)
    ]
    apart = m.apart()
    values = [number(bits, each.poly, SIGNED if signed else UNSIGNED) for each, bits, signed in parameters]
    try:
        result = apart.call(module, function, values, m.site())
    except DeadEnd:
        return None
    log = apart.log
    variables = (
        module.variable(symbol) for _, symbol in apart.objects.globals if not module.has_function(symbol)
    )
    if (
        apart.caveats.assumptions
        or apart.caveats.limits
        or not all(each and each.constant for each in variables)
    ):
        return None
    if (
        log.unsupported
        or log.rejections
        or log.accesses
        or not all(each.is_proved for each in log.obligations)
    ):
        return None
    m.caveats.axioms |= apart.caveats.axioms
    m.meanings.loops += log.loops + apart.meanings.loops
    return FunctionSummary(parameters, result) if _is_exact(result) else None


def _is_exact(value: Value) -> bool:
    if isinstance(value, tuple | Packed):
        return all(map(_is_exact, value if isinstance(value, tuple) else (each[2] for each in value.pieces)))
    if isinstance(value, Int):
        atoms = contained(value.term) | contained(value.ideal)
        return not any(isinstance(atom, Application) and not atom.function.compute for atom in atoms)
    return isinstance(value, int)
