"""Divides a run between machines, and joins their reports."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from verifier.errors import InputError
from verifier.run.cache import file_digest
from verifier.run.job import Job
from verifier.run.outcome import Report, Shard, failure

_MOST_SHARDS = 100_000


def parse_shard(text: str) -> Shard:
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]) <= _MOST_SHARDS:
        raise InputError(f"--shard takes I/N with I from 1 to N, such as 2/8, not {text!r}")
    return Shard(int(numbers[1]), int(numbers[2]))


def share(jobs: Sequence[Job], shard: Shard) -> tuple[list[Job], Shard]:
    """Deal the jobs out in turn. A spec with `expect` is judged whole, so its instances stay together."""
    turns: dict[object, int] = {}
    digests: dict[object, list[str]] = {}
    plan = hashlib.sha256()
    mine = []
    for number, job in enumerate(jobs):
        spec = job.spec
        if spec.path not in digests:
            digests[spec.path] = [file_digest(file) for file in (*spec.files, spec.source, *spec.sources)]
        plan.update(json.dumps([digests[spec.path], dict(job.instance)]).encode())
        turn = turns.setdefault(spec.path if spec.expect else number, len(turns))
        if turn % shard.count == shard.index - 1:
            mine.append(job)
    return mine, replace(shard, plan=plan.hexdigest()[:20])


def merge(reports: Sequence[Report]) -> Report:
    """Join reports. Where they are shards, anything but each shard of one run, once, is an error."""
    results = [result for report in reports for result in report.results]
    results.sort(key=lambda result: result.spec)
    results += [failure("", problem) for problem in _gaps([r.shard for r in reports if r.shard])]
    unchanged = tuple(dict.fromkeys(spec for report in reports for spec in report.unchanged))
    return Report(tuple(results), unchanged, interrupted=any(report.interrupted for report in reports))


def _gaps(shards: Sequence[Shard]) -> list[str]:
    if not shards:
        return []
    if len({(shard.count, shard.plan) for shard in shards}) > 1:
        return ["the shards come from different runs: their specs, sources or shard counts differ"]
    count = min(shards[0].count, _MOST_SHARDS)
    seen = Counter(shard.index for shard in shards)
    missing = [str(index) for index in range(1, count + 1) if index not in seen]
    problems = [f"shard {index}/{count} is given {times} times" for index, times in seen.items() if times > 1]
    return problems + [f"no report for shard {', '.join(missing)} of {count}"] * bool(missing)
