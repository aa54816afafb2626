"""AMD's range-checked buffer loads and stores, as plain accesses for the CPU."""

import re

from verifier.replay.native.ir_text import Instruction, operand, split_type
from verifier.replay.native.sites import Checker

BUFFER_DECLARATIONS = """
declare ptr @__guardproof_describe_buffer(ptr, i64)
declare ptr @__guardproof_buffer_address(ptr, i32, i32, i64, i32)
"""

_ACCESS = re.compile(
    r"@llvm\.amdgcn\.raw\.(?:ptr\.)?buffer\.(load|store|atomic\.(?:f?add|sub))\.(?!lds|format)"
)


def lower_buffer_accesses(checker: Checker) -> None:
    for step in checker.function.body:
        callee, arguments = step.call()
        if callee.startswith("@llvm.amdgcn.make.buffer.rsrc"):
            base, _, size = map(operand, arguments[:3])
            step.text = _descriptor(base[1], checker.as_i64(step, *size, signed=False))
        elif access := _ACCESS.match(callee):
            _lower_access(checker, step, access[1], list(map(operand, arguments)))


def _descriptor(base: str, size: str) -> str:
    return f"call ptr @__guardproof_describe_buffer(ptr {base}, i64 {size})"


def _lower_access(
    checker: Checker, step: Instruction, operation: str, operands: list[tuple[str, str]]
) -> None:
    is_load = operation == "load"
    returned = re.sub(r"^call (?:contract |noundef |signext |zeroext )*", "", step.text)
    type_, value = (split_type(returned)[0], "") if is_load else operands.pop(0)
    (descriptor_type, descriptor), (_, checked_offset), (_, scalar_offset) = operands[:3]
    if descriptor_type != "ptr":  # Four words: a 48-bit address, a stride, the size and flags.
        halves = checker.value(step, f"bitcast {descriptor_type} {descriptor} to <2 x i64>")
        low, high = (checker.value(step, f"extractelement <2 x i64> {halves}, i32 {half}") for half in (0, 1))
        base = checker.value(
            step, f"inttoptr i64 {checker.value(step, f'and i64 {low}, {2**48 - 1}')} to ptr"
        )
        descriptor = checker.value(
            step, _descriptor(base, checker.value(step, f"and i64 {high}, {2**32 - 1}"))
        )
    offsets = (
        f"i32 {checked_offset}, i32 {scalar_offset}, i64 {checker.module.size(type_)}, i32 {int(is_load)}"
    )
    address = checker.value(step, f"call ptr @__guardproof_buffer_address(ptr {descriptor}, {offsets})")
    if is_load:
        step.text = f"load {type_}, ptr {address}, align 1"
    elif operation == "store":
        step.text = f"store {type_} {value}, ptr {address}, align 1"
    else:
        step.text = (
            f"atomicrmw {operation.partition('.')[2]} ptr {address}, {type_} {value} monotonic, align 4"
        )
