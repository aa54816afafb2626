// Pointers that walk a row until they meet its end.
#include <cuda_runtime.h>

__global__ void prefix(const float* x, float* y, int rows, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const float* from = x + size_t(row) * columns;
  const float* const end = from + columns + BUG;
  float* to = y + size_t(row) * columns;
  float sum = 0;
  while (from != end) *to++ = sum += *from++;
}

void run(const float* x, float* y, int rows, int columns) {
  prefix<<<(rows - 1) / 64 + 1, 64>>>(x, y, rows, columns);
}
