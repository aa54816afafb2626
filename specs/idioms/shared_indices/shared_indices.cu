// Indices that are staged in shared memory, a tile at a time.
#include <cuda_runtime.h>

#include <cstdint>

__global__ void bag(const float* table, const int* ids, float* y, int count, int width) {
  __shared__ int staged[64];
  const int column = blockIdx.x * 64 + threadIdx.x;
  float sum = 0;
  for (int64_t base = 0; base < count; base += 64) {
    if (base + threadIdx.x < count) staged[threadIdx.x] = ids[base + threadIdx.x] + BUG;
    __syncthreads();
    const int here = min(int64_t{64}, count - base);
    for (int j = 0; j < here && column < width; ++j) sum += table[size_t(staged[j]) * width + column];
    __syncthreads();
  }
  if (column < width) y[column] = sum;
}

void run(const float* table, const int* ids, float* y, int rows, int count, int width) {
  bag<<<(width - 1) / 64 + 1, 64>>>(table, ids, y, count, width);
}
