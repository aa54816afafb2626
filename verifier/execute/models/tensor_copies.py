"""Hopper's accesses to whole tiles: copies through a tensor map, and the operands of `wgmma`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from math import prod
from typing import NamedTuple

from verifier.execute.machine import DeadEnd, Machine
from verifier.execute.memory import accesses, pointers, spans
from verifier.execute.memory.bounds import locate
from verifier.execute.memory.cells import pointer
from verifier.execute.numbers.wraps import read_bits
from verifier.ir.types import IntType, PointerType, VoidType
from verifier.results import Kind
from verifier.terms.atoms import Variable, modulo, new_level, without_remainders
from verifier.terms.formulas import TRUE, Formula, all_of, equal, less, within
from verifier.terms.polynomial import ONE, Poly, constant, total
from verifier.trace.records import Fault
from verifier.trace.regions import Storage
from verifier.trace.values import SIGNED, Int, Pointer, Untracked, Value, as_int, number

COPIED = Untracked("what an asynchronous copy brought")

_TILE_ALIGNMENT, _MAP_ALIGNMENT = 128, 64
_CHUNK = 16  # bytes; a descriptor counts in these, and a swizzle moves them
_FIELD = 1 << 14  # of a descriptor
_SWIZZLE_SPANS = (_CHUNK, 128, 64, 32)  # by a descriptor's top two bits
_MATRIX_ROWS, _BYTES_OF_K = 8, 32


class TensorMap(NamedTuple):
    """As `encoded_map` of guardproof/tensor_maps.h has it. The first stride is the size of an element."""

    base: Value
    lengths: list[Poly]
    strides: list[Poly]
    box: list[Poly]


def require_aligned(m: Machine, address: Value, alignment: int, what: str) -> None:
    def check(each: Pointer) -> None:
        term = each.region.address() + m.path.settled(as_int(each.offset, 64).term)
        message = f"{what} in {each.region.name} is not aligned to {alignment} bytes"
        m.oblige(Kind.MISALIGNED, equal(modulo(term, alignment), 0), lambda _: Fault(message))

    pointers.through(m, address, check, VoidType())


def read_map(m: Machine, address: Value, rank: int) -> TensorMap:
    if not isinstance(address, Pointer) or address.region.storage is not Storage.CELLS:
        m.give_up("a tensor map that is no parameter of its kernel")
    require_aligned(m, address, _MAP_ALIGNMENT, "a tensor map")

    def field(offset: int, size: int) -> Poly:
        at, type = pointers.offset_by(m, address, offset, []), IntType(8 * size, size, size)
        return read_bits(m, accesses.load_integer(m, at, type, 1), 8 * size, False).actual

    if not m.path.proves(equal(field(109, 1), 1)):
        m.give_up("a tensor map that is not a plain tiled one")
    message = f"a copy of rank {rank} is given a tensor map of another rank"
    m.oblige(Kind.ASSERTION, equal(field(108, 1), rank), lambda _: Fault(message))
    return TensorMap(
        accesses.load(m, address, PointerType(), 1),
        [field(16 + 8 * axis, 8) for axis in range(rank)],
        [field(56 + 8 * axis, 8) for axis in range(rank)],
        [field(96 + 2 * axis, 2) for axis in range(rank)],
    )


def copy_tile(m: Machine, tensor: TensorMap, corner: Sequence[Poly], tile: Value, operation: str) -> None:
    """Load, store or reduce a box. All of the tile is accessed, and those elements that the tensor has."""
    size = tensor.strides[0]
    if size.value is None:
        m.give_up("a tensor map whose type is no constant")
    require_aligned(m, tile, _TILE_ALIGNMENT, "the tile of a tensor copy")
    message = "a tensor copy starts at a coordinate that is no multiple of 16 bytes"
    m.oblige(Kind.MISALIGNED, equal(modulo(corner[0] * size, _CHUNK), 0), lambda _: Fault(message))
    tile_bytes, element = prod(tensor.box, start=size), IntType(8 * size.offset, size.offset, 1)
    if operation != "load":
        is_natural = all_of(less(-1, each) for each in corner)
        m.oblige(
            Kind.ASSERTION, is_natural, lambda _: Fault("a tensor store starts at a negative coordinate")
        )
        spans.read_span(m, tile, tile_bytes, is_sure=False)

    # A store can write on to the end of a row's last chunk.
    may_spill = operation != "load" and not m.path.proves(equal(modulo(tensor.lengths[0] * size, _CHUNK), 0))

    def exists(lanes: Sequence[Poly]) -> Formula:
        return all_of(within(0, a + b, n - 1) for a, b, n in zip(corner, lanes, tensor.lengths, strict=True))

    def access(lanes: Sequence[Poly]) -> None:
        offset = total((a + b) * step for a, b, step in zip(corner, lanes, tensor.strides, strict=True))
        at = _moved(m, tensor.base, offset)
        if may_spill:
            chunk = _moved(m, at, -modulo(lanes[0] * size, _CHUNK))
            pointers.through(m, chunk, lambda each: _locate_chunk(m, each), VoidType())
        if operation == "load":
            spans.read_span(m, at, size, is_sure=False)
        elif operation == "store":
            accesses.store(m, at, COPIED, element, 1)
        else:
            accesses.atomic(m, at, element, "other", None, lambda _: COPIED)

    _for_each(m, tensor.box, access, exists)
    if operation == "load":
        write_copied(m, tile, tile_bytes)


def _locate_chunk(m: Machine, chunk: Pointer) -> None:
    locate(m, chunk, _CHUNK, 1, True)


def write_copied(m: Machine, to: Value, size: Poly) -> None:
    pointers.through(m, to, lambda each: spans.write_span(m, each, size, 1, COPIED), VoidType())


def read_matrix(m: Machine, descriptor: Int | int, rows: int, is_transposed: bool) -> None:
    """Read an operand of `wgmma`, which has 32 bytes along k. One that is transposed has 16-bit elements."""
    bits = without_remainders(m.path.settled(as_int(descriptor, 64).term), _FIELD)
    leading, stride = ((bits.offset >> at) % _FIELD * _CHUNK for at in (16, 32))
    span = _SWIZZLE_SPANS[bits.offset >> 62 & 3]
    start = (bits - bits.offset + bits.offset % _FIELD) * _CHUNK
    matrix = pointer(m, number(64, start, SIGNED))
    has_fixed_fields = all(abs(each) < _FIELD for monomial, each in bits.terms.items() if monomial)
    if not has_fixed_fields or not isinstance(matrix, Pointer) or matrix.region.storage is not Storage.SHARED:
        m.give_up("a matrix descriptor that is not tracked")
    groups = rows // _MATRIX_ROWS
    if span == _CHUNK:
        axes = [(groups, stride), (2, leading)]
    elif is_transposed:
        axes = [(-(-2 * rows // span), leading), (2, stride)]
    else:
        axes = [(groups, stride)]

    def access(lanes: Sequence[Poly]) -> None:
        offset = total(lane * step for lane, (_, step) in zip(lanes, axes, strict=True)) - modulo(start, span)
        spans.read_span(m, _moved(m, matrix, offset), constant(_MATRIX_ROWS * span), is_sure=False)

    _for_each(m, [constant(count) for count, _ in axes], access)


def _moved(m: Machine, base: Value, offset: Poly) -> Value:
    return pointers.offset_by(m, base, 0, [(Int(64, offset, offset, SIGNED), 1)])


def _for_each(
    m: Machine,
    extents: Sequence[Poly],
    access: Callable[[Sequence[Poly]], None],
    where: Callable[[Sequence[Poly]], Formula] = lambda _: TRUE,
) -> None:
    """Access an arbitrary point of a box, as a launch runs an arbitrary thread."""
    if m.concrete_memory:
        m.give_up("an access to a whole tile")
    level, before = new_level(), m.state
    lanes = [Variable("lane", (0, m.path.range(each - ONE)[1]), level) for each in reversed(extents)][::-1]
    places = [each.poly for each in lanes]
    path = before.path.branch(all_of(map(less, places, extents))).branch(where(places))
    if path.is_impossible:
        return
    with ExitStack() as stack:
        for lane in lanes:
            stack.enter_context(m.iterating(lane))
        stack.enter_context(suppress(DeadEnd))  # every point faults, which has been recorded
        m.state = before.fork(path)
        access(places)
    m.state = before
