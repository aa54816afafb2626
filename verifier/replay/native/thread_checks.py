"""Tells the harness what its detectors of races, divergence and hangs need: accesses, calls and rounds."""

import re

from verifier.replay.native.ir_text import InstructionText, ModuleText, operand
from verifier.replay.native.memory_checks import READ, TRANSFER, WRITE, access_of, local_type, root_of
from verifier.replay.native.sites import Checker, is_driver
from verifier.results import Kind

ATOMIC, VOLATILE = 8, 16  # as in harness/cpu_races.cpp
PARTIAL_BARRIER = "@__guardproof_partial_barrier"

DECLARATIONS = """
@__guardproof_call_path = external global i64
declare void @__guardproof_touch(ptr, i64, i32, i32)
declare void @__guardproof_stop_watching()
declare void @__guardproof_go_round(i32)
"""

_BARRIER = re.compile(r"@(__guardproof_(barrier|join_grid)|llvm\.amdgcn\.s\.barrier)")
_SCRAMBLE = 0x9E3779B97F4A7C15 - 2**64


def waiting_functions(module: ModuleText) -> set[str]:
    """The barriers of a block or a grid, and each function that may lead to one."""
    callees = {name: {step.call()[0] for step in each.body} for name, each in module.functions.items()}
    found = {name for name in module.declarations if _BARRIER.match(name)}
    while more := {name for name, called in callees.items() if name not in found and called & found}:
        found |= more
    return found


def watch_accesses(checker: Checker) -> None:
    """Each is told once it is done, so that the harness finds what a store has left."""
    name = checker.debug.field(checker.function.subprogram, "name")
    for step in checker.function.body if not checker.sites.allows(Kind.RACE, name) else ():
        if step.from_sanitizer:
            continue
        if access := access_of(step):
            mode = {"load": READ, "store": WRITE}.get(access.operation, READ | WRITE | ATOMIC)
            mode |= {"atomic": ATOMIC, "volatile": VOLATILE}.get(step.text.split()[1], 0)
            _tell(checker, step, access.pointer, str(checker.module.stored_size(access.type)), mode)
        elif (transfer := TRANSFER.match(step.call()[0])) and step.opcode == "call":
            (_, to), (_, source), (length_type, length) = map(operand, step.call()[1][:3])
            if length_type == "i64":
                if transfer[1] != "set":
                    _tell(checker, step, source, length, READ)
                _tell(checker, step, to, length, WRITE)


def _tell(checker: Checker, step: InstructionText, pointer: str, width: str, mode: int) -> None:
    if not local_type(checker.definitions.get(root_of(checker, pointer)[0])):
        arguments = f"ptr {pointer}, i64 {width}, i32 {mode}, i32 {checker.site(step)}"
        step.after.append(f"call void @__guardproof_touch({arguments})")


def track_call_paths(checker: Checker, waiting: set[str]) -> None:
    """Two threads wait at one barrier only if the same calls have led them there."""
    name = checker.debug.field(checker.function.subprogram, "name")
    for step in checker.function.body:
        callee = step.call()[0]
        if callee == PARTIAL_BARRIER:
            step.before.append("call void @__guardproof_stop_watching()")
        elif callee in waiting or (callee.startswith("%") and step.opcode == "call"):
            outer = checker.value(step, "load i64, ptr @__guardproof_call_path")
            site = 0 if checker.sites.allows(Kind.DIVERGENCE, name) else checker.site(step)
            inner = checker.value(
                step, f"add i64 {checker.value(step, f'mul i64 {outer}, {_SCRAMBLE}')}, {site}"
            )
            step.before.append(f"store i64 {inner}, ptr @__guardproof_call_path")
            step.after.append(f"store i64 {outer}, ptr @__guardproof_call_path")


def count_rounds(checker: Checker) -> None:
    """At each branch back to an earlier label."""
    labels = set[str]()
    for step in checker.function.body if not is_driver(checker.file) else ():
        if step.is_label:
            labels.add(step.opcode[:-1])
        elif step.opcode == "br" and not labels.isdisjoint(re.findall(r"label %([^,]+)", step.text)):
            step.before.append(f"call void @__guardproof_go_round(i32 {checker.line_site(step)})")
