import pytest
from replay.marked_faults import SPEC, marked_faults
from replay.test_detectors import replayed

from verifier.replay.oracle import Oracle
from verifier.replay.outcomes import ReplayOutcome
from verifier.spec import load

ASSEMBLY = SPEC.with_stem("assembly")
MARKED = marked_faults(ASSEMBLY.with_suffix(".cu"))


@pytest.fixture(scope="module")
def oracle():
    with Oracle(load(ASSEMBLY), watches_threads=True) as built:
        yield built


def test_instructions_give_what_the_same_code_in_cpp_does(oracle):
    for seed in range(0, 2048, 256):
        seen = oracle.run({"which": 0, "n": seed})
        assert (seen.ending, seen.faults) == ("accepted", []), seen.reason


def test_each_fault_in_assembly_is_reproduced_on_its_line_and_not_next_to_it(oracle):
    for finding, safe in MARKED:
        assert replayed(oracle, finding).outcome == ReplayOutcome.REPRODUCED, finding
        seen = oracle.run(safe)
        assert (seen.ending, seen.faults) == ("accepted", []), safe
        assert not [each for each in seen.value_changes if "does not fit" in each.message]
