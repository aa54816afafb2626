"""Proves coverage of a small tile by trying every thread, where no index can be inverted, as in a swizzle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import prod

from verifier.checks import tuning
from verifier.checks.coverage.claims import Covering
from verifier.decide.path import PathCondition, branches
from verifier.terms.atoms import Application, Variable
from verifier.terms.formulas import FALSE, TRUE, Formula, all_of, any_of, conjuncts
from verifier.terms.polynomial import Poly, constant
from verifier.terms.traversal import Model, Substitution, atoms_in, is_input
from verifier.trace.records import Access

_Values = dict[Variable, int]


def is_covered_case_by_case(claim: Covering) -> bool:
    """For offsets that depend only on a few threads and iterations."""
    reads = _cases(claim.path, claim.start)
    if reads is None or not any(isinstance(atom, Application) for atom in atoms_in([claim.start])):
        return False
    writers: dict[int, list[tuple[Access, _Values]]] = defaultdict(list)
    for store in claim.accesses:
        own = {each.atom for each in store.variables}
        for values in _cases(store.path, store.offset) or () if store.width.value else ():
            if own.issuperset(values):
                start = Model(values).value(store.offset)
                for offset in range(start, start + store.width.offset - claim.unit + 1, claim.unit):
                    writers[offset].append((store, values))
    return all(_is_written(claim, values, writers[Model(values).value(claim.start)]) for values in reads)


def _cases(path: PathCondition, offset: Poly) -> list[_Values] | None:
    inputs = [atom for atom in atoms_in([offset]) if is_input(atom)]
    variables = [each for each in inputs if isinstance(each, Variable) and each.level]
    ranges = [path.range(each.poly) for each in variables]
    if len(variables) < len(inputs) or prod(high - low + 1 for low, high in ranges) > tuning.MAX_ENUMERATED:
        return None
    choices = product(*(range(low, high + 1) for low, high in ranges))
    return [dict(zip(variables, each, strict=True)) for each in choices]


def _substitution(values: _Values) -> Substitution:
    return Substitution({variable: constant(value) for variable, value in values.items()})


def _is_written(claim: Covering, read: _Values, writers: list[tuple[Access, _Values]]) -> bool:
    here = _substitution(read)
    known = here.formula(branches(claim.path.steps()))
    if known is FALSE:
        return True
    ways = []
    for store, values in writers:
        reached = here.formula(all_of(_conditions(store, values, claim.path)))
        ways.append(all_of(each for each in conjuncts(reached) if each not in conjuncts(known)))
        if ways[-1] is TRUE:
            return True
    return claim.run.domain.path.given(known).proves(any_of(ways))


def _conditions(store: Access, values: _Values, start: PathCondition) -> Iterator[Formula]:
    """Under which this thread makes the store. Its other variables are as small as they can be."""
    least = {
        each.atom: store.path.range(each)[0] for each in store.variables if isinstance(each.atom, Variable)
    }
    values = least | values
    steps = store.path.steps(store.path.common_ancestor(start))
    yield _substitution(values).formula(branches(steps))
    for loop in filter(None, (step.iteration for step in steps)):
        if loop.counter not in values:
            yield FALSE
        for earlier in range(values.get(loop.counter, 0)):
            yield _substitution(values | {loop.counter: earlier}).formula(branches(loop.steps))
