"""A fault that a longer buffer or a narrower table would excuse is a finding, and no need."""

from pathlib import Path

import pytest

from verifier.results import Kind, Verdict
from verifier.run.runner import Options
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings
from verifier.spec import load

# Each with the need that was meant.
SLIPS = {
    "last_tile": "x holds at least n * rows elements",
    "last_tile_of_rows": "x holds at least n * rows elements",
    "last_of_four": "x holds at least n elements",
    "tile_by_a_parameter": "x holds at least n elements",
    "unrolled_stride": "x holds at least n elements",
    "last_tile_of_a_segment": "table is sorted",
    "first_tile": "x holds at least n * rows elements",
    "next_tile": "x holds at least n * rows elements",
    "block_wider_than_a_row": "x holds at least n * rows elements",
    "block_of_a_power_of_two": "x holds at least n * rows elements",
    "tested_for_another": "x holds at least n elements",
    "one_column_too_many": "x holds at least n * rows elements",
    "next_column": "x holds at least n * rows elements",
    "row_past_a_batch": "x holds at least n * rows * rows elements",
    "scale_of_a_last_group": "x holds at least (n / 32) * rows elements",
    "tested_in_the_same_loop": "x holds at least n elements",
    "reversed_from_the_end": "x holds at least n elements",
    "clamped_to_the_end": "x holds at least n elements",
    "partner_of_the_last": "x holds at least n elements",
    "ignored_too_late": "each value in table has 0 <= value < n, or is -100",
    "sign_tested_too_late": "each value in table has -1 <= value < n",
}
CORRECT = {
    "tested_tiles": "x holds at least n * rows elements",
    "every_fourth": "x holds at least n + rows elements",
    "behind_a_header": "x holds at least n * rows + 4 elements",
    "total_behind_the_rows": "x holds at least n * rows + 1 elements",
    "partners": "x holds at least n elements",
    "first_of_a_pair": "x holds at least n elements",
    "inside_a_border": "x holds at least n * n * rows + 4 * n * rows + 4 * rows elements",
    "halo": "x holds at least n + 2 elements",
    "named_columns": "x holds at least n * rows + 3 - n elements",
    "first_columns": "x holds at least n * rows + 8 - n elements",
    "sign_asserted": "each value in table has 0 <= value < n",
    "sign_trapped": "each value in table has 0 <= value < n",
    "skipped_and_asserted": "each value in table has -1 <= value < n",
}


@pytest.fixture(scope="module")
def results():
    found = scan(Request([Path(__file__).with_name("slips.cu")], Settings()), Options(jobs=1)).results
    return {each.entry: each for each in found}


@pytest.mark.parametrize("entry", SLIPS)
def test_it_is_out_of_bounds_under_the_need_that_was_meant(results, entry):
    assert SLIPS[entry] in {each.text for each in results[entry].needs}
    assert [each.kind for each in results[entry].findings] == [Kind.OUT_OF_BOUNDS]


@pytest.mark.parametrize("entry", CORRECT)
def test_code_that_resembles_it_is_proved(results, entry):
    assert CORRECT[entry] in {each.text for each in results[entry].needs}
    assert results[entry].verdict is Verdict.PROVED


def test_a_need_that_no_table_of_offsets_meets_gives_no_proof(results):
    result = results["segments_taken_not_to_be_empty"]
    assert (result.verdict, result.findings) == (Verdict.UNKNOWN, ())


def test_the_limit_in_a_guard_does_not_stand_for_a_size(results):
    assert not any("255 * n" in each.text for each in results["byte_as_a_column"].needs)


@pytest.mark.parametrize(
    "spec",
    [
        "idioms/nearest_resize/bug",
        "idioms/permute_5d/bug",
        "idioms/pooling_window/bug",
        "seeds/lrn_window_channels/before",
    ],
)
def test_a_fault_that_a_spec_shows_is_found_without_it(spec):
    stated = load(Path(__file__).parents[2] / "specs" / f"{spec}.toml")
    (result,) = scan(Request([stated.source], Settings(defines=stated.defines)), Options(jobs=1)).results
    assert Kind.OUT_OF_BOUNDS in [each.kind for each in result.findings] and result.inferred
