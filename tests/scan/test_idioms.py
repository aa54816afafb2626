"""The needs of common ways to index, each as a caller would state it."""

from pathlib import Path

import pytest

from verifier.results import Kind, Verdict
from verifier.run.runner import Options
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings

NEEDS = {
    "by_head": {"out.numel() >= x.size(0) * x.size(1)"},
    "odd_halves": {"x.numel() >= hd * heads * x.size(0)", "o.numel() >= (hd / 2) * heads * x.size(0)"},
    "crop": {"x.size(1) >= out.size(1) + top", "x.size(2) >= left + out.size(2)"},
    "append": {"each value in pos has 0 <= value <= cache.size(1) - k.size(1)"},
    "positions": {"each value in start has 0 <= value <= table.size(0) - o.size(1)"},
    "lora": {
        "w.size(1) >= layer + 1",
        "each value in idx has -1 <= value < (w.numel() / (w.size(1) * x.size(1) * y.size(1)))",
    },
    "last_token": {"each value in len has 1 <= value <= x.size(1)"},
    "shard": {"w.numel() >= hi * w.size(1) - lo * w.size(1)"},
    "per_batch": {"o has 2 dimensions", "o.size(1) >= x.size(1)"},
    "adam": {"ps has 2 items", "ms[1].numel() >= ps[1].numel()"},
    "pad": {"each value in cu has 0 <= value <= x.size(0)", "cu is sorted"},
    "paged": {"each value in last has 0 <= value <= kv.size(1)"},
    "cross_entropy": {"each value in y has 0 <= value < z.size(1), or is -100"},
    "embedding_backward": {"each value in ids has 0 <= value < vocab, or is pad"},
    "moduli": {"each value in m has 1 <= value"},
    "bmm": {"b.size(0) >= a.size(0)", "b.size(1) >= a.size(2)"},
    "partial_sums": {"part.numel() >= std::min<int64_t>(1024, (x.numel() + 255) / 256)"},
    "copy_blocks": {"src has 2 dimensions", "each value in column 0 of map has 0 <= value < src.size(0)"},
    "by_strides": {"o.size(0) >= q.size(0)", "o.size(1) >= q.size(1)"},
    "optional_strides": {"o is a slice of a contiguous tensor", "o->size(1) >= q.size(1)"},
    "column_major": {"w is column-major"},
    "by_group": {"o.numel() >= x.size(0) * x.size(1)"},
    "stride_in_vectors": {"o.size(0) >= x.size(0)", "o.size(1) >= x.size(1)"},
    "strided_windows": {"o.size(1) >= (x.size(1) - window) / step + 1"},
    "wider_rows": {"o.numel() >= x.size(0) * x.size(1) * x.size(2) + 3 * x.size(0) * x.size(1) - x.size(2)"},
    "with_an_end": {"offsets.numel() >= x.size(0) + 1"},
    "two_tables_of_rows": {"each value in group has 0 <= value < w.size(1)", "o.size(1) >= w.size(1)"},
    "counted_by_another": {"o.size(0) >= x.size(0)", "o.size(1) == x.size(1)", "o.size(2) == x.size(2)"},
    "gradient_like": {"x.size(0) >= grad.size(0)", "x.size(1) >= grad.size(1)"},
    "sum_of_counts": set(),
    "repeated": {"times >= 0"},
    "head_of_each_chunk": {"each value in lengths has 0 <= value <= x.size(0)"},
    "like_points": {"x.numel() == 3 * x.size(0) * x.size(1)"},
    "other_batch": {"y.size(0) >= x.size(0)"},
    "sizes_in_a_tuple": {"o.numel() >= 3 * std::get<0>(image) * std::get<1>(image)"},
    "launched_from_here": {"o.numel() >= 32 * x.size(0)"},
    "square_mask": {"mask.numel() >= mask.size(0) * mask.size(2) * mask.size(2)"},
    "strided_rows": {"each value in at has 0 <= value < x.size(1)"},
    "largest_count": {"counts holds int64"},
    "upper_lanes": {"each value in at has 0 <= value < table.size(0)"},
    "per_sequence": {"o.numel() >= heads * offsets.size(0) - heads"},
    "same_in_each_case": {"o.numel() >= 64 * x.size(0)"},
    "by_pointers": {
        "each buffer that caches points to holds at least "
        "caches_rows * page + per_page * pitch + 128 - page - pitch bytes",
        "pitch >= 128",
        "each value in slots has 0 <= value < caches_rows * per_page",
    },
    "ids_on_the_host": {"each value in ids has 0 <= value < (x.numel() / (32))"},
    "void_label": {"each value in y has 0 <= value < weight.numel(), or is 255"},
    "resized": {"o.numel() >= 32 * x.size(0)"},
    "two_lengths": {
        "each value in t has 1 <= value <= x.size(1)",
        "each value in u has 0 <= value < x.size(2)",
        "first + second >= 1",
    },
    "paged_rows": {"pages.numel() >= (o.size(0) - 1) / cache.size(1) + 1"},
    "broadcast_ends": {"each value in cu has 0 <= value <= x.numel()"},
    "staged_by_a_warp": {"each value in at has 0 <= value < x.size(1)"},
    "own_table": {"o.numel() >= x.size(0)", "scratch.numel() >= x.size(0)"},
    "to_padded": {"no segment of cu is longer than longest"},
    "into_padded": {"no segment of cu is longer than o.size(1)"},
    "pages_of_segments": {"no segment of cu is longer than 16 * pages.size(1)"},
    "stacked": {
        "queries has queries.size(0) values, which add up to o.size(0)",
        "each value in counts has 0 <= value",
        "points.numel() >= 3 * counts.sum().item<int64_t>()",
    },
    "packed_or_not": {"o.size(1) >= x.size(1)"},
    "row_of_the_best": {"table.numel() >= 64 * scores.size(0)"},
    "selected": {"each value in at has 0 <= value < x.numel()"},
    "turned_copy": set(),
    "rank_of_a_result": {"o.numel() >= x.size(1)"},
    "chunk_sums": {"each start in st plus its length in ln is at most x.numel()"},
    "expand": {"each value in starts has 0 <= value <= count"},
    "by_owner": {"the last value in ends is o.size(0)", "x_ends.numel() >= ends.numel()"},
    "checked_by_calls": set(),
    "only_firsts": {"first is sorted", "each value in first has 0 <= value <= x.size(0)"},
    "gradient_of_rows": {"each value in ids has 0 <= value < points.size(0)"},
    "bin_edges": {"edges.numel() >= edges.size(0) * o.size(1) + edges.size(0)"},
    "ragged_tiles": {"each value in lengths has 0 <= value <= x.size(1)"},
    "keyed_runs": {"each value in st has 0 <= value < x.size(0)"},
    "in_order": {"scores.numel() == boxes.size(0)", "boxes.size(1) >= 4"},
    "rows_of_segments": {
        "rays.size(1) == 3",
        "each start in column 1 of rays plus the length after it is at most samples.size(0)",
        "each value in column 0 of rays has 0 <= value < sums.size(0)",
    },
    "none_or_too_large": {"each value in ids has -1 <= value"},
    "spread_over_runs": {
        "each start in starts plus its length in lengths is at most cells.size(0)",
        "each value in column 1 of cells has 0 <= value < g.size(1)",
    },
    "accessor_of_a_result": set(),
    "unsigned_counts": {"each value in counts has 0 <= value"},
    "checked_one_way": {"o.numel() >= x.size(0)"},
    "more_columns_than_used": {"each value in pairs has 0 <= value < o.size(0)"},
    "counted_down": {"each value in firsts has 0 <= value <= x.numel()"},
    "page_of_the_last": {"each value in lengths has 1 <= value <= page * pages.size(1)"},
    "first_of_the_bins": {"bins >= 1"},
    "like_triples": {"x.numel() == 3 * x.size(0)"},
    "window_or_one": {"window >= 1"},
    "segment_sums": {"offsets has at least one segment"},
    "copied_by_the_host": {"ends is on the CPU"},
    "block_by_vector": {"o.numel() >= x.size(1)"},
}


