"""The rows of the speed table."""

from collections.abc import Iterable
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    measured: str
    result: str
    target: str
    is_met: bool


def table(rows: Iterable[Row]) -> str:
    lines = ["| Measure | Measured | Result | Target | Met |", "|---|---|---|---|---|"]
    return "\n".join(
        [*lines, *(f"| {' | '.join(row[:4])} | {'yes' if row.is_met else 'NO'} |" for row in rows)]
    )
