"""Deletes barriers of proved specs or moves them under a condition, makes atomics plain, and lets steps be 0.
A mutant must be refuted and replay on the CPU, or stay proved and show no fault in a sweep of small sizes.
One with a place that is not judged, or with a need, counts as unknown.

    python benchmarks/thread_mutants.py --count 100
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from soundness.mutants import proved_specs
from soundness.tally import tally
from soundness.thread_mutants import judged, sample


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("specs", type=Path, nargs="*", help="spec files, or folders of them")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the mutants and their specs")
    parser.add_argument("--timeout", type=int, default=30, help="seconds of CPU for one verdict")
    options = parser.parse_args()
    paths = [each.resolve() for each in proved_specs(options.specs)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        mutants = enumerate(sample(paths, options.count, options.seed))
        return tally(
            (judged(each, folder / str(number), options.timeout) for number, each in mutants), "mutation"
        )


if __name__ == "__main__":
    sys.exit(main())
