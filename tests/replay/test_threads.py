"""The CPU's detectors of races, divergence and hangs."""

import pytest
from replay.marked_faults import SPEC, marked_faults

from verifier.replay.cases import Limits, ReplayCase, cases_for
from verifier.replay.oracle import Oracle
from verifier.replay.outcomes import Claim, ReplayOutcome, ReplayRequest, judge
from verifier.results import THREAD_KINDS, Kind
from verifier.spec import load

THREADS = SPEC.with_stem("threads")
MARKED = marked_faults(THREADS.with_suffix(".cu"))


@pytest.fixture(scope="module")
def oracle():
    with Oracle(load(THREADS), watches_threads=True) as built:
        yield built


def test_each_kind_has_a_marked_fault():
    assert {finding.kind for finding, _ in MARKED} == set(THREAD_KINDS)


@pytest.mark.parametrize(("finding", "safe"), MARKED, ids=[size["which"] for _, size in MARKED])
def test_a_fault_shows_on_its_line_and_the_size_next_to_it_is_clean(oracle, finding, safe):
    seen = [oracle.run_case(case) for case in cases_for(oracle.subject, finding, Limits(seconds=1))]
    replay = judge(ReplayRequest("", {}, "sm_90", finding.witness, Claim.of(finding)), seen)
    assert replay.outcome is ReplayOutcome.REPRODUCED, seen
    assert [each.fault.line for each in replay.evidence] == [finding.line]
    seen = oracle.run_case(ReplayCase(safe, watches_threads=True))
    assert (seen.ending, seen.reports) == ("accepted", [])


def test_a_race_at_a_size_alone_is_no_certain_fault_since_the_contents_are_made_up(oracle):
    seen = oracle.run_case(ReplayCase({"which": 1, "n": 2}, watches_threads=True))
    assert ([each.kind for each in seen.reports], seen.faults) == ([Kind.RACE], [])
