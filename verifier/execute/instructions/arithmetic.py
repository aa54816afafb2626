"""Arithmetic, comparisons and `select`."""

from __future__ import annotations

from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.cells import UNTRACKED, as_integer, pointer, truth, width_of
from verifier.execute.merge import merge
from verifier.execute.numbers import bitwise, floats, gpu_floats, integers, shifts
from verifier.execute.numbers.choices import choose_bool
from verifier.execute.numbers.wraps import Use, branch_condition
from verifier.execute.open_tests import is_worth_deciding, was_decided
from verifier.frontend import is_bundled
from verifier.ir.model import Instruction
from verifier.ir.types import FloatType, IntType
from verifier.terms.formulas import FALSE, TRUE, equal
from verifier.trace.regions import NULL, Storage
from verifier.trace.values import UNDEFINED, Bool, Either, Int, Pointer, Value, boolean

_SYMBOLS = {"add": "+", "sub": "-", "mul": "*"}


def integer_operation(
    m: Machine, op: str, left: Value, right: Value, bits: int, flag: bool = False
) -> Int | Bool | int:
    """The result of a binary instruction. `flag` is its detail: signed, or exact."""
    if bits == 1:
        op = {"add": "xor", "sub": "xor", "mul": "and"}.get(op, op)
        return bitwise.logical(op, truth(m, left), truth(m, right))
    a, b = as_integer(m, left, bits), as_integer(m, right, bits)
    if op in _SYMBOLS:
        return (integers.signed_arithmetic if flag else integers.unsigned_arithmetic)(
            m, _SYMBOLS[op], a, b, bits
        )
    if op in ("and", "or", "xor"):
        return bitwise.bitwise(m, op, a, b, bits)
    if op == "shl":
        return shifts.shift_left(m, a, b, bits, flag)
    if op in ("lshr", "ashr"):
        return shifts.shift_right(m, a, b, bits, op == "ashr")
    if flag and op == "sdiv" and type(b) is int and b > 0:
        return integers.exact_division(m, a, b, bits)
    if op == "urem" and type(b) is int and b > 0 and b.bit_count() == 1 and bitwise.is_union(m, a):
        return bitwise.bitwise(m, "and", a, b - 1, bits)
    return integers.division(m, a, b, bits, op[0] == "s", op.endswith("rem"))


def _points(value: Value) -> bool:
    if isinstance(value, Either):
        return _points(value.then) or _points(value.otherwise)
    return not isinstance(value, Int | Bool)


def _compare_pointers(m: Machine, predicate: str, left: Value, right: Value) -> Bool | int:
    a, b = pointer(m, left), pointer(m, right)
    if isinstance(a, Either):
        return choose_bool(
            a.condition, *(_compare_pointers(m, predicate, arm, b) for arm in (a.then, a.otherwise))
        )
    if isinstance(b, Either):
        return choose_bool(
            b.condition, *(_compare_pointers(m, predicate, a, arm) for arm in (b.then, b.otherwise))
        )
    if UNTRACKED in (a.region, b.region):
        return boolean(equal(m.unknown((0, 1), UNTRACKED.name), 1))
    if a.region is b.region:
        return integers.comparison(
            m, predicate if len(predicate) == 2 else f"s{predicate[1:]}", a.offset, b.offset
        )
    if all(each.region.storage is Storage.POINTEE for each in (a, b)) and not m.concrete_memory:
        return boolean(equal(m.unknown((0, 1), "whether two pointers from a table are one"), 1))
    if predicate in ("eq", "ne") and a.region.storage is b.region.storage is Storage.BUFFER:
        are_one = m.are_one(a.region, b.region)
        return boolean(are_one if predicate == "eq" else ~are_one)
    if predicate in ("eq", "ne") or all(each.region.storage is Storage.CELLS for each in (a, b)):
        if NULL in (a.region, b.region) and not is_bundled(m.frame.function.place.file):
            m.caveats.null_tests |= {a.region.key, b.region.key}
        order = [-2 if each.region is NULL else each.region.serial for each in (a, b)]
        return (
            int(predicate == "ne")
            if len(predicate) == 2
            else integers.comparison(m, f"s{predicate[1:]}", *order)
        )
    return integers.comparison(m, predicate, *(as_integer(m, each, 64) for each in (a, b)))


def binary(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    a, b = operands
    return integer_operation(
        m, instruction.op, a, b, instruction.type_as(IntType).bits, bool(instruction.detail)
    )


def clear_field(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    word, bits = taint.plain(operands[0]), instruction.type_as(IntType).bits
    return 0 if word is UNDEFINED else integer_operation(m, "and", word, operands[1], bits)


def real(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    op = "convert" if instruction.op in ("fpext", "fptrunc") else instruction.op
    return gpu_floats.arithmetic(m, op, instruction.type_as(FloatType).name, *operands)


def icmp(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    (a, b), predicate = operands, instruction.detail_as(str)
    if (isinstance(a, Pointer | Either) or isinstance(b, Pointer | Either)) and _points(a) and _points(b):
        return _compare_pointers(m, predicate, a, b)
    bits = width_of(a) or width_of(b) or 64
    if bits == 1:
        x, y = (integers.extend(m, truth(m, each), 1, 8, predicate[0] == "s") for each in operands)
    else:
        x, y = as_integer(m, a, bits), as_integer(m, b, bits)
    result = integers.comparison(m, predicate, x, y)
    if not m.dispatch and isinstance(result, Bool):
        m.log.tests.append((m.path, m.site()))
    elif isinstance(result, Bool):
        m.log.kernel_tests.append(result.formula)
    return result


def fcmp(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    return floats.comparison(m, instruction.detail_as(str), *operands)


def choice(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    condition, a, b = operands
    formula = branch_condition(m, truth(m, taint.used(m, condition, Use.CONDITION)))
    if formula is not TRUE and formula is not FALSE and is_worth_deciding(m, formula):
        formula = TRUE if m.path.proves(formula) else FALSE if m.path.proves(~formula) else formula
        if formula is TRUE or formula is FALSE:
            was_decided(m)
    return merge(m, formula, a, b, instruction.type)
