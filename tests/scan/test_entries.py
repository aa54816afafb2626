"""What a scan takes for an entry. Whatever callers can reach is checked, or is said not to be."""

from verifier.replay.cases import Limits, cases_for
from verifier.replay.oracle import Oracle
from verifier.results import Verdict
from verifier.run.runner import Options
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings
from verifier.spec import load

LAMBDAS = """
#include <torch/extension.h>
__global__ void idle() {}
void wide(int threads) { idle<<<1, threads>>>(); }
void narrow() { idle<<<1, 1>>>(); }
static void old(torch::Tensor) { idle<<<1, 1>>>(); }
static auto registry = torch::RegisterOperators("ops::old", &old);
PYBIND11_MODULE(ops, m) {
  const int threads = rand();
  m.def("wide", [&](const torch::Tensor& x) { wide(x.size(0)); return x; }, py::arg("x"));
  m.def("wide", torch::wrap_pybind_function([](torch::Tensor) { wide(32); }));
  m.def("captures", [threads](torch::Tensor) { wide(threads); });
  m.def("by_address", [](uintptr_t) { narrow(); });
  m.def("version", [] { return 1; });
}
"""


def test_a_registered_lambda_is_an_entry_that_a_spec_can_name(write, tmp_path):
    request = Request([write("ops.cu", LAMBDAS)], Settings(), specs_folder=tmp_path)
    results = {each.entry: each for each in scan(request, Options(jobs=1)).results}
    assert {name: each.verdict for name, each in results.items()} == {
        "wide_lambda": Verdict.REFUTED,
        "wide2_lambda": Verdict.PROVED,
        "captures_lambda": Verdict.UNKNOWN,
        "narrow": Verdict.PROVED,
        "old": Verdict.PROVED,
    }
    with Oracle(load(tmp_path / "wide_lambda.toml")) as oracle:
        (case,) = cases_for(oracle.subject, results["wide_lambda"].findings[0], Limits())
        assert [each.kind for each in oracle.run_case(case).faults] == ["launch"]
