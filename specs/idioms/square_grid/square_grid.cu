// A two-dimensional grid whose side is a square root.
#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>

__global__ void copy(const float* x, float* y, int n) {
  const int64_t i = (int64_t{blockIdx.y} * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i];
}

void run(const float* x, float* y, int n) {
  const int blocks = static_cast<int>(std::ceil(n / 256.0));
  const int side = static_cast<int>(BUG ? std::floor(std::sqrt(blocks)) : std::ceil(std::sqrt(blocks)));
  copy<<<dim3(side, side), 256>>>(x, y, n);
}
