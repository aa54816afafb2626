"""The rows of the speed table."""

from collections.abc import Iterable
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    measured: str
    result: str


def table(rows: Iterable[Row]) -> str:
    lines = ["| Measure | Measured | Result |", "|---|---|---|"]
    return "\n".join([*lines, *(f"| {' | '.join(row)} |" for row in rows)])
