"""Gives each finding its source line, and a fingerprint that does not depend on line numbers."""

import hashlib
import os
from collections import Counter
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from verifier.run.job import Answer
from verifier.run.outcome import JudgedFinding, JudgedUndecided, Outcome


class Excerpts:
    """Reads each file once, so it serves one run."""

    def __init__(self) -> None:
        self._lines = cache(read_lines)

    def outcome(self, answer: Answer) -> Outcome:
        result = answer.result
        findings = [
            JudgedFinding(**_fields(f), source_line=self._at(f.file, f.line)) for f in result.findings
        ]
        undecided = (
            JudgedUndecided(**_fields(u), source_line=self._at(u.file, u.line)) for u in result.undecided
        )
        judged: dict[str, Any] = {
            "findings": _fingerprinted(findings, result.spec),
            "undecided": tuple(undecided),
        }
        return Outcome(**_fields(result) | judged, finished=answer.finished)

    def _at(self, file: str, line: int) -> str:
        lines = self._lines(file) if line else []
        return lines[line - 1] if 0 < line <= len(lines) else ""


def squeezed(code: str) -> str:
    return "".join(code.split())


def text_before(line: str, column: int) -> str:
    """Return what precedes a column, which clang counts in bytes from 1."""
    return line.encode(errors="surrogateescape")[: max(column - 1, 0)].decode(errors="surrogateescape")


def read_lines(file: str) -> list[str]:
    """Split a file where clang does, which is not at a form feed or a Unicode line separator."""
    try:
        content = Path(file).read_bytes() if os.path.isfile(file) else b""
    except OSError:
        return []
    return [line.decode("utf-8-sig", "surrogateescape") for line in content.splitlines()]


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _fingerprinted(findings: list[JudgedFinding], spec: str) -> tuple[JudgedFinding, ...]:
    """Baselines store these, so what goes into them is part of the baseline's format."""
    twins: Counter[str] = Counter()
    fingerprints = {}
    for number, finding in sorted(enumerate(findings), key=lambda pair: (pair[1].line, pair[1].column)):
        parts = (
            finding.kind.value,
            os.path.basename(finding.file) if finding.file != spec else "",
            finding.function,
            squeezed(finding.source_line.split("//")[0]),
            str(len(squeezed(text_before(finding.source_line, finding.column)))),
            finding.clause or "",
            finding.access.buffer if finding.access else "",
        )
        identity = "\n".join(parts)
        twins[identity] += 1
        digest = hashlib.sha256(f"{identity}\n{twins[identity]}".encode(errors="surrogateescape"))
        fingerprints[number] = digest.hexdigest()[:20]
    return tuple(replace(finding, fingerprint=fingerprints[n]) for n, finding in enumerate(findings))
