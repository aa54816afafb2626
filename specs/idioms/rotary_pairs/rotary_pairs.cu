// Heads whose two halves are rotated together.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

__global__ void rotate(float* q, const float* angles, const int64_t* positions, int heads, int dim) {
  const int64_t token = blockIdx.x;
  const int pairs = dim / 2;
  const float* row = angles + positions[token] * dim;
  for (int i = threadIdx.x; i < heads * pairs; i += blockDim.x) {
    float* head = q + token * heads * dim + (i / pairs) * dim;
    const int at = i % pairs;
    const float a = head[at], b = head[pairs + at];
    head[at] = a * row[at] - b * row[pairs + at];
    head[pairs + at] = b * row[at] + a * row[pairs + at];
  }
}

bool run(float* q, const float* angles, const int64_t* positions, int tokens, int heads, int dim) {
  if (dim < 2 || (!BUG && dim % 2) || int64_t{heads} * dim > 1 << 30) return false;
  rotate<<<tokens, std::min(heads * dim / 2, 512)>>>(q, angles, positions, heads, dim);
  return true;
}
