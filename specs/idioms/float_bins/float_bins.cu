// A bin from a float that is clamped first.
#include <cuda_runtime.h>

__global__ void count(const float* x, unsigned* bins, int n, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int bin = int(fminf(fmaxf(x[i] * count, 0.f), float(count - !BUG)));
  atomicAdd(bins + bin, 1u);
}

bool run(const float* x, unsigned* bins, int n, int width) {
  if (width > 1 << 20) return false;
  count<<<(n - 1) / 256 + 1, 256>>>(x, bins, n, width);
  return true;
}
