"""The findings of tests/cases/trust, on the CPU."""

from dataclasses import replace
from pathlib import Path

import pytest
from verdicts import expectation_of, states_a_verdict

from verifier.replay.cases import Limits
from verifier.replay.formats import as_text
from verifier.replay.outcomes import ReplayOutcome
from verifier.replay.plan import Plan, checked_results, plan_findings, run_on_cpu
from verifier.replay.subject import load_subject
from verifier.spec import load

REFUTED = [
    path
    for path in sorted((Path(__file__).parents[1] / "cases" / "trust").glob("*/*.toml"))
    if states_a_verdict(path) and expectation_of(path).verdicts == {"refuted"}
]
FEW_BLOCKS = Limits(threads=2**16)
# A fix at a larger size would touch too much memory, so there only its host runs.
LARGEST_RUN_IN_FULL = 2**28


@pytest.mark.parametrize("path", REFUTED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_each_finding_is_reproduced_and_its_fix_rejects_the_size_or_runs_clean(path):
    spec = load(path)
    (plan,) = plan_findings(spec, checked_results(spec), FEW_BLOCKS)
    replays = run_on_cpu(plan)
    assert {replay.outcome for replay in replays} == {ReplayOutcome.REPRODUCED}, as_text(replays)

    after = Plan(load_subject(load(path.with_stem("after")), plan.subject.instance))
    for _, (case, *_) in plan.runs:
        limits = FEW_BLOCKS if case.finding.memory_bytes <= LARGEST_RUN_IN_FULL else Limits(threads=0)
        after.add_size(replace(case, finding=None, limits=limits))
    replays = run_on_cpu(after)
    assert {replay.outcome for replay in replays} <= {ReplayOutcome.REJECTED, ReplayOutcome.CLEAN}, as_text(
        replays
    )
