"""Loads, stores and copies, with the obligations on their addresses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import gcd

from verifier.execute.machine import DeadEnd, Machine, Restart
from verifier.execute.memory import taint
from verifier.execute.memory.buffers import check_stored, contents_at
from verifier.execute.memory.cells import UNTRACKED, pack, place, pointer, scalars, take, typed
from verifier.execute.memory.outputs import check_output
from verifier.execute.memory.spaces import check_space
from verifier.execute.memory.subscripts import check_subscripts, check_window
from verifier.execute.memory.views import check_in_view
from verifier.execute.merge import Edge, merge_bytes, merge_edges
from verifier.execute.numbers.sums import check_atomic_sum
from verifier.execute.numbers.wraps import Reading, Use, judge, read
from verifier.ir.types import FloatType, Type, VoidType
from verifier.results import FaultyAccess, Kind
from verifier.targets import WIDEST_ACCESS
from verifier.terms.atoms import common_multiple, modulo, recombine
from verifier.terms.formulas import FALSE, TRUE, Formula, at_most, equal, within
from verifier.terms.polynomial import ZERO, Poly, as_poly, level_of
from verifier.terms.traversal import Model
from verifier.trace.origins import Flow, Loaded, Origin
from verifier.trace.records import Access, Fault, OwnWrite, next_order
from verifier.trace.regions import NULL, Region, Space, Storage
from verifier.trace.values import (
    SIGNED,
    Either,
    Float,
    Int,
    Pointer,
    Untracked,
    Value,
    as_int,
    is_content,
    is_data,
    is_from_sizes,
    number,
    union,
)

_MAX_SLOTS = 64
_MAX_DATA_SLOTS = 4
_MAX_FILL = 4096


def offset_by(m: Machine, base: Value, step: int, indices: list[tuple[Int, int]]) -> Value:
    """A pointer moved by some bytes, and by each index times its stride."""
    if not isinstance(base, Pointer):
        base = pointer(m, base)
        if isinstance(base, Either):
            return Either(
                base.condition, *(offset_by(m, arm, step, indices) for arm in (base.then, base.otherwise))
            )
    if not indices and type(base.offset) is int:
        return Pointer(base.region, base.offset + step, window=base.window)
    start = as_int(base.offset, 64)
    actual, ideal, losses = start.term + step, start.ideal + step, start.losses
    for index, stride in indices:
        reading = read(m, index, index.bits, True)
        actual, ideal = actual.plus(reading.actual, stride), ideal.plus(reading.ideal, stride)
        losses = union(losses, reading.losses)
    if not losses and actual.value is not None:
        return Pointer(base.region, actual.value, window=base.window)
    actual = recombine(actual)
    return Pointer(
        base.region,
        Int(64, actual, recombine(ideal) if losses else actual, SIGNED, losses=losses),
        window=base.window,
    )


def targets(value: Pointer | Either) -> Iterator[Pointer]:
    if isinstance(value, Either):
        yield from targets(value.then)
        yield from targets(value.otherwise)
    elif isinstance(value, Pointer):
        yield value


def by_cases(m: Machine, condition: Formula, cases: tuple[Callable[[], Value], ...], type: Type) -> Value:
    """Do one thing where the condition holds and another where it does not, then join."""
    for side, case in zip((condition, ~condition), cases, strict=True):
        if m.path.proves(side):
            return case()
    start, edges = m.state, list[Edge]()
    for side, case in zip((condition, ~condition), cases, strict=True):
        m.state = start.fork(start.path.branch(side))
        try:
            value = case()
            edges.append((m.state, [value]))
        except DeadEnd:
            pass
    if not edges:
        raise DeadEnd
    m.state, (value,) = merge_edges(m, edges, [type])
    return value


def through(m: Machine, address: Value, act: Callable[[Pointer], Value], type: Type) -> Value:
    """Act on each object that a pointer may point into."""
    if not isinstance(address, Pointer):
        address = pointer(m, taint.used(m, address, Use.ADDRESS))
    if isinstance(address, Pointer):
        return act(address)
    cases = (lambda: through(m, address.then, act, type), lambda: through(m, address.otherwise, act, type))
    return by_cases(m, address.condition, cases, type)


def load(m: Machine, address: Value, type: Type, align: int) -> Value:
    """A load by a model, which uses the value."""
    return taint.used(m, move(m, address, type, align), "an argument")


def move(m: Machine, address: Value, type: Type, align: int) -> Value:
    """A load that keeps the value's origins."""
    if isinstance(address, Pointer):
        return typed(m, read_bytes(m, address, type.size, align, type), type)
    return through(m, address, lambda each: move(m, each, type, align), type)


