"""What a scan still gives for an entry whose host code takes too long to explore."""

import json
from dataclasses import replace

import pytest

from verifier.entry import tuning
from verifier.results import Kind, Verdict
from verifier.run.runner import Options
from verifier.scan import engines, planner
from verifier.scan.recorded import planner as recorded
from verifier.scan.runner import Request, scan
from verifier.scan.scanner import Scanner
from verifier.scan.tree import Settings

SOURCE = """
#include <torch/extension.h>
__global__ void idle(at::Half*) {}
void halves(at::Tensor x, int64_t rows, int64_t cols) {
  TORCH_CHECK(x.scalar_type() == at::kHalf);
  TORCH_CHECK(x.size(0) == rows && rows * cols < 9999 && cols < rows);
  for (int k = 1; k < 9; ++k) TORCH_CHECK(rows * (cols + k) != k * cols + 77777);
  if (rows * cols > rows) idle<<<1, rows>>>(x.data_ptr<at::Half>());
}
"""


def run_out(*_):
    raise MemoryError


@pytest.fixture
def results(scanned, write):
    return lambda: scanned(write("halves.cu", SOURCE))["halves"]


def test_dtypes_come_from_a_run_that_was_cut_short(results, monkeypatch):
    def probe(spec, instance, program, open_dtypes=(), most_steps=10**5):
        return whole(spec, instance, program, open_dtypes, 20 if open_dtypes else most_steps)

    whole = planner.probe
    monkeypatch.setattr(planner, "probe", probe)
    (result,) = results()
    assert ([each.kind for each in result.findings], result.undecided) == ([Kind.LAUNCH], ())
    assert "x holds float16" in [each.text for each in result.needs]


@pytest.mark.parametrize("lacks_kernels", [False, True])
def test_the_host_gets_a_verdict_if_the_search_for_ranks_does_not_end(results, monkeypatch, lacks_kernels):
    def compiled(scanner, units):
        units = [replace(each, host_only=lacks_kernels) for each in units]
        return units, scanner.indexes(units)

    monkeypatch.setattr(Scanner, "compiled", compiled)
    monkeypatch.setattr(planner.FormSearch, "_widened", run_out)
    assert [(each.verdict, each.instance) for each in results()] == [
        (Verdict.REFUTED, {"side": "host"}),
        (Verdict.UNKNOWN, {}),
    ]


def test_a_proof_of_the_host_alone_needs_the_asserts_that_it_rests_on(scanned, write, monkeypatch):
    monkeypatch.setattr(planner, "with_needs", run_out)
    source = "#include <assert.h>\n__global__ void idle() {}\n"
    source += "void run(int rows) { assert(rows <= 65535); idle<<<dim3(1, rows), 1>>>(); }"
    host, _ = scanned(write("asserted.cu", source))["run"]
    assert (host.verdict, host.instance) == (Verdict.PROVED, {"side": "host"})
    assert "the build does not define NDEBUG" in [each.text for each in host.needs]


ON_THE_CPU = """
#include <torch/extension.h>
__global__ void idle() {}
void counted(at::Tensor counts) {
  idle<<<1, 1>>>();
  TORCH_CHECK(counts.data_ptr<float>()[0] > 0);
}
"""


def test_a_tensor_that_it_did_not_get_to_move_is_no_finding(scanned, write, monkeypatch):
    monkeypatch.setattr(planner.FormSearch, "_remedies", run_out)
    host, _ = scanned(write("counted.cu", ON_THE_CPU))["counted"]
    assert (host.verdict, "on the CPU" in host.undecided[0].reason) == (Verdict.UNKNOWN, True)


ENDLESS = """
__global__ void idle() {}
void late(int rows, int cols, int group) {
  int parts = cols / (group / 16);
  for (int k = 1; k < 400; ++k) if (rows * (parts + k) == k * cols + 77777) return;
  idle<<<1, 1>>>();
}
"""


def test_the_start_of_host_code_that_is_too_long_is_checked(scanned, write, monkeypatch):
    whole = planner.probe
    monkeypatch.setattr(planner, "probe", lambda *given: whole(*given[:4], 2000))
    monkeypatch.setattr(planner, "with_needs", run_out)
    monkeypatch.setattr(engines, "STEPS_OF_A_START", 500)
    host, _ = scanned(write("late.cu", ENDLESS.replace("400", "9")))["late"]
    assert not [each for each in host.undecided if "too long" in each.reason]
    host, _ = scanned(write("later.cu", ENDLESS.replace("400", "60")))["late"]
    assert Kind.DIV_ZERO in [each.kind for each in host.findings]
    assert sum("too long to follow" in each.reason for each in host.undecided) == 1


