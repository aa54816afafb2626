"""Times a scan of some of ggml's operator files, with their specs, against nvcc and against itself.

python specs/upstream/prepare.py ggml
python benchmarks/scan_speed.py --files 5 --seed 0
"""

import argparse
import compileall
import os
import random
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from timing.commands import Cost, cost_of  # noqa: E402
from timing.rows import Row, table  # noqa: E402

from verifier.spec import Spec, load  # noqa: E402

UPSTREAM = ROOT / "specs" / "upstream"


def scan(*arguments: object) -> Cost:
    return cost_of(sys.executable, "-m", "verifier", "scan", "-j1", *arguments)


def nvcc(source: Path, spec: Spec, scratch: Path) -> float:
    flags = [f"-D{name}={value}" for name, value in spec.defines.items()]
    flags += [*(f"-I{folder}" for folder in spec.include), f"-arch={spec.target}", "--extended-lambda"]
    built = scratch / f"{source.name}.o"
    flags += ["-x", "cu"] if source.suffix == ".cuh" else []
    cost = cost_of("nvcc", "-c", *flags, source, "-o", built)
    if not built.exists():
        sys.exit(f"nvcc cannot compile {source.name}; it needs the headers of cuBLAS and NVML")
    return cost.cpu


def rows(specs: Mapping[Path, list[Spec]], scratch: Path) -> Iterator[Row]:
    chosen = [spec for each in specs.values() for spec in each]
    own = sum(nvcc(file, chosen[0], scratch) for file in specs)
    shared = sum(nvcc(file, chosen[0], scratch) for file in chosen[0].sources if file not in specs)

    report = scratch / "report.txt"
    arguments = [*specs, *(spec.path for spec in chosen), f"--output=text={report}"]
    first, second = scan(*arguments), scan(*arguments)
    unchanged = report.read_text().splitlines()[-1]

    yield Row(
        "A first scan, against `nvcc -c` on the same files",
        f"{first.cpu:.1f} s; nvcc {own:.1f} s on the operator files, {shared:.1f} s on the linked ones",
        f"{first.cpu / (own + shared):.1f} times; {first.cpu / own:.1f} times the operator files alone",
    )
    yield Row("A second run", f"{second.cpu:.2f} s", f"{second.cpu / first.cpu:.3f} of the first")

    edited = next(iter(specs))
    edited.write_text(f"// an edit\n{edited.read_text()}")
    third = scan(*arguments)
    again = _cached(unchanged) - _cached(report.read_text().splitlines()[-1])
    yield Row(
        f"After an edit to `{edited.name}`",
        f"{third.cpu:.1f} s",
        f"{again} of {_cached(unchanged)} results checked again; {len(specs[edited])} specs name it",
    )
    yield Row("Peak memory", "the first run's largest process", f"{first.megabytes:.0f} MB")


def _cached(summary: str) -> int:
    return int(summary.rpartition("(")[2].split()[0]) if summary.endswith("from the cache)") else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=5, help="how many operator files to sample")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not (UPSTREAM / ".cache" / "ggml").is_dir() or not shutil.which("nvcc"):
        parser.error("this needs nvcc, and ggml from specs/upstream/prepare.py")
    compileall.compile_dir(ROOT / "verifier", quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for part in ("ggml", ".cache/ggml"):
            shutil.copytree(UPSTREAM / part, scratch / part)
        os.environ["GUARDPROOF_CACHE"] = str(scratch / "results")
        (scratch / "first.cu").write_text(
            "#include <vector>\n__global__ void k() {}\nvoid f() { k<<<1, 1>>>(); }"
        )
        scan(scratch / "first.cu")  # precompiles the headers, as the first use ever does

        by_file = defaultdict(list)
        for spec in map(load, sorted((scratch / "ggml").glob("*.toml"))):
            by_file[spec.sources[-1]].append(spec)
        sample = random.Random(options.seed).sample(sorted(by_file), min(options.files, len(by_file)))
        print(table(rows({file: by_file[file] for file in sample}, scratch)))
    print(f"\n{', '.join(file.name for file in sample)}: {sum(len(by_file[file]) for file in sample)} specs")
    return 0


if __name__ == "__main__":
    sys.exit(main())
