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
        return bool(extents) and (
            self._take_for_multiple(reach, extents)
            or self._take_for_equal(extents)
            or any(map(self._take_for_stride, extents))
        )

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
        tests = atoms_in(fact for each in extents for fact in self._accesses.facts(each.access))
        floors += [(x.dividend, x.divisor) for x in tests if isinstance(x, Quotient) and self._counts_rows(x)]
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

    def _counts_rows(self, quotient: Quotient) -> bool:
        """Whether it divides by a tensor's size, as `x.numel() / weight.numel()` does."""
        return is_size(quotient) and bool(self._sizes.is_free(quotient.divisor))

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

    def _take_for_stride(self, extent: Extent) -> bool:
        """An integer by which the code steps along all of an axis is the stride of that axis."""
        sizes, operand = self._sizes, extent.operand
        if operand.is_flat or operand.pitches or operand.order:
            return False
        count, shape = sizes.now(extent.needed), sizes.shape(operand)
        for step in sorted((x for x in variables_in(count) if x.name in self._draft.scalars), key=hash):
            times, degree, _ = count.split(step.id)
            axes = [axis for axis in sorted(operand.asked) if shape[axis] is times + 1]
            is_whole = len(axes) == 1 and ONE not in shape[axes[0] + 1 :]  # a 1 stands for a hidden axis
            if degree == 1 and is_whole and step not in variables_in(*shape):
                place, rank = extent.access.site.user_frames()[0], len(shape)
                if operand.may_grow and axes[0] == rank - 1:
                    shape.append(sizes.grow(operand).poly)
                elif operand.may_grow:
                    operand.may_grow, check = False, f"{operand.method('dim()')} == {rank}"
                    sizes.need(operand.rank_need(rank), check, [], place, operand)
                operand.in_strides.update(range(axes[0] + 1, len(shape)))
                need = f"{sizes.code(step.poly)} == {operand.method(f'stride({axes[0]})')}"
                sizes.define(step, prod(shape[axes[0] + 1 :], start=ONE))
                sizes.need(need, need, [], place, operand)
                return True
        return False


def _pages_in(offset: Poly) -> Iterator[Poly]:
    """The `page` of `table[token / page] * stride + token % page`."""
    loads = (each for each in offset.atoms() if isinstance(each, Application))
    divisors = {x.divisor for each in loads for x in contained(each) if isinstance(x, Quotient)}
    yield from (x.divisor for x in contained(offset) if isinstance(x, Remainder) and x.divisor in divisors)
