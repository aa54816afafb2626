"""Gives cvc5 a seeded sample of the claims that our own prover settled, and prints a Markdown table.

python benchmarks/audit.py
python benchmarks/audit.py specs/idioms --specs 10 --claims 20 --keep contradicted
"""

import argparse
import inspect
import sys
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from multiprocessing import TimeoutError, get_context
from pathlib import Path
from random import Random

import cvc5

from verifier.decide import audit
from verifier.decide.smtlib import standalone
from verifier.engine import verify
from verifier.run.discovery import specs_in
from verifier.spec import instances, load
from verifier.terms.arena import arena

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = [ROOT / "specs" / name for name in ("seeds", "field", "idioms")]
GRACE_SECONDS = 2  # cvc5 looks at its clock only between steps


class Answer(StrEnum):
    CONFIRMED = "confirmed"
    UNDECIDED = "undecided"
    CONTRADICTED = "contradicted"


class Sample:
    """For each purpose, a uniform sample of its claims: those that drew the lowest lots."""

    def __init__(self, size: int, random: Random) -> None:
        self._size, self._random = size, random
        self.settled = Counter[audit.Purpose]()
        self.scripts: dict[audit.Purpose, list[tuple[float, str]]] = defaultdict(list)

    def add_claims_of(self, path: Path) -> None:
        spec = load(path)
        for instance in instances(spec):
            with arena(), audit.recording() as claims:  # in this arena, so that the terms outlive the check
                inspect.unwrap(verify)(spec, instance)
                for claim in (each for each in claims.values() if not each.by_solver):
                    self._offer(claim, f"{claim.purpose} in {path.parent.name}/{path.name}, at {claim.place}")

    def _offer(self, claim: audit.Settled, title: str) -> None:
        self.settled[claim.purpose] += 1
        lot, kept = self._random.random(), self.scripts[claim.purpose]
        if len(kept) < self._size or lot < kept[-1][0]:
            insort(kept, (lot, standalone(claim.facts, claim.goal, title)))
            del kept[self._size :]


def ask_cvc5(script: str, seconds: float) -> Answer:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(round(1000 * seconds)))
    solver.setOption("nl-ext-tplanes", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    reply = ""
    while not (command := parser.nextCommand()).isNull():
        reply = command.invoke(solver, parser.getSymbolManager()).strip()
        if reply.startswith("(error"):
            raise ValueError(reply)
    return {"unsat": Answer.CONFIRMED, "sat": Answer.CONTRADICTED}.get(reply, Answer.UNDECIDED)


def answers(scripts: Iterable[str], seconds: float) -> list[Answer]:
    """Ask in a worker, which is replaced if it overruns."""
    found, pool = [], get_context("spawn").Pool(1)
    try:
        for script in scripts:
            try:
                found.append(pool.apply_async(ask_cvc5, (script, seconds)).get(seconds + GRACE_SECONDS))
            except TimeoutError:
                found.append(Answer.UNDECIDED)
                pool.terminate()
                pool = get_context("spawn").Pool(1)
    finally:
        pool.terminate()
    return found


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="*", default=FOLDERS)
    parser.add_argument("--specs", type=int, help="how many specs to sample (default: all)")
    parser.add_argument("--claims", type=int, default=100, help="how many claims to sample for each purpose")
    parser.add_argument("--seconds", type=float, default=1, help="cvc5's time for each claim")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the claims that are not confirmed")
    options = parser.parse_args()
    random = Random(options.seed)
    paths = [path for folder in options.folders for path in specs_in(folder)]
    paths = sorted(random.sample(paths, min(options.specs or len(paths), len(paths))))
    sample = Sample(options.claims, random)
    for path in paths:
        sample.add_claims_of(path)
    print(row("Purpose", "Settled", "Sampled", *(each.capitalize() for each in Answer)))
    print(row("---", *["---:"] * (2 + len(Answer))))
    total = Counter[Answer]()
    for purpose in (each for each in audit.Purpose if sample.settled[each]):
        scripts = [script for _, script in sample.scripts[purpose]]
        found = answers(scripts, options.seconds)
        total.update(found)
        print(row(purpose, sample.settled[purpose], len(found), *map(found.count, Answer)), flush=True)
        for number, (script, answer) in enumerate(zip(scripts, found, strict=True)):
            if answer is Answer.CONTRADICTED:
                print(f"contradicted: {script.splitlines()[0].lstrip('; ')}", file=sys.stderr)
            if options.keep and answer is not Answer.CONFIRMED:
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / f"{answer}-{purpose}-{number}.smt2").write_text(script, encoding="utf-8")
    print(row("all", sample.settled.total(), total.total(), *(total[each] for each in Answer)))
    print(
        f"\n{len(paths)} specs, seed {options.seed}; cvc5 {cvc5.__version__}, {options.seconds:g} s a claim."
    )
    return 1 if total[Answer.CONTRADICTED] else 0


if __name__ == "__main__":
    sys.exit(main())
