"""Loads, stores and atomic operations."""

from __future__ import annotations

from collections.abc import Callable

from verifier.execute import tuning
from verifier.execute.machine import Machine, Restart
from verifier.execute.memory import taint
from verifier.execute.memory.arrays import any_element, blur, forget, from_cells, in_fragment, slots_at
from verifier.execute.memory.bounds import locate
from verifier.execute.memory.buffers import check_stored, contents_at
from verifier.execute.memory.cells import as_integer, pack, place, scalars, take, typed
from verifier.execute.memory.handovers.values import handed_over
from verifier.execute.memory.outputs import check_output
from verifier.execute.memory.pointers import through
from verifier.execute.merge import merge_bytes
from verifier.execute.numbers.sums import check_atomic_sum, check_stored_sum
from verifier.ir.types import FloatType, IntType, Type, VoidType
from verifier.terms.formulas import at_most, equal
from verifier.terms.polynomial import Poly, as_poly, level_of
from verifier.trace.origins import Loaded, Origin
from verifier.trace.records import Access, OwnWrite, next_order
from verifier.trace.regions import NULL, Region, Storage
from verifier.trace.values import Float, Int, Pointer, Untracked, Value, is_data, is_from_sizes


def load(m: Machine, address: Value, type: Type, align: int) -> Value:
    """A load by a model, which uses the value."""
    return taint.used(m, move(m, address, type, align), "an argument")


def load_integer(m: Machine, address: Value, type: IntType, align: int) -> Int | int:
    return as_integer(m, load(m, address, type, align), type.bits)


def move(m: Machine, address: Value, type: Type, align: int) -> Value:
    """A load that keeps the value's origins."""
    if isinstance(address, Pointer):
        return typed(m, read_bytes(m, address, type.size, align, type), type)
    return through(m, address, lambda each: move(m, each, type, align), type)


def cell_of(value: Value, type: Type) -> Value:
    """A register as bytes."""
    is_whole = isinstance(value, Int | int | Pointer | Float)
    return value if is_whole else pack(list(scalars(value, type)), type.size)


def store(m: Machine, address: Value, value: Value, type: Type, align: int) -> None:
    cell, is_float = cell_of(value, type), _holds_floats(type)
    through(m, address, lambda each: write_bytes(m, each, type.size, align, cell, is_float), VoidType())


def _holds_floats(type: Type | None) -> bool:
    return isinstance(getattr(type, "element", type), FloatType)


def read_bytes(m: Machine, address: Pointer, size: int, align: int, type: Type | None = None) -> Value:
    if address.region.storage is Storage.CODE and address.region.initial and address.offset == 0:
        return take(m, address.region.initial(), 0, size)
    region, offset = address.region, locate(m, address, size, align, False)
    if region.storage is not Storage.CELLS:
        return read_located(m, region, as_poly(offset), size, align, _holds_floats(type))
    contents = m.state.contents(region)
    if isinstance(offset, int):
        return from_cells(m, region, offset, size, take(m, contents, offset, size))
    slots, is_float = slots_at(m, region, offset, size, align), _holds_floats(type)
    if not is_float:
        m.log.blurs.append(m.site())
    if slots is None or not slots:
        value = taint.tainted(any_element(m, region, offset, size), blur(m, region))
        return from_cells(m, region, offset, size, value)
    is_fragment = is_float and 2 * len(slots) > tuning.MAX_FLOAT_NODES  # too many for a choice of floats
    if is_fragment and (value := in_fragment(m, region, offset, size, slots)):
        return from_cells(m, region, offset, size, value)
    value = take(m, contents, slots[-1], size)
    for slot in reversed(slots[:-1]):
        value = merge_bytes(m, at_most(offset, slot), take(m, contents, slot, size), value, size, region)
    return from_cells(m, region, offset, size, value)


def read_located(
    m: Machine, region: Region, offset: Poly, size: int, align: int = 1, is_float: bool = False
) -> Value:
    """Bytes of memory that threads share, which the caller has shown to lie in their object."""
    reading = record_access(m, region, False, offset, as_poly(size), align=align)
    if m.caveats.skipped:
        return Untracked("what a kernel that was not checked left")
    if not is_float and (stored := handed_over(m, reading)) is not None:
        return stored
    return taint.tainted(contents_at(m, reading), load_origin(m, reading), is_copy=True)


