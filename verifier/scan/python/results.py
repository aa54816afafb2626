"""Asks that the tensors which a wrapper allocates and returns are written in full."""

import re
from collections.abc import Collection

from verifier.frontend.triton.observations import Observations
from verifier.scan.allocations import add_unchecked
from verifier.scan.draft import Draft, Operand
from verifier.scan.spelling import is_spellable, spelled
from verifier.terms.polynomial import Poly

_KEYWORDS = {"min", "max", "if", "else"}


def count_text(count: Poly) -> str:
    """Empty if no spec could say it."""
    is_known = is_spellable(count, lambda _: True, with_cases=True)
    return spelled(count, lambda each: each.name) if is_known else ""


def add_results(draft: Draft, seen: Observations, taken: Collection[str]) -> None:
    """`seen` is of a run of the complete draft. `taken` are the names of the wrapper's parameters."""
    for position in range(max(map(len, seen.returned), default=0)):
        found = [each[position] if position < len(each) else None for each in seen.returned]
        open_ones = [each for each in found if each and each.unwritten_from]
        if not open_ones:
            continue
        first, name = open_ones[0], f"result_{position}" if position else "result"
        subject, lines = f"the tensor from line {first.unwritten_from}", {x.unwritten_from for x in open_ones}
        words = set(re.findall(r"[A-Za-z_][\w.]*", first.elements)) - _KEYWORDS
        is_steady = all(
            each and (each.elements, each.dtype) == (first.elements, first.dtype) for each in found
        )
        if any(each.endswith(f"line {line}") for each in draft.scattered for line in lines):
            add_unchecked(draft, subject, is_scattered=True)
        elif not is_steady or not first.elements or name in taken or words - {*draft.free, *draft.scalars}:
            add_unchecked(draft, subject, is_scattered=False)
        else:
            draft.operands[name] = Operand(name, [first.elements], first.dtype, is_flat=True, is_result=True)