@pytest.fixture
def only():
    def only(entry):
        request = Request([Path(__file__).parent / "idioms"], Settings(), only=(entry,))
        return scan(request, Options(jobs=1)).results

    return only


def needs_of(result):
    return {each.text for each in result.needs}


@pytest.mark.parametrize("entry", NEEDS)
def test_an_idiom_is_proved_under_its_needs(only, entry):
    (result,) = only(entry)
    assert (result.verdict, NEEDS[entry] - needs_of(result)) == (Verdict.PROVED, set())


def test_each_value_of_a_switch_between_strides_has_needs_of_its_own(only):
    results = {each.instance["batch_first"]: each for each in only("first_rows")}
    assert {each.verdict for each in results.values()} == {Verdict.PROVED}
    assert "x.size(0) >= out.size(0)" in needs_of(results[1]) - needs_of(results[0])


def test_each_axis_that_a_parameter_picks_has_needs_of_its_own(only):
    results = only("sum_dim")
    assert {each.verdict for each in results} == {Verdict.PROVED}
    assert {(x.instance["dim"], need) for x in results for need in needs_of(x) if need.startswith("o.")} == {
        (0, "o.numel() >= x.size(1) * x.size(2)"),
        (1, "o.numel() >= x.size(0) * x.size(2)"),
        (2, "o.numel() >= x.size(0) * x.size(1)"),
    }


