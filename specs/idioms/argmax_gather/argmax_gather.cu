// The place of a maximum, used as an index.
#include <cuda_runtime.h>

__global__ void pick(const float* scores, const float* table, float* y, int columns) {
  const float* row = scores + size_t{blockIdx.x} * columns;
  int best = -BUG;
  float top = -1.f;
  for (int c = 0; c < columns; ++c) {
    if (row[c] > top) {
      top = row[c];
      best = c;
    }
  }
  y[blockIdx.x] = table[best];
}

void run(const float* scores, const float* table, float* y, int rows, int columns) {
  pick<<<rows, 1>>>(scores, table, y, columns);
}
