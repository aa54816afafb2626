"""The PyTorch headers as a whole, and the C++ that they and their users lean on."""

from pathlib import Path

import pytest
from frontend.header_names import header_names

from verifier import spec as specs
from verifier.engine import verify
from verifier.frontend import Build, compile_program
from verifier.results import Verdict

USES = """
template <class T> __global__ void add(T* x) { gpuAtomicAdd(x, WARP_SHFL_DOWN(x[1], 1)); }
void run(at::Tensor x) {
  AT_DISPATCH_ALL_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "add", [&] {
    add<<<1, 1, 0, at::hip::getCurrentHIPStreamMasqueradingAsCUDA()>>>(x.data_ptr<scalar_t>());
  });
}
"""
# A struct of three bytes, a launch through a pointer, and a store through a pointer that may be null.
IDIOMS = """
struct Small { char a, b, c; };
struct Arguments { float* y; int n; };
Small small() { return {1, 2, 3}; }
__global__ void store(Arguments p) { if (threadIdx.x < p.n) p.y[threadIdx.x] = 0; }
void run(float* y, int n) {
  auto kernel = store;
  kernel<<<small().a, 64>>>({n % 2 ? y : nullptr, n % 2 * n});
}
"""


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_all_headers_compile_together(tmp_path: Path, target: str) -> None:
    names = header_names(of_torch=True)
    source = tmp_path / "all.cu"
    source.write_text("".join(f"#include <{name}>\n" for name in names) + USES)
    program = compile_program(Build(source, target, keep=("run",)))
    assert "run" in [each.name for each in program.launchers()]


def test_what_launchers_do_in_passing_is_no_fault(tmp_path: Path) -> None:
    (tmp_path / "idioms.hip").write_text(IDIOMS)
    path = tmp_path / "idioms.toml"
    path.write_text('source = "idioms.hip"\nentry = "run"\npositive = ["n"]\n[buffers]\ny = "n"\n')
    assert verify(specs.load(path), {})[0].verdict is Verdict.PROVED
