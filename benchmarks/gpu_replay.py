"""Replays every refuted seed on a GPU, and runs its fix at the same sizes.

python benchmarks/gpu_replay.py write DIR       on any machine
for folder in DIR/*/; do sh "$folder/run.sh"; done    on the machine with the GPU
python benchmarks/gpu_replay.py table DIR       prints the table of docs/replay.md
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from verifier.replay.cases import Limits
from verifier.replay.folder import read_folder, write_folder
from verifier.replay.outcomes import Outcome
from verifier.replay.plan import Plan, checked_results, plan_findings
from verifier.replay.subject import load_subject
from verifier.spec import load

SPECS = Path(__file__).resolve().parent.parent / "specs"
REFUTED = [
    path
    for group in ("seeds", "jit")
    for path in sorted(SPECS.glob(f"{group}/*/*.toml"))
    if path.stem in ("before", "partial")
]


def folders(root: Path, spec: Path) -> tuple[Path, Path]:
    name = f"{spec.parent.name}-{spec.stem}"
    return root / name, root / f"{name}-fixed"


def write(root: Path) -> int:
    for path in REFUTED:
        spec, fixed = load(path), load(path.with_stem("after"))
        plans = plan_findings(spec, checked_results(spec), Limits())
        if not plans:
            sys.exit(f"{path} has no finding")
        fixed_plans = [Plan(load_subject(fixed, plan.subject.instance)) for plan in plans]
        for plan, fixed_plan in zip(plans, fixed_plans, strict=True):
            for _, cases in plan.runs:
                fixed_plan.add_size(replace(cases[0], finding=None))
        for folder, content in zip(folders(root, path), (plans, fixed_plans), strict=True):
            write_folder(folder, content)
    return 0


def table(root: Path) -> int:
    print("| Seed | Finding | Witness | Replay | Vendor's build | Fixed variant |\n|---|---|---|---|---|---|")
    devices, is_as_expected = set(), True
    for path in REFUTED:
        for bug, fix in zip(*map(read_folder, folders(root, path)), strict=True):
            claim, values = bug.request.claim, {**bug.request.instance, **bug.request.size}
            assert claim is not None
            cells = (
                f"{path.parent.name}/{path.stem}",
                f"`{claim.kind}`, line {claim.line}",
                " ".join(f"{name}={value}" for name, value in values.items()),
                bug.outcome + " (emulated)" * any("AMD" in each or "limits" in each for each in bug.emulated),
                "shows it" if any(each.detector == "hardware" for each in bug.evidence) else "does not",
                fix.outcome,
            )
            print(f"| {' | '.join(cells)} |")
            devices |= {bug.device, fix.device}
            is_as_expected &= bug.outcome is Outcome.REPRODUCED and fix.outcome in (
                Outcome.CLEAN,
                Outcome.REJECTED,
            )
    print(f"\nOn {', '.join(sorted(devices))}.")
    return int(not is_as_expected)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=("write", "table"))
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    sys.exit({"write": write, "table": table}[arguments.step](arguments.folder))
