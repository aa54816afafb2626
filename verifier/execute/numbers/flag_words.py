"""Words whose bits are conditions, as when an iterator packs the predicates of its accesses into one."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from verifier.execute import tuning
from verifier.terms import arena
from verifier.terms.atoms import choose
from verifier.terms.formulas import FALSE, TRUE, Choice, Formula, is_table, select
from verifier.terms.polynomial import ATOMS, Poly, total
from verifier.terms.traversal import contained

Flags = Mapping[int, Formula]  # by the position of the bit; those that are missing are 0

_OPERATIONS: dict[str, Callable[[Formula, Formula], Formula]] = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: select(a, ~b, b),
}


@arena.memoised
def flags_of(poly: Poly) -> Flags | None:
    """Conditions f with poly == sum(2^i if f[i] else 0).

    A sum of words with no position in common has the flags of both, and a choice picks each flag.
    """
    if poly.offset < 0:
        return None
    flags = {at: TRUE for at in range(poly.offset.bit_length()) if poly.offset >> at & 1}
    for monomial, coefficient in poly.terms.items():
        if not monomial:
            continue
        atom = ATOMS[monomial[0]]
        if len(monomial) > 1 or not isinstance(atom, Choice):
            return None
        then, otherwise = flags_of(atom.then * coefficient), flags_of(atom.otherwise * coefficient)
        if then is None or otherwise is None or not flags.keys().isdisjoint({*then, *otherwise}):
            return None
        for at in sorted({*then, *otherwise}):
            flags[at] = select(atom.condition, then.get(at, FALSE), otherwise.get(at, FALSE))
    return flags


def word_of(flags: Flags) -> Poly:
    return total(choose(flag, 1, 0) * (1 << at) for at, flag in flags.items())


def packed_flags(poly: Poly) -> Flags | None:
    """The flags of a word that is more than a choice among constants, for which there are other rules."""
    return None if is_table(poly) or _is_long(poly) else flags_of(poly)


def combined(op: str, x: Poly, y: Poly) -> Poly | None:
    """`x & y`, `x | y` or `x ^ y`, flag by flag. None unless flags are being packed, or have been."""
    if _is_long(x) or _is_long(y) or (a := flags_of(x)) is None or (b := flags_of(y)) is None:
        return None
    are_bools = {*a, *b} <= {0}
    if is_table(x) and is_table(y) and not are_bools and not (x.top and y.top and a.keys().isdisjoint(b)):
        return None
    return word_of({at: _OPERATIONS[op](a.get(at, FALSE), b.get(at, FALSE)) for at in sorted({*a, *b})})


def shifted_right(poly: Poly, count: int) -> Poly | None:
    flags = packed_flags(poly)
    return None if flags is None else word_of({at - count: flags[at] for at in flags if at >= count})


def _is_long(poly: Poly) -> bool:
    return len(contained(poly)) > tuning.MAX_FLAG_ATOMS
