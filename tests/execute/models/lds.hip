// AMD's loads straight into LDS: a wave gives one address, and each lane has a word from there on.
#include <hip/hip_runtime.h>

#ifdef WRONG
constexpr int wrong = 1;
#else
constexpr int wrong = 0;
#endif

using Global = __attribute__((address_space(1))) void*;
using Lds = __attribute__((address_space(3))) void*;

//= proved
//: buffers.x = "128"
//: buffers.y = "128"
//~ out-of-bounds
namespace each_wave_fills_its_half {
__global__ void k(float* x, float* y) {
  __shared__ float tile[128];
  __builtin_amdgcn_global_load_lds(Global(x + threadIdx.x), Lds(tile + threadIdx.x / 64 * (64 + wrong)), 4, 0, 0);
  __syncthreads();
  y[threadIdx.x] = tile[threadIdx.x % 64];
}
void run(float* x, float* y) { k<<<1, 128>>>(x, y); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers.x = "n"
//: buffers.y = "64"
//~ out-of-bounds
namespace a_buffer_load_is_checked_against_its_range {
__global__ void k(float* x, float* y, int n) {
  __shared__ float tile[64];
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(x, 0, 4 * (n + wrong), 0);
  __builtin_amdgcn_raw_ptr_buffer_load_lds(buffer, Lds(tile), 4, 4 * threadIdx.x, 0, 0, 0);
  __syncthreads();
  y[threadIdx.x] = tile[63 - threadIdx.x];
}
void run(float* x, float* y, int n) { k<<<1, 64>>>(x, y, n); }
}
