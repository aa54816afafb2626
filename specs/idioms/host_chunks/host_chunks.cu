// A host loop that launches on what is left, with pointers that move on.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

__global__ void copy(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i];
}

void run(const float* x, float* y, int64_t n) {
  constexpr int64_t kMost = int64_t{1} << (30 + BUG);
  while (n > 0) {
    const int64_t now = std::min(n, kMost);
    copy<<<(now + 255) / 256, 256>>>(x, y, now);
    x += now;
    y += now;
    n -= now;
  }
}