def test_indices_select_other_rows_where_an_optional_table_is_absent(only):
    results = {each.instance["map"]: each for each in only("expert_map")}
    assert {each.verdict for each in results.values()} == {Verdict.PROVED}
    assert "each value in e has -1 <= value < w.size(0)" in needs_of(results["None"])
    assert "each value in e has 0 <= value < map->numel()" in needs_of(results["given"])


def test_the_launches_of_one_dispatch_are_one_finding_and_their_tiles_hide_no_need(only):
    (result,) = only("rows_by_width")
    assert [(each.kind, len(each.related)) for each in result.findings] == [(Kind.LAUNCH, 2)]
    assert "o.numel() >= x.size(0) * x.size(1)" in needs_of(result)


@pytest.mark.parametrize("entry", ["either_may_be_scratch", "mask_on_demand"])
def test_an_allocation_is_owed_only_where_it_is_returned(only, entry):
    assert {each.verdict for each in only(entry)} == {Verdict.PROVED}


def test_a_gap_in_an_allocation_is_a_finding_where_that_is_returned(only):
    (result,) = only("lost_tail_or_the_input")
    assert [(each.kind, each.witness["skips"]) for each in result.findings] == [(Kind.UNCOVERED, 0)]


def test_one_dtype_does_not_say_where_another_returns_its_allocation(only):
    verdicts = {each.instance["x.dtype"]: each.verdict for each in only("lost_tail_by_bytes")}
    assert verdicts["float64"] is not Verdict.PROVED


def test_a_gap_is_undecided_where_no_size_tells_a_result_from_scratch(only):
    (result,) = only("lost_tail_if_the_data_say_so")
    assert (result.verdict, result.findings) == (Verdict.UNKNOWN, ())
    assert "some path does not return it" in result.undecided[0].reason


def test_a_result_that_is_written_where_a_table_says_is_a_limit(only):
    (result,) = only("expand")
    assert [each for each in result.limits if "depends on the contents" in each]


@pytest.mark.parametrize(
    "entry",
    [
        "wrong_stride",
        "column_major_wrong",
        "wrong_axis",
        "one_too_many",
        "row_too_many",
        "packed_tail",
        "vector_tail",
        "tail_from_last",
        "read_before_its_test",
    ],
)
def test_what_only_a_tensors_own_dimensions_or_a_tile_could_excuse_is_no_need(only, entry):
    (result,) = only(entry)
    assert [each.kind for each in result.findings] == [Kind.OUT_OF_BOUNDS]


@pytest.mark.parametrize("entry", ["staged_halves", "from_the_end", "padded_scales"])
def test_an_access_whose_need_cannot_be_inferred_raises_no_false_alarm(only, entry):
    (result,) = only(entry)
    assert (result.verdict, result.findings) == (Verdict.UNKNOWN, ())


def test_an_access_that_no_need_can_excuse_hides_no_need_of_the_others(only):
    (result,) = only("plane_too_many")
    assert [each.access.buffer_bytes for each in result.findings] == [3 * 4]


def test_an_optional_tensor_that_the_host_reads_is_needed_on_the_cpu(only):
    results = only("optional_on_the_host")
    assert {each.verdict for each in results} == {Verdict.PROVED}
    assert any("scale is on the CPU" in needs_of(each) for each in results)


def test_a_position_that_the_code_clamps_needs_no_upper_bound(only):
    (result,) = only("clamped_position")
    assert result.verdict is Verdict.PROVED
    assert not [each for each in needs_of(result) if "o.size(0)" in each]


