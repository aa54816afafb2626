"""Divides a run between machines, and joins their reports."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from verifier import __version__
from verifier.errors import InputError
from verifier.flags.includes import IncludeSearch, reachable
from verifier.flags.snapshot import file_digest
from verifier.run.discovery import is_source
from verifier.run.includes import search_of
from verifier.run.job import Job
from verifier.run.outcome import Report, Shard, failure

_MOST_SHARDS = 100_000


def parse_shard(text: str) -> Shard:
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]) <= _MOST_SHARDS:
        raise InputError(f"--shard takes I/N with I from 1 to N, such as 2/8, not {text!r}")
    return Shard(int(numbers[1]), int(numbers[2]))


def share(jobs: Sequence[Job], shard: Shard, baseline: Path | None = None) -> tuple[list[Job], Shard]:
    """Deal the jobs out in turn. A spec with `expect` is judged whole, so its instances stay together."""
    turns: dict[object, int] = {}
    digest, code = cache(_digest), cache(_code_files)
    plan = hashlib.sha256(json.dumps([__version__, baseline and digest(baseline)]).encode())
    mine = []
    for number, job in enumerate(jobs):
        spec = job.spec
        try:
            search = search_of(spec, job.instance)
        except InputError:  # the check will say what is wrong
            search = IncludeSearch((spec.source, *spec.sources), spec.include)
        # Paths differ from one checkout to the next, so only contents count.
        contents = sorted((file.name, digest(file)) for file in (*spec.files, *code(search)))
        macros = [(name, text) for name, text in search.macros if os.sep not in (text or "")]
        plan.update(json.dumps([contents, macros, spec.target, dict(job.instance)]).encode())
        turn = turns.setdefault(spec.path if spec.expect else number, len(turns))
        if turn % shard.count == shard.index - 1:
            mine.append(job)
    return mine, replace(shard, plan=plan.hexdigest()[:20])


def _code_files(search: IncludeSearch) -> list[Path]:
    """Return every file that a compilation may read. Where a macro names one, its neighbours count too."""
    found = reachable(search)
    paths = set(map(Path, reachable(search, guess=True).paths if found.computed else found.paths))
    if found.computed:
        folders = {*search.folders, *(path.parent for path in paths if os.path.isfile(path))}
        paths = {*paths, *(path for folder in folders for path in folder.glob("*"))}
        paths = {path for path in paths if is_source(path) or str(path) in found.paths}
    return [path for path in paths if os.path.isfile(path)]


def _digest(file: Path) -> str:
    try:
        return file_digest(file)
    except OSError:
        return ""


def merge(reports: Sequence[Report]) -> Report:
    """Join reports. Where they are shards, anything but each shard of one run, once, is an error."""
    results = [result for report in reports for result in report.results]
    results.sort(key=lambda result: result.spec)
    results += [failure("", problem) for problem in _gaps([r.shard for r in reports if r.shard])]
    unchanged = tuple(dict.fromkeys(spec for report in reports for spec in report.unchanged))
    missing = {path: why for report in reports for path, why in report.missing.items()}
    files: dict[str, tuple[str, ...]] = {}
    for file, kernels in (each for report in reports for each in report.files.items()):
        files[file] = tuple(dict.fromkeys((*files.get(file, ()), *kernels)))
    interrupted = any(report.interrupted for report in reports)
    return Report(tuple(results), unchanged, None, interrupted, missing, files=files)


def _gaps(shards: Sequence[Shard]) -> list[str]:
    if not shards:
        return []
    if len({(shard.count, shard.plan) for shard in shards}) > 1:
        return ["the shards come from different runs: their specs, code, flags, baselines or counts differ"]
    count = min(shards[0].count, _MOST_SHARDS)
    seen = Counter(shard.index for shard in shards)
    missing = [str(index) for index in range(1, count + 1) if index not in seen]
    problems = [f"shard {index}/{count} is given {times} times" for index, times in seen.items() if times > 1]
    return problems + [f"no report for shard {', '.join(missing)} of {count}"] * bool(missing)
