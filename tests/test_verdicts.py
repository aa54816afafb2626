"""The judge of expected verdicts objects to every kind of difference."""

from pathlib import Path

import pytest
from verdicts import read_expectation, states_a_verdict

from verifier.results import Finding, Kind, Result, Undecided, Verdict
from verifier.run.discovery import specs_in

WRAP = Finding(Kind.WRAP, "a.cu", 2, 0, "", {"n": 3, "m": 1})
LAUNCH = Finding(Kind.LAUNCH, "a.cu", 3, 0, "", {"n": 9, "m": 1})
OPEN = Undecided("a.cu", 2, 0, "")


def is_met(text, *findings, undecided=()):
    verdict = Verdict.REFUTED if findings else Verdict.UNKNOWN if undecided else Verdict.PROVED
    return not any(read_expectation(text).objections([Result("", {}, verdict, findings, undecided)]))


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        ("//= proved", False),
        ("//= refuted wrap", True),
        ("//= refuted wrap launch", False),
        ("//= refuted\nf();  //! wrap", True),
        ("//= refuted\n\nf();  //! wrap", False),
        ("//= refuted\nf();  //! wrap; launch", False),
        ("//= refuted\n\n//! wrap at n=3 m=1", True),
        ("//= refuted\n//! wrap at n=3", False),
        ("#= refuted\n#? overflow|wrap where cdiv(n, 2) == 2", True),
        ("#= refuted\n#? wrap where n > 3", False),
    ],
)
def test_a_finding_must_be_as_stated(text, is_right):
    assert is_met(text, WRAP) == is_right


@pytest.mark.parametrize(
    ("text", "is_loose"),
    [
        ("//= refuted wrap", False),
        ("//= refuted\n//! wrap at n=3 m=1", False),
        ("//= refuted\n//? wrap", True),
    ],
)
def test_only_a_loose_expectation_allows_more(text, is_loose):
    assert is_met(text, WRAP, LAUNCH) == is_met(text, WRAP, undecided=(OPEN,)) == is_loose


def test_a_witness_marks_one_finding_and_dots_allow_only_undecided_places():
    text = "//= refuted ...\n//! wrap at n=3 m=1"
    assert is_met(text, WRAP, undecided=(OPEN,))
    assert not is_met(text, WRAP, WRAP)
    assert not is_met(text, WRAP, LAUNCH)


@pytest.mark.parametrize(
    "text", ["//= refuted", "//= provd", "//= refuted\n//! wrapp", "//= refuted\n//! wrap n=3"]
)
def test_a_slip_in_an_expectation_is_an_error(text):
    with pytest.raises(ValueError):
        read_expectation(text)


def test_every_case_states_its_verdict():
    assert [path for path in specs_in(Path(__file__).parent / "cases") if not states_a_verdict(path)] == []
