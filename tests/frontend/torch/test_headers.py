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
