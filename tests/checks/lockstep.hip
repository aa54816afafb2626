#include <hip/hip_runtime.h>

#ifdef WRONG
constexpr bool kWrong = true;
#else
constexpr bool kWrong = false;
#endif

//= proved
//~ race
//: judge_all = true
//: buffers.y = "128"
namespace a_wave_needs_no_barrier {
__global__ void k(float* y) {
  __shared__ volatile float cells[128];
  cells[threadIdx.x] = y[threadIdx.x];
  y[threadIdx.x] = cells[threadIdx.x ^ (kWrong ? 64 : 32)];
}
void run(float* y) { k<<<1, 128>>>(y); }
}

//= proved
//~ race
//: judge_all = true
//: buffers.y = "64"
namespace lanes_store_at_once {
__global__ void k(int* y) { y[threadIdx.x / (kWrong ? 2 : 1)] = threadIdx.x; }
void run(int* y) { k<<<1, 64>>>(y); }
}
