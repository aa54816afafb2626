"""`&`, `|` and `^`, and which wraps of their operands the result keeps."""

from __future__ import annotations

import operator
from dataclasses import replace

from verifier.execute.machine import Machine
from verifier.execute.numbers import flag_words
from verifier.execute.numbers.bit_terms import conjunction, first_smear, low_bits, lowest_bit, masked, smear
from verifier.execute.numbers.hashes import are_bits_meant, as_hash, hashed, mixes_with_itself
from verifier.execute.numbers.integers import Integer
from verifier.execute.numbers.wraps import (
    overflows,
    read,
    read_bits,
    read_in_either_sign,
)
from verifier.terms.atoms import (
    common_multiple,
    modulo,
    without_remainders,
)
from verifier.terms.formulas import (
    FALSE,
    TRUE,
    Formula,
    at_most,
    select,
)
from verifier.terms.polynomial import ZERO
from verifier.trace.values import (
    UNSIGNED,
    Bool,
    Int,
    as_bool,
    as_int,
    boolean,
    number,
    union,
)

_CONCRETE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def logical(op: str, a: Bool | int, b: Bool | int) -> Bool | int:
    left, right = as_bool(a), as_bool(b)

    def combine(x: Formula, y: Formula) -> Formula:
        return x & y if op == "and" else x | y if op == "or" else select(x, ~y, y)

    losses = union(left.losses, right.losses)
    return boolean(combine(left.formula, right.formula), combine(left.ideal, right.ideal), losses)


def bitwise(m: Machine, op: str, a: Integer, b: Integer, bits: int) -> Integer:
    if type(a) is int and type(b) is int:
        return int(_CONCRETE[op](a, b))
    left, right = as_int(a, bits), as_int(b, bits)
    result = _bitwise(m, op, left, right, bits)
    if (op == "xor" and mixes_with_itself(left, right)) or (op == "or" and _rotates(left, right)):
        return as_hash(result)
    if left.is_hashed or right.is_hashed or not isinstance(result, Int):
        return hashed(result)
    if op == "and":
        return _masked_number(m, result, left, right) or _masked_number(m, result, right, left) or result
    for operand, other in ((left, right), (right, left)):
        if operand.shift_of is not other.term:
            result = _with_lost_bits(m, result, operand)
    is_number = bits > 32 and all(_is_natural(m, each) for each in (left, right)) and not _packs(left, right)
    return replace(result, loose=FALSE) if is_number else result


def _rotates(a: Int, b: Int) -> bool:
    return a.shift_of is b.shift_of is not None and {
        each.wrap_sites[-1].operator if each.wrap_sites else "" for each in (a, b)
    } == {"<<", ""}


def _packs(a: Int, b: Int) -> bool:
    """Whether one fills the upper half of a word, from which a cast then takes the other."""
    return any(each.term.top and common_multiple(each.term) % (1 << 32) == 0 for each in (a, b))


def _is_natural(m: Machine, value: Int) -> bool:
    """Whether it is a number that is made of sizes, and is not negative."""
    return value.loose is FALSE and not are_bits_meant(value) and m.path.proves(at_most(0, value.term))


def _with_lost_bits(m: Machine, result: Int, operand: Int) -> Int:
    """The result of an operation that keeps the operand's upper bits, and so any wrap of it."""
    if not (operand.wrap_sites or operand.losses) or are_bits_meant(operand):
        return result
    actual, ideal, losses = read_in_either_sign(m, operand)
    return replace(result, ideal=result.ideal + (ideal - actual), losses=union(result.losses, losses))


def _masked_number(m: Machine, result: Int, value: Int, mask: Int) -> Int | None:
    """`value & mask` with the value's wraps. None where it has none to keep, or is itself the mask."""
    if not value.term.top or are_bits_meant(value) or value.may_overflow:
        return None
    term, pattern = m.path.settled(value.term), m.path.settled(mask.term)
    low, high = m.path.range(pattern)
    rounds_down = m.shows(at_most(pattern, -1)) if pattern.top else low < 0 and (-low).bit_count() == 1
    exact = masked(m, m.path.settled(value.ideal), pattern, value.bits)
    if rounds_down and exact is not None:
        return replace(
            result,
            ideal=exact,
            loose=value.loose,
            wrap_sites=value.wrap_sites,
            losses=union(value.losses, result.losses),
            site=value.site,
            fits=value.fits,
        )
    if rounds_down:
        kept = _with_lost_bits(m, result, value)
        return replace(kept, loose=FALSE) if _is_natural(m, value) else kept
    if low < 0 and not pattern.top:
        return None
    is_wide = high >= 1 << 32 and _is_natural(m, value) and not are_bits_meant(mask)
    if value.ideal is value.term:
        return replace(result, loose=FALSE) if is_wide else None
    if exact is None:
        exact = result.term + modulo(m.path.settled(value.ideal) - term, 1 << high.bit_length())
    return replace(
        result, ideal=exact, losses=union(value.losses, result.losses), loose=FALSE if is_wide else TRUE
    )


def _bitwise(m: Machine, op: str, left: Int, right: Int, bits: int) -> Integer:
    """The result as bits alone."""
    losses = overflows(
        union(*(read(m, x, bits, True).losses if x.may_overflow else x.losses for x in (left, right)))
    )
    x, y = m.path.settled(left.term), m.path.settled(right.term)
    if (word := flag_words.combined(op, x, y)) is not None:
        return number(bits, word, 0, losses=losses, raw=True)
    if op == "and" and without_remainders(x + y, 1 << bits) is ZERO:
        return number(
            bits, lowest_bit(m, max(x, y, key=m.path.range), bits), UNSIGNED, losses=losses, raw=True
        )
    both, fits = masked(m, x, y, bits) or masked(m, y, x, bits), left.fits & right.fits
    if both is None:
        x, y = (read_bits(m, value, bits, False).actual for value in (left, right))
        smeared = op == "or" and (smear(m, x, y, bits) or smear(m, y, x, bits))
        if smeared:
            return number(bits, smeared, UNSIGNED, losses=losses, raw=True)
        both, fits = conjunction(m, x, y), UNSIGNED
    if op == "and" and y.value is not None and y.value > 0:
        both = low_bits(m, x, y + 1) or both
    result = both if op == "and" else x + y - both * (1 if op == "or" else 2)
    if op == "or" and len(result.terms) > 1 and (pair := first_smear(m, x, y)):
        m.memos.smears[result] = pair
    if op == "or":
        operands = m.memos.or_operands
        operands[result] = (*operands.get(x, (x,)), *operands.get(y, (y,)))
    return number(bits, result, fits, losses=losses, raw=True)


def is_union(m: Machine, value: Integer) -> bool:
    """Whether `|` made the value."""
    return isinstance(value, Int) and value.term in m.memos.or_operands
