"""What a scan takes for a need, and what for a finding."""

from dataclasses import replace

import pytest

from verifier.entry.probe import probe
from verifier.results import Kind, Verdict
from verifier.run.runner import Options
from verifier.scan.entries import Library
from verifier.scan.planner import plan_of
from verifier.scan.scanner import Scanner
from verifier.scan.tree import Settings, units_of


@pytest.fixture
def only(scanned):
    return lambda entry, **options: scanned("extension", only=(entry,), **options)[entry]


def needs_of(result):
    return {each.text for each in result.needs}


@pytest.mark.parametrize(
    ("entry", "needs"),
    [
        (
            "lookup",
            {
                "each value in ids has 0 <= value < table.size(0)",
                "out.numel() >= ids.size(0) * table.size(1)",
            },
        ),
        (
            "pool",
            {
                "each value in column 0 of boxes has 0 <= value < maps.size(0)",
                "boxes.numel() >= 5 * boxes.size(0)",
            },
        ),
        (
            "segments",
            {
                "starts.numel() >= out.size(0) + 1",
                "starts is sorted",
                "each value in starts has 0 <= value <= x.numel()",
            },
        ),
    ],
)
def test_indices_lie_within_the_dimension_that_they_select(only, entry, needs):
    (result,) = only(entry)
    assert (result.verdict, needs - needs_of(result)) == (Verdict.PROVED, set())


def test_each_dtype_of_a_dispatch_is_checked_and_an_unchecked_one_is_a_need(only):
    results = only("scale")
    assert {(each.instance["x.dtype"], each.verdict) for each in results} == {
        ("float32", "proved"),
        ("float64", "proved"),
    }
    checks = {each.text: each.check for each in results[0].needs}
    assert checks["out has the dtype of x"] == "TORCH_CHECK(out.scalar_type() == x.scalar_type());"
    assert {
        "x is contiguous",
        "x is on the GPU",
        "x is not empty",
        "the tensors are on the current device",
    } < {*checks}


def test_what_the_code_checks_is_no_need(only):
    (result,) = only("scale_checked")
    assert (result.verdict, result.needs) == (Verdict.PROVED, ())


def test_each_text_that_leads_to_another_kernel_is_checked(only):
    results = only("by_mode")
    assert {(each.instance["mode"], each.verdict) for each in results} == {
        ("up", "proved"),
        ("down", "proved"),
    }
    assert "TORCH_CHECK(!bias || (bias->numel() >= x.size(0)));" in {each.check for each in results[0].needs}


@pytest.mark.parametrize(
    ("entry", "kind", "witness"),
    [
        ("no_tail", Kind.OUT_OF_BOUNDS, {"x_0": 1}),
        ("copy_rows", Kind.MISALIGNED, {"x_0": 2, "x_1": 4, "x_pitch1": 5}),
        ("doubled", Kind.UNCOVERED, {"x_numel": 1}),
    ],
)
def test_a_multiple_of_a_tile_or_a_vector_is_never_a_need(only, entry, kind, witness):
    (result,) = only(entry)
    assert [(each.kind, each.witness, each.ordinary) for each in result.findings] == [(kind, witness, True)]


def test_one_cause_is_one_finding_with_a_typical_size_that_fits_the_card(only):
    ((finding,),) = (each.findings for each in only("scale_rows"))
    assert (finding.kind, [each.line - finding.line for each in finding.related]) == (Kind.OVERFLOW, [2])
    assert (finding.witness, finding.ordinary) == ({"x_0": 2**30 + 1, "x_1": 2}, False)
    assert max(finding.typical.values()) <= 2**16 < 2**31 < finding.typical["x_0"] * finding.typical["x_1"]
    assert [each.verdict for each in only("scale_rows", memory=15)] == [Verdict.PROVED]


def test_plain_launchers_are_linked_with_c_and_with_their_guards(scanned):
    results = scanned("plain")
    assert results.keys() == {"pitched_copy", "clear"}
    (copy,), (clear,) = results["pitched_copy"], results["clear"]
    assert copy.verdict is Verdict.PROVED
    assert {
        "pitched_is_supported accepts the arguments",
        "pitch >= cols",
        "x holds at least cols * rows elements",
    } < needs_of(copy)
    assert needs_of(clear) == {"problem.data holds at least problem->n elements"}
    assert [(each.kind, each.witness) for each in clear.findings] == [(Kind.OUT_OF_BOUNDS, {"problem.n": 1})]


