"""One way to compile a recipe: what stands in each hole, and which lines are rewritten."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verifier.frontend.rtc.recipe import HOLE, hole_number

NUMBER = "__guardproof_number_"
NUMBER_CALL = re.compile(rf"{NUMBER}\w+\s*\(\s*(\d+)\s*\)")

# The function that gives a symbolic number of each C type. `long long` differs only for overloads.
NUMBER_FUNCTIONS = {
    "int": "int",
    "unsigned": "unsigned",
    "long": "long",
    "unsigned long": "unsigned_long",
    "long long": "long",
    "unsigned long long": "unsigned_long",
    "double": "double",
    "float": "double",
}


class Line(NamedTuple):
    file: str
    number: int


@dataclass(frozen=True)
class HoleProduct:
    holes: tuple[int, ...]
    constant: int


@dataclass(frozen=True)
class Specialisation:
    values: Mapping[int, int] = field(default_factory=dict)  # the holes that hold digits
    types: Mapping[int, str] = field(default_factory=dict)  # the C type of each other hole
    lines: Mapping[Line, str] = field(default_factory=dict)  # each replaces a line and its continuations
    decided: Mapping[Line, bool] = field(default_factory=dict)  # the conditions among those lines
    macros: Mapping[str, str] = field(default_factory=dict)  # what the rewritten lines need
    bounds: Mapping[int, HoleProduct] = field(default_factory=dict)  # what each of launch_bounds.mark means
    relaxed_for: int | None = None  # the first hole for which a constant became a run-time value

    @property
    def key(self) -> object:
        return tuple(
            tuple(sorted(table.items())) for table in (self.values, self.types, self.lines, self.macros)
        )

    def with_value(self, hole: int, value: int) -> "Specialisation":
        return replace(self, values={**self.values, hole: value})

    def with_type(self, hole: int, type: str) -> "Specialisation":
        return replace(self, types={**self.types, hole: type})

    def with_line(self, line: Line, text: str) -> "Specialisation":
        return replace(self, lines={**self.lines, line: text})

    def deciding(self, line: Line, keyword: str, holds: bool) -> "Specialisation":
        return replace(
            self.with_line(line, f"#{keyword} {int(holds)}"), decided={**self.decided, line: holds}
        )

    def spell(self, text: str) -> str:
        return HOLE.sub(self._filling, text)

    def _filling(self, match: re.Match[str]) -> str:
        hole = hole_number(match)
        if hole in self.values:
            return f"{self.values[hole]}{match[2] or ''}"
        # Wherever a constant is needed a statement is a hard error: a mere call would count as a failed
        # substitution in a template, and silently select other code.
        type = self.types.get(hole, "int")
        return f"({{ ({type}){NUMBER}{NUMBER_FUNCTIONS[type]}({hole}); }})"


def integer_types(suffix: str) -> list[tuple[str, int]]:
    """The types that a decimal literal may have, each with the largest magnitude that gets it."""
    letters = suffix.lower()
    long = "long long" if "ll" in letters else "long"
    if "u" in letters:
        types = [("unsigned", 2**32 - 1), (f"unsigned {long}", 2**64 - 1)]
    else:
        types = [("int", 2**31 - 1), (long, 2**63 - 1), ("unsigned long long", 2**64 - 1)]
    return types[1:] if "l" in letters else types
