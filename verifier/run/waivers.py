"""Finds the undecided places that a waiver names."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from verifier.run.excerpts import squeezed, text_before
from verifier.run.outcome import JudgedUndecided
from verifier.spec import Waiver

_ASSIGNMENT = re.compile(r"(?:[-+*/%&|^]|<<|>>)?=(?!=)")
_UP_TO_STRING = re.compile(r'\w+\("(?:\\.|[^"\\])*(?:""(?:\\.|[^"\\])*)*')  # as in asm("text


def places_named(waiver: Waiver, places: Iterable[JudgedUndecided]) -> list[JudgedUndecided]:
    """Of several on one line, it means the one where its code begins, and then the one not modelled."""
    ranked = [(rank, place) for place in places if (rank := _rank(waiver, place)) is not None]
    if len({(place.file, place.line) for _, place in ranked}) > 1:
        return [place for _, place in ranked]
    best = min((rank for rank, _ in ranked), default=None)
    return [place for rank, place in ranked if rank == best]


def _rank(waiver: Waiver, place: JudgedUndecided) -> tuple[bool, bool] | None:
    ending = PurePath(waiver.file).parts if waiver.file else ()
    function = place.function.split("<")[0].split("(")[0]
    if not (
        place.line > 0
        and waiver.line in (None, place.line)
        and waiver.kind in (None, place.kind)
        and waiver.function in (None, place.function, function, function.split("::")[-1])
        and (not ending or PurePath(place.file).parts[-len(ending) :] == ending)
    ):
        return None
    code, line = squeezed(waiver.code or ""), squeezed(place.source_line)
    starts = [match.start() for match in re.finditer(f"(?={re.escape(code)})", line)]
    if not code or not place.column:
        return (False, place.kind is not None) if starts else None
    point = len(squeezed(text_before(place.source_line, place.column)))
    ranks = [
        (start != point, place.kind is not None) for start in starts if _covers(line, start, code, point)
    ]
    return min(ranks, default=None)


def _covers(line: str, start: int, code: str, point: int) -> bool:
    end = start + len(code)
    if start > point:
        return bool(_UP_TO_STRING.fullmatch(line, point, start))
    # A store is placed at its operator, and the code may be its target.
    return point < end or (point == end and bool(_ASSIGNMENT.match(line, point)))
