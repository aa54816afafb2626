"""Compares and hashes strings that hold symbolic numbers, as a cache of compiled kernels does its keys."""

from __future__ import annotations

import re

from verifier.execute.jit import text
from verifier.execute.jit.splits import compiles_kernels
from verifier.execute.jit.text import STRING, TAG, Letter, Number, Text
from verifier.execute.machine import Machine
from verifier.execute.models.registry import CallModel
from verifier.trace.values import Value, canonical

_PAIR = r"IcNS_11char_traitsIcEENS_9allocatorIcEEEE(?:b|Da)RKNS_12basic_stringIT_T0_T1_EESB_"
_EQUAL = rf"_ZNSt3__1eq{TAG}{_PAIR}"
COMPARING_CALL = (
    rf"{_EQUAL}|_ZNSt3__1ss{TAG}{_PAIR}|{STRING}7compare{TAG}ERKS5_"
    rf"|_ZNSt3__130__default_three_way_comparatorINS_12basic_stringIc\w+EEEES6_vEcl{TAG}ERKS6_S9_"
)
HASHING_CALL = r"_ZNKSt3__113__string_hashIc.*"


def _is_same(a: Letter, b: Letter) -> bool:
    if isinstance(a, Number) and isinstance(b, Number) and a.reading and b.reading:
        return a.reading.actual == b.reading.actual
    return a == b


def _order(a: Text, b: Text) -> int | None:
    """None where it depends on a number's digits."""
    for left, right in zip(a, b, strict=False):
        if isinstance(left, text.Blank) or not _is_same(left, right):
            return (
                (left > right) - (left < right) if isinstance(left, int) and isinstance(right, int) else None
            )
    return (
        None
        if any(isinstance(each, text.Blank) for each in (*a, *b))
        else (len(a) > len(b)) - (len(a) < len(b))
    )


def comparing_model(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    if not m.memos.text_holds_numbers:
        return None
    a, b = (text.string_letters(m, each) for each in arguments[-2:])
    if a is None or b is None or (order := _order(a, b)) is None:
        return None
    return lambda call: canonical(int(order == 0) if re.fullmatch(_EQUAL, symbol) else order, call.bits)


def hashing_model(m: Machine, symbol: str, arguments: list[Value]) -> CallModel | None:
    """Give all keys of a container one hash, since equal keys must hash alike whatever their digits."""
    is_for_container = re.match(r"_ZZ?NK?St.*__(?:unordered_map_hasher|hash_table)", m.frame.function.symbol)
    return (lambda _: 0) if is_for_container and compiles_kernels(m) else None
