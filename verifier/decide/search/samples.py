"""A few concrete points that meet a scope's facts. A goal that fails at one is not worth a search."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import compress
from operator import add, floordiv, mod, mul, sub

from verifier.decide import tuning
from verifier.decide.scope import Column, Scope
from verifier.terms import arena
from verifier.terms.atoms import Application, Division, Remainder
from verifier.terms.formulas import Choice, Comparison, Connective, Formula
from verifier.terms.polynomial import ATOMS, Atom, Monomial, Poly
from verifier.terms.traversal import apply, is_input

_BITS = [1 << point for point in range(tuning.SAMPLE_POINTS)]
_ALL = sum(_BITS)
_TESTS = {">=": (0).__le__, "==": (0).__eq__, "!=": (0).__ne__}
_SEEDS_APART = 1 << 32
_seeds: dict[Atom | Formula, int] = arena.table({})


def fails(scope: Scope, poly: Poly) -> bool:
    """Whether the polynomial is negative at some point."""
    values, valid = column(scope, poly)
    return min(values) < 0 and any(value < 0 and valid >> point & 1 for point, value in enumerate(values))


def column(scope: Scope, poly: Poly) -> Column:
    result: Iterable[int] = (poly.offset,) * tuning.SAMPLE_POINTS
    known, valid = scope.cache.product_columns, _ALL
    for monomial, coefficient in poly.terms.items():
        if monomial:
            values, mask = known.get(monomial) or _product_column(scope, monomial)
            valid &= mask
            if coefficient == 1 or coefficient == -1:
                result = map(add if coefficient == 1 else sub, result, values)
            else:
                result = map(add, result, map(coefficient.__mul__, values))
    return tuple(result), valid


def _product_column(scope: Scope, monomial: Monomial) -> Column:
    owner = scope.owner(monomial[0])
    found = owner.cache.product_columns.get(monomial)
    if found is None:
        found = _atom_column(owner, monomial[0])
        if len(monomial) > 1:
            values, valid = _product_column(owner, monomial[1:])
            found = tuple(map(mul, found[0], values)), found[1] & valid
    owner.cache.product_columns[monomial] = scope.cache.product_columns[monomial] = found
    return found


def truths(scope: Scope, formula: Formula) -> tuple[int, int]:
    """A bit for each point where the formula holds, and one for each point that is valid."""
    if isinstance(formula, Comparison):
        values, valid = column(scope, formula.poly)
        return sum(compress(_BITS, map(_TESTS[formula.relation], values))), valid
    assert isinstance(formula, Connective)
    if formula not in scope.cache.truths:
        result, valid = _ALL if formula.is_and else 0, _ALL
        for part in formula.parts:
            bits, mask = truths(scope, part)
            result, valid = result & bits if formula.is_and else result | bits, valid & mask
        scope.cache.truths[formula] = result, valid
    return scope.cache.truths[formula]


def _atom_column(scope: Scope, atom_id: int) -> Column:
    owner = scope.owner(atom_id)
    columns = owner.cache.atom_columns
    found = columns.get(atom_id)
    if found is None:
        atom = ATOMS[atom_id]
        values, valid = columns[atom_id] = _chosen(owner, atom) if is_input(atom) else _computed(owner, atom)
        for fact in owner.facts_on(atom_id):
            if isinstance(fact, Comparison):
                bits, mask = truths(owner, fact)
                valid &= bits & mask
                for monomial in (each for each in fact.poly.terms if each[:1] == (atom_id,)):
                    for start in range(monomial.count(atom_id)):  # cached before the facts were checked
                        owner.cache.product_columns.pop(monomial[start:], None)
        found = columns[atom_id] = values, valid
    scope.cache.atom_columns[atom_id] = found
    return found


def _computed(scope: Scope, atom: Atom) -> Column:
    if isinstance(atom, Choice):
        bits, valid = truths(scope, atom.condition)
        (a, a_valid), (b, b_valid) = column(scope, atom.then), column(scope, atom.otherwise)
        values = tuple(a[point] if bits >> point & 1 else b[point] for point in range(tuning.SAMPLE_POINTS))
        return values, valid & (bits & a_valid | ~bits & b_valid)
    valid, operands = _ALL, []
    for operand in atom.operands():
        numbers, mask = column(scope, operand)
        operands.append(numbers)
        valid &= mask
    if isinstance(atom, Division) and min(operands[1]) > 0:
        return tuple(map(mod if isinstance(atom, Remainder) else floordiv, *operands)), valid
    return tuple(apply(atom, *point) for point in zip(*operands, strict=True)), valid


def _chosen(scope: Scope, atom: Atom) -> Column:
    low, high = scope.atom_range(atom.id)
    lows, highs = [low] * tuning.SAMPLE_POINTS, [high] * tuning.SAMPLE_POINTS
    for poly in scope.inequalities(atom.id):
        coefficient, degree, rest = poly.split(atom.id)
        if degree == 1:
            pairs = zip(column(scope, coefficient)[0], column(scope, rest)[0], strict=True)
            for point, (scale, slack) in enumerate(pairs):
                if scale > 0:
                    lows[point] = max(lows[point], -(slack // scale))
                elif scale < 0:
                    highs[point] = min(highs[point], slack // -scale)
    is_size = atom.level == 0 and not isinstance(atom, Application)
    seed = seed_of(atom) + scope.seed * _SEEDS_APART
    return _picks(seed, is_size, tuple(lows), tuple(highs), low, high), _ALL


@lru_cache(1 << 12)
def _picks(
    seed: int, is_size: bool, lows: tuple[int, ...], highs: tuple[int, ...], least: int, most: int
) -> tuple[int, ...]:
    values = (pick(point, seed, is_size, *ends) for point, ends in enumerate(zip(lows, highs, strict=True)))
    return tuple(min(max(value, least), most) for value in values)


def seed_of(term: Atom | Formula) -> int:
    """Its place among the terms that have been sampled, which terms that are never used do not change."""
    return _seeds.setdefault(term, len(_seeds))


@lru_cache(1 << 14)
def noise(point: int, seed: int) -> int:
    return int.from_bytes(blake2b(b"%d %d" % (point, seed), digest_size=6).digest())


def pick(point: int, seed: int, is_size: bool, low: int, high: int) -> int:
    """A value in the range. Each point has a style of its own; from the eighth on they are mixed."""
    bits = noise(point, seed)
    styles = _SIZE_STYLES if is_size else _INDEX_STYLES
    mix = _MIXED if point < tuning.SAMPLE_POINTS else (_SIZE_MIXES if is_size else _INDEX_MIXES)[point % 3]
    style = styles[point] if point < len(styles) else mix[bits % len(mix)]
    bits >>= 8
    least = min(max(low, 0), high)
    match style:
        case "least":
            value = least
        case "low":
            value = low
        case "high":
            value = high
        case "tiny":
            value = least + bits % 3
        case "small":
            value = least + 1 + bits % 7
        case "medium":
            value = least + 200 + bits % 3000
        case "any":
            value = least + bits % max(high - least + 1, 1)
        case "round":
            value = (least // tuning.ROUND_SIZE + 1) * tuning.ROUND_SIZE
            while value > high and value % 2 == 0 and value // 2 >= least and value:
                value //= 2
        case _:
            value = (1 << bits % max(high.bit_length(), 1)) + (bits >> 8) % 3 - 1
    return min(max(value, low), high)


_SIZE_STYLES = ("least", "high", "small", "small", "medium", "round", "low")
_INDEX_STYLES = ("high", "high", "high", "least", "high", "high", "low")
_MIXED = ("least", "least", "high", "high", "small", "small", "any", "power")
# With many sizes, a free mix seldom makes all of them small, or all but one.
_SIZE_MIXES = (_MIXED, ("tiny",), ("least", "least", "tiny", "tiny", "tiny", "tiny", "high", "power"))
_INDEX_MIXES = (_MIXED, ("high", "high", "high", "any"), ("high", "high", "high", "least"))
