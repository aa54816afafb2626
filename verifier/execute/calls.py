"""Sends a call to its body or its model, and records the calls that have neither."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from verifier.execute import accessors, function_summaries, launches, models
from verifier.execute.barriers import group_of_call
from verifier.execute.constants import constant_value
from verifier.execute.invocation import Invocation
from verifier.execute.jit.calls import intercept, is_watched
from verifier.execute.machine import Machine
from verifier.execute.memory import arrays, pointers, taint
from verifier.execute.models import python  # noqa: F401 (it registers its models)
from verifier.execute.models.assembly import inline_assembly, is_ptx
from verifier.frontend import Module, Signature
from verifier.frontend.clang_program import STUB
from verifier.frontend.signatures import read_signature
from verifier.ir.model import Assembly, CallInfo, Function, Instruction, Symbol
from verifier.ir.types import PointerType
from verifier.terms.formulas import TRUE, equal
from verifier.terms.polynomial import ZERO, as_poly
from verifier.trace.origins import Flow
from verifier.trace.regions import Storage
from verifier.trace.values import Either, Pointer, Tainted, Value

_ACROSS_LANES = re.compile(
    r"^$|shuffle|shfl|ballot|barrier|lane|vote|match|redux|mma|mfma|dpp|permute|swizzle"
)


def call(m: Machine, instruction: Instruction, arguments: list[Value]) -> Value:
    callee, module = instruction.args[0], m.frame.module
    if isinstance(callee, Symbol):
        if instruction not in m.memos.callees:
            m.memos.callees[instruction] = (
                module.function(callee.name) if _runs_its_body(m, callee.name) else None
            )
        if (function := m.memos.callees[instruction]) and callee.name not in m.overrides:
            return _call_body(m, module, function, arguments)
        return _call_symbol(m, callee.name, instruction, arguments)
    if isinstance(callee, Assembly):
        request = models.Call(m, "", instruction.type, arguments)
        if is_ptx(m) and _has_pointers(request):  # it follows the origins through its registers
            return inline_assembly(request, callee)
        return _run_model(lambda each: inline_assembly(each, callee), request)

    def indirect(target: Pointer) -> Value:
        if target.region.storage is not Storage.CODE:
            m.give_up("a call through a pointer that is not tracked")
        return _call_symbol(m, target.region.key, instruction, arguments)

    address = m.frame.registers[callee] if isinstance(callee, int) else constant_value(m, module, callee)
    return pointers.through(m, address, indirect, instruction.type)


def _call_symbol(m: Machine, symbol: str, instruction: Instruction, arguments: list[Value]) -> Value:
    module = m.frame.module
    has_body = module.has_function(symbol)
    is_stub = STUB in symbol
    if is_stub and not has_body:
        launches.launch_declared(m, symbol, _invocation(None, instruction, arguments))
        return None
    if m.environment.contracts and not is_stub:
        contract = m.environment.contract_for(module.source_name(symbol).partition(" (_Z")[0])
        if contract:
            signature = read_signature(module, symbol) if has_body else None
            return contract(m, _invocation(signature, instruction, arguments))
    if m.dispatch and (group := group_of_call(symbol)):
        m.synchronise(group)
    model = (
        m.overrides.get(symbol)
        or intercept(m, symbol, [taint.plain(each) for each in arguments])
        or models.find(symbol, has_body)
    )
    if model is None and has_body:
        return _call_body(m, module, module.function(symbol), arguments)
    request = models.Call(m, symbol, instruction.type, arguments, instruction.detail_as(CallInfo).alignments)
    return _run_model(
        model or (lambda each: unmodelled(each, f"{module.source_name(symbol)} has no source")), request
    )


def _call_body(m: Machine, module: Module, function: Function, arguments: list[Value]) -> Value:
    if accessor := accessors.accessor_of(m, module, function, partial(_runs_its_body, m)):
        return accessors.result_of(m, module, accessor, arguments)
    return function_summaries.call(m, module, function, arguments)


def _runs_its_body(m: Machine, symbol: str) -> bool:
    """Whether every call of it does so, and nothing else."""
    is_special = STUB in symbol or symbol in m.overrides or group_of_call(symbol) or is_watched(symbol)
    is_replaced = m.environment.contracts or models.find(symbol, True)
    return m.frame.module.has_function(symbol) and not is_special and not is_replaced


def _has_pointers(request: models.Call) -> bool:
    return any(isinstance(each, Pointer | Either) for each in request.arguments)


def _run_model(model: Callable[[models.Call], Value], request: models.Call) -> Value:
    """A function of numbers passes their origins on to its result. Any other uses its arguments."""
    m, arguments = request.m, request.arguments
    origin = taint.origin_of(m, arguments)
    if origin is None:
        return model(request)
    if not request.type.size or _has_pointers(request) or isinstance(request.type, PointerType):
        taint.used(m, Tainted(0, origin), "an argument")
        return model(request)
    if m.dispatch and m.dispatch.thread_index and _ACROSS_LANES.search(request.symbol):
        if m.concrete_memory and "shuffle" in request.symbol:  # the origin goes with the value
            arguments[0] = taint.tainted(arguments[0], origin)
            return model(request)
        origin = Flow(((TRUE, origin),), forgets=m.dispatch.thread_index)
    return taint.tainted(model(request), origin)


def _invocation(signature: Signature | None, instruction: Instruction, arguments: list[Value]) -> Invocation:
    return Invocation(
        signature,
        instruction.type,
        [taint.plain(each) for each in arguments],
        list(instruction.detail_as(CallInfo).types),
    )


def unmodelled(request: models.Call, reason: str) -> Value:
    m = request.m
    m.unsupported(reason)
    for argument in request.arguments:
        for each in pointers.targets(argument) if isinstance(argument, Pointer | Either) else ():
            region = each.region
            if region.storage is Storage.CELLS and region.initial is None and region.size:
                arrays.forget(m, region, ZERO, as_poly(region.size))
            elif region.storage is not Storage.CELLS:
                m.objects.written.add(region)
    if not m.dispatch:  # it may throw or exit, so no witness can show that it is passed
        m.state.path = m.path.branch(equal(m.unknown((0, 1), f"whether the call returns ({reason})"), 0))
    return request.anything(f"a result ({reason})")
