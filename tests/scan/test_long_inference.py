"""What a scan still gives for an entry whose host code takes too long to explore."""

import pytest

from verifier.results import Kind, Verdict
from verifier.scan import planner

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


def test_the_host_gets_a_verdict_if_the_search_for_ranks_does_not_end(results, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(planner.FormSearch, "_widened", fail)
    assert [(each.verdict, each.instance) for each in results()] == [
        (Verdict.REFUTED, {"side": "host"}),
        (Verdict.UNKNOWN, {}),
    ]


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
