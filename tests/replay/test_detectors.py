from dataclasses import replace

import pytest
from replay.marked_faults import SPEC, marked_faults

from verifier.engine import verify
from verifier.replay.cases import Limits, cases_for
from verifier.replay.oracle import Oracle
from verifier.replay.outcomes import Claim, ReplayOutcome, ReplayRequest, judge
from verifier.results import THREAD_KINDS, Kind
from verifier.spec import load

MARKED = marked_faults()
MEMORY_SPEC = SPEC.with_stem("memory")
MEMORY_MARKED = marked_faults(MEMORY_SPEC.with_suffix(".cu"))


@pytest.fixture(scope="module")
def oracle():
    with Oracle(load(SPEC)) as built:
        yield built


@pytest.fixture(scope="module")
def memory_oracle():
    with Oracle(load(MEMORY_SPEC)) as built:
        yield built


def replayed(oracle, finding):
    seen = [oracle.run_case(case) for case in cases_for(oracle.subject, finding, Limits())]
    return judge(ReplayRequest("", {}, "sm_90", finding.witness, Claim.of(finding)), seen)


def test_every_kind_has_a_marked_fault():
    assert {finding.kind for finding, _ in MARKED + MEMORY_MARKED} == set(Kind) - set(THREAD_KINDS)


def test_each_fault_is_reproduced_on_its_line(oracle):
    outcomes = {finding.witness["which"]: replayed(oracle, finding).outcome for finding, _ in MARKED}
    assert outcomes == dict.fromkeys(range(1, len(MARKED) + 1), ReplayOutcome.REPRODUCED)


def test_the_size_next_to_each_fault_is_clean(oracle):
    for _, size in MARKED:
        seen = oracle.run(size)
        assert (seen.ending, seen.faults, seen.value_changes) == ("accepted", [], []), size


@pytest.mark.parametrize(("finding", "safe"), MEMORY_MARKED, ids=[size["which"] for _, size in MEMORY_MARKED])
def test_a_fault_of_memory_is_certain_on_its_line_and_the_size_next_to_it_is_clean(
    memory_oracle, finding, safe
):
    seen = memory_oracle.run(finding.witness)
    assert [(fault.kind, fault.line) for fault in seen.faults] == [(finding.kind, finding.line)], seen
    seen = memory_oracle.run(safe)
    assert (seen.ending, seen.faults) == ("accepted", [])


def test_an_unwritten_value_is_confirmed_at_any_load_on_its_way_and_at_no_other(memory_oracle):
    finding = next(finding for finding, size in MEMORY_MARKED if size["which"] == 8)
    outcomes = [
        replayed(memory_oracle, replace(finding, line=finding.line + step)).outcome for step in (-2, 0, 1)
    ]
    assert outcomes == [ReplayOutcome.NOT_REPRODUCED, ReplayOutcome.REPRODUCED, ReplayOutcome.REPRODUCED]


@pytest.mark.parametrize("change", [{"line": 1}, {"kind": Kind.MISALIGNED}, {"file": "other.cu"}])
def test_a_fault_elsewhere_or_of_another_kind_does_not_count(oracle, change):
    finding = next(finding for finding, _ in MARKED if finding.kind is Kind.OUT_OF_BOUNDS)
    replay = replayed(oracle, replace(finding, **change))
    assert (replay.outcome, replay.reason) == (ReplayOutcome.NOT_REPRODUCED, "another fault was seen")
    assert replay.also_seen[0].fault.kind is Kind.OUT_OF_BOUNDS


def test_evidence_has_the_numbers_and_the_thread(oracle):
    (fault,) = oracle.run({"which": 2, "n": 32768}).faults
    assert fault.message == "32768 * 65536 does not fit 'int'"
    assert (fault.function, fault.thread.thread) == ("one_thread", (0, 0, 0))


def test_changed_values_are_kept_apart_from_faults(oracle):
    seen = oracle.run({"which": 6, "n": 65536})
    assert (seen.faults, [change.kind for change in seen.value_changes]) == ([], [Kind.WRAP])


def test_a_change_of_sign_is_reproduced_away_from_the_line_that_makes_its_value(spec_of):
    code = """
        __global__ void k(char* y, unsigned n) {
          const unsigned next = n + 1;
          const int at = next;
          y[at] = 1;
        }
        void run(char* y, unsigned n) { k<<<1, 1>>>(y, n); }
    """
    spec = spec_of(code, 'assume = ["n < 2**31"]\nbuffers.y = "2**31 + 1"')
    (finding,) = verify(spec, {})[0].findings
    with Oracle(spec) as oracle:
        assert (finding.kind, replayed(oracle, finding).outcome) == (Kind.NARROWING, ReplayOutcome.REPRODUCED)