HUGE = """
#define KERNEL __global__ static
template <int Depth, int Path> struct Tree {
  static constexpr long leaves = Tree<Depth - 1, 2 * Path>::leaves + Tree<Depth - 1, 2 * Path + 1>::leaves;
};
template <int Path> struct Tree<0, Path> { static constexpr long leaves = 1; };
template <int Depth> KERNEL void count(long* y) { *y = Tree<Depth, 0>::leaves; }
void wide(long* y, int n) { if (n > 0) count<24><<<1, n>>>(y); }
"""


def test_a_file_whose_kernels_are_over_the_memory_limit_gets_a_host_verdict(scan_json, write):
    status, (host, rest) = scan_json(write("huge.cu", HUGE), "--max-memory", "0.5")
    assert (status, host["instance"], host["findings"][0]["witness"]["n"]) == (1, {"side": "host"}, 1025)
    assert "the kernels of huge.cu take too much to compile" in rest["undecided"][0]["reason"]


OPERATOR = """
#include <torch/extension.h>
at::Tensor first(at::Tensor x) {{
  at::Tensor out = at::empty_like(x);
  count<{depth}><<<1, 1>>>(out.data_ptr<int64_t>());
  return out;
}}
TORCH_LIBRARY(lib, m) {{ m.def("first", &first); }}
"""


@pytest.fixture
def recorded_results(write):
    def recorded_results(depth, **options):
        calls = (
            {"format": 1, "operator": "lib::first", "arguments": {"x": tensor}}
            for tensor in ({"shape": [n], "strides": [1], "dtype": "int64", "device": "cuda"} for n in (3, 8))
        )
        source = write("first.cu", HUGE.partition("void wide")[0] + OPERATOR.format(depth=depth))
        log = write("calls.jsonl", "\n".join(map(json.dumps, calls)))
        return scan(Request([source], Settings(), logs=[log]), Options(jobs=1, **options)).results

    return recorded_results


def test_a_recorded_operator_must_write_what_it_returns(recorded_results):
    assert [each.kind for result in recorded_results(1) for each in result.findings] == [Kind.UNCOVERED]


def test_a_recorded_operator_whose_kernels_are_over_the_limit_is_not_decided(recorded_results):
    host, rest = recorded_results(24, max_memory=0.8)
    assert (host.instance, rest.verdict) == ({"side": "host"}, Verdict.UNKNOWN)
    assert "take too much to compile" in rest.undecided[0].reason


def test_a_recorded_operator_whose_result_was_not_seen_is_not_decided(recorded_results, monkeypatch):
    whole = recorded.probe
    monkeypatch.setattr(recorded, "probe", lambda *given: whole(*given, most_steps=-1))
    assert recorded_results(1)[-1].undecided[0].reason == planner.RESULT_UNSEEN


GROUPED = """
#include <torch/extension.h>
__global__ void unfold(const float* x, float* columns) { columns[blockIdx.x] = x[blockIdx.x]; }
__global__ void carry(const int* steps, float* columns) { columns[0] += steps[0]; }
void grouped(at::Tensor x, at::Tensor weight, at::Tensor steps, int groups) {
  TORCH_CHECK(x.dim() == 2 && x.size(0) < 9999 && weight.dim() == 2 && weight.size(1) == x.size(1));
  at::Tensor columns = at::zeros({x.size(1), 1}, x.options());
  for (int item = 0; item < x.size(0); ++item) {
    unfold<<<x.size(1), 1>>>(x[item].data_ptr<float>(), columns.data_ptr<float>());
    if (item > 0) carry<<<1, 1>>>(steps.data_ptr<int>(), columns.data_ptr<float>());
    weight = weight.view({groups, weight.size(0) / groups, weight.size(1)});
    for (int group = 0; group < groups; ++group) at::mm(weight[group], columns);
    weight = weight.view({weight.size(0) * weight.size(1), weight.size(2)});
  }
}
"""


def test_a_costly_loop_shows_what_its_later_iterations_launch(scanned, write, monkeypatch):
    monkeypatch.setattr(tuning, "BLOCKS_OF_A_COSTLY_LOOP", 100)
    results = scanned(write("grouped.cu", GROUPED))["grouped"]
    assert {each.verdict for each in results} == {Verdict.PROVED}
    assert {kernel for each in results for kernel in each.kernels} == {"carry", "unfold"}
