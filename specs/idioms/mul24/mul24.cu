// An index from a 24-bit multiplication.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

__global__ void copy(const float* x, float* y, int columns) {
  for (int c = threadIdx.x; c < columns; c += blockDim.x) {
    const int i = __mul24(blockIdx.x, columns) + c;
    y[i] = x[i];
  }
}

bool run(const float* x, float* y, int rows, int columns) {
  if (int64_t{rows} * columns > 1 << 30 || (!BUG && std::max(rows, columns) >= 1 << 23)) return false;
  copy<<<rows, 128>>>(x, y, columns);
  return true;
}
