"""A file of known findings, which pass while they are no easier to reach. New ones fail."""

import contextlib
import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.atomic_write import replacing
from verifier.errors import InputError
from verifier.run.codec import encode
from verifier.run.excerpts import read_lines
from verifier.run.finding_pairs import is_easier, pair
from verifier.run.known_entries import KnownEntries, KnownEntry
from verifier.run.outcome import JudgedFinding, KnownFinding, Outcome, split_name
from verifier.run.stored import read_stored
from verifier.spec import Instance
from verifier.spec.document import absolute

FORMAT = 2
_NO_WITNESSES = (
    "the baseline has no sizes for this spec, so a finding that became easier to reach would pass; "
    "--update-baseline records them"
)


@dataclass(frozen=True)
class _Content:
    findings: tuple[KnownFinding, ...]
    entries: tuple[KnownEntry, ...] = ()


class Baseline:
    """Spec names in the file are relative to it, so it holds in any checkout and from any folder."""

    def __init__(
        self, path: Path, findings: Iterable[KnownFinding] = (), entries: Iterable[KnownEntry] = ()
    ) -> None:
        self.path = absolute(path)
        self._entries = KnownEntries(entries)
        self._known: dict[tuple[str, str], list[KnownFinding]] = defaultdict(list)
        for finding in findings:
            self._known[_key(finding.spec, finding.instance)].append(finding)

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        if not os.path.exists(path):
            raise InputError(f"no such baseline: {path}; --update-baseline writes one")
        content = read_stored(path, _Content, "baseline", FORMAT)
        return cls(path, content.findings, content.entries)

    def apply(self, outcome: Outcome) -> Outcome:
        known = self._known.get(_key(self._name(outcome.spec), outcome.instance), [])
        pairing = pair(outcome.findings, known)
        findings = list(outcome.findings)
        for now in pairing.same:
            findings[now] = replace(findings[now], excuse="baseline")
        for now, then in pairing.easier.items():
            findings[now] = replace(findings[now], known_witness=known[then].witness)
        fixed = [known[then] for then in pairing.unpaired(len(known)) if outcome.conclusive]
        notes = [_NO_WITNESSES] * any(not known[then].identity for then in pairing.same.values())
        return replace(outcome, findings=tuple(findings), fixed=tuple(fixed), notes=(*outcome.notes, *notes))

    def record(self, outcome: Outcome) -> None:
        """Take an instance's findings as known. Entries go only where it is sure that they are fixed."""
        name = self._name(outcome.spec)
        key = _key(name, outcome.instance)
        known, findings = self._known[key], [f for f in outcome.findings if f.kind not in outcome.expect]
        pairing = pair(findings, known)
        entries = [_entry(name, outcome, finding) for finding in findings]
        for now, then in pairing.same.items():
            # A witness of about the same cost leaves the entry alone, so that the bar cannot creep down.
            if known[then].identity and not is_easier(known[then], findings[now]):
                entries[now] = known[then]
        kept = [known[then] for then in pairing.unpaired(len(known)) if not outcome.conclusive]
        self._known[key] = entries + kept

    def apply_entry(self, outcome: Outcome) -> Outcome:
        """Judge the needs of a scan's result, and what is not decided in it."""
        return self._entries.apply(self._name(outcome.spec), outcome) if _is_of_code(outcome) else outcome

    def record_entry(self, outcome: Outcome) -> None:
        if _is_of_code(outcome):
            self._entries.record(self._name(outcome.spec), outcome)

    def knows(self, entry: str) -> bool:
        """Whether a scan's entry or file is recorded."""
        return any(each.spec == self._name(entry) for each in self._entries)

    def instances_of(self, entry: str) -> list[KnownEntry]:
        return self._entries.of(self._name(entry))

    def relabel(self, entry: str, old: Instance, new: Instance) -> None:
        """Move all that is known of an instance to another label, unless that one is known too."""
        name, known = self._name(entry), self.instances_of(entry)
        if all(each.instance != new for each in known):
            self._entries.put(name, (replace(x, instance=new) if x.instance == old else x for x in known))
            findings = self._known.pop(_key(name, old), [])
            self._known[_key(name, new)] = [replace(each, instance=new) for each in findings]

    def keep_instances(self, entry: str, outcomes: Sequence[Outcome]) -> None:
        """Forget an entry's other instances. Their findings stay if time ran out, since they may be back."""
        name, kept = self._name(entry), [each.instance for each in outcomes]
        for known in self.instances_of(entry):
            if known.instance not in kept and all(each.finished for each in outcomes):
                self._known.pop(_key(name, known.instance), None)
        self._entries.put(name, (each for each in self.instances_of(entry) if each.instance in kept))

    def missing_specs(self) -> list[Path]:
        specs = dict.fromkeys(spec for (spec, _), known in self._known.items() if known)
        return [Path(self._located(spec)) for spec in specs if not self._exists(spec)]

    def gone(self, found: Collection[str]) -> dict[str, str]:
        """The known entries that were deleted, and why. `found` names a scan's sources and entries."""
        names = (name for name in map(self._located, self._gone(found)) if not _is_in_source(name))
        return dict.fromkeys(names, "it is in the baseline, but is gone")

    def overlooked(self, found: Collection[str]) -> list[str]:
        """The known entries that the scan no longer finds, although their files still name them."""
        return list(filter(_is_in_source, map(self._located, self._gone(found))))

    def forget_gone(self, found: Collection[str]) -> None:
        gone = set(self._gone(found))
        self._entries.forget(gone)
        for key in [key for key in self._known if key[0] in gone]:
            del self._known[key]

    def write(self) -> None:
        findings = [
            entry
            for (spec, _), entries in sorted(self._known.items())
            if self._exists(spec)
            for entry in sorted(entries, key=lambda entry: (entry.fingerprint, entry.identity))
        ]
        content = {"format": FORMAT, "findings": encode(findings)}
        if entries := [entry for entry in self._entries if self._exists(entry.spec)]:
            content["entries"] = encode(entries)
        text = json.dumps(content, indent=2)
        try:
            _replace_file(Path(os.path.realpath(self.path)), text + "\n")
        except OSError as error:
            raise InputError(f"{self.path}: cannot write the baseline: {error.strerror}") from None

    def _gone(self, found: Collection[str]) -> list[str]:
        names = set(map(self._name, found))
        sources = {source for source, _ in map(split_name, names)}
        known = dict.fromkeys(entry.spec for entry in self._entries if entry.spec not in names)
        return [
            name
            for name, (source, entry) in zip(known, map(split_name, known), strict=True)
            if entry and (source in sources or not self._exists(name))
        ]

    def _name(self, spec: str) -> str:
        file, entry = split_name(spec)
        return Path(os.path.relpath(file or ".", self.path.parent)).as_posix() + f"::{entry}" * bool(entry)

    def _located(self, name: str) -> str:
        file, separator, entry = name.partition("::")
        return os.path.normpath(self.path.parent / file) + separator + entry

    def _exists(self, name: str) -> bool:
        return any(os.path.exists(self.path.parent / file) for file in (name, split_name(name)[0]))


def _is_in_source(name: str) -> bool:
    source, entry = split_name(name)
    function = re.escape(entry.partition("<")[0].rpartition("::")[2])
    return any(re.search(rf"\b{function}\b", line.split("//")[0]) for line in read_lines(source))


def _is_of_code(outcome: Outcome) -> bool:
    """False for a written spec that is wrong, which no baseline excuses."""
    return outcome.scanned or outcome.error is None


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
