// A stencil with a halo in shared memory and mirrored edges.
#include <cuda_runtime.h>

constexpr int kBlock = 128, kRadius = 3;

__device__ int mirrored(int i, int n) { return i < 0 ? -i : i >= n ? 2 * (n - 1) - i : i; }

__global__ void smooth(const float* x, float* y, int n) {
  __shared__ float tile[kBlock + 2 * kRadius];
  const int first = blockIdx.x * kBlock;
  for (int j = threadIdx.x; j < kBlock + 2 * kRadius; j += kBlock)
    if (first + j - kRadius < n + kRadius) tile[j] = x[mirrored(first + j - kRadius, n)];
  __syncthreads();
  if (first + threadIdx.x >= n) return;
  float sum = 0;
  for (int d = -kRadius; d <= kRadius; ++d) sum += tile[threadIdx.x + kRadius + d];
  y[first + threadIdx.x] = sum;
}

bool run(const float* x, float* y, int n) {
  if (n + size_t{BUG} <= kRadius || n > 1 << 29) return false;
  smooth<<<(n + kBlock - 1) / kBlock, kBlock>>>(x, y, n);
  return true;
}
