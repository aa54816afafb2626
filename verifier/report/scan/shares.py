"""How much of a library a scan decided, and why not the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from verifier.report import sentences
from verifier.report.scan.entries import Entry, State, entries, is_bad_input
from verifier.results import Verdict
from verifier.run.outcome import Outcome, Report

_COMPILER_ERROR = re.compile(r"^(?:(.+?:\d+):\d+: )?(?:fatal )?error: (.*)", re.MULTILINE)
_ARGUMENTS = re.compile(r"<[^<>]*>|\([^()]*\)")
_PROGRESS = re.compile(r"\((executing|deciding) .*\)$")
_LINE_NUMBER = re.compile(r"(?:\S+:\d+(?::\d+)?|\bline \d+)")


@dataclass(frozen=True)
class Share:
    noun: str
    decided: int
    total: int
    remark: str

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.decided // max(self.total, 1)

    @property
    def text(self) -> str:
        share = f"{self.decided} of {self.total} decided ({self.percent}%)"
        return f"{share}: {self.remark}" if self.remark else share


@dataclass(frozen=True)
class Obstacle:
    """One reason for which entries or files are not decided."""

    reason: str
    number: int
    noun: str
    example: str  # a place

    @property
    def amount(self) -> str:
        return sentences.count(self.number, self.noun)


def shares(report: Report) -> list[Share]:
    """A file is decided if all its entries and kernels are; a kernel, if all entries that launch it are.

    A file with neither has nothing to decide, and is not counted.
    """
    found = entries(report.results)
    launched = _launched_by(found)
    decided = launched - _launched_by(entry for entry in found if not entry.decided)
    defined = {file: set(map(_kernel_name, names)) for file, names in report.files.items()}
    kernels = launched.union(*defined.values())

    broken = {outcome.file for outcome in report.results if outcome.scanned and is_bad_input(outcome)}
    files = {*broken, *(entry.file for entry in found if entry.outcomes[0].scanned)}
    files |= {file for file, names in defined.items() if names}
    scanned = len(files | defined.keys())
    open_files = broken | {entry.file for entry in found if not entry.decided}
    open_files |= {file for file, names in defined.items() if names - decided}

    states = Counter(entry.state for entry in found if entry.decided)
    verdicts = ", ".join(f"{states[state]} {state}" for state in reversed(State) if states[state])
    missed = len(kernels - launched)
    return [
        Share(
            "files",
            len(files - open_files),
            len(files),
            f"{scanned - len(broken)} of {scanned} scanned compile",
        ),
        Share("entries", states.total(), len(found), verdicts),
        Share("kernels", len(decided), len(kernels), f"{missed} never reached" * bool(missed)),
    ]


def unreached(report: Report) -> dict[str, list[str]]:
    """The kernels that no checked call launches, by file."""
    launched = _launched_by(entries(report.results))
    names = {file: dict.fromkeys(map(_kernel_name, each)) for file, each in report.files.items()}
    return {file: own for file in names if (own := [each for each in names[file] if each not in launched])}


def _launched_by(found: Iterable[Entry]) -> set[str]:
    return {name for entry in found for name in _kernels(entry)}


def obstacles(outcomes: Sequence[Outcome]) -> list[Obstacle]:
    """The most frequent first. An entry counts once for each of its reasons."""
    places: dict[tuple[str, str], dict[str, str]] = {}
    for outcome in outcomes:
        if outcome.scanned or not is_bad_input(outcome):
            noun = "file" if is_bad_input(outcome) else "entry"
            for reason, place in _reasons(outcome):
                key = _LINE_NUMBER.sub("...", reason).replace(f" of {outcome.entry} ", " "), noun
                places.setdefault(key, {}).setdefault(outcome.spec, place)
    found = (Obstacle(reason, len(at), noun, min(at.values())) for (reason, noun), at in places.items())
    return sorted(found, key=lambda obstacle: (-obstacle.number, obstacle.reason))


def _reasons(outcome: Outcome) -> Iterator[tuple[str, str]]:
    if outcome.verdict is Verdict.ERROR:
        error = outcome.error or "an error"
        first = _COMPILER_ERROR.search(error)
        yield (first[2], first[1] or outcome.file) if first else (error.split("\n")[0], outcome.file)
    elif outcome.verdict is Verdict.VACUOUS:
        yield "no size is accepted", outcome.file
    elif outcome.verdict is Verdict.UNKNOWN and not outcome.undecided:
        yield "no size was shown to be accepted", outcome.file
    if outcome.host_only:
        yield "only the host side was checked", outcome.file
    for place in outcome.undecided:
        where = f"{place.file}:{place.line}" if place.line else place.file
        if outcome.finished:
            yield sentences.undecided_text(place), where
        elif not place.reason.startswith("the check was stopped"):  # the stop is the cause of those
            yield _PROGRESS.sub(r"(\1)", sentences.undecided_text(place)), where


def _kernels(entry: Entry) -> set[str]:
    return {_kernel_name(name) for outcome in entry.outcomes for name in outcome.kernels}


def _kernel_name(name: str) -> str:
    """Without its namespaces and its template arguments."""
    while _ARGUMENTS.search(name):
        name = _ARGUMENTS.sub("", name)
    return name.partition("[")[0].rpartition("::")[2].strip()
