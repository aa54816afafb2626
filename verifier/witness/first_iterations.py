"""Narrows a path to the first iterations of its long loops, where a witness is easier to find."""

from __future__ import annotations

from dataclasses import replace

from verifier.decide.path import PathCondition
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ZERO
from verifier.terms.traversal import Substitution, contained
from verifier.witness import tuning


def in_first_iterations(path: PathCondition) -> PathCondition | None:
    """A stronger path, good only for witnesses: loops with a long history iterate only once."""
    steps = path.steps()
    result = steps[0].parent if steps else path
    assert result
    for step in steps:
        loop = step.iteration
        if loop and len(contained(loop.history)) > tuning.LONG_HISTORY:
            start = Substitution({loop.counter: ZERO}).formula(loop.history)
            result = PathCondition(
                result, iteration=replace(loop, history=start & at_most(loop.counter.poly, 0))
            )
        elif result is step.parent:
            result = step
        else:
            result = PathCondition(result, iteration=loop) if loop else result.step(step.fact, step.is_branch)
    return None if result is path else result
