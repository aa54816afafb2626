"""Stands in for the MLIR builder under Triton's code generator, and records a graph.

MLIR's types need every block size as a number. These take terms, so one graph covers all sizes of a block.
The methods have the names and the parameters that Triton calls.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verifier.frontend.triton.kernels import blocks
from verifier.frontend.triton.kernels.graph import (
    Access,
    Call,
    Check,
    Computed,
    If,
    Loop,
    Return,
    Statement,
    Type,
    Unsupported,
    Value,
    integer_type,
    walk,
)
from verifier.frontend.triton.paths import Explorer
from verifier.results import Kind

_FLOATS = {"fp16": "half", "bf16": "bfloat", "fp32": "float", "fp64": "double"}
_SIZES = {"half": 2, "bfloat": 2, "float": 4, "double": 8}
_PURE = re.compile(
    r"add|addptr|sub|mul|and|or|xor|shl|[al]shr|[if]cmp\w+|(min|max)(si|ui|imumf|numf)|iabs|umulhi|select"
    r"|f(add|sub|mul|div|rem|abs|neg|ma)|fp_\w+|bitcast|int_to_ptr|ptr_to_int|ceil|floor|clampf|cos|sin|erf"
    r"|exp2?|log2?|r?sqrt|(precise|approx)_\w+|dot(_scaled)?|histogram|cat|join|splat|unsplat"
)
_JUDGED = re.compile(r"[su](div|rem)|[su]i_to_fp")
_IGNORED = re.compile(
    r"\w+_(loc|attr)|get_cache_policy|create_(barrier|print|grid_dependency_\w+|tensor_descriptor_type)"
)


def float_type(name: str) -> Type:
    """By Triton's name or LLVM's."""
    name = _FLOATS.get(name, name)
    return Type(name if name in _SIZES else "i8", _SIZES.get(name, 1), is_float=True)


def pointer_to(pointee: Type) -> Type:
    return Type("ptr", 8, pointee=pointee)


def _new(op: str, operands: Sequence[Value], type: Type, detail: Any = None) -> Value:
    return Value(op, tuple(operands), type, Explorer.current.locate(), detail)


def _chosen(condition: Value, then: Value, otherwise: Value) -> Value:
    return then if then is otherwise else _new("select", (condition, then, otherwise), then.type)


@dataclass(eq=False)
class _Block:
    statements: list[Statement] = field(default_factory=list)
    arguments: list[Value] = field(default_factory=list)
    yielded: list[Value] = field(default_factory=list)
    owner: Loop | None = None

    def arg(self, position: int) -> Value:
        return self.arguments[position]

    def merge_block_before(self, other: _Block) -> None:
        other.statements[:0] = self.statements

    def has_terminator(self) -> bool:
        return False

    def get_parent(self) -> _Block:
        return self

    def size(self) -> int:
        return 1

    def erase(self, *_: object) -> None:
        """Nothing refers to it."""

    add_argument = erase  # the branches to a block give its arguments


class Function:
    def __init__(self, types: Sequence[Type]) -> None:
        self.entry = _Block(arguments=[_new("parameter", (), each) for each in types])
        self.args = self.entry.arg

    def add_entry_block(self) -> _Block:
        return self.entry

    def get_num_args(self) -> int:
        return len(self.entry.arguments)

    def finalize(self, *_: object) -> None:
        """A graph needs none of this."""

    reset_type = set_arg_attr = finalize


class RecordedModule:
    """Keeps no function for a second call, so each call gets a body of its own."""

    def __init__(self) -> None:
        self.functions: list[Function] = []  # those that are being generated, or are about to be called

    def has_function(self, name: str) -> bool:
        return False

    def push_back(self, function: Function) -> None:
        self.functions.append(function)

    def get_function(self, name: str) -> Function:
        return self.functions.pop()

    def verify(self) -> bool:
        return True


class _Operation:
    """One with several results, or with blocks that are filled later."""

    def __init__(self, result: Callable[[int], Value], parts: Sequence[_Block] = (), count: int = 0) -> None:
        self.get_result, self._parts, self._count = result, parts, count

    def get_num_results(self) -> int:
        return self._count

    def get_body(self, position: int = 0) -> _Block:
        return self._parts[0]

    get_then_block = get_before = get_region = get_body

    def get_else_block(self) -> _Block:
        return self._parts[1]

    get_after = get_else_block

    def get_induction_var(self) -> Value:
        return self._parts[0].arg(0)

    def verify(self, *_: object) -> bool:
        return True

    set_attr = verify


class Builder:
    def __init__(self, context: object = None) -> None:
        self._block = _Block()
        self._forks: list[tuple[Value, _Block, list[list[Value]]]] = []  # each `if` with a return in it

    def __getattr__(self, name: str) -> Callable[..., Any]:
        op = name.removeprefix("create_")
        if _IGNORED.fullmatch(name):
            return lambda *_, **__: _new("poison", (), Type("ptr"))
        if _PURE.fullmatch(op):
            return lambda *arguments: self._value(op, arguments)
        if _JUDGED.fullmatch(op):
            return lambda *arguments: self._computed(self._value(op, arguments))
        if found := re.fullmatch(r"get_(u?)int(\d+)(_ty)?|get_(fp\w+?|bf16|half|float|double)(_ty)?", name):
            type = float_type(found[4]) if found[4] else integer_type(int(found[2]), not found[1])
            return (lambda: type) if name.endswith("_ty") else lambda value: self.constant(value, type)
        if name.startswith("create_"):
            return lambda *arguments: self._unsupported(f"Triton's operation '{op}'", arguments)
        raise AttributeError(name)

    def _value(self, op: str, arguments: Sequence[Any], detail: Any = None) -> Value:
        flat = [each for group in arguments for each in (group if type(group) is list else [group])]
        operands = [each for each in flat if isinstance(each, Value)]
        types = [*(each for each in flat if isinstance(each, Type)), *(each.type for each in operands)]
        return _new(op, operands, types[0] if types else Type("i32", 4), detail)

    def _add(self, statement: Statement) -> None:
        self._block.statements.append(statement)

    def _computed(self, value: Value) -> Value:
        self._add(Computed(value.place, value))
        return value

    def _unsupported(self, what: str, arguments: Sequence[Any]) -> Value:
        value = self._value("poison", arguments)
        self._add(Unsupported(value.place, what))
        return value

    # Types and constants

    def get_void_ty(self) -> Type:
        return Type("void")

    def get_ptr_ty(self, pointee: Type, space: object = 1) -> Type:
        return pointer_to(pointee)

    def get_block_ty(self, element: Type, shape: Sequence[Any]) -> Type:
        return element.shaped(shape)

    def get_function_ty(self, parameters: Sequence[Type], results: object) -> Sequence[Type]:
        return parameters

    def constant(self, value: Any, type: Type) -> Value:
        return _new("constant", (), type, getattr(value, "value", value))

    def get_null_value(self, type: Type) -> Value:
        return self.constant(0, type)

    def get_all_ones_value(self, type: Type) -> Value:
        return self.constant(-1, type)

    def create_poison(self, type: Type) -> Value:
        return _new("poison", (), type)

    # Values

    def create_get_program_id(self, axis: int) -> Value:
        return _new("grid", (), integer_type(32), 3 + axis)

    def create_get_num_programs(self, axis: int) -> Value:
        return _new("grid", (), integer_type(32), 9 + axis)

    def create_make_range(self, type: Type, start: Any, end: Any) -> Value:
        return _new("range", (), type, start)

    def create_int_cast(self, value: Value, type: Type, is_signed: bool) -> Value:
        return _new("int_cast", (value,), type, is_signed)

    def create_broadcast(self, value: Value, shape: Sequence[Any]) -> Value:
        return _new("broadcast", (value,), value.type.shaped(shape), [x == 1 for x in value.type.shape])

    def create_expand_dims(self, value: Value, axis: int) -> Value:
        return _new("expand_dims", (value,), value.type, int(axis))

    def create_trans(self, value: Value, order: Sequence[int]) -> Value:
        return _new("trans", (value,), value.type, list(map(int, order)))

    def create_reshape(self, value: Value, shape: Sequence[Any], can_reorder: bool) -> Value:
        return _new("shuffle" if can_reorder else "reshape", (value,), value.type)

    def create_split(self, value: Value) -> tuple[Value, ...]:
        return tuple(_new("split", (value,), value.type, half) for half in (0, 1))

    def create_gather(self, source: Value, index: Value, axis: int) -> Value:
        return _new("gather", (source, index), source.type, int(axis))

    def create_extern_elementwise(
        self, library: str, path: str, symbol: str, arguments: list[Value], type: Type, is_pure: bool
    ) -> Value:
        if any(each.type.pointee for each in arguments):
            return self._unsupported(f"a call of {symbol} with a pointer", [type])
        return _new("extern", arguments, type, symbol)

    def create_inline_asm(
        self, text: str, constraints: str, arguments: list[Value], types: list[Type], *_: object
    ) -> _Operation:
        if "[" in text or any(each.type.pointee for each in arguments):
            self._unsupported("assembly that may touch memory", ())
        return _Operation(lambda position: _new("assembly", arguments, types[position]))

    def create_reduce(self, operands: list[Value], axis: int, *scan: object) -> _Operation:
        combiner = _Block()

        def result(position: int) -> Value:
            detail = int(axis), position, combiner.arguments, combiner.yielded
            return self._computed(_new("scan" if scan else "reduce", operands, operands[0].type, detail))

        return _Operation(result, [combiner])

    create_scan = create_reduce

    def create_reduce_ret(self, *values: Value) -> None:
        self._block.yielded = list(values)

    create_scan_ret = create_reduce_ret

    # Effects

    def _access(self, mode: str, pointer: Value, mask: Value | None, *operands: Value | None) -> Value:
        assert pointer.type.pointee
        access = Access(Explorer.current.locate(), mode, pointer, mask, tuple(filter(None, operands)))
        access.result = _new("loaded", (), pointer.type.pointee.shaped(pointer.type.shape), access)
        self._add(access)
        return access.result

    def create_load(self, pointer: Value, *_: object) -> Value:
        return self._access("load", pointer, None)

    def create_masked_load(self, pointer: Value, mask: Value, other: Value | None, *_: object) -> Value:
        return self._access("load", pointer, mask, other)

    def create_store(self, pointer: Value, value: Value, *_: object) -> Value:
        return self._access("store", pointer, None, value)

    def create_masked_store(self, pointer: Value, value: Value, mask: Value, *_: object) -> Value:
        return self._access("store", pointer, mask, value)

    def create_atomic_rmw(self, op: Any, pointer: Value, value: Value, mask: Value, *_: object) -> Value:
        return self._access(op.name.lower(), pointer, mask, value)

    def create_atomic_cas(self, pointer: Value, expected: Value, value: Value, *_: object) -> Value:
        return self._access("cmpxchg", pointer, None, expected, value)

    def create_assert(self, condition: Value, message: str) -> Value:
        text = f"a device assertion fails: {message}" if message else "a device assertion fails"
        self._add(Check(Explorer.current.locate(), condition, Kind.ASSERTION, text))
        return self._value("poison", [condition])

    def create_assume(self, condition: Value) -> Value:
        self._add(
            Check(Explorer.current.locate(), condition, Kind.ASSERTION, "what tl.assume is told is false")
        )
        return self._value("poison", [condition])

    # Block pointers and tensor descriptors

    def create_make_block_ptr(
        self, base: Value, shape: list[Value], strides: list[Value], offsets: list[Value], *block: Any
    ) -> Value:
        return blocks.block_pointer(blocks.Window(base, shape, strides, tuple(block[0])), offsets)

    def create_advance(self, pointer: Value, offsets: list[Value]) -> Value:
        return blocks.advanced(pointer, offsets)

    def create_tensor_pointer_load(self, pointer: Value, checked: Sequence[int], *_: object) -> Value:
        return self._access("load", *blocks.lanes_of_pointer(pointer, checked))

    def create_tensor_pointer_store(
        self, pointer: Value, value: Value, checked: Sequence[int], *_: object
    ) -> Value:
        return self._access("store", *blocks.lanes_of_pointer(pointer, checked), value)

    def create_make_tensor_descriptor(
        self, base: Value, shape: list[Value], strides: list[Value], block: Sequence[Any], *_: object
    ) -> Value:
        window = blocks.Window(base, shape, strides, tuple(block))
        self._block.statements += blocks.alignment_checks(window)
        return _new("descriptor", (), Type("ptr"), window)

    def create_descriptor_load(self, descriptor: Value, offsets: list[Value], *_: object) -> Value:
        pointer, mask = blocks.lanes_of_descriptor(descriptor, offsets)
        assert pointer.type.pointee
        return self._access("load", pointer, mask, self.constant(0, pointer.type.pointee))

    def create_descriptor_store(self, descriptor: Value, value: Value, offsets: list[Value]) -> Value:
        return self._access("store", *blocks.lanes_of_descriptor(descriptor, offsets), value)

    def create_descriptor_reduce(self, op: Any, descriptor: Value, value: Value, at: list[Value]) -> Value:
        mode = "fadd" if value.type.is_float else op.name.lower()
        return self._access(mode, *blocks.lanes_of_descriptor(descriptor, at), value)

    # Blocks

    def create_module(self) -> RecordedModule:
        return RecordedModule()

    def create_block(self) -> _Block:
        return _Block()

    def create_block_with_parent(self, block: _Block, types: Sequence[Type]) -> _Block:
        block.arguments = block.arguments or [_new("parameter", (), each) for each in types]
        self._block = block
        return block

    def get_insertion_block(self) -> _Block:
        return self._block

    get_insertion_point = get_insertion_block

    def restore_insertion_point(self, block: _Block) -> None:
        """Effects only ever go to the end of a block, and values have no position."""
        self._block = block

    set_insertion_point_to_start = set_insertion_point_to_end = restore_insertion_point

    def create_yield_op(self, values: list[Value]) -> None:
        self._block.yielded = values
        if self._block.owner:
            self._block.owner.nexts = values

    # Branches and loops

    def create_if_op(self, types: object, condition: Value, has_else: bool) -> _Operation:
        then, otherwise = _Block(), _Block()
        self._add(If(Explorer.current.locate(), condition, then.statements, otherwise.statements))
        return _Operation(
            lambda n: _chosen(condition, then.yielded[n], otherwise.yielded[n]), [then, otherwise]
        )

    def create_cond_branch(self, condition: Value, then: _Block, otherwise: _Block) -> None:
        self._add(If(Explorer.current.locate(), condition, then.statements, otherwise.statements))
        self._forks.append((condition, self._block, []))

    def create_branch(self, join: _Block, values: list[Value]) -> None:
        """Both arms of the innermost fork come here in turn. What follows goes after its `if`."""
        condition, before, arms = self._forks[-1]
        arms.append(values)
        if len(arms) == 2:
            self._forks.pop()
            join.statements = before.statements
            join.arguments = [_chosen(condition, a, b) for a, b in zip(*arms, strict=True)]

    def _loop(self, loop: Loop, parts: list[_Block]) -> _Operation:
        loop.carried = [_new("carried", (), x.type, (loop, n)) for n, x in enumerate(loop.firsts)]
        for part in parts:
            part.arguments, part.owner = [*filter(None, [loop.index]), *loop.carried], loop
        self._add(loop)
        return _Operation(lambda n: _new("final", (), loop.firsts[n].type, (loop, n)), parts)

    def create_for_op(self, start: Value, end: Value, step: Value, firsts: list[Value]) -> _Operation:
        loop = Loop(Explorer.current.locate(), firsts, (start, end, step))
        loop.index = _new("index", (), replace(start.type, is_signed=True), loop)
        return self._loop(loop, [_Block(loop.body)])

    def create_while_op(self, types: object, firsts: list[Value]) -> _Operation:
        loop = Loop(Explorer.current.locate(), firsts)
        return self._loop(loop, [_Block(loop.head), _Block(loop.body)])

    def create_condition_op(self, condition: Value, values: object) -> None:
        assert self._block.owner
        self._block.owner.condition = condition

    # Functions

    def get_or_insert_function(self, module: object, name: str, types: Sequence[Any], *_: object) -> Function:
        return Function([each if isinstance(each, Type) else Type("ptr") for each in types])

    def ret(self, values: list[Value]) -> None:
        self._add(Return(Explorer.current.locate(), values))

    def call(self, function: Function, arguments: list[Value]) -> _Operation:
        for parameter, argument in zip(function.entry.arguments, arguments, strict=True):
            parameter.replace_all_uses_with(argument)
        body = function.entry.statements
        self._add(Call(Explorer.current.locate(), body))
        results = _returned(body)
        return _Operation(results.__getitem__, count=len(results))


def _returned(statements: list[Statement]) -> list[Value]:
    for position, each in enumerate(statements):
        if isinstance(each, Return):
            return each.values
        if isinstance(each, If) and any(isinstance(inner, Return) for inner in walk([each])):
            rest = statements[position + 1 :]
            arms = _returned(each.then + rest), _returned(each.otherwise + rest)
            return [_chosen(each.condition, a, b) for a, b in zip(*arms, strict=False)]
    return []