def store(m: Machine, address: Value, value: Value, type: Type, align: int) -> None:
    if isinstance(value, Int | int | Pointer | Float):
        cell = value
    else:
        cell = pack(list(scalars(value, type)), type.size)
    is_float = isinstance(getattr(type, "element", type), FloatType)
    through(m, address, lambda each: write_bytes(m, each, type.size, align, cell, is_float), VoidType())


def read_bytes(m: Machine, address: Pointer, size: int, align: int, type: Type | None = None) -> Value:
    if address.region.storage is Storage.CODE and address.region.initial and address.offset == 0:
        return take(m, address.region.initial(), 0, size)
    region, offset = address.region, locate(m, address, size, align, False)
    if region.storage is not Storage.CELLS:
        reading = record_access(m, region, False, as_poly(offset), as_poly(size))
        if m.caveats.skipped:
            return Untracked("what a kernel that was not checked left")
        return taint.tainted(contents_at(m, reading), _loaded(m, reading), is_copy=True)
    contents = m.state.contents(region)
    if isinstance(offset, int):
        return _from_cells(m, region, offset, size, take(m, contents, offset, size))
    slots = _slots(m, region, offset, size, align)
    if not isinstance(getattr(type, "element", type), FloatType):
        m.log.blurs.append(m.site())
    if slots is None or not slots:
        value = taint.tainted(_any_element(m, region, offset, size), _blur(m, region))
        return _from_cells(m, region, offset, size, value)
    value = take(m, contents, slots[-1], size)
    for slot in reversed(slots[:-1]):
        value = merge_bytes(m, at_most(offset, slot), take(m, contents, slot, size), value, size, region)
    return _from_cells(m, region, offset, size, value)


def _loaded(m: Machine, reading: Access) -> Origin | None:
    """While every thread is run, the contents themselves show what was written."""
    return (
        Loaded(reading, 0, reading.width)
        if reading.region.starts_unwritten and not m.concrete_memory
        else None
    )


def _from_cells(m: Machine, region: Region, offset: Poly | int, size: Poly | int, value: Value) -> Value:
    """Once an object's cells no longer show which are written, each load must find its store."""
    if not region.is_blurred:
        return value
    value, stored = taint.split(value)
    reading = Access(region, False, as_poly(offset), as_poly(size), m.path, m.site(), m.dispatch, m.variables)
    value = taint.tainted(value, Loaded(reading, 0, reading.width), is_copy=True)
    return taint.tainted(value, stored and Flow(((TRUE, stored),), supersedes=region), is_copy=True)


def _blur(m: Machine, region: Region) -> Origin | None:
    """Give up telling the object's cells apart, and return the origin that any of them may have."""
    contents = m.state.contents(region)
    origin = taint.joined(taint.split(value)[1] for _, value in contents.cells.values())
    is_full = region.size == sum(width for width, _ in contents.cells.values())
    region.is_blurred |= (
        region.starts_unwritten and not m.concrete_memory and (origin is not None or not is_full)
    )
    return origin and Flow(((TRUE, origin),), is_exact=False)


def _any_element(m: Machine, region: Region, offset: Poly, size: int) -> Value:
    """An element of an object that is too large to pick among. A table of constants still bounds it."""
    cells, name = m.state.contents(region).cells, f"an element of {region.name}"
    cells = {start: (width, taint.plain(value)) for start, (width, value) in cells.items()}
    values = [value for _, value in cells.values()]
    of_data = is_content(offset) or not all(map(is_from_sizes, values))
    is_table = all(type(value) is int and (width == size or not value) for width, value in cells.values())
    if values and is_table and size <= 8 and common_multiple(offset) % size == 0:
        return number(8 * size, m.unknown((min(values), max(values)), name, of_data), 0, raw=True)
    return Untracked(name, of_data)


def write_bytes(
    m: Machine, address: Pointer, size: int, align: int, value: Value, is_float: bool = False
) -> None:
    region, offset = address.region, locate(m, address, size, align, True)
    if region.storage is not Storage.CELLS:
        value = check_output(m, region, value, size)
        check_stored(m, record_access(m, region, True, as_poly(offset), as_poly(size), value), value, size)
        return
    _note_write(m, region, offset, size)
    contents = m.state.writable(region)
    if isinstance(offset, int):
        place(m, contents, offset, size, value)
        return
    slots = None if is_float else _slots(m, region, offset, size, align)
    if not is_float:
        m.log.blurs.append(m.site())
    is_long = slots is None or len(slots) > _MAX_DATA_SLOTS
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


def _is_own_array(m: Machine, region: Region) -> bool:
    is_local = bool(m.dispatch and region.serial >= m.dispatch.first_local and region.key)
    return is_local and region.initial is None and region.key not in m.environment.changing


