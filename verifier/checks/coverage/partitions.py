"""Names the block or iteration whose share of a range holds an element, where no digit of the index does.

If `start(0) <= e < start(count)`, then some `i < count` has `start(i) <= e < start(i + 1)`. That holds for
any function, so `i * n / parts` and `i * (i + 1) / 2` need no inverse.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from verifier.decide.ladder import Effort, decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.terms.atoms import Division, FunctionSymbol, Nature, Remainder, Variable
from verifier.terms.formulas import Formula, all_of, at_most, less, within
from verifier.terms.polynomial import ZERO, Poly
from verifier.terms.traversal import Substitution, contained
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.values import is_data


class Share(NamedTuple):
    owner: Variable
    number: Poly  # the owner's value
    known: Formula


def share_of(
    path: PathCondition, extents: Mapping[Variable, Poly], index: Poly, target: Poly
) -> Share | None:
    for atom in index.atoms():
        moving = [each for each in extents if each in contained(atom)]
        if len(moving) != 1 or not atom.operands() or isinstance(atom, Remainder) or is_data(atom.poly):
            continue
        (owner,), count = moving, extents[moving[0]]
        start = Substitution({each: ZERO for each in extents if each is not owner}).poly(index)
        divisors = [each.divisor for each in contained(start) if isinstance(each, Division)]
        if start is index or not all(contained(each).isdisjoint(extents) for each in (*divisors, count)):
            continue

        def at(value: Poly) -> Poly:
            return Substitution({owner: value}).poly(start)  # noqa: B023

        is_spanned = within(at(ZERO), target, at(count) - 1) & within(1, count, owner.range[1] + 1)
        is_defined = all_of(at_most(1, each) for each in divisors)
        if decide(path, is_defined & is_spanned, Effort.ROUGH) is PROVED:
            number = FunctionSymbol("the share that holds an element", owner.range, Nature.DETERMINED)(target)
            holds = less(number, count) & within(at(number), target, at(number + 1) - 1)
            return Share(owner, number, by_axiom(Axiom.SHARE, holds))
    return None
