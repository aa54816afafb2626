"""Adds tests to a folder, and leaves alone all that someone has changed there."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from verifier.errors import InputError
from verifier.regression.archive import RUNNER_FILE, is_runner, runner_archive
from verifier.regression.frameworks import Framework
from verifier.regression.origins import portable
from verifier.regression.selection import RegressionTest, identifier
from verifier.replay.native.unit import NativeUnit
from verifier.replay.python.cases import PythonSubject
from verifier.replay.subject import Subject
from verifier.spec import Spec

FORMAT = 1

_OWNER_FILE = "spec.txt"


@dataclass(frozen=True)
class Written:
    file: Path
    added: tuple[str, ...]
    present: tuple[str, ...]


def write_tests(folder: Path, spec: Spec, tests: Sequence[RegressionTest], framework: Framework) -> Written:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out: {folder} is not a folder")
    runner = folder / RUNNER_FILE
    if runner.exists() and not is_runner(runner.read_bytes()):
        raise InputError(f"{runner} was not written by guardproof; move it, or choose another --out")
    suite = _claim_suite(folder, spec)
    file = folder / framework.filled(framework.file_name, suite)
    text = file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""
    if text and RUNNER_FILE not in text:
        raise InputError(f"{file} was not written by guardproof; move it, or choose another --out")

    runner.write_bytes(runner_archive())
    for test in tests:
        _write_description(folder / suite / f"{test.name}.json", test)
    # A test that was renamed or commented out still holds its name.
    present = [test.name for test in tests if re.search(rf"(?:\b|test_){test.name}\b", text)]
    added = [test.name for test in tests if test.name not in present]
    with file.open("a", encoding="utf-8") as stream:
        stream.write("" if text else framework.filled(framework.head, suite))
        stream.writelines(framework.filled(framework.test, suite, name) for name in added)
    return Written(file, tuple(added), tuple(present))


def _claim_suite(folder: Path, spec: Spec) -> str:
    """Return the name of this spec's tests. Two specs may share one, so its folder records whose it is."""
    owner = os.fsencode(_relative(spec.path, folder)) + b"\n"
    name = identifier(re.sub(r"[-. ]", "_", f"{spec.source.stem}_{spec.path.stem}"))
    for suite in (name, f"{name}_{hashlib.sha256(owner).hexdigest()[:6]}"):
        record = folder / suite / _OWNER_FILE
        if not os.path.lexists(folder / suite):
            record.parent.mkdir(parents=True)
            record.write_bytes(owner)
        if record.is_file() and record.read_bytes().strip() == owner.strip():
            return suite
    raise InputError(f"{folder / name} holds other files; move it, or choose another --out")


def _write_description(file: Path, test: RegressionTest) -> None:
    """Bring a description up to date with the spec, unless it was edited."""
    if file.exists() and not _is_unedited(file):
        return
    description = {
        "format": FORMAT,
        "size": dict(test.size),
        **_source(test.subject, file.parent),
        "cases": test.cases,
        "watched": test.watched,
        "hardware_shows": test.hardware_shows,
        "needs_cpu": test.needs_cpu,
    }
    file.write_text(json.dumps(description | {"digest": _digest(description)}, indent=1) + "\n")


def _source(subject: Subject | PythonSubject, folder: Path) -> dict[str, Any]:
    if isinstance(subject, PythonSubject):
        return {"import_from": [_relative(each, folder) for each in subject.import_path]}
    return {"build": _build(subject.unit, folder)}


def _build(unit: NativeUnit, folder: Path) -> dict[str, Any]:
    paths = {key: [_relative(path, folder) for path in getattr(unit, key)] for key in ("files", "include")}
    linked = [_build(each, folder) for each in unit.linked]
    return asdict(unit) | paths | {"calls": portable(unit.calls, folder), "linked": linked}


def _is_unedited(file: Path) -> bool:
    try:
        description = json.loads(file.read_bytes())
        return bool(description.pop("digest") == _digest(description))
    except (ValueError, KeyError, AttributeError, TypeError):
        return False


def _digest(description: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(description).encode()).hexdigest()[:16]


def _relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path.resolve(), folder.resolve())