def _note_write(m: Machine, region: Region, offset: Poly | int, size: Poly | int) -> None:
    """If other threads see this store, the next run must not track the object's cells."""
    if m.look_ahead_level is None and not m.concrete_memory:
        m.log.own_writes.append(OwnWrite(region, offset, size, m.path, m.variables, next_order()))
    if m.dispatch and region.serial < m.dispatch.first_local and region is not NULL:
        m.environment.changing.add(region.key)


def _slots(m: Machine, region: Region, offset: Poly, size: int, align: int) -> range | None:
    """Where an access at a symbolic offset can start, unless there are too many places."""
    low, high = m.path.range(offset)
    stride = offset.content()
    first = offset.offset % stride
    if stride % align and region.align % align == 0:
        stride, first = align, 0
    low = max(low, 0)
    if isinstance(region.size, int):
        high = min(high, region.size - size)
    low += (first - low) % stride
    return range(low, high + 1, stride) if (high - low) // stride < _MAX_SLOTS else None


def forget(
    m: Machine,
    region: Region,
    offset: Poly,
    size: Poly,
    stores_sizes: bool = False,
    origin: Origin | None = None,
) -> None:
    low, high = max(m.path.range(offset)[0], 0), m.path.range(offset + size)[1]
    if region.size is not None:
        high = min(high, as_poly(region.size).range[1])
    if low < high:
        contents = m.state.writable(region)
        of_data = not (stores_sizes and is_from_sizes(take(m, contents, low, high - low)))
        origin = taint.joined((_blur(m, region), origin and Flow(((TRUE, origin),), is_exact=False)))
        place(
            m,
            contents,
            low,
            high - low,
            taint.tainted(Untracked(f"an element of {region.name}", of_data), origin),
        )


def record_access(
    m: Machine, region: Region, is_write: bool, offset: Poly, width: Poly, value: Value = None
) -> Access:
    record = Access(region, is_write, offset, width, m.path, m.site(), m.dispatch, m.variables, value)
    m.log.accesses.append(record)
    if is_write and m.look_ahead_level is None:
        m.objects.written.add(region)
    return record


def locate(m: Machine, address: Pointer, size: Poly | int, align: int, is_write: bool) -> Poly | int:
    """Oblige an access to lie in its object and to be aligned, and return its offset."""
    region, offset = address.region, address.offset
    if address.subscripts:
        check_subscripts(m, address, is_write)
    if address.window:
        check_window(m, address, as_poly(size), is_write)
    if region.space is (Space.HOST if m.dispatch else Space.DEVICE):
        check_space(m, region, as_poly(size), is_write)
    freed = m.state.contents(region).freed
    if (
        type(offset) is int
        and type(size) is int
        and type(region.size) is int
        and freed is FALSE
        and 0 <= offset <= region.size - size
        and region.storage is Storage.CELLS
        and (not m.dispatch or gcd(offset, region.align) % align == 0)
    ):
        return offset
    if region is UNTRACKED:
        m.unsupported("an access through a pointer that is not tracked")
    index = as_int(offset, 64)
    actual = m.path.settled(index.term)
    losses = tuple(loss for loss in index.losses if not m.path.proves(loss.fine))
    reading = Reading(actual, m.path.settled(index.ideal) if losses else actual, losses)
    _check_bounds(m, region, reading, as_poly(size), is_write, freed)
    settled = judge(m, reading, Use.ADDRESS)
    if is_write and region.elements and region.elements.view:
        check_in_view(m, region, settled, as_poly(size))
    if align > 1 and m.dispatch and region.storage is not Storage.FOREIGN:
        _check_alignment(m, region, settled, as_poly(size), align, is_write)
    return settled if settled.value is None else settled.value


def _access(model: Model, region: Region, offset: Poly, size: Poly, is_write: bool) -> FaultyAccess:
    name = region.key if region.storage is Storage.BUFFER else region.name
    extent = model.value(as_poly(region.size or 0))
    return FaultyAccess(name, "write" if is_write else "read", model.value(offset), model.value(size), extent)


