"""A list whose slots are drawn from an atomic counter is written up to that counter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.checks.coverage.claims import Covering
from verifier.decide.path import branches
from verifier.terms.atoms import Application, Variable, divide
from verifier.terms.formulas import Formula, any_of, within
from verifier.terms.polynomial import ZERO
from verifier.terms.traversal import Substitution, atoms_in, contained
from verifier.trace.axioms import Axiom, by_axiom
from verifier.trace.records import Access


def drawn_slots(claim: Covering, load: Access, stores: Sequence[Access]) -> Formula:
    """Where the claim's bytes lie in a slot that some thread has drawn, and so written.

    The counter starts at 0 and only one `atomicAdd(counter, 1)` changes it, so each number below a
    later value of it has been drawn.
    """
    return any_of(each for store in stores if store.order < load.order for each in _by(claim, store))


def _by(claim: Covering, store: Access) -> Iterator[Formula]:
    loads = claim.run.trace.loads
    own = {each.atom for each in store.variables if each not in store.region.variables}
    for draw in (each for each in atoms_in([store.offset]) if isinstance(each, Application)):
        add = loads.get(draw.function)
        if add is None or add.atomic != "add" or add.operand != 1 or not _only_counts(claim, add):
            continue
        if add.region.variables != store.region.variables or add.variables != store.variables:
            continue
        tests = branches(store.path.steps(add.path.common_ancestor(store.path)))
        anonymous = Substitution({draw: Variable("a slot", draw.range).poly})
        spoken = contained(anonymous.poly(store.offset)) | contained(anonymous.formula(tests))
        if not own.isdisjoint(spoken | contained(add.offset)):
            continue
        number = divide(claim.start - Substitution({draw: ZERO}).poly(store.offset), store.width)
        stored = Substitution({draw: number}).formula(tests)
        offset = Substitution({draw: number}).poly(store.offset)
        stored &= within(offset, claim.start, offset + store.width - claim.unit)
        for count in (each for each in atoms_in(claim.path.facts()) if isinstance(each, Application)):
            later = loads.get(count.function)
            if later and later.order > store.order and _is_same_cell(later, add):
                yield stored & by_axiom(Axiom.DRAWN_SLOT, within(0, number, count.poly - 1))


def _is_same_cell(a: Access, b: Access) -> bool:
    return (a.region, a.offset, a.width) == (b.region, b.offset, b.width)


def _only_counts(claim: Covering, add: Access) -> bool:
    """Whether the counter is the code's own, and every other store that can reach it clears it."""
    others = (
        each
        for each in claim.run.trace.accesses
        if each.is_write and each.region is add.region and each.order != add.order + 1
    )
    return add.region.starts_unwritten and all(
        (each.value == 0 and not each.atomic)
        or each.path.proves(~within(each.offset - add.width + 1, add.offset, each.offset + each.width - 1))
        for each in others
    )
