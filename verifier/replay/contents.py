"""What a buffer holds at the start: the witness's values, and elsewhere some that the spec allows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from verifier.frontend.c_types import CType, float_type_of
from verifier.replay.native.unit import Unrunnable
from verifier.replay.subject import integer_range
from verifier.spec import Buffer, Expression, evaluate
from verifier.spec.fold import as_name, is_condition, subtrees
from verifier.spec.names import COLUMN
from verifier.trace.float_bits import bits_of_float
from verifier.trace.running_sums import shared_out

# Ones keep data from dividing by zero. A large buffer stays zero, so that it takes no memory.
_FLOAT_ONES = {4: 0x3F800000, 8: 0x3FF0000000000000}
_MOST_BYTES_OF_ONES = 2**16
_MOST_RUNS = 2**13
_WHOLE_FLOATS = range(-(2**24), 2**24)
_MOST_UNIQUE = 2**16  # elements, each of which takes a line of its case


@dataclass(frozen=True)
class ByteRun:
    offset: int
    count: int
    width: int
    value: int


def initial_contents(
    buffer: Buffer,
    element: CType,
    size: int,
    names: Mapping[str, int],
    given: Mapping[int, int],
    filled: int | None = None,
    columns: int | None = None,
) -> list[ByteRun]:
    """Return what to write over zeros, in order. `given` maps byte offsets to integers.

    `columns` is the last dimension, if `values` speaks of a column.
    """
    runs = []
    if element.kind == "float" and element.size in _FLOAT_ONES and size <= _MOST_BYTES_OF_ONES:
        runs = [ByteRun(0, size // element.size, element.size, _FLOAT_ONES[element.size])]
    scalar = _scalar_at(element, 0)
    real = float_type_of(element) if buffer.values else None
    if buffer.values and (real or columns):
        runs = _by_column(buffer.values, element, size // element.size, names, columns)
    elif scalar is not None and size >= scalar.size:
        width, count = scalar.size, size // scalar.size
        known = _whole_elements(given, scalar) if element is scalar else dict(given)
        for offset, end in ((0, buffer.first), ((count - 1) * width, buffer.last)):
            if end is not None:
                with suppress(ZeroDivisionError):
                    known.setdefault(offset, evaluate(end, names))
        if filled is not None:
            runs = [ByteRun(0, count, width, filled)]
        elif buffer.sum:
            left = evaluate(buffer.sum, names) - sum(known.values())
            free = (each for each in range(0, size, width) if each not in known)
            known |= shared_out(left, free, integer_range(scalar)[-1])
        elif buffer.unique and count <= _MOST_UNIQUE:
            runs = _all_different(buffer, scalar, names, known, count)
        elif buffer.sorted and known:
            steps = (
                _in_short_steps(known, width, evaluate(buffer.longest, names)) if buffer.longest else known
            )
            runs = _staircase(steps, width, count)
        elif buffer.values is not None:
            runs = [
                ByteRun(0, count, width, _allowed_value(buffer.values, integer_range(scalar), names, known))
            ]
        given = known
    runs = [run for run in runs if run.value and run.count]
    for offset, value in given.items():
        scalar = element if real else _scalar_at(element, offset % max(element.size, 1))
        width = scalar.size if scalar else 4 if -(2**31) <= value < 2**32 else 8
        if 0 <= offset <= size - width:
            runs.append(ByteRun(offset, 1, width, value))
    return runs


def _by_column(
    values: Expression, element: CType, count: int, names: Mapping[str, int], columns: int | None
) -> list[ByteRun]:
    """An allowed value for each column. A small buffer of floats has ones where it may, as any other has."""
    width, period, real = element.size, columns or 1, float_type_of(element)
    if period > _MOST_RUNS:
        raise Unrunnable(f"'{values.text}' speaks of too many columns to fill at this size")
    usual = int(bool(real) and count * width <= _MOST_BYTES_OF_ONES)
    fitting = _WHOLE_FLOATS if real else integer_range(element)
    row = []
    for column in range(period):
        value = _allowed_value(values, fitting, {**names, COLUMN: column} if columns else names, {}, usual)
        row.append(bits_of_float(value, real) if real else value)
    common = max(row, key=row.count)
    others = [column for column, value in enumerate(row) if value != common]
    if len(others) * count // period > _MOST_RUNS:
        raise Unrunnable(f"'{values.text}' needs too many different elements to fill at this size")
    places = (start + column for start in range(0, count if others else 0, period) for column in others)
    return [
        ByteRun(0, count, width, common),
        *(ByteRun(at * width, 1, width, row[at % period]) for at in places),
    ]


def _whole_elements(given: Mapping[int, int], element: CType) -> dict[int, int]:
    """A witness gives an element byte by byte where the code reads it at another width."""
    width = element.size
    whole = {offset: value for offset, value in given.items() if offset % width == 0}
    for start in {offset - offset % width for offset in given if offset % width}:
        data = bytes(given.get(start + byte, 0) % 256 for byte in range(width))
        whole[start] = int.from_bytes(data, "little", signed=element.signed)
    return whole


def _scalar_at(type_: CType, offset: int) -> CType | None:
    """The integer that lies at an offset within a type."""
    if type_.kind == "array" and type_.element and type_.element.size:
        return _scalar_at(type_.element, offset % type_.element.size)
    if type_.kind == "struct":
        holding = [field for field in type_.fields if 0 <= offset - field.offset < field.type.size]
        return _scalar_at(holding[0].type, offset - holding[0].offset) if holding else None
    return type_ if type_.kind in ("int", "bool", "enum") and type_.size <= 8 else None


def _staircase(known: Mapping[int, int], width: int, count: int) -> list[ByteRun]:
    """Each known value repeats up to the next, and the first also back to the start."""
    offsets = sorted(known)
    starts, ends = [0, *offsets[1:]], [*offsets[1:], count * width]
    steps = zip(starts, ends, offsets, strict=True)
    return [ByteRun(start, (end - start) // width, width, known[offset]) for start, end, offset in steps]


def _in_short_steps(known: Mapping[int, int], width: int, longest: int) -> dict[int, int]:
    """With the elements that lead from each known value up to the next."""
    steps = dict(known)
    for (start, low), (_, high) in pairwise(sorted(known.items())):
        values = range(low + longest, high, longest) if longest > 0 else range(0)
        if len(steps) + len(values) > _MOST_RUNS:
            raise Unrunnable("a table of offsets needs too many different elements to fill at this size")
        steps |= {start + number * width: value for number, value in enumerate(values, 1)}
    return steps


def _all_different(
    buffer: Buffer, type_: CType, names: Mapping[str, int], known: Mapping[int, int], count: int
) -> list[ByteRun]:
    """The allowed values in rising order, around those that are known."""
    first, taken = (
        _allowed_value(buffer.values, integer_range(type_), names, {}) if buffer.values else 0,
        set(known.values()),
    )
    candidates = (each for each in range(first, first + 4 * count) if each not in taken)
    free = (
        each for each in candidates if not buffer.values or evaluate(buffer.values, {**names, "value": each})
    )
    offsets = (each for each in range(0, count * type_.size, type_.size) if each not in known)
    return [ByteRun(offset, 1, type_.size, next(free, first)) for offset in offsets]


def _allowed_value(
    values: Expression, fitting: range, names: Mapping[str, int], known: Mapping[int, int], usual: int = 0
) -> int:
    """Try the usual value, then the values next to each quantity that the condition mentions."""
    bounds = {0, *known.values()}
    for node in subtrees(values.tree):
        if not is_condition(node) and as_name(node) in (None, *names):
            with suppress(ZeroDivisionError):
                bounds.add(evaluate(replace(values, tree=node), {**names, "value": 0}))
    for value in sorted(
        {bound + step for bound in bounds for step in range(-2, 3)}, key=lambda v: (v != usual, abs(v), -v)
    ):
        with suppress(ZeroDivisionError):
            if value in fitting and evaluate(values, {**names, "value": value}):
                return value
    raise Unrunnable(f"no value was found for which '{values.text}' holds at this size")
