// A source index that passes through a float scale.
#include <cuda_runtime.h>

__global__ void resize(const float* x, float* y, int in_size, int out_size, float scale) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= out_size) return;
  const int source = BUG ? int(roundf(i * scale)) : int(floorf(i * scale));
  y[i] = x[source];
}

bool run(const float* x, float* y, int in_size, int out_size) {
  if (in_size > 1 << 20 || out_size > 1 << 20) return false;
  resize<<<(out_size + 255) / 256, 256>>>(x, y, in_size, out_size, float(in_size) / out_size);
  return true;
}
