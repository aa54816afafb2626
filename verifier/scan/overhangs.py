"""Takes off an extent what a last tile overhangs, so that a missing test for the tail is no need."""

from __future__ import annotations

from typing import NamedTuple

from verifier.terms.polynomial import Poly
from verifier.terms.traversal import Model


class Tile(NamedTuple):
    """An index that moves in steps, and is tested only at the start of each, as in `k < n; k += 16`."""

    length: Poly  # from the last index of a step that is tested, to the next step
    stride: Poly  # of that index, in the offset

    def without_overhang(self, last: Poly, typical: Model) -> Poly:
        """`last` is the extent where the last tile starts at `n - 1`."""
        if (length := self.length.value) is None:
            whole = last - self.stride * (self.length - 1)
            return whole if len(whole.terms) < len(last.terms) else last
        if self.stride.value:
            rows, is_partial = -(-last.offset // self.stride.value), False
        else:
            quotient, rest = last.divide(self.stride)
            rows, is_partial = quotient.offset, typical.value(rest) > 0
        rows += is_partial and (rows + 1) % length > 0
        return last - self.stride * (max(rows, 0) % length)
