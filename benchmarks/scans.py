"""Scans a seeded sample of a real library's entries, and replays a seeded sample of the findings."""

import argparse
import random
import re
import signal
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from corpus import unpacked

from verifier.errors import InputError
from verifier.replay.cases import Limits
from verifier.replay.plan import plan_findings, run_on_cpu
from verifier.report import Format, render
from verifier.results import THREAD_KINDS
from verifier.run.inputs import load_forms
from verifier.run.outcome import Outcome, Report
from verifier.run.runner import Options
from verifier.run.stored import read_stored
from verifier.scan.entries import Entry, Library
from verifier.scan.runner import Request, scan
from verifier.scan.scanner import Scanner
from verifier.scan.tree import Settings, files_in, units_of
from verifier.spec import Instance, Spec, instances
from verifier.spec.tensors import WordChoice

ENTRY_SECONDS = 180  # by the clock, for all instances of one entry


@dataclass(frozen=True)
class Subject:
    requirement: str
    folder: str
    settings: Settings
    hard: str = field(default=r"(?!)")  # files whose entries are counted apart


SUBJECTS = {
    "mmcv": Subject("mmcv==2.2.0", "mmcv/ops/csrc", Settings(exclude=("parrots", "mlu", "mps", "npu"))),
    "vllm": Subject(
        "vllm==0.36.0",
        "csrc",
        Settings(defines={"ENABLE_FP8": 1}, exclude=("cpu", "rocm", "*_rocm.cu")),
        r"cutlass|marlin|machete",
    ),
}


def decided(name: str, files: int | None, count: int, seed: int, options: Options, out: Path) -> None:
    subject = SUBJECTS[name]
    top = unpacked(subject.requirement) / subject.folder
    paths = [each for each in files_in([top], subject.settings.exclude) if each.suffix in (".cu", ".cpp")]
    if files:
        kernels = [each for each in paths if each.suffix == ".cu" and not re.search(subject.hard, str(each))]
        paths = random.Random(seed).sample(kernels, files) + [
            each for each in paths if "bindings" in each.name
        ]
    units, _ = units_of(paths, paths, subject.settings)
    with Scanner(options) as scanner:
        units, indexes = scanner.compiled(units)
    problems = [each.problem.splitlines()[0] for each in indexes if each.problem]
    print(f"{len(units) - len(problems)} of {len(units)} files compile", *problems, sep="\n  ", flush=True)
    entries: list[Entry] = [each for each in Library(units, indexes).entries() if each.kernels]
    if files:  # the operator that calls a plain launcher may lie in a file that was not drawn
        entries = [each for each in entries if each.takes_objects]
    chosen = random.Random(seed).sample(entries, min(count, len(entries)))
    states, results = Counter[str](), list[Outcome]()
    for entry in chosen:
        start, report = (
            time.monotonic(),
            _scanned(Request(paths, subject.settings, only=(entry.name,)), options),
        )
        own = [each for each in report.results if each.spec == entry.label]
        results += own
        states[_state(own)] += 1
        stopped = ", stopped" * report.interrupted
        print(f"  {entry.name}: {_state(own)} ({time.monotonic() - start:.0f} s{stopped})", flush=True)
    report = Report(tuple(results))
    out.write_text(render(report, Format.JSON))
    print(f"Of {len(chosen)} sampled from {len(entries)} entries that launch: {dict(states)}")
    shares = Counter(_thread_state([x for x in report.results if x.spec == each.label]) for each in chosen)
    found = {
        (x.file, x.line, x.kind) for each in report.results for x in each.findings if x.kind in THREAD_KINDS
    }
    print(f"Races, divergence and hangs: {dict(shares)}", *sorted(found), sep="\n  ")


def _scanned(request: Request, options: Options) -> Report:
    """An entry with many instances is stopped, as by Ctrl-C, and so is not decided."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.alarm(ENTRY_SECONDS)
    try:
        return scan(request, options)
    finally:
        signal.alarm(0)


def _thread_state(results: list[Outcome]) -> str:
    if not all(each.finished and each.kernels and not each.host_only for each in results):
        return "not reached"
    return "with places not judged" if any(each.not_judged for each in results) else "all judged"


def _state(results: list[Outcome]) -> str:
    if results and all(each.conclusive and not each.host_only for each in results):
        return "refuted" if any(each.findings for each in results) else "proved"
    if any(each.findings for each in results):
        return "refuted, with places open"
    return "host verdict" if any(each.conclusive for each in results) else "unknown"


def _is_form_of(result: Outcome, spec: Spec, instance: Instance) -> bool:
    stated = {name: x.made_in(instance) for name, x in spec.objects.items() if isinstance(x, WordChoice)}
    stated |= {f"{name}.dtype": each.dtype.made_in(instance) for name, each in spec.tensors.items()}
    return (
        instance.items() <= result.instance.items()
        and all(stated.get(key, value) == value for key, value in result.instance.items())
        and all(
            len(x.shape) == result.instance.get(f"{name}.dim", len(x.shape))
            for name, x in spec.tensors.items()
        )
        and set(spec.free) <= result.findings[0].witness.keys()
    )


def replays(reports: list[Path], count: int, seed: int, seconds: int) -> None:
    """One finding for each place."""
    found = {}
    for result in (each for path in reports for each in read_stored(path, Report, "report", 1).results):
        for spec in load_forms(Path(result.spec)) if result.findings else ():
            for instance in (each for each in instances(spec) if _is_form_of(result, spec, each)):
                for finding in result.findings:
                    found.setdefault(
                        (finding.file, finding.line, finding.kind),
                        (spec, replace(result, instance=instance), finding),
                    )
    outcomes = Counter[str]()
    for spec, result, finding in random.Random(seed).sample(list(found.values()), min(count, len(found))):
        try:
            (plan,) = plan_findings(spec, [replace(result, findings=(finding,))], Limits(seconds))
            (replay,) = run_on_cpu(plan)
            outcome = str(replay.outcome) + f" ({replay.reason[:80]})" * bool(replay.reason)
        except InputError as error:
            outcome = f"error: {str(error).splitlines()[0]}"
        outcomes[outcome] += 1
        sizes = ", ".join(f"{name} = {value}" for name, value in (finding.typical or finding.witness).items())
        print(
            f"{outcome}: {result.entry}, {Path(finding.file).name}:{finding.line}, {finding.kind}, {sizes}",
            flush=True,
        )
    print(f"Of {outcomes.total()} sampled from {len(found)} findings: {dict(outcomes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    commands = parser.add_subparsers(dest="command", required=True)
    first = commands.add_parser("decided")
    first.add_argument("library", choices=SUBJECTS)
    first.add_argument("report", type=Path, help="where the JSON report goes")
    first.add_argument("--files", type=int, help="compile only so many of the files with kernels")
    first.add_argument("--entries", type=int, default=20)
    first.add_argument("--timeout", type=float, default=120)
    first.add_argument("--jobs", type=int)
    second = commands.add_parser("replays")
    second.add_argument("reports", type=Path, nargs="+")
    second.add_argument("--findings", type=int, default=40)
    second.add_argument("--timeout", type=int, default=30)
    given = parser.parse_args()
    if given.command == "decided":
        options = Options(timeout=given.timeout, jobs=given.jobs, max_memory=2)
        decided(given.library, given.files, given.entries, given.seed, options, given.report)
    else:
        replays(given.reports, given.findings, given.seed, given.timeout)


if __name__ == "__main__":
    main()
