"""Runs one generated test. It travels with the tests, so it needs nothing else of guardproof's."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from verifier.ir.float_mode import FloatMode
from verifier.regression.origins import located
from verifier.replay.native import gpu_files
from verifier.replay.native.cpu_program import CpuProgram
from verifier.replay.native.observations import (
    SHORTAGES,
    Ending,
    Observation,
    ObservedFault,
    read_observations,
)
from verifier.replay.native.unit import NativeUnit, Unrunnable
from verifier.replay.outcomes import ReplayOutcome, ReplayRequest, judge
from verifier.replay.python import process
from verifier.results import Kind

PASSED, FAILED, SKIPPED = 0, 1, 77


def run_test(file: Path) -> tuple[int, str]:
    """Return the status of the test that `file` describes, and why."""
    test = json.loads(file.read_bytes())
    folder, is_python = file.absolute().parent, "import_from" in test
    needs_cpu = test.get("needs_cpu", False)
    prefers_gpu = not is_python and gpu_files.has_gpu() and not (needs_cpu and find_spec("ziglang"))
    where = os.environ.get("GUARDPROOF_ON") or ("gpu" if prefers_gpu else "cpu")
    if where not in ("cpu", "gpu"):
        return FAILED, f"GUARDPROOF_ON is cpu or gpu, not {where!r}"
    try:
        if is_python:
            path = [str(folder / each) for each in test["import_from"]]
            cases = [json.loads(each) | {"name": "0", "path": path} for each in test["cases"]]
            observations = process.observe(cases, where == "gpu")
        else:
            run = _run_on_gpu if where == "gpu" else _run_on_cpu
            observations = run(_unit(test["build"], folder), test["cases"])
    except Unrunnable as problem:
        return FAILED, str(problem)

    reports = [fault for seen in observations for fault in seen.reports]
    harmful = [(fault.kind, fault.line) for fault in reports if _is_watched(fault, test["watched"])]
    replay = judge(ReplayRequest("", {}, "", test["size"], harmful_changes=harmful), observations)
    if replay.outcome is ReplayOutcome.FAULT:
        lines = [_sentence(each.fault) for each in replay.evidence] or [replay.reason]
        return FAILED, "\n".join([*lines, f"on {replay.device}"])
    if replay.outcome is ReplayOutcome.NOT_RUN:
        return (SKIPPED if replay.reason.startswith(SHORTAGES) else FAILED), replay.reason
    has_checks = any(seen.detector == "checks" and seen.ending is not Ending.NOT_RUN for seen in observations)
    if replay.outcome is ReplayOutcome.CLEAN and not has_checks and not test["hardware_shows"]:
        return SKIPPED, replay.left_out[-1]
    if replay.outcome is ReplayOutcome.CLEAN and needs_cpu and where == "gpu":
        return SKIPPED, "a GPU may not show this fault; run the test with GUARDPROOF_ON=cpu"
    return PASSED, f"{replay.outcome} on {replay.device}"


def _unit(build: dict[str, Any], folder: Path) -> NativeUnit:
    def paths(names: Iterable[str]) -> tuple[Path, ...]:
        return tuple((folder / name).resolve() for name in names)

    return NativeUnit(
        paths(build["files"]),
        build["target"],
        build["std"],
        paths(build["include"]),
        build["macros"],
        tuple(build["dialect"]),
        located(build["calls"], folder),
        tuple((Kind(kind), function) for kind, function in build["allowed"]),
        float_mode=FloatMode(**build.get("float_mode", {})),
        watches_threads=build.get("watches_threads", False),
        linked=tuple(_unit(each, folder) for each in build.get("linked", ())),
    )


def _run_on_cpu(unit: NativeUnit, cases: Sequence[str]) -> list[Observation]:
    if find_spec("ziglang") is None:
        raise Unrunnable("on the CPU these tests need clang: pip install 'ziglang>=0.17.1,<0.18'")
    with CpuProgram(unit) as program:
        return [program.run(case) for case in cases]


def _run_on_gpu(unit: NativeUnit, cases: Sequence[str]) -> list[Observation]:
    files = gpu_files.vendor_files(unit, "".join(cases), str)
    if find_spec("ziglang") is not None:
        files |= gpu_files.checked_files(unit, cases)
    files = {f"instance-0/{name}": content for name, content in files.items()}
    with tempfile.TemporaryDirectory(prefix="guardproof-") as name:
        folder = Path(name)
        gpu_files.write_files(folder, files | gpu_files.harness_files() | {"stamp.json": b""})
        gpu_files.run_folder(folder)
        observations = list(read_observations((folder / gpu_files.RESULT_FILE).read_text().splitlines()))
        if all(gpu_files.LOG_FILE in seen.reason for seen in observations):
            raise Unrunnable((folder / gpu_files.LOG_FILE).read_text(errors="replace"))
    return observations


def _is_watched(fault: ObservedFault, watched: Iterable[dict[str, Any]]) -> bool:
    """Whether a value changes as it did in a finding. Lines move, so the code or the numbers decide."""
    for change in watched:
        if fault.kind == change["kind"]:
            numbers = set(map(int, re.findall(r"-?\d+", fault.message)))
            same_numbers = change["operands"] and numbers >= set(change["operands"])
            if (same_numbers and fault.certain) or code_at(fault.file, fault.line) == change["code"] != "":
                return True
    return False


def code_at(file: str, line: int) -> str:
    """Return a line of source without its white space, or nothing if there is none."""
    try:
        lines = Path(file).read_bytes().splitlines()
    except OSError:
        return ""
    return "".join(lines[line - 1].decode(errors="replace").split()) if 0 < line <= len(lines) else ""


def _sentence(fault: ObservedFault) -> str:
    return f"{f'{fault.file}:{fault.line}: ' if fault.line else ''}{fault.kind}: {fault.message}"
