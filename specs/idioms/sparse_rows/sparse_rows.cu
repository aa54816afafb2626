// A sparse matrix times a vector, a warp to a row.
#include <cuda_runtime.h>

__global__ void multiply(const int* starts, const int* columns, const float* values, const float* x, float* y, int rows) {
  const int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row] + lane; j < starts[row + 1]; j += 32) sum += values[j] * x[columns[j]];
  for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_down_sync(0xffffffffu, sum, reach);
  if (lane == 0) y[row] = sum;
}

bool run(const int* starts, const int* columns, const float* values, const float* x, float* y, int rows, int entries) {
  if (rows == INT32_MAX || (!BUG && entries > INT32_MAX - 32)) return false;
  multiply<<<(rows - 1) / 8 + 1, 256>>>(starts, columns, values, x, y, rows);
  return true;
}
