// Each thread takes four items, a block apart, and stops at the end.
#include <cuda_runtime.h>

__global__ void negate(const float* x, float* y, int n) {
  int i = blockIdx.x * (4 * 128) + threadIdx.x;
#pragma unroll
  for (int item = 0; item < 4 - BUG; ++item) {
    if (i >= n) break;
    y[i] = -x[i];
    i += 128;
  }
}

bool run(const float* x, float* y, int n) {
  if (n > 1 << 30) return false;
  negate<<<(n + 511) / 512, 128>>>(x, y, n);
  return true;
}
