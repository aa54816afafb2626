"""The PyTorch headers as a whole, and the C++ that they and their users lean on."""

from pathlib import Path

import pytest
from frontend.header_names import header_names

from verifier.frontend import Build, compile_program

USES = """
template <class T> __global__ void add(T* x) { gpuAtomicAdd(x, WARP_SHFL_DOWN(x[1], 1)); }
void run(at::Tensor x) {
  AT_DISPATCH_ALL_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "add", [&] {
    add<<<1, 1, 0, at::hip::getCurrentHIPStreamMasqueradingAsCUDA()>>>(x.data_ptr<scalar_t>());
  });
}
"""


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_all_headers_compile_together(tmp_path: Path, target: str) -> None:
    names = header_names(of_torch=True)
    source = tmp_path / "all.cu"
    source.write_text("".join(f"#include <{name}>\n" for name in names) + USES)
    program = compile_program(Build(source, target, keep=("run",)))
    assert "run" in [each.name for each in program.launchers()]


CLASSES = """
#include <thrust/transform.h>
static_assert(sizeof(half) == 2);
#include <torch/extension.h>
__global__ void idle() {}
struct Plan : torch::CustomClassHolder { int threads = 32; };
void planned(const torch::intrusive_ptr<Plan>& plan) { idle<<<1, plan->threads>>>(); }
void run(at::Tensor x, at::Tensor weight) {
  torch::checkDim("run", torch::TensorArg(x, "x", 1), 2);
  TORCH_CHECK(::detail::scalar_type(x.type()) == weight.scalar_type());
  if (x.size(0) > 8) throw c10::NotImplementedError({__func__, __FILE__, __LINE__}, c10::str("rows"));
  planned(c10::make_intrusive<Plan>());
  idle<<<1, torch::nn::functional::linear(x, weight).size(0) * 128>>>();
}
"""


def test_errors_custom_classes_and_functional_operators_run(guardproof, write) -> None:
    done = guardproof("scan", write("classes.cu", CLASSES), "--entry=run")
    assert (done.returncode, "1 of 1 decided" in done.stdout) == (0, True), done.stdout


def test_a_library_may_use_a_namespace_detail_of_its_own(guardproof, write) -> None:
    source = """#include <torch/extension.h>
    namespace own::detail { constexpr int threads = 32; }
    using namespace own;
    __global__ void idle() {}
    void run(int) { idle<<<1, detail::threads>>>(); }"""
    assert guardproof("scan", write("own.cu", source)).returncode == 0
