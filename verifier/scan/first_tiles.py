"""Finds where a whole tile is read from the start of a row, which the code shows elsewhere may be shorter."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from verifier.scan.accesses import Accesses, Extent
from verifier.scan.reach import is_size, leading_term, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ATOMS, ZERO, Poly, polynomial


def meant_count(
    sizes: Sizes, accesses: Accesses, extent: Extent, count: Poly, others: Collection[Poly]
) -> Poly | None:
    """What stands for the tile's length in `count`. `others` are the operand's other counts."""
    unit = polynomial({count.common_factor(): 1})
    rows = count.divide(unit)[0]
    if unit.top and rows.offset > 1:  # the first planes, unlike the first columns, seldom have names
        return next(
            (x for x in others if _ends_with_a_tile(x.divide(unit)[0], rows) and x.exact_quotient(unit)), None
        )
    access, length = extent.access, count.offset
    columns = variables_in(*(ATOMS[x[0]].poly for x in (extent.end or ZERO).terms if len(x) == 1))
    if length <= 1 or not access.dispatch or all(map(is_size, columns)):
        return None
    untested = variables_in(*access.dispatch.thread_index or ()) - variables_in(*accesses.facts(access))
    for whole in [*others, *leading_term(count)] if columns & untested else ():
        if _ends_with_a_tile(whole, count) and (
            whole in others or sizes.holds(access.path, at_most(whole, count))
        ):
            return whole
    return next(filter(sizes.is_spellable, _masks(accesses, extent, length)), None) if count.value else None


def _ends_with_a_tile(whole: Poly, count: Poly) -> bool:
    """Whether `count` is `whole` with a constant in place of its last row."""
    row = whole - count + count.offset
    return list(row.terms.values()) == [row.content()] and whole.exact_quotient(row) is not None


def _masks(accesses: Accesses, extent: Extent, length: int) -> Iterator[Poly]:
    """The sizes below which the kernel keeps the same index, or another that has as many values."""
    every = (x for each in accesses.by_buffer.values() for x in each)
    for other in (each for each in every if each.dispatch is extent.access.dispatch):
        facts = accesses.facts(other)
        ends = [extent.end or ZERO]
        for index in (x for x in other.offset.atoms() if isinstance(x, Variable) and not is_size(x)):
            is_column = other.offset.split(index.id)[0] is other.width
            if is_column and (index.range[1] == length - 1 or length - 1 - index.poly in facts):
                ends.append(index.poly + 1)
        yield from (limit for end in ends for each in facts if (limit := each + end).top and not limit.offset)
