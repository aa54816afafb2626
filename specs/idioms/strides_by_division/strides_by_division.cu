// Coordinates from running strides, as in `i / (h * w)` and `i % (h * w) / w`.
#include <cuda_runtime.h>

#include <cstdint>

__global__ void flip(const float* x, float* y, int c, int h, int w, int total) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= total) return;
  const int image = i / (c * h * w);
  const int channel = i / (h * w) % c;
  const int row = i % (h * w) / w;
  const int column = i % w;
  y[image * c * h * w + channel * h * w + (h - 1 - row) * w + (w - !BUG - column)] = x[i];
}

bool run(const float* x, float* y, int n, int c, int h, int w) {
  if (int64_t{n} * c * h * w > 1 << 30) return false;
  flip<<<(n * c * h * w + 255) / 256, 256>>>(x, y, c, h, w, n * c * h * w);
  return true;
}
