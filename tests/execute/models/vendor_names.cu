// Parts of the vendors' headers that released libraries use.
#include <cublasLt.h>
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#include <cuda/std/bit>

//= refuted
//! out-of-bounds at n=5
//: assume = ["1 <= n <= 32"]
//: buffers.x = "4"
namespace a_macro_may_expand_to_a_pragma {
#define UNROLL #pragma unroll 2
__global__ void kernel(float* x, int n) {
  UNROLL
  for (int i = 0; i < n; ++i) x[i] = 0;
}
void run(float* x, int n) { kernel<<<1, 1>>>(x, n); }
}

//= refuted
//! out-of-bounds at n=5
//: assume = ["1 <= n <= 32"]
//: buffers.x = "4"
namespace a_special_register_may_have_one_percent_sign {
__global__ void kernel(float* x, int n) {
  unsigned lane;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  x[lane % 32] = 0;
}
void run(float* x, int n) { kernel<<<1, n>>>(x, n); }
}

//= proved
//: buffers.x = "4"
namespace directed_rounding_is_harmless_in_data {
__global__ void kernel(float* x, int n) { x[0] = __fmul_rd(x[1], n); }
void run(float* x, int n) { kernel<<<1, 1>>>(x, n); }
}

//= unknown
//: buffers.x = "4"
namespace directed_rounding_is_never_taken_for_the_nearest {
__global__ void kernel(float* x, int n) { x[int(__fadd_ru(3.0f, 0.99999994f - 0x1p-23f))] = 0; }
void run(float* x, int n) { kernel<<<1, 1>>>(x, n); }
}

//= refuted
//! div-zero at n=5
//: assume = ["5 <= n <= 9"]
//: host_only = true
namespace marks_descriptors_and_driver_queries_run_on_the_host {
int run(unsigned n) {
  nvtxRangePushA("run");
  cublasLtMatmulDesc_t operation;
  cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  int warp;
  cuDeviceGetAttribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0);
  return 100 / (n - cuda::std::countr_zero(unsigned(warp)));
}
}

//= refuted
//! out-of-bounds at rank=3
//: assume = ["1 <= rank <= 3"]
//: host_only = true
namespace a_tensor_map_is_encoded_through_the_drivers_entry_point {
void run(unsigned rank) {
  void* found;
  cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault);
  CUtensorMap map;
  const cuuint64_t lengths[] = {64, 64}, strides[] = {128, 0};
  const cuuint32_t box[] = {16, 1, 1}, ones[] = {1, 1, 1};
  const auto encode = PFN_cuTensorMapEncodeTiled(found);
  encode(&map, {}, rank, nullptr, lengths, strides, box, ones, {}, {}, {}, {});
}
}
