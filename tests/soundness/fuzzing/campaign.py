"""Checks a batch of random programs, with one build for the verifier and one for the native runs."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from soundness.fuzzing.draft import ALLOWANCES, BUFFER_TYPES, INT_MAX, MAY_WRAP, SIZE_NAMES, Program, points
from soundness.fuzzing.tangles import EDGE
from soundness.judging import (
    WITHOUT_THREADS,
    Agreement,
    Judgement,
    can_exist,
    describe,
    isolated,
    replayed,
    sweep,
)

from verifier.engine.verification import Verification
from verifier.entry.builds import build_of
from verifier.entry.run import run_program
from verifier.frontend import compile_program
from verifier.replay.cases import Limits, ReplayCase
from verifier.replay.native.observations import Observation
from verifier.replay.oracle import Oracle
from verifier.results import Kind, Result, Verdict
from verifier.spec import Spec, load

_MOST_RESULT = 1024
_WHOLE_GRID = Limits(seconds=60, threads=2**22, stop_at_fault=True)


def check_batch(programs: Sequence[Program], folder: Path, seconds: int = 20) -> Iterator[Judgement]:
    """The programs share a target. Each is left in the folder with its own spec, for a check alone."""
    specs = []
    for program in programs:
        (folder / program.file).write_text(program.source)
        (folder / f"{program.name}.toml").write_text(program.spec)
        specs.append(load(folder / f"{program.name}.toml"))
    batch = _write_batch(programs, folder)
    called = tuple(name for spec in specs for name in (spec.entry, *spec.guards))
    compiled = compile_program(replace(build_of(batch, {}), keep=called))

    def verify(spec: Spec) -> Result:
        return Verification(run_program(spec, {}, compiled, WITHOUT_THREADS), {}).conclude()

    with Oracle(batch) as oracle:
        subject = oracle.subject
        for number, (program, spec) in enumerate(zip(programs, specs, strict=True)):
            oracle.subject = replace(subject, spec=spec)
            if program.family == "tangle":
                program = _Comparison(oracle, number, program).at_the_edge()
                spec.path.write_text(program.spec)
                spec = load(spec.path)
            result = isolated(lambda: verify(spec), seconds)  # noqa: B023
            yield Judgement(program.name, program.family, *_Comparison(oracle, number, program).judge(result))


def _write_batch(programs: Sequence[Program], folder: Path) -> Spec:
    sizes = ", ".join(f"int {name}" for name in ("which", *SIZE_NAMES))
    pointers = ", ".join(f"{type_} {name}" for name, type_ in BUFFER_TYPES.items())
    guards, entries = [], []
    for number, program in enumerate(programs):
        case = f"  if (which == {number}) return {program.name}"
        guards += [f"{case}::admits({', '.join(program.windows)});"] * program.has_guard
        entries.append(f"{case}::run({', '.join((*program.buffers, *program.windows))});")
    lines = [f'#include "{program.file}"' for program in programs]
    lines += [f"bool admits_any({sizes}) {{", *guards, "  return true;", "}"]
    lines += [f"bool run_any({pointers}, {sizes}) {{", *entries, "  return false;", "}", ""]
    source = folder / f"from_{programs[0].file}"
    source.write_text("\n".join(lines))
    buffers = "".join(f'{name} = "0"\n' for name in BUFFER_TYPES)
    spec = source.with_suffix(".batch")
    spec.write_text(
        f'source = "{source.name}"\nentry = "run_any"\nguard = "admits_any"\n[buffers]\n{buffers}{ALLOWANCES}'
    )
    return load(spec)


class _Comparison:
    def __init__(self, oracle: Oracle, number: int, program: Program) -> None:
        self._oracle, self._number, self._program = oracle, number, program
        lines = enumerate(program.source.splitlines(), 1)
        self._harmless = {line for line, text in lines if MAY_WRAP in text}

    def _run(self, case: ReplayCase) -> Observation:
        return self._oracle.run_case(replace(case, size={**case.size, "which": self._number}))

    def _cases(self) -> Iterator[ReplayCase]:
        for size in points(self._program.windows):
            if can_exist(self._oracle.subject, size):
                yield ReplayCase(size, limits=_WHOLE_GRID)
                if self._program.largest_id and size["n"] > 0:
                    largest = size["m"] - (self._program.largest_id != "m")
                    ids = {4 * index: largest for index in range(size["n"])}
                    yield ReplayCase(size, contents={"ids": ids}, limits=_WHOLE_GRID)

    def at_the_edge(self) -> Program:
        """The program, with the largest bound that its assertion does not meet."""
        program, edge = self._program, -INT_MAX

        def holds(size: dict[str, int], bound: int) -> bool:
            seen = self._run(ReplayCase(size | {EDGE: bound}, limits=_WHOLE_GRID))
            return not any(fault.kind is Kind.ASSERTION for fault in seen.faults)

        for size in reversed(list(points(program.windows))):
            if not holds(size, edge):
                low = max(edge, -_MOST_RESULT)
                edge = low + bisect_left(range(low, _MOST_RESULT), True, key=partial(holds, size))
        spec = program.spec.replace(f"0 <= {EDGE} <= 0", f"{EDGE} == {edge - 1}")
        return replace(program, spec=spec, windows=program.windows | {EDGE: [(edge - 1, edge - 1)]})

    def judge(self, result: Result | str) -> tuple[Agreement, str]:
        if isinstance(result, str):
            return Agreement.UNKNOWN, result
        if result.verdict is Verdict.REFUTED:
            if self._program.is_correct:
                return (
                    Agreement.DISAGREES,
                    f"false alarm? written with care, yet {describe(result.findings[0])}",
                )
            return replayed(self._oracle.subject, self._run, result.findings)
        seen = sweep(self._run, self._cases(), self._harmless)
        if result.verdict is Verdict.UNKNOWN:
            first = result.undecided[0]
            truth = seen.fault or "no fault"
            return Agreement.UNKNOWN, f"{first.kind} at line {first.line}: {first.reason} (natively: {truth})"
        if seen.fault:
            return Agreement.DISAGREES, f"false proof? {seen.fault}"
        if seen.not_run:
            return Agreement.NOT_RUN, seen.not_run
        if result.verdict is Verdict.VACUOUS:
            return (Agreement.DISAGREES, "a size is accepted") if seen.accepted else (Agreement.VACUOUS, "")
        witness = self._run(ReplayCase(result.accepted, limits=replace(_WHOLE_GRID, threads=2**12)))
        if witness.ending in ("rejected", "stopped", "crashed"):
            return (
                Agreement.DISAGREES,
                f"{dict(result.accepted)} is said to be accepted, but is {witness.ending}",
            )
        return Agreement.PROVED, ""
