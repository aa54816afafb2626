"""The check of one instance, as a worker runs it."""

from pathlib import Path

from verifier.engine.instances import Progress
from verifier.engine.verification import verify
from verifier.errors import InputError
from verifier.frontend.omissions import DOES_NOT_COMPILE
from verifier.results import Result, Verdict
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
    _refuse_uncompiled(result)
    return result, read


def _refuse_uncompiled(result: Result) -> None:
    """A compile error that the entry reaches is the user's to mend, unless there is a finding to show."""
    for place in result.undecided if result.verdict is Verdict.UNKNOWN else ():
        if DOES_NOT_COMPILE in place.reason:
            said = place.reason.partition(DOES_NOT_COMPILE)[2]
            raise InputError(f"{place.function} in {place.file} does not compile: {said}")
