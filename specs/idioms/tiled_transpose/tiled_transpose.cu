// A transpose through a shared tile.
#include <cuda_runtime.h>

constexpr int kTile = 32, kRows = 8;

__global__ void transpose(const float* x, float* y, int rows, int columns) {
  __shared__ float tile[kTile][kTile + 1];
  int column = blockIdx.x * kTile + threadIdx.x, row = blockIdx.y * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows)
    if (column < columns && row + j < rows) tile[threadIdx.y + j][threadIdx.x] = x[size_t(row + j) * columns + column];
  __syncthreads();
  column = blockIdx.y * kTile + threadIdx.x;
  row = blockIdx.x * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) {
    if (column >= (BUG ? columns : rows) || row + j >= columns) continue;
    y[size_t(row + j) * rows + column] = tile[threadIdx.x][threadIdx.y + j];
  }
}

bool run(const float* x, float* y, int rows, int columns) {
  if (rows > 65535 * kTile) return false;
  transpose<<<dim3((columns - 1) / kTile + 1, (rows - 1) / kTile + 1), dim3(kTile, kRows)>>>(x, y, rows, columns);
  return true;
}
