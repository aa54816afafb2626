"""Picks the carried values that only pass data on. To leave one out of a history can only lose a proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verifier.decide.path import PathCondition, branches
from verifier.execute import tuning
from verifier.execute.loops.carried import Carried
from verifier.execute.loops.induction import ways_of
from verifier.terms.polynomial import Poly
from verifier.terms.traversal import atoms_in
from verifier.trace.records import Obligation
from verifier.trace.values import is_unbounded


def results_among(
    following: Mapping[Carried, Poly], steps: list[PathCondition], obligations: Sequence[Obligation]
) -> set[Carried]:
    """The elements of a fragment or an accumulator: many contents that nothing tests or indexes with."""
    found = [
        each
        for each, after in following.items()
        if is_unbounded(after) and all(arm is not each.term for _, arm in ways_of(after))
    ]
    if len(found) < tuning.LEAST_FRAGMENT:
        return set()
    used = set(atoms_in([branches(steps), *(each.goal for each in obligations)]))
    return {each for each in found if each.term.atom not in used}
