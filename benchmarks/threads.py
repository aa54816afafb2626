"""Counts the proved specs that are also proved free of races, divergence and hangs, and what that costs.

python benchmarks/threads.py
"""

import argparse
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from soundness.judging import isolated
from soundness.mutants import proved_specs

from verifier.engine.threads import ThreadChecks
from verifier.engine.verification import verify
from verifier.entry.builds import compile_spec
from verifier.results import Verdict
from verifier.spec import Spec, instances, load

_SECONDS = 300


def measured(spec: Spec) -> tuple[list[str], float, float]:
    """What stands against a proof of all three, the engine's CPU seconds, and those of the three checks."""
    judge, left, engine, threads = ThreadChecks.judge, list[str](), 0.0, 0.0

    def timed(*arguments) -> None:
        nonlocal threads
        start = time.process_time()
        judge(*arguments)
        threads += time.process_time() - start

    with patch.object(ThreadChecks, "judge", timed):
        for instance in instances(spec):
            program, start = compile_spec(spec, instance), time.process_time()
            result = verify(spec, instance, compiled=program)[0]
            engine += time.process_time() - start
            left += [] if result.verdict is Verdict.PROVED else [result.verdict]
            left += [f"line {each.line}: {each.reason}" for each in result.not_judged]
            left += [f"needs {each.text}" for each in result.needs]
    return left, engine, threads


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("specs", type=Path, nargs="*", help="spec files, or folders of them")
    paths = proved_specs(parser.parse_args().specs)
    free, times = 0, []
    for path in paths:
        answer = isolated(partial(measured, load(path)), _SECONDS)
        if isinstance(answer, str):
            print(f"{path.parent.name}/{path.stem}: {answer}", flush=True)
            continue
        left, engine, threads = answer
        free += not left
        times.append((engine, engine - threads))
        print(f"{path.parent.name}/{path.stem}: {threads:.2f} of {engine:.2f} s", *left[:1], flush=True)
    ratios = [whole / rest for whole, rest in times]
    total = sum(whole for whole, _ in times) / sum(rest for _, rest in times)
    print(f"\n{free} of {len(paths)} specs are proved free of all three.")
    print(f"Cost ratio: median {median(ratios):.2f}, at most {max(ratios):.1f}, in all {total:.2f}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
