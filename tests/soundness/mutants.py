"""Verifies the mutants of a proved spec, and holds each verdict against native runs."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from soundness.journal import Journal
from soundness.judging import Agreement, Judgement, can_exist, isolated, replayed, sweep
from soundness.mutations import Mutation, mutations

from verifier.engine.boundary import boundary_of
from verifier.engine.program_run import compile_spec, run_program
from verifier.engine.verification import Verification
from verifier.errors import InputError
from verifier.frontend import Program
from verifier.replay.cases import Case, Limits
from verifier.replay.native.observations import Ending, Observation
from verifier.replay.native.unit import Unrunnable
from verifier.replay.oracle import Oracle
from verifier.results import Result, Verdict
from verifier.spec import Instance, Spec, instances, load

SPECS = Path(__file__).resolve().parents[2] / "specs"
_GROUPS = ("seeds", "field", "idioms", "jit")
_LIMITS = (2**15, 46341, 2**16, 2**24, 2**30, 2**31, 2**32)
_SWEPT = 80
_SWEPT_WITH_A_BUILD_EACH = 16
_MOST_SLOW_RUNS = 2
_SWEEP = Limits(seconds=1, threads=2**14, stop_at_fault=True)
_LONG_REPLAY = Limits(seconds=900, threads=2**12)  # one thread may need 2^31 passes to get to a fault
Size = dict[str, int]


def proved_specs() -> list[Path]:
    """The shipped specs that expect no fault. A file that others extend is not one."""
    paths = sorted(path for group in _GROUPS for path in (SPECS / group).rglob("*.toml"))
    return [path for path in paths if path.stem != "common" and not load(path).expect]


def check_mutants(
    path: Path, folder: Path, each: int | None, seconds: int = 30, journal: Journal | None = None
) -> Iterator[Judgement]:
    """At most `each` mutants that compile for every operator, in a seeded instance of the spec."""
    spec, name, journal = load(path), f"{path.parent.name}/{path.stem}", journal or Journal()
    random = Random(name)
    instance = random.choice(instances(spec))
    files = _own_files(spec.source)

    def judge(label: str, file: str, mutation: Mutation) -> Judgement | None:
        mutant = _write(spec, {**files, file: mutation.source}, folder / label)
        try:
            agreement, detail = _judge(mutant, instance, seconds)
        except InputError:  # it does not compile, or no longer fits the spec
            return None
        place = f"{file}:{mutation.line} is `{mutation.changed}`{dict(instance) or ''}"
        return Judgement(label, mutation.operator, agreement, detail and f"{place}: {detail}")

    by_operator = defaultdict(list)
    for file, mutation in _mutations_of(spec, instance, files):
        by_operator[mutation.operator].append((file, mutation))
    for operator, group in by_operator.items():
        checked = 0
        for number, (file, mutation) in random.sample(list(enumerate(group)), len(group)):
            if checked == each:
                break
            label = re.sub(r"\W+", "_", f"{name} {operator} {number}")
            key = f"{label} {zlib.crc32(mutation.source.encode()):08x}"
            if judgement := journal.recall(key, partial(judge, label, file, mutation)):
                checked += 1
                yield judgement


def _own_files(source: Path) -> dict[str, str]:
    """The source, and the neighbours that it names in quotes: a solver that it includes, or a kernel file."""
    files, pending = {}, [source]
    while pending:
        file = pending.pop()
        files[file.name] = file.read_text()
        named = set(re.findall(r'"(\w+\.\w+)"', files[file.name])) - set(files)
        pending += filter(Path.is_file, (source.with_name(name) for name in sorted(named)))
    return files


def _mutations_of(spec: Spec, instance: Instance, files: dict[str, str]) -> Iterator[tuple[str, Mutation]]:
    entry = compile_spec(spec, instance).signature(spec.entry)
    sizes = [parameter.name for parameter in entry.parameters if parameter.type.kind == "int"]
    options = re.findall(r'[" ]-D(\w+)(="?)?', "".join(files.values()))
    passed_sizes = [name for name, value in options if value == '="']  # the value is computed
    macros = {**{name: 1 for name, _ in options}, **spec.defines, **instance}
    for file, text in files.items():
        yield from ((file, mutation) for mutation in mutations(text, macros, sizes, passed_sizes))


def _write(spec: Spec, files: dict[str, str], folder: Path) -> Spec:
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    include = (*spec.include, spec.source.parent)
    keys = {"extends": spec.path, "source": spec.source.name, "include": include}
    lines = (f"{key} = {json.dumps(value, default=str)}\n" for key, value in keys.items())
    (folder / "mutant.toml").write_text("".join(lines))
    return replace(spec, source=folder / spec.source.name, include=include)


def _verify(spec: Spec, instance: Instance, program: Program) -> Result | InputError:
    try:
        return Verification(run_program(spec, instance, program), instance).decide()
    except InputError as error:
        return error


def _judge(spec: Spec, instance: Instance, seconds: int) -> tuple[Agreement, str]:
    program = compile_spec(spec, instance)
    result = isolated(lambda: _verify(spec, instance, program), seconds)
    if isinstance(result, InputError):
        raise result
    if isinstance(result, str):
        return Agreement.UNKNOWN, result
    if result.verdict is Verdict.UNKNOWN:
        first = result.undecided[0]
        return Agreement.UNKNOWN, f"{first.kind} at line {first.line}: {first.reason}"
    try:
        oracle = Oracle(spec, instance)
    except Unrunnable as problem:
        return Agreement.NOT_RUN, f"{result.verdict}, but {problem}"
    with oracle:
        if result.verdict is Verdict.REFUTED:
            quick = replayed(oracle.subject, oracle.run_case, result.findings)
            if quick[0] is not Agreement.NOT_RUN:
                return quick
            return replayed(oracle.subject, oracle.run_case, result.findings[:1], _LONG_REPLAY)
        edges = isolated(lambda: boundary_of(run_program(spec, instance, program)), 2)
        known = [] if isinstance(edges, str) else [dict(size) for size, _ in edges]
        return _Sweeper(oracle, [dict(result.accepted or {}), *known]).judge(result.verdict)


class _Sweeper:
    """Runs sizes on either side of the guard's clauses, the source's constants and the types' limits."""

    def __init__(self, oracle: Oracle, known: list[Size]) -> None:
        self._oracle, self._known, self._slow_runs = oracle, [size for size in known if size], 0
        text = "".join(_own_files(oracle.subject.spec.source).values())
        self._constants = sorted({32, 256, *map(int, re.findall(r"\b[1-9]\d{0,9}\b", text))})
        self._random = Random(text)
        self._count = _SWEPT_WITH_A_BUILD_EACH if "guardproof/jit.h" in text else _SWEPT

    def _candidate(self, is_large: bool) -> Size:
        random, names = self._random, list(self._oracle.subject.size_ranges)
        size = dict(random.choice(self._known[:2])) if self._known else dict.fromkeys(names, 1)
        for name in random.sample(names, random.randint(1, len(names))):
            size[name] = random.choice(
                (size[name], size[name] * 2, random.randint(-1, 9), random.randint(1, 4))
            )
        for name in random.sample(names, min(random.randint(0, 2), len(names))):
            size[name] = random.choice(_LIMITS if is_large else self._constants) + random.randint(-1, 1)
        return size

    def _is_allowed(self, size: Size) -> bool:
        try:
            self._oracle.subject.check_size(size)
        except InputError:
            return False
        return can_exist(self._oracle.subject, size)

    def _cases(self) -> Iterator[Case]:
        candidates = (*self._known, *(self._candidate(number % 4 == 3) for number in range(10 * _SWEPT)))
        distinct = {tuple(sorted(size.items())): size for size in candidates}
        sizes = list(filter(self._is_allowed, distinct.values()))[: self._count]
        for size in sorted(sizes, key=lambda size: sum(abs(value).bit_length() for value in size.values())):
            if self._slow_runs < _MOST_SLOW_RUNS:
                yield Case(size, limits=_SWEEP)

    def _run(self, case: Case) -> Observation:
        seen = self._oracle.run_case(case)
        self._slow_runs += seen.ending is Ending.NOT_RUN and "memory" not in seen.reason
        return seen

    def judge(self, verdict: Verdict) -> tuple[Agreement, str]:
        seen = sweep(self._run, self._cases(), None)
        if seen.fault:
            return Agreement.DISAGREES, f"false proof? {seen.fault}"
        if verdict is Verdict.VACUOUS:
            return (Agreement.DISAGREES, "a size is accepted") if seen.accepted else (Agreement.VACUOUS, "")
        return (Agreement.PROVED, "") if seen.accepted else (Agreement.NOT_RUN, f"proved, but {seen.not_run}")
