"""Infers the specs of one function that the user names, for `check --entry` and `init`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.errors import InputError
from verifier.results import Place, Result
from verifier.run.excerpts import Excerpts
from verifier.run.outcome import Outcome
from verifier.run.runner import Options
from verifier.scan.draft import loaded
from verifier.scan.entries import Entry
from verifier.scan.plan import Inferred, Plan
from verifier.scan.python.entries import entries_of
from verifier.scan.results import unplanned, with_inferred
from verifier.scan.scanner import Scanner
from verifier.scan.tree import with_project_headers
from verifier.spec import Instance, Spec
from verifier.spec.python_sources import is_python, require_permission

if TYPE_CHECKING:
    from verifier.engine.instances import Progress


def named_entry(named: Spec) -> Entry:
    """`named` has the function and its guards, which are looked up as a spec's are."""
    if is_python(named.source):
        require_permission(named)
        return entries_of(replace(named, entry=""), named.entry)[0]
    symbols = tuple((name, "") for name in (named.entry, *named.guards))
    return Entry(named.entry, Place(str(named.source), 0), (with_project_headers(named),), symbols, ())


def specs_for(named: Spec, options: Options) -> tuple[list[Spec], Options, list[Outcome]]:
    """The specs, the options under which to check them, and an outcome for what they leave out."""
    entry = named_entry(named)
    with Scanner(replace(options, smt_dir=None)) as scanner:
        answer = scanner.plans([entry])[0]
    if answer.result.error:
        raise InputError(answer.result.error.replace(entry.label, str(named.source)))
    inferred = answer.result.specs if isinstance(answer.result, Plan) else ()
    built = replace(entry.spec, path=named.path)
    pairs = [(loaded(replace(built, host_only=each.host_only), each.body), each) for each in inferred]
    rest = [
        replace(x, result=replace(x.result, spec=str(named.path), scanned=False))
        for x in unplanned(entry, answer)
    ]
    return (
        [spec for spec, _ in pairs],
        replace(options, engine=_Completing(pairs)),
        list(map(Excerpts().outcome, rest)),
    )


@dataclass(frozen=True)
class _Completing:
    pairs: Sequence[tuple[Spec, Inferred]]

    def __call__(
        self,
        spec: Spec,
        instance: Instance,
        *,
        smt_dir: Path | None = None,
        on_progress: Progress | None = None,
        exhaustive: bool = False,
    ) -> tuple[Result, tuple[Path, ...]]:
        from verifier.run.instance_check import check_instance

        inferred = next(each for own, each in self.pairs if replace(own, judge_all=spec.judge_all) == spec)
        result, read = check_instance(
            spec, instance, smt_dir=smt_dir, on_progress=on_progress, exhaustive=exhaustive, is_written=False
        )
        return with_inferred(result, inferred), read
