// Blocks that draw tiles from a counter until none is left.
#include <cuda_runtime.h>

__global__ void work(float* y, unsigned* next, unsigned tiles) {
  __shared__ unsigned tile;
  while (true) {
    if (threadIdx.x == 0) tile = atomicAdd(next, 1u);
    __syncthreads();
    const unsigned mine = tile;
    __syncthreads();
    if (BUG ? mine > tiles : mine >= tiles) break;
    y[size_t{mine} * 64 + threadIdx.x] = 1.f;
  }
}

void run(float* y, unsigned tiles) {
  unsigned* next;
  cudaMalloc(&next, sizeof(unsigned));
  cudaMemset(next, 0, sizeof(unsigned));
  work<<<2, 64>>>(y, next, tiles);
  cudaFree(next);
}
