"""Joins the findings that dtypes and entries share, so that each cause is told once."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from verifier.report import chain, sentences
from verifier.report.scan.entries import entry_name
from verifier.report.sentences import DetailRow
from verifier.results import ARITHMETIC_KINDS, Kind, Place
from verifier.run.outcome import JudgedFinding, Outcome

_MOST_ENTRIES = 4

Sighting = tuple[JudgedFinding, Outcome]
_Key = tuple[Kind, str, str, int, int]


@dataclass(frozen=True)
class Cause:
    finding: JudgedFinding  # the most urgent one, with the other places of all
    outcomes: tuple[Outcome, ...]  # the results that have it; the first has `finding`

    @property
    def entries(self) -> list[str]:
        return list(dict.fromkeys(map(entry_name, self.outcomes)))

    def reached_by(self) -> list[DetailRow]:
        """The entry that the sizes belong to, and the others."""
        first, *others = self.entries
        rows = [("entry", sentences.title(first, self.outcomes[0].instance))]
        if instances := sum(entry_name(each) == first for each in self.outcomes[1:]):
            rows = [("entry", f"{rows[0][1]}, and {sentences.count(instances, 'other instance')}")]
        if others:
            rows.append(("also from", sentences.some(others, _MOST_ENTRIES)))
        return rows


def causes(outcomes: Iterable[Outcome]) -> list[Cause]:
    """What fails the gate comes first, and then what ordinary shapes reach."""
    sightings = sorted(((f, outcome) for outcome in outcomes for f in outcome.findings), key=_urgency)
    groups: dict[_Key, list[Sighting]] = {}
    leaders: dict[_Key, _Key] = {}
    for finding, outcome in sightings:
        own = _key(finding, chain.head(finding))
        leader = leaders.setdefault(own, own)
        for place in finding.related:
            leaders.setdefault(_key(finding, place), leader)
        groups.setdefault(leader, []).append((finding, outcome))
    return [_joined(group) for group in groups.values()]


def _urgency(sighting: Sighting) -> tuple[object, ...]:
    finding, _ = sighting
    return (
        bool(finding.excuse),
        math.inf if finding.distance is None else finding.distance,
        not finding.ordinary,
        finding.memory_bytes,
        finding.file,
        finding.line,
    )


def _key(finding: JudgedFinding, place: Place) -> _Key:
    """The steps of one line's arithmetic are mended together."""
    if finding.kind in ARITHMETIC_KINDS:
        return Kind.OVERFLOW, "", place.file, place.line, 0
    return finding.kind, finding.rule, place.file, place.line, place.column


def _joined(group: Sequence[Sighting]) -> Cause:
    first = group[0][0]
    places: dict[tuple[str, int], tuple[Place, str]] = {}
    for finding, _ in group:
        own = (chain.head(finding), "" if finding.system_frames else finding.source_line)
        for place, line in (own, *sentences.related_places(finding)):
            places.setdefault((place.file, place.line), (place, line))
    others = list(places.values())[1:]
    finding = replace(first, related=tuple(p for p, _ in others), related_lines=tuple(t for _, t in others))
    return Cause(finding, tuple({id(outcome): outcome for _, outcome in group}.values()))
