from replay.marked_faults import SPEC
from replay.test_detectors import replayed

from verifier.replay.oracle import Oracle
from verifier.replay.outcomes import ReplayOutcome
from verifier.results import Finding, Kind
from verifier.spec import load

CASTS = SPEC.with_stem("float_casts")
SOURCE = str(CASTS.with_suffix(".cu"))


def test_a_fault_that_follows_from_a_clamped_float_is_reproduced():
    with Oracle(load(CASTS)) as oracle:
        outcomes = [
            replayed(oracle, Finding(Kind.DIV_ZERO, SOURCE, 13, 0, "", {"which": which, "n": 1})).outcome
            for which in range(6)
        ]
    assert outcomes == [ReplayOutcome.REPRODUCED] * 5 + [ReplayOutcome.NOT_REPRODUCED]
