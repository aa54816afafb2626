// A count that grows only for some elements.
#include <cuda_runtime.h>

__global__ void keep(const int* x, int* y, int n) {
  int count = 0;
  for (int i = 0; i < n; ++i)
    if (x[i] > 0) y[BUG ? ++count : count++] = x[i];
  while (count < n) y[count++] = 0;
}

void run(const int* x, int* y, int n) { keep<<<1, 1>>>(x, y, n); }
