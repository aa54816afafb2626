// A search whose bounds close in by what the buffer holds.
#include <cuda_runtime.h>

__global__ void bucket(const float* edges, const float* x, int* counts, int bins, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int low = 0, high = bins + BUG;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (edges[middle] < x[i]) low = middle + 1;
    else high = middle;
  }
  atomicAdd(&counts[low], 1);
}

void run(const float* edges, const float* x, int* counts, int bins, int n) {
  bucket<<<(n - 1) / 128 + 1, 128>>>(edges, x, counts, bins, n);
}
