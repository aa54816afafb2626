"""Shortens a long path condition for a proof, by leaving out the facts that are far from its goal."""

from __future__ import annotations

from verifier.decide import tuning
from verifier.decide.path import PathCondition
from verifier.terms.atoms import Application, Variable
from verifier.terms.formulas import Comparison, Formula, all_of, conjuncts
from verifier.terms.traversal import contained


def sliced(path: PathCondition, goal: Formula) -> PathCondition | None:
    """A weaker path condition, good only for proofs. None where it would be much the same."""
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
    return result if dropped >= tuning.WORTH_SLICING else None
