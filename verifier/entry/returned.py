"""Finds the tensors that an entry has allocated among what it returns, alone or in a tuple or a list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from verifier.decide.path import PathCondition, branches
from verifier.entry.tensor_calls import dtype_numbers, element_types
from verifier.execute.machine import Machine
from verifier.execute.memory import pointers, taint
from verifier.frontend import CType
from verifier.terms.formulas import FALSE, TRUE, Formula, any_of, equal
from verifier.terms.polynomial import Poly, as_poly
from verifier.trace.regions import Region, Storage
from verifier.trace.values import Either, Int, Packed, Pointer, Value, as_int


class Allocated(NamedTuple):
    body: Region  # describes the tensor
    path: PathCondition
    layout: CType  # of the body
    is_copy: bool  # PyTorch has filled it, as in `contiguous()`


class Declarable(NamedTuple):
    """An allocation that a tensor of a spec can stand for."""

    number: int  # from 1
    elements: Poly
    dtype: str


class Returned(NamedTuple):
    data: Region
    declarable: Declarable | None  # None for a part of it, or if one unlike it has its number on some path
    condition: Formula = TRUE  # that the entry returns it, or its like
    may_be_scratch: bool = False  # some path makes it, and does not return it


def returned_in(m: Machine, result: Value, allocated: Sequence[Allocated]) -> list[Returned]:
    reached = list(dict.fromkeys(_regions_in(result)))
    for region in reached:
        cells = m.state.contents(region).cells.values() if region.storage is Storage.CELLS else ()
        inner = (each for _, value in cells for each in _regions_in(value))
        reached += [each for each in dict.fromkeys(inner) if each not in reached]

    def returned(tensor: Allocated, number: int) -> list[Returned]:
        data = (x for x in _regions_in(_field(m, tensor, "data")) if x in reached and not tensor.is_copy)
        is_whole = any(_shows_all(m, tensor._replace(body=each), tensor) for each in reached)
        if not is_whole:
            return [Returned(x, None) for x in data]
        made, conditions = (
            m.path.branch(branches(tensor.path.steps())),
            {x: _reaches(m, result, x) for x in data},
        )
        return [
            Returned(x, _declarable(m, number, tensor, x), condition, not made.proves(condition))
            for x, condition in conditions.items()
        ]

    found = list[Returned]()
    for number, each in enumerate(allocated, 1):
        own = returned(each, number)
        rivals = [
            returned(other, number) for other in allocated[number:] if own and not _precedes(each, other)
        ]
        is_steady = all(_precedes(other, each) for other in allocated[: number - 1]) and all(
            [x.declarable for x in rival] == [x.declarable for x in own] for rival in rivals
        )
        condition = any_of(x.condition for x in chain(own, *rivals))
        condition = TRUE if own and m.path.proves(condition) else condition
        found += (x._replace(condition=condition) if is_steady else Returned(x.data, None) for x in own)
    return found


def _reaches(m: Machine, result: Value, data: Region) -> Formula:
    """As `swapped` in `return swapped ? a : b`."""
    known: dict[Region | int, Formula] = {data: TRUE}

    def reached(value: Value) -> Formula:
        value = taint.plain(value)
        if isinstance(value, Pointer) and (region := value.region) not in known:
            known[region] = FALSE
            cells = m.state.contents(region).cells.values() if region.storage is Storage.CELLS else ()
            known[region] = any_of(reached(each) for _, each in cells)
        if isinstance(value, Either) and id(value) not in known:
            then, otherwise = reached(value.then), reached(value.otherwise)
            either = (value.condition & then) | (~value.condition & otherwise)
            known[id(value)] = then if then is otherwise else either
        if isinstance(value, Pointer | Either):
            return known[value.region if isinstance(value, Pointer) else id(value)]
        return any_of(map(reached, _parts(value)))

    return reached(result)


def _parts(value: Value) -> Sequence[Value]:
    if isinstance(value, Packed):
        return [piece for _, _, piece in value.pieces]
    return value if isinstance(value, tuple) else ()


def _shows_all(m: Machine, view: Allocated, tensor: Allocated) -> bool:
    """Whether it is the tensor, or a view with as many elements, as from `view_as` or `t`."""
    if view.body is tensor.body:
        return True
    if view.body.size != tensor.body.size or view.body.storage is not Storage.CELLS:
        return False
    if {*_regions_in(_field(m, view, "data"))} != {*_regions_in(_field(m, tensor, "data"))}:
        return False
    a, b = (_field(m, each, "shape", "count") for each in (view, tensor))
    if not isinstance(a, Int | int) or not isinstance(b, Int | int):
        return False
    return m.path.proves(equal(as_int(a, 64).term, as_int(b, 64).term))


def _precedes(first: Allocated, second: Allocated) -> bool:
    """Whether the first is made wherever the second is."""
    return first.path.leads_to(second.path)


def _declarable(m: Machine, number: int, tensor: Allocated, data: Region) -> Declarable | None:
    program, kind = m.environment.program, _field(m, tensor, "dtype")
    dtype = next((name for name, each in dtype_numbers(program).items() if each == kind), "")
    element = element_types(program)[dtype].element if dtype else None
    if element is None or data.size is None:
        return None
    count = m.path.settled(as_poly(data.size)).exact_quotient(as_poly(element.size))
    return None if count is None else Declarable(number, count, dtype)


def _field(m: Machine, tensor: Allocated, *names: str) -> Value:
    offset, type = 0, tensor.layout
    for name in names:
        member = next(each for each in type.fields if each.name == name)
        offset, type = offset + member.offset, member.type
    return m.state.contents(tensor.body).cells.get(offset, (0, None))[1]


def _regions_in(value: Value) -> Iterator[Region]:
    value = taint.plain(value)
    if isinstance(value, Pointer | Either):
        yield from (each.region for each in pointers.targets(value))
    for each in _parts(value):
        yield from _regions_in(each)
