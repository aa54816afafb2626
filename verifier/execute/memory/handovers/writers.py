"""Names the one thread whose store can reach the bytes of a load."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from verifier.terms import arena
from verifier.terms.atoms import Division, Variable, divide, modulo
from verifier.terms.formulas import at_most, less
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.terms.traversal import Substitution, atoms_in
from verifier.trace.records import Access


class Writer(NamedTuple):
    thread: Mapping[Atom, Poly]  # its indices
    iteration: Mapping[Atom, Poly]  # of the loops that are around the store alone
    start: int  # of the loaded bytes, in the store


class _Numbering(NamedTuple):
    """A store's offset as `base + stride * number`, where no two threads or iterations share a number."""

    base: Poly
    stride: int
    digits: tuple[Variable, ...]  # of the number, from the lowest
    radices: tuple[Poly, ...]  # of all but the highest
    variables: Mapping[Atom, Poly]  # the store's own, in those digits


def rivals(accesses: Sequence[Access], load: Access) -> Iterator[tuple[Access, Writer | None]]:
    """The stores that may reach the load's bytes, latest first. Each has its writer, if that is known."""
    for store in reversed(accesses):
        if store.is_write and store.region is load.region and store.may_overlap(load):
            writer = _writer(store, load)
            if writer is None or -load.width.offset < writer.start < store.width.offset:
                yield store, writer


def common_variables(a: Access, b: Access) -> int:
    """Within one launch they are the thread's, and the counters of the loops around both."""
    return len({*a.variables} & {*b.variables})


def _writer(store: Access, load: Access) -> Writer | None:
    if not store.dispatch or store.width.value is None:
        return None
    if not (numbering := _numbering(store, common_variables(store, load))):
        return None
    distance, stride, values = load.offset - numbering.base, numbering.stride, dict[Atom, Poly]()
    if numbering.digits:
        start = distance.offset % stride
        number = (distance - start).exact_quotient(constant(stride))
        if number is None or start + load.width.offset > stride:
            return None
        for digit, radix in zip(numbering.digits, numbering.radices, strict=False):
            values[digit], number = number - divide(number, radix) * radix, divide(number, radix)
        values[numbering.digits[-1]] = number
    elif distance.value is None:
        return None
    else:
        start = distance.value
    found = {each: Substitution(values).poly(term) for each, term in numbering.variables.items()}
    thread = {each: found.pop(each) for each in list(found) if each.poly in store.dispatch.variables}
    return Writer(thread, found, start)


@arena.memoised
def _numbering(store: Access, common: int) -> _Numbering | None:
    """As in `if (threadIdx.x == 0) s = v`, `s[warp][lane] = v`, or a loop that strides over the block."""
    dispatch, path = store.dispatch, store.path
    assert dispatch and dispatch.thread_index
    fixed = {*dispatch.host_variables, *store.region.variables}
    own = [x for x in (*dispatch.variables, *store.variables[common:]) if x not in fixed]
    variables, meanings = dict[Atom, Poly](), dict[Variable, Poly]()
    for atom in (each.atom for each in dict.fromkeys(own) if each.atom):
        variables[atom] = constant(0)
        for meaning, weight in _parts(atom.poly, store.offset):
            digit = constant(path.range(meaning)[0])
            if not path.proves(at_most(meaning, digit)):
                meanings[free := Variable("a digit", meaning.range, atom.level)] = meaning
                digit = free.poly
            variables[atom] += digit * weight
    base = Substitution(variables).poly(store.offset)
    strides = {each: base.split(each.id)[0] for each in meanings}
    base -= sum(each.poly * stride for each, stride in strides.items())
    varying = {*meanings, *(each.atom for each in store.variables if each not in fixed)}
    if not varying.isdisjoint(atoms_in([base, *strides.values()])):
        return None
    digits, radices = sorted(strides, key=lambda each: strides[each].range), []
    if any(each.range[1] <= 0 for each in strides.values()):
        return None
    for low, high in pairwise(digits):
        radix = strides[high].exact_quotient(strides[low])
        if radix is None or not path.proves(less(meanings[low], radix)):
            return None
        radices.append(radix)
    stride = strides[digits[0]].value if digits else store.width.value
    if stride is None or stride < store.width.offset:
        return None
    return _Numbering(base, stride, tuple(digits), tuple(radices), variables)


def _parts(index: Poly, offset: Poly) -> list[tuple[Poly, int]]:
    """An index by itself, or as a warp and a lane where the offset divides it. Each has its weight."""
    for atom in atoms_in([offset]):
        if isinstance(atom, Division) and atom.dividend is index and (size := atom.divisor.value):
            return [(divide(index, size), size), (modulo(index, size), 1)]
    return [(index, 1)]