def test_a_table_that_indexes_shared_memory_lies_within_what_the_threads_fill(scanned, write):
    source = """
        __global__ void count(const int* keys, int* out, int n) {
          __shared__ int bins[1024];
          bins[threadIdx.x] = 0;
          __syncthreads();
          for (long i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&bins[keys[i]], 1);
          __syncthreads();
          out[threadIdx.x] = bins[threadIdx.x];
        }
        void histogram(const int* keys, int* out, int n, int kinds) {
          if (n > 0 && kinds > 0 && kinds <= 1024) count<<<1, kinds>>>(keys, out, n);
        }
    """
    (result,) = scanned(write("histogram.cu", source))["histogram"]
    assert result.verdict is Verdict.PROVED
    assert "each value in keys has 0 <= value < kinds" in needs_of(result)


def test_an_output_has_one_element_for_each_place_of_a_window(scanned, write):
    source = """
        __global__ void corners(const float* x, float* y, int w, int out_w) {
          y[blockIdx.y * out_w + blockIdx.x] = x[blockIdx.y * w + blockIdx.x];
        }
        void pool(const float* x, float* y, int h, int w, int kh, int kw) {
          if (kh < 1 || kw < 1 || h < kh || w < kw || h > 4096 || w > 4096) return;
          corners<<<dim3(w - kw + 1, h - kh + 1), 1>>>(x, y, w, w - kw + 1);
        }
    """
    (result,) = scanned(write("pool.cu", source))["pool"]
    assert result.verdict is Verdict.PROVED
    assert "y holds at least (h + 1 - kh) * (w + 1 - kw) elements" in needs_of(result)


def test_an_index_whose_successor_is_read_stops_short_of_the_end(scanned, write):
    source = """
        #include <torch/extension.h>
        __global__ void lengths(const int* starts, const int* rows, int* out) {
          const long row = rows[blockIdx.x];
          out[blockIdx.x] = starts[row + 1] ^ starts[row];
        }
        void degrees(at::Tensor starts, at::Tensor rows, at::Tensor out) {
          lengths<<<rows.size(0), 1>>>(starts.data_ptr<int>(), rows.data_ptr<int>(), out.data_ptr<int>());
        }
    """
    (result,) = scanned(write("degrees.cu", source))["degrees"]
    assert result.verdict is Verdict.PROVED
    assert {each for each in needs_of(result) if "starts.numel()" in each} == {
        "each value in rows has 0 <= value < (starts.numel() - 1)"
    }


def test_a_matrix_of_a_fixed_shape_may_be_large(scanned, write):
    source = """
        __global__ void clear(float* x) {
          for (int k = threadIdx.x; k < 8192; k += 128) x[blockIdx.x * 8192 + k] = 0;
        }
        void clear_weights(float* x) { clear<<<256, 128>>>(x); }
    """
    (result,) = scanned(write("weights.cu", source))["clear_weights"]
    assert (result.verdict, needs_of(result)) == (Verdict.PROVED, {"x holds at least 2097152 elements"})


def test_a_helper_with_a_loop_may_be_called_many_times(scanned, write):
    source = """
        __global__ void clear(float* x) { x[threadIdx.x] = 0; }
        static unsigned parity(unsigned n) {
          unsigned odd = 0;
          for (int bit = 0; bit < 4; ++bit) odd ^= n >> bit & 1;
          return odd;
        }
        void run(float* x, unsigned n) {
          for (unsigned i = 0; i < 12; ++i) if (parity(n / (i + 1))) clear<<<1, 32>>>(x);
        }
    """
    (result,) = scanned(write("parity.cu", source))["run"]
    assert (result.verdict, needs_of(result)) == (Verdict.PROVED, {"x holds at least 32 elements"})


TWO_RESULTS = """
#include <torch/extension.h>
__global__ void split_signs(const float* x, float* plus, float* minus, int64_t n) {
  for (int64_t i = threadIdx.x; i < n; i += 128) {
    plus[i] = x[i];
    if (WRITTEN) minus[i] = -x[i];
  }
}
RESULT signs(torch::Tensor x) {
  auto plus = torch::empty({x.numel()}, x.options()), minus = torch::empty({x.numel()}, x.options());
  split_signs<<<1, 128>>>(x.data_ptr<float>(), plus.data_ptr<float>(), minus.data_ptr<float>(), x.numel());
  return {plus, SECOND};
}
"""


