"""Bounds one product of sizes by another, factor by factor, as an output's size by the padded input's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple, TypeGuard

from verifier.decide import tuning
from verifier.decide.reasoner import Reasoner
from verifier.decide.scope import Scope
from verifier.decide.search.factoring import factors_of
from verifier.decide.simplifier import Simplifier
from verifier.terms import arena
from verifier.terms.atoms import Quotient
from verifier.terms.formulas import Comparison, Formula, at_most, conjuncts
from verifier.terms.polynomial import ONE, Poly, level_of


class Ceiling(NamedTuple):
    """The factors' product is at most `limit`."""

    factors: tuple[Poly, ...]
    limit: int


def product_limits(
    reasoner: Reasoner, scope: Scope, facts: Sequence[Formula], goal: Formula
) -> Iterator[Formula]:
    """Better limits on the products that the goal or a fact puts a limit on.

    wanted <= scale*other and other <= limit give wanted <= scale*limit.
    """
    on_sizes = (part for fact in facts for part in conjuncts(fact) if _is_on_sizes(part))
    simplifier = Simplifier(reasoner, scope)  # the size of a buffer may be clamped at 0
    stated = (ceiling_of(part) or ceiling_of(simplifier.formula(part)) for part in on_sizes)
    known = list(dict.fromkeys(filter(None, stated)))[-tuning.MAX_CEILINGS :]
    for wanted in filter(None, (ceiling_of(goal), *known)):
        if not all(reasoner.quickly_nonnegative(scope, each) for each in wanted.factors):
            continue
        limits = (
            other.limit * scale
            for other in known
            if 0 <= other.limit <= wanted.limit and other is not wanted
            for scale in dominating_scales(reasoner, scope, wanted.factors, other.factors)
        )
        least = next((each for each in limits if each <= wanted.limit), None)
        if least is not None:
            yield at_most(prod(wanted.factors, start=ONE), least)


def _is_on_sizes(formula: Formula) -> TypeGuard[Comparison]:
    return isinstance(formula, Comparison) and formula.relation == ">=" and not level_of(formula.top)


@arena.memoised
def ceiling_of(formula: Formula) -> Ceiling | None:
    """c*product + k <= 0 gives product <= -k // c, for constants k and c >= 1."""
    if not _is_on_sizes(formula):
        return None
    factors = factors_of(-formula.poly)
    product = prod(factors, start=ONE)
    times, rest = (-formula.poly).divide(product)
    if not 1 < len(factors) <= tuning.MAX_FACTORS or rest.top or times.top or times.offset < 1:
        return None
    return Ceiling(factors, -rest.offset // times.offset)


def dominating_scales(
    reasoner: Reasoner, scope: Scope, small: Sequence[Poly], large: Sequence[Poly]
) -> Iterator[int]:
    """Constants c with prod(small) <= c*prod(large), given that no factor of `small` is negative.

    0 <= a <= s*x and 0 <= b <= t*y give a*b <= s*t*x*y. A factor of `large` that is left over must be >= 1.
    """
    if not small:
        yield from [1] * all(reasoner.quickly_nonnegative(scope, each - 1) for each in large)
        return
    for partner in [small[0]] if small[0] in large else large if len(small) <= len(large) else ():
        tiles = (atom.divisor.value for atom in partner.atoms() if isinstance(atom, Quotient))
        fitting = (
            each
            for each in (1, *tiles)
            if each and reasoner.quickly_nonnegative(scope, partner * each - small[0])
        )
        if scale := next(fitting, None):
            others = list(large)
            others.remove(partner)
            yield from (scale * each for each in dominating_scales(reasoner, scope, small[1:], others))