def test_a_run_on_the_cpu_that_is_cut_short_leaves_the_need_for_the_gpu(only, monkeypatch):
    monkeypatch.setattr("verifier.scan.tuning.COST_ON_ANOTHER_DEVICE", 1e-6)
    (result,) = only("head_of_each_chunk")
    assert "x is on the GPU" in needs_of(result)


def test_no_need_holds_a_tensor_to_one_row(only):
    (result,) = only("row_in_a_row")
    assert result.verdict is not Verdict.PROVED
    assert not [each for each in needs_of(result) if "stride(0)" in each]


def test_a_result_that_is_one_of_two_allocations_is_a_limit(only):
    (result,) = only("either_result")
    assert result.verdict is Verdict.PROVED
    assert [each for each in result.limits if "written in full" in each]


def test_like_results_of_two_branches_must_both_be_written(only):
    (result,) = only("like_results")
    assert [(each.kind, each.witness["is_whole"]) for each in result.findings] == [(Kind.UNCOVERED, 0)]


def test_an_entry_that_accepts_nothing_is_unknown_at_the_check_that_stops_it(only):
    (result,) = only("newer_card")
    (place,) = result.undecided
    assert (result.verdict, place.reason) == (
        Verdict.UNKNOWN,
        "no arguments were found that pass this check on sm_90",
    )
    assert "card.major == 10" in place.source_line


def test_an_optional_list_is_also_checked_absent(only):
    given, absent = only("absent_list")
    assert (given.verdict, [each.kind for each in absent.findings]) == (Verdict.PROVED, [Kind.LAUNCH])
    assert "y is contiguous" in needs_of(given)


def test_a_template_instance_that_the_inference_skips_is_checked(only):
    (result,) = only("many_widths")
    assert "o.numel() >= x.size(0) * x.size(1)" in needs_of(result)
    assert [each.witness["x_1"] for each in result.findings] == [8]


def test_each_width_that_a_flag_picks_is_checked(only):
    results = only("wide_records")
    assert {(each.instance["is_short"], each.verdict) for each in results} == {
        (0, Verdict.PROVED),
        (1, Verdict.PROVED),
    }
    assert all("each value in at has 0 <= value < table.size(0)" in needs_of(each) for each in results)


@pytest.mark.parametrize(
    ("entry", "need", "parameters"),
    [
        ("cross_entropy", "or is -100", "at::Tensor z, at::Tensor y"),
        ("into_padded", "no segment", "at::Tensor o, at::Tensor cu"),
    ],
)
def test_the_check_on_a_table_can_be_pasted(only, scanned, write, entry, need, parameters):
    (result,) = only(entry)
    (check,) = (each.check for each in result.needs if need in each.text)
    source = f"#include <torch/extension.h>\nvoid f({parameters}) {{ {check} }}\n"
    source += 'PYBIND11_MODULE(m, m) { m.def("f", &f); }\n'
    assert scanned(write("pasted.cu", source))["f"][0].verdict is not Verdict.ERROR


def test_loops_between_clamped_ends_leave_the_need_on_the_batch_column(only):
    (result,) = only("clamped_boxes")
    assert any(
        each.startswith("each value in column 0 of boxes has 0 <= value <") for each in needs_of(result)
    )


def test_a_row_past_the_sum_of_counts_is_a_finding_and_no_need(only):
    (result,) = only("stacked_one_too_far")
    assert [each.kind for each in result.findings] == [Kind.OUT_OF_BOUNDS]


def test_integers_that_are_only_added_up_may_be_negative(only):
    (result,) = only("total_of_integers")
    assert result.verdict is Verdict.PROVED and not any("value" in each for each in needs_of(result))


def test_a_test_on_a_row_that_went_through_a_float_bounds_that_row(only):
    (result,) = only("rounded_rows")
    assert "each value in column 0 of rois has 0 <= value < x.size(0)" in needs_of(result)


def test_the_way_for_a_tensor_that_is_not_contiguous_is_checked(only):
    (result,) = only("slip_on_the_strided_way")
    assert [(each.kind, each.function) for each in result.findings] == [
        (Kind.OUT_OF_BOUNDS, "strided_kernel")
    ]


def test_indices_that_the_entry_makes_for_another_tensor_may_only_lack_a_need(only):
    (result,) = only("kept_in_order")
    assert (result.verdict, result.findings) == (Verdict.UNKNOWN, ())
    assert "keeps these indices within the tensor" in result.undecided[0].reason
