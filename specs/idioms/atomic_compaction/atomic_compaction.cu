// Slots drawn from a counter that the host has cleared.
#include <cuda_runtime.h>

__global__ void keep(const float* x, float* y, int* count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && x[i] > 0) y[atomicAdd(count, 1) + BUG] = x[i];
}

void run(const float* x, float* y, int* count, int n) {
  cudaMemset(count, 0, sizeof(int));
  keep<<<(n - 1) / 256 + 1, 256>>>(x, y, count, n);
}
