"""Rolls the accesses of an unrolled loop into one again, with a lane variable for each level of the loop.

A rolled access stands for its members exactly: at each value of its lanes, its offset and its tests are
those of one member, which substitution shows. It has the facts only of the path that they share.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from verifier.checks import tuning
from verifier.decide.path import PathCondition
from verifier.terms import arena
from verifier.terms.atoms import Variable, new_level
from verifier.terms.formulas import Comparison, Connective, Formula, all_of, any_of, compare, conjuncts
from verifier.terms.polynomial import Poly, constant, level_of
from verifier.terms.traversal import Substitution
from verifier.trace.records import Access


class Rolled(NamedTuple):
    access: Access  # in the order of the first member, and with no value
    members: tuple[Access, ...]


class _Run(NamedTuple):
    offset: Poly
    tests: tuple[Formula, ...]
    lanes: tuple[Poly, ...]
    members: tuple[Access, ...]


@arena.memoised
def rolled(accesses: tuple[Access, ...]) -> list[Rolled]:
    """Each access is a member of one result."""
    groups: dict[object, list[Access]] = defaultdict(list)
    for each in accesses:
        kind = each.region, each.is_write, each.width, each.atomic
        loops = tuple(step for step in each.path.steps() if step.iteration)
        place = each.site.place  # without its function, since a template may unroll by calling itself
        groups[kind, place.file, place.line, place.column, each.dispatch, each.variables, loops].append(each)
    found = (each for group in groups.values() for each in _rolled_group(group))
    return sorted(found, key=lambda each: each.access.order)


def rolled_accesses(accesses: Sequence[Access]) -> list[Access]:
    return [each.access for each in rolled(tuple(accesses))]


def _rolled_group(group: list[Access]) -> Iterator[Rolled]:
    if len(group) < tuning.LEAST_ROLLED:
        yield from (Rolled(each, (each,)) for each in group)
        return
    shared = reduce(PathCondition.common_ancestor, (each.path for each in group))
    runs = [_Run(each.offset, _tests(each.path, shared), (), (each,)) for each in group]
    while len(longer := list(_joined(runs, new_level()))) < len(runs):
        runs = longer
    for offset, tests, lanes, members in runs:
        first, path = members[0], reduce(PathCondition.branch, tests, shared)
        whole = replace(first, offset=offset, path=path, variables=(*first.variables, *lanes), value=None)
        yield Rolled(whole if len(members) > 1 else first, members)


def _tests(path: PathCondition, shared: PathCondition) -> tuple[Formula, ...]:
    return tuple(part for step in path.steps(shared) if step.is_branch for part in conjuncts(step.fact))


def _joined(runs: list[_Run], level: int) -> Iterator[_Run]:
    """Join the neighbours that differ by equal steps."""
    lanes: dict[int, Variable] = {}  # one for each count, so that the next level can join these runs
    any_lane, start = Variable("lane", (0, len(runs)), level), 0
    while start < len(runs):
        first, rest = runs[start], runs[start + 1 :]
        line = rest and _through(first, rest[0], any_lane.poly)
        count = 1
        while line and count <= len(rest) and _is_at(line, any_lane, count, rest[count - 1]):
            count += 1
        members = tuple(each for run in runs[start : start + count] for each in run.members)
        if line and count > 1 and line[:2] != first[:2]:
            lane = lanes[count] = lanes.get(count) or Variable("lane", (0, count - 1), level)
            first = _moved(line, any_lane, lane.poly)._replace(lanes=(*first.lanes, lane.poly))
        yield first._replace(members=members)
        start += count


def _through(first: _Run, second: _Run, lane: Poly) -> _Run | None:
    """The run that is the first at lane 0, and goes on in steps of the sizes towards the second."""

    def line(a: Poly, b: Poly) -> Poly:
        return a if level_of((b - a).top) else a + (b - a) * lane

    def test(a: Formula, b: Formula) -> Formula:
        if isinstance(a, Comparison) and isinstance(b, Comparison):
            return compare(a.relation, line(a.poly, b.poly))
        if isinstance(a, Connective) and isinstance(b, Connective) and len(a.parts) == len(b.parts):
            return (all_of if a.is_and else any_of)(map(test, a.parts, b.parts))
        return a

    if len(first.tests) != len(second.tests):
        return None
    tests = tuple(map(test, first.tests, second.tests))
    found = first._replace(offset=line(first.offset, second.offset), tests=tests)
    assert isinstance(lane.atom, Variable)
    return found if _is_at(found, lane.atom, 0, first) else None


def _moved(run: _Run, lane: Variable, value: Poly) -> _Run:
    there = Substitution({lane: value})
    return run._replace(offset=there.poly(run.offset), tests=tuple(map(there.formula, run.tests)))


def _is_at(line: _Run, lane: Variable, number: int, run: _Run) -> bool:
    return _moved(line, lane, constant(number))[:3] == run[:3]
