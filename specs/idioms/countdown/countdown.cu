// A loop that counts down, and one that tests at its foot.
#include <cuda_runtime.h>

__global__ void reverse(const float* x, float* y, unsigned n) {
  if (threadIdx.x == 0) {
    for (unsigned i = n; i-- > BUG;) y[i] = 0;
  } else {
    unsigned left = n;
    float sum = 0;
    do sum += x[left - 1];
    while (--left > 0);
  }
}

void run(const float* x, float* y, unsigned n) { reverse<<<1, 2>>>(x, y, n); }
