"""What is read from memory that many threads share, and what may be stored there."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from math import gcd

from verifier.execute.machine import Machine
from verifier.execute.memory import host_tables, pointer_tables
from verifier.execute.memory.cells import UNTRACKED, cut, integer, typed
from verifier.execute.numbers.wraps import read_bits
from verifier.ir.types import FloatType, IntType, Type
from verifier.results import Kind
from verifier.terms.atoms import FunctionSymbol, Nature, modulo
from verifier.terms.formulas import TRUE, equal
from verifier.terms.polynomial import Poly, constant
from verifier.terms.traversal import Model
from verifier.trace.axioms import Axiom
from verifier.trace.contents import is_aligned, is_multiple, promised, reader
from verifier.trace.float_bits import bits_of_float, is_ieee
from verifier.trace.records import Access, Fault
from verifier.trace.regions import Elements, Region, Storage
from verifier.trace.running_sums import count_at
from verifier.trace.values import Float, Packed, Pointer, Slice, Untracked, Value, limits, number

LIKELY_FLOATS = (1.0, 0.0, -1.0, 0.5, 2.0, 100.0, -100.0, 1e4, 1e10, -1e10)
_UNTYPED = Elements(1)


def likely_bits(name: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(bits_of_float(value, name) for value in LIKELY_FLOATS))


def contents_at(m: Machine, access: Access) -> Value:
    """The bytes that a read gives. They are fixed now, though given a type only when they are used."""
    is_first = holds_first_contents(m, access.region) and not access.atomic
    if is_first and access.region.elements and access.region.elements.pointee:
        return pointer_tables.entries_at(m, access)
    if m.concrete_memory:
        return m.concrete_memory.read(m, access)
    if (stored := host_tables.read_exactly(m, access)) is not None:
        return stored
    return Slice(partial(_fetch, m, access, is_first), 0, access.variables)


def holds_first_contents(m: Machine, region: Region) -> bool:
    """Whether it is still as the caller left it. If a store may come first, the run is done again."""
    is_changed = region.key in m.environment.changing or region in m.objects.written
    return region.storage is Storage.BUFFER and not is_changed


def _fetch(m: Machine, access: Access, is_first: bool, start: int, type: Type) -> Value:
    elements, offset = access.region.elements or _UNTYPED, access.offset + start
    if isinstance(type, FloatType):
        if not is_first or not is_ieee(type.name):
            return Float(type.name, "opaque", (), m.variables, loaded=(access, start))
        _assume_initial(m, access, start, type.size, likely_bits(type.name))
        source = partial(_first_value, m, access, offset, type.size, likely_bits(type.name))
        return Float(type.name, "input", (), m.variables, pattern=source, loaded=(access, start))
    if not isinstance(type, IntType):
        return Pointer(UNTRACKED)
    size = elements.size
    if elements.is_integer and type.size != size and (size > 1 or elements.allowed):
        element = IntType(8 * size, size, size)
        if type.size % size == 0:
            starts = range(0, type.size, size)
            return Packed(
                tuple((at, size, _fetch(m, access, is_first, start + at, element)) for at in starts)
            )
        within_element = modulo(offset, size).value
        if within_element is None or within_element + type.size > size:
            return typed(m, Untracked(f"part of an element of {access.region.name}"), type)
        whole = _fetch(m, access, is_first, start - within_element, element)
        return cut(m, whole, size, within_element, type.size)
    is_element = elements.is_integer and type.size == size
    if is_element and not is_aligned(access, size, start):
        return typed(m, Untracked(f"parts of two elements of {access.region.name}"), type)
    if is_first and is_element and elements.sums:
        m.log.first_reads.append(access)
        value, known = count_at(elements, offset)
        m.assume(Axiom.BUFFER_CONTENTS, known)
    elif is_first:
        value = _first_value(m, access, offset, type.size, ())
        _assume_initial(m, access, start, type.size, ())
    else:
        bounds = limits(type.bits, elements.signed or not is_element)
        function = FunctionSymbol(
            f"what {access.region.name} holds", bounds, Nature.APPROXIMATE, is_data=True
        )
        value = function(*access.variables)
        align = gcd(access.align, start)
        m.meanings.loads[function] = replace(access, offset=offset, width=constant(type.size), align=align)
    if is_element or not elements.is_integer:
        m.assume(Axiom.BUFFER_CONTENTS, promised(access.region, offset, value, is_first))
    for extreme in m.objects.extremes.get(access.region, ()) if is_first and is_element else ():
        m.assume(Axiom.EXTREME_ELEMENT, extreme.bounds(offset, value))
    return number(type.bits, value, 0, raw=not is_element)


def _first_value(m: Machine, access: Access, offset: Poly, width: int, likely: tuple[int, ...]) -> Poly:
    m.log.first_reads.append(access)
    return reader(access.region, width, likely)(offset)


def _assume_initial(m: Machine, access: Access, start: int, width: int, likely: tuple[int, ...]) -> None:
    elements, offset = access.region.elements, access.offset + start
    if elements and elements.initially and width == elements.size and is_aligned(access, width, start):
        fact = elements.initially(offset, reader(access.region, width, likely)(offset))
        if fact is not TRUE:
            m.log.first_reads.append(access)
            m.assume(Axiom.BUFFER_CONTENTS, fact)


def check_stored(m: Machine, access: Access, value: Value, size: int | None) -> None:
    """Oblige a store to keep its buffer's `values`, since loads rely on them."""
    if m.concrete_memory:
        m.concrete_memory.write(m, access, value)
    host_tables.note_store(m, access)
    elements = access.region.elements
    if elements is None or elements.allowed is None:
        return
    width, name = elements.size, access.region.name
    is_whole = is_aligned(access, width) and is_multiple(access, access.width, width)
    if not is_whole or ((size is None or size > 64 * width) and value != 0):
        m.unsupported(f"whether this store keeps the values that the spec gives {name}")
        return
    size = width if size is None or size > 64 * width else size
    for start in range(0, size, width):
        element = integer(m, cut(m, value, size, start, width), 8 * width)

        stored = read_bits(m, element, 8 * width, elements.signed).actual

        def explain(model: Model, stored: Poly = stored) -> Fault:
            return Fault(
                f"{model.value(stored)} is stored in {name}, which its 'values' do not allow", clause="values"
            )

        m.oblige(Kind.ASSERTION, equal(access.width, 0) | elements.allowed(stored), explain)
