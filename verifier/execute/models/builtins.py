"""The vendors' builtins that wait or compute in registers, and AMD's range-checked buffer accesses."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations

from verifier.execute.instructions.atomics import read_modify_write
from verifier.execute.machine import Machine
from verifier.execute.memory import accesses, pointers, spans
from verifier.execute.memory.bounds import locate
from verifier.execute.memory.cells import UNTRACKED, as_integer, pointer, typed
from verifier.execute.models.lanes import from_lane, lane_of
from verifier.execute.models.registry import Call, models
from verifier.execute.numbers.wraps import Use, read_bits, used
from verifier.execute.open_tests import is_costly
from verifier.ir.types import IntType, Type, VoidType
from verifier.terms.atoms import divide, maximum, minimum, modulo
from verifier.terms.formulas import TRUE, Choice, Formula, at_most, equal, less, within
from verifier.terms.polynomial import ZERO, Poly, as_poly
from verifier.trace.regions import Region, Storage
from verifier.trace.values import SIGNED, Either, Int, Packed, Pointer, Untracked, Value, as_int, number

_WORD = 4


@models(
    r"llvm\.amdgcn\.(s\.(barrier|wait|setprio|sleep|nop|sched)|sched\.|wave\.barrier|iglp\.opt).*"
    r"|llvm\.nvvm\.(bar\.(warp\.)?sync|barrier0|barrier(\.cta)?\.sync.*|membar\..*|fence\..*|nanosleep"
    r"|griddepcontrol\..*|cp\.async\.(commit|wait)\..*)"
)
def _wait(call: Call) -> Value:
    return call.anything("the state of a barrier")


@models(
    r"llvm\.amdgcn\.(mfma|smfmac|wmma|swmmac|[fsu]+dot\d|cvt|rcp|rsq|sqrt|exp2|log|sin|cos|tanh|fmed3|fract|ldexp"
    r"|frexp|class|fmul|perm|alignbyte|[su]bfe|sad|ds\.(b?permute|swizzle)|(update|mov)\.dpp|[if]cmp"
    r"|prng|s\.mem(real)?time|s\.getreg).*"
    r"|llvm\.nvvm\.((ex2|lg2|rcp|rsqrt|sqrt|sin|cos|fma|fmin|fmax|fabs|saturate|mma|shfl|vote|match|redux)\..*"
    r"|prmt|activemask|f+2\w+\..*)|llvm\.readcyclecounter"
)
def _in_registers(call: Call) -> Value:
    return call.anything(f"the result of {call.symbol}")


@models(r"llvm\.amdgcn\.mbcnt\.(lo|hi)")
def _lanes_below(call: Call) -> Value:
    if call.arguments[0] != -1:
        return call.anything("a count of lanes")
    lane = lane_of(call.m)
    count = minimum(lane, 32) if call.symbol.endswith("lo") else maximum(lane - 32, 0)
    return number(32, count + read_bits(call.m, call.integer(1, 32), 32, False).actual, 0, raw=True)


@models(r"llvm\.amdgcn\.make\.buffer\.rsrc.*")
def _describe(call: Call) -> Value:
    base, stride, count = call.arguments[:3]
    if stride != 0:
        call.m.give_up("a buffer resource with a stride")
    region = Region("a buffer resource", 0, 1, Storage.CODE)
    call.m.memos.buffer_resources[region] = base, count
    return Pointer(region)


def _offset(m: Machine, value: Int | int) -> Poly:
    """An offset as plain bits, since code pushes one out of range on purpose."""
    return read_bits(m, replace(value, loose=TRUE) if isinstance(value, Int) else value, 32, False).actual


def _is_in_range(m: Machine, end: Poly, size: Poly) -> tuple[Formula, Poly]:
    """With the end where it is. If the offset is pushed out of range unless a test holds, that is apart."""
    for atom in end.atoms():
        if isinstance(atom, Choice) and atom.is_table:
            sides = ((atom.condition, atom.then), (~atom.condition, atom.otherwise))
            for (side, kept), (_, pushed) in permutations(sides):
                if m.path.proves(less(size, end.put(atom, pushed))):
                    return side & at_most(end.put(atom, kept), size), end.put(atom, kept)
    return at_most(end, size), end


def _resource(m: Machine, descriptor: Value) -> tuple[Value, Poly]:
    """The base and the byte count, from four words or from what `make_buffer_rsrc` gave."""
    bits = m.environment.target.resource_count_bits
    base: Value
    if isinstance(descriptor, tuple):
        base, count = pointer(m, Packed(((0, 4, descriptor[0]), (4, 4, descriptor[1])))), descriptor[2]
    elif isinstance(descriptor, Pointer) and descriptor.region in m.memos.buffer_resources:
        base, count = m.memos.buffer_resources[descriptor.region]
    else:
        base, count = Pointer(UNTRACKED), 0
    if isinstance(base, Pointer | Either) and any(
        each.region is UNTRACKED for each in pointers.targets(base)
    ):
        m.give_up("a buffer resource that is not tracked")
    if isinstance(descriptor, tuple) and bits > 32:
        # The count starts in the top 7 bits of the base's words, which are zero in a tracked pointer.
        middle, top = (read_bits(m, as_integer(m, word, 32), 32, False).actual for word in descriptor[2:])
        return base, (modulo(top, 1 << 6) * (1 << 32) + middle) * (1 << 7)
    return base, used(m, as_integer(m, count, getattr(count, "bits", 64)), bits, False, Use.ALLOCATION)


@models(
    r"llvm\.amdgcn\.raw\.(ptr\.)?buffer\.(load|store|atomic\.(f?add|sub|[suf]m(in|ax)))\.(v\d+)?b?[if]\d+"
)
def _buffer_access(call: Call) -> Value:
    """Past the byte count a read gives 0 and a write vanishes. The scalar offset is outside that check.

    A count that is larger than the buffer is a fault only where an access gets that far.
    """
    m, (*_, operation, suffix) = call.m, call.symbol.split(".")
    first = int(operation != "load")
    type: Type = call.type if call.type.size else call.type_named(suffix)
    base, size = _resource(m, call.arguments[first])
    checked, scalar = (_offset(m, call.integer(first + at, 32)) for at in (1, 2))
    path = m.path

    def address(each: Pointer) -> Pointer:
        return Pointer(each.region, number(64, as_int(each.offset, 64).term + checked + scalar, SIGNED))

    def whole(each: Pointer) -> Value:
        if operation == "load":
            return accesses.load(m, address(each), type, 1)
        if operation == "store":
            accesses.store(m, address(each), call.arguments[0], type, 1)
            return None
        name = operation.removeprefix("s") if operation != "sub" else operation
        return read_modify_write(m, type, name, address(each), call.arguments[0])

    def part(each: Pointer) -> Value:
        """The hardware checks each word of a wide load or store by itself."""
        inside = divide(size - checked, _WORD) * _WORD
        if operation == "load":
            spans.read_span(m, address(each), inside)
        else:
            spans.write_span(m, address(each), inside, 1, call.anything("part of a buffer access", type))
        return call.anything("part of a buffer access")

    def dropped() -> Value:
        return typed(m, 0, call.type) if call.type.size else None

    def at_base(act: Callable[[Pointer], Value]) -> Callable[[], Value]:
        return lambda: pointers.through(m, base, act, call.type)

    def beyond() -> Value:
        is_all_or_nothing = type.size <= _WORD or operation not in ("load", "store")
        if is_all_or_nothing or path.proves(equal(modulo(size - checked, type.size), 0)):
            return dropped()
        return pointers.by_cases(m, less(checked, size), (at_base(part), dropped), call.type)

    def located(region: Region, offset: Poly) -> Value:
        if operation == "load":
            return typed(m, accesses.read_located(m, region, offset, type.size), type)
        accesses.write_located(m, region, offset, type.size, accesses.cell_of(call.arguments[0], type))
        return None

    in_range, end = _is_in_range(m, checked + type.size, size)
    if operation in ("load", "store") and is_costly(m, in_range) and isinstance(base, Pointer):
        start = as_int(base.offset, 64).term + scalar
        if _lies_in_its_buffer(m, base.region, start, size):
            inside = partial(located, base.region, start + end - type.size)
            return pointers.both_ways(m, in_range, (inside, beyond), call.type)
    return pointers.by_cases(m, in_range, (at_base(whole), beyond), call.type)


def _lies_in_its_buffer(m: Machine, region: Region, start: Poly, size: Poly) -> bool:
    """Whether all of a resource does, so that the range check keeps each access there too."""
    if (
        region.storage is not Storage.BUFFER
        or region.size is None
        or (region.elements and region.elements.view)
    ):
        return False
    if not m.path.proves(within(0, start, m.path.settled(as_poly(region.size)) - size)):
        return False
    locate(m, Pointer(region, number(64, start, SIGNED)), size, 1, False)
    return True


@models(r"llvm\.amdgcn\.raw\.(ptr\.)?buffer\.load\.lds")
def _buffer_to_lds(call: Call) -> Value:
    """The range check is that of any buffer load, and what it drops leaves zeros."""
    resource, lds, _, checked, scalar = call.arguments[:5]
    size, step = call.constant(2), call.constant(5)
    moved = number(32, _offset(call.m, as_integer(call.m, checked, 32)) + step, 0, raw=True)
    type = IntType(8 * size, size, 1)
    value = _buffer_access(
        replace(call, symbol=f".load.i{type.bits}", type=type, arguments=[resource, moved, scalar])
    )
    _store_by_lane(call.m, lds, step, size, value)
    return None


@models(r"llvm\.amdgcn\.(global\.load\.lds|load\.to\.lds\.p[01])")
def _global_to_lds(call: Call) -> Value:
    m, size, step = call.m, call.constant(2), call.constant(3)
    value = accesses.move(
        m, pointers.offset_by(m, call.arguments[0], step, []), IntType(8 * size, size, 1), 1
    )
    _store_by_lane(m, call.arguments[1], step, size, value)
    return None


def _store_by_lane(m: Machine, lds: Value, step: int, size: int, value: Value) -> None:
    """The wave has its first lane's address. Each lane has one word from there on, or four."""
    pitch, width = _WORD if size <= _WORD else 4 * _WORD, max(size, _WORD)
    stored = value if width == size else Untracked("a short load into LDS")

    def store(each: Pointer) -> None:
        first = as_int(from_lane(m, each.offset, ZERO), 64).term
        at = Pointer(each.region, number(64, first + step + lane_of(m) * pitch, SIGNED))
        accesses.store(m, at, stored, IntType(8 * width, width, 1), _WORD)

    pointers.through(m, lds, store, VoidType())
