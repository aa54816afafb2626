"""Shortens the paths in a report, so that it reads the same in every checkout."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from verifier.results import Place, Undecided
from verifier.run.outcome import JudgedFinding, JudgedNeed, JudgedUndecided, Outcome, Report

Located = TypeVar("Located", Place, Undecided, JudgedFinding, JudgedNeed, JudgedUndecided)


def relative_to(folder: Path, report: Report) -> Report:
    """Paths outside the folder stay absolute."""
    prefix = re.compile(rf"(?<![\w./-]){re.escape(os.path.join(folder, ''))}")

    def short(text: str) -> str:
        return prefix.sub("", text)

    def moved(item: Located) -> Located:
        return replace(item, file=short(item.file))

    def moved_finding(finding: JudgedFinding) -> JudgedFinding:
        stack, used_at = tuple(map(moved, finding.stack)), finding.used_at and moved(finding.used_at)
        related, message = tuple(map(moved, finding.related)), short(finding.message)
        if (other := finding.other) and other.place:
            finding = replace(finding, other=replace(other, place=moved(other.place)))
        return replace(moved(finding), stack=stack, used_at=used_at, related=related, message=message)

    def moved_outcome(outcome: Outcome) -> Outcome:
        return replace(
            outcome,
            spec=short(outcome.spec),
            findings=tuple(map(moved_finding, outcome.findings)),
            undecided=tuple(replace(moved(place), reason=short(place.reason)) for place in outcome.undecided),
            source=short(outcome.source),
            needs=tuple(map(moved, outcome.needs)),
            not_judged=tuple(map(moved, outcome.not_judged)),
            error=outcome.error and short(outcome.error),
        )

    results = tuple(map(moved_outcome, report.results))
    missing = {short(path): why for path, why in report.missing.items()}
    files = {short(file): kernels for file, kernels in report.files.items()}
    unchanged = tuple(map(short, report.unchanged))
    return replace(report, results=results, unchanged=unchanged, missing=missing, files=files)
