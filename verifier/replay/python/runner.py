"""Replays the findings of a Python entry, or one size."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from verifier.errors import InputError
from verifier.replay.cases import Limits, ReplayCase, cases_for
from verifier.replay.folder import read_folder, write_with_manifest
from verifier.replay.native.gpu_files import LOG_FILE, RESULT_FILE, SCRIPT, run_folder
from verifier.replay.native.unit import Unrunnable
from verifier.replay.outcomes import Claim, Replay, ReplayOutcome, ReplayRequest, judge
from verifier.replay.plan import checked_results
from verifier.replay.python.cases import Case, PythonSubject, case_data, load_python_subject
from verifier.replay.python.process import HARNESS, has_gpu, observe
from verifier.spec import Spec, instances

_NO_GPU = "this machine has no GPU"
_SCRIPT = f"""\
#!/bin/sh
# Runs the cases in this folder on the GPU. It needs PyTorch and Triton, and nothing of guardproof's.
# Afterwards, `guardproof replay FOLDER` reads {RESULT_FILE}. What the code prints goes to {LOG_FILE}.
cd "$(dirname "$0")" || exit 2
cat stamp.json >{RESULT_FILE}
"${{GUARDPROOF_PYTHON:-python3}}" -m {HARNESS.name} gpu cases.json >>{RESULT_FILE} 2>{LOG_FILE}
cat {RESULT_FILE}
"""


@dataclass(frozen=True)
class _Run:
    subject: PythonSubject
    request: ReplayRequest
    cases: Sequence[Case]

    def named(self, number: int, path: Sequence[str]) -> list[Case]:
        return [each | {"name": f"{number}.{n}", "path": path} for n, each in enumerate(self.cases)]


def replay_python(
    spec: Spec, size: Mapping[str, int] | None, on_gpu: bool, out: Path | None, limits: Limits
) -> list[Replay]:
    try:
        runs = list(_of_findings(spec, limits) if size is None else _of_size(spec, size, limits))
    except Unrunnable as problem:
        raise InputError(str(problem)) from None
    if runs and out is not None:
        _write_folder(out, runs)
    if runs and out is not None and on_gpu:
        if has_gpu():
            run_folder(out)
        return read_folder(out, "" if has_gpu() else _NO_GPU)
    if on_gpu and not has_gpu():
        reason = f"{_NO_GPU}; --out DIR writes a folder to run on another"
        return [Replay(each.request, ReplayOutcome.NOT_RUN, reason=reason) for each in runs]
    cases = [x for n, run in enumerate(runs) for x in run.named(n, list(map(str, run.subject.import_path)))]
    seen = observe(cases, on_gpu) if cases else []
    return [judge(run.request, [x for x in seen if x.case.startswith(f"{n}.")]) for n, run in enumerate(runs)]


def _run(subject: PythonSubject, cases: Sequence[ReplayCase], claim: Claim | None) -> _Run:
    request = ReplayRequest(
        str(subject.spec.path), subject.instance, subject.spec.target, cases[0].size, claim
    )
    return _Run(subject, request, [case_data(subject, each) for each in cases])


def _of_findings(spec: Spec, limits: Limits) -> Iterator[_Run]:
    for result in (each for each in checked_results(spec) if each.findings):
        subject = load_python_subject(spec, result.instance)
        yield from (_run(subject, cases_for(subject, x, limits), Claim.of(x)) for x in result.findings)


def _of_size(spec: Spec, size: Mapping[str, int], limits: Limits) -> Iterator[_Run]:
    for instance in instances(spec):
        subject = load_python_subject(spec, instance)
        subject.check_size(whole := subject.completed(size))
        run = _run(subject, [ReplayCase(whole, limits=limits)], None)
        yield replace(run, request=replace(run.request, size=size))


def _write_folder(folder: Path, runs: Sequence[_Run]) -> None:
    """The modules below the source's own folders are copied. An installed library is not."""
    files = {f"{HARNESS.name}/{each.name}": each.read_bytes() for each in sorted(HARNESS.glob("*.py"))}
    roots = {root: f"source-{n}" for n, root in enumerate(dict.fromkeys(runs[0].subject.import_path))}
    for file in dict.fromkeys(each for run in runs for each in run.subject.lowered.dependencies):
        for root in (each for each in roots if file.is_relative_to(each) and file.is_file()):
            files[os.path.join(roots[root], file.relative_to(root))] = file.read_bytes()
    cases = [run.named(number, list(roots.values())) for number, run in enumerate(runs)]
    files["cases.json"] = json.dumps({"cases": [each for own in cases for each in own]}, indent=1).encode()
    entries = [
        asdict(run.request) | {"cases": [each["name"] for each in own], "problem": ""}
        for run, own in zip(runs, cases, strict=True)
    ]
    write_with_manifest(folder, files | {SCRIPT: _SCRIPT.encode()}, entries)
