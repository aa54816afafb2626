// One kernel works out indices, and the next uses them.
#include <cuda_runtime.h>

#include <cstdint>

__global__ void plan(int* source, int n, int shift) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) source[i] = (int64_t{i} + shift) % (n + BUG);
}

__global__ void move(const float* x, float* y, const int* source, int n) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) y[i] = x[source[i]];
}

void run(const float* x, float* y, int n, int shift) {
  int* source;
  cudaMalloc(&source, n * sizeof(int));
  plan<<<(n - 1) / 128 + 1, 128>>>(source, n, shift);
  move<<<(n - 1) / 128 + 1, 128>>>(x, y, source, n);
  cudaFree(source);
}
