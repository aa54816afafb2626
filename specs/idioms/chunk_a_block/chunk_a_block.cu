// Each block owns a chunk whose length the host works out.
#include <cuda_runtime.h>

#include <cstdint>

__global__ void fill(const float* x, float* y, int64_t n, int64_t chunk) {
  const int64_t begin = blockIdx.x * chunk, end = min(begin + chunk, n);
  for (int64_t i = begin + threadIdx.x; i < end; i += blockDim.x) y[i] = x[i];
}

void run(const float* x, float* y, int64_t n) {
  int blocks = 0;
  cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0);
  fill<<<blocks, 256>>>(x, y, n, BUG ? n / blocks : (n + blocks - 1) / blocks);
}
