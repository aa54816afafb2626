"""Gives the steps of a scan to the workers."""

import contextlib
import os
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from verifier.results import Result, Undecided, Verdict
from verifier.run.job import TIMED_OUT, Engine, Job, JobResult, unfinished
from verifier.run.runner import Options, Workers, job_for
from verifier.scan import saved
from verifier.scan.draft import loaded
from verifier.scan.engines import Checking, Indexing, Planning, import_for_workers
from verifier.scan.entries import Entry
from verifier.scan.index import FileIndex
from verifier.scan.plan import Inferred, Plan
from verifier.scan.results import (
    completed,
    faulty_places,
    once_for_each_place,
    unplanned,
    with_refusal,
    with_unlaunched,
)
from verifier.spec import Instance, Spec, instances
from verifier.spec.build_targets import on_target
from verifier.spec.python_sources import is_python
from verifier.targets import TARGETS


@dataclass(frozen=True, eq=False)
class _Task:
    entry: Entry
    inferred: Inferred
    spec: Spec
    instance: Instance


class Scanner(contextlib.ExitStack):
    """Each step needs the IR of the one before, so with no cache it is kept in a folder of its own."""

    def __init__(
        self, options: Options, memory: float | None = None, libraries: Collection[str] = ()
    ) -> None:
        """`libraries` are the modules of PyTorch that Python sources import."""
        super().__init__()
        self._options, self._memory = options, memory
        self._is_exhaustive = options.baseline is not None
        self.workers = Workers(options, partial(import_for_workers, libraries))
        self._folder = (
            None
            if options.cache
            else Path(self.enter_context(tempfile.TemporaryDirectory(prefix="guardproof-")))
        )

    def indexes(self, units: Sequence[Spec]) -> list[FileIndex]:
        jobs = [self._job(each, Indexing(self._folder), "index", FileIndex) for each in units]
        results = [each.result for each in self.workers.answers(jobs)]
        return [
            each
            if isinstance(each, FileIndex)
            else FileIndex(each.spec, {}, each.verdict, problem=_problem(each))
            for each in results
        ]

    def compiled(self, units: Sequence[Spec]) -> tuple[list[Spec], list[FileIndex]]:
        """The units with their indexes. One that is over the limits is tried again, without its kernels."""
        found = dict(enumerate(zip(units, self.indexes(units), strict=True)))
        lighter = {
            number: replace(unit, host_only=True)
            for number, (unit, index) in found.items()
            if index.problem and not index.is_rejected and not self.workers.interrupted
        }
        for (number, unit), index in zip(lighter.items(), self.indexes(list(lighter.values())), strict=True):
            if not index.problem:
                found[number] = unit, index
        return [unit for unit, _ in found.values()], [index for _, index in found.values()]

    def plans(self, entries: Sequence[Entry]) -> list[JobResult]:
        engines = [Planning(self._folder, each, self._bytes(each)) for each in entries]
        jobs = [self._job(x.entry.spec, x, repr((x.entry, x.memory)), Plan) for x in engines]
        return self.workers.answers(jobs)

    def results(self, entries: Sequence[Entry], specs_folder: Path | None = None) -> list[JobResult]:
        plans = dict(zip((each.label for each in entries), self.plans(entries), strict=True))
        planned = [(each, inferred) for each in entries for inferred in _specs_of(plans[each.label].result)]
        checked = self._checked(planned)
        undecided = {each.label for each in entries} - {
            x.label for x, _, answer in checked if _has_verdict(answer)
        }
        late = {
            x.label: (x, replace(i, host_only=True))
            for x, i, a in checked
            if x.label in undecided
            and x.kernels
            and not i.host_only
            and not a.finished
            and not is_python(x.units[0].source)
        }
        checked += self._checked(list(late.values()))
        saved.keep([(entry, inferred, answer.result) for entry, inferred, answer in checked], specs_folder)
        by_entry: dict[str, list[tuple[Inferred, JobResult]]] = {each.label: [] for each in entries}
        for entry, inferred, answer in checked:
            by_entry[entry.label].append((inferred, answer))
        found = []
        for entry in entries:
            answers = with_unlaunched(entry, with_refusal(entry, by_entry[entry.label]))
            found += answers if self._is_exhaustive else once_for_each_place(answers)
            found += unplanned(entry, plans[entry.label])
        return found

    def answers(self, asked: Sequence[tuple[Entry, Spec, Instance]]) -> list[JobResult]:
        """For specs that were not inferred just now."""
        jobs = [
            self._job(spec, Checking(self._folder, entry), repr(entry), Result) for entry, spec, _ in asked
        ]
        return self.workers.answers([replace(job, instance=x[2]) for job, x in zip(jobs, asked, strict=True)])

    def _checked(self, planned: Sequence[tuple[Entry, Inferred]]) -> list[tuple[Entry, Inferred, JobResult]]:
        """Each entry's first instance goes ahead. What it cannot decide, other dtypes seldom can."""
        tasks = [
            _Task(entry, inferred, spec, instance)
            for entry, inferred in planned
            for spec in [loaded(replace(entry.spec, host_only=inferred.host_only), inferred.body)]
            for instance in instances(spec)
        ]
        leaders = {each.entry.label: each for each in reversed(tasks)}
        answers = self._answers([each for each in tasks if each is leaders[each.entry.label]], {})
        led = {label: answers[each] for label, each in leaders.items()}
        for each in tasks:
            leader, answer = leaders[each.entry.label], led[each.entry.label]
            if each not in answers and each.spec is leader.spec and _has_timed_out(answer):
                reason = (
                    "it was not checked, since the entry's first instance ran out of time with no verdict"
                )
                answers[each] = unfinished(job_for(each.spec, each.instance, self._options), reason)
        firsts = {label: each.result for label, each in led.items()}
        answers |= self._answers([each for each in tasks if each not in answers], firsts)
        return [
            (
                x.entry,
                x.inferred,
                replace(answers[x], result=completed(answers[x].result, x.entry, x.inferred)),
            )
            for x in tasks
        ]

    def _answers(self, tasks: Sequence[_Task], firsts: Mapping[str, Result]) -> dict[_Task, JobResult]:
        """`firsts` has the result of each entry's first instance. A baseline compares all places."""
        jobs = []
        for each in tasks:
            first = firsts.get(each.entry.label)
            hurries, is_too_long = bool(first and first.undecided), each.inferred.is_too_long
            faulty = faulty_places([first] if first and not self._is_exhaustive else [])
            engine = Checking(self._folder, each.entry, each.inferred.seen, hurries, faulty, is_too_long)
            job = self._job(each.spec, engine, repr((each.entry, hurries, faulty, is_too_long)), Result)
            jobs.append(replace(job, instance=each.instance, exhaustive=self._is_exhaustive))
        return dict(zip(tasks, self.workers.answers(jobs), strict=True))

    def _job(self, spec: Spec, engine: Engine, variant: str, answer: type[Result]) -> Job:
        job = job_for(spec, {}, self._options)
        return replace(
            job, engine=engine, exhaustive=False, variant=f"{type(engine).__name__} {variant}", answer=answer
        )

    def _bytes(self, entry: Entry) -> int:
        first = entry.units[0]
        cards = (TARGETS[on_target(first, each).target].memory_gib for each in instances(first))
        return max(int((self._memory or max(cards)) * 2**30), 1)


def _specs_of(plan: Result) -> tuple[Inferred, ...]:
    return plan.specs if isinstance(plan, Plan) else ()


def _has_timed_out(answer: JobResult) -> bool:
    return (
        not answer.finished and not answer.result.findings and TIMED_OUT in answer.result.undecided[0].reason
    )


def _has_verdict(answer: JobResult) -> bool:
    return answer.result.verdict in (Verdict.PROVED, Verdict.REFUTED)


def _problem(result: Result) -> str:
    reasons: Sequence[Undecided] = result.undecided
    return result.error or (
        f"{os.path.basename(result.spec)} could not be read: {reasons[0].reason}; "
        "see --timeout and --max-memory"
    )
