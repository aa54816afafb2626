"""Pairs today's findings with earlier ones: the same fault, and no easier to reach."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verifier.run.outcome import JudgedFinding, KnownFinding

# Where sizes trade against each other, the search may end at another witness of nearly the same cost.
_TOLERANCE_PERCENT = 10

Witnessed = JudgedFinding | KnownFinding


@dataclass(frozen=True)
class Pairing:
    """By position: an earlier finding for each of today's that has one. None serves twice."""

    same: Mapping[int, int]
    easier: Mapping[int, int]

    def unpaired(self, count: int) -> list[int]:
        """The positions of the earlier findings that are gone."""
        return sorted(set(range(count)) - {*self.same.values(), *self.easier.values()})


def pair(findings: Sequence[JudgedFinding], earlier: Sequence[Witnessed]) -> Pairing:
    same: dict[int, int] = {}
    easier: dict[int, int] = {}
    left = _hardest_first(earlier)
    for pairs in (same, easier):
        for now in (number for number in _hardest_first(findings) if number not in same):
            for then in left:
                is_same = _is_same_fault(findings[now], earlier[then])
                if is_same and (pairs is easier or not is_easier(findings[now], earlier[then])):
                    pairs[now] = then
                    left.remove(then)
                    break
    return Pairing(same, easier)


def is_easier(one: Witnessed, other: Witnessed) -> bool:
    """Whether one witness needs less, is smaller in some size and larger in none, or costs clearly less."""
    if not one.identity or not other.identity:
        return False  # a baseline of format 1 has no witnesses
    if set(other.null_buffers) - set(one.null_buffers) or (other.earlier_call and not one.earlier_call):
        return True
    ours, theirs = _sizes(one), _sizes(other)
    shared = ours.keys() & theirs.keys()
    is_smaller = any(ours[name] < theirs[name] for name in shared)
    if is_smaller and all(ours[name] <= theirs[name] for name in shared):
        return True
    if not is_smaller and shared == theirs.keys():
        return False
    has_buffers = one.memory_bytes and other.memory_bytes
    cost, bar = (one.memory_bytes, other.memory_bytes) if has_buffers else (_volume(one), _volume(other))
    # Not every size adds to a buffer.
    return 100 * cost < (100 - _TOLERANCE_PERCENT) * bar or 2 * _volume(one) < _volume(other)


def _is_same_fault(finding: JudgedFinding, earlier: Witnessed) -> bool:
    return (
        finding.identity == earlier.identity
        if earlier.identity
        else finding.fingerprint == earlier.fingerprint
    )


def _hardest_first(items: Sequence[Witnessed]) -> list[int]:
    return sorted(range(len(items)), key=lambda n: (-items[n].memory_bytes, -_volume(items[n])))


def _sizes(item: Witnessed) -> dict[str, int]:
    device = {f"device.{name}": value for name, value in item.device.items()}
    return {name: abs(value) for name, value in {**item.witness, **device}.items()}


def _volume(item: Witnessed) -> int:
    return math.prod(max(1, abs(value)) for value in item.witness.values())
