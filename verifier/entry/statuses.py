"""Tells a result that refuses a size from one that says something else."""

from __future__ import annotations

import re

from verifier.decide.path import PathCondition, branches
from verifier.entry.domain import Domain
from verifier.execute.machine import Machine
from verifier.terms.formulas import FALSE, Formula, all_of, any_of, equal
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Substitution
from verifier.trace.regions import Storage

_FAILURE = re.compile("err|fail|invalid|unsupported|not_?supported", re.IGNORECASE)


def _is_reached(path: PathCondition) -> Formula:
    """In the first iteration of each loop around it."""
    first = Substitution({each.counter: ZERO for each in path.iterations()})
    return first.formula(branches(path.steps()))


def out_of_memory(m: Machine) -> Formula:
    """Where an allocation has failed, which no guard can foresee."""
    return any_of(
        _is_reached(each.path) & each.fails for each in m.log.allocations if each.fails is not FALSE
    )


def reports_a_path(domain: Domain, m: Machine, result: Poly) -> Formula:
    """Where a `false` or a non-zero enum comes after the work has begun, and names no failure."""
    owed = [(each.region, True) for each in domain.buffers.values() if each.declaration.written]
    owed = owed or [(each.region, False) for each in domain.buffers.values() if each.declaration.read]
    work = (
        each
        for each in m.log.accesses
        if (
            (each.region, each.is_write) in owed
            if owed
            else each.is_write and each.region.storage in (Storage.BUFFER, Storage.POINTEE)
        )
    )
    starts = dict.fromkeys(each.dispatch.path if each.dispatch else each.path for each in work)
    failures = (value for name, value in domain.entry.result.enumerators if _FAILURE.search(name))
    is_no_failure = all_of(~equal(result, value) for value in failures if value) & ~out_of_memory(m)
    return any_of(map(_is_reached, starts)) & is_no_failure
