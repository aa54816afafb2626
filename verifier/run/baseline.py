"""A file of known findings, which pass while new ones fail."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.errors import InputError
from verifier.results import Verdict
from verifier.run.codec import encode
from verifier.run.outcome import KnownFinding, Outcome
from verifier.run.stored import read_stored
from verifier.spec.document import absolute

FORMAT = 1


@dataclass(frozen=True)
class _Content:
    findings: tuple[KnownFinding, ...]


class Baseline:
    """Spec names in the file are relative to it, so it holds in any checkout and from any folder."""

    def __init__(self, path: Path, findings: Iterable[KnownFinding] = ()) -> None:
        self.path = absolute(path)
        self._known: dict[tuple[str, str], list[KnownFinding]] = defaultdict(list)
        for finding in findings:
            self._known[_key(finding.spec, finding.instance)].append(finding)

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        if not os.path.exists(path):
            raise InputError(f"no such baseline: {path}; --update-baseline writes one")
        return cls(path, read_stored(path, _Content, "baseline", FORMAT).findings)

    def apply(self, outcome: Outcome) -> Outcome:
        known = self._known.get(_key(self._name(outcome), outcome.instance), [])
        listed = {entry.fingerprint for entry in known}
        found = {finding.fingerprint for finding in outcome.findings}
        findings = (replace(f, excuse="baseline") if f.fingerprint in listed else f for f in outcome.findings)
        fixed = (entry for entry in known if entry.fingerprint not in found and _is_conclusive(outcome))
        return replace(outcome, findings=tuple(findings), fixed=tuple(fixed))

    def record(self, outcome: Outcome) -> None:
        """Take an instance's findings as known. Entries go only where it is sure that they are fixed."""
        name = self._name(outcome)
        key = _key(name, outcome.instance)
        kept = [] if _is_conclusive(outcome) else self._known[key]
        found = [
            KnownFinding(name, outcome.instance, f.fingerprint, f.kind, f.function, f.source_line.strip())
            for f in outcome.findings
            if f.kind not in outcome.expect
        ]
        self._known[key] = list({entry.fingerprint: entry for entry in (*kept, *found)}.values())

    def write(self) -> None:
        findings = [
            entry
            for (spec, _), entries in sorted(self._known.items())
            if os.path.exists(self.path.parent / spec)
            for entry in sorted(entries, key=lambda entry: entry.fingerprint)
        ]
        text = json.dumps({"format": FORMAT, "findings": encode(findings)}, indent=2)
        try:
            self.path.write_text(text + "\n")
        except OSError as error:
            raise InputError(f"{self.path}: cannot write the baseline: {error.strerror}") from None

    def _name(self, outcome: Outcome) -> str:
        return Path(os.path.relpath(outcome.spec, self.path.parent)).as_posix()


def _key(spec: str, instance: Mapping[str, int | str]) -> tuple[str, str]:
    return spec, json.dumps(dict(instance), sort_keys=True)


def _is_conclusive(outcome: Outcome) -> bool:
    return outcome.verdict in (Verdict.PROVED, Verdict.REFUTED) and not outcome.undecided
