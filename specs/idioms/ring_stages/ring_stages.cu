// A ring of shared stages whose number wraps by a test.
#include <cuda_runtime.h>

#include <cstdint>

constexpr int kStages = 3;

__global__ void pipeline(const float* x, float* y, int n) {
  __shared__ float stages[kStages][64];
  int stage = 0;
  for (int64_t i = threadIdx.x; i < n; i += 64) {
    stages[stage][threadIdx.x] = x[i];
    y[i] = stages[stage][threadIdx.x];
    if (++stage == kStages + BUG) stage = 0;
  }
}

void run(const float* x, float* y, int n) { pipeline<<<1, 64>>>(x, y, n); }
