"""Shows that a tile in shared memory or a local array is filled, by listing the bytes that are stored.

A store counts only if every test on the way to it is either decided by its own thread and counters, or is
the same for all accesses to the object and holds at the load.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import compress
from math import prod
from operator import or_

from verifier.checks import tuning
from verifier.decide.path import Iteration, PathCondition, branches
from verifier.decide.points import Box, box_of, grid_of
from verifier.terms import arena
from verifier.terms.formulas import Comparison, Formula, all_of, at_most, conjuncts, equal
from verifier.terms.polynomial import Atom, Poly, constant
from verifier.terms.traversal import Substitution, contained, is_input
from verifier.trace.records import Access
from verifier.trace.regions import Storage

_Bytes = int  # a set of offsets: 1 << 8 * offset for each


def is_tile_filled(load: Access, offset: Poly, width: Poly, stores: Sequence[Access]) -> bool:
    """In each first iteration of the outermost loop, and then in all later ones together."""
    box = box_of(load.path.scope, offset)
    if load.region.storage not in (Storage.SHARED, Storage.CELLS) or box is None or width.value is None:
        return False
    loop = next(iter(_loops(load)), None)
    whole = frozenset(atom for atom, ends in box if ends == load.path.scope.atom_range(atom.id))
    tests = all_of(test for test in conjuncts(branches(load.path.steps())) if _is_on(test, whole))
    filled = _union(_stored(each, load.path) for each in stores if _is_before(each, load, loop))
    wanted, path = _bytes_at(box, offset, width.value, tests), load.path
    if wanted is None or loop is None or not wanted & ~filled:
        return wanted is not None and not wanted & ~filled
    k, inside = loop.counter, [each for each in stores if loop in each.path.iterations()]
    if not inside or not _own(load).isdisjoint(contained(branches(loop.steps)) - {k}):
        return False
    for number in range(tuning.MAX_FIRST_ITERATIONS):
        here, rest = Substitution({k: constant(number)}), tuple(each for each in box if each[0] is not k)
        now, first = path.branch(equal(k.poly, number)), (each for each in inside if _is_first(each, load))
        early = _union(_stored(each, now, (k, number)) for each in first)
        needed = _bytes_at(rest, here.poly(offset), width.value, here.formula(tests))
        if needed is None or needed & ~(filled | early):
            return False
        path = path.branch(at_most(number + 1, k.poly)).given(load.path.went_round(loop, number))
        filled |= _union(_stored(each, path, (k, number)) for each in inside)
        if not wanted & ~filled:
            return True
    return False


def _union(sets: Iterator[_Bytes]) -> _Bytes:
    return reduce(or_, sets, 0)


def _is_before(store: Access, load: Access, loop: Iteration | None) -> bool:
    return store.order < load.order and loop not in store.path.iterations()


def _is_first(store: Access, load: Access) -> bool:
    """Whether all runs of the store come before the load, in an iteration of the one loop around both."""
    return store.order < load.order and len({*_loops(store)} & {*_loops(load)}) == 1


def _loops(access: Access) -> list[Iteration]:
    """Those around the access that its object outlives."""
    return [each for each in access.path.iterations() if each.counter.poly not in access.region.variables]


def _own(access: Access) -> frozenset[Atom]:
    """The variables in which the accesses to one object differ."""
    return frozenset(v.atom for v in access.variables if v.atom and v not in access.region.variables)


def _is_on(term: Formula | Poly, variables: frozenset[Atom]) -> bool:
    return all(atom in variables for atom in contained(term) if is_input(atom))


def _stored(store: Access, known: PathCondition, at: tuple[Atom, int] | None = None) -> _Bytes:
    found, premise = _surely_stored(store, at)
    return found if found and known.proves(premise) else 0


@arena.memoised
def _surely_stored(store: Access, at: tuple[Atom, int] | None) -> tuple[_Bytes, Formula]:
    """The bytes, and under which condition on the object's variables. `at` is an iteration that is run."""
    here, steps = Substitution({at[0]: constant(at[1])} if at else {}), store.path.steps()
    own, tests = _own(store) - {at[0]} if at else _own(store), conjuncts(here.formula(branches(steps)))
    local = all_of(test for test in tests if not own.isdisjoint(contained(test)))
    premise, offset = (
        all_of(test for test in tests if own.isdisjoint(contained(test))),
        here.poly(store.offset),
    )
    loops = (step.iteration for step in steps if step.iteration and step.iteration.counter in own)
    used = own & (contained(local) | contained(offset))
    box = tuple((atom, store.path.range(atom.poly)) for atom in sorted(used, key=hash))
    if (
        store.width.value is None
        or not (_is_on(local, own) and _is_on(offset, own))
        or not all(_counts_up(each, store) for each in loops)
        or prod(high - low + 1 for _, (low, high) in box) > tuning.MAX_ENUMERATED
    ):
        return 0, premise
    return _bytes_at(box, offset, store.width.value, local) or 0, premise


def _counts_up(loop: Iteration, store: Access) -> bool:
    """Whether a thread that meets the store's tests in an iteration has gone round in all before it."""
    tests, counter = conjuncts(branches(store.path.steps())), loop.counter
    for test in conjuncts(branches(loop.steps)):
        if test not in tests or not isinstance(test, Comparison) or test.relation != ">=":
            return False
        slope, degree, rest = test.poly.split(counter.id)
        if degree != 1 or slope.top or slope.offset > 0 or counter in contained(rest):
            return False
    return True


def _bytes_at(box: Box, offset: Poly, width: int, tests: Formula) -> _Bytes | None:
    """None if some are far outside any tile."""
    grid = grid_of(box)
    starts = set(compress(grid.values(offset), grid.truths(tests)))
    if min(starts, default=0) < 0 or max(starts, default=0) + width > tuning.MAX_TILE_BYTES:
        return None
    marks, ones = bytearray(max(starts, default=0) + width), b"\1" * width
    for start in starts:
        marks[start : start + width] = ones
    return int.from_bytes(marks, "little")
