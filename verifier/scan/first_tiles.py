"""Finds where a whole tile is read from the start of a row, which the code shows elsewhere may be shorter."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from verifier.scan.accesses import Accesses, Extent
from verifier.scan.reach import is_size, leading_term, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ATOMS, ZERO, Poly


def meant_count(
    sizes: Sizes, accesses: Accesses, extent: Extent, count: Poly, others: Collection[Poly]
) -> Poly | None:
    """What stands for the tile's length in `count`. `others` are the operand's other counts."""
    access, length = extent.access, count.offset
    columns = variables_in(*(ATOMS[x[0]].poly for x in (extent.end or ZERO).terms if len(x) == 1))
    if length <= 1 or not access.dispatch or all(map(is_size, columns)):
        return None
    untested = variables_in(*access.dispatch.thread_index or ()) - variables_in(*accesses.facts(access))
    for whole in [*others, *leading_term(count)] if columns & untested else ():
        row = whole - count + length
        is_row = list(row.terms.values()) == [row.content()] and whole.exact_quotient(row)
        if is_row and (whole in others or sizes.holds(access.path, at_most(row, length))):
            return whole
    return next(filter(sizes.is_spellable, _masks(accesses, extent, length)), None) if count.value else None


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
