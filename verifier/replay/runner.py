"""Replays a spec's findings, or one size, on the CPU or the GPU."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from verifier.replay.cases import Limits
from verifier.replay.folder import read_folder, write_folder
from verifier.replay.native.gpu_files import has_gpu, run_folder
from verifier.replay.native.sites import VALUE_CHANGES
from verifier.replay.outcomes import Replay, ReplayOutcome
from verifier.replay.plan import Plan, checked_results, plan_findings, plan_size, run_on_cpu
from verifier.replay.python import process
from verifier.replay.python.runner import replay_python
from verifier.results import Kind
from verifier.spec import Spec
from verifier.spec.python_sources import is_python

_NO_GPU = "this machine has no GPU with nvcc or hipcc"


def has_gpu_for(spec: Spec) -> bool:
    return process.has_gpu() if is_python(spec.source) else has_gpu()


def replay_specs(
    specs: Sequence[Spec], size: Mapping[str, int] | None, on_gpu: bool, out: Path | None, limits: Limits
) -> list[Replay]:
    """Replay each finding, or a size of the first spec. `out` keeps the folder for a GPU in any case."""
    spec = specs[0]
    if is_python(spec.source):
        chosen = specs if size is None and out is None else [spec]
        return [replay for each in chosen for replay in replay_python(each, size, on_gpu, out, limits)]
    if size is None:
        plans = [plan for each in specs for plan in plan_findings(each, checked_results(each), limits)]
        return _run(plans, on_gpu, out)
    if not on_gpu and out is None:
        replays = _run(plan_size(spec, size, limits), on_gpu, out)
        # Only `check` knows whether a changed value is used, and whether a race rests on made-up contents.
        if not any(
            each.fault.kind in (*VALUE_CHANGES, Kind.RACE) for replay in replays for each in replay.also_seen
        ):
            return replays
    return _run(plan_size(spec, size, limits, checked_results(spec)), on_gpu, out)


def _run(plans: Sequence[Plan], on_gpu: bool, out: Path | None) -> list[Replay]:
    if not plans:
        return []
    if out is not None:
        write_folder(out, plans)
    if not on_gpu:
        return [replay for plan in plans for replay in run_on_cpu(plan)]
    if out is not None:
        if has_gpu():
            run_folder(out)
        return read_folder(out, "" if has_gpu() else _NO_GPU)
    if not has_gpu():
        reason = f"{_NO_GPU}; --out DIR writes a folder to run on another"
        return [
            Replay(request, ReplayOutcome.NOT_RUN, reason=reason)
            for plan in plans
            for request, _ in plan.runs
        ]
    with tempfile.TemporaryDirectory(prefix="guardproof-") as folder:
        replays = _run(plans, on_gpu, Path(folder))
    return [
        replace(each, reason=each.reason.replace("see run.log", "--out DIR keeps its log"))
        for each in replays
    ]
