"""A file of known findings, which pass while they are no easier to reach. New ones fail."""

import contextlib
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.atomic_write import replacing
from verifier.errors import InputError
from verifier.results import Verdict
from verifier.run.codec import encode
from verifier.run.finding_pairs import is_easier, pair
from verifier.run.outcome import JudgedFinding, KnownFinding, Outcome
from verifier.run.stored import read_stored
from verifier.spec.document import absolute

FORMAT = 2
_NO_WITNESSES = (
    "the baseline has no sizes for this spec, so a finding that became easier to reach would pass; "
    "--update-baseline records them"
)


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
        pairing = pair(outcome.findings, known)
        findings = list(outcome.findings)
        for now in pairing.same:
            findings[now] = replace(findings[now], excuse="baseline")
        for now, then in pairing.easier.items():
            findings[now] = replace(findings[now], known_witness=known[then].witness)
        fixed = [known[then] for then in pairing.unpaired(len(known)) if _is_conclusive(outcome)]
        notes = [_NO_WITNESSES] * any(not known[then].identity for then in pairing.same.values())
        return replace(outcome, findings=tuple(findings), fixed=tuple(fixed), notes=(*outcome.notes, *notes))

    def record(self, outcome: Outcome) -> None:
        """Take an instance's findings as known. Entries go only where it is sure that they are fixed."""
        name = self._name(outcome)
        key = _key(name, outcome.instance)
        known, findings = self._known[key], [f for f in outcome.findings if f.kind not in outcome.expect]
        pairing = pair(findings, known)
        entries = [_entry(name, outcome, finding) for finding in findings]
        for now, then in pairing.same.items():
            # A witness of about the same cost leaves the entry alone, so that the bar cannot creep down.
            if known[then].identity and not is_easier(known[then], findings[now]):
                entries[now] = known[then]
        kept = [known[then] for then in pairing.unpaired(len(known)) if not _is_conclusive(outcome)]
        self._known[key] = entries + kept

    def missing_specs(self) -> list[Path]:
        specs = dict.fromkeys(self.path.parent / spec for (spec, _), known in self._known.items() if known)
        return [Path(os.path.normpath(spec)) for spec in specs if not os.path.exists(spec)]

    def write(self) -> None:
        findings = [
            entry
            for (spec, _), entries in sorted(self._known.items())
            if os.path.exists(self.path.parent / spec)
            for entry in sorted(entries, key=lambda entry: (entry.fingerprint, entry.identity))
        ]
        text = json.dumps({"format": FORMAT, "findings": encode(findings)}, indent=2)
        try:
            _replace_file(Path(os.path.realpath(self.path)), text + "\n")
        except OSError as error:
            raise InputError(f"{self.path}: cannot write the baseline: {error.strerror}") from None

    def _name(self, outcome: Outcome) -> str:
        return Path(os.path.relpath(outcome.spec, self.path.parent)).as_posix()


def _entry(spec: str, outcome: Outcome, finding: JudgedFinding) -> KnownFinding:
    return KnownFinding(
        spec,
        outcome.instance,
        finding.fingerprint,
        finding.kind,
        finding.function,
        finding.source_line.strip(),
        finding.identity,
        finding.rule,
        finding.launch.kernel if finding.launch else "",
        finding.witness,
        finding.device,
        finding.memory_bytes,
        finding.null_buffers,
        finding.earlier_call,
    )


def _replace_file(path: Path, text: str) -> None:
    """The file holds its old text until all of the new is on the disk."""
    with replacing(path) as draft:
        with draft.open("x", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)


def _key(spec: str, instance: Mapping[str, int | str]) -> tuple[str, str]:
    return spec, json.dumps(dict(instance), sort_keys=True)


def _is_conclusive(outcome: Outcome) -> bool:
    return outcome.verdict in (Verdict.PROVED, Verdict.REFUTED) and not outcome.undecided
