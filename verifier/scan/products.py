"""Relates the sizes that code divides one by another: a count is the product of those that take it apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from verifier.results import Place
from verifier.scan.accesses import Accesses, Extent
from verifier.scan.indices import Indices
from verifier.scan.reach import Reach, is_size, leading_term, variables_in
from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Application, Quotient, Remainder, Variable
from verifier.terms.polynomial import ONE, Poly
from verifier.terms.traversal import atoms_in, contained


class Products:
    def __init__(self, sizes: Sizes, accesses: Accesses, indices: Indices) -> None:
        self._sizes, self._draft, self._accesses, self._indices = sizes, sizes.draft, accesses, indices

    def relate(self, reach: Reach, extents: Sequence[Extent]) -> bool:
        """Add one relation, after which the extents must be worked out again. False if there is none."""
        return bool(extents) and (self._take_for_multiple(reach, extents) or self._take_for_equal(extents))

    def _take_for_multiple(self, reach: Reach, extents: Sequence[Extent]) -> bool:
        """Where code takes a count apart by other sizes, it is their product. A block or a page is none."""
        sizes = self._sizes
        blocks = variables_in(
            *(sizes.now(size) for each in sizes.run.trace.dispatches for size in each.block)
        )
        if any(self._indices.make_multiple(count, part) for count, part in reach.shares):
            return True
        terms = [term for each in extents for term in (self._accesses.plain(each.access.offset), each.needed)]
        floors = [(x.dividend, x.divisor) for x in atoms_in(terms) if isinstance(x, Quotient) and is_size(x)]
        pages = {page for each in extents for page in _pages_in(self._accesses.plain(each.access.offset))}
        axes = {x for each in self._draft.operands.values() if not each.is_flat for x in sizes.shape(each)}
        for count, part in sorted((*reach.shares, *floors), key=lambda each: len(each[0].atoms())):
            is_tile = (part in pages and count in axes) or any(
                each.name in self._draft.scalars
                for each in blocks & variables_in(count, part)
                if each.poly in (count, part)
            )
            users = (x.access for x in extents if not variables_in(count).isdisjoint(variables_in(x.needed)))
            place = next(users, extents[0].access).site.user_frames()[0]
            if not is_tile and (
                self._pair_axes(count, part, place) or sizes.make_multiple(count, part, place)
            ):
                return True
        return False

    def _pair_axes(self, count: Poly, part: Poly, place: Place) -> bool:
        """Where one tensor's `N * H * L` is taken apart by another's `H * L`, their axes are the same."""
        sizes = self._sizes
        axes = {
            size: (operand, axis)
            for operand in reversed(self._draft.operands.values())
            for axis, each in enumerate(sizes.shape(operand))
            if axis in operand.asked and not operand.is_flat and (size := sizes.is_free(each))
        }
        whole, lacking = variables_in(count), sorted(variables_in(part) - variables_in(count), key=hash)
        is_product = len(whole) > 1 and len(count.terms) == len(part.terms) == 1
        if not lacking or not is_product or not axes.keys() >= {*count.atoms(), *part.atoms()}:
            return False
        spare = {axes[x][1]: x for x in sorted(whole - variables_in(part), key=hash)}
        twins = [spare.pop(axes[each][1], None) for each in lacking]
        if not spare or not all(twins):
            return False
        for size, twin in zip(lacking, filter(None, twins), strict=True):
            sizes.define(size, twin.poly)
            need = f"{axes[size][0].method(f'size({axes[size][1]})')} == {{}}"
            sizes.need(need, need, [twin.poly], place, axes[size][0])
        return True

    def _take_for_equal(self, extents: Sequence[Extent]) -> bool:
        """Code that counts heads by `head_size` and steps by a stride takes that dimension to be one head."""
        sizes = self._sizes
        for operand, axes, needed, access, _ in extents:
            shape = sizes.shape(operand)
            excess = next(
                (x.exact_quotient(prod(shape[axes.start :], start=ONE)) for x in leading_term(needed)), None
            )
            for axis in sorted(operand.in_strides) if excess and excess.atom in sizes.quotients else ():
                if (
                    excess
                    and isinstance(excess.atom, Variable)
                    and (part := shape[axis].exact_quotient(excess))
                ):
                    sizes.define(excess.atom, ONE)
                    need = f"{operand.method(f'size({axis})')} == {{}}"
                    sizes.need(need, need, [part], access.site.user_frames()[0], operand)
                    return True
        return False


def _pages_in(offset: Poly) -> Iterator[Poly]:
    """The `page` of `table[token / page] * stride + token % page`."""
    loads = (each for each in offset.atoms() if isinstance(each, Application))
    divisors = {x.divisor for each in loads for x in contained(each) if isinstance(x, Quotient)}
    yield from (x.divisor for x in contained(offset) if isinstance(x, Remainder) and x.divisor in divisors)
