"""Walks towards a fault by changing one input at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import inf, nan
from random import Random

from verifier.decide.scope import IMPOSSIBLE
from verifier.terms.atoms import Application
from verifier.terms.formulas import Formula
from verifier.terms.polynomial import Atom
from verifier.witness import tuning
from verifier.witness.local.exact import Exact
from verifier.witness.local.points import HIGHEST, NOUGHT, UNIT, Points, Wish, Wishes, usual

_PLAIN_FLOATS = NOUGHT, UNIT, Wish(-1), Wish(nan), Wish(inf), Wish(-inf)


def find(points: Points, starts: Iterable[Wishes], limits: tuning.Search) -> Wishes | None:
    if points.scope is IMPOSSIBLE:
        return None
    first, ranked = points.meanings.work, list[tuple[float, int, Wishes]]()
    for start in (*starts, *_plain_starts(points)):
        ranked.append((points.distance(points.at(start), inf), len(ranked), start))
        if ranked[-1][0] == 0:
            return start
        if 2 * (points.meanings.work - first) > limits.work:
            break
    ranked.sort()
    for number in range(limits.walks):
        start, weight = ranked[number // 2 % len(ranked)][2], (1, tuning.GOAL_WEIGHT)[number % 2]
        for idle, wishes in _walk(points, start, weight, Random(limits.walks + number)):
            if idle is None:
                return wishes
            if points.meanings.work - first > limits.work:
                return None
            if idle >= limits.idle_moves:
                break
    return None


def _walk(points: Points, wishes: Wishes, weight: int, random: Random) -> Iterator[tuple[int | None, Wishes]]:
    """Take any move that leads no further off. Yield the moves since a gain, or None at a fault."""
    idle, here = 0, points.at(wishes)
    distance, unmet = points.distance(here, inf, weight), points.unmet(here)
    while distance:
        moved = {**wishes, **_move(points, wishes, here, random.choice(unmet), random)}
        there = points.at(moved)
        nearer = inf if moved == wishes else points.distance(there, distance, weight)
        idle = 0 if nearer < distance - tuning.LEAST_PROGRESS else idle + 1
        if nearer <= distance:
            unmet = points.unmet(there) if nearer < distance else unmet
            wishes, here, distance = moved, there, nearer
        yield idle if distance else None, wishes


def _plain_starts(points: Points) -> Iterator[Wishes]:
    """One, two or all of the fault's sizes are large."""
    inputs = points.inputs_of(points.bad)
    floats = [each for each in inputs if each.likely and _reader(each)]
    tests = list(map(points.inputs_of, points.tests)) if floats else []
    near = [*inputs, *(x for each in tests if not set(floats).isdisjoint(each) for x in each)]
    sizes = [each for each in dict.fromkeys(near) if each in points.sizes][: tuning.STARTING_SIZES]
    tables = {each: HIGHEST for each in inputs if _is_table(each)}
    yield {}
    for count, size, others in tuning.UNEVEN_SIZES:
        for large in combinations(sizes, count):
            start = dict.fromkeys(sizes if others else (), Wish(others))
            start |= dict.fromkeys(large, Wish(size))
            yield start | tables
            yield from (start | dict.fromkeys(floats, Wish(0.75, each)) for each in large if floats)
    for size in tuning.EVEN_SIZES:
        yield dict.fromkeys(sizes, Wish(size)) | tables


def _move(points: Points, wishes: Wishes, here: Exact, unmet: Formula, random: Random) -> Wishes:
    inputs = points.inputs_of(unmet)
    sizes = [each for each in points.sizes if each in points.run_sizes or each in inputs]
    pool: Sequence[Atom] = inputs if inputs and random.random() < 0.8 else sizes or inputs
    if not pool:
        return {}
    atom, factor = random.choice(pool), 2 ** random.choice(tuning.MOVE_EXPONENTS)
    if atom.likely:
        number, times = wishes.get(atom) or usual(atom)
        options = [Wish(float(number or 1) * factor, times), Wish(number / factor, times), *_PLAIN_FLOATS]
        options += [Wish(random.choice((1, 0.75)), random.choice(sizes))] * 4 if sizes else []
        twins = [x for x in inputs if _reader(x) and _reader(x) is _reader(atom)]
        return dict.fromkeys(twins if twins and random.random() < 0.3 else [atom], random.choice(options))
    value = here.value(atom.poly)
    grown = Wish(max(value, 1) * factor + random.randrange(2))
    options = [grown, grown, Wish(value // factor), Wish(value + 1), Wish(value - 1), HIGHEST, NOUGHT]
    if atom not in sizes:
        return {atom: random.choice([*options, HIGHEST, NOUGHT, Wish(-inf)])}
    if random.random() < 0.3 and (other := random.choice(sizes)) is not atom:
        theirs = here.value(other.poly)
        return {atom: grown, other: random.choice([NOUGHT, Wish(theirs // factor), Wish(theirs * factor)])}
    return {atom: random.choice(options)}


def _reader(atom: Atom) -> object:
    return atom.function if isinstance(atom, Application) else None


def _is_table(atom: Atom) -> bool:
    return isinstance(atom, Application) and not atom.likely and atom.function.is_bounded
