// Vectors of four with a scalar tail.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

__global__ void copy(const float* x, float* y, int n) {
  const int64_t first = blockIdx.x * blockDim.x + threadIdx.x, step = blockDim.x * gridDim.x;
  for (int64_t i = first; i < n / 4; i += step)
    reinterpret_cast<float4*>(y)[i] = reinterpret_cast<const float4*>(x)[i];
  for (int64_t i = n / 4 * 4 + first + BUG; i < n; i += step) y[i] = x[i];
}

void run(const float* x, float* y, int n) { copy<<<std::min(n / 1024 + 1, 1024), 256>>>(x, y, n); }
