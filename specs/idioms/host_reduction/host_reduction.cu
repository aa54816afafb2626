// A host loop that reduces between two workspaces until one value is left.
#include <cuda_runtime.h>

__global__ void reduce(const float* x, float* sums, int n) {
  __shared__ float part[256];
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  part[threadIdx.x] = i < n ? x[i] : 0.f;
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
    if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}

#include <utility>

void run(const float* x, float* total, int n) {
  int left = (n - 1) / 256 + 1;
  float *a, *b;
  cudaMalloc(&a, left * sizeof(float));
  cudaMalloc(&b, (left + (BUG ? 0 : 255)) / 256 * sizeof(float));
  reduce<<<left, 256>>>(x, a, n);
  while (left > 1) {
    const int blocks = (left + 255) / 256;
    reduce<<<blocks, 256>>>(a, b, left);
    std::swap(a, b);
    left = blocks;
  }
  cudaMemcpy(total, a, sizeof(float), cudaMemcpyDeviceToDevice);
  cudaFree(a);
  cudaFree(b);
}
