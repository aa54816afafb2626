"""Reads an expected verdict from comments, and holds results against it. README.md has the format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import verifier
from verifier.report import text as rendering
from verifier.results import Finding, Kind, Result, Verdict

SECONDS = 300  # of CPU, after which a check counts as a runaway
_HELPERS = {"min": min, "max": max, "abs": abs, "cdiv": lambda a, b: -(-a // b)}
_SIZE = r"\S+=-?\d+(?: \S+=-?\d+)*"
_MARK = re.compile(rf"([a-z|-]+)(?: at ({_SIZE})(?:, not at ({_SIZE}))?| where (.+))?")
_DIRECTIVE = re.compile(r"(?:^#|  #|//)([=!?]) (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Mark:
    """Describes a finding."""

    kinds: tuple[Kind, ...]
    line: int | None = None
    witness: dict[str, int] | None = None
    safe: dict[str, int] | None = None  # a size nearby that has no fault
    condition: str = "True"

    def matches(self, finding: Finding) -> bool:
        return (
            finding.kind in self.kinds
            and self.line in (None, finding.line)
            and self.witness in (None, dict(finding.witness))
            and bool(eval(self.condition, _HELPERS | dict(finding.witness)))
        )


@dataclass(frozen=True)
class Expectation:
    verdicts: frozenset[Verdict]
    kinds: frozenset[Kind] = frozenset()
    marks: tuple[Mark, ...] = ()  # all the findings
    among: tuple[Mark, ...] = ()  # some of them
    is_partial: bool = False  # places may be left undecided beside the findings

    def objections(self, results: Sequence[Result]) -> Iterator[str]:
        """What differs in the results of one spec's instances."""
        findings = [finding for result in results for finding in result.findings]
        if not results or any(result.verdict not in self.verdicts for result in results):
            yield f"the verdict is not {' or '.join(sorted(self.verdicts))}"
        if self.kinds and {finding.kind for finding in findings} != self.kinds:
            yield f"the kinds are not {' and '.join(sorted(self.kinds))}"
        for result in results:
            is_loose = result.verdict is Verdict.REFUTED and self.is_partial
            if not is_loose and bool(result.undecided) != (result.verdict is Verdict.UNKNOWN):
                yield f"{len(result.undecided)} places are undecided"
        for mark in (*self.marks, *self.among):
            count = sum(map(mark.matches, findings))
            if not count or (count > 1 and mark.witness is not None and mark in self.marks):
                yield f"{count} findings match {mark}"
        for finding in findings if self.marks else ():
            if not any(mark.matches(finding) for mark in self.marks):
                yield f"no mark matches the {finding.kind} on line {finding.line}"


def read_mark(text: str, line: int | None = None) -> Mark:
    if not (match := _MARK.fullmatch(text.strip())):
        raise ValueError(f"{text!r} is no mark")
    kinds, at, not_at, condition = match.groups()
    witness = _size(at) if at else None
    safe = witness | _size(not_at) if not_at else None
    return Mark(tuple(map(Kind, kinds.split("|"))), line, witness, safe, condition or "True")


def _size(text: str) -> dict[str, int]:
    return {name: int(value) for name, value in (each.split("=") for each in text.split())}


def read_marks(text: str, first_line: int = 1, sign: str = "!") -> tuple[Mark, ...]:
    """A mark that follows code is tied to its line."""
    return tuple(
        read_mark(part, number if line[: match.start()].strip() else None)
        for number, line in enumerate(text.splitlines(), first_line)
        if (match := _DIRECTIVE.search(line)) and match[1] == sign
        for part in match[2].split(";")
    )


def read_expectation(text: str, first_line: int = 1) -> Expectation:
    (header,) = (rest for sign, rest in _DIRECTIVE.findall(text) if sign == "=")
    verdicts, *kinds = header.removesuffix(" ...").split()
    marks = read_marks(text, first_line)
    expected = Expectation(
        frozenset(map(Verdict, verdicts.split("|"))),
        frozenset(map(Kind, kinds)),
        marks,
        read_marks(text, first_line, "?"),
        header.endswith(" ...") or not (kinds or marks),
    )
    if expected.verdicts == {Verdict.REFUTED} and not (kinds or expected.marks or expected.among):
        raise ValueError(f"'refuted' near line {first_line} does not say what is found")
    return expected


def states_a_verdict(path: Path) -> bool:
    sign = {".cu": "//", ".hip": "//", ".toml": "#", ".py": "#"}.get(path.suffix)
    return bool(sign and re.search(f"^{sign}= ", path.read_text(), re.MULTILINE))


def expectation_of(path: Path) -> Expectation:
    """What a spec file's comments state. A shipped spec has only its `expect` key."""
    if states_a_verdict(path):
        return read_expectation(path.read_text())
    if kinds := verifier.load(path).expect:
        return Expectation(frozenset({Verdict.REFUTED}), marks=(Mark(tuple(kinds)),))
    return Expectation(frozenset({Verdict.PROVED}))


def assert_met(expected: Expectation, results: Sequence[Result], shown: str = "") -> None:
    if objections := list(expected.objections(results)):
        raise AssertionError("\n".join([*objections, shown or _summary(results)]))


def _summary(results: Sequence[Result]) -> str:
    lines = []
    for result in results:
        lines.append(f"got {result.verdict}")
        lines += (f"  line {f.line}: {f.kind} at {dict(f.witness)}: {f.message}" for f in result.findings)
        lines += (f"  line {each.line}: {each.reason}" for each in result.undecided)
    return "\n".join(lines)


def check_spec_file(path: Path) -> verifier.Report:
    """Check as a user does, which leaves the results in the cache for the tests that replay them."""
    report = verifier.check(path, timeout=SECONDS)
    assert_met(expectation_of(path), report.results, rendering.render(report))
    return report
