// One lane loads a row number and hands it to its warp.
#include <cuda_runtime.h>

#include <cstdint>

__global__ void lookup(const float* table, const int* ids, float* y, int count, int width) {
  const int lane = threadIdx.x & 31, item = blockIdx.x * 4 + (threadIdx.x >> 5);
  if (item >= count) return;
  int row = -1;
  if (lane == 0) row = ids[item];
  row = __shfl_sync(0xffffffffu, row, BUG);
  for (int64_t c = lane; c < width; c += 32) y[int64_t{item} * width + c] = table[int64_t{row} * width + c];
}

void run(const float* table, const int* ids, float* y, int rows, int count, int width) {
  lookup<<<(count - 1) / 4 + 1, 128>>>(table, ids, y, count, width);
}
