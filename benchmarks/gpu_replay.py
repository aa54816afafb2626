"""Replays every refuted variant on a GPU, and runs its fix at the same sizes.

python benchmarks/gpu_replay.py write DIR [CASES...]   on any machine
sh DIR/run.sh                                          on the machine with the GPU
python benchmarks/gpu_replay.py table DIR              prints the table of docs/replay.md

CASES are folders such as specs/seeds or tests/cases/trust, or single cases. The default is specs/seeds and
specs/jit.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verifier.replay.cases import Limits
from verifier.replay.folder import MANIFEST, read_folder, write_folder
from verifier.replay.outcomes import Replay, ReplayOutcome, exit_status
from verifier.replay.plan import Plan, checked_results, plan_findings
from verifier.replay.subject import load_subject
from verifier.spec import load

SPECS = Path(__file__).resolve().parent.parent / "specs"
FIXED = "-fixed"
RUN_ALL = """\
#!/bin/sh
# Builds the folders side by side, and runs one at a time.
cd "$(dirname "$0")" || exit 2
export GPU_LOCK="$PWD/gpu.lock"
ls */run.sh | xargs -P "$(nproc)" -n 1 sh >/dev/null
"""


def refuted_specs(cases: Sequence[Path]) -> list[Path]:
    paths = (path for folder in cases for path in sorted(folder.rglob("*.toml")))
    return [path for path in paths if path.stem in ("before", "partial")]


def write(root: Path, cases: Sequence[Path], seconds: int) -> int:
    specs, status = refuted_specs(cases), 0
    if not specs:
        sys.exit(f"no before.toml or partial.toml lies in {', '.join(map(str, cases))}")
    for path in specs:
        spec, name = load(path), f"{path.parent.name}-{path.stem}"
        plans = plan_findings(spec, checked_results(spec), Limits(seconds))
        if not plans:
            print(f"{path} has no finding", file=sys.stderr)
            status = 1
            continue
        write_folder(root / name, plans)
        if (fixed := path.with_stem("after")).exists():
            write_folder(root / f"{name}{FIXED}", [same_sizes(plan, fixed) for plan in plans])
        (root / "run.sh").write_text(RUN_ALL)
    return status


def same_sizes(plan: Plan, spec: Path) -> Plan:
    fixed = Plan(load_subject(load(spec), plan.subject.instance))
    for _, cases in plan.runs:
        fixed.add_size(replace(cases[0], finding=None))
    return fixed


def table(root: Path) -> int:
    folders = [
        path.parent for path in sorted(root.glob(f"*/{MANIFEST}")) if not path.parent.name.endswith(FIXED)
    ]
    if not folders:
        sys.exit(f"{root} has no replay")
    print("| Case | Finding | Witness | Replay | Vendor's build | Fixed variant |\n|---|---|---|---|---|---|")
    replays: list[Replay] = []
    for folder in folders:
        fixed = folder.with_name(f"{folder.name}{FIXED}")
        bugs, fixes = read_folder(folder), read_folder(fixed) if fixed.exists() else []
        for number, bug in enumerate(bugs):
            claim, values = bug.request.claim, {**bug.request.instance, **bug.request.size}
            assert claim is not None
            cells = (
                "/".join(folder.name.rsplit("-", 1)),
                f"`{claim.kind}`, line {claim.line}",
                " ".join(f"{name}={value}" for name, value in values.items()),
                outcome(bug)
                + " (emulated)" * any("AMD" in each or "limits" in each for each in bug.emulated),
                "shows it" if any(each.detector != "checks" for each in bug.evidence) else "does not",
                outcome(fixes[number]) if fixes else "none",
            )
            print(f"| {' | '.join(cells)} |")
        replays += bugs + fixes
    print(f"\nOn {', '.join(sorted({replay.device for replay in replays if replay.device})) or 'no device'}.")
    return exit_status(replays)


def outcome(replay: Replay) -> str:
    needs_reason = replay.outcome in (ReplayOutcome.NOT_RUN, ReplayOutcome.NOT_REPRODUCED)
    return f"{replay.outcome}: {replay.reason}" if needs_reason else replay.outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=("write", "table"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", type=Path, nargs="*", default=[SPECS / "seeds", SPECS / "jit"])
    parser.add_argument("--timeout", type=int, default=Limits().seconds, help="seconds for each run")
    arguments = parser.parse_args()
    if arguments.step == "table":
        sys.exit(table(arguments.folder))
    sys.exit(write(arguments.folder, arguments.cases, arguments.timeout))
