// A scan in dynamic shared memory that doubles its reach and swaps two halves.
#include <cuda_runtime.h>

__global__ void scan(const float* x, float* y, int n) {
  extern __shared__ float both[];
  const int me = threadIdx.x;
  int to = 0, from = 1;
  both[me] = x[me];
  __syncthreads();
  for (int reach = 1; reach < n; reach <<= 1) {
    to = 1 - to;
    from = 1 - to;
    both[to * n + me] = both[from * n + me] + (me + BUG >= reach ? both[from * n + me - reach] : 0.f);
    __syncthreads();
  }
  y[me] = both[to * n + me];
}

bool run(const float* x, float* y, int n) {
  if (n > 1024) return false;
  scan<<<1, n, 2 * n * sizeof(float)>>>(x, y, n);
  return true;
}
