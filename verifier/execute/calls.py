"""Sends a call to its body or its model, and records the calls that have neither."""

from __future__ import annotations

from verifier.execute import access, launches, models, pure
from verifier.execute.invocation import Invocation
from verifier.execute.jit.calls import intercept
from verifier.execute.machine import Machine
from verifier.execute.memory import Storage
from verifier.execute.models.assembly import inline_assembly
from verifier.execute.values import Either, Pointer, Value
from verifier.frontend import Signature
from verifier.frontend.program import STUB
from verifier.frontend.signatures import read_signature
from verifier.ir.model import Assembly, Instruction, Symbol
from verifier.terms.formulas import equal
from verifier.terms.polynomial import ZERO, as_poly


def call(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    callee = instruction.args[0]
    if isinstance(callee, Symbol):
        return _call_symbol(m, callee.name, instruction, operands[1:])
    if isinstance(callee, Assembly):
        return inline_assembly(models.Call(m, "", instruction.type, operands[1:]), callee)

    def indirect(target: Pointer) -> Value:
        if target.region.storage is not Storage.CODE:
            m.give_up("a call through a pointer that is not tracked")
        return _call_symbol(m, target.region.key, instruction, operands[1:])

    return access.through(m, operands[0], indirect, instruction.type)


def _call_symbol(m: Machine, symbol: str, instruction: Instruction, arguments: list[Value]) -> Value:
    module = m.frame.module
    has_body = module.has_function(symbol)
    is_stub = STUB in symbol
    if is_stub and not has_body:
        return launches.launch_declared(m, symbol, _invocation(None, instruction, arguments))
    if m.environment.contracts and not is_stub:
        contract = m.environment.contract_for(module.source_name(symbol).partition(" (_Z")[0])
        if contract:
            signature = read_signature(module, symbol) if has_body else None
            return contract(m, _invocation(signature, instruction, arguments))
    model = m.overrides.get(symbol) or intercept(m, symbol, arguments) or models.find(symbol, has_body)
    if model is None and has_body:
        return pure.call(m, module, module.function(symbol), arguments)
    request = models.Call(m, symbol, instruction.type, arguments, instruction.detail.alignments)
    return model(request) if model else unmodelled(request, f"{module.source_name(symbol)} has no source")


def _invocation(signature: Signature | None, instruction: Instruction, arguments: list[Value]) -> Invocation:
    return Invocation(signature, instruction.type, arguments, list(instruction.detail.types))


def unmodelled(request: models.Call, reason: str) -> Value:
    m = request.m
    m.gap(reason)
    for argument in request.arguments:
        for each in access.targets(argument) if isinstance(argument, Pointer | Either) else ():
            region = each.region
            if region.storage is Storage.CELLS and region.initial is None and region.size:
                access.forget(m, region, ZERO, as_poly(region.size))
            elif region.storage is not Storage.CELLS:
                m.written.add(region)
    if not m.dispatch:  # it may throw or exit, so no witness can show that it is passed
        m.state.path = m.path.branch(equal(m.unknown((0, 1), f"whether the call returns ({reason})"), 0))
    return request.anything(f"a result ({reason})")
