// Five dimensions, taken apart by subtraction.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

__global__ void permute(const float* x, float* y, int b, int c, int d, int e, int a, int64_t total) {
  for (int64_t i = blockIdx.x * int64_t{blockDim.x} + threadIdx.x; i < total; i += int64_t{gridDim.x} * blockDim.x) {
    const int64_t q4 = i / e, i4 = i - q4 * e;
    const int64_t q3 = q4 / d, i3 = q4 - q3 * d;
    const int64_t q2 = q3 / c, i2 = q3 - q2 * c;
    const int64_t i0 = q2 / b, i1 = q2 - i0 * b;
    y[(((i4 * c + i2) * a + i0) * d + i3) * b + i1 + BUG] = x[i];
  }
}

void run(const float* x, float* y, int a, int b, int c, int d, int e) {
  const int64_t total = int64_t{a} * b * c * d * e;
  permute<<<std::min<int64_t>((total + 127) / 128, 4096), 128>>>(x, y, b, c, d, e, a, total);
}
