"""The table of docs/replay.md, on the CPU."""

from pathlib import Path

import pytest

from verifier.replay.cases import Limits, ReplayCase
from verifier.replay.outcomes import ReplayOutcome
from verifier.replay.plan import Plan, checked_results, plan_findings, run_on_cpu
from verifier.replay.subject import load_subject
from verifier.spec import load

SEEDS = Path(__file__).parents[2] / "specs" / "seeds"
REFUTED = sorted(path for path in SEEDS.glob("*/*.toml") if path.stem in ("before", "partial"))
# At a larger size, a fix runs its host and the corner blocks of each grid.
LARGEST_RUN_IN_FULL = 2**28
FEW_BLOCKS = Limits(threads=2**16)


@pytest.mark.parametrize("path", REFUTED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_seed_bug_is_reproduced_and_its_fix_rejects_the_size_or_runs_clean(path):
    spec, fixed = load(path), load(path.with_stem("after"))
    plans = plan_findings(spec, checked_results(spec), Limits())
    assert plans
    for plan in plans:
        assert [replay.outcome for replay in run_on_cpu(plan)] == [ReplayOutcome.REPRODUCED] * len(plan.runs)
        after = Plan(load_subject(fixed, plan.subject.instance))
        for _, (case, *_) in plan.runs:
            limits = Limits() if case.finding.memory_bytes <= LARGEST_RUN_IN_FULL else FEW_BLOCKS
            after.add_size(ReplayCase(case.size, case.device, case.contents, limits=limits))
        assert {replay.outcome for replay in run_on_cpu(after)} <= {
            ReplayOutcome.REJECTED,
            ReplayOutcome.CLEAN,
        }
