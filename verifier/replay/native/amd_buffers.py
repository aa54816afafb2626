"""AMD's range-checked buffer loads and stores, as plain accesses for the CPU."""

import re

from verifier.replay.native.ir_text import InstructionText, operand, split_type
from verifier.replay.native.sites import Checker
from verifier.targets import TARGETS

BUFFER_DECLARATIONS = """
declare ptr @__guardproof_describe_buffer(ptr, i64)
declare ptr @__guardproof_buffer_address(ptr, i32, i32, i64, i32)
"""

_ACCESS = re.compile(
    r"@llvm\.amdgcn\.raw\.(?:ptr\.)?buffer\.(load|store|atomic\.(?:f?add|sub))\.(?!lds|format)"
)
_WORD = 4


def lower_buffer_accesses(checker: Checker) -> None:
    body = []
    for step in checker.function.body:
        callee, arguments = step.call()
        if callee.startswith("@llvm.amdgcn.make.buffer.rsrc"):
            base, _, size = map(operand, arguments[:3])
            step.text = _descriptor(base[1], checker.as_i64(step, *size, signed=False))
        elif access := _ACCESS.match(callee):
            body += _lower_access(checker, step, access[1], list(map(operand, arguments)))
        body.append(step)
    checker.function.body[:] = body


def _descriptor(base: str, size: str) -> str:
    return f"call ptr @__guardproof_describe_buffer(ptr {base}, i64 {size})"


def _has_wide_count(checker: Checker) -> bool:
    names = re.findall(r'"target-cpu"="(\w+)"', " ".join(checker.module.attributes.values()))
    return any(name in TARGETS and TARGETS[name].resource_count_bits > 32 for name in names)


def _as_pointer(checker: Checker, step: InstructionText, type_: str, descriptor: str) -> str:
    if type_ == "ptr":
        return descriptor
    # Four words: a 48-bit address, a stride, the size and flags.
    halves = checker.value(step, f"bitcast {type_} {descriptor} to <2 x i64>")
    low, high = (checker.value(step, f"extractelement <2 x i64> {halves}, i32 {half}") for half in (0, 1))
    if _has_wide_count(checker):  # a 57-bit address, and then 45 bits of size
        address = checker.value(step, f"and i64 {low}, {2**57 - 1}")
        size = checker.value(step, f"bitcast {type_} {descriptor} to i128")
        size = checker.value(step, f"trunc i128 {checker.value(step, f'lshr i128 {size}, 57')} to i45")
        base = checker.value(step, f"inttoptr i64 {address} to ptr")
        return checker.value(step, _descriptor(base, checker.value(step, f"zext i45 {size} to i64")))
    base = checker.value(step, f"inttoptr i64 {checker.value(step, f'and i64 {low}, {2**48 - 1}')} to ptr")
    return checker.value(step, _descriptor(base, checker.value(step, f"and i64 {high}, {2**32 - 1}")))


def _lower_access(
    checker: Checker, step: InstructionText, operation: str, operands: list[tuple[str, str]]
) -> list[InstructionText]:
    """Rewrite `step`, and return the accesses that go before it."""
    is_load = operation == "load"
    returned = re.sub(r"^call (?:contract |noundef |signext |zeroext )*", "", step.text)
    type_, value = (split_type(returned)[0], "") if is_load else operands.pop(0)
    vector = re.fullmatch(r"<(\d+) x (.*)>", type_)
    size = int(vector[1]) * checker.module.size(vector[2]) if vector else checker.module.size(type_)

    def address(at: InstructionText, start: int, end: int) -> str:
        """Of some bytes of the access. The harness diverts them unless they end within the size."""
        offsets = f"i32 {operands[1][1]}, i32 {operands[2][1]}, i64 {end}, i32 {int(is_load)}"
        descriptor = _as_pointer(checker, at, *operands[0])
        first = checker.value(at, f"call ptr @__guardproof_buffer_address(ptr {descriptor}, {offsets})")
        return checker.value(at, f"getelementptr i8, ptr {first}, i64 {start}")

    if operation.startswith("atomic"):
        name = operation.partition(".")[2]
        step.text = f"atomicrmw {name} ptr {address(step, 0, size)}, {type_} {value} monotonic, align 4"
        return []

    # The hardware checks each word of a wide load or store by itself.
    width = _WORD if size % _WORD == 0 else size
    word, words = f"i{8 * width}", f"<{size // width} x i{8 * width}>"
    accesses, loaded = [], "poison"
    for number, start in enumerate(range(0, size, width)):
        each = InstructionText(checker.function.define([], "") if is_load else "", "", step.location)
        place = address(each, start, start + width)
        if is_load:
            each.text = f"load {word}, ptr {place}, align 1"
            loaded = checker.value(
                step, f"insertelement {words} {loaded}, {word} {each.result}, i32 {number}"
            )
        else:
            stored = checker.value(each, f"bitcast {type_} {value} to {words}")
            stored = checker.value(each, f"extractelement {words} {stored}, i32 {number}")
            each.text = f"store {word} {stored}, ptr {place}, align 1"
        accesses.append(each)
    step.text = f"bitcast {words} {loaded} to {type_}" if is_load else ""
    return accesses
