"""Verifies the mutants of a proved spec, and holds each verdict against native runs."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from soundness.journal import Journal
from soundness.judging import REPLAY, WITHOUT_THREADS, Agreement, Judgement, isolated, replayed
from soundness.mutated_code import code_of, mutations_of, with_one_type, write_mutant
from soundness.mutations import Mutation
from soundness.sweeping import Size, Sweeper

from verifier.decide.ladder import problem_at
from verifier.engine.boundary import boundary_of
from verifier.engine.verification import Verification
from verifier.entry.builds import compile_spec
from verifier.entry.run import run_program
from verifier.errors import InputError
from verifier.frontend import Program
from verifier.replay.cases import Limits
from verifier.replay.native.unit import Unrunnable
from verifier.replay.oracle import Oracle
from verifier.results import Result, Verdict
from verifier.run.discovery import specs_in
from verifier.spec import Instance, Spec, instances, load
from verifier.witness.findings import witness_of

SPECS = Path(__file__).resolve().parents[2] / "specs"
_GROUPS = ("seeds", "field", "idioms", "jit")
_SWEEP = Limits(seconds=1, threads=2**14, stop_at_fault=True)
_LONG_REPLAY = Limits(seconds=900, threads=2**12)  # one thread may need 2^31 passes to get to a fault
_SAMPLED_SIZES = 30


def proved_specs(roots: Iterable[Path] = ()) -> list[Path]:
    """The specs in these files and folders that expect no fault; by default, those that need no download."""
    roots = list(roots) or [SPECS / group for group in _GROUPS]
    paths = sorted(path for root in roots for path in (specs_in(root) if root.is_dir() else [root]))
    return [path for path in paths if not load(path).expect]


def check_mutants(
    path: Path, folder: Path, each: int | None, seconds: int = 30, journal: Journal | None = None
) -> Iterator[Judgement]:
    """At most `each` mutants that compile for every operator, in a seeded instance of the spec."""
    spec, name, journal = load(path), f"{path.parent.name}/{path.stem}", journal or Journal()
    random = Random(name)
    instance = random.choice(instances(spec))
    spec = with_one_type(spec, instance, zlib.crc32(name.encode()))
    code = code_of(spec, instance)

    def judge(label: str, file: str, mutation: Mutation) -> Judgement | None:
        mutant = write_mutant(code, spec, {file: mutation.source}, folder / label)
        try:
            agreement, detail = _judge(mutant, instance, code.changeable_text, seconds)
        except InputError:  # it does not compile, or no longer fits the spec
            return None
        place = f"{file}:{mutation.line} is `{mutation.changed}`{dict(instance) or ''}"
        return Judgement(label, mutation.operator, agreement, detail and f"{place}: {detail}")

    by_operator = defaultdict(list)
    for file, mutation in mutations_of(code, spec, instance):
        by_operator[mutation.operator].append((file, mutation))
    for operator, group in by_operator.items():
        checked = 0
        for number, (file, mutation) in random.sample(list(enumerate(group)), len(group)):
            if checked == each:
                break
            label = re.sub(r"\W+", "_", f"{name} {operator} {number}")
            key = f"{label} {zlib.crc32(mutation.source.encode()):08x}"
            judgement = mutation.is_defined and journal.recall(key, partial(judge, label, file, mutation))
            if judgement:
                checked += 1
                yield judgement


def _verify(spec: Spec, instance: Instance, program: Program) -> Result | InputError:
    try:
        return Verification(run_program(spec, instance, program, WITHOUT_THREADS), instance).conclude()
    except InputError as error:
        return error


def _judge(spec: Spec, instance: Instance, text: str, seconds: int) -> tuple[Agreement, str]:
    program = compile_spec(spec, instance)
    result = isolated(lambda: _verify(spec, instance, program), seconds)
    if isinstance(result, InputError):
        raise result
    if isinstance(result, str):
        return Agreement.UNKNOWN, result
    if result.verdict is Verdict.UNKNOWN:
        first = result.undecided[0]
        return Agreement.UNKNOWN, f"{first.kind or 'a gap'} at line {first.line}: {first.reason}"
    try:
        oracle = Oracle(spec, instance)
    except Unrunnable as problem:
        compile_spec(replace(spec, host_only=False), instance)  # raises if only a kernel does not compile
        return Agreement.NOT_RUN, f"{result.verdict}, but {problem}"
    quick, long, sweep = (
        replace(each, threads=0) if spec.host_only else each for each in (REPLAY, _LONG_REPLAY, _SWEEP)
    )
    with oracle:
        if result.verdict is Verdict.REFUTED:
            first_try = replayed(oracle.subject, oracle.run_case, result.findings, quick)
            if first_try[0] is not Agreement.NOT_RUN:
                return first_try
            return replayed(oracle.subject, oracle.run_case, result.findings[:1], long)
        known = isolated(lambda: _telling_sizes(spec, instance, program), seconds)
        sizes = [dict(result.accepted or {}), *([] if isinstance(known, str) else known)]
        return Sweeper(oracle, text, sizes, sweep).judge(result.verdict)


def _telling_sizes(spec: Spec, instance: Instance, program: Program) -> list[Size]:
    """The guard's edges, and sizes that meet the spec's assumptions, as random ones seldom do."""
    run = run_program(spec, instance, program)
    edges = [dict(size) for size, _ in boundary_of(run)]
    models = problem_at(run.domain.path).samples(_SAMPLED_SIZES) if spec.assume else []
    return [*edges, *(witness_of(run, model) for model in models)]
