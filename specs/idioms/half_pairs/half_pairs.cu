// Pairs of halves, where the thread at the end takes the odd one.
#include <cuda_runtime.h>
#include <cuda_fp16.h>

__global__ void twice(const __half* x, __half* y, size_t n) {
  const size_t i = 2 * (size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + !BUG < n) {
    const __half2 pair = *reinterpret_cast<const __half2*>(x + i);
    *reinterpret_cast<__half2*>(y + i) = __hadd2(pair, pair);
  } else if (i < n) {
    y[i] = __hadd(x[i], x[i]);
  }
}

void run(const __half* x, __half* y, int n) { twice<<<(n - 1) / 256 + 1, 128>>>(x, y, n); }
