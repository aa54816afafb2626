"""Picks the instances of a kernel template that the inference runs. The check runs them all."""

import re
from collections.abc import Collection

from verifier.scan import tuning
from verifier.scan.index import plain_name

_NUMBER = re.compile(r"\d+(?=U?L*$)")


def left_out(kernels: Collection[str]) -> frozenset[str]:
    """Of a large dispatch, all but a few that have each flag and type, and two values of each number."""
    templates: dict[str, list[str]] = {}
    for name in sorted(kernels):
        templates.setdefault(plain_name(name), []).append(name)
    large = (each for each in templates.values() if len(each) > tuning.MOST_TEMPLATE_INSTANCES)
    return frozenset(name for each in large for name in set(each) - _covering(each))


def _covering(names: list[str]) -> set[str]:
    traits = {name: set(enumerate(map(_argument, re.split("[<,>]", name)))) for name in names}
    numbers: dict[int, set[int]] = {}
    wanted = set[tuple[int, int | str]]()
    for position, value in set().union(*traits.values()):
        if isinstance(value, int):
            numbers.setdefault(position, set()).add(value)
        else:
            wanted.add((position, value))
    for position, values in numbers.items():
        wanted |= {(position, max(values)), (position, sorted(values)[(len(values) - 1) // 2])}
    chosen = set()
    while wanted:
        chosen.add(best := max(names, key=lambda name: len(traits[name] & wanted)))
        wanted -= traits[best]
    return chosen


def _argument(text: str) -> int | str:
    return int(number[0]) if (number := _NUMBER.match(text.strip())) else text.strip()
