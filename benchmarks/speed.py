"""Times the tool against Z3, nvcc and itself, and prints a Markdown table.

python benchmarks/speed.py
python benchmarks/speed.py --rows scaling nvcc --clock cpu
"""

import argparse
import compileall
import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from timing import commands, deciding  # noqa: E402
from timing.rows import Row, table  # noqa: E402

from verifier.spec import instances, load  # noqa: E402

ROWS = ("deciding", "nvcc", "folder", "scaling", "nesting")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="*", default=[ROOT / "specs/seeds", ROOT / "specs/field"])
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--integers", type=int, default=300, help="how many obligations to sample")
    parser.add_argument("--bit-vectors", type=int, default=24, help="how many of those to try as bit-vectors")
    parser.add_argument(
        "--clock", choices=("wall", "cpu"), default="wall", help="for commands; cpu on a busy machine"
    )
    options = parser.parse_args()
    paths = sorted(path for folder in options.folders for path in folder.rglob("*.toml"))
    specs = [load(path) for path in paths if path.stem != "common"]
    cases = [(spec, instance) for spec in specs for instance in instances(spec)]
    compileall.compile_dir(ROOT / "verifier", quiet=1)  # as an install does
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["GUARDPROOF_CACHE"] = str(scratch / "cache")
        for spec in {spec.target: spec for spec in specs}.values():
            commands.check("--no-cache", spec.path)  # precompiles the headers, as the first use ever does
        measures = {
            "deciding": deciding.deciding_rows(cases, options.integers, options.bit_vectors),
            "nvcc": commands.nvcc_rows(specs, scratch, options.clock),
            "folder": commands.folder_rows(options.folders, options.clock),
            "scaling": commands.scaling_rows(scratch, options.clock),
            "nesting": commands.nesting_rows(scratch),
        }
        for name in options.rows:
            for row in measures[name]:
                print(f"{row.measure}: {row.measured}", file=sys.stderr, flush=True)
                rows.append(row)
    print(f"\n{table(rows)}\n")
    print(f"{len(specs)} specs with {len(cases)} instances, on {os.cpu_count()} cores.", end=" ")
    print(f"Deciding and the engine alone are in CPU time, and commands in {options.clock} time.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
