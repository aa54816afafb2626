"""The check of one instance, as a worker runs it."""

from dataclasses import replace
from pathlib import Path

from verifier.engine.instances import Progress
from verifier.engine.reliances import alignment_needs, assumption_needs
from verifier.engine.verification import verify
from verifier.entry.run import Run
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
    is_written: bool = True,
) -> tuple[Result, tuple[Path, ...]]:
    """What a spec that is not written by hand assumes is listed by whatever inferred it."""

    def refine(run: Run, result: Result) -> Result:
        if result.verdict is not Verdict.PROVED:
            return result
        assumed = assumption_needs(run) if is_written else ()
        return replace(result, needs=(*result.needs, *alignment_needs(run), *assumed))

    result, read = verify(
        spec, instance, smt_dir=smt_dir, on_progress=on_progress, exhaustive=exhaustive, refine=refine
    )
    check_matrix_is_read(spec, instance, read)
    _refuse_uncompiled(result)
    return result, read


def _refuse_uncompiled(result: Result) -> None:
    """A compile error that the entry reaches is the user's to mend, unless there is a finding to show."""
    for place in result.undecided if result.verdict is Verdict.UNKNOWN else ():
        if DOES_NOT_COMPILE in place.reason:
            said = place.reason.partition(DOES_NOT_COMPILE)[2]
            raise InputError(f"{place.function} in {place.file} does not compile: {said}")
