"""Makes a long path shorter: for a proof by leaving out facts, and for a witness by leaving out passes."""

from __future__ import annotations

from dataclasses import replace

from verifier.decide.path import PathCondition
from verifier.terms.atoms import Application, Variable
from verifier.terms.formulas import Comparison, Formula, all_of, at_most, conjuncts
from verifier.terms.polynomial import ZERO
from verifier.terms.traversal import Substitution, contained

_WORTH_LEAVING_OUT = 12
_LONG_HISTORY = 300  # atoms


def sliced(path: PathCondition, goal: Formula) -> PathCondition | None:
    """A weaker path, good only for proofs. None where it would be much the same."""
    steps = path.steps()
    own, dropped, result = contained(goal), 0, steps[0].parent if steps else path
    assert result

    def bears(fact: Formula, is_branch: bool) -> bool:
        others = [a for a in contained(fact) - own if a.level and not isinstance(a, Variable)]
        is_plain = is_branch and isinstance(fact, Comparison)
        return not any(isinstance(atom, Application) or not is_plain for atom in others)

    for step in steps:
        parts = conjuncts(step.iteration.history if step.iteration else step.fact)
        kept = [part for part in parts if bears(part, step.is_branch)]
        result = result.step(all_of(kept), step.is_branch) if dropped or len(kept) < len(parts) else step
        dropped += len(parts) - len(kept)
    return result if dropped >= _WORTH_LEAVING_OUT else None


def in_first_iterations(path: PathCondition) -> PathCondition | None:
    """A stronger path, good only for witnesses: loops with a long history are in their first pass."""
    steps = path.steps()
    result = steps[0].parent if steps else path
    assert result
    for step in steps:
        loop = step.iteration
        if loop and len(contained(loop.history)) > _LONG_HISTORY:
            start = Substitution({loop.counter: ZERO}).formula(loop.history)
            result = PathCondition(
                result, iteration=replace(loop, history=start & at_most(loop.counter.poly, 0))
            )
        elif result is step.parent:
            result = step
        else:
            result = PathCondition(result, iteration=loop) if loop else result.step(step.fact, step.is_branch)
    return None if result is path else result
