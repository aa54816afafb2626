"""A replay as a folder that builds and runs alone, and whose result can be read back anywhere.

Every later release must open a folder of an earlier format: add keys, and never change one.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from verifier import __version__
from verifier.errors import InputError
from verifier.replay.cases import case_text
from verifier.replay.native import gpu_files
from verifier.replay.native.gpu_files import LOG_FILE, RESULT_FILE, SCRIPT
from verifier.replay.native.observations import Observation, read_observations
from verifier.replay.native.unit import Unrunnable
from verifier.replay.outcomes import Claim, Replay, ReplayRequest, judge
from verifier.replay.plan import Plan
from verifier.results import Kind

FORMAT = 1
MANIFEST = "replay.json"


def write_folder(folder: Path, plans: Sequence[Plan]) -> None:
    _earlier_files(folder)  # refuses a wrong folder before anything is built
    files = gpu_files.harness_files()
    entries: list[dict[str, Any]] = []
    for number, plan in enumerate(plans):
        try:
            instance_files = _instance_files(plan, entries)
        except Unrunnable as problem:
            raise InputError(str(problem)) from None
        files |= {f"instance-{number}/{name}": content for name, content in instance_files.items()}
    write_with_manifest(folder, files, entries)


def write_with_manifest(folder: Path, files: dict[str, bytes], entries: Sequence[dict[str, Any]]) -> None:
    """Write into a new or empty folder, or over the files of an earlier replay and no others."""
    earlier = _earlier_files(folder)
    stamp = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]
    files["stamp.json"] = json.dumps({"event": "folder", "stamp": stamp}).encode() + b"\n"
    manifest = {
        "format": FORMAT,
        "guardproof": __version__,
        "stamp": stamp,
        "replays": entries,
        "files": [*files],
    }
    files = {MANIFEST: json.dumps(manifest, indent=1).encode() + b"\n"} | files

    for name in files.keys() - earlier:
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} is not part of the earlier replay; move it, or choose another --out"
            )
    for name in earlier:
        _remove(folder, name)
    gpu_files.write_files(folder, files)


def _instance_files(plan: Plan, entries: list[dict[str, Any]]) -> dict[str, bytes]:
    """Return one instance's files, and append its replays to `entries`."""
    subject = plan.subject
    # The copies keep their places relative to each other, as `#include "../x.h"` needs.
    searched = [folder for each in subject.unit.sources for folder in each.include]
    folders = [*(path.parent for path in subject.dependencies), *searched]
    root = os.path.commonpath([os.path.abspath(folder) for folder in folders])

    def spell(path: Path) -> str:
        return os.path.join("source", os.path.relpath(path, root))

    files = {os.path.normpath(spell(folder / ".keep")): b"" for folder in searched}
    files |= {spell(path): path.read_bytes() for path in subject.dependencies}
    texts, first = [], len(entries)
    for request, cases in plan.runs:
        names = [f"{len(entries)}.{attempt}" for attempt in range(len(cases))]
        entries.append(asdict(request) | {"cases": names, "problem": ""})
        try:
            texts += [case_text(subject, case, name) for case, name in zip(cases, names, strict=True)]
        except Unrunnable as problem:
            entries[-1]["problem"] = str(problem)
    try:
        files |= gpu_files.checked_files(plan.unit, texts)
    except Unrunnable as problem:
        for entry in entries[first:]:
            entry["problem"] = entry["problem"] or str(problem)
    return files | gpu_files.vendor_files(subject.unit, "".join(texts), spell)


def _earlier_files(folder: Path) -> set[str]:
    if not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} exists and is not a replay; give --out a new or empty folder")
    names = _manifest(folder).get("files")
    if not isinstance(names, list) or not all(_lies_within(folder, name) for name in names):
        raise InputError(f"{folder / MANIFEST} is damaged; give --out a new or empty folder")
    return {*names, MANIFEST, RESULT_FILE, LOG_FILE}


def _lies_within(folder: Path, name: object) -> bool:
    return isinstance(name, str) and (folder / name).resolve().is_relative_to(folder.resolve())


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink(missing_ok=True)
    for parent in PurePosixPath(name).parents[:-1]:
        if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
            (folder / parent).rmdir()


def read_folder(folder: Path, why_absent: str = "") -> list[Replay]:
    """Judge each replay of a folder by its result file."""
    manifest = _manifest(folder)
    try:
        lines = (folder / RESULT_FILE).read_text(encoding="utf-8", errors="replace").splitlines()
    except FileNotFoundError:
        lines = []
    absent = (
        f"{why_absent or 'the folder has no result'}: run `sh {SCRIPT}` in {folder} on a machine with a GPU"
    )
    try:
        if lines and json.loads(lines[0])["stamp"] != manifest["stamp"]:
            raise InputError(f"{folder / RESULT_FILE} comes from another replay; run {SCRIPT} again")
        observations = list(read_observations(lines))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{folder / RESULT_FILE} is damaged; run {SCRIPT} again") from None
    try:
        replays = []
        for entry in manifest["replays"]:
            seen = [observation for observation in observations if observation.case in entry["cases"]]
            if not lines or entry["problem"]:
                seen.insert(0, Observation(reason=entry["problem"] if lines else absent))
            replays.append(judge(_request(entry), seen))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{folder / MANIFEST} is damaged") from None
    return replays


def _manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        is_later = manifest["format"] > FORMAT
    except FileNotFoundError:
        raise InputError(
            f"{folder} is not a replay: it has no {MANIFEST}; name a spec file to make one"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged") from None
    if is_later:
        raise InputError(f"{path} has format {manifest['format']}, which needs a later guardproof")
    return manifest


def _request(entry: dict[str, Any]) -> ReplayRequest:
    claim = None
    if stated := entry["claim"]:
        texts = {key: str(stated[key]) for key in ("file", "message", "buffer", "mode", "clause")}
        claim = Claim(Kind(stated["kind"]), line=int(stated["line"]), **texts)
    harmful = tuple((Kind(kind), int(line)) for kind, line in entry["harmful_changes"])
    earlier = None if entry.get("earlier_call") is None else dict(entry["earlier_call"])
    return ReplayRequest(
        str(entry["spec"]),
        dict(entry["instance"]),
        entry["target"],
        dict(entry["size"]),
        claim,
        harmful,
        earlier,
    )
