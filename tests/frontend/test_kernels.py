from pathlib import Path

import pytest
from ir.support import assert_module_is_well_formed, compiled, instructions_of, named

from verifier.frontend import ClangProgram, Kernel
from verifier.ir.model import Symbol

SOURCE = """
    struct Empty {};
    struct Sizes { int n; long stride; };
    __constant__ int table[4];
    __device__ float helper() { __shared__ double inner[3]; return inner[0]; }
    template <int N> __global__ void __launch_bounds__(N, 2) tiled(Empty, Sizes sizes, float* out) {
      __shared__ float tile[N];
      extern __shared__ float dynamic[];
      *out = tile[0] + dynamic[0] + helper() + table[0];
    }
    static __global__ void plain() {}
    static void inner(float* out) { tiled<64><<<1, 64>>>({}, {}, out); }
    void outer(float* out) { [&] { inner(out); }(); }
    int arithmetic(int n) { return n; }
    void* tiled_address() { return (void*)tiled<64>; }
    void* plain_address() { return (void*)plain; }
    int first = arithmetic(1);
"""


@pytest.fixture(scope="module", params=["sm_90", "gfx942"])
def program(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> ClangProgram:
    return compiled(tmp_path_factory.mktemp("kernels"), SOURCE, request.param)


def kernel_returned_by(program: ClangProgram, function: str) -> Kernel:
    address = instructions_of(named(program.host, function), "ret")[0].args[0]
    assert isinstance(address, Symbol)
    return program.kernel(address.name)


def test_both_sides_parse(program: ClangProgram) -> None:
    assert_module_is_well_formed(program.host)
    assert_module_is_well_formed(program.device)


def test_a_host_address_leads_to_its_kernel(program: ClangProgram) -> None:
    kernel = kernel_returned_by(program, "tiled_address")
    assert (kernel.function.name, kernel.function.place.line) == ("tiled<64>", 6)
    assert kernel.host_positions == (0, 1, 2)
    assert [argument.by_value for argument in kernel.function.arguments] == [1, 16, None]


def test_launch_bounds_are_kept(program: ClangProgram) -> None:
    assert kernel_returned_by(program, "tiled_address").function.max_threads == 64
    assert kernel_returned_by(program, "plain_address").function.max_threads in (None, 1024)


def test_static_shared_memory_counts_callees_but_not_dynamic_arrays(program: ClangProgram) -> None:
    padding = 8 if program.build.target == "sm_90" else 0  # NVIDIA starts dynamic arrays at 16 bytes
    assert kernel_returned_by(program, "tiled_address").static_shared == 64 * 4 + 3 * 8 + padding
    assert kernel_returned_by(program, "plain_address").static_shared == 0


def test_a_constant_variable_is_one_that_the_host_may_fill(program: ClangProgram) -> None:
    variable = program.device.variable(program.device_symbol("table") or "")
    assert variable is not None and not variable.constant


def test_launchers_are_the_named_functions_that_reach_a_launch(program: ClangProgram) -> None:
    # Those that hand out a kernel's address count too: their callers launch through it.
    names = [signature.name for signature in program.launchers()]
    assert names == ["inner", "outer", "tiled_address", "plain_address"]


def test_initializers_are_the_programs_own(program: ClangProgram) -> None:
    assert "first" in program.host.reachable(program.host.initializers)
    assert not any("module_ctor" in symbol for symbol in program.host.initializers)


def test_a_kernel_that_asks_for_clusters_is_not_taken_for_a_plain_one(tmp_path: Path) -> None:
    device = compiled(tmp_path, "__global__ void __cluster_dims__(2) paired() {}").device
    assert [each.op for each in instructions_of(named(device, "paired"))] == ["unsupported", "ret"]
