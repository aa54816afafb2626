"""Keeps writes out of the gaps of a strided view, which belong to other tensors."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from math import prod

from verifier.execute import tuning
from verifier.execute.machine import Machine
from verifier.results import FaultyAccess, Kind
from verifier.terms.atoms import choose, divide, modulo
from verifier.terms.formulas import TRUE, Formula, all_of, any_of, at_most, equal, less, within
from verifier.terms.polynomial import ONE, ZERO, Poly, as_poly, constant
from verifier.terms.traversal import Model
from verifier.trace.records import Fault
from verifier.trace.regions import Region

Axes = Sequence[tuple[Poly, Poly]]  # extents and strides, outermost first


def check_in_view(m: Machine, region: Region, offset: Poly, width: Poly) -> None:
    """The access is known to lie between the view's first element and its last."""
    elements = region.elements
    assert elements and region.size is not None
    if m.look_ahead_level is not None:
        return
    axes = [(extent, stride) for extent, stride in elements.view if extent is not ONE and stride is not ZERO]
    first = divide(offset, elements.size)
    count = divide(offset + width - 1, elements.size) - first + 1
    count = constant(width.value // elements.size or 1) if width.value else count
    plain = _by_strides(axes, first, count)
    if m.path.proves(plain):
        return
    by_factors = tuple(sorted(axes, key=lambda axis: -max(map(len, axis[1].terms))))  # as for channels-last
    likely = dict.fromkeys((tuple(axes), tuple(axes[::-1]), by_factors))
    orders = list[Axes](permutations(axes) if len(axes) <= tuning.MAX_ORDERED_AXES else likely)
    orders = [each for each in orders if not m.path.proves(~_is_nested(each))]
    orders = [each for each in orders if m.path.proves(_is_nested(each))][:1] or orders
    has_no_gaps = equal(prod((extent for extent, _ in axes), start=ONE) * elements.size, as_poly(region.size))
    is_nested = any_of(map(_is_nested, orders))
    inside = (is_nested & has_no_gaps) | any_of(_by_division(each, first, count) for each in orders)
    may_be_inside = ~is_nested & equal(
        m.unknown((0, 1), "which elements a view with interleaved strides has"), 0
    )
    m.log.preferences.append(is_nested)

    def explain(model: Model) -> Fault:
        access = FaultyAccess(
            region.key,
            "write",
            model.value(offset),
            model.value(width),
            model.value(as_poly(region.size or 0)),
        )
        return Fault(
            f"a write at element {model.value(first)} of {region.name} reaches a gap of its view",
            access=access,
        )

    goal = plain | inside | equal(width, 0) | may_be_inside
    m.oblige(Kind.OUT_OF_BOUNDS, goal, explain, easier=plain, is_assumed=False)


def _is_nested(axes: Axes) -> Formula:
    """Each stride steps over all that the axes after it reach, so an element has one set of coordinates."""
    conditions, reach = [], ZERO
    for extent, stride in reversed(axes):
        conditions.append(less(reach, stride) | at_most(extent, 1))
        reach += (extent - 1) * stride
    return all_of(conditions)


def _by_strides(axes: Axes, first: Poly, count: Poly) -> Formula:
    """The coordinates are the multiples of each stride that the index is written with."""
    coordinates = []
    for extent, stride in sorted(axes, key=lambda axis: (-max(map(len, axis[1].terms)), -axis[1].offset)):
        coordinate, first = first.divide(stride)
        coordinates.append((coordinate, extent, stride))
    return equal(first, 0) & _fit(coordinates, count)


def _by_division(axes: Axes, first: Poly, count: Poly) -> Formula:
    """The coordinates that the element has if the axes are nested in this order."""
    coordinates = []
    for extent, stride in axes:
        is_used = less(1, extent) & at_most(1, stride)
        coordinates.append((choose(is_used, divide(first, stride), 0), extent, stride))
        first = choose(is_used, modulo(first, stride), first)
    return equal(first, 0) & _fit(coordinates, count)


def _fit(coordinates: list[tuple[Poly, Poly, Poly]], count: Poly) -> Formula:
    """A run of elements must lie along an axis of stride 1, or fill whole rows that follow each other."""
    inside = all_of(within(0, coordinate, extent - 1) for coordinate, extent, _ in coordinates)
    if count is ONE:
        return inside
    runs, position, span = [equal(count, 1)], ZERO, ONE
    is_dense = TRUE
    for coordinate, extent, stride in reversed(coordinates):
        runs.append(equal(stride, 1) & at_most(coordinate + count, extent))
        is_dense &= equal(stride, span)
        position, span = position + coordinate * span, span * extent
        runs.append(is_dense & at_most(position + count, span))
    return inside & any_of(runs)
