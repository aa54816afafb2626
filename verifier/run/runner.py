"""From paths to a report: load, select, look up, check, judge."""

import hashlib
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from verifier.cache_dir import trim_cache
from verifier.errors import InputError
from verifier.run import gate, shards
from verifier.run.baseline import Baseline
from verifier.run.bounds import check_bounds
from verifier.run.cache import ResultCache
from verifier.run.excerpts import Excerpts
from verifier.run.inputs import Input, broken_links, load_all, with_clang
from verifier.run.job import Engine, Job, JobResult, Observer, unfinished
from verifier.run.outcome import Outcome, Report, Shard
from verifier.spec import Instance, Spec, instances
from verifier.spec.document import absolute


@dataclass(frozen=True)
class Options:
    timeout: float | None = None  # seconds of CPU time for one instance
    jobs: int | None = None
    cache: bool = True
    smt_dir: Path | None = None
    since: str | None = None
    baseline: Path | None = None
    update_baseline: bool = False
    shard: Shard | None = None
    scheduler: str | None = None
    observer: Observer = field(default_factory=Observer)
    engine: Engine | None = None
    clang: Path | None = None
    max_memory: float | None = None  # GiB for one instance
    judge_all: bool = False  # as if each spec had that key

    def __post_init__(self) -> None:
        check_bounds(self.timeout, self.max_memory)
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"the number of jobs must be at least 1, not {self.jobs}")
        if self.update_baseline and self.baseline is None:
            raise InputError("--update-baseline needs --baseline FILE")


def run(inputs: Iterable[Input], options: Options) -> Report:
    """Check specs. A wrong spec becomes a result; only wrong options raise InputError."""
    baseline = open_baseline(options)
    inputs = list(inputs)
    specs, outcomes = load_all(inputs)
    errors, links = broken_links(inputs, specs)
    outcomes += errors
    gone = dict.fromkeys(links, "this link leads nowhere")
    gone |= dict.fromkeys(baseline.missing_specs() if baseline else (), "it is in the baseline, but is gone")
    specs = [with_clang(spec, options.clang) for spec in specs]
    unchanged: tuple[str, ...] = ()
    if options.since is not None:
        specs, unchanged, removed = _affected(inputs, specs, options.since, baseline)
        gone |= dict.fromkeys(removed, f"it was a spec at {options.since}, and is gone")
    jobs = [job_for(spec, instance, options) for spec in specs for instance in instances(spec)]
    shard = options.shard
    if shard:
        jobs, shard = shards.share(jobs, shard, options.baseline)

    workers = Workers(options)
    answers = workers.answers(jobs)
    outcomes += _judged(jobs, answers, baseline, options.update_baseline)
    if baseline and options.update_baseline:
        baseline.write()
    reasons = {str(path): why for path, why in gone.items()}
    cached = sum(each.cached for each in answers)
    return Report(tuple(outcomes), unchanged, shard, workers.interrupted, reasons, cached=cached)


class Workers:
    """Answers jobs from the cache, or by running them. After an interrupt it runs no more."""

    def __init__(self, options: Options, prepare: Callable[[], None] = lambda: None) -> None:
        self._options, self._prepare, self._cache = options, prepare, ResultCache()
        self.interrupted = False

    def answers(self, jobs: Sequence[Job]) -> list[JobResult]:
        found = [self._cache.get(job) for job in jobs]
        missing = [job for job, result in zip(jobs, found, strict=True) if result is None]
        fresh = [unfinished(job, "interrupted before it started") for job in missing]
        if missing and not self.interrupted:
            self._prepare()
            fresh, self.interrupted = _execute(missing, self._options)
            trim_cache()
        remaining = iter(fresh)
        return [JobResult(result, cached=True) if result else next(remaining) for result in found]


def open_baseline(options: Options) -> Baseline | None:
    if options.baseline is None:
        return None
    if options.update_baseline and not os.path.exists(options.baseline):
        return Baseline(options.baseline)
    return Baseline.read(options.baseline)


def _affected(
    inputs: Sequence[Input], specs: list[Spec], since: str, baseline: Baseline | None
) -> tuple[list[Spec], tuple[str, ...], list[Path]]:
    """Return the specs to check, the names of the others, and the specs that were removed."""
    from verifier.run.changes import Changes

    changes = Changes(since, [each.path if isinstance(each, Spec) else Path(each) for each in inputs])
    affected = [changes.affect(spec, (baseline.path,) if baseline else ()) for spec in specs]
    unchanged = tuple(str(spec.path) for spec, hit in zip(specs, affected, strict=True) if not hit)
    return list(itertools.compress(specs, affected)), unchanged, list(changes.removed_specs())


def job_for(spec: Spec, instance: Instance, options: Options) -> Job:
    folder = None
    if options.smt_dir is not None:
        readable = "-".join(
            [spec.path.parent.name, spec.path.stem, *(f"{k}={v}" for k, v in instance.items())]
        )
        unique = hashlib.sha256(repr((spec.path, instance)).encode()).hexdigest()[:6]
        folder = absolute(options.smt_dir) / f"{re.sub(r'[^A-Za-z0-9_=-]', '_', readable)[:100]}-{unique}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"--smt: cannot make {folder}: {error.strerror}") from None
    return Job(
        replace(spec, judge_all=True) if options.judge_all else spec,
        instance,
        options.timeout,
        options.cache,
        folder,
        options.engine,
        exhaustive=options.baseline is not None,
        max_memory=options.max_memory,
    )


def _execute(jobs: Sequence[Job], options: Options) -> tuple[list[JobResult], bool]:
    """Return the answers, and whether the run was interrupted."""
    from verifier.run.pool import run_locally, stop_on_signals

    options.observer.planned(len(jobs))
    with stop_on_signals() as stop:
        if options.scheduler is None:
            answers = run_locally(jobs, options.jobs, options.observer, stop)
        else:
            from verifier.run.cluster import run_on_cluster

            answers = run_on_cluster(jobs, options.scheduler, options.observer, stop)
    return answers, stop.is_set()


def _judged(
    jobs: Sequence[Job], answers: Sequence[JobResult], baseline: Baseline | None, record: bool
) -> Iterator[Outcome]:
    excerpts = Excerpts()
    for _, group in itertools.groupby(zip(jobs, answers, strict=True), key=lambda pair: id(pair[0].spec)):
        pairs = list(group)
        outcomes = [excerpts.outcome(answer) for _, answer in pairs]
        if baseline:
            if record:
                for outcome in outcomes:
                    baseline.record(outcome)
            outcomes = [baseline.apply(outcome) for outcome in outcomes]
        yield from gate.judge(pairs[0][0].spec, outcomes)
