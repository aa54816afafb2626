"""A scan's results by entry: the instances of one entry read as one."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from verifier.results import Undecided, Verdict
from verifier.run.outcome import JudgedNeed, JudgedUndecided, Outcome, Status, split_name, worst


class State(StrEnum):
    REFUTED = "refuted"
    OPEN = "not decided"
    UNDER_NEEDS = "proved under needs"
    PROVED = "proved"


@dataclass(frozen=True)
class Entry:
    outcomes: tuple[Outcome, ...]

    @property
    def name(self) -> str:
        return entry_name(self.outcomes[0])

    @property
    def file(self) -> str:
        return self.outcomes[0].source or self.outcomes[0].file

    @property
    def status(self) -> Status:
        return worst(outcome.exit_status for outcome in self.outcomes)

    @property
    def decided(self) -> bool:
        return all(outcome.conclusive and not outcome.host_only for outcome in self.outcomes)

    @property
    def state(self) -> State:
        if any(outcome.verdict is Verdict.REFUTED for outcome in self.outcomes):
            return State.REFUTED
        if not self.decided:
            return State.OPEN
        return State.UNDER_NEEDS if self.needs else State.PROVED

    @property
    def needs(self) -> list[JudgedNeed]:
        """Each once. One that is new to any instance is new."""
        found = sorted((n for each in self.outcomes for n in each.needs), key=lambda need: not need.is_new)
        needs: dict[tuple[str, str], JudgedNeed] = {}
        for need in found:
            needs.setdefault((need.text, need.check), need)
        return list(needs.values())

    @property
    def undecided(self) -> list[JudgedUndecided]:
        places = (place for outcome in self.outcomes for place in outcome.undecided)
        return list({(p.file, p.line, p.kind, p.reason): p for p in places}.values())

    @property
    def not_judged(self) -> list[Undecided]:
        places = (place for outcome in self.outcomes for place in outcome.not_judged)
        return list({(p.file, p.line, p.kind): p for p in places}.values())

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for outcome in self.outcomes for note in outcome.notes))

    @property
    def limits(self) -> list[str]:
        return list(dict.fromkeys(limit for outcome in self.outcomes for limit in outcome.limits))


def entries(outcomes: Iterable[Outcome]) -> list[Entry]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        if not is_bad_input(outcome):
            groups.setdefault(outcome.spec, []).append(outcome)
    return [Entry(tuple(group)) for group in groups.values()]


def entry_name(outcome: Outcome) -> str:
    """An entry with a written spec goes by that file, since several specs may share one adapter."""
    return split_name(outcome.spec)[1] if outcome.scanned else outcome.spec


def is_bad_input(outcome: Outcome) -> bool:
    """Whether it is an error that belongs to no entry, such as a file that does not compile."""
    named = split_name(outcome.spec)[1] if outcome.scanned else outcome.entry
    return outcome.verdict is Verdict.ERROR and not named