def load_origin(m: Machine, reading: Access) -> Origin | None:
    """The origin of what a load gives. None while every thread is run, since the contents then show it."""
    return (
        Loaded(reading, 0, reading.width)
        if reading.region.starts_unwritten and not m.concrete_memory
        else None
    )


def write_bytes(
    m: Machine, address: Pointer, size: int, align: int, value: Value, is_float: bool = False
) -> None:
    region, offset = address.region, locate(m, address, size, align, True)
    if region.storage is not Storage.CELLS:
        write_located(m, region, as_poly(offset), size, value, align)
        return
    note_own_write(m, region, offset, size)
    contents = m.state.writable(region)
    if isinstance(offset, int):
        place(m, contents, offset, size, value)
        return
    slots = None if is_float else slots_at(m, region, offset, size, align)
    if not is_float:
        m.log.blurs.append(m.site())
    is_long = slots is None or len(slots) > tuning.MAX_DATA_SLOTS
    if is_long and isinstance(value, Int) and is_data(offset) and _is_own_array(m, region):
        m.environment.changing.add(region.key)  # what its stores may leave says more than each cell's history
        raise Restart
    if slots is None:
        forget(m, region, offset, as_poly(size), is_from_sizes(value) and not is_float, taint.split(value)[1])
        return
    if m.look_ahead_level is not None and level_of(offset.top) >= m.look_ahead_level:
        m.objects.indexed_in_loops.add(region)
    for slot in slots:
        place(
            m,
            contents,
            slot,
            size,
            merge_bytes(m, equal(offset, slot), value, take(m, contents, slot, size), size, region),
        )


def write_located(m: Machine, region: Region, offset: Poly, size: int, value: Value, align: int = 1) -> None:
    """As `read_located`."""
    value = check_output(m, region, value, size)
    if isinstance(value, Int):
        check_stored_sum(m, region, offset, value)
    check_stored(m, record_access(m, region, True, offset, as_poly(size), value, align), value, size)


def _is_own_array(m: Machine, region: Region) -> bool:
    is_local = bool(m.dispatch and region.serial >= m.dispatch.first_local and region.key)
    return is_local and region.initial is None and region.key not in m.environment.changing


def note_own_write(m: Machine, region: Region, offset: Poly | int, size: Poly | int) -> None:
    """Record a store to tracked cells. If other threads see it, the next run must not track them."""
    if m.look_ahead_level is None and not m.concrete_memory:
        m.log.own_writes.append(OwnWrite(region, offset, size, m.path, m.variables, next_order()))
    if m.dispatch and region.serial < m.dispatch.first_local and region is not NULL:
        m.environment.changing.add(region.key)


def record_access(
    m: Machine, region: Region, is_write: bool, offset: Poly, width: Poly, value: Value = None, align: int = 1
) -> Access:
    record = Access(region, is_write, offset, width, m.path, m.site(), m.dispatch, m.variables, value)
    record.qualifier, record.align = m.qualifier, align
    m.log.accesses.append(record)
    if is_write and m.look_ahead_level is None:
        m.objects.written.add(region)
    return record


def atomic(
    m: Machine, address: Value, type: Type, operation: str, operand: Value, update: Callable[[Value], Value]
) -> Value:
    """Store `update(old)` and return the old value."""

    def at(target: Pointer) -> Value:
        if target.region.storage is Storage.CELLS:
            old = (move if operation == "xchg" else load)(m, target, type, type.size)
            store(m, target, update(old), type, type.size)
            return old
        offset, width = as_poly(locate(m, target, type.size, type.size, True)), as_poly(type.size)
        check_output(m, target.region, operand, type.size, is_operand=True)
        if operation == "add" and isinstance(operand, Int):
            check_atomic_sum(m, target.region, offset, operand)
        reading = record_access(m, target.region, False, offset, width)
        reading.atomic, reading.operand = operation, operand
        old = typed(m, taint.tainted(contents_at(m, reading), load_origin(m, reading), is_copy=True), type)
        kept, old = (
            old,
            taint.plain(old)
            if operation == "xchg"
            else taint.used(m, old, "the cell of an atomic operation"),
        )
        new = update(old)
        writing = record_access(m, target.region, True, offset, width, new)
        writing.atomic, writing.operand = operation, operand
        check_stored(m, writing, new, type.size)
        return kept if operation == "xchg" else old

    return through(m, address, at, type)
