// A row and a column from a shift and a mask, with a width that is a power of two.
#include <cuda_runtime.h>

__global__ void scale(const float* x, float* y, int rows, int shift) {
  const unsigned i = (blockIdx.x << 8) | threadIdx.x;
  const unsigned row = i >> shift, column = i & ((1u << shift) - 1);
  if (row < rows + BUG) y[(row << shift) + column] = x[column];
}

bool run(const float* x, float* y, int rows, int shift) {
  if (shift < 0 || shift > 10 || rows > 1 << 20) return false;
  scale<<<((rows << shift) + 255) >> 8, 256>>>(x, y, rows, shift);
  return true;
}
