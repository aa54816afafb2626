// Three ways to round up to a power of two, and a butterfly over the result.
#include <cuda_runtime.h>

#include <cmath>

inline unsigned by_smearing(unsigned v) {
  --v;
  v |= v >> 1;
  v |= v >> 2;
  v |= v >> 4;
  v |= v >> 8;
  v |= v >> 16;
  return v + 1;
}

inline unsigned by_counting(unsigned v) { return v == 1 ? 1 : 1u << (32 - BUG - __builtin_clz(v - 1)); }
inline unsigned by_logarithm(unsigned v) { return std::pow(2.0, std::ceil(std::log2(double(v)))); }

__global__ void butterfly(const float* x, float* y, int n) {
  extern __shared__ float item[];
  const unsigned me = threadIdx.x;
  item[me] = me < n ? x[me] : 0.f;
  for (unsigned reach = blockDim.x >> 1; reach > 0; reach >>= 1) {
    __syncthreads();
    const float other = item[me ^ reach];
    __syncthreads();
    item[me] += other;
  }
  if (me < n) y[me] = item[me];
}

bool run(const float* x, float* y, int n) {
  if (by_logarithm(n) > 1024) return false;
  butterfly<<<1, by_counting(n), by_smearing(n) * sizeof(float)>>>(x, y, n);
  return true;
}
