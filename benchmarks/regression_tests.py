"""Shows that each founding bug's generated tests fail before its fix and pass after it.

    python benchmarks/regression_tests.py write DIR    needs guardproof
    python benchmarks/regression_tests.py run DIR      needs pytest, GoogleTest and ziglang

DIR/before holds a copy of each refuted variant with its tests. DIR/after is the same, but with the fix
made in the source. `run --framework pytest` leaves GoogleTest out.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SEEDS = Path(__file__).resolve().parent.parent / "specs" / "seeds"
FRAMEWORKS = ("pytest", "gtest")


def write(root: Path) -> None:
    for spec in sorted(path for path in SEEDS.glob("*/*.toml") if path.stem in ("before", "partial")):
        name = f"{spec.parent.name}-{spec.stem}"
        before = shutil.copytree(spec.parent, root / "before" / name)
        for framework in FRAMEWORKS:
            command = ["tests", spec.name, "--out", "tests", "--framework", framework]
            subprocess.run([sys.executable, "-m", "verifier", *command], cwd=before, check=True)
        (source,) = shutil.copytree(before, root / "after" / name).glob("*.hip")
        fix = tomllib.loads(spec.with_stem("after").read_text())["defines"]
        switches = "".join(f"#undef {macro}\n#define {macro} {value}\n" for macro, value in fix.items())
        source.write_text(switches + source.read_text())


def outcome(folder: Path, framework: str) -> str:
    """Return "passes" or "fails" where every test does, and otherwise what was printed."""
    if framework == "pytest":
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--rootdir=.", "tests"]
    else:
        sources = [f"tests/{path.name}" for path in folder.glob("tests/*.cc")]
        subprocess.run(["c++", *sources, "-lgtest_main", "-lgtest", "-pthread"], cwd=folder, check=True)
        command = ["./a.out"]
    environment = os.environ | {"GUARDPROOF_PYTHON": sys.executable}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    said = done.stdout
    if done.returncode == 0 and "skipped" not in said.lower():
        return "passes"
    saw_fault = "\non " in said  # A fault names its device; a broken build does not.
    return "fails" if saw_fault and " passed" not in said and "[       OK ]" not in said else said


def run(root: Path, frameworks: list[str], jobs: int) -> bool:
    def row(name: str) -> list[str]:
        return [outcome(root / side / name, each) for each in frameworks for side in ("before", "after")]

    names = sorted(path.name for path in (root / "before").iterdir())
    with ThreadPoolExecutor(jobs) as pool:
        rows = list(pool.map(row, names))
    for name, cells in zip(names, rows, strict=True):
        print(f"{name:36}", *cells)
    return all(cells == ["fails", "passes"] * len(frameworks) for cells in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=("write", "run"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--framework", choices=FRAMEWORKS, action="append")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.step == "write":
        write(arguments.folder)
    else:
        sys.exit(not run(arguments.folder, arguments.framework or list(FRAMEWORKS), arguments.jobs))
