// Sequences of different lengths, found through an offset table.
#include <cuda_runtime.h>

#include <cstdint>

__global__ void scale(const float* x, float* y, const int* offsets, int width) {
  const int begin = offsets[blockIdx.x], length = offsets[blockIdx.x + 1] - begin;
  for (int token = 0; token < length + BUG; ++token)
    for (int c = threadIdx.x; c < width; c += blockDim.x)
      y[int64_t{begin + token} * width + c] = 2 * x[int64_t{begin + token} * width + c];
}

bool run(const float* x, float* y, const int* offsets, int batch, int width) {
  if (width > 1 << 20) return false;
  scale<<<batch, 128>>>(x, y, offsets, width);
  return true;
}
