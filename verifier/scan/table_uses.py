"""What has been seen of how the code uses one table of indices, or one column of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.scan.sizes import Sizes
from verifier.terms.atoms import Variable
from verifier.terms.polynomial import Poly
from verifier.trace.sites import Site


class Column(NamedTuple):
    buffer: str
    number: int


@dataclass
class Table:
    greatest: Variable
    use: Site | None = None  # an access whose place it decides, or a division by it
    limited: Site | None = None  # an access that it only sets a limit to, as a length does
    is_positive: bool = False  # it is a divisor, or a count of which the last is read
    is_bounded_above: bool = False
    may_be_negative: bool = True  # so far, the code tests the sign before each use
    has_floor: bool = True  # and those tests keep out more than -1
    is_unsigned: bool = False  # the code converts it so
    is_sorted: bool = False
    places: set[Poly] = field(default_factory=set)  # the indices at which it is read
    tested: set[Poly] | None = None  # the greatest values that the code's own tests let through to each use
    skipped: set[Poly] | None = None  # values that the code tests for before each use, such as `ignore_index`
    below: Table | None = None  # a loop counts down from that one's value to this one's

    def is_open(self, sizes: Sizes) -> bool:
        """Whether nothing bounds its values yet."""
        return sizes.now(self.greatest.poly) is self.greatest.poly
