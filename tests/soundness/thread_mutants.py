"""Breaks the barriers, atomics and steps of proved specs, and holds each verdict against a replay."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from soundness.judging import REPLAY, Agreement, Judgement, isolated, replayed
from soundness.mutated_code import own_code, write_mutant
from soundness.mutations import Mutation, thread_mutations
from soundness.sweeping import Sweeper

from verifier.engine.verification import verify
from verifier.replay.cases import Limits, ReplayCase
from verifier.replay.native.observations import Ending
from verifier.replay.native.unit import Unrunnable
from verifier.replay.oracle import Oracle
from verifier.results import Kind, Result, Verdict
from verifier.spec import Instance, Spec, instances, load

_SWEEP = Limits(seconds=2, threads=2**12, stop_at_fault=True)
_LARGEST_SIZE = 5000  # so that only a hang takes that long


class Mutant(NamedTuple):
    spec: Spec
    file: str
    mutation: Mutation


def sample(paths: Iterable[Path], count: int, seed: int) -> list[Mutant]:
    """The operators take turns, for as long as each has mutants left."""
    groups: dict[str, list[Mutant]] = {}
    for spec in (each for each in map(load, paths) if not each.instances and not each.include):
        for file, text in own_code(spec.source).files.items():
            for mutation in thread_mutations(text, {**spec.defines, **instances(spec)[0]}):
                groups.setdefault(mutation.operator, []).append(Mutant(spec, file, mutation))
    shuffled = (Random(seed).sample(group, len(group)) for _, group in sorted(groups.items()))
    return [each for turn in zip_longest(*shuffled) for each in turn if each][:count]


def judged(mutant: Mutant, folder: Path, seconds: int) -> Judgement:
    original, file, mutation = mutant
    name = f"{original.path.parent.name}/{file}:{mutation.line}"
    spec = write_mutant(own_code(original.source), original, {file: mutation.source}, folder)
    instance = instances(spec)[0]
    result = isolated(lambda: verify(spec, instance)[0], seconds)
    try:
        agreement, detail = (
            (Agreement.UNKNOWN, result) if isinstance(result, str) else _judge(spec, instance, result)
        )
    except Unrunnable as problem:
        agreement, detail = Agreement.NOT_RUN, str(problem)
    return Judgement(name, mutation.operator, agreement, detail and f"`{mutation.changed}`: {detail}")


def _judge(spec: Spec, instance: Instance, result: Result) -> tuple[Agreement, str]:
    with Oracle(spec, instance, watches_threads=True) as oracle:
        if result.findings:
            return replayed(oracle.subject, oracle.run_case, result.findings, REPLAY)
        agreement, detail = _ThreadSweeper(
            oracle, spec.source.read_text(), [dict(result.accepted or {})], _SWEEP
        ).judge(result.verdict)
    if left := [
        *(each.reason for each in (*result.undecided, *result.not_judged)),
        *(each.text for each in result.needs),
    ]:
        seen = detail.removeprefix("false proof? ") if agreement is Agreement.DISAGREES else "no fault"
        return Agreement.UNKNOWN, f"{left[0]}; the detectors see {seen}"
    assert result.verdict in (Verdict.PROVED, Verdict.VACUOUS)
    return agreement, detail


class _ThreadSweeper(Sweeper):
    """Small sizes, at which a race counts whatever the contents, and a time-out is a hang."""

    def _cases(self) -> Iterator[ReplayCase]:
        small = (
            each for each in super()._cases() if max(map(abs, each.size.values()), default=0) <= _LARGEST_SIZE
        )
        return (replace(each, watches_threads=True) for each in small)

    def _run(self, case: ReplayCase):
        seen = super()._run(case)
        seen.reports = [
            replace(each, certain=True) if each.kind is Kind.RACE else each for each in seen.reports
        ]
        if seen.reason.startswith("it took over") and sum(each > 64 for each in case.size.values()) < 2:
            seen.ending = Ending.CRASHED
        return seen
