"""Reads the sanitizers' checks as markers, and removes them.

Plain IR folds constant operands after they overflow, and does not say which `<<` is signed.
A check keeps both facts, which end up in the `detail` of an ordinary instruction.
"""

import re
from collections.abc import Callable

from verifier.ir.draft import Draft
from verifier.ir.model import Block, Instruction, IntConstant, Operand, Symbol
from verifier.ir.types import IntType, StructType

_CHECKED = re.compile(r"llvm\.s(add|sub|mul)\.with\.overflow\.")
_SHIFTS = ("shl", "lshr", "ashr")
_HANDLER = "__ubsan_handle_"

# Given a handler's static data, the type of its left operand and whether that is signed.
OperandType = Callable[[str], tuple[IntType, bool]]


def remove_checks(draft: Draft, operand_type: OperandType) -> None:
    if not draft.checks:
        return
    _restore_arithmetic(draft)
    _restore_wide_counts(draft)
    for block in draft.blocks:
        branch = block.instructions[-1]
        if branch in draft.checks and branch.op == "br" and branch.args:
            _skip_check(draft, block, operand_type)
    draft.order_blocks()
    _drop_unused(draft)


def _restore_arithmetic(draft: Draft) -> None:
    results = set()
    signed_shift: int | None = None
    for block in draft.blocks:
        kept = []
        for instruction in block.instructions:
            op, is_check = instruction.op, instruction in draft.checks
            if is_check and (checked := _CHECKED.match(_callee(instruction))):
                assert isinstance(instruction.type, StructType)
                instruction.op, instruction.type = checked[1], instruction.type.fields[0]
                instruction.args, instruction.detail = instruction.args[1:], True
                results.add(instruction.result)
                draft.checks.remove(instruction)
            elif op == "extractvalue" and instruction.args[0] in results:
                is_flag = instruction.detail == (1,)
                draft.copies[instruction.result] = IntConstant(1, 0) if is_flag else instruction.args[0]
                continue
            elif is_check and op == "lshr":  # only the check of a signed base looks at its top bits
                signed_shift = instruction.location
            elif op == "shl" and signed_shift == instruction.location:
                instruction.detail, signed_shift = True, None
            kept.append(instruction)
        block.instructions = kept


def _restore_wide_counts(draft: Draft) -> None:
    """clang cuts the count of `int << long` to 32 bits. Keep one that is out of range out of range."""
    cuts: dict[Operand, Instruction] = {}
    tests: dict[tuple[Operand, int], Instruction] = {}
    for block in draft.blocks:
        kept = []
        for each in block.instructions:
            if each in draft.checks:
                if each.op == "icmp" and each.detail == "ule":
                    tests[each.args[0], each.location] = each
            elif each.op == "trunc":
                cuts[each.result] = each
            elif each.op in _SHIFTS and (cut := cuts.get(each.args[1])):
                test = tests.get((cut.args[0], each.location))
                if test and isinstance(type := each.type, IntType):
                    count = draft.new_register()
                    choices = (test.result, cut.result, IntConstant(type.bits, type.bits))
                    kept.append(Instruction("select", count, type, choices, None, each.location))
                    each.args = (each.args[0], count)
            kept.append(each)
        block.instructions = kept


def _skip_check(draft: Draft, block: Block, operand_type: OperandType) -> None:
    """Go on as if the check held. The branch that has no handler only skips part of a check."""
    branch = block.instructions[-1]
    handlers = [call for call in block.targets[1].instructions if _callee(call).startswith(_HANDLER)]
    is_guard = bool(handlers) and block.targets[1].instructions[-1].op == "br"
    if is_guard and (folded := _folded_operation(draft, block, handlers[0], operand_type)):
        block.instructions.insert(-1, folded)
    block.targets = [block.targets[0 if is_guard else 1]]
    branch.args = ()


def _folded_operation(
    draft: Draft, check: Block, handler: Instruction, operand_type: OperandType
) -> Instruction | None:
    """Bring back a shift or division of two constants, which clang has folded even if it is a fault."""
    op = {"shift_out_of_bounds": "shl", "divrem_overflow": "sdiv"}.get(_callee(handler)[len(_HANDLER) :])
    if op is None:
        return None
    _, data, left, right = handler.args
    if not (isinstance(data, Symbol) and isinstance(left, IntConstant) and isinstance(right, IntConstant)):
        return None
    type, signed = operand_type(data.name)
    half = 1 << (type.bits - 1)
    a, b = ((value.value + half) % (2 * half) - half for value in (left, right))
    if op == "shl":
        # The handler does not say which way the shift goes. A count out of range is a fault in both.
        loses_bits = any(
            IntConstant(1, 0) in phi.incoming.values() for phi in check.phis if phi in draft.checks
        )
        if 0 <= right.value < type.bits and not loses_bits:
            return None
        b = b if b == right.value else type.bits
    elif b != 0 and not (signed and (a, b) == (-half, -1)):
        return None
    args = (IntConstant(type.bits, a), IntConstant(type.bits, b))
    return Instruction(op, draft.new_register(), type, args, signed and op == "shl", handler.location)


def _drop_unused(draft: Draft) -> None:
    draft.resolve_copies()
    uses = draft.use_counts()
    for block in reversed(draft.blocks):
        *body, terminator = block.instructions
        kept = [terminator]
        for instruction in reversed(body):
            if instruction in draft.checks and instruction.result >= 0 and not uses[instruction.result]:
                uses.subtract(value for value in instruction.args if isinstance(value, int))
            else:
                kept.append(instruction)
        block.instructions = kept[::-1]
        block.phis = [phi for phi in block.phis if phi not in draft.checks or uses[phi.result]]


def _callee(instruction: Instruction) -> str:
    if instruction.op == "call" and isinstance(callee := instruction.args[0], Symbol):
        return callee.name
    return ""
