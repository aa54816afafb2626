// A vector width from the greatest common divisor.
#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>

template <int Width>
struct alignas(4 * Width) Pack {
  float lane[Width];
};

template <int Width>
__global__ void copy(const float* x, float* y, int columns) {
  const size_t start = size_t{blockIdx.x} * columns;
  for (unsigned i = threadIdx.x; i < columns / Width; i += blockDim.x)
    reinterpret_cast<Pack<Width>*>(y + start)[i] = reinterpret_cast<const Pack<Width>*>(x + start)[i];
}

inline int euclid(int a, int b) {
  while (b != 0) {
    const int rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

void run(const float* x, float* y, int rows, int columns) {
  const int width = BUG ? std::gcd(4, rows * size_t{1} * columns) : euclid(columns, 4);
  const int threads = std::min(1024, std::max(1, columns / std::gcd(columns, 4)));
  if (width == 4) copy<4><<<rows, threads>>>(x, y, columns);
  else if (width == 2) copy<2><<<rows, threads>>>(x, y, columns);
  else copy<1><<<rows, threads>>>(x, y, columns);
}
