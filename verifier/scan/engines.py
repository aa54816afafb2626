"""The three kinds of work that a scan gives its workers."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.errors import InputError
from verifier.results import FaultyPlace, Result
from verifier.scan.tuning import STEPS_OF_A_START
from verifier.spec import Instance, Spec
from verifier.spec.python_sources import is_python

if TYPE_CHECKING:
    from verifier.engine.instances import Progress
    from verifier.entry.run import Run
    from verifier.scan.entries import Entry

Answer = tuple[Result, tuple[Path, ...]]


@dataclass(frozen=True)
class _Engine:
    units_folder: Path | None  # where compiled files are kept, if not in the user's cache

    def __call__(
        self,
        spec: Spec,
        instance: Instance,
        *,
        smt_dir: Path | None = None,
        on_progress: Progress | None = None,
        exhaustive: bool = False,
    ) -> Answer:
        from verifier.frontend import ir_cache

        with ir_cache.kept_in(self.units_folder) if self.units_folder else contextlib.nullcontext():
            return self.answer(spec, instance, on_progress or (lambda *_: None), exhaustive)

    def answer(self, spec: Spec, instance: Instance, report: Progress, exhaustive: bool) -> Answer:
        raise NotImplementedError


@dataclass(frozen=True)
class Indexing(_Engine):
    def answer(self, spec: Spec, instance: Instance, report: Progress, exhaustive: bool) -> Answer:
        from verifier.scan.indexer import index_of

        report("compiling", None)
        return index_of(spec)


@dataclass(frozen=True)
class Planning(_Engine):
    entry: Entry
    memory: int

    def answer(self, spec: Spec, instance: Instance, report: Progress, exhaustive: bool) -> Answer:
        if self.entry.calls:
            from verifier.scan.recorded.planner import plan_of
        elif is_python(spec.source):
            from verifier.scan.python.planner import plan_of
        else:
            from verifier.scan.planner import plan_of

        return plan_of(self.entry, self.memory, report)


@dataclass(frozen=True)
class Checking(_Engine):
    entry: Entry
    seen: Sequence[Mapping[str, int]] = ()  # the sizes of recorded calls
    hurries: bool = False
    fails_elsewhere: tuple[FaultyPlace, ...] = ()
    is_too_long: bool = False

    def answer(self, spec: Spec, instance: Instance, report: Progress, exhaustive: bool) -> Answer:
        from verifier.engine.reliances import alignment_needs
        from verifier.engine.verification import verify
        from verifier.entry.run import RunOptions
        from verifier.scan.causes import by_cause
        from verifier.scan.programs import program_of
        from verifier.scan.recorded.distances import with_distances
        from verifier.scan.settings import setting_needs

        def refine(run: Run, result: Result) -> Result:
            needs = (*result.needs, *alignment_needs(run, trusts_tests=False))
            needs += () if is_python(spec.source) else tuple(setting_needs(run, self.entry))
            result = by_cause(run, replace(result, needs=needs))
            return with_distances(run, result, self.seen)

        report("compiling", None)
        program = None if is_python(spec.source) else program_of(self.entry, instance, spec.host_only)
        options = RunOptions(
            groups_faults=True, hurries=self.hurries, fails_elsewhere=frozenset(self.fails_elsewhere)
        )
        if self.is_too_long:
            options = options._replace(most_steps=STEPS_OF_A_START, keeps_its_start=True)
        return verify(
            spec,
            instance,
            on_progress=report,
            exhaustive=exhaustive,
            options=options,
            compiled=program,
            refine=refine,
        )


def import_for_workers(libraries: Collection[str]) -> None:
    """Import what they run before they fork, so that all share the cost. A cached scan needs none of it."""
    import verifier.engine.verification
    import verifier.scan.causes
    import verifier.scan.indexer
    import verifier.scan.recorded.planner  # noqa: F401
    from verifier.frontend.triton.process import preload

    for name in sorted(libraries):
        with contextlib.suppress(InputError, ImportError):  # each worker then says so
            preload()
            importlib.import_module(name)
