"""Takes values apart into bytes, and gives bytes the type that they are loaded with."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.execute.memory import taint
from verifier.execute.numbers.choices import choose_bool, choose_int
from verifier.execute.numbers.wraps import overflows, read_bits
from verifier.ir.types import ArrayType, FloatType, IntType, PointerType, StructType, Type, VectorType
from verifier.terms.atoms import Variable, choose, divide, modulo, without_remainders
from verifier.terms.formulas import Choice, equal
from verifier.terms.polynomial import ZERO, constant
from verifier.terms.traversal import contained
from verifier.trace.float_bits import bits_of_float, float_of_bits, is_ieee
from verifier.trace.origins import Loaded
from verifier.trace.regions import NULL, Contents, Region, Storage
from verifier.trace.values import (
    UNDEFINED,
    Bool,
    Either,
    Float,
    Int,
    Loss,
    Packed,
    Pointer,
    Slice,
    Tainted,
    Untracked,
    Value,
    as_int,
    boolean,
    canonical,
    is_unbounded,
    number,
    union,
)

UNTRACKED = Region("a pointer that is not tracked", None, 1, Storage.FOREIGN, serial=-1)
_FLOAT_BITS = Untracked("the bits of a float")


def opaque_float(m: Machine, name: str) -> Float:
    return Float(name, "opaque", (), m.variables)


def members(type: Type) -> list[tuple[int, Type]]:
    if isinstance(type, StructType):
        return list(zip(type.offsets, type.fields, strict=True))
    assert isinstance(type, ArrayType | VectorType)
    return [(index * type.element.size, type.element) for index in range(type.count)]


def scalars(value: Value, type: Type, offset: int = 0) -> Iterator[tuple[int, int, Value]]:
    """The cells that a value of this type fills."""
    if isinstance(value, tuple):
        for item, (start, member) in zip(value, members(type), strict=True):
            yield from scalars(item, member, offset + start)
    elif isinstance(value, Tainted):
        for start, size, piece in scalars(value.value, type, offset):
            yield start, size, taint.tainted(piece, value.origin, value.is_copy)
    elif isinstance(value, Packed):
        yield from ((offset + start, size, piece) for start, size, piece in value.pieces)
    elif isinstance(value, float) and isinstance(type, FloatType):
        known = is_ieee(type.name)
        yield (
            offset,
            type.size,
            canonical(bits_of_float(value, type.name), 8 * type.size) if known else _FLOAT_BITS,
        )
    elif isinstance(value, Bool):
        yield offset, 1, _zero_or_one(value, 8)
    else:
        yield offset, type.size, value


def pack(pieces: list[tuple[int, int, Value]], size: int) -> Value:
    if len(pieces) == 1 and pieces[0][1] == size:
        return pieces[0][2]
    return Packed(tuple(pieces)) if pieces else UNDEFINED


def cut(m: Machine, value: Value, size: int, start: int, length: int) -> Value:
    if start == 0 and length == size:
        return value
    match value:
        case int():
            return canonical(value >> 8 * start, 8 * length) if value else 0
        case Untracked():
            return value
        case Tainted(whole, origin, is_copy):
            if isinstance(origin, Loaded) and origin.width.value == size:
                origin = Loaded(origin.access, origin.start + start, constant(length))
            return taint.tainted(cut(m, whole, size, start, length), origin, is_copy)
        case Packed(pieces, _):
            return pack(_window(m, iter(pieces), start, length), length)
        case Slice(fetch, first, variables):
            return Slice(fetch, first + start, variables)
        case Either(condition, a, b):
            return Either(condition, cut(m, a, size, start, length), cut(m, b, size, start, length))
        case Int(bits):
            is_number = start and not is_unbounded(value.term)  # then its unsigned value is worth a proof
            term = read_bits(m, value, bits, False).actual if is_number else value.term
            term = without_remainders(divide(term, 1 << 8 * start) if start else term, 1 << 8 * length)
            return number(8 * length, term, 0, losses=overflows(value.losses), raw=True)
        case Pointer() if size == 2 * length:  # as when it is put in a buffer resource
            half = cut(m, integer(m, value, 64), size, start, length)
            if isinstance(half, Int) and start == 0:
                m.memos.split_pointers[half.term] = value
            return half
    return _FLOAT_BITS if isinstance(value, Float) else Untracked("part of a pointer")


def _window(
    m: Machine, cells: Iterator[tuple[int, int, Value]], start: int, length: int
) -> list[tuple[int, int, Value]]:
    found = []
    for offset, size, value in cells:
        low, high = max(offset, start), min(offset + size, start + length)
        if low < high:
            piece = cut(m, value, size, low - offset, high - low)
            if isinstance(piece, Packed):
                found += [(low - start + inner, width, each) for inner, width, each in piece.pieces]
            else:
                found.append((low - start, high - low, piece))
    return found


def take(m: Machine, contents: Contents, offset: int, size: int) -> Value:
    cell = contents.cells.get(offset)
    if cell and cell[0] == size:
        return cell[1]
    return pack(_window(m, contents.overlapping(offset, size), offset, size), size)


def peek(m: Machine, contents: Contents, offset: int, size: int) -> Value:
    """The bytes without their origins, for a model that knows which of them hold something."""
    return taint.plain(take(m, contents, offset, size))


def place(m: Machine, contents: Contents, offset: int, size: int, value: Value) -> None:
    cell = contents.cells.get(offset)
    if cell is None or cell[0] != size:
        for start, width, old in list(contents.overlapping(offset, size)):
            del contents.cells[start]
            for low, high in ((start, offset), (offset + size, start + width)):
                if low < high:
                    contents.put(low, high - low, cut(m, old, width, low - start, high - low))
    if isinstance(value, Packed):
        contents.cells.pop(offset, None)
        for start, width, piece in value.pieces:
            contents.put(offset + start, width, piece)
    else:
        contents.put(offset, size, value)


def typed(m: Machine, value: Value, type: Type) -> Value:
    """Bytes as a value of the type. An integer that holds other things stays as it is, until `integer`."""
    if isinstance(type, IntType | FloatType | PointerType):
        if isinstance(value, Tainted):
            return taint.tainted(
                typed(m, value.value, type) if value.value is not UNDEFINED else _garbage(m, type),
                value.origin,
                value.is_copy,
            )
        if value is UNDEFINED and not isinstance(type, IntType):
            return taint.unset(m, _garbage(m, type))
        if isinstance(value, Packed) and not _keeps_pieces(value, type):
            value, origin = taint.split(value)
            if origin:
                return taint.tainted(typed(m, value, type), origin, is_copy=True)
    if isinstance(type, IntType):
        if isinstance(value, Slice):
            value = value.fetch(value.start, IntType(8 * type.size, type.size, type.size))
        if isinstance(value, int):
            return canonical(value, type.bits)
        holds_fields = isinstance(value, Packed) and not all(isinstance(p[2], int) for p in value.pieces)
        if holds_fields and type.size >= 8 and type.bits == 8 * type.size:
            return value
        if holds_fields or value is UNDEFINED or isinstance(value, Float | Pointer | Either):
            return value if type.size >= 8 or value is UNDEFINED else _sized(m, value, type)
        return scalar(m, value, type.bits)
    if isinstance(value, Slice) and isinstance(type, FloatType | PointerType):
        return value.fetch(value.start, type)
    if isinstance(type, PointerType):
        return pointer(m, value)
    if isinstance(type, FloatType):
        return _float(m, value, type)
    if isinstance(value, tuple):
        return value
    return tuple(typed(m, cut(m, value, type.size, start, each.size), each) for start, each in members(type))


def _garbage(m: Machine, type: IntType | FloatType | PointerType) -> Value:
    if isinstance(type, IntType):
        return UNDEFINED
    return opaque_float(m, type.name) if isinstance(type, FloatType) else Pointer(UNTRACKED)


def _keeps_pieces(value: Packed, type: Type) -> bool:
    """Whether the fields of a small struct stay apart in a register of this type."""
    return len(value.pieces) > 1 and isinstance(type, IntType | FloatType) and getattr(type, "bits", 0) != 1


def _sized(m: Machine, value: Value, type: IntType) -> Value:
    """Under 64 bits, a value that is not yet an integer carries its width, for a comparison to use."""
    if type.bits == 1:
        return truth(m, value)
    return Packed(value.pieces if isinstance(value, Packed) else ((0, type.size, value),), type.bits)


def _float(m: Machine, value: Value, type: FloatType) -> Value:
    if isinstance(value, float) or (isinstance(value, Float) and value.type == type.name):
        return value
    if isinstance(value, Packed) and len(value.pieces) == 1 and value.pieces[0][1] == type.size:
        return _float(m, value.pieces[0][2], type)
    if isinstance(value, Packed) and all(isinstance(piece, int) for _, _, piece in value.pieces):
        value = integer(m, value, 8 * type.size)
    if isinstance(value, int) and is_ieee(type.name):
        return float_of_bits(value, type.name)
    if isinstance(value, Slice):
        return value.fetch(value.start, type)
    if isinstance(value, Either) and _has_few_arms(value):
        a, b = _float(m, value.then, type), _float(m, value.otherwise, type)
        if isinstance(a, Float | float) and isinstance(b, Float | float):
            size = 1 + sum(arm.size for arm in (a, b) if isinstance(arm, Float))
            return Float(type.name, "choice", (a, b), m.variables, size, condition=value.condition)
    if isinstance(value, Packed) and len(value.pieces) > 1:
        return value  # two floats that travel as one double
    if isinstance(value, Int) and is_ieee(type.name):
        return Float(type.name, "input", (), m.variables, pattern=lambda: value.term)
    return opaque_float(m, type.name)


def _has_few_arms(value: Either) -> bool:
    """The arms of a conditional sum share their parts, so their number doubles with each term."""
    choices = [value]
    for each in choices:
        choices += [arm for arm in (each.then, each.otherwise) if isinstance(arm, Either)]
        if len(choices) > tuning.MAX_SLOTS:
            return False
    return True


def pointer(m: Machine, value: Value, seen: dict[int, Either] | None = None) -> Pointer | Either:
    if isinstance(value, Pointer):
        return value
    if isinstance(value, Tainted):
        return pointer(m, taint.used(m, value, "an address"))
    if isinstance(value, Either):
        seen = {} if seen is None else seen  # the arms of a long dispatch share their parts
        if id(value) not in seen:
            a, b = pointer(m, value.then, seen), pointer(m, value.otherwise, seen)
            is_same = a is value.then and b is value.otherwise
            seen[id(value)] = value if is_same else Either(value.condition, a, b)
        return seen[id(value)]
    if isinstance(value, Untracked | Float):
        return Pointer(UNTRACKED)
    if isinstance(value, Packed) and (whole := _rejoined(m, value)):
        return whole
    address = integer(m, value, 64)
    if isinstance(address, int):
        return Pointer(NULL, address)

    term = without_remainders(m.path.settled(address.term), 1 << 64)
    for atom in term.atoms():
        region = m.objects.addresses.get(atom)
        if region and term.terms.get((atom.id,)) == region.align:
            offset, ideal = term - region.address(), address.ideal - region.address()
            return Pointer(region, number(64, offset, 0, ideal if address.losses else None, address.losses))
    for atom in term.atoms() if not address.losses else ():
        if isinstance(atom, Choice) and not contained(atom).isdisjoint(m.objects.addresses):
            arms = (number(64, term.put(atom, each), 0) for each in (atom.then, atom.otherwise))
            return Either(atom.condition, *(pointer(m, each) for each in arms))
    added = (x for x in term.atoms() if isinstance(x, Variable) and term.terms.get((x.id,)) == 1)
    if len(bases := [each.name for each in added if each.range[1] >= 1 << 62]) == 1:
        m.caveats.cast_integers.update(bases)
    return Pointer(UNTRACKED)


def _rejoined(m: Machine, value: Packed) -> Pointer | None:
    """The pointer that these are the two halves of."""
    match value.pieces:
        case ((0, _, Int() as low), (4, _, Int() as high)) if whole := m.memos.split_pointers.get(low.term):
            upper = cut(m, whole, 8, 4, 4)
            return whole if isinstance(upper, Int) and upper.term is high.term else None
    return None


def as_integer(m: Machine, value: Value, bits: int) -> Int | int:
    """An operand as an integer. One that is an integer already keeps its own width."""
    return value if type(value) is int or type(value) is Int else integer(m, value, bits)


def integer(m: Machine, value: Value, bits: int) -> Int | int:
    """Any value as the integer that its bytes make."""
    found = scalar(m, value, bits)
    return _zero_or_one(found, bits) if isinstance(found, Bool) else found


def truth(m: Machine, value: Value) -> Bool | int:
    """Any value as an i1."""
    found = scalar(m, value, 1)
    if not isinstance(found, Int):
        return found
    return boolean(equal(modulo(found.term, 2), 1), equal(modulo(found.ideal, 2), 1), found.losses)


def _zero_or_one(value: Bool, bits: int) -> Int | int:
    return number(bits, choose(value.formula, 1, 0), 0, choose(value.ideal, 1, 0), value.losses)


def scalar(m: Machine, value: Value, bits: int) -> Int | Bool | int:
    """Any value as a register of this width holds it."""
    match value:
        case int() | Bool():
            return value
        case Tainted():
            return scalar(m, taint.used(m, value, "a number"), bits)
        case Int():
            if value.bits == bits:
                return value
            if bits == 1:
                return boolean(equal(value.term, 1), equal(value.ideal, 1), value.losses)
            return number(bits, value.term, 0, losses=overflows(value.losses), raw=True)
        case Pointer(region, offset):
            if region is NULL:
                return offset
            base, shift = region.address(), as_int(offset, 64)
            m.objects.addresses[region.base] = region
            return number(64, base + shift.term, 0, base + shift.ideal, shift.losses)
        case Either(condition, a, b):
            if bits == 1:
                return choose_bool(condition, truth(m, a), truth(m, b))
            return choose_int(condition, integer(m, a, bits), integer(m, b, bits), bits)
        case Slice(fetch, start):
            size = (bits + 7) // 8
            return scalar(m, fetch(start, IntType(8 * size, size, size)), bits)
        case Packed(pieces, _):
            return _joined(m, pieces, bits)
        case Float() if value.pattern:
            return number(bits, value.pattern(), 0, raw=True)
    reason = value.reason if isinstance(value, Untracked) else _FLOAT_BITS.reason
    is_data = not isinstance(value, Untracked) or value.is_data
    if bits == 1:
        return boolean(equal(m.unknown((0, 1), reason, is_data), 1))
    return number(bits, m.unknown((0, (1 << bits) - 1), reason, is_data), 0, raw=True)


def _joined(m: Machine, pieces: tuple[tuple[int, int, Value], ...], bits: int) -> Int | int:
    total, filled = ZERO, 0
    losses: tuple[Loss, ...] = ()
    for start, size, piece in (*pieces, ((bits + 7) // 8, 0, 0)):
        for offset, width, each in ((filled, start - filled, UNDEFINED), (start, size, piece)):
            if width > 0:
                part = integer(m, each, 8 * width)

                reading = read_bits(m, part, 8 * width, False)
                total, losses = total + reading.actual * (1 << 8 * offset), union(losses, reading.losses)
        filled = start + size
    return number(bits, total, 0, losses=losses, raw=True)


def width_of(value: Value) -> int | None:
    """In bits. None for a value that does not carry its width, such as a constant."""
    return value.bits if isinstance(value, Int | Packed) else 1 if isinstance(value, Bool) else None
