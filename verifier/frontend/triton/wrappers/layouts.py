"""PyTorch's rules for sizes and strides, on terms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from verifier.frontend.triton.observations import Observations
from verifier.frontend.triton.paths import Explorer, branch
from verifier.terms.atoms import Variable, divide, maximum, minimum, modulo, recombine
from verifier.terms.formulas import all_of, any_of, at_most, equal, less
from verifier.terms.polynomial import ONE, ZERO, Poly, as_poly, total

Terms = tuple[Poly, ...]


class Refused(RuntimeError):
    """PyTorch itself raises an error here."""


def require(holds: bool, problem: str) -> None:
    if not holds:
        raise Refused(problem)


def is_known(condition: object) -> bool:
    return Explorer.current.known(condition) is True  # type: ignore[arg-type]


def larger(a: Poly | int, b: Poly | int) -> Poly:
    a, b = as_poly(a), as_poly(b)
    return a if is_known(at_most(b, a)) else b if is_known(at_most(a, b)) else maximum(a, b)


def smaller(a: Poly | int, b: Poly | int) -> Poly:
    a, b = as_poly(a), as_poly(b)
    return a if is_known(at_most(a, b)) else b if is_known(at_most(b, a)) else minimum(a, b)


def product(sizes: Sequence[Poly]) -> Poly:
    return math.prod(sizes, start=ONE)


def dense(sizes: Sequence[Poly], order: Sequence[int] | None = None) -> Layout:
    """With no gaps. `order` lists the axes from the fastest; by default that is the last."""
    strides, step = [ONE] * len(sizes), ONE
    for axis in reversed(range(len(sizes))) if order is None else order:
        strides[axis], step = step, step * larger(sizes[axis], 1)
    return Layout(tuple(sizes), tuple(strides))


def _pair(a: Poly, b: Poly) -> None:
    if a is not b and isinstance(a.atom, Variable) and isinstance(b.atom, Variable):
        Observations.current.paired.append((a.atom.name, b.atom.name, Explorer.current.locate()))


def broadcast(*shapes: Sequence[Poly]) -> Terms:
    found = []
    for sizes in zip_longest(*map(reversed, shapes), fillvalue=ONE):
        size = ONE
        for each in (each for each in sizes if each is not ONE):
            _pair(each, size)
            if size is ONE or (not branch(equal(each, size)) and branch(equal(size, 1))):
                size = each
            require(branch(equal(each, size) | equal(each, 1)), "the sizes do not broadcast")
        found.append(size)
    return tuple(reversed(found))


def inferred(sizes: Sequence[Poly], count: Poly) -> Terms:
    """The sizes of a view of so many elements, with any -1 worked out."""
    open_axes = [axis for axis, size in enumerate(sizes) if branch(less(size, 0))]
    require(len(open_axes) <= 1 and all(branch(equal(sizes[x], -1)) for x in open_axes), "an invalid shape")
    known = product([size for axis, size in enumerate(sizes) if axis not in open_axes])
    if not open_axes:
        require(branch(equal(recombine(known), count)), "the shape does not have as many elements")
        return tuple(sizes)
    require(branch(at_most(1, known)) and branch(equal(modulo(count, known), 0)), "the shape does not fit")
    return tuple(divide(count, known) if axis in open_axes else size for axis, size in enumerate(sizes))


@dataclass(frozen=True)
class Layout:
    sizes: Terms
    strides: Terms
    offset: Poly = ZERO  # in elements, as are the strides

    @property
    def rank(self) -> int:
        return len(self.sizes)

    @property
    def count(self) -> Poly:
        return product(self.sizes)

    def axis(self, number: int, extra: int = 0) -> int:
        rank, number = max(self.rank + extra, 1), int(number)
        require(-rank <= number < rank, "a dimension is out of range")
        return number % rank

    def position(self, index: Sequence[Poly]) -> Poly:
        return self.offset + total(i * stride for i, stride in zip(index, self.strides, strict=True))

    def index_at(self, position: Poly) -> Terms:
        """For a dense layout."""
        pairs = zip(self.sizes, self.strides, strict=True)
        return tuple(modulo(divide(position - self.offset, stride), size) for size, stride in pairs)

    def is_contiguous(self, order: Sequence[int] | None = None) -> bool:
        expected = dense(self.sizes, order).strides
        parts = zip(self.sizes, self.strides, expected, strict=True)
        is_packed = all_of(equal(size, 1) | equal(stride, wanted) for size, stride, wanted in parts)
        return branch(is_packed | any_of(equal(size, 0) for size in self.sizes))

    @property
    def is_plainly_dense(self) -> bool:
        """Whether by its form it has no gaps and no overlaps, in some order of the axes."""
        left, step = [axis for axis in range(self.rank) if self.sizes[axis] is not ONE], ONE
        while left:
            axis = next((axis for axis in reversed(left) if is_known(equal(self.strides[axis], step))), None)
            if axis is None:
                return False
            left.remove(axis)
            step *= larger(self.sizes[axis], 1)
        return True

    @property
    def is_plainly_ordered(self) -> bool:
        """Whether no stride is known to be above an earlier one, but for those that are 0."""
        pairs = zip(self.sizes, self.strides, strict=True)
        strides = [stride for size, stride in pairs if size is not ONE and stride is not ZERO]
        return all(is_known(at_most(b, a)) for a, b in pairwise(strides))

    def like(self) -> Layout:
        """Of a new tensor that preserves this one's format."""
        if self.is_plainly_dense:
            return replace(self, offset=ZERO)
        order = list(reversed(range(self.rank)))
        for start in () if self.is_plainly_ordered else range(1, self.rank):
            moving = start
            for other in reversed(range(start)):
                if (comparison := self._compared(order[other], order[moving])) > 0:
                    order[other], order[moving], moving = order[moving], order[other], other
                elif comparison < 0:
                    break
        return dense(self.sizes, order)

    def _compared(self, first: int, second: int) -> int:
        a, b = self.strides[first], self.strides[second]
        if branch(equal(a, 0) | equal(b, 0)):
            return 0
        if branch(less(a, b)):
            return -1
        return int(branch(less(b, a) | less(self.sizes[second], self.sizes[first])))

    def permuted(self, order: Sequence[int]) -> Layout:
        return Layout(tuple(self.sizes[x] for x in order), tuple(self.strides[x] for x in order), self.offset)

    def spliced(self, axis: int, removed: int, *added: tuple[Poly, Poly], moved: Poly = ZERO) -> Layout:
        """With some axes replaced by others, each a size and a stride."""
        pairs = list(zip(self.sizes, self.strides, strict=True))
        pairs[axis : axis + removed] = added
        return Layout(tuple(x for x, _ in pairs), tuple(x for _, x in pairs), self.offset + moved)

    def narrowed(self, axis: int, start: Poly, length: Poly, step: Poly = ONE) -> Layout:
        return self.spliced(axis, 1, (length, self.strides[axis] * step), moved=start * self.strides[axis])

    def unsqueezed(self, axis: int) -> Layout:
        return self.spliced(
            axis, 0, (ONE, self.sizes[axis] * self.strides[axis] if axis < self.rank else ONE)
        )

    def expanded(self, sizes: Sequence[Poly]) -> Layout:
        require(len(sizes) >= self.rank, "too few sizes to expand to")
        found = self
        for _ in range(len(sizes) - self.rank):
            found = found.unsqueezed(0)
        for axis, size in enumerate(sizes):
            _pair(size, found.sizes[axis])
            if not branch(equal(size, -1) | equal(size, found.sizes[axis])):
                require(branch(equal(found.sizes[axis], 1) & at_most(0, size)), "only a size of 1 expands")
                found = found.spliced(axis, 1, (size, ZERO))
        return found

    def viewed(self, sizes: Terms) -> Layout | None:
        """The same elements in another shape. None where that needs a copy."""
        if sizes == self.sizes:
            return self
        if not self.sizes or self.is_contiguous():
            return replace(dense(sizes), offset=self.offset)
        strides, axis, base, have, want = [ONE] * len(sizes), len(sizes) - 1, self.strides[-1], ONE, ONE
        for old in reversed(range(self.rank)):
            have *= self.sizes[old]
            if old and branch(equal(self.sizes[old - 1], 1) | equal(self.strides[old - 1], have * base)):
                continue
            while axis >= 0 and branch(less(want, have) | equal(sizes[axis], 1)):
                strides[axis], want, axis = want * base, want * sizes[axis], axis - 1
            if not branch(equal(want, have)):
                return None
            base, have, want = self.strides[old - 1], ONE, ONE
        return Layout(sizes, tuple(strides), self.offset) if axis < 0 else None
