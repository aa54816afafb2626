"""Gives each finding its source line, and names for it that do not depend on line numbers."""

import hashlib
import os
import re
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from verifier.results import Place
from verifier.run.job import JobResult
from verifier.run.outcome import JudgedFinding, JudgedNeed, JudgedUndecided, Outcome, split_name

_LINES_OF_A_CALL = 40
_NOISE = re.compile(r"//[^\n]*|/\*.*?\*/|<<<.*?>>>", re.DOTALL)
_LOCATION = re.compile(r" at [^()]*:\d+:\d+(?=\))")  # in the name of a lambda or an unnamed type


class Excerpts:
    """Reads each file once, so it serves one run."""

    def __init__(self) -> None:
        self._lines = cache(read_lines)

    def outcome(self, answer: JobResult) -> Outcome:
        result = answer.result
        if result.scanned:  # what concerns the whole entry is placed in its source
            source = result.source or split_name(result.spec)[0]
            places = (replace(u, file=source) if u.file == result.spec else u for u in result.undecided)
            result = replace(result, undecided=tuple(places))
        findings = [
            JudgedFinding(
                **_fields(f),
                source_line=self._at(f.file, f.line),
                related_lines=tuple(self._at(place.file, place.line) for place in f.related),
            )
            for f in result.findings
        ]
        findings = [replace(f, identity=self._identity(f, result.spec)) for f in findings]
        undecided = (
            JudgedUndecided(**_fields(u), source_line=self._at(u.file, u.line)) for u in result.undecided
        )
        judged: dict[str, Any] = {
            "findings": _fingerprinted(findings, result.spec),
            "undecided": tuple(undecided),
            "needs": tuple(
                JudgedNeed(**_fields(n), source_line=self._at(n.file, n.line)) for n in result.needs
            ),
        }
        return Outcome(**_fields(result) | judged, finished=answer.finished)

    def _identity(self, finding: JudgedFinding, spec: str) -> str:
        """Baselines store this, so what goes into it is part of the baseline's format."""
        parts = (
            *_place_of(finding, spec),
            finding.rule,
            finding.access.mode if finding.access else "",
            finding.launch.kernel if finding.launch else "",
            *(f"{call.function} {self._arguments(call)}" for call in finding.stack[1:]),
        )
        return _digest(_LOCATION.sub("", "\n".join(parts)))

    def _arguments(self, call: Place) -> str:
        """Return a call up to its closing parenthesis, whatever its layout and its grid."""
        first, *rest = self._lines(call.file)[call.line - 1 :][:_LINES_OF_A_CALL] or [""]
        text = "\n".join([first[len(text_before(first, call.column)) :], *rest])
        text, depth = squeezed(_NOISE.sub("", text)), 0
        for end, character in enumerate(text):
            depth += (character == "(") - (character == ")")
            if depth <= 0 and character in ");{}":
                return text[: end + 1]
        return text

    def _at(self, file: str, line: int) -> str:
        lines = self._lines(file) if line else []
        return lines[line - 1] if 0 < line <= len(lines) else ""


def squeezed(code: str) -> str:
    return "".join(code.split())


def code_of(line: str) -> str:
    """A line without its comment and its layout."""
    return squeezed(line.split("//")[0])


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
    """Findings at one place share a fingerprint. Copies of a line are numbered from the top."""
    copies: dict[str, list[tuple[str, int]]] = {}
    fingerprints = {}
    for number, finding in sorted(enumerate(findings), key=lambda pair: (pair[1].line, pair[1].column)):
        place, line = "\n".join(_place_of(finding, spec)), (finding.file, finding.line)
        lines = copies.setdefault(place, [])
        lines += [line] * (line not in lines)
        fingerprints[number] = _digest(f"{place}\n{lines.index(line) + 1}")
    return tuple(replace(finding, fingerprint=fingerprints[n]) for n, finding in enumerate(findings))


def _place_of(finding: JudgedFinding, spec: str) -> tuple[str, ...]:
    """Baselines store digests of this, so it is part of the baseline's format."""
    return (
        finding.kind.value,
        os.path.basename(finding.file) if finding.file != spec else "",
        finding.function,
        code_of(finding.source_line),
        str(len(squeezed(text_before(finding.source_line, finding.column)))),
        finding.clause or "",
        finding.access.buffer if finding.access else "",
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:20]