def two_results(write, result, written, second="minus"):
    source = TWO_RESULTS.replace("RESULT", result).replace("WRITTEN", written).replace("SECOND", second)
    return write("signs.cu", source)


@pytest.mark.parametrize("result", ["std::vector<at::Tensor>", "std::tuple<at::Tensor, at::Tensor>"])
def test_each_tensor_of_a_result_must_be_written(scanned, write, result):
    (good,) = scanned(two_results(write, result, "true"))["signs"]
    (bad,) = scanned(two_results(write, result, "i + 1 < n"))["signs"]
    assert (good.verdict, good.limits) == (Verdict.PROVED, ())
    assert [(each.kind, each.access.buffer) for each in bad.findings] == [(Kind.UNCOVERED, "result1")]


def test_a_result_that_is_not_checked_for_being_written_is_a_limit(scanned, write):
    source = two_results(write, "std::vector<at::Tensor>", "i + 1 < n", "minus.narrow(0, 0, x.numel() - 1)")
    (result,) = scanned(source)["signs"]
    assert result.verdict is Verdict.PROVED
    assert [each for each in result.limits if "is written in full" in each]


def test_a_result_of_which_the_host_clears_a_part_must_still_be_written(scanned, write):
    source = two_results(write, "std::vector<at::Tensor>", "i > 1")
    clear = "cudaMemset(minus.data_ptr<float>(), 0, 4); split_signs<<<"
    source.write_text(source.read_text().replace("split_signs<<<", clear))
    (result,) = scanned(source)["signs"]
    assert [(each.kind, each.witness["x_numel"]) for each in result.findings] == [(Kind.UNCOVERED, 2)]


def test_a_result_that_the_inference_did_not_get_to_is_not_decided(scanned, write, monkeypatch):
    def cut_short(*arguments):
        found = probe(*arguments)
        found.is_cut_short, found.returned = True, []
        return found

    monkeypatch.setattr("verifier.scan.planner.probe", cut_short)
    _, rest = scanned(two_results(write, "std::vector<at::Tensor>", "i + 1 < n"))["signs"]
    assert rest.verdict is Verdict.UNKNOWN
    assert [each for each in rest.undecided if "was cut short" in each.reason]


def test_a_tensor_that_the_host_copies_needs_the_items_that_it_reads(scanned, write):
    source = """
    #include <torch/extension.h>
    __global__ void fill(float* out, float value) { out[threadIdx.x] = value; }
    void volume(torch::Tensor out, torch::Tensor edges) {
      std::vector<float> e(edges.data_ptr<float>(), edges.data_ptr<float>() + edges.numel());
      fill<<<1, 32>>>(out.data_ptr<float>(), e[0] * e[1] * e[2]);
    }
    """
    (result,) = scanned(write("volume.cu", source))["volume"]
    assert result.verdict is Verdict.PROVED
    assert {each for each in needs_of(result) if each.startswith("edges.")} == {"edges.numel() >= 3"}


def test_a_dimension_that_only_a_stride_shows_has_a_need_of_its_own(scanned, write):
    source = """
    #include <torch/extension.h>
    __global__ void put(float* a, float* b, const float* x, const int64_t* slots, int64_t page, int64_t cols,
                        int64_t page_stride, int64_t row_stride) {
      const int64_t slot = slots[blockIdx.x], at = slot / page * page_stride + slot % page * row_stride;
      for (int64_t i = threadIdx.x; i < cols; i += 64) a[at + i] = b[at + i] = x[blockIdx.x * cols + i];
    }
    void store(torch::Tensor a, torch::Tensor b, torch::Tensor x, torch::Tensor slots) {
      put<<<x.size(0), 64>>>(a.data_ptr<float>(), b.data_ptr<float>(), x.data_ptr<float>(),
                             slots.data_ptr<int64_t>(), a.size(1), x.size(1), a.stride(0), a.stride(1));
    }
    """
    (result,) = scanned(write("store.cu", source))["store"]
    assert result.verdict is Verdict.PROVED
    assert {
        "a.size(2) >= x.size(1)",
        "each value in slots has 0 <= value < a.size(0) * a.size(1)",
    } <= needs_of(result)


