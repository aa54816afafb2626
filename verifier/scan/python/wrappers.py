"""The Python part of a scan: its files and its entries, or the files that it may not import."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from verifier.record.log import Call
from verifier.results import Verdict
from verifier.scan.entries import Entry
from verifier.scan.index import FileIndex
from verifier.scan.python.entries import survey_of, triton_files, unit_for
from verifier.scan.recorded.matching import recorded_wrappers
from verifier.scan.tree import Settings
from verifier.spec import Spec
from verifier.spec.document import absolute
from verifier.spec.python_sources import PERMISSION, is_python, may_run_python

NOT_IMPORTED = f"importing a Python source executes its code; allow that with --run-python or {PERMISSION}=1"


@dataclass
class Wrappers:
    units: list[Spec] = field(default_factory=list)
    indexes: list[FileIndex] = field(default_factory=list)  # one for each unit
    entries: list[Entry] = field(default_factory=list)
    libraries: set[str] = field(default_factory=set)  # the modules of PyTorch that they import
    left_out: list[str] = field(default_factory=list)


def wrappers_for(
    paths: Sequence[Path], files: Sequence[Path], calls: Sequence[Call], settings: Settings
) -> Wrappers:
    """A function that was recorded is an entry even if the source shows a caller of it."""
    named = [each for each in map(absolute, paths) if is_python(each) and each in files]
    chosen, include = (
        list(dict.fromkeys([*named, *triton_files(files)])),
        list(map(absolute, settings.include)),
    )
    survey = survey_of(chosen, settings.target, include)
    recorded = recorded_wrappers(calls, files, settings.target, include)
    entries = list({each.label: each for each in (*survey.entries, *recorded)}.values())
    sources = dict.fromkeys(
        [*map(Path, survey.kernels), *survey.problems, *(x.units[0].source for x in entries)]
    )
    if not may_run_python():
        return Wrappers(left_out=list(map(str, sources)))
    indexes = [
        FileIndex(
            str(x),
            {},
            Verdict.UNKNOWN,
            kernels=survey.kernels.get(str(x), ()),
            problem=survey.problems.get(x, ""),
        )
        for x in sources
    ]
    return Wrappers(
        [unit_for(each, settings.target, include) for each in sources], indexes, entries, survey.libraries
    )
