"""What only a senseless call brings about is a need, and no finding."""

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

MULTIPROCESSORS = "at::cuda::getCurrentDeviceProperties()->multiProcessorCount"
NEEDS = {
    "like_another": "y.numel() == x.numel()",
    "sized_by_another": "y.size(0) == x.size(0)",
    "zeros_like_another": "y.numel() >= x.numel()",
    "sized_by_integers": "cols * rows == x.numel()",
    "per_segment": "segments == offsets.numel() - 1",
    "batch_of_points": "x.numel() == 3 * x.size(0) * x.size(1)",
    "rows_by_weight": "x.numel() is a multiple of weight.numel()",
    "padded": "longest >= x.size(1)",
    "stride_as_integer": "step == x.stride(0)",
    "rows_of_a_table": "table.numel() is a multiple of grad.size(1)",
    "like_other_points": "y.size(0) == x.size(0)",
    "from_the_end": "x.numel() >= out.numel()",
    "of_a_range": "end > begin",
    "one_for_each_chunk": "out.numel() >= (x.size(0) - 1) / chunk + 1",
    "one_for_each_multiprocessor": f"slots.numel() >= {MULTIPROCESSORS}",
    "own_slot": "world >= rank + 1",
    "part_of_each_row": "total >= first + width",
    "batch_of_matrices": "stride >= lda * n + m - lda",
    "resized": "x holds at least from_size elements",
    "through_accessors": "y.size(1) == x.size(1)",
    "joined_rows": "x.numel() >= a.size(1) * x.size(0) + b.size(1) * x.size(0)",
    "unwritten_spare_room": "x is contiguous",
    "windows_of_a_row": "x.size(1) >= out.size(1) * step + width - step",
    "after_a_history": "history.size(1) >= taps.size(1)",
    "either_length": "lengths.numel() >= (rows / group)",
    "capped": "most >= 0",
    "random_choice": "out is contiguous",
    "python_error_lambda": "x is contiguous",
}
FAULTS = {
    "lost_tail": Kind.UNCOVERED,
    "tested_difference": Kind.OUT_OF_BOUNDS,
    "only_the_first_row": Kind.UNCOVERED,
    "too_narrow_a_dtype": Kind.OUT_OF_BOUNDS,
    "known_to_be_larger": Kind.UNCOVERED,
    "odd_stride": Kind.MISALIGNED,
    "optional_output": Kind.UNCOVERED,
    "tail_of_a_view": Kind.UNCOVERED,
    "only_the_first_window": Kind.UNCOVERED,
    "only_the_first_columns": Kind.UNCOVERED,
    "one_block": Kind.UNCOVERED,
    "wrong_axis": Kind.OUT_OF_BOUNDS,
    "one_too_many": Kind.OUT_OF_BOUNDS,
}


@pytest.fixture(scope="module")
def results():
    found = scan(Request([Path(__file__).with_name("quiet.cu")], Settings()), Options(jobs=1)).results
    return {each.entry: each for each in reversed(found)}


@pytest.mark.parametrize("entry", NEEDS)
def test_it_is_proved_under_a_need(results, entry):
    assert results[entry].verdict is Verdict.PROVED
    assert NEEDS[entry] in {each.text for each in results[entry].needs}


@pytest.mark.parametrize("entry", FAULTS)
def test_the_need_hides_no_fault(results, entry):
    assert [each.kind for each in results[entry].findings] == [FAULTS[entry]]


def test_a_random_value_takes_its_whole_range(results):
    result = results["one_choice_too_many"]
    assert [each.kind for each in (*result.findings, *result.undecided)] == [Kind.OUT_OF_BOUNDS]


def test_a_scaled_coordinate_needs_no_whole_ratio(results):
    assert not [each.text for each in results["resized"].needs if "multiple" in each.text]


@pytest.mark.parametrize("entry", ["tail_of_a_view", "only_the_first_window"])
def test_an_unwritten_element_of_a_result_replays(results, entry):
    (plan,) = plan_findings(load_forms(Path(results[entry].spec))[0], [results[entry]], Limits())
    assert [each.outcome for each in run_on_cpu(plan)] == [ReplayOutcome.REPRODUCED]
