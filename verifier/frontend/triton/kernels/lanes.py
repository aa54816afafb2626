"""Computes a value at one lane, where it is needed.

So nothing is judged on a lane that is masked off, and data that no address needs may wrap.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from typing import Any

from verifier.frontend.triton.kernels.facts import ACROSS_LANES, Facts, Step, constant_of, scrambles, uniform
from verifier.frontend.triton.kernels.graph import LAYOUTS, Access, Loop, Type, Value, cone, plain
from verifier.frontend.triton.llvm import FunctionWriter, Operand, literal, zero
from verifier.frontend.triton.numbers import computation_of, is_symbolic, term_of

Lane = tuple[Operand, ...]
_FIRST = literal("i32", 0)
_ARITHMETIC = ("add", "sub", "mul", "shl")
_BINARY = ("and", "or", "xor", "ashr", "lshr", "sdiv", "udiv", "srem", "urem", "fadd", "fsub", "fmul")
_CONVERSIONS = {
    "si_to_fp": "sitofp",
    "ui_to_fp": "uitofp",
    "fp_to_si": "fptosi",
    "fp_to_ui": "fptoui",
    "fp_ext": "fpext",
    "fp_trunc": "fptrunc",
    "ptr_to_int": "ptrtoint",
    "int_to_ptr": "inttoptr",
    "bitcast": "bitcast",
}
_INTRINSICS = {"minsi": "smin", "maxsi": "smax", "minui": "umin", "maxui": "umax", "minnumf": "minnum"}
_INTRINSICS |= {"maxnumf": "maxnum", "floor": "floor", "ceil": "ceil", "fabs": "fabs"}
_PICKS = ("select", "copy", "minsi", "maxsi", "minui", "maxui")


class _Overflow(Enum):
    """What becomes of signed arithmetic that does not fit."""

    JUDGED = auto()
    EXACT = auto()  # it has been judged where it matters
    WRAPS = auto()  # it goes into a hash


class Evaluator:
    def __init__(self, code: FunctionWriter, facts: Facts, kept: set[Hashable]) -> None:
        """`kept` has what must be put in a variable when its statement runs. This adds to it."""
        self._code, self._facts, self.kept = code, facts, kept
        self._slots: dict[Hashable, Operand] = {}
        self.parameters: dict[Value, Operand] = {}
        self.hidden: dict[tuple[Hashable, str, bool], Operand] = {}  # the terms that the host must pass too
        self._overflow = _Overflow.JUDGED

    @contextmanager
    def _overflows(self, rule: _Overflow) -> Iterator[None]:
        outer, self._overflow = self._overflow, rule
        yield
        self._overflow = outer

    def slot(self, key: Hashable, type: str) -> Operand:
        self.kept.add(key)
        if key not in self._slots:
            self._slots[key] = self._code.variable(type)
        return self._slots[key]

    def number(self, value: Any, type: Type) -> Operand:
        if type.is_float and type.name not in ("float", "double"):
            return self._code.unknown(type.name, "a small float")
        if is_symbolic(value):
            key = computation_of(value) if type.is_float else term_of(value), type.name, type.is_signed
            if key not in self.hidden:
                self.hidden[key] = self._code.parameter(type.name)
            return self.hidden[key]
        if not type.is_float:
            return zero("ptr") if type.name == "ptr" else literal(type.name, int(value))
        bits = Operand("double", f"0x{struct.pack('>d', value).hex().upper()}")
        return self._code.convert("fptrunc", bits, type.name)

    def extent(self, size: Any) -> Operand:
        return self.number(size, Type("i32", 4))

    @contextmanager
    def lanes(self, shape: Sequence[Any], mask: Value | None = None) -> Iterator[Lane]:
        """Code that runs for each lane that is not masked off."""
        with ExitStack() as loops:
            lane = tuple(
                _FIRST if _is_one(size) else loops.enter_context(self._code.counting(self.extent(size)))
                for size in shape
            )
            with self._code.region() as end:
                if mask:
                    self.leave_unless(mask, lane, end)
                yield lane

    def leave_unless(self, mask: Value, lane: Lane, label: str) -> None:
        """A later part of a conjunction is computed only where the earlier ones hold."""
        mask, lane = self._source(mask, lane)
        if mask.op == "and":
            for part in mask.operands:
                self.leave_unless(part, lane, label)
        elif not constant_of(mask):
            self._code.leave_unless(self.at(mask, lane), label)

    def _source(self, value: Value, lane: Lane) -> tuple[Value, Lane]:
        """The same element, before it was rearranged."""
        while value.op in LAYOUTS:
            (source,), detail = value.operands, value.detail
            if not source.type.shape:
                lane = ()
            elif value.op == "broadcast":
                lane = tuple(_FIRST if is_one else each for each, is_one in zip(lane, detail, strict=True))
            elif value.op == "expand_dims":
                lane = lane[:detail] + lane[detail + 1 :]
            elif value.op == "trans":
                lane = tuple(lane[detail.index(axis)] for axis in range(len(lane)))
            elif value.op == "split":
                lane = (*lane, literal("i32", detail))
            elif value.op != "copy":
                lane = self._reshaped(lane, value.type.shape, source.type.shape)
            value = source
        return value, lane if value.type.shape else ()

    def _reshaped(self, lane: Lane, shape: Sequence[Any], wanted: Sequence[Any]) -> Lane:
        code, position, found = self._code, _FIRST, []
        for index, size in zip(lane, shape, strict=True):
            position = code.exact("i32", "add", code.exact("i32", "mul", position, self.extent(size)), index)
        for size in reversed(wanted[1:]):
            found.append(code.exact("i32", "modulo", position, self.extent(size)))
            position = code.exact("i32", "divide", position, self.extent(size))
        return (position, *reversed(found))

    def at(self, value: Value, lane: Lane = ()) -> Operand:
        value, lane = self._source(value, lane)
        key = value, lane, self._overflow
        if found := self._code.recall(key):
            return found
        with self._code.at(value.place):
            is_settled = not lane and value.op in ("loaded", "reduce", "index")
            found = (
                self._code.get(self.slot(value, value.type.name)) if is_settled else self.fresh(value, lane)
            )
            return self._code.remember(key, found)

    def fresh(self, value: Value, lane: Lane = ()) -> Operand:
        special: Callable[[Value, Lane], Operand | None] | None = getattr(self, f"_{value.op}", None)
        found = (special or self._elementwise)(value, lane)
        if found is None and value.type.name == "ptr":
            self._code.unmodelled(f"a pointer that {_described(value)} gives")
        return found or self._code.unknown(value.type.name, f"what {_described(value)} gives")

    def _elementwise(self, value: Value, lane: Lane) -> Operand | None:
        code, op, type = self._code, value.op, value.type
        if any(each.type.is_float and each.type.size == 1 for each in (value, *value.operands)):
            return None
        if op in ("and", "or") and type.name == "i1":
            (a, b), fixed = value.operands, lambda: literal("i1", op == "or")
            arms = (lambda: self.at(b, lane), fixed)
            return self._either(self.at(a, lane), "i1", *(arms if op == "and" else arms[::-1]))
        is_comparison = op.startswith(("icmp", "fcmp"))
        if not is_comparison and op not in (
            *_ARITHMETIC,
            *_BINARY,
            *_CONVERSIONS,
            *_INTRINSICS,
            "fdiv",
            "iabs",
        ):
            return None
        with self._overflows(_Overflow.WRAPS if scrambles(value) else self._overflow):
            operands = [self.at(each, lane) for each in value.operands]
        if is_comparison:
            return code.binary(f"{op[:4]} {op[4:].lower()}", *operands)
        if op in _CONVERSIONS:
            return code.convert(_CONVERSIONS[op], operands[0], type.name)
        if op in _INTRINSICS:
            return code.call(type.name, f"llvm.{_INTRINSICS[op]}.{type.name}", *operands)
        if op == "iabs":
            return code.call(type.name, f"llvm.abs.{type.name}", operands[0], literal("i1", 0))
        if op == "fdiv":  # Triton divides approximately
            quotient = code.binary(op, *operands)
            return code.call("float", "__guardproof_estimate", quotient) if type.size == 4 else quotient
        if op in _ARITHMETIC and not self._wraps(value):
            if self._overflow is _Overflow.EXACT and op != "shl":
                return code.exact(type.name, op, *operands)
            op += " nsw"
        return code.binary(op, *operands)

    def _wraps(self, value: Value) -> bool:
        return not value.type.is_signed or self._overflow is _Overflow.WRAPS or self._facts.is_hash(value)

    def _either(
        self, condition: Operand, type: str, then: Callable[[], Operand], otherwise: Callable[[], Operand]
    ) -> Operand:
        code, slot = self._code, self._code.variable(type)
        with code.region() as end:
            with code.case(condition, end):
                code.set(slot, then())
            code.set(slot, otherwise())
        return code.get(slot)

    def _parameter(self, value: Value, lane: Lane) -> Operand:
        return self.parameters[value]

    def _constant(self, value: Value, lane: Lane) -> Operand:
        return self.number(value.detail, value.type)

    def _grid(self, value: Value, lane: Lane) -> Operand:
        return self._code.call("i32", "__guardproof_index", literal("i32", value.detail))

    def _range(self, value: Value, lane: Lane) -> Operand:
        start = self.extent(value.detail)
        return lane[0] if start == _FIRST else self._code.binary("add nsw", start, lane[0])

    def _lane(self, value: Value, lane: Lane) -> Operand:
        return self._code.convert("sext", lane[value.detail], value.type.name)

    def _vector(self, value: Value, lane: Lane) -> Operand:
        return self.at(value.operands[int(lane[0].name)])

    def _item(self, value: Value, lane: Lane) -> Operand:
        return self.at(value.operands[0], (literal("i32", value.detail),))

    def _int_cast(self, value: Value, lane: Lane) -> Operand:
        source, wanted = self.at(value.operands[0], lane), value.type.name
        op = "trunc" if int(wanted[1:]) < int(source.type[1:]) else "sext" if value.detail else "zext"
        return self._code.convert(op, source, wanted)

    def _addptr(self, value: Value, lane: Lane) -> Operand:
        assert value.type.pointee
        pointer, offset = (self.at(each, lane) for each in value.operands)
        return self._code.moved(pointer, offset, value.type.pointee.size)

    def _select(self, value: Value, lane: Lane) -> Operand:
        condition, a, b = value.operands
        arms = (lambda: self.at(a, lane)), (lambda: self.at(b, lane))
        return self._either(self.at(condition, lane), value.type.name, *arms)

    def _join(self, value: Value, lane: Lane) -> Operand:
        a, b = value.operands
        arms = (lambda: self.at(a, lane[:-1])), (lambda: self.at(b, lane[:-1]))
        return self._either(self._code.binary("icmp eq", lane[-1], _FIRST), value.type.name, *arms)

    def _any_lane(self, size: Any, what: str) -> Operand:
        last = self._code.exact("i32", "sub", self.extent(size), literal("i32", 1))
        return self._code.unknown("i32", what, (_FIRST, last))

    def _shuffle(self, value: Value, lane: Lane) -> Operand:
        (source,) = value.operands
        return self.at(source, tuple(self._any_lane(x, "the order of a reshape") for x in source.type.shape))

    def _gather(self, value: Value, lane: Lane) -> Operand:
        source, axis = value.operands[0], value.detail
        chosen = self._any_lane(source.type.shape[axis], "the lane that tl.gather takes")
        return self.at(source, (*lane[:axis], chosen, *lane[axis + 1 :]))

    def _reduce(self, value: Value, lane: Lane) -> Operand | None:
        """A pick is the operand at some lane. A count lies between 0 and the number of lanes."""
        axis, position, parameters, results = value.detail
        source, own = value.operands[position], set(parameters[position :: len(results)])
        size, rest = source.type.shape[axis], lane[axis + (value.op == "scan") :]
        parts = cone([results[position]], lambda x: x.operands[x.op == "select" :] if x.op in _PICKS else ())
        if value.type.is_integer and {each for each in parts if each.op not in _PICKS} <= own:
            return self.at(
                source, (*lane[:axis], self._any_lane(size, "the lane that a reduction picks"), *rest)
            )
        combined = plain(results[position])
        if combined.op == "add" and set(map(plain, combined.operands)) == own and _is_flag(source):
            return self._code.unknown(value.type.name, "a count of lanes", (_FIRST, self.extent(size)))
        return None

    _scan = _reduce

    def _loaded(self, value: Value, lane: Lane) -> Operand | None:
        access: Access = value.detail
        if not self._facts.is_repeatable(access):
            return None
        code, slot = self._code, self._code.variable(value.type.name)
        with self._overflows(_Overflow.JUDGED), code.region() as end:
            with code.region() as masked:
                if access.mask:
                    self.leave_unless(access.mask, lane, masked)
                code.set(slot, self.load(access, lane))
                code.jump(end)
            code.set(slot, self.masked_off(access, lane))
        return code.get(slot)

    def load(self, access: Access, lane: Lane) -> Operand:
        assert access.result
        type = access.result.type
        return self._code.compute(
            type.name, f"load {type.name}, {self.at(access.pointer, lane)}, align {type.size}"
        )

    def masked_off(self, access: Access, lane: Lane) -> Operand:
        assert access.result
        if access.mode == "load" and access.operands:
            return self.at(access.operands[0], lane)
        return self._code.unknown(access.result.type.name, "a lane that is masked off, with no `other`")

    # What a loop carries

    def _carried(self, value: Value, lane: Lane) -> Operand | None:
        loop, position = value.detail
        steps, code = self._facts.steps(loop, position), self._code
        is_even = steps is not None and not any(self._facts.varies(step, loop) for _, step in steps)
        if not lane and (not is_even or value.type.is_float or self._facts.is_hash(value)):
            return code.get(self.slot(loop.carried[position], value.type.name))
        if value.type.is_float or (distance := self._distance(loop, position, lane)) is None:
            return None
        first = self.at(loop.firsts[position], lane)
        if first.type == "ptr":
            assert value.type.pointee
            return code.moved(first, distance, value.type.pointee.size)
        with code.at(plain(loop.nexts[position]).place):
            op = "add" if self._wraps(value) else "add nsw"
            return code.binary(op, first, code.exact(first.type, "signed", distance))

    _final = _carried

    def _travelled(self, value: Value, lane: Lane) -> Operand | None:
        loop, position = value.operands[0].detail
        return self._distance(loop, position, lane or (_FIRST,) * len(loop.firsts[position].type.shape))

    def _distance(self, loop: Loop, position: int, lane: Lane) -> Operand | None:
        """How far the iterations so far have moved a lane. A step is judged only once it has been taken."""
        steps, code = self._facts.steps(loop, position), self._code
        if steps is None:
            return None
        even = [each for each in steps if not self._facts.varies(each[1], loop)]
        uneven = [each for each in steps if each not in even]
        if uneven and not all(self.is_shared(step) for _, step in uneven):
            return None
        count = code.get(self.slot(loop, "i64"))
        if any(x.op in _ARITHMETIC for x in cone([step for _, step in even], lambda x: x.operands)):
            with code.region() as end:
                code.leave_unless(code.binary("icmp sgt", count, zero("i64")), end)
                self.total(even, lane)
        with self._overflows(_Overflow.EXACT):
            distance = code.exact("i64", "mul", count, self.total(even, lane))
        if not uneven:
            return distance
        which = (
            int(lane[0].name) if loop.carried[position].type.pointee and lane and _is_vector(uneven) else 0
        )
        return code.exact("i64", "add", distance, code.get(self.slot((loop, position, which), "i64")))

    def is_shared(self, step: Value) -> bool:
        """Whether a few variables can hold the sum of such steps."""
        return bool(uniform(step)) or step.op == "vector"

    def total(self, steps: Sequence[Step], lane: Lane) -> Operand:
        found = zero("i64")
        for sign, step in steps:
            amount = self.at(uniform(step) or step, lane)
            if not step.type.is_signed:
                amount = self._code.convert("zext", amount, "i64")
            found = self._code.exact("i64", "add" if sign > 0 else "sub", found, amount)
        return found

    # Data

    def stored(self, value: Value, lane: Lane) -> Operand:
        """Integers are followed through memory. Of other data, only the sizes that go into it are judged."""
        if self._facts.is_plain_integer(value):
            return self.at(value, lane)
        self._judge_sizes(value, lane, set())
        return self._code.unknown(value.type.name, "data that is not computed")

    def _judge_sizes(self, value: Value, lane: Lane, seen: set[tuple[Value, Lane]]) -> None:
        if (key := self._source(value, lane)) in seen:
            return
        seen.add(key)
        value, lane = key
        if value.op in ("si_to_fp", "ui_to_fp") and self._facts.is_plain_integer(source := value.operands[0]):
            if plain(source).op != "loaded":
                self.at(source, lane)
        elif value.type.is_float and value.op not in (*ACROSS_LANES, "select", "join", "cat", "shuffle"):
            for each in value.operands:
                self._judge_sizes(each, lane, seen)


def _is_one(size: Any) -> bool:
    return type(size) is int and size == 1


def _is_vector(steps: Sequence[Step]) -> bool:
    return any(step.op == "vector" for _, step in steps)


def _is_flag(value: Value) -> bool:
    """Whether each lane is 0 or 1."""
    while value.op in (*LAYOUTS, "int_cast", "shuffle"):
        value = value.operands[0]
    is_choice = value.op == "select" and {constant_of(each) for each in value.operands[1:]} <= {0, 1}
    return value.type.name == "i1" or is_choice


def _described(value: Value) -> str:
    names = {"carried": "a loop", "final": "a loop", "travelled": "a loop", "extern": "a library function"}
    names |= {"loaded": "a load from a tensor that the kernel also writes", "reduce": "a reduction"}
    return names.get(value.op, f"the operation '{value.op}'")
