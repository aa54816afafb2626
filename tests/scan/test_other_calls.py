"""A call that the first inferred form leaves out is one more instance, or a need rules it out."""

from pathlib import Path

import pytest

from verifier.replay.cases import Limits
from verifier.replay.outcomes import ReplayOutcome
from verifier.replay.plan import plan_findings, run_on_cpu
from verifier.results import Kind, Verdict
from verifier.run.inputs import load_forms
from verifier.run.runner import Options
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings

INSTANCES = {
    "far_rank": {"y.dim": 5},
    "second_rank": {"y.dim": 4},
    "ranks_together": {"y.dim": 4, "x.dim": 4},
    "word": {"mode": "max"},
    "word_in_a_table": {"mode": "max"},
    "word_in_an_array": {"mode": "wide"},
    "both_absent": {"a": "None", "b": "None"},
    "two_of_three_absent": {"a": "None", "b": "None"},
    "absent_at_another_rank": {"a": "None", "y.dim": 3},
    "whole_scalar": {"by": "int"},
    "wide_id": {},
    "upper_bits": {},
    "all_of_them": {"count": -1},
    "one_number": {"scale.dim": 0},
    "channels_last": {"y.layout": "channels_last"},
    "no_elements": {},
    "undefined": {},
    "unaligned_way": {},
    "no_columns": {},
    "wide_count": {},
    "dtype_of_a_branch": {"x.dtype": "float32"},
    "word_for_a_size": {"mode": "wide"},
}
NEEDS = {
    "counted_rank": "y has 1 dimension",
    "unread_dtype": "x holds float32",
    "named_dtype": "as is float32",
    "discarded_copy": "y is contiguous",
    "view": "y is contiguous",
    "slow_path": "y is contiguous",
    "if_empty": "x is not empty",
    "used_anyway": "bias is not empty",
    "suggested_layout": "y is contiguous",
    "asked_device": "x is on the GPU",
    "shorter_list": "window has 2 items",
    "untested_address": "y is aligned to 16 bytes",
    "generator": "gen is not given",
    "wide_pointee": "each buffer that table points to is aligned to 16 bytes",
}


@pytest.fixture(scope="module")
def only():
    results = scan(Request([Path(__file__).parent / "other_calls.cu"], Settings()), Options(jobs=1)).results
    return lambda entry: [each for each in results if each.entry == entry]


@pytest.mark.parametrize("entry", INSTANCES)
def test_a_rank_or_a_word_that_changes_a_launch_is_checked(only, entry):
    faults = [(result.instance, each.kind) for result in only(entry) for each in result.findings]
    assert faults == [(INSTANCES[entry], Kind.LAUNCH)]


@pytest.mark.parametrize("entry", NEEDS)
def test_a_need_rules_out_what_no_instance_checks(only, entry):
    (result,) = only(entry)
    assert NEEDS[entry] in {each.text for each in result.needs}


def test_a_tensor_that_is_made_contiguous_and_of_any_rank_needs_neither(only):
    (result,) = only("kept_copy")
    assert result.verdict is Verdict.PROVED
    assert not [each.text for each in result.needs if "contiguous" in each.text or "dimension" in each.text]


def test_an_entry_whose_words_were_not_all_tried_is_not_decided(only):
    (result,) = [each for each in only("many_words") if each.verdict is not Verdict.PROVED]
    assert result.verdict is Verdict.UNKNOWN
    assert "shortest words in the code were tried for mode" in result.undecided[0].reason


@pytest.mark.parametrize("entry", ["first_letter", "long_word", "built_word", "spaced_word", "two_words"])
def test_a_test_of_text_that_no_word_meets_leaves_the_entry_undecided(only, entry):
    (result,) = [each for each in only(entry) if each.verdict is not Verdict.PROVED]
    assert "that take the test at other_calls.cu:" in result.undecided[0].reason


def test_a_word_that_is_tested_again_leaves_nothing_open(only):
    assert {each.verdict for each in only("word_tested_twice")} == {Verdict.PROVED}


def test_a_tensor_whose_pointer_is_tested_for_null_is_checked_empty(only):
    (result,) = only("null_if_empty")
    assert [each.witness["bias_has_elements"] for each in result.findings] == [0]
    assert "TORCH_CHECK(bias.numel() == 0 || (bias.numel() >= 4));" in {each.check for each in result.needs}


def test_the_need_on_a_sign_lets_a_tested_negative_value_through(only):
    assert "count >= 1 || count == -1" in {each.text for each in only("all_of_them")[0].needs}


def test_an_empty_table_that_changes_other_accesses_has_needs_of_its_own(only):
    results = {each.instance["at"]: each for each in only("empty_table")}
    assert [each.kind for result in results.values() for each in result.findings] == []
    assert "x.numel() >= y.size(0)" in {each.text for each in results["empty"].needs}
    assert "x.numel() >= y.size(0)" not in {each.text for each in results["given"].needs}


def test_a_rank_that_only_sets_a_flag_is_checked(only):
    faults = [(result.instance, each.kind) for result in only("rank_as_a_flag") for each in result.findings]
    assert faults == [({"x.dim": 3}, Kind.DIV_ZERO)]


def test_a_test_of_alignment_that_is_too_weak_is_a_finding_at_a_base_that_passes_it(only):
    (result,) = only("weak_test")
    (finding,) = result.findings
    assert (finding.kind, finding.skews) == (Kind.MISALIGNED, {"y": 8})
    (plan,) = plan_findings(load_forms(Path(result.spec))[0], [result], Limits())
    assert [each.outcome for each in run_on_cpu(plan)] == [ReplayOutcome.REPRODUCED]