def _check_bounds(
    m: Machine, region: Region, offset: Reading, size: Poly, is_write: bool, freed: Formula
) -> None:
    if region.size is None:
        if region is not UNTRACKED:
            m.caveats.unsized[region.name] = None
        return
    extent = m.path.settled(as_poly(region.size))
    inside = [within(0, each, extent - size) & ~freed for each in (offset.ideal, offset.actual)]
    if size.value is None:
        inside = [each | equal(size, 0) for each in inside]

    def explain(model: Model) -> Fault:
        access = _access(model, region, offset.actual, size, is_write)
        verb = f"a {access.mode} of {access.width} byte{'s' * (access.width != 1)}"
        if region is NULL or model.holds(freed):
            return Fault(
                f"{verb} through a null pointer"
                if region is NULL
                else f"{verb} after {region.name} is freed",
                access=access,
            )
        step = region.elements.size if region.elements else access.width
        if step > 1 and not access.offset % step and not access.buffer_bytes % step:
            where = (
                f"element {access.offset // step} of {region.name}, which has {access.buffer_bytes // step}"
            )
        else:
            where = f"byte {access.offset} of {region.name}, which has {access.buffer_bytes}"
        return Fault(f"{verb} at {where}", access=access)

    if offset.losses:  # an address that is wrong only because it wrapped is the wrap's fault
        m.oblige(Kind.OUT_OF_BOUNDS, inside[0] | inside[1], explain, easier=inside[0])
    else:
        m.oblige(Kind.OUT_OF_BOUNDS, inside[0], explain)


def _check_alignment(
    m: Machine, region: Region, offset: Poly, size: Poly, align: int, is_write: bool
) -> None:
    if region.storage is Storage.SHARED:  # no instruction needs more, whatever a type or a manual asks for
        align = min(align, WIDEST_ACCESS)
    is_base_fit = region.align % align == 0 or (region.is_aligned_on_demand and align <= WIDEST_ACCESS)
    address = offset if is_base_fit else offset + region.address()
    goal = equal(modulo(address, align), 0)
    if goal is TRUE and region.storage is Storage.CELLS:
        return

    def explain(model: Model) -> Fault:
        access = _access(model, region, offset, size, is_write)
        base = "" if address is offset else f", whose base is aligned only to {region.align}"
        needs = f"a {access.mode} that needs {align}-byte alignment"
        return Fault(f"{needs} at byte {access.offset} of {region.name}{base}", access=access)

    m.oblige(Kind.MISALIGNED, goal | equal(size, 0), explain)


def copy(m: Machine, to: Value, source: Value, size: Poly, alignments: tuple[int, int] = (1, 1)) -> None:
    if size is ZERO:
        return

    def between(target: Pointer, origin: Pointer) -> None:
        if size.value is not None:
            write_bytes(
                m, target, size.value, alignments[0], read_bytes(m, origin, size.value, alignments[1])
            )
            return
        copied = Untracked(f"a copy of {origin.region.name}")
        written = _span_origin(m, origin, size, alignments[1])
        write_span(m, target, size, alignments[0], taint.tainted(copied, written, is_copy=True))

    through(
        m,
        to,
        lambda target: through(m, source, lambda origin: between(target, origin), VoidType()),
        VoidType(),
    )


def fill(m: Machine, to: Value, byte: Value, size: Poly, align: int = 1) -> None:
    def into(target: Pointer) -> None:
        if size.value is not None and (byte == 0 or (isinstance(byte, int) and size.value <= _MAX_FILL)):
            pattern = int.from_bytes(bytes([byte & 0xFF]) * size.value, "little", signed=True) if byte else 0
            write_bytes(m, target, size.value, align, pattern)
        else:
            write_span(m, target, size, align, byte if byte in (0, -1) else Untracked("bytes that were set"))

    if size is not ZERO:
        through(m, to, into, VoidType())


def read_span(m: Machine, source: Value, size: Poly, align: int = 1, is_sure: bool = True) -> None:
    """Read bytes whose values are not needed. `is_sure` is as in a Sink."""

    def at(start: Pointer) -> None:
        origin = _span_origin(m, start, size, align)
        if start.region.storage is not Storage.CELLS:
            taint.used(m, taint.tainted(0, origin), "an input", is_sure)

    through(m, source, at, VoidType())


def _span_origin(m: Machine, start: Pointer, size: Poly, align: int) -> Origin | None:
    region, offset = start.region, as_poly(locate(m, start, size, align, False))
    if region.storage is Storage.CELLS:
        return taint.split(_from_cells(m, region, offset, size, taint.tainted(0, _blur(m, region))))[1]
    reading = record_access(m, region, False, offset, size)
    if m.concrete_memory and region.starts_unwritten:
        return taint.split(contents_at(m, reading))[1]
    return None if m.caveats.skipped else _loaded(m, reading)


def write_span(m: Machine, target: Pointer, size: Poly, align: int, value: Value) -> None:
    region, offset = target.region, as_poly(locate(m, target, size, align, True))
    if region.storage is Storage.CELLS:
        _note_write(m, region, offset, size)
        forget(m, region, offset, size, origin=taint.split(value)[1])
    else:
        value = check_output(m, region, value, size.value)
        check_stored(m, record_access(m, region, True, offset, size, value), value, None)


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
        old = typed(m, taint.tainted(contents_at(m, reading), _loaded(m, reading), is_copy=True), type)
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
