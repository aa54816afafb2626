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
