"""Scans the shipped sources without their specs, and then a seeded sample of mutants of the entries that
were proved under needs. A mutant must turn the gate red, or survive a native sweep of boundary sizes."""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from soundness.mutants import SPECS, proved_specs
from soundness.mutations import Mutation, mutations
from soundness.sweeping import Sweeper

from verifier.entry.builds import compile_spec
from verifier.errors import InputError
from verifier.replay.cases import Limits
from verifier.replay.native.unit import Unrunnable
from verifier.replay.oracle import Oracle
from verifier.results import Verdict
from verifier.run.outcome import Report
from verifier.run.runner import Options
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings
from verifier.spec import Spec, instances, load

OPERATORS = ("drop a clause", "64 to 32 bits", "round down")
SWEEP = Limits(seconds=1, threads=2**14, stop_at_fault=True)


@dataclass(frozen=True)
class Subject:
    folder: Path
    shipped: Spec

    @property
    def source(self) -> Path:
        return self.folder / "code" / self.shipped.source.name

    @property
    def inferred(self) -> Spec:
        return load(min((self.folder / "specs").iterdir()))

    def scan(self, timeout: float, is_first: bool = False) -> Report:
        settings = Settings(defines=self.shipped.defines, target=self.shipped.target)
        specs = self.folder / "specs" if is_first else None
        options = Options(timeout, 1, baseline=self.folder / "baseline.json", update_baseline=is_first)
        return scan(Request([self.source], settings, None, specs, (self.shipped.entry,)), options)


def proved_subjects(scratch: Path, timeout: float) -> Iterator[Subject]:
    for number, path in enumerate(proved_specs([SPECS / "field", SPECS / "idioms"])):
        subject = Subject(scratch / str(number), load(path))
        subject.source.parent.mkdir(parents=True)
        shutil.copy(subject.shipped.source, subject.source)
        try:
            results = subject.scan(timeout, is_first=True).results
        except InputError as error:
            print(f"{path.parent.name}: {error}", flush=True)
            continue
        verdicts = {str(each.verdict) for each in results}
        print(f"{path.parent.name}: {', '.join(sorted(verdicts))}", flush=True)
        if verdicts == {Verdict.PROVED} and any(each.needs for each in results):
            yield subject


def outcome(subject: Subject, mutation: Mutation, timeout: float) -> str | None:
    """None if the mutant does not compile."""
    subject.source.write_text(mutation.source)
    spec = subject.inferred
    instance = instances(spec)[0]
    try:
        compile_spec(replace(spec, host_only=False), instance)
        report = subject.scan(timeout)
    except InputError:
        return None
    if any(each.verdict is Verdict.ERROR for each in report.results):
        return None
    if not report.passed:
        has_finding = any(each.findings for each in report.results)
        has_need = any(need.known is False for each in report.results for need in each.needs)
        return f"red: {'a finding' if has_finding else 'a need' if has_need else 'no longer decided'}"
    try:
        with Oracle(spec, instance) as oracle:
            known = [dict(each.accepted or {}) for each in report.results[:1]]
            agreement, detail = Sweeper(oracle, mutation.source, known, SWEEP).judge(Verdict.PROVED)
    except Unrunnable as problem:
        return f"green, not run: {problem}"
    return f"green, {agreement}: {detail}" if detail else "green, and clean natively"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=20)
    given = parser.parse_args()
    outcomes = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        subjects = list(proved_subjects(Path(scratch), given.timeout))
        found = [
            (subject, mutation)
            for subject in subjects
            for mutation in mutations(subject.source.read_text(), subject.shipped.defines)
            if mutation.operator in OPERATORS
        ]
        print(f"{len(subjects)} entries are proved under needs, and have {len(found)} mutants", flush=True)
        for subject, mutation in random.Random(given.seed).sample(found, len(found)):
            if outcomes.total() < given.mutants and (result := outcome(subject, mutation, given.timeout)):
                outcomes[result] += 1
                place = f"{subject.shipped.source.parent.name}:{mutation.line}"
                print(f"{result}: {mutation.operator} at {place}, `{mutation.changed}`", flush=True)
    print(f"Of {outcomes.total()}: {dict(outcomes)}")
    return any("false proof" in each for each in outcomes)


if __name__ == "__main__":
    sys.exit(main())
