"""The check of one instance, as a worker runs it."""

from pathlib import Path

from verifier.engine.instances import Progress
from verifier.engine.verification import verify
from verifier.results import Result
from verifier.run.matrix import check_matrix_is_read
from verifier.spec import Instance, Spec


def check_instance(
    spec: Spec,
    instance: Instance,
    *,
    smt_dir: Path | None = None,
    on_progress: Progress | None = None,
    exhaustive: bool = False,
) -> tuple[Result, tuple[Path, ...]]:
    result, read = verify(spec, instance, smt_dir=smt_dir, on_progress=on_progress, exhaustive=exhaustive)
    check_matrix_is_read(spec, instance, read)
    return result, read