def test_a_divisor_that_the_guard_meets_first_is_needed_to_be_positive(scanned):
    (result,) = scanned("../../specs/field/safe_im2col_padded/im2col.cu")["im2col"]
    assert result.verdict is Verdict.PROVED
    assert "stride >= 1" in needs_of(result)


def test_rows_do_not_overlap_in_the_spec_that_is_left_when_inference_runs_out_of_time(write):
    source = """
    #include <torch/extension.h>
    __global__ void clear(float* x, long pitch) { x[blockIdx.x * pitch + threadIdx.x] = 0; }
    void run(torch::Tensor x) { clear<<<x.size(0), x.size(1)>>>(x.data_ptr<float>(), x.stride(0)); }
    """
    paths, early = [write("slice.cu", source)], []
    units, _ = units_of(paths, paths, Settings())
    with Scanner(Options(jobs=1)) as scanner:
        (entry,) = Library(units, scanner.indexes(units)).entries()
    plan_of(entry, 1 << 30, lambda _, plan: early.extend(plan.specs if plan else ()))
    assert [(each.host_only, bool(each.limits)) for each in early] == [(True, True), (True, False)]
    assert '"x_pitch1 >= x_1"' in early[-1].body


def cut_short_before_the_launch(monkeypatch, is_cut):
    def cut_short(spec, *arguments):
        found = probe(spec, *arguments)
        if is_cut(spec):
            found.is_cut_short, found.launches, found.failed_launches = True, [], []
            found.trace = replace(found.trace, accepted=None, obligations=())
        return found

    monkeypatch.setattr("verifier.scan.planner.probe", cut_short)


def test_a_cut_short_run_does_not_rule_out_channels_last(scanned, write, monkeypatch):
    source = """
    #include <torch/extension.h>
    __global__ void fill(float* out) { out[0] = 0; }
    void run(torch::Tensor x) {
      fill<<<1, x.is_contiguous(at::MemoryFormat::ChannelsLast) ? 2 : 1>>>(x.data_ptr<float>());
    }
    """
    cut_short_before_the_launch(monkeypatch, lambda spec: spec.tensors["x"].strides)
    results = scanned(write("last.cu", source))["run"]
    assert [place for each in results for place in each.undecided if "was cut short" in place.reason]


def test_a_cut_short_run_does_not_rule_out_an_undefined_tensor(scanned, write, monkeypatch):
    source = """
    #include <torch/extension.h>
    __global__ void fill(float* out, int at) { out[at] = 0; }
    void biased(torch::Tensor out, torch::Tensor bias) {
      fill<<<1, 1>>>(out.data_ptr<float>(), bias.defined() ? 0 : -1);
    }
    """
    cut_short_before_the_launch(monkeypatch, lambda spec: spec.tensors["bias"].optional)
    results = scanned(write("biased.cu", source))["biased"]
    assert Kind.OUT_OF_BOUNDS in {finding.kind for each in results for finding in each.findings}


def test_a_cut_short_run_does_not_rule_out_a_list_of_another_length(scanned, write, monkeypatch):
    source = """
    #include <torch/extension.h>
    __global__ void fill(float* out) { out[0] = 0; }
    void first(std::vector<torch::Tensor> outs) { fill<<<1, 1>>>(outs[0].data_ptr<float>()); }
    """
    cut_short_before_the_launch(monkeypatch, lambda spec: len(spec.tensors) != 2)
    (result,) = scanned(write("first.cu", source))["first"]
    assert "outs has 2 items" in needs_of(result)


def test_a_list_of_lists_gets_the_length_that_the_code_reads(scanned, write):
    source = """
    #include <torch/extension.h>
    __global__ void clear(float* x) { x[0] = 0; }
    void run(std::vector<std::vector<at::Tensor>> lists) {
      TORCH_CHECK(lists.size() == 5);
      clear<<<1, 1>>>(lists[4][0].data_ptr<float>());
    }
    """
    assert [each.verdict for each in scanned(write("lists.cu", source))["run"]] == [Verdict.PROVED]
