"""Finds the dimensions of a flat buffer in the way that a kernel indexes it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import gcd

from verifier.checks.coverage.guesses.inversion import place_of
from verifier.decide.path import PathCondition, branches
from verifier.decide.simplifier import Simplifier
from verifier.terms.atoms import Division, Remainder
from verifier.terms.formulas import TRUE, at_most
from verifier.terms.polynomial import ONE, ZERO, Poly, constant, level_of
from verifier.terms.traversal import atoms_in
from verifier.trace.records import Access

Axis = tuple[Poly, Poly]  # an extent, and a stride in elements


def axes_of(path: PathCondition, count: Poly, element_size: int, accesses: Sequence[Access]) -> list[Axis]:
    """Axes that reach each of `count` elements once, outermost first. Empty if there is only one."""
    simplifier = Simplifier(path.reasoner, path.scope)
    count, stride, axes = simplifier.poly(count), ONE, list[Axis]()
    radices = dict.fromkeys(simplifier.poly(r) for each in accesses for r in _radices(each, element_size))
    for radix in sorted(radices, key=lambda each: (max(map(len, each.terms), default=0), each.content())):
        extent, rest = radix.exact_quotient(stride), count.exact_quotient(radix) if radix.top else None
        if extent and extent is not ONE and rest and rest is not ONE and path.proves(at_most(1, extent)):
            axes.insert(0, (extent, stride))
            stride = radix
    outer = count.exact_quotient(stride)
    return [(outer, stride), *axes] if axes and outer else []


def _radices(access: Access, element_size: int) -> Iterator[Poly]:
    """The weights in the index, and those of the digits that it or a test on the way takes."""
    index = access.offset.exact_quotient(constant(element_size)) or ZERO
    tests = branches(access.path.steps(access.dispatch.path)) if access.dispatch else TRUE
    found = [_primitive(index.split(atom.id)[0]) for atom in index.atoms() if atom.level]
    for atom in atoms_in([index, tests]):
        if atom.level and isinstance(atom, Division):
            weight = place_of(atom)[1]
            found += [weight, weight * atom.divisor] if isinstance(atom, Remainder) else [weight]
    return (each for each in found if each.top and not level_of(each.top))


def _primitive(weight: Poly) -> Poly:
    return (weight if weight.range[1] > 0 else -weight).floor_scaled(gcd(*weight.terms.values()))
