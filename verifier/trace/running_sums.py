"""A table of counts with a stated sum. Its contents are the differences of a sorted table of offsets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from verifier.terms.atoms import Application, FunctionSymbol, Nature, Variable, arms
from verifier.terms.formulas import Formula, at_most, equal, implies, within
from verifier.terms.polynomial import ZERO, Poly, as_poly, constant
from verifier.terms.traversal import Model, contained
from verifier.trace.contents import promised
from verifier.trace.regions import Elements, Region, Storage
from verifier.trace.values import limits

_NAME = "the running sum of "
_MOST_FULL_COUNTS = 1 << 13  # that a witness lists in a row


def largest_count(elements: Elements) -> int:
    return limits(8 * elements.size, elements.signed)[1]


def running_sums(table: Region, total: Poly, most: int) -> Region:
    """At each byte offset, the sum of the counts before it. `total` is at most `most`."""
    assert table.elements and table.size is not None
    name, end, width = _NAME + table.name, as_poly(table.size), table.elements.size

    def law(result: Poly, offset: Poly) -> Formula:
        starts = implies(at_most(offset, 0), at_most(result, 0))
        return at_most(result, total) & starts & implies(at_most(end, offset), equal(result, total))

    elements = Elements(width, is_integer=True, is_sorted=True, first=ZERO, last=total)
    elements.longest = constant(largest) if (largest := largest_count(table.elements)) < most else None
    elements.readers[width] = FunctionSymbol(
        name, (0, max(most, 1)), Nature.INPUT, law=law, is_data=True, is_bounded=True
    )
    return Region(name, end + width, width, Storage.BUFFER, name, elements=elements)


def forget_end(sums: Region) -> None:
    """For a run in which no buffer ends."""
    sums.size, sum_before(sums).law = None, None


def sum_before(sums: Region) -> FunctionSymbol:
    assert sums.elements
    return sums.elements.readers[sums.elements.size]


def is_running_sum(load: Application) -> bool:
    return load.function.name.startswith(_NAME)


def count_at(elements: Elements, offset: Poly) -> tuple[Poly, Formula]:
    """An element that lies in its table, and what holds of it."""
    sums, after = elements.sums, offset + elements.size
    assert sums
    start, end = map(sum_before(sums), (offset, after))
    known = promised(sums, offset, start, True) & promised(sums, after, end, True)
    known &= equal(sum_before(sums)(ZERO), 0)
    return end - start, known & within(0, end - start, largest_count(elements))


def most_of_distinct_counts(addend: Poly, counter: Variable) -> Poly | None:
    """Where each iteration adds another count of one table, or none, the most that all of them add."""
    if addend.atom and (cases := arms(addend.atom)) and ZERO in cases[1:]:
        return most_of_distinct_counts(cases[1] + cases[2], counter)
    for load in addend.atoms():
        if isinstance(load, Application) and is_running_sum(load) and load.arguments:
            (offset,) = load.arguments
            step, degree, rest = offset.split(counter.id)
            following = (addend + load.poly).atom
            if isinstance(following, Application) and following.function is load.function:
                width = (following.arguments[0] - offset).value or 0
                if degree == 1 and 0 < width <= abs(step.value or 0) and counter not in contained(rest):
                    return constant(load.function.range[1])
    return None


def counts_in(elements: Elements, model: Model) -> dict[int, int]:
    """By offset, those that are not 0. They have the stated sum, and the model's running sums if any can."""
    sums, width = elements.sums, elements.size
    assert sums and sums.elements and sums.elements.last and sums.size is not None
    end, total = model.value(as_poly(sums.size)) - width, model.value(sums.elements.last)
    own = sorted((at[0], x) for (each, at), x in model.points.items() if each is sum_before(sums))
    offsets = [0, *(at for at, _ in own if 0 < at < end and at % width == 0), end]
    counts, reached, wanted = {}, 0, dict(own) | {end: total}
    for start, stop in pairwise(offsets):
        rise = min(wanted[stop], total) - reached
        for offset, count in shared_out(rise, range(start, stop, width), largest_count(elements)):
            counts[offset], reached = count, reached + count
    return counts


def shared_out(total: int, offsets: Iterable[int], largest: int) -> Iterator[tuple[int, int]]:
    """Each of the first offsets takes as much as it can."""
    shares = (min(left, largest) for left in range(total, 0, -largest))
    return islice(zip(offsets, shares, strict=False), _MOST_FULL_COUNTS)
