"""Copies, fills, and accesses whose width may be symbolic."""

from __future__ import annotations

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.memory.accesses import (
    load_origin,
    note_own_write,
    read_bytes,
    record_access,
    write_bytes,
)
from verifier.execute.memory.arrays import blur, forget, from_cells
from verifier.execute.memory.bounds import locate
from verifier.execute.memory.buffers import check_stored, contents_at
from verifier.execute.memory.outputs import check_output
from verifier.execute.memory.pointers import through
from verifier.ir.types import VoidType
from verifier.terms.polynomial import ZERO, Poly, as_poly
from verifier.trace.origins import Origin
from verifier.trace.regions import Storage
from verifier.trace.values import Pointer, Untracked, Value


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

    def linked(target: Pointer, origin: Pointer) -> None:
        before = len(m.log.accesses)
        between(target, origin)
        if len(m.log.accesses) == before + 2:
            reading, writing = m.log.accesses[before:]
            writing.copy_of = reading

    through(
        m,
        to,
        lambda target: through(m, source, lambda origin: linked(target, origin), VoidType()),
        VoidType(),
    )


def fill(m: Machine, to: Value, byte: Value, size: Poly, align: int = 1) -> None:
    def into(target: Pointer) -> None:
        if (
            size.value is not None
            and isinstance(byte, int)
            and (byte == 0 or size.value <= tuning.MAX_EXACT_FILL)
        ):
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
        return taint.split(from_cells(m, region, offset, size, taint.tainted(0, blur(m, region))))[1]
    reading = record_access(m, region, False, offset, size)
    if m.concrete_memory and region.starts_unwritten:
        return taint.split(contents_at(m, reading))[1]
    if m.concrete_memory:
        m.concrete_memory.touch(m, reading)
    return None if m.caveats.skipped else load_origin(m, reading)


def write_span(m: Machine, target: Pointer, size: Poly, align: int, value: Value) -> None:
    region, offset = target.region, as_poly(locate(m, target, size, align, True))
    if region.storage is Storage.CELLS:
        note_own_write(m, region, offset, size)
        forget(m, region, offset, size, origin=taint.split(value)[1])
    else:
        value = check_output(m, region, value, size.value)
        check_stored(m, record_access(m, region, True, offset, size, value), value, None)
