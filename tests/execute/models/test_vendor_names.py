"""Parts of the vendors' headers that released libraries use."""

import pytest

ONE_THREAD = "\nvoid run(float* x, int n) { kernel<<<1, 1>>>(x, n); }"
FOUR = '[buffers]\nx = "4"'


def test_a_macro_may_expand_to_a_pragma(check, faults):
    code = """#define UNROLL #pragma unroll 2
    __global__ void kernel(float* x, int n) {
      UNROLL
      for (int i = 0; i < n; ++i) x[i] = 0;
    }
    void run(float* x, int n) { kernel<<<1, 1>>>(x, n); }"""
    assert faults(check(code, f'assume = ["1 <= n <= 32"]\n{FOUR}')) == [("out-of-bounds", {"n": 5})]


def test_a_special_register_may_have_one_percent_sign(check, faults):
    code = """__global__ void kernel(float* x, int n) {
      unsigned lane;
      asm("mov.u32 %0, %laneid;" : "=r"(lane));
      x[lane % 32] = 0;
    }
    void run(float* x, int n) { kernel<<<1, n>>>(x, n); }"""
    assert faults(check(code, f'assume = ["1 <= n <= 32"]\n{FOUR}')) == [("out-of-bounds", {"n": 5})]


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("x[0] = __fmul_rd(x[1], n)", "proved"),
        ("x[int(__fadd_ru(3.0f, 0.99999994f - 0x1p-23f))] = 0", "unknown"),
    ],
)
def test_directed_rounding_is_harmless_in_data_and_never_taken_for_the_nearest(check, statement, verdict):
    code = f"__global__ void kernel(float* x, int n) {{ {statement}; }}{ONE_THREAD}"
    assert check(code, FOUR).verdict == verdict


def test_a_barrier_in_memory_compiles_and_is_named_where_it_runs(check):
    code = """#include <cuda/barrier>
    __global__ void kernel(float* x, int n) {
      __shared__ cuda::barrier<cuda::thread_scope_block> ready;
      cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
      init(&ready, 1);
    }"""
    (place,) = check(code + ONE_THREAD, FOUR).undecided
    assert (place.line, place.reason) == (5, "not modelled: cuda::barrier")


def test_marks_descriptors_and_driver_queries_run_on_the_host(check, faults):
    code = """#include <cublasLt.h>
    #include <cuda.h>
    #include <cuda/std/bit>
    #include <nvtx3/nvToolsExt.h>
    int run(unsigned n) {
      nvtxRangePushA("run");
      cublasLtMatmulDesc_t operation;
      cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
      int warp;
      cuDeviceGetAttribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0);
      return 100 / (n - cuda::std::countr_zero(unsigned(warp)));
    }"""
    assert faults(check(code, 'assume = ["5 <= n <= 9"]\nhost_only = true')) == [("div-zero", {"n": 5})]


def test_a_tensor_map_is_encoded_through_the_drivers_entry_point(check, faults):
    code = """#include <cuda.h>
    void run(unsigned rank) {
      void* found;
      cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault);
      CUtensorMap map;
      const cuuint64_t lengths[] = {64, 64}, strides[] = {128, 0};
      const cuuint32_t box[] = {16, 1, 1}, ones[] = {1, 1, 1};
      const auto encode = PFN_cuTensorMapEncodeTiled(found);
      encode(&map, {}, rank, nullptr, lengths, strides, box, ones, {}, {}, {}, {});
    }"""
    assert faults(check(code, 'assume = ["1 <= rank <= 3"]\nhost_only = true')) == [
        ("out-of-bounds", {"rank": 3})
    ]
