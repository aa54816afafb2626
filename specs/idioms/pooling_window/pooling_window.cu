// A strided, padded window that is clamped to the image.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

__global__ void pool(const float* x, float* y, int total, int h, int w, int oh, int ow, int k, int s, int p) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < total; i += blockDim.x * gridDim.x) {
    const int column = i % ow, row = (i / ow) % oh, plane = i / ow / oh;
    int top = row * s - p, left = column * s - p;
    const int bottom = min(top + k, h), right = min(left + k, BUG ? w + p : w);
    top = max(top, 0);
    left = max(left, 0);
    const float* slice = x + plane * h * w;
    float best = -1e30f;
    for (int r = top; r < bottom; ++r)
      for (int c = left; c < right; ++c)
        if (slice[r * w + c] > best) best = slice[r * w + c];
    y[i] = best;
  }
}

bool run(const float* x, float* y, int planes, int h, int w, int k, int s, int p) {
  if (k > 64 || p >= k || h > 1 << 20 || w > 1 << 20 || h + 2 * p < k || w + 2 * p < k) return false;
  const int oh = (h + 2 * p - k) / s + 1, ow = (w + 2 * p - k) / s + 1;
  if (int64_t{planes} * h * w > 1 << 30 || int64_t{planes} * oh * ow > 1 << 30) return false;
  const int total = planes * oh * ow;
  pool<<<std::min((total + 511) / 512, 1024), 512>>>(x, y, total, h, w, oh, ow, k, s, p);
  return true;
}
