"""What each instruction does, calls and terminators aside."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from verifier.execute.idioms.votes import check_vote_kept
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, bounds, pointers, taint
from verifier.execute.memory.cells import UNTRACKED, cut, integer, pack, pointer, scalars, typed
from verifier.execute.memory.subscripts import with_subscript, with_window
from verifier.execute.merge import merge
from verifier.execute.numbers import bitwise, floats, gpu_floats, integers, shifts
from verifier.execute.numbers.choices import choose_bool
from verifier.execute.numbers.wraps import Use, branch_condition, read_bits, used
from verifier.frontend import is_bundled
from verifier.ir.model import Instruction
from verifier.ir.types import IntType, Type, VectorType
from verifier.terms.atoms import choose, maximum, minimum
from verifier.terms.formulas import FALSE, TRUE, at_most, equal
from verifier.trace.regions import NULL, Contents, Region, Space, Storage
from verifier.trace.values import (
    UNDEFINED,
    Bool,
    Either,
    Int,
    Packed,
    Pointer,
    Untracked,
    Value,
    as_bool,
    boolean,
    canonical,
    number,
)

Handler = Callable[..., Value]  # of the machine, the result's type, the detail and the operands
_ATOMIC = "an operand of an atomic operation"
_SYMBOLS = {"add": "+", "sub": "-", "mul": "*"}


def as_integer(m: Machine, value: Value, bits: int) -> Any:
    return value if type(value) is int or type(value) is Int else integer(m, value, bits)


def _clear_field(m: Machine, type: IntType, _: Any, word: Value, mask: int) -> Value:
    word = taint.plain(word)
    return (
        0 if word is UNDEFINED else bitwise.bitwise(m, "and", as_integer(m, word, type.bits), mask, type.bits)
    )


def _binary(op: str) -> Handler:
    def run(m: Machine, type: IntType, detail: Any, a: Value, b: Value) -> Value:
        return integer_operation(
            m, op, as_integer(m, a, type.bits), as_integer(m, b, type.bits), type.bits, bool(detail)
        )

    return run


def integer_operation(m: Machine, op: str, a: Any, b: Any, bits: int, flag: bool = False) -> Value:
    if bits == 1:
        return bitwise.logical({"add": "xor", "sub": "xor", "mul": "and"}.get(op, op), a, b)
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


def _width(value: Value) -> int | None:
    return value.bits if isinstance(value, Int | Packed) else 1 if isinstance(value, Bool) else None


def _icmp(m: Machine, _: Type, predicate: str, a: Value, b: Value) -> Value:
    if (isinstance(a, Pointer | Either) or isinstance(b, Pointer | Either)) and _points(a) and _points(b):
        return compare_pointers(m, predicate, pointer(m, a), pointer(m, b))
    bits = _width(a) or _width(b) or 64
    a, b = as_integer(m, a, bits), as_integer(m, b, bits)
    if bits == 1:
        a, b = (integers.extend(m, each, 1, 8, predicate[0] == "s") for each in (a, b))
    result = integers.comparison(m, predicate, a, b)
    if not m.dispatch and isinstance(result, Bool):
        m.log.tests.append((m.path, m.site()))
    return result


def _points(value: Value) -> bool:
    if isinstance(value, Either):
        return _points(value.then) or _points(value.otherwise)
    return not isinstance(value, Int | Bool)


def compare_pointers(m: Machine, predicate: str, a: Pointer | Either, b: Pointer | Either) -> Bool | int:
    if isinstance(a, Either):
        return choose_bool(
            a.condition, *(compare_pointers(m, predicate, arm, b) for arm in (a.then, a.otherwise))
        )
    if isinstance(b, Either):
        return choose_bool(
            b.condition, *(compare_pointers(m, predicate, a, arm) for arm in (b.then, b.otherwise))
        )
    if UNTRACKED in (a.region, b.region):
        return boolean(equal(m.unknown((0, 1), UNTRACKED.name), 1))
    if a.region is b.region:
        return integers.comparison(
            m, predicate if len(predicate) == 2 else f"s{predicate[1:]}", a.offset, b.offset
        )
    if predicate in ("eq", "ne") or all(each.region.storage is Storage.CELLS for each in (a, b)):
        order = [-2 if each.region is NULL else each.region.serial for each in (a, b)]
        return (
            int(predicate == "ne")
            if len(predicate) == 2
            else integers.comparison(m, f"s{predicate[1:]}", *order)
        )
    return integers.comparison(m, predicate, *(as_integer(m, each, 64) for each in (a, b)))


def _resize(m: Machine, value: Value, bits: int, wanted: int, signed: bool = False) -> Value:
    value = as_integer(m, value, bits)
    if wanted == bits:
        return value
    return (
        integers.truncate(m, value, bits, wanted)
        if wanted < bits
        else integers.extend(m, value, bits, wanted, signed)
    )


def _trunc(m: Machine, type: IntType, source: IntType, value: Value) -> Value:
    if not isinstance(value, int | Int) and type.bits == 8 * type.size:  # the first fields of a small struct
        return typed(m, cut(m, value, source.size, 0, type.size), type)
    if isinstance(value, Int):
        check_vote_kept(m, value, type.bits)
    return _resize(m, value, source.bits, type.bits)


def _low_part(m: Machine, type: IntType, source: IntType, value: Value) -> Value:
    if isinstance(value, int):
        return canonical(value, type.bits)
    if not isinstance(value, Int):
        return _trunc(m, type, source, value)
    return integers.truncate(m, replace(value, loose=TRUE), source.bits, type.bits)


def _zext(m: Machine, type: IntType, source: IntType, value: Value) -> Value:
    return _resize(m, value, source.bits, type.bits)


def _bitcast(m: Machine, type: Type, source: Type, value: Value) -> Value:
    if any(isinstance(each, VectorType) and getattr(each.element, "bits", 0) == 1 for each in (type, source)):
        return typed(m, Untracked("a vector of bits"), type)
    return value if type == source else typed(m, pack(list(scalars(value, source)), type.size), type)


def _select(m: Machine, type: Type, _: Any, condition: Value, a: Value, b: Value) -> Value:
    formula = branch_condition(m, as_integer(m, taint.used(m, condition, Use.CONDITION), 1))
    if formula is not TRUE and formula is not FALSE:
        formula = TRUE if m.path.proves(formula) else FALSE if m.path.proves(~formula) else formula
    return merge(m, formula, a, b, type)


def _alloca(m: Machine, _: Type, slot: Any, *count: Value) -> Value:
    size = slot.size
    if count:
        elements = used(m, as_integer(m, count[0], 64), _width(count[0]) or 64, True, Use.ALLOCATION)
        size = elements * size if elements.value is None else elements.value * size
    region = new_local(m, f"'{slot.name}'" if slot.name else "a temporary", size, slot.align)
    region.is_aligned_on_demand = m.environment.target.aligns_local(slot.is_array, slot.align)
    return Pointer(region)


def new_local(m: Machine, name: str, size: Any, align: int) -> Region:
    key = f"{'device' if m.dispatch else 'host'} {m.frame.function.symbol}:{name}"
    region = Region(
        name, size, align, Storage.WORKSPACE if key in m.environment.changing else Storage.CELLS, key
    )
    region.variables = m.variables
    region.space = Space.ANY if m.dispatch else Space.HOST
    m.state.memory[region] = Contents(m.state.token)
    m.frame.locals.append(region)
    return region


def _gep(m: Machine, _: Type, strides: tuple[int, ...], base: Value, *indices: Value) -> Value:
    step, symbolic = strides[0], []
    for index, stride in zip(indices, strides[1:], strict=True):
        index = as_integer(m, index, 64)
        if type(index) is int:
            step += index * stride
        else:
            symbolic.append((index, stride))
    moved = pointers.offset_by(m, base, step, symbolic)
    if type(base) is Pointer and base.subscripts and not symbolic:  # a member of the element
        return replace(moved, subscripts=tuple(each for each in base.subscripts if 0 <= step < each.stride))
    return moved


def _subscript(m: Machine, _: Type, shape: tuple[int, int | None], base: Value, index: Value) -> Value:
    (stride, count), index = shape, as_integer(m, index, 64)

    def element_of(array: Value) -> Value:
        array = pointer(m, array)
        if isinstance(array, Either):
            return Either(array.condition, element_of(array.then), element_of(array.otherwise))
        element = replace(_gep(m, _, (0, stride), array, index), subscripts=array.subscripts)
        return with_subscript(m, element, index, stride, count) if count else element

    return element_of(base)


def _decay(m: Machine, _: Type, size: int, base: Value) -> Value:
    array = pointer(m, base)
    if isinstance(array, Either):
        return Either(array.condition, *(_decay(m, _, size, arm) for arm in (array.then, array.otherwise)))
    return array if is_bundled(m.frame.function.place.file) else with_window(array, size)


def _atomicrmw(m: Machine, type: Type, operation: str, address: Value, operand: Value) -> Value:
    operand = taint.used(m, operand, _ATOMIC)

    def update(old: Value) -> Value:
        if operation == "xchg":
            return operand
        if not isinstance(type, IntType):
            return typed(m, Untracked("the result of an atomic"), type)
        a, b = as_integer(m, old, type.bits), as_integer(m, operand, type.bits)
        if operation in ("add", "sub", "and", "or", "xor"):
            return integer_operation(m, operation, a, b, type.bits)
        x, y = (read_bits(m, each, type.bits, operation[0] != "u").actual for each in (a, b))
        if operation in ("min", "max", "umin", "umax"):
            return number(type.bits, (minimum if operation.endswith("min") else maximum)(x, y), 0, raw=True)
        if operation == "uinc_wrap":
            return number(type.bits, choose(at_most(y, x), 0, x + 1), 0, raw=True)
        if operation == "udec_wrap":
            return number(type.bits, choose(equal(x, 0) | at_most(y + 1, x), y, x - 1), 0, raw=True)
        return typed(m, Untracked("the result of an atomic"), type)

    return accesses.atomic(m, address, type, operation, operand, update)


def _cmpxchg(m: Machine, type: Any, _: Any, address: Value, expected: Value, new: Value) -> Value:
    inner = type.fields[0]
    expected, new = taint.used(m, (expected, new), _ATOMIC)

    def matches(old: Value) -> Bool:
        a, b = (
            read_bits(m, as_integer(m, each, 8 * inner.size), 8 * inner.size, False)
            for each in (old, expected)
        )
        return as_bool(boolean(equal(a.actual, b.actual)))

    old = accesses.atomic(
        m, address, inner, "cmpxchg", new, lambda old: merge(m, matches(old).formula, new, old, inner)
    )
    return old, matches(old)


def _insert(value: Value, item: Value, path: tuple[int, ...]) -> Value:
    if not path:
        return item
    return (*value[: path[0]], _insert(value[path[0]], item, path[1:]), *value[path[0] + 1 :])


def _extract(value: Value, path: tuple[int, ...]) -> Value:
    return _extract(value[path[0]], path[1:]) if path else value


def _extractelement(m: Machine, type: Type, _: Any, vector: tuple[Value, ...], index: Value) -> Value:
    if isinstance(index, int) and 0 <= index < len(vector):
        return vector[index]
    at, result = _lane(m, index, len(vector)), vector[-1]
    for lane in reversed(range(len(vector) - 1)):
        result = merge(m, at_most(at, lane), vector[lane], result, type)
    return result


def _insertelement(
    m: Machine, type: VectorType, _: Any, vector: tuple[Value, ...], item: Value, index: Value
) -> Value:
    if isinstance(index, int) and 0 <= index < len(vector):
        return _insert(vector, item, (index,))
    at = _lane(m, index, len(vector))
    return tuple(merge(m, equal(at, lane), item, old, type.element) for lane, old in enumerate(vector))


def _lane(m: Machine, index: Value, count: int) -> Any:
    index = as_integer(m, index, 32)
    at = used(m, index, _width(index) or 32, True, Use.ADDRESS)
    lanes = Region("a vector", count)
    bounds.locate(m, Pointer(lanes, number(64, at, 1)), 1, 1, False)
    return at


def _real(op: str) -> Handler:
    return lambda m, type, _, *operands: gpu_floats.arithmetic(m, op, type.name, *operands)


def _unsupported(m: Machine, type: Type, what: str, *_: Value) -> Value:
    m.unsupported(what)
    return typed(m, Untracked(what), type) if type.size else None


HANDLERS: dict[str, Handler] = {
    **{op: _binary(op) for op in ("add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor")},
    **{op: _binary(op) for op in ("sdiv", "udiv", "srem", "urem")},
    **{op: _real(op) for op in ("fadd", "fsub", "fmul", "fdiv", "frem", "fneg")},
    "icmp": _icmp,
    "fcmp": lambda m, _, predicate, a, b: floats.comparison(m, predicate, a, b),
    "trunc": _trunc,
    "low_part": _low_part,
    "clear_field": _clear_field,
    "zext": _zext,
    "sext": lambda m, type, source, value: _resize(m, value, source.bits, type.bits, True),
    "fpext": _real("convert"),
    "fptrunc": _real("convert"),
    "sitofp": lambda m, to, source, x: floats.from_integer(
        m, _resize(m, x, source.bits, max(source.bits, 8), True), max(source.bits, 8), True, to.name
    ),
    "uitofp": lambda m, to, source, x: floats.from_integer(
        m, _resize(m, x, source.bits, max(source.bits, 8)), max(source.bits, 8), False, to.name
    ),
    "fptosi": lambda m, type, _, value: floats.to_integer(m, value, type.bits, True),
    "fptoui": lambda m, type, _, value: floats.to_integer(m, value, type.bits, False),
    "ptrtoint": lambda m, type, _, value: integer(m, integer(m, value, 64), type.bits),
    "inttoptr": lambda m, _, source, value: pointer(m, value),
    "bitcast": _bitcast,
    "select": _select,
    "freeze": lambda m, type, _, value: (
        typed(m, Untracked("an undefined value"), type) if value is UNDEFINED else value
    ),
    "alloca": _alloca,
    "load": lambda m, type, align, address: accesses.move(m, address, type, align),
    "store": lambda m, type, align, value, address: accesses.store(m, address, value, type, align),
    "gep": _gep,
    "subscript": _subscript,
    "decay": _decay,
    "atomicrmw": _atomicrmw,
    "cmpxchg": _cmpxchg,
    "extractvalue": lambda m, _, path, value: _extract(value, path),
    "insertvalue": lambda m, _, path, value, item: _insert(value, item, path),
    "extractelement": _extractelement,
    "insertelement": _insertelement,
    "shufflevector": lambda m, _, mask, a, b: tuple(
        (*a, *b)[lane] if lane >= 0 else UNDEFINED for lane in mask
    ),
    "fence": lambda m, *_: None,
    "unsupported": _unsupported,
}
# These pass the origins of their operands on themselves.
_COPYING = frozenset(
    ("load", "store", "atomicrmw", "cmpxchg", "alloca", "bitcast", "select", "clear_field", "shufflevector")
) | {"extractvalue", "insertvalue", "extractelement", "insertelement"}
_DIVIDING = ("sdiv", "udiv", "srem", "urem")
_WHOLE_VECTORS = {
    "load",
    "store",
    "bitcast",
    "insertelement",
    "shufflevector",
    "extractvalue",
    "unsupported",
    "atomicrmw",
}


def execute(m: Machine, instruction: Instruction, operands: list[Value]) -> Value:
    op, type, detail = instruction.op, instruction.type, instruction.detail
    if op not in HANDLERS:
        return _unsupported(m, type, f"the instruction '{op}'")
    if type.__class__ is not VectorType or op in _WHOLE_VECTORS:
        return _apply(m, op, type, detail, operands)
    assert isinstance(type, VectorType)
    detail = detail.element if isinstance(detail, VectorType) else detail
    return by_lane(lambda *lane: _apply(m, op, type.element, detail, list(lane)), type.count, operands)


def _apply(m: Machine, op: str, type: Type, detail: Any, operands: list[Value]) -> Value:
    is_field = op == "trunc" and isinstance(operands[0], Packed)
    if op in _COPYING or is_field:
        return HANDLERS[op](m, type, detail, *operands)
    if op in _DIVIDING:
        operands[1] = taint.used(m, operands[1], Use.DIVISOR)
    origin = taint.origin_of(m, operands)
    result = HANDLERS[op](m, type, detail, *operands)
    return result if origin is None else taint.tainted(result, origin)


def by_lane(compute: Callable[..., Value], count: int, operands: list[Value]) -> tuple[Value, ...]:
    return tuple(
        compute(*(x[lane] if isinstance(x, tuple) else x for x in operands)) for lane in range(count)
    )
