import pytest

from verifier.replay.native.observations import Ending, Observation, ObservedFault
from verifier.replay.outcomes import Claim, ReplayRequest, judge
from verifier.results import Kind

STRAY = Claim(Kind.OUT_OF_BOUNDS, "k.cu", 3, "", "x", "read")
UNWRITTEN = Claim(Kind.UNINITIALISED, "k.cu", 3, "")
NEGATED = Claim(Kind.NARROWING, "k.cu", 3, "255 becomes -1")
ILLEGAL_ADDRESS = ObservedFault(Kind.OUT_OF_BOUNDS, "the runtime answers cudaErrorIllegalAddress")


def checks(*faults, ending=Ending.ACCEPTED, **more):
    return Observation("0", "checks", "GPU", ending, "why", list(faults), **more)


def hardware(*faults, ending=Ending.ACCEPTED):
    return Observation("0", "hardware", "GPU", ending, "why", list(faults))


@pytest.mark.parametrize(
    ("claim", "seen", "outcome"),
    [
        (STRAY, [hardware(ILLEGAL_ADDRESS)], "reproduced"),
        (
            STRAY,
            [checks(ObservedFault(Kind.OUT_OF_BOUNDS, "", "k.cu", 9)), hardware(ILLEGAL_ADDRESS)],
            "not reproduced",
        ),
        (STRAY, [checks(ending=Ending.CRASHED)], "not reproduced"),
        (STRAY, [checks(ending=Ending.NOT_RUN)], "not run"),
        (Claim(Kind.OVERFLOW, "k.cu", 3, ""), [hardware(ILLEGAL_ADDRESS)], "not run"),
        (Claim(Kind.OUT_OF_BOUNDS, "k.cu", 3, "", "shared memory 'tile'"), [checks()], "not run"),
        (Claim(Kind.UNCOVERED, "", 0, "", "y"), [checks(left_out=["most blocks"])], "not run"),
        (
            Claim(Kind.UNCOVERED, "", 0, "", "y"),
            [checks(ObservedFault(Kind.UNCOVERED, "", buffer="z"))],
            "not reproduced",
        ),
        (Claim(Kind.ASSERTION, "k.cu", 3, "", clause="values"), [checks()], "not run"),
        (Claim(Kind.ASSERTION, "k.cu", 3, "", clause="requires"), [checks()], "not run"),
        (Claim(Kind.ASSERTION, "k.cu", 3, "", clause="ensure"), [checks()], "not reproduced"),
        (UNWRITTEN, [checks(ILLEGAL_ADDRESS), hardware()], "not run"),
        (
            UNWRITTEN,
            [checks(), Observation("0", "initcheck", reports=[ObservedFault(Kind.UNINITIALISED, "")])],
            "reproduced",
        ),
        (Claim(Kind.NARROWING, "k.cu", 3, ""), [checks(emulated=["warps of 32 lanes"])], "not run"),
        (
            NEGATED,
            [checks(ObservedFault(Kind.NARROWING, "255 becomes -1 as 'char'", "k.cu", 2))],
            "not reproduced",
        ),
        (
            NEGATED,
            [checks(ObservedFault(Kind.NARROWING, "254 changes its sign as 'char'", "k.cu", 2))],
            "not reproduced",
        ),
        (None, [checks(), hardware(ObservedFault(Kind.UNCOVERED, "poison"))], "clean"),
        (None, [checks(), hardware(ILLEGAL_ADDRESS)], "fault"),
        (None, [checks(ending=Ending.CRASHED)], "fault"),
        (None, [], "not run"),
    ],
)
def test_the_outcome_rests_on_the_most_exact_detector_that_ran(claim, seen, outcome):
    assert judge(ReplayRequest("", {}, "sm_90", {}, claim), seen).outcome == outcome
