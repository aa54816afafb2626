"""Checks random programs, and holds each verdict against native runs of every size in its domain.

python benchmarks/fuzz.py 2000                   seeds 0 to 1999
python benchmarks/fuzz.py --seeds 7 --keep DIR   leaves DIR/p7.cu and DIR/p7.toml
"""

import argparse
import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from soundness.fuzzing.campaign import check_batch
from soundness.fuzzing.draft import Program
from soundness.fuzzing.generator import BATCH, family_of, generate, generate_relay, generate_tangle
from soundness.judging import Judgement
from soundness.tally import tally


def check_seeds(
    seeds: list[int], folder: Path, write: Callable[[int], Program], seconds: int
) -> list[Judgement]:
    programs = sorted(map(write, seeds), key=lambda each: Path(each.file).suffix)
    batches = itertools.groupby(programs, lambda each: Path(each.file).suffix)
    return [each for _, batch in batches for each in check_batch(list(batch), folder, seconds)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=200)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, nargs="+", help="just these")
    parser.add_argument("--family", default="", help="skip the programs whose family lacks this word")
    parser.add_argument("--open", action="store_true", help="verify for all sizes, not only the windows")
    parser.add_argument("--tangles", action="store_true", help="wilder programs that all fail, if only just")
    parser.add_argument("--relays", action="store_true", help="tangles whose threads hand numbers over")
    parser.add_argument("--keep", type=Path, help="a folder for the programs and their specs")
    parser.add_argument("--timeout", type=int, default=30, help="seconds of CPU for one verdict")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = options.seeds or list(range(options.first, options.first + options.count))
    if options.family:
        seeds = [seed for seed in seeds if options.family in family_of(seed).__name__]
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs) as pool:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        write = generate_tangle if options.tangles else partial(generate, is_open=options.open)
        write = generate_relay if options.relays else write
        check = partial(check_seeds, folder=folder, write=write, seconds=options.timeout)
        return tally(itertools.chain.from_iterable(pool.map(check, batches)), "family")


if __name__ == "__main__":
    sys.exit(main())
