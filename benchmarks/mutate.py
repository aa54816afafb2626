"""Mutates the source of every proved spec. A mutant must be refuted and replay on the CPU, or stay
proved and survive a native sweep of boundary sizes.

    python benchmarks/mutate.py                            every mutant of the project's own sources
    python benchmarks/mutate.py --each 1 specs/upstream    one for each spec and operator
"""

import argparse
import itertools
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from soundness.journal import Journal
from soundness.judging import Judgement
from soundness.mutants import check_mutants, proved_specs
from soundness.tally import tally


def check_spec(path: Path, folder: Path, each: int | None, seconds: int, journal: Journal) -> list[Judgement]:
    return list(check_mutants(path.resolve(), folder, each, seconds, journal))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("specs", type=Path, nargs="*", help="spec files, or folders of them")
    parser.add_argument("--each", type=int, help="a seeded sample of this many for each spec and operator")
    parser.add_argument("--keep", type=Path, help="a folder for the mutants and their specs")
    parser.add_argument("--journal", type=Path, help="a file of judgements, which a later run goes on from")
    parser.add_argument("--timeout", type=int, default=30, help="seconds of CPU for one verdict")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    specs = proved_specs(options.specs)
    print(f"{len(specs)} specs", flush=True)
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs) as pool:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        journal = Journal(options.journal)
        check = partial(
            check_spec, folder=folder, each=options.each, seconds=options.timeout, journal=journal
        )
        return tally(itertools.chain.from_iterable(pool.map(check, specs)), "mutation")


if __name__ == "__main__":
    sys.exit(main())
